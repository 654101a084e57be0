#include "comm/ranks.h"

#include "base/alloc.h"
#include "base/parts.h"

#include <dlfcn.h>
#include <limits.h>

/* How many processes mpirun or srun started; 1 without them. */
static int launched_processes(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                            "SLURM_STEP_NUM_TASKS"};

    for (size_t i = 0; i < HY_COUNT(variables); i++) {
        const char *value = getenv(variables[i]);

        if (value)
            return (int)HY_MAX(HY_MIN(strtol(value, NULL, 10), INT_MAX), 1);
    }
    return 1;
}

static int first_of_rank(const hy_ranks *ranks, int rank)
{
    return hy_part_start(ranks->total, rank, ranks->rank_count);
}

int hy_ranks_owner(const hy_ranks *ranks, int simulation)
{
    int rank = 0;

    while (first_of_rank(ranks, rank + 1) <= simulation)
        rank++;
    return rank;
}

static hy_status start_mpi(hy_ranks *ranks, int launched, hy_error *err)
{
    /* Open MPI's own plug-ins look for its symbols globally. */
    void *module = dlopen("libhalyard-mpi.so", RTLD_NOW | RTLD_GLOBAL);

    ranks->mpi = module ? dlsym(module, "hy_mpi_module") : NULL;
    if (!ranks->mpi)
        return hy_fail(err, HY_UNSUPPORTED,
                       "%d processes were launched, but Halyard was built without MPI or cannot "
                       "load it (%s); start one process",
                       launched, dlerror());
    if (!ranks->mpi->start(&ranks->rank, &ranks->rank_count))
        return hy_fail(err, HY_UNSUPPORTED, "this MPI library lacks MPI_THREAD_SERIALIZED");
    if (ranks->rank_count != launched)
        return hy_fail(err, HY_INVALID,
                       "%d processes were launched, but MPI sees %d; use the launcher of the MPI "
                       "that Halyard was built with, or srun --mpi=pmix",
                       launched, ranks->rank_count);
    return HY_OK;
}

/* Whether all processes have the same. */
static bool is_common(const hy_ranks *ranks, uint64_t value)
{
    uint64_t bits[] = {value, ~value};

    ranks->mpi->merge(bits, sizeof bits);
    return (bits[0] & bits[1]) == 0;
}

/* With more processes than simulations. Every process comes to the same result. */
static hy_status split_simulations(hy_ranks *ranks, int threads, uint64_t purpose, hy_error *err)
{
    const int launched = ranks->rank_count;
    const int most = HY_CEIL_DIV(launched, ranks->total);

    if (!is_common(ranks, purpose))
        return hy_fail(err, HY_INVALID,
                       "the %d launched processes would share their simulations, but they "
                       "differ in their working directories or their files. Use -multidir for "
                       "several simulations",
                       launched);
    if (most > HY_MAX_RANKS)
        return hy_fail(err, HY_UNSUPPORTED,
                       "%d processes for a simulation; it can have at most %d domains. "
                       "Start fewer, with more threads each",
                       most, HY_MAX_RANKS);
    if (threads > 1 && threads * ranks->total != launched)
        return hy_fail(err, HY_INVALID,
                       "-ntmpi %d contradicts the %d launched processes, each of which is a "
                       "domain; leave it out",
                       threads, launched);
    ranks->threads = 1;
    ranks->most_domains = most;
    ranks->rank = (int)((long)ranks->rank * ranks->total / launched);
    ranks->rank_count = ranks->total;
    ranks->split = ranks->mpi->split(ranks->rank);
    return HY_OK;
}

hy_status hy_ranks_start(hy_ranks *ranks, int simulations, int threads, uint64_t purpose,
                         hy_error *err)
{
    const int launched = launched_processes();

    *ranks = (hy_ranks){
        .rank_count = 1, .total = simulations, .threads = HY_MAX(threads, 1), .split.count = 1};
    ranks->most_domains = ranks->threads;
    if (launched > 1)
        HY_TRY(start_mpi(ranks, launched, err));
    if (launched > simulations)
        HY_TRY(split_simulations(ranks, threads, purpose, err));
    ranks->first = first_of_rank(ranks, ranks->rank);
    ranks->count = first_of_rank(ranks, ranks->rank + 1) - ranks->first;
    ranks->on_machine = hy_ranks_seats(ranks);
    if (ranks->mpi)
        ranks->mpi->count_on_machine(ranks->on_machine, &ranks->before_on_machine,
                                     &ranks->on_machine);
    return HY_OK;
}

void hy_ranks_finish(const hy_ranks *ranks)
{
    if (ranks->mpi)
        ranks->mpi->finish();
}
