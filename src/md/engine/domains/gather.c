/* What passes between the leader and the other domains on the host. */
#include "base/alloc.h"
#include "md/engine/domains/domains.h"
#include "md/engine/simulation.h"

#include <string.h>

static hy_status move_vectors(const hy_md *md, float (*own)[3], float (*whole)[3], bool gathers,
                              hy_error *err)
{
    const hy_domains *d = md->domains;
    const hy_comm *comm = d->own.comm;
    const int32_t *id = d->ids;
    float(*theirs)[3] = NULL;
    int most = 0;

    for (int rank = 1; rank < comm->count && comm->rank == 0; rank++)
        most = HY_MAX(most, d->regions.region[rank].atoms);

    const hy_status status = hy_comm_agree(comm, HY_NEW(&theirs, most, err), err);

    for (int rank = 0; rank < comm->count && status == HY_OK; rank++) {
        const size_t atoms = d->regions.region[rank].atoms;
        float(*part)[3] = rank == comm->rank ? own : theirs;

        if (gathers)
            hy_comm_fetch_from(comm, rank, part, atoms * sizeof *part);
        for (size_t i = 0; i < atoms && comm->rank == 0; i++, id++)
            memcpy(gathers ? whole[*id] : part[i], gathers ? part[i] : whole[*id], sizeof *part);
        if (!gathers)
            hy_comm_send_to(comm, rank, part, atoms * sizeof *part);
    }
    free(theirs);
    return status;
}

hy_status hy_gather_vectors(const hy_md *md, float (*own)[3], float (*whole)[3], hy_error *err)
{
    return own ? move_vectors(md, own, whole, true, err) : HY_OK;
}

hy_status hy_scatter_vectors(const hy_md *md, float (*whole)[3], float (*own)[3], hy_error *err)
{
    return own ? move_vectors(md, own, whole, false, err) : HY_OK;
}

typedef struct {
    hy_progress progress;
    bool overflowed;
    hy_error module_failure;
} batch_report;

/* Within a step, a module's failure explains an atom's, and that explains the energy's. */
static bool explains_more(const batch_report *a, const batch_report *b)
{
    if (a->progress.failed_after != b->progress.failed_after)
        return a->progress.failed_after < b->progress.failed_after;
    if (a->module_failure.status != b->module_failure.status)
        return a->module_failure.status != HY_OK;
    return a->progress.failed_atom > b->progress.failed_atom;
}

static void merge_outgrown(hy_progress *all, const hy_progress *one)
{
    if (one->outgrown_after < all->outgrown_after)
        all->outgrown = all->needed_reach = 0;
    if (one->outgrown_after <= all->outgrown_after) {
        all->outgrown_after = one->outgrown_after;
        all->outgrown |= one->outgrown;
        all->needed_reach = HY_MAX(all->needed_reach, one->needed_reach);
    }
}

void hy_gather_progress(hy_md *md, bool *overflowed)
{
    hy_domains *d = md->domains;
    const hy_comm *comm = d->own.comm;
    hy_progress *all = &md->progress[1];
    batch_report reports[HY_MAX_RANKS];
    batch_report *own = &reports[comm->rank];
    const batch_report *worst = reports;

    *own = (batch_report){*all, *overflowed, {HY_OK, ""}};
    (void)hy_modules_explain_failure(&md->modules, all, &own->module_failure);
    hy_comm_gather(comm, reports, sizeof *reports);
    if (comm->rank > 0)
        return;
    for (const batch_report *r = reports + 1; r < reports + comm->count; r++) {
        *overflowed |= r->overflowed;
        all->notices = (int32_t)HY_MIN((int64_t)all->notices + r->progress.notices, INT32_MAX);
        all->largest_force_atom = HY_MAX(all->largest_force_atom, r->progress.largest_force_atom);
        merge_outgrown(all, &r->progress);
        worst = explains_more(r, worst) ? r : worst;
    }
    d->module_failure = worst->module_failure;
    all->failed_after = worst->progress.failed_after;
    all->failed_atom = worst->progress.failed_atom;
    all->failure = worst->progress.failure;
}

hy_status hy_gather_notices(const hy_md *md, hy_notice **notices, int *count, hy_error *err)
{
    const hy_comm *comm = md->domains->own.comm;
    int counts[HY_MAX_RANKS];
    hy_notice *all = NULL;
    int total = 0;

    counts[comm->rank] = *count;
    hy_comm_gather_everywhere(comm, counts, sizeof *counts);
    for (int rank = 0; rank < comm->count; rank++)
        total += counts[rank];

    const hy_status status =
        hy_comm_agree(comm, HY_NEW(&all, comm->rank == 0 ? total : *count, err), err);

    if (status != HY_OK || !all) {
        free(all);
        return status;
    }
    memcpy(all, *notices, *count * sizeof *all);
    for (int rank = 1; rank < comm->count; rank++) {
        hy_comm_fetch_from(comm, rank, comm->rank == 0 ? all + *count : all,
                           counts[rank] * sizeof *all);
        *count += comm->rank == 0 ? counts[rank] : 0;
    }
    free(*notices);
    *notices = all;
    return HY_OK;
}
