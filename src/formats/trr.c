/* Full-precision trajectories. A frame's header gives the size in bytes of each part. */
#include "formats/encoder.h"
#include "formats/frame_decoders.h"

#include <limits.h>

enum { MAGIC = 1993 };

/* The sizes in the header. Only the box and the last three parts are still written. */
enum { RUN_PARAMETERS, ENERGIES, BOX, VIRIAL, PRESSURE, TOPOLOGY, SYMBOLS, X, V, F, PARTS };

hy_status hy_trr_encode(const hy_frame *frame, hy_bytes *out, hy_error *err)
{
    static const char title[] = "GMX_trn_file";
    const void *const parts[PARTS] = {
        [BOX] = frame->box, [X] = frame->x, [V] = frame->v, [F] = frame->f};
    size_t floats[PARTS] = {[BOX] = 9};

    if (frame->atom_count > INT_MAX / 12)
        return hy_fail(err, HY_UNSUPPORTED, "a .trr frame holds at most %d atoms", INT_MAX / 12);
    for (int part = X; part <= F; part++)
        floats[part] = parts[part] ? 3 * (size_t)frame->atom_count : 0;
    hy_encoder trr = hy_encoder_begin(out, err);

    hy_put_int(&trr, MAGIC);
    hy_put_int(&trr, sizeof title);
    hy_put_string(&trr, title);
    for (int part = 0; part < PARTS; part++)
        hy_put_int(&trr, (int64_t)(4 * floats[part]));
    hy_put_int(&trr, frame->atom_count);
    hy_put_int(&trr, frame->step);
    hy_put_int(&trr, 0); /* Energy terms */
    hy_put_float(&trr, frame->time);
    hy_put_float(&trr, frame->lambda);
    for (int part = 0; part < PARTS; part++)
        hy_put_floats(&trr, parts[part], floats[part]);
    return hy_encoder_end(&trr);
}

/* Nothing states the precision, but every part must agree on one. */
static void infer_precision(hy_decoder *in, const size_t sizes[PARTS], int atom_count)
{
    const size_t vectors = 3 * (size_t)atom_count;
    const size_t reals[PARTS] = {
        [BOX] = 9, [VIRIAL] = 9, [PRESSURE] = 9, [X] = vectors, [V] = vectors, [F] = vectors};
    bool single = true;
    bool twice = true;

    for (int part = 0; part < PARTS; part++) {
        single = single && (sizes[part] == 0 || sizes[part] == 4 * reals[part]);
        twice = twice && (sizes[part] == 0 || sizes[part] == 8 * reals[part]);
    }
    if (single == twice)
        hy_damaged(in, "the sizes of its parts do not suit %d atoms", atom_count);
    in->double_precision = twice;
}

void hy_trr_decode(hy_decoder *in, hy_frame *frame)
{
    float(**const vectors[PARTS])[3] = {[X] = &frame->x, [V] = &frame->v, [F] = &frame->f};
    size_t sizes[PARTS];

    in->finite_only = true;
    if (hy_get_int(in) != MAGIC)
        hy_damaged(in, "no .trr frame starts here");
    hy_get_long_string(in);
    for (int part = 0; part < PARTS; part++)
        sizes[part] = (uint32_t)hy_get_int(in);
    frame->atom_count = hy_get_index(in, INT_MAX, "the atom count");
    infer_precision(in, sizes, frame->atom_count);
    frame->step = hy_get_int(in);
    hy_skip(in, 1, 4); /* Energy terms */
    frame->time = hy_get_real(in);
    frame->lambda = hy_get_real(in);
    frame->has_step = frame->has_time = frame->has_lambda = true;
    if (sizes[BOX] > 0)
        hy_get_vectors(in, frame->box, 3);
    hy_skip(in, 1, sizes[VIRIAL] + sizes[PRESSURE]);
    hy_have(in, 1, sizes[X] + sizes[V] + sizes[F]);
    for (int part = X; part <= F; part++)
        if (sizes[part] > 0)
            hy_get_new_vectors(in, vectors[part], (size_t)frame->atom_count);
}
