#include "md/alchemy/listed.h"

#include "md/forces/bonded/bonded.h"
#include "md/forces/bonded/packing.h"

HY_SOURCE(alchemy_listed);

static void drop_pairs(hy_listing *listing)
{
    int kept = 0;

    for (int i = 0; i < listing->count; i++)
        if (listing->entries[i].potential != HY_POTENTIAL_PAIR)
            listing->entries[kept++] = listing->entries[i];
    listing->count = kept;
}

/* The two states differ in nothing but their parameters, so they are packed alike. */
static hy_status upload(hy_blended *b, hy_packing packed[2], hy_error *err)
{
    hy_device *dev = b->context->atoms->dev;
    const size_t views = 1 + (size_t)b->context->system->hamiltonian.fep.lambda_count;
    const size_t batches = packed->batch_count;
    const size_t parameters = (size_t)packed->row_count * HY_BATCH;

    for (size_t i = 0; i < parameters; i++)
        packed[1].parameters[i] -= packed[0].parameters[i];
    b->batch_count = packed->batch_count;
    b->rows = packed->row_count;
    HY_TRY(HY_ALLOC_FROM(dev, &b->batches, packed->batches, batches, err));
    HY_TRY(HY_ALLOC_FROM(dev, &b->chains, packed->chains, batches * 4 * HY_BATCH, err));
    HY_TRY(HY_ALLOC_FROM(dev, &b->starts, packed[0].parameters, parameters, err));
    HY_TRY(HY_ALLOC_FROM(dev, &b->rates, packed[1].parameters, parameters, err));
    HY_TRY(HY_ALLOC(dev, &b->blends, views * parameters, err));
    HY_TRY(hy_upload_bonded_tables(dev, b->context->system, &b->tables, err));
    return hy_kernel_get(dev, &hy_source_alchemy_listed, "hy_blended_forces", NULL, &b->forces,
                         err);
}

hy_status hy_blended_init(hy_blended *b, const hy_alchemy_context *context, hy_listing listed[2],
                          hy_error *err)
{
    hy_packing packed[2] = {{0}, {0}};
    hy_status status = HY_OK;

    b->context = context;
    for (int s = 0; s < 2 && status == HY_OK; s++) {
        drop_pairs(&listed[s]);
        status = hy_pack(&listed[s], context->atoms->layout.atoms, false, 1, &packed[s], err);
    }
    if (status == HY_OK && listed->count > 0)
        status = upload(b, packed, err);
    hy_packing_release(&packed[0]);
    hy_packing_release(&packed[1]);
    return status;
}

void hy_blended_release(hy_blended *b)
{
    HY_FREE(&b->batches);
    HY_FREE(&b->chains);
    HY_FREE(&b->starts);
    HY_FREE(&b->rates);
    HY_FREE(&b->blends);
    HY_FREE(&b->tables);
}

void hy_blended_compute(hy_blended *b, hy_stream *stream, hy_alchemy_job job)
{
    const hy_alchemy_context *c = b->context;

    if (b->batch_count == 0)
        return;

    const hy_atoms *a = c->atoms;
    const hy_grid grid = {.groups = {b->batch_count}, .group_size = {HY_GPU_LANES}};

    HY_LAUNCH(stream, b->forces, hy_for_each_view(grid, job), HY_JOB_ARGS(c, job), HY_INT(b->rows),
              HY_VAL(a->layout), HY_BUF(b->batches), HY_BUF(b->chains), HY_BUF(b->starts),
              HY_BUF(b->rates), HY_BUF(b->blends), HY_BUF(b->tables), HY_BUF(a->box), HY_BUF(a->x),
              HY_BUF(a->wide_force), HY_BUF(a->sums), HY_BUF(c->lambda_sums));
}
