/* Writes .gro files. Numbers are formatted here: printf is slower, and heeds the
 * locale. */
#include "base/alloc.h"
#include "formats/encoder.h"
#include "formats/frame.h"

#include <math.h>
#include <string.h>

enum { LABEL = 5, NUMBER = 8, LONGEST_NUMBER = 24, WRAP = 100000 };

/* Writes what "%.*f" would, so that it ends just before `end`. Returns its start. */
static char *format_backwards(char *end, double value, int decimals)
{
    static const double scale[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5};
    /* Exact, as a float has only 24 bits. */
    uint64_t digits = (uint64_t)rint(fabs(value) * scale[decimals]);

    for (int place = 0; place <= decimals || digits > 0; place++, digits /= 10) {
        if (place == decimals && decimals > 0)
            *--end = '.';
        *--end = (char)('0' + digits % 10);
    }
    if (signbit(value))
        *--end = '-';
    return end;
}

static void put_text(hy_encoder *gro, const char *text, size_t length, size_t before, size_t after)
{
    unsigned char *space = hy_put_space(gro, before + length + after);

    if (!space)
        return;
    memset(space, ' ', before + length + after);
    for (size_t i = 0; i < length; i++) /* A line end in a name would break the file. */
        if ((unsigned char)text[i] >= ' ')
            space[before + i] = (unsigned char)text[i];
}

static void end_line(hy_encoder *gro)
{
    unsigned char *space = hy_put_space(gro, 1);

    if (space)
        *space = '\n';
}

/* Pads it on the left to `width`, and returns whether it fits in that. */
static bool put_number(hy_encoder *gro, double value, size_t width, int decimals)
{
    char text[LONGEST_NUMBER];

    if (!(fabs(value) < 1e12))
        return false;
    const char *start = format_backwards(text + sizeof text, value, decimals);
    const size_t length = (size_t)(text + sizeof text - start);

    put_text(gro, start, length, width - HY_MIN(length, width), 0);
    return length <= width;
}

static void put_vector(hy_encoder *gro, const float vector[3], int decimals, int atom,
                       const char *what)
{
    for (int d = 0; d < 3 && gro->status == HY_OK; d++)
        if (!put_number(gro, vector[d], NUMBER, decimals))
            gro->status = hy_fail(gro->err, HY_INVALID,
                                  "the %s of atom %d, %g, does not fit the columns of a .gro file",
                                  what, atom + 1, vector[d]);
}

static void put_atom(hy_encoder *gro, const hy_frame *frame, const hy_topology *top, int atom)
{
    const hy_atom_info info = hy_topology_atom(top, atom);
    const size_t residue_length = strnlen(info.residue_name, LABEL);
    const size_t name_length = strnlen(info.atom->name, LABEL);

    put_number(gro, info.residue_number % (info.residue_number < 0 ? WRAP / 10 : WRAP), LABEL, 0);
    put_text(gro, info.residue_name, residue_length, 0, LABEL - residue_length);
    put_text(gro, info.atom->name, name_length, LABEL - name_length, 0);
    put_number(gro, (atom + 1) % WRAP, LABEL, 0);
    put_vector(gro, frame->x[atom], 3, atom, "position");
    if (frame->v)
        put_vector(gro, frame->v[atom], 4, atom, "velocity");
    end_line(gro);
}

static void put_box(hy_encoder *gro, const float box[3][3])
{
    const float values[] = {box[0][0], box[1][1], box[2][2], box[0][1], box[0][2],
                            box[1][0], box[1][2], box[2][0], box[2][1]};
    size_t count = 3;

    for (size_t i = 0; i < HY_COUNT(values); i++) {
        if (i >= 3 && values[i] != 0)
            count = HY_COUNT(values);
        if (!(fabsf(values[i]) < 1e12F) && gro->status == HY_OK)
            gro->status = hy_fail(gro->err, HY_INVALID, "the box has a size of %g nm", values[i]);
    }
    for (size_t i = 0; i < count; i++) {
        put_text(gro, "", 0, 1, 0);
        put_number(gro, values[i], 9, 5);
    }
    end_line(gro);
}

hy_status hy_gro_encode(const hy_frame *frame, const hy_topology *top, const char *title,
                        hy_bytes *out, hy_error *err)
{
    hy_encoder gro = hy_encoder_begin(out, err);

    put_text(&gro, title, strlen(title), 0, 0);
    end_line(&gro);
    put_number(&gro, top->atom_count, LABEL, 0);
    end_line(&gro);
    for (int i = 0; i < top->atom_count && gro.status == HY_OK; i++)
        put_atom(&gro, frame, top, i);
    put_box(&gro, frame->box);
    return hy_encoder_end(&gro);
}
