#include "formats/lines.h"

#include "base/alloc.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <string.h>

void hy_run_out(hy_decoder *in)
{
    hy_have(in, in->size - in->at + 1, 1);
}

void hy_get_line(hy_decoder *in, hy_line *line, bool may_be_last)
{
    if (in->offset + in->at == 0 && in->size >= 3 && memcmp(in->data, "\xef\xbb\xbf", 3) == 0)
        hy_skip(in, 1, 3); /* UTF-8's byte-order mark */
    const unsigned char *start = in->data + in->at;
    const size_t reach = HY_MIN(in->size - in->at, HY_LONGEST_LINE);
    size_t length = 0;

    while (length < reach && start[length] != '\n' && start[length] != '\r')
        length++;
    /* A carriage return cannot be told from the start of CR LF until the next byte is at hand. */
    const size_t after = in->size - in->at - length;

    if (memchr(start, '\0', length))
        hy_refuse(in, HY_INVALID, "the file is not plain text: it is binary, or saved as UTF-16");
    if (length == HY_LONGEST_LINE)
        hy_damaged(in, "a line is longer than %d characters", HY_LONGEST_LINE - 1);
    if (in->more_may_follow ? after < 2 : after == 0 && (!may_be_last || length == 0))
        hy_run_out(in);
    const bool cr_lf = after >= 2 && start[length] == '\r' && start[length + 1] == '\n';

    if (!hy_skip(in, length + HY_MIN(after, 1) + cr_lf, 1))
        length = 0;
    while (length > 0 && isspace(start[length - 1]))
        length--;
    memcpy(line->text, start, length);
    line->text[length] = '\0';
    line->length = length;
}

bool hy_at_end_of_text(hy_decoder *in)
{
    size_t at = in->at;

    while (at < in->size && isspace(in->data[at]))
        at++;
    if (at == in->size && in->more_may_follow)
        hy_run_out(in);
    else if (at == in->size)
        in->at = at;
    return at == in->size || !hy_decoding(in);
}

int hy_parse_numbers(const char *text, float *values, int most)
{
    for (int count = 0;; count++) {
        char *end;
        const float value = strtof(text, &end);

        if (end == text)
            return text[strspn(text, " \t")] == '\0' ? count : -1;
        if (count == most || !isfinite(value))
            return -1;
        values[count] = value;
        text = end;
    }
}

bool hy_parse_columns(const hy_line *line, size_t first, size_t width, float *values, int count)
{
    for (int i = 0; i < count; i++) {
        const size_t start = first + (size_t)i * width;
        char column[HY_WIDEST_NUMBER + 1] = "";

        if (start >= line->length)
            return false;
        memcpy(column, line->text + start, HY_MIN(width, line->length - start));
        if (hy_parse_numbers(column, &values[i], 1) != 1)
            return false;
    }
    return true;
}

void hy_parse_title(const char *title, hy_frame *frame)
{
    const char *time = strncmp(title, "t=", 2) == 0 ? title : strstr(title, " t=");
    const char *step = strstr(title, "step=");
    char *end;

    if (time) {
        const char *number = strchr(time, '=') + 1;
        const double value = strtod(number, &end);

        frame->has_time = end != number && fabs(value) <= FLT_MAX;
        frame->time = frame->has_time ? value : 0;
    }
    if (step) {
        const char *number = strchr(step, '=') + 1;

        frame->step = strtoll(number, &end, 10);
        frame->has_step = end != number;
    }
}

void hy_box_from_list(const float list[9], float box[3][3])
{
    const float rows[3][3] = {
        {list[0], list[3], list[4]}, {list[5], list[1], list[6]}, {list[7], list[8], list[2]}};

    memcpy(box, rows, sizeof rows);
}
