/* Writes GROMOS-96 configurations (.g96), which hold nine decimals. */
#include "formats/columns.h"
#include "formats/frame.h"

enum { LABEL = 5, NUMBER = 15, DECIMALS = 9 };

typedef void vector_writer(hy_encoder *out, const float vector[3], size_t width, int decimals,
                           int atom);

static void put_block(hy_encoder *g96, const char *keyword, vector_writer *put, float (*vectors)[3],
                      const hy_topology *top)
{
    hy_put_line(g96, keyword);
    for (int atom = 0; atom < top->atom_count && g96->status == HY_OK; atom++) {
        const hy_atom_info info = hy_topology_atom(top, atom);

        hy_put_wrapped(g96, info.residue_number, LABEL);
        hy_put_text(g96, " ");
        hy_put_left(g96, info.residue_name, LABEL);
        hy_put_text(g96, " ");
        hy_put_left(g96, info.atom->name, LABEL);
        hy_put_wrapped(g96, atom + 1, 7);
        put(g96, vectors[atom], NUMBER, DECIMALS, atom);
        hy_put_line(g96, "");
    }
    hy_put_line(g96, "END");
}

hy_status hy_g96_encode(const hy_frame *frame, const hy_topology *top, const char *title,
                        hy_bytes *out, hy_error *err)
{
    hy_encoder g96 = hy_encoder_begin(out, err);

    hy_put_line(&g96, "TITLE");
    hy_put_line(&g96, title);
    hy_put_line(&g96, "END");
    put_block(&g96, "POSITION", hy_put_position, frame->x, top);
    if (frame->v)
        put_block(&g96, "VELOCITY", hy_put_velocity, frame->v, top);
    hy_put_line(&g96, "BOX");
    hy_put_box(&g96, frame->box, NUMBER, DECIMALS);
    hy_put_line(&g96, "END");
    return hy_encoder_end(&g96);
}
