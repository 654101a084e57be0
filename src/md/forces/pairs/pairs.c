#include "md/forces/pairs/pairs.h"

#include "base/alloc.h"
#include "md/forces/pairs/buffer.h"
#include "md/forces/pairs/gpu/gpu_pairs.h"
#include "md/forces/pairs/gpu/list.h"
#include "md/forces/pairs/host_pairs.h"
#include "md/forces/pairs/sort.h"

#include <math.h>

struct hy_pairs {
    hy_sort *sort;
    hy_gpu_pairs *gpu; /* One of these two. */
    hy_host_pairs *host;
    hy_error host_failure; /* Of a search, kept until hy_pairs_verify. */
};

static bool on_host(const hy_device *dev)
{
    return hy_device_describe(dev)->backend == HY_BACKEND_HOST;
}

static double gpu_list_entries(int atoms, double density, double radius)
{
    const double reach = radius + 0.45 * cbrt(HY_CLUSTER / density);

    return (double)atoms / HY_CLUSTER * 2.1 * pow(reach, 3) * density;
}

/* The time of a step on a GPU, in units of that of one listed atom. A search costs about as much as
 * one and a half force evaluations, and some launches. */
static double gpu_step_cost(int atoms, double density, int interval, double radius)
{
    const double entries = gpu_list_entries(atoms, density, radius);

    return entries + (1.5 * entries + 1.5e6) / interval;
}

/* Takes the cheapest interval on a GPU, and the one asked for on a CPU, unless the list would then
 * reach across the box. */
static hy_status choose_interval(const hy_tpr *tpr, const hy_pair_model *model, double density,
                                 int wanted, hy_search_plan *plan, hy_error *err)
{
    static const int intervals[] = {1, 5, 10, 20, 25, 50, 100};
    const double widest = 0.75 * fmin(tpr->box[0][0], fmin(tpr->box[1][1], tpr->box[2][2]));
    double lowest = INFINITY;

    for (size_t i = 0; i < HY_COUNT(intervals) && (!wanted || intervals[i] <= wanted); i++) {
        double radius = 0;

        HY_TRY(hy_pair_list_radius(tpr, model, intervals[i], &radius, err));
        const double cost = gpu_step_cost(model->atoms, density, intervals[i], radius);

        if (i > 0 && (radius > widest || (!wanted && cost > lowest)))
            break;
        lowest = cost;
        plan->interval = intervals[i];
        plan->radius = radius;
    }
    return HY_OK;
}

hy_status hy_plan_search(const hy_device *dev, const hy_tpr *tpr, const hy_pair_model *model,
                         hy_search_plan *plan, hy_error *err)
{
    const hy_mdp *mdp = &tpr->mdp;
    const hy_pair_shape shape =
        on_host(dev) ? hy_host_pairs_shape() : (hy_pair_shape){HY_CLUSTER, HY_CLUSTER, 0};
    double density = 0;

    HY_TRY(hy_local_density(tpr, &density, err));
    plan->cells = hy_choose_cells(hy_box_of(tpr->box), model->atoms, density, shape.cluster,
                                  shape.cube_atoms);
    if (hy_is_minimiser(mdp) || mdp->verlet_buffer_tolerance <= 0 || mdp->nstlist == 1) {
        plan->interval = hy_is_minimiser(mdp) ? 1 : mdp->nstlist;
        HY_TRY(hy_pair_list_radius(tpr, model, plan->interval, &plan->radius, err));
    } else {
        HY_TRY(choose_interval(tpr, model, density, shape.search_interval, plan, err));
    }
    plan->gpu_entries = gpu_list_entries(model->atoms, density, plan->radius);
    return HY_OK;
}

hy_status hy_pairs_create(const hy_pair_model *model, const hy_search_plan *plan, hy_atoms *atoms,
                          hy_pairs **out, hy_error *err)
{
    hy_pairs *pairs = NULL;

    *out = NULL;
    HY_TRY(HY_NEW(&pairs, 1, err));
    hy_status status = hy_sort_create(model, atoms, &pairs->sort, err);

    if (status == HY_OK && on_host(atoms->dev))
        status = hy_host_pairs_create(model, atoms, plan->radius, &pairs->host, err);
    else if (status == HY_OK)
        status = hy_gpu_pairs_create(model, atoms, plan->radius, &pairs->gpu, err);
    if (status == HY_OK)
        *out = pairs;
    else
        hy_pairs_destroy(pairs);
    return status;
}

void hy_pairs_destroy(hy_pairs *pairs)
{
    if (!pairs)
        return;
    hy_sort_destroy(pairs->sort);
    hy_gpu_pairs_destroy(pairs->gpu);
    hy_host_pairs_destroy(pairs->host);
    free(pairs);
}

void hy_pairs_sort(hy_pairs *pairs, hy_stream *stream)
{
    hy_sort_run(pairs->sort, stream);
}

void hy_pairs_search(hy_pairs *pairs, hy_stream *stream)
{
    if (pairs->gpu)
        hy_gpu_pairs_search(pairs->gpu, stream);
    else if (pairs->host_failure.status == HY_OK)
        (void)hy_host_pairs_search(pairs->host, &pairs->host_failure);
}

void hy_pairs_compute(hy_pairs *pairs, hy_stream *stream, hy_yield yield)
{
    if (pairs->gpu)
        hy_gpu_pairs_compute(pairs->gpu, stream, yield);
    else if (pairs->host_failure.status == HY_OK)
        hy_host_pairs_compute(pairs->host, yield);
}

hy_status hy_pairs_prepare_shares(hy_pairs *pairs, hy_error *err)
{
    if (pairs->gpu)
        return hy_gpu_pairs_prepare_shares(pairs->gpu, err);
    return hy_host_pairs_prepare_shares(pairs->host, err);
}

void hy_pairs_share(hy_pairs *pairs, hy_stream *stream, const hy_mem *group_of, hy_mem *shares)
{
    if (pairs->gpu)
        hy_gpu_pairs_share(pairs->gpu, stream, group_of, shares);
    else if (pairs->host_failure.status == HY_OK)
        hy_host_pairs_share(pairs->host, hy_mem_native(group_of), hy_mem_native(shares));
}

hy_status hy_pairs_verify(hy_pairs *pairs, hy_stream *stream, bool *void_work, hy_error *err)
{
    const hy_error *failure = &pairs->host_failure;

    *void_work = false;
    if (pairs->gpu)
        return hy_gpu_pairs_fit(pairs->gpu, stream, void_work, err);
    if (failure->status != HY_OK)
        return hy_fail(err, failure->status, "%s", failure->message);
    return hy_stream_wait(stream, err);
}
