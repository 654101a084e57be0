#include "run/outputs/domains.h"

static bool report(hy_run *run, hy_domain_report *found)
{
    return hy_ranks_domains(run->member.ranks) > 1 &&
           hy_md_report_domains(run->md, found, NULL) == HY_OK;
}

void hy_log_domains(hy_run *run)
{
    static const char *const ways[] = {[HY_SHARED_MEMORY] = "shared memory",
                                       [HY_PEER_COPIES] = "copies between devices",
                                       [HY_THROUGH_HOST] = "the host's memory",
                                       [HY_DIRECT_MPI] = "MPI, from device to device"};
    const hy_ranks *ranks = run->member.ranks;
    const int domains = hy_ranks_domains(ranks);
    const bool on_cpu = hy_device_describe(run->dev)->backend == HY_BACKEND_HOST;
    FILE *log = run->output[HY_FILE_LOG].stream;
    hy_domain_report found;

    if (!report(run, &found)) {
        fprintf(log, "Domains: %d\n", domains);
        return;
    }
    hy_run_say(run, HY_SAY_NEWS, "Domains: %d", domains);
    fprintf(log,
            "  Grid: %d x 1 x 1, with a halo of %.3f nm\n"
            "  Atoms in a domain: up to %d, and room for %d in its halo\n"
            "  Ranks: %s; their messages go through %s\n",
            domains, found.reach, found.most_atoms, found.most_guests,
            ranks->threads > 1 ? "threads" : "MPI processes", ways[found.transport]);
    if (ranks->threads > 1 && (on_cpu || hy_placement_shares_gpus(run->member.placement)))
        hy_run_say(run, HY_SAY_WARNING,
                   "-ntmpi %d makes domains that share %s, which is slower than not splitting. %s",
                   domains, on_cpu ? "the CPU" : "a GPU",
                   on_cpu ? "Remove -ntmpi, and give the threads with -nt."
                          : "Remove -ntmpi, or give it the number of GPUs.");
}

void hy_count_domains_anew(hy_run *run)
{
    (void)report(run, &(hy_domain_report){0});
}

void hy_log_domain_counts(hy_run *run, double seconds)
{
    hy_domain_report found;

    if (report(run, &found))
        fprintf(run->output[HY_FILE_LOG].stream,
                "\nAverage load imbalance: %.1f%% of the counted work\n"
                "Time spent waiting for other domains: %.3f s, %.1f%% of the run\n"
                "Divisions into domains: %d\n",
                100 * found.imbalance, found.waited, 100 * found.waited / seconds, found.divisions);
}
