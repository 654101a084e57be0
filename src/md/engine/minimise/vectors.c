#include "md/engine/minimise/vectors.h"

#include "base/alloc.h"
#include "md/engine/simulation.h"

#include <math.h>

HY_SOURCE(per_atom);
HY_SOURCE(products);

enum { GROUP = 128, ATOMS_A_PART = 16, MOST_PARTS = 2048 };

hy_status hy_minimiser_vectors_init(hy_minimiser_vectors *v, const hy_system *system,
                                    const hy_atoms *a, hy_error *err)
{
    const bool has_direction = system->protocol.integrator != HY_INTEGRATOR_STEEP;
    const int count = 1 + has_direction + 2 * hy_correction_count(system);
    const int parts = HY_MIN(HY_CEIL_DIV(a->layout.atoms, ATOMS_A_PART), MOST_PARTS);

    HY_TRY(HY_NEW(&v->all, count, err));
    v->count = count;
    for (int i = 0; i < count; i++)
        HY_TRY(HY_ALLOC(a->dev, &v->all[i], a->layout.atoms, err));
    HY_TRY(hy_kernel_get(a->dev, &hy_source_per_atom, "hy_combine", NULL, &v->combine, err));
    if (!has_direction)
        return HY_OK;
    HY_TRY(HY_ALLOC(a->dev, &v->partial, HY_MAX(parts, 1), err));
    HY_TRY(HY_NEW_PINNED(a->dev, &v->fetched, HY_MAX(parts, 1), err));
    return hy_kernel_get(a->dev, &hy_source_products, "hy_partial_products", NULL, &v->multiply,
                         err);
}

void hy_minimiser_vectors_release(hy_minimiser_vectors *v, hy_device *dev)
{
    for (int i = 0; i < v->count; i++)
        HY_FREE(&v->all[i]);
    HY_FREE(&v->partial);
    hy_pinned_free(dev, v->fetched);
    free(v->all);
}

/* vectors[0] = values[0] vectors[0] + values[1] vectors[1] */
hy_status hy_task_combine(hy_md *md, const hy_task *task, hy_error *err)
{
    const int atoms = md->atoms.layout.atoms;

    (void)err;
    HY_LAUNCH(md->streams.main, md->minimiser_vectors.combine, hy_grid_for(md->dev, atoms, GROUP),
              HY_INT(atoms), HY_FLOAT((float)task->values[0]),
              HY_BUF(hy_kept_vectors(md, task->vectors[0])), HY_FLOAT((float)task->values[1]),
              HY_BUF(hy_kept_vectors(md, task->vectors[1])));
    return HY_OK;
}

void hy_combine_vectors(hy_md *md, double keep, int to, double scale, int from)
{
    hy_queue(md, (hy_task){HY_TASK_COMBINE, .vectors = {to, from}, .values = {keep, scale}});
}

static hy_scalar_product total_of(const hy_double2 *parts, int count)
{
    hy_scalar_product total = {0, 0};

    for (int i = 0; i < count; i++) {
        total.product += parts[i].x;
        total.largest_square = fmax(total.largest_square, parts[i].y);
    }
    return total;
}

/* The two `vectors`, into the hy_scalar_product at `data`. */
hy_status hy_task_multiply(hy_md *md, const hy_task *task, hy_error *err)
{
    const hy_minimiser_vectors *v = &md->minimiser_vectors;
    const hy_domain *domain = md->atoms.domain;
    const int parts = (int)HY_LENGTH(&v->partial);
    hy_stream *stream = md->streams.main;
    hy_double2 of_domain[HY_MAX_RANKS];

    HY_LAUNCH(stream, v->multiply, hy_grid_for(md->dev, parts, GROUP),
              HY_INT(md->atoms.layout.atoms), HY_INT(parts), HY_BUF(md->coupling.groups),
              HY_BUF(hy_kept_vectors(md, task->vectors[0])),
              HY_BUF(hy_kept_vectors(md, task->vectors[1])), HY_BUF(v->partial));
    HY_DOWNLOAD_ASYNC(stream, &v->partial, 0, v->fetched, parts);

    const hy_status status = hy_stream_wait(stream, err);
    const hy_scalar_product own = total_of(v->fetched, parts);

    of_domain[domain ? domain->comm->rank : 0] = hy_make_double2(own.product, own.largest_square);
    if (domain)
        hy_comm_gather(domain->comm, of_domain, sizeof *of_domain);
    if (task->data)
        *(hy_scalar_product *)task->data = total_of(of_domain, domain ? domain->comm->count : 1);
    return status;
}

hy_status hy_multiply_vectors(hy_md *md, int first, int second, hy_scalar_product *result,
                              hy_error *err)
{
    return hy_do(md, (hy_task){HY_TASK_MULTIPLY, .vectors = {first, second}, .data = result}, err);
}
