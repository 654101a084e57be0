/* Counts each domain's work, and moves the boundaries to even it out. */
#include "base/alloc.h"
#include "md/engine/domains/domains.h"
#include "md/engine/simulation.h"

#include <math.h>

/* In units of one pair, from profiles of solvated proteins: the mesh, the update and the sort for
 * an atom, and a bonded term. */
static const double work_of_atom = 150, bonded_term_on_gpu = 50, bonded_term_on_cpu = 12;
/* A new division takes as long as some hundreds of steps, so it must gain this much. */
static const double least_gain = 0.02;
enum { MOST_CALM_DOUBLINGS = 8 };

typedef struct {
    double *of_column;
    double waited; /* Seconds, the mean over the domains. */
} counted_work;

/* Bonded terms are spread over the own columns, as most molecules at home lie there. */
static hy_status count_own_work(const hy_md *md, double *of_column, hy_error *err)
{
    const hy_cells cells = md->atoms.cells;
    const bool on_cpu = hy_device_describe(md->dev)->backend == HY_BACKEND_HOST;
    const double work_of_bonded_term = on_cpu ? bonded_term_on_cpu : bonded_term_on_gpu;
    double bonded = 0;

    HY_TRY(hy_stream_wait(md->streams.main, err));
    HY_TRY(hy_pairs_count_work(md->pairs, work_of_atom, of_column, err));
    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++)
        bonded +=
            md->plan.listed.has[kind] ? (double)hy_topology_count(&md->system->topology, kind) : 0;
    for (int column = cells.first_own; column < cells.end_own; column++)
        of_column[column] += work_of_bonded_term * bonded / (cells.end_own - cells.first_own);
    return HY_OK;
}

/* `data` is a counted_work. With `choice`, the time spent waiting starts again. */
hy_status hy_task_count_work(hy_md *md, const hy_task *task, hy_error *err)
{
    hy_domains *d = md->domains;
    const hy_comm *comm = d->own.comm;
    counted_work *all = task->data;
    double waited[HY_MAX_RANKS];
    double *of_column;
    hy_status status =
        HY_NEW(&of_column, (size_t)md->atoms.cells.columns_x * md->atoms.cells.columns_y, err);

    if (status == HY_OK)
        status = count_own_work(md, of_column, err);
    status = hy_comm_agree(comm, status, err);
    for (int rank = 1; rank < comm->count && status == HY_OK; rank++) {
        const hy_region r = d->regions.region[rank];

        hy_comm_fetch_from(comm, rank, of_column + r.first_column,
                           (r.end_column - r.first_column) * sizeof(double));
    }
    waited[comm->rank] = d->waited += hy_link_take_waiting_time(d->own.link);
    d->waited = task->choice ? 0 : d->waited;
    hy_comm_gather(comm, waited, sizeof *waited);
    if (!all || status != HY_OK) {
        free(of_column);
        return status;
    }
    *all = (counted_work){of_column, 0};
    for (int rank = 0; rank < comm->count; rank++)
        all->waited += waited[rank] / comm->count;
    return HY_OK;
}

/* The most work of any domain, over the mean. */
static double unevenness(const double *of_column, const int32_t *first_column, int domains)
{
    double most = 0, total = 0;

    for (int rank = 0; rank < domains; rank++) {
        double work = 0;

        for (int column = first_column[rank]; column < first_column[rank + 1]; column++)
            work += of_column[column];
        most = fmax(most, work);
        total += work;
    }
    return total > 0 ? most * domains / total : 1;
}

static double present_unevenness(const hy_domains *d, const double *of_column)
{
    int32_t first_column[HY_MAX_RANKS + 1];

    hy_list_boundaries(d->division, first_column);
    return unevenness(of_column, first_column, d->divider.domains);
}

hy_status hy_balance(hy_md *md, hy_error *err)
{
    hy_domains *d = md->domains;
    hy_division *division = d->division;
    int32_t better[HY_MAX_RANKS + 1];
    counted_work work;

    HY_TRY(hy_do(md, (hy_task){.kind = HY_TASK_COUNT_WORK, .data = &work}, err));
    hy_cut_columns(work.of_column, division->columns, division->domains, better);

    const double now = present_unevenness(d, work.of_column);
    const double gain = 1 - unevenness(work.of_column, better, division->domains) / now;

    free(work.of_column);
    d->imbalance += now - 1;
    d->checks++;
    if (division->calm_checks > 0) {
        division->calm_checks--;
        return HY_OK;
    }
    if (gain < least_gain)
        return HY_OK;
    /* Bonded work stays with its molecules, so the gain may never come. */
    division->calm_checks = (1 << HY_MIN(division->moves, MOST_CALM_DOUBLINGS)) - 1;
    division->moves += division->moves < MOST_CALM_DOUBLINGS;
    return hy_divide_anew(md, better, err);
}

hy_status hy_md_report_domains(hy_md *md, hy_domain_report *report, hy_error *err)
{
    hy_domains *d = md->domains;
    counted_work work;

    HY_TRY(hy_do(md, (hy_task){.kind = HY_TASK_COUNT_WORK, .choice = true, .data = &work}, err));
    *report =
        (hy_domain_report){.transport = hy_link_transport(d->own.link),
                           .reach = d->regions.reach,
                           .divisions = d->divisions,
                           .imbalance = d->checks > 0 ? d->imbalance / d->checks
                                                      : present_unevenness(d, work.of_column) - 1,
                           .waited = work.waited};
    for (int rank = 0; rank < d->divider.domains; rank++) {
        report->most_atoms = HY_MAX(report->most_atoms, d->regions.region[rank].atoms);
        report->most_guests = HY_MAX(report->most_guests, hy_room_of_host(&d->own, rank).atoms);
    }
    free(work.of_column);
    d->imbalance = d->checks = 0;
    return HY_OK;
}
