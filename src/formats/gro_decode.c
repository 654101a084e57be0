/* Reads the numbers of .gro files: a title, an atom count, a line for each atom, and the box. */
#include "base/alloc.h"
#include "formats/frame_decoders.h"
#include "formats/lines.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum { LABELS = 20 /* Columns before the position. */ };

/* The distance between decimal points, which is how a file shows its precision. */
static size_t column_width(const hy_line *atom)
{
    const char *first = atom->length > LABELS ? strchr(atom->text + LABELS, '.') : NULL;
    const char *second = first ? strchr(first + 1, '.') : NULL;

    return second && second - first <= HY_WIDEST_NUMBER ? (size_t)(second - first) : 0;
}

static void get_atoms(hy_decoder *in, hy_frame *frame)
{
    const size_t count = (size_t)frame->atom_count;
    size_t width = 0;
    hy_line atom;

    if (!hy_have(in, count, LABELS) || !HY_MAKE(in, &frame->x, count))
        return;
    for (size_t i = 0; i < count && hy_decoding(in); i++) {
        hy_get_line(in, &atom, false);
        if (i == 0) {
            width = column_width(&atom);
            if (atom.length > LABELS + 5 * width)
                frame->v = hy_decoder_allocate(in, count, sizeof *frame->v);
        }
        if (!hy_parse_columns(&atom, LABELS, width, frame->x[i], 3) ||
            (frame->v && !hy_parse_columns(&atom, LABELS + 3 * width, width, frame->v[i], 3)))
            hy_refuse(in, HY_INVALID,
                      "atom %zu of %zu lacks numbers in the columns of a .gro file: '%.80s'", i + 1,
                      count, atom.text);
    }
}

static void get_box(hy_decoder *in, float box[3][3])
{
    float v[9] = {0};
    hy_line text;

    hy_get_line(in, &text, true);
    const int count = hy_parse_numbers(text.text, v, 9);

    if (count != 3 && count != 9)
        hy_refuse(in, HY_INVALID, "the box should be 3 or 9 numbers after the last atom: '%.80s'",
                  text.text);
    hy_box_from_list(v, box);
}

void hy_gro_decode(hy_decoder *in, hy_frame *frame)
{
    hy_line title, count;
    char *end;

    hy_get_line(in, &title, false);
    hy_parse_title(title.text, frame);
    hy_get_line(in, &count, false);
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
    hy_at_end_of_text(in);
}
