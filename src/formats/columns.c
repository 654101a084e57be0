#include "formats/columns.h"

#include "base/alloc.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_NUMBER = 24 };

static const double powers_of_ten[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
static const double largest_number = 1e9; /* With nine decimals, its digits fit 64 bits. */

/* Writes what "%.*f" would, so that it ends just before `end`. Returns its start. */
static char *format_backwards(char *end, double value, int decimals)
{
    /* Exact for a float, which has only 24 bits. */
    uint64_t digits = (uint64_t)rint(fabs(value) * powers_of_ten[decimals]);

    for (int place = 0; place <= decimals || digits > 0; place++, digits /= 10) {
        if (place == decimals && decimals > 0)
            *--end = '.';
        *--end = (char)('0' + digits % 10);
    }
    if (signbit(value))
        *--end = '-';
    return end;
}

static void put_padded(hy_encoder *out, const char *text, size_t length, size_t before,
                       size_t after)
{
    unsigned char *space = hy_put_space(out, before + length + after);

    if (!space)
        return;
    memset(space, ' ', before + length + after);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] >= ' ')
            space[before + i] = (unsigned char)text[i];
}

void hy_put_text(hy_encoder *out, const char *text)
{
    put_padded(out, text, strlen(text), 0, 0);
}

void hy_put_left(hy_encoder *out, const char *text, size_t width)
{
    const size_t length = strnlen(text, width);

    put_padded(out, text, length, 0, width - length);
}

void hy_put_right(hy_encoder *out, const char *text, size_t width)
{
    const size_t length = strnlen(text, width);

    put_padded(out, text, length, width - length, 0);
}

void hy_put_line(hy_encoder *out, const char *text)
{
    hy_put_text(out, text);
    unsigned char *space = hy_put_space(out, 1);

    if (space)
        *space = '\n';
}

bool hy_put_number(hy_encoder *out, double value, size_t width, int decimals)
{
    char text[LONGEST_NUMBER];

    if (!(fabs(value) < largest_number))
        return false;
    const char *start = format_backwards(text + sizeof text, value, decimals);
    const size_t length = (size_t)(text + sizeof text - start);

    put_padded(out, start, length, width - HY_MIN(length, width), 0);
    return length <= width;
}

void hy_put_wrapped(hy_encoder *out, int number, size_t width)
{
    hy_put_number(out, number % (int)powers_of_ten[width - (number < 0)], width, 0);
}

size_t hy_number_width(double value, int decimals)
{
    char text[LONGEST_NUMBER];
    char *end = text + sizeof text;

    return fabs(value) < largest_number ? (size_t)(end - format_backwards(end, value, decimals))
                                        : LONGEST_NUMBER;
}

bool hy_put_within(hy_encoder *out, double value, size_t width, int decimals)
{
    while (decimals > 0 && hy_number_width(value, decimals) > width)
        decimals--;
    return hy_number_width(value, decimals) <= width && hy_put_number(out, value, width, decimals);
}

void hy_put_position(hy_encoder *out, const float x[3], size_t width, int decimals, int atom)
{
    for (int d = 0; d < 3 && out->status == HY_OK; d++)
        if (!hy_put_within(out, x[d], width, decimals))
            out->status = hy_fail(out->err, HY_INVALID,
                                  "the position of atom %d, %g, does not fit the file's columns",
                                  atom + 1, x[d]);
}

void hy_put_velocity(hy_encoder *out, const float v[3], size_t width, int decimals, int atom)
{
    for (int d = 0; d < 3 && out->status == HY_OK; d++) {
        char text[LONGEST_NUMBER];

        if (!isfinite(v[d])) {
            out->status =
                hy_fail(out->err, HY_INVALID, "the velocity of atom %d is not finite", atom + 1);
        } else if (!hy_put_within(out, v[d], width, decimals)) {
            snprintf(text, sizeof text, "%.0e", v[d]);
            hy_put_right(out, text, width);
        }
    }
}

void hy_put_box(hy_encoder *out, const float box[3][3], size_t width, int decimals)
{
    const float values[] = {box[0][0], box[1][1], box[2][2], box[0][1], box[0][2],
                            box[1][0], box[1][2], box[2][0], box[2][1]};
    size_t count = 3;

    for (size_t i = 0; i < HY_COUNT(values); i++) {
        if (i >= 3 && values[i] != 0)
            count = HY_COUNT(values);
        if (!(fabsf(values[i]) < largest_number) && out->status == HY_OK)
            out->status = hy_fail(out->err, HY_INVALID, "the box has a size of %g nm", values[i]);
    }
    for (size_t i = 0; i < count; i++) {
        hy_put_text(out, " ");
        hy_put_number(out, values[i], width - 1, decimals);
    }
    hy_put_line(out, "");
}
