#include "run/ensemble/threads.h"

#include "base/alloc.h"
#include "base/cores.h"

#include <sched.h>
#include <unistd.h>

int hy_threads_for_each(const hy_run_options *options, const hy_ranks *ranks, int cores)
{
    if (options->threads_each > 0)
        return options->threads_each;
    if (options->threads > 0)
        return HY_MAX(options->threads / hy_ranks_seats(ranks), 1);
    if (ranks->on_machine == 1)
        return 0;
    const int own_share = cores / hy_ranks_seats(ranks);
    const int machine_share = (int)sysconf(_SC_NPROCESSORS_ONLN) / ranks->on_machine;

    return hy_default_threads(HY_MIN(own_share, machine_share), ranks->on_machine);
}

/* The ranks that Open MPI's or MPICH's mpirun has started on this machine; 0 under neither. */
static int ranks_of_mpirun(void)
{
    const char *count = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");

    count = count ? count : getenv("MPI_LOCALNRANKS");
    return count ? (int)strtol(count, NULL, 10) : 0;
}

/* The launcher itself is not bound, unless it is a wrapper script that stands between. */
static int cores_of_launcher(int own_cores)
{
    cpu_set_t cores;
    const int found =
        sched_getaffinity(getppid(), sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 0;

    return found > own_cores ? found : own_cores;
}

hy_status hy_check_binding(const hy_run_options *options, const hy_ranks *ranks, int cores,
                           int threads, bool on_cpu, hy_error *err)
{
    const int local_ranks = ranks_of_mpirun();
    const int wanted = hy_ranks_seats(ranks) * threads;
    const bool takes_all_cores =
        on_cpu && !options->threads && !options->threads_each && !getenv("OMP_NUM_THREADS");

    if ((local_ranks == 0 && !getenv("SLURM_STEP_NUM_TASKS")) ||
        cores >= sysconf(_SC_NPROCESSORS_ONLN))
        return HY_OK;
    if (wanted > cores)
        return hy_fail(
            err, HY_INVALID,
            "The launcher has bound this rank to %d core%s, for %d threads, so the run will be "
            "slow. Use mpirun --bind-to none, or srun --cpus-per-task.",
            cores, cores == 1 ? "" : "s", wanted);
    if (takes_all_cores && local_ranks > 0 && cores_of_launcher(cores) / local_ranks >= 2 * cores)
        return hy_fail(
            err, HY_INVALID,
            "The launcher has bound this rank to %d of the %d cores, and most stand idle, so the "
            "run will be slow. Use mpirun --bind-to none.",
            cores, cores_of_launcher(cores));
    return HY_OK;
}
