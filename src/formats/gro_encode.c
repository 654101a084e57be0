/* Writes .gro files. */
#include "formats/columns.h"
#include "formats/frame.h"

enum { LABEL = 5, NUMBER = 8 };

static void put_atom(hy_encoder *gro, const hy_frame *frame, const hy_topology *top, int atom)
{
    const hy_atom_info info = hy_topology_atom(top, atom);

    hy_put_wrapped(gro, info.residue_number, LABEL);
    hy_put_left(gro, info.residue_name, LABEL);
    hy_put_right(gro, info.atom->name, LABEL);
    hy_put_wrapped(gro, atom + 1, LABEL);
    hy_put_position(gro, frame->x[atom], NUMBER, 3, atom);
    if (frame->v)
        hy_put_velocity(gro, frame->v[atom], NUMBER, 4, atom);
    hy_put_line(gro, "");
}

hy_status hy_gro_encode(const hy_frame *frame, const hy_topology *top, const char *title,
                        hy_bytes *out, hy_error *err)
{
    hy_encoder gro = hy_encoder_begin(out, err);

    hy_put_line(&gro, title);
    hy_put_number(&gro, top->atom_count, LABEL, 0);
    hy_put_line(&gro, "");
    for (int i = 0; i < top->atom_count && gro.status == HY_OK; i++)
        put_atom(&gro, frame, top, i);
    hy_put_box(&gro, frame->box, 10, 5);
    return hy_encoder_end(&gro);
}
