#include "md/forces/pairs/pairs.h"

#include "base/alloc.h"
#include "md/forces/pairs/gpu/gpu_pairs.h"
#include "md/forces/pairs/host_pairs.h"
#include "md/forces/pairs/sort.h"

struct hy_pairs {
    hy_sort *sort;
    hy_survey *survey;
    hy_far_pairs far;
    hy_gpu_pairs *gpu; /* One of these two. */
    hy_host_pairs *host;
    hy_error host_failure; /* Of a search, kept until hy_pairs_verify. */
};

static hy_status set_up(hy_pairs *pairs, const hy_topology *top, const hy_pair_model *model,
                        const hy_search_plan *plan, hy_survey_sources sources, hy_atoms *atoms,
                        hy_error *err)
{
    HY_TRY(hy_sort_create(model, atoms, &pairs->sort, err));
    HY_TRY(hy_far_pairs_init(&pairs->far, top, model, atoms, err));
    HY_TRY(hy_survey_create(plan, sources, &pairs->far, &pairs->survey, err));
    if (hy_device_describe(atoms->dev)->backend == HY_BACKEND_HOST)
        return hy_host_pairs_create(model, atoms, &pairs->host, err);
    return hy_gpu_pairs_create(model, atoms, &pairs->far, &pairs->gpu, err);
}

hy_status hy_pairs_create(const hy_topology *top, const hy_pair_model *model,
                          const hy_search_plan *plan, hy_survey_sources sources, hy_atoms *atoms,
                          hy_pairs **out, hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));

    const hy_status status = set_up(*out, top, model, plan, sources, atoms, err);

    if (status != HY_OK) {
        hy_pairs_destroy(*out);
        *out = NULL;
    }
    return status;
}

void hy_pairs_destroy(hy_pairs *pairs)
{
    if (!pairs)
        return;
    hy_sort_destroy(pairs->sort);
    hy_survey_destroy(pairs->survey);
    hy_far_pairs_release(&pairs->far);
    hy_gpu_pairs_destroy(pairs->gpu);
    hy_host_pairs_destroy(pairs->host);
    free(pairs);
}

void hy_pairs_sort(hy_pairs *pairs, hy_stream *stream)
{
    hy_sort_run(pairs->sort, stream);
    hy_survey_run(pairs->survey, stream);
}

void hy_pairs_search(hy_pairs *pairs, hy_stream *stream)
{
    hy_error *failure = &pairs->host_failure;

    if (pairs->gpu)
        hy_gpu_pairs_search(pairs->gpu, stream);
    else if (failure->status == HY_OK && hy_host_pairs_search(pairs->host, failure) == HY_OK)
        (void)hy_host_pairs_skip(pairs->host, HY_HOST(&pairs->far.list),
                                 HY_HOST(&pairs->far.count)->listed, failure);
}

void hy_pairs_compute(hy_pairs *pairs, hy_stream *stream, hy_quantities quantities)
{
    if (pairs->gpu)
        hy_gpu_pairs_compute(pairs->gpu, stream, quantities);
    else if (pairs->host_failure.status == HY_OK)
        hy_host_pairs_compute(pairs->host, quantities);
}

void hy_pairs_compute_far(hy_pairs *pairs, hy_stream *stream, hy_quantities quantities)
{
    hy_far_pairs_compute(&pairs->far, stream, quantities);
}

hy_status hy_pairs_prepare_group_energies(hy_pairs *pairs, hy_error *err)
{
    if (pairs->gpu)
        return hy_gpu_pairs_prepare_group_energies(pairs->gpu, err);
    return hy_host_pairs_prepare_group_energies(pairs->host, err);
}

void hy_pairs_add_group_energies(hy_pairs *pairs, hy_stream *stream, const hy_mem *group_of,
                                 hy_mem *group_energies)
{
    if (pairs->gpu)
        hy_gpu_pairs_add_group_energies(pairs->gpu, stream, group_of, group_energies);
    else if (pairs->host_failure.status == HY_OK)
        hy_host_pairs_add_group_energies(pairs->host, hy_mem_native(group_of),
                                         hy_mem_native(group_energies));
    hy_far_pairs_add_group_energies(&pairs->far, stream, group_of, group_energies);
}

hy_status hy_pairs_verify(hy_pairs *pairs, hy_stream *stream, bool *overflowed, hy_error *err)
{
    const hy_error *failure = &pairs->host_failure;

    *overflowed = false;
    if (failure->status != HY_OK)
        return hy_fail(err, failure->status, "%s", failure->message);
    hy_far_pairs_fetch(&pairs->far, stream);
    HY_TRY(pairs->gpu ? hy_gpu_pairs_fit(pairs->gpu, stream, overflowed, err)
                      : hy_stream_wait(stream, err));
    HY_TRY(hy_far_pairs_fit(&pairs->far, overflowed, err));
    return pairs->gpu ? hy_gpu_pairs_prepare_skips(pairs->gpu, err) : HY_OK;
}

void hy_pairs_fetch(hy_pairs *pairs, hy_stream *stream)
{
    hy_far_pairs_fetch(&pairs->far, stream);
    if (pairs->gpu)
        hy_gpu_pairs_fetch(pairs->gpu, stream);
}

bool hy_pairs_overflowed(const hy_pairs *pairs)
{
    return pairs->host_failure.status != HY_OK ||
           pairs->far.fetched->needed > pairs->far.rule.room ||
           (pairs->gpu && hy_gpu_pairs_overflowed(pairs->gpu));
}
