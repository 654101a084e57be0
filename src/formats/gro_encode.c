/* Writes .gro files. */
#include "base/alloc.h"
#include "formats/columns.h"
#include "formats/frame.h"

#include <math.h>

enum { LABEL = 5, NUMBER = 8, DECIMALS = 3 };

/* Readers take the width of all columns from the distance between the first decimal points. */
static size_t column_width(const hy_frame *frame, int atoms)
{
    float least = 0, most = 0;

    for (int i = 0; i < 3 * atoms; i++) {
        least = fminf(least, frame->x[i / 3][i % 3]);
        most = fmaxf(most, frame->x[i / 3][i % 3]);
    }
    const size_t needed = HY_MAX(hy_number_width(least, DECIMALS), hy_number_width(most, DECIMALS));

    return HY_MAX(needed, (size_t)NUMBER);
}

static void put_atom(hy_encoder *gro, const hy_frame *frame, const hy_topology *top, int atom,
                     size_t width)
{
    const hy_atom_info info = hy_topology_atom(top, atom);

    hy_put_wrapped(gro, info.residue_number, LABEL);
    hy_put_left(gro, info.residue_name, LABEL);
    hy_put_right(gro, info.atom->name, LABEL);
    hy_put_wrapped(gro, atom + 1, LABEL);
    hy_put_position(gro, frame->x[atom], width, DECIMALS, atom);
    if (frame->v)
        hy_put_velocity(gro, frame->v[atom], width, DECIMALS + 1, atom);
    hy_put_line(gro, "");
}

hy_status hy_gro_encode(const hy_frame *frame, const hy_topology *top, const char *title,
                        hy_bytes *out, hy_error *err)
{
    const size_t width = column_width(frame, top->atom_count);
    hy_encoder gro = hy_encoder_begin(out, err);

    hy_put_line(&gro, title);
    hy_put_number(&gro, top->atom_count, LABEL, 0);
    hy_put_line(&gro, "");
    for (int i = 0; i < top->atom_count && gro.status == HY_OK; i++)
        put_atom(&gro, frame, top, i, width);
    hy_put_box(&gro, frame->box, 10, 5);
    return hy_encoder_end(&gro);
}
