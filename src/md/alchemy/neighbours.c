#include "md/alchemy/neighbours.h"

#include "base/alloc.h"
#include "base/units.h"
#include "md/alchemy/pair_model.h"
#include "md/forces/lj_pme/lj_pme.h"

#include <math.h>

/* A GPU has time to wait for loads only while this many work-items are at work. */
enum { BUSY_ITEMS = 65536, MOST_PARTS = 256 };

static hy_perturbed_row row_of(const hy_pair_model *model, int atom)
{
    hy_perturbed_row row = {atom, model->first_excluded[atom], model->first_excluded[atom + 1],
                            atom, atom};

    for (int e = row.first; e < row.end; e++) {
        row.lowest = HY_MIN(row.lowest, model->excluded[e]);
        row.highest = HY_MAX(row.highest, model->excluded[e]);
    }
    return row;
}

static hy_status upload_rows(hy_perturbed_list *n, hy_error *err)
{
    const hy_alchemy_context *c = n->context;
    const hy_pair_model *model = &c->model[0];
    hy_device *dev = c->atoms->dev;
    const int local = hy_local_count(c->atoms->layout);
    hy_perturbed_row *rows = NULL;
    int32_t *is_perturbed = NULL;
    hy_status status = HY_NO_MEMORY;

    if (HY_NEW(&rows, c->perturbed.atoms, err) || HY_NEW(&is_perturbed, local, err))
        goto done;
    for (int atom = 0, count = 0; atom < model->atoms; atom++) {
        is_perturbed[atom] =
            hy_is_perturbed(c->system, hy_topology_atom(&c->system->topology, atom).atom);
        if (is_perturbed[atom])
            rows[count++] = row_of(model, atom);
    }
    status = HY_ALLOC_FROM(dev, &n->rows, rows, c->perturbed.atoms, err);
    if (status == HY_OK)
        status = HY_ALLOC_FROM(dev, &n->is_perturbed, is_perturbed, local, err);
    if (status == HY_OK)
        status = HY_ALLOC_FROM(dev, &n->excluded, model->excluded,
                               model->first_excluded[model->atoms], err);
done:
    free(rows);
    free(is_perturbed);
    return status;
}

static hy_status upload_lj(hy_perturbed_list *n, hy_error *err)
{
    const hy_force_field *ff = &n->context->system->topology.force_field;
    const size_t count = (size_t)ff->type_count * ff->type_count;
    hy_float2 *lj = NULL;

    HY_TRY(HY_NEW(&lj, count, err));
    for (size_t i = 0; i < count; i++)
        lj[i] = hy_force_coefficients(ff->parameters[i].p);

    const hy_status status = HY_ALLOC_FROM(n->context->atoms->dev, &n->lj, lj, count, err);

    free(lj);
    return status;
}

static hy_status upload_lj_grid(hy_perturbed_list *n, hy_error *err)
{
    const hy_system *system = n->context->system;
    const int types = system->topology.force_field.type_count;
    float *grid = NULL;

    HY_TRY(HY_NEW(&grid, (size_t)types * types, err));
    for (int a = 0; a < types; a++)
        for (int b = 0; b < types; b++)
            grid[a * types + b] = hy_lj_pme_c6(system, a, b);

    const hy_status status =
        HY_ALLOC_FROM(n->context->atoms->dev, &n->lj_grid, grid, (size_t)types * types, err);

    free(grid);
    return status;
}

static hy_status make_room(hy_perturbed_list *n, double longest, hy_error *err)
{
    n->shape.room = (int)(1.25 * longest + 4 * sqrt(longest)) + 4;
    return HY_ALLOC(n->context->atoms->dev, &n->entries, HY_LENGTH(&n->counts) * n->shape.room,
                    err);
}

hy_status hy_perturbed_list_init(hy_perturbed_list *n, const hy_alchemy_context *context,
                                 double radius, hy_error *err)
{
    const hy_system *system = context->system;
    const hy_pair_potential *potential = &context->model[0].potential;
    hy_device *dev = context->atoms->dev;
    const int rows = context->perturbed.atoms;
    const int lanes = hy_device_describe(dev)->backend == HY_BACKEND_HOST ? 1 : HY_GPU_LANES;
    const double density = hy_total_atoms(context->atoms) / hy_box_volume(hy_first_box(system));
    int parts = lanes;

    n->context = context;
    if (rows == 0)
        return HY_OK;
    while (lanes > 1 && parts < MOST_PARTS && rows < BUSY_ITEMS / parts)
        parts *= 2;
    n->cores = hy_soft_cores_of(system);
    n->shape = (hy_row_shape){parts, 0, system->topology.force_field.type_count};
    n->grid = (hy_grid){.groups = {(size_t)rows * parts / lanes}, .group_size = {lanes}};
    HY_TRY(upload_rows(n, err));
    HY_TRY(upload_lj(n, err));
    if (system->hamiltonian.vdw.type == HY_VDW_PME)
        HY_TRY(upload_lj_grid(n, err));
    HY_TRY(HY_ALLOC(dev, &n->counts, (size_t)rows * parts, err));
    HY_TRY(HY_ALLOC(dev, &n->needed, 1, err));
    HY_TRY(HY_NEW_PINNED(dev, &n->fetched_need, 1, err));
    HY_TRY(make_room(n, 4 * HY_PI / 3 * pow(radius, 3) * density / parts, err));
    HY_TRY(hy_get_pair_kernel(dev, potential, "hy_find_neighbours", &n->find, err));
    return hy_get_pair_kernel(dev, potential, "hy_neighbour_forces", &n->forces, err);
}

void hy_perturbed_list_release(hy_perturbed_list *n)
{
    if (n->fetched_need)
        hy_pinned_free(n->context->atoms->dev, n->fetched_need);
    HY_FREE(&n->rows);
    HY_FREE(&n->is_perturbed);
    HY_FREE(&n->excluded);
    HY_FREE(&n->lj);
    HY_FREE(&n->lj_grid);
    HY_FREE(&n->entries);
    HY_FREE(&n->counts);
    HY_FREE(&n->needed);
}

void hy_perturbed_list_search(hy_perturbed_list *n, hy_stream *stream)
{
    const hy_atoms *a = n->context->atoms;

    if (n->find)
        HY_LAUNCH(stream, n->find, n->grid, HY_VAL(n->shape), HY_VAL(a->cells),
                  HY_BUF(a->list_radii), HY_BUF(n->rows), HY_BUF(n->is_perturbed),
                  HY_BUF(n->excluded), HY_BUF(a->box), HY_BUF(a->x), HY_BUF(a->sorted_x),
                  HY_BUF(a->atom_of), HY_BUF(a->cell_start), HY_BUF(n->entries), HY_BUF(n->counts),
                  HY_BUF(n->needed));
}

void hy_perturbed_list_compute(hy_perturbed_list *n, hy_stream *stream, hy_alchemy_job job)
{
    const hy_alchemy_context *c = n->context;
    const hy_atoms *a = c->atoms;

    if (n->forces)
        HY_LAUNCH(stream, n->forces, hy_for_each_view(n->grid, job), HY_JOB_ARGS(c, job),
                  HY_VAL(c->model[0].potential), HY_VAL(n->cores), HY_VAL(n->shape),
                  HY_VAL(a->layout), HY_BUF(n->rows), HY_BUF(n->entries), HY_BUF(n->counts),
                  HY_BUF(c->ends), HY_BUF(n->lj), HY_BUF(n->lj_grid), HY_BUF(a->images),
                  HY_BUF(a->x), HY_BUF(a->wide_force), HY_BUF(a->sums), HY_BUF(c->lambda_sums),
                  HY_MEM(c->groups.group_of), HY_MEM(c->groups.energies));
}

void hy_perturbed_list_fetch(hy_perturbed_list *n, hy_stream *stream)
{
    if (n->fetched_need)
        HY_DOWNLOAD_ASYNC(stream, &n->needed, 0, n->fetched_need, 1);
}

hy_status hy_perturbed_list_fit(hy_perturbed_list *n, bool *overflowed, hy_error *err)
{
    if (!n->fetched_need || *n->fetched_need <= n->shape.room)
        return HY_OK;
    *overflowed = true;
    return make_room(n, *n->fetched_need, err);
}
