/* Test-particle insertion needs only a part of a step: the sort, and perhaps the mesh. */
#include "md/engine/simulation.h"
#include "md/motion/insertion/insertion.h"

hy_status hy_md_insert(hy_md *md, int32_t frame, const float cavity[3], hy_error *err)
{
    hy_insertion_frame where = {
        .number = frame, .cavity = hy_v3(cavity[0], cavity[1], cavity[2]), .pme = md->pme};
    hy_stream *stream = md->streams.main;
    void *module = NULL;

    for (int m = 0; m < md->modules.count; m++)
        if (md->modules.instance[m].module == &hy_insertion_module)
            module = md->modules.instance[m].self;
    if (!module)
        return hy_fail(err, HY_INVALID, "the input is not for test-particle insertion");
    HY_TRY(HY_DOWNLOAD(&md->atoms.box, &where.box, 1, err));
    hy_begin_batch(md);
    hy_pairs_sort(md->pairs, stream);
    return hy_insert(module, stream, where, err);
}
