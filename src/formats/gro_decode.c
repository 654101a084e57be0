/* Reads the numbers of .gro files: a title, an atom count, a line for each atom, and the box. */
#include "base/alloc.h"
#include "formats/frame_decoders.h"

#include <ctype.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

enum { LABELS = 20 /* Columns before the position. */, LONGEST_LINE = 4096, WIDEST_NUMBER = 40 };

typedef struct line {
    char text[LONGEST_LINE + 1]; /* Without its end, or blanks before that. */
    size_t length;
} line;

static void run_out(hy_decoder *in)
{
    hy_have(in, in->size - in->at + 1, 1);
}

/* Only the file's last line may lack its end. */
static void get_line(hy_decoder *in, line *out, bool may_be_last)
{
    const unsigned char *start = in->data + in->at;
    const size_t reach = HY_MIN(in->size - in->at, LONGEST_LINE);
    size_t length = 0;

    while (length < reach && start[length] != '\n' && start[length] != '\r')
        length++;
    /* A carriage return cannot be told from the start of CR LF until the next byte is at hand. */
    const size_t after = in->size - in->at - length;

    if (length == LONGEST_LINE)
        hy_damaged(in, "a line is longer than %d characters", LONGEST_LINE - 1);
    if (in->more_may_follow ? after < 2 : after == 0 && (!may_be_last || length == 0))
        run_out(in);
    const bool cr_lf = after >= 2 && start[length] == '\r' && start[length + 1] == '\n';

    if (!hy_skip(in, length + HY_MIN(after, 1) + cr_lf, 1))
        length = 0;
    while (length > 0 && isspace(start[length - 1]))
        length--;
    memcpy(out->text, start, length);
    out->text[length] = '\0';
    out->length = length;
}

/* Reads the numbers that make up all of the text. Returns their count, or -1. */
static int parse_numbers(const char *text, float *values, int most)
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

/* Columns may touch, so they are cut apart first. */
static bool parse_vector(const line *atom, size_t first, size_t width, float vector[3])
{
    for (size_t d = 0; d < 3; d++) {
        const size_t start = first + d * width;
        char column[WIDEST_NUMBER + 1] = "";

        if (start >= atom->length)
            return false;
        memcpy(column, atom->text + start, HY_MIN(width, atom->length - start));
        if (parse_numbers(column, &vector[d], 1) != 1)
            return false;
    }
    return true;
}

/* The distance between decimal points, which is how a file shows its precision. */
static size_t column_width(const line *atom)
{
    const char *first = atom->length > LABELS ? strchr(atom->text + LABELS, '.') : NULL;
    const char *second = first ? strchr(first + 1, '.') : NULL;

    return second && second - first <= WIDEST_NUMBER ? (size_t)(second - first) : 0;
}

static void get_atoms(hy_decoder *in, hy_frame *frame)
{
    const size_t count = (size_t)frame->atom_count;
    size_t width = 0;
    line atom;

    if (!hy_have(in, count, LABELS) || !HY_MAKE(in, &frame->x, count))
        return;
    for (size_t i = 0; i < count && hy_decoding(in); i++) {
        get_line(in, &atom, false);
        if (i == 0) {
            width = column_width(&atom);
            if (atom.length > LABELS + 5 * width)
                frame->v = hy_decoder_allocate(in, count, sizeof *frame->v);
        }
        if (!parse_vector(&atom, LABELS, width, frame->x[i]) ||
            (frame->v && !parse_vector(&atom, LABELS + 3 * width, width, frame->v[i])))
            hy_refuse(in, HY_INVALID,
                      "atom %zu of %zu lacks numbers in the columns of a .gro file: '%.80s'", i + 1,
                      count, atom.text);
    }
}

static void get_box(hy_decoder *in, float box[3][3])
{
    float v[9] = {0};
    line text;

    get_line(in, &text, true);
    const int count = parse_numbers(text.text, v, 9);

    if (count != 3 && count != 9)
        hy_refuse(in, HY_INVALID, "the box should be 3 or 9 numbers after the last atom: '%.80s'",
                  text.text);
    memcpy(box, (float[3][3]){{v[0], v[3], v[4]}, {v[5], v[1], v[6]}, {v[7], v[8], v[2]}},
           sizeof(float[3][3]));
}

static void get_title(hy_decoder *in, hy_frame *frame)
{
    line title;

    get_line(in, &title, false);
    const char *time = strstr(title.text, " t=");
    const char *step = strstr(title.text, "step=");

    if (time || strncmp(title.text, "t=", 2) == 0)
        frame->time = strtod(time ? time + 3 : title.text + 2, NULL);
    if (!(fabs(frame->time) <= FLT_MAX))
        frame->time = 0;
    if (step)
        frame->step = strtoll(step + 5, NULL, 10);
}

static void skip_final_blanks(hy_decoder *in)
{
    size_t at = in->at;

    while (at < in->size && isspace(in->data[at]))
        at++;
    if (at == in->size && in->more_may_follow)
        run_out(in);
    else if (at == in->size)
        in->at = at;
}

void hy_gro_decode(hy_decoder *in, hy_frame *frame)
{
    line count;
    char *end;

    get_title(in, frame);
    get_line(in, &count, false);
    const long atoms = strtol(count.text, &end, 10);

    if (end == count.text || atoms < 1 || atoms > INT_MAX ||
        (*end && !isspace((unsigned char)*end))) {
        hy_refuse(in, HY_INVALID, "the line after the title should be the atom count: '%.80s'",
                  count.text);
        return;
    }
    frame->atom_count = (int)atoms;
    get_atoms(in, frame);
    get_box(in, frame->box);
    skip_final_blanks(in);
}
