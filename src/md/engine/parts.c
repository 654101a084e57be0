#include "md/engine/parts.h"

#include "md/engine/simulation.h"

hy_status hy_md_part_forces(hy_md *md, hy_force_part part, float (*f)[3], hy_error *err)
{
    hy_stream *stream = md->streams.main;

    if (part == HY_PART_PAIRS)
        hy_pairs_compute(md->pairs, stream, HY_COMPUTE_FORCES);
    if (part == HY_PART_MESH && md->pme)
        hy_pme_compute(md->pme, stream, HY_COMPUTE_FORCES);
    if (part == HY_PART_BONDED)
        hy_bonded_compute(md->bonded, stream, HY_COMPUTE_FORCES);
    hy_mover_copy_forces(md->mover, stream, md->kept_forces, true);
    return hy_md_forces(md, f, err);
}
