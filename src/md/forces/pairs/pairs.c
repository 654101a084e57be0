#include "md/forces/pairs/pairs.h"

#include "base/alloc.h"
#include "md/forces/pairs/gpu/gpu_pairs.h"
#include "md/forces/pairs/host_pairs.h"
#include "md/forces/pairs/sort.h"

struct hy_pairs {
    hy_sort *sort;
    hy_survey *survey;
    hy_far_pairs far;
    hy_exclusions exclusions;
    hy_halo *halo;     /* NULL without domains. */
    hy_gpu_pairs *gpu; /* One of these two. */
    hy_host_pairs *host;
    hy_error host_failure; /* Of a search, kept until hy_pairs_verify. */
};

static hy_status set_up(hy_pairs *pairs, const hy_topology *top, const hy_pair_model *model,
                        const hy_search_plan *plan, hy_survey_sources sources, hy_atoms *atoms,
                        hy_error *err)
{
    HY_TRY(hy_sort_create(model, atoms, &pairs->sort, err));
    HY_TRY(hy_exclusions_init(&pairs->exclusions, model, atoms, err));
    HY_TRY(hy_far_pairs_init(&pairs->far, top, model, atoms, err));
    HY_TRY(hy_survey_create(plan, sources, &pairs->far, &pairs->survey, err));
    if (hy_device_describe(atoms->dev)->backend == HY_BACKEND_HOST)
        return hy_host_pairs_create(model, atoms, &pairs->exclusions, &pairs->host, err);
    return hy_gpu_pairs_create(model, atoms, &pairs->exclusions, &pairs->far, &pairs->gpu, err);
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
    hy_halo_destroy(pairs->halo);
    hy_exclusions_release(&pairs->exclusions);
    hy_sort_destroy(pairs->sort);
    hy_survey_destroy(pairs->survey);
    hy_far_pairs_release(&pairs->far);
    hy_gpu_pairs_destroy(pairs->gpu);
    hy_host_pairs_destroy(pairs->host);
    free(pairs);
}

hy_status hy_pairs_add_halo(hy_pairs *pairs, const hy_system *system, hy_error *err)
{
    const hy_guest_tables tables = {hy_sort_types(pairs->sort), &pairs->exclusions, &pairs->far};

    return hy_halo_create(system, tables, &pairs->halo, err);
}

hy_halo *hy_pairs_halo(const hy_pairs *pairs)
{
    return pairs->halo;
}

void hy_pairs_sort(hy_pairs *pairs, hy_stream *stream)
{
    if (pairs->halo)
        hy_halo_choose_guests(pairs->halo, stream);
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

void hy_pairs_begin(hy_pairs *pairs, hy_quantities quantities)
{
    if (pairs->host && pairs->host_failure.status == HY_OK)
        hy_host_pairs_begin(pairs->host, quantities);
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

hy_status hy_pairs_count_work(const hy_pairs *pairs, double an_atom, double *of_column,
                              hy_error *err)
{
    const hy_atoms *atoms = pairs->far.atoms;
    const hy_cells cells = atoms->cells;
    const int columns = cells.columns_x * cells.columns_y;
    float *of_cluster = NULL;
    int32_t *starts = NULL;
    hy_status status = HY_NO_MEMORY;

    if (!HY_NEW(&of_cluster, atoms->layout.slots / cells.cluster, err) &&
        !HY_NEW(&starts, columns, err))
        status = hy_sort_column_starts(pairs->sort, starts, err);
    if (status == HY_OK && pairs->gpu)
        status = hy_gpu_pairs_count_work(pairs->gpu, of_cluster, err);
    if (status == HY_OK && pairs->host)
        hy_host_pairs_count_work(pairs->host, of_cluster);
    for (int column = cells.first_own; column < cells.end_own && status == HY_OK; column++) {
        const int end = column + 1 < columns ? starts[column + 1] : atoms->layout.slots;

        of_column[column] = 0;
        for (int c = starts[column] / cells.cluster; c < end / cells.cluster; c++)
            of_column[column] += of_cluster[c] > 0 ? of_cluster[c] + an_atom * cells.cluster : 0;
    }
    free(of_cluster);
    free(starts);
    return status;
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
