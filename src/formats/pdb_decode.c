/* Reads the numbers of .pdb files. A frame ends at ENDMDL, at END as VMD writes it, before the next
 * MODEL, or with the file. */
#include "base/units.h"
#include "formats/frame_decoders.h"
#include "formats/lines.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { POSITION = 30 /* Columns before it. */, NUMBER = 8 };

static const double nm_per_angstrom = 0.1;

static bool is_record(const hy_line *line, const char *name)
{
    const size_t length = strlen(name);

    return strncasecmp(line->text, name, length) == 0 &&
           !isalpha((unsigned char)line->text[length]);
}

static bool is_atom(const hy_line *line)
{
    /* Past 99,999, some programs put letters in the atom's number, which touches HETATM. */
    return is_record(line, "ATOM") || strncasecmp(line->text, "HETATM", 6) == 0;
}

/* Returns false at the end of the frame. */
static bool get_record(hy_decoder *in, hy_line *line, bool has_atoms)
{
    const size_t start = in->at;

    if (hy_at_end_of_text(in))
        return false;
    hy_get_line(in, line, true);
    const size_t indent = strspn(line->text, " \t");

    line->length -= indent;
    memmove(line->text, line->text + indent, line->length + 1);
    if (has_atoms && is_record(line, "MODEL")) {
        in->at = start;
        return false;
    }
    return !has_atoms || !(is_record(line, "ENDMDL") || is_record(line, "END"));
}

static double cosine(double degrees)
{
    return degrees == 90 ? 0 : cos(degrees * HY_PI / 180);
}

static void get_cell(hy_decoder *in, const hy_line *line, float box[3][3])
{
    float side[3] = {0}, angle[3] = {0};
    const bool read =
        hy_parse_columns(line, 6, 9, side, 3) && hy_parse_columns(line, 33, 7, angle, 3);
    /* The second and the third box vector, each divided by its length. */
    const double bx = cosine(angle[2]), by = sqrt(1 - bx * bx);
    const double cx = cosine(angle[1]), cy = (cosine(angle[0]) - cx * bx) / by;
    const double directions[3][3] = {{1, 0, 0}, {bx, by, 0}, {cx, cy, sqrt(1 - cx * cx - cy * cy)}};

    if (read && side[0] <= 1 && side[1] <= 1 && side[2] <= 1)
        return; /* The format's way to say that there is no cell. */
    if (!read || !(directions[2][2] > 0)) {
        hy_refuse(in, HY_INVALID,
                  "CRYST1 should have the three sides and angles of a box, in the columns of a "
                  ".pdb file: '%.80s'",
                  line->text);
        return;
    }
    for (int row = 0; row < 3; row++)
        for (int d = 0; d < 3; d++)
            box[row][d] = (float)(nm_per_angstrom * side[row] * directions[row][d]);
}

static void get_position(hy_decoder *in, const hy_line *line, int atom, float x[3])
{
    if (line->length < POSITION + 3 * NUMBER && in->at == in->size &&
        !isspace(in->data[in->size - 1]))
        hy_run_out(in);
    if (!hy_parse_columns(line, POSITION, NUMBER, x, 3))
        hy_refuse(in, HY_INVALID, "atom %d lacks a position in columns 31 to 54: '%.80s'", atom + 1,
                  line->text);
    for (int d = 0; d < 3; d++)
        x[d] = (float)(nm_per_angstrom * x[d]);
}

void hy_pdb_decode(hy_decoder *in, hy_frame *frame)
{
    const size_t start = in->at;
    hy_line line;
    int count = 0;

    hy_have(in, 1, 1);
    while (count < INT_MAX && get_record(in, &line, count > 0))
        count += is_atom(&line);
    if (count == 0 || !HY_MAKE(in, &frame->x, (size_t)count))
        return;
    in->at = start;
    while (get_record(in, &line, frame->atom_count > 0)) {
        if (is_atom(&line) && frame->atom_count < count) {
            get_position(in, &line, frame->atom_count, frame->x[frame->atom_count]);
            frame->atom_count++;
        } else if (is_record(&line, "CRYST1")) {
            get_cell(in, &line, frame->box);
        } else if (is_record(&line, "TITLE") || is_record(&line, "HEADER")) {
            hy_parse_title(line.text, frame);
        }
    }
}
