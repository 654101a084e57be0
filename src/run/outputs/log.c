#include "run/outputs/log.h"

#include "run/outputs/domains.h"
#include "run/tuning.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "run/checkpoint/state.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

enum { TERMS_IN_A_ROW = 5, MAX_PROFILE_ENTRIES = 256 };

static FILE *log_of(const hy_run *run)
{
    return run->output[HY_FILE_LOG].stream;
}

static void describe_device(hy_run *run)
{
    const hy_device_info *info = hy_device_describe(run->dev);
    const char *passed_over = hy_placement_notes(run->member.placement, run->dev);

    if (info->backend == HY_BACKEND_HOST)
        hy_run_say(run, HY_SAY_NEWS, "Halyard " HY_VERSION " on %s: %s, %d thread%s", info->spec,
                   info->name, info->compute_units, info->compute_units == 1 ? "" : "s");
    else
        hy_run_say(run, HY_SAY_NEWS, "Halyard " HY_VERSION " on %s: %s (%s)", info->spec,
                   info->name, info->driver);
    if (*passed_over)
        hy_run_say(run, HY_SAY_WARNING, "%s", passed_over);
}

/* Other programs split the line that starts with "Running" into these very words. */
static void describe_process(const hy_run *run)
{
    char host[256] = "", executable[PATH_MAX] = "", folder[PATH_MAX];
    cpu_set_t allowed;
    const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;

    gethostname(host, sizeof host - 1);
    fprintf(log_of(run),
            "\nExecutable:   %s\nWorking dir:  %s\nProcess ID:   %ld\nCommand line:\n  %s\n\n%s"
            "Running on 1 node with total %d cores, %d processing units\nHost: %s\n\n",
            readlink("/proc/self/exe", executable, sizeof executable - 1) > 0 ? executable
                                                                              : "unknown",
            getcwd(folder, sizeof folder) ? folder : "unknown", (long)getpid(),
            run->options->command_line, run->options->notes, cores, cores, host);
}

static void describe_pull_groups(const hy_run *run)
{
    const hy_pull_options *pull = &run->system->hamiltonian.pull;

    fprintf(log_of(run), "Will apply COM pulling\nwith %d pull coordinate%s and %d group%s\n",
            pull->coord_count, pull->coord_count == 1 ? "" : "s", pull->group_count - 1,
            pull->group_count == 2 ? "" : "s");
    for (int g = 1; g < pull->group_count; g++) {
        double mass = 0;

        for (int i = 0; i < pull->groups[g].atom_count; i++)
            mass += hy_topology_atom(&run->system->topology, pull->groups[g].atoms[i]).atom->mass;
        fprintf(log_of(run), "Pull group %d: %5d atoms, mass %9.3f\n", g,
                pull->groups[g].atom_count, mass);
    }
}

static void describe_lambdas(const hy_run *run)
{
    const hy_fep_options *fep = &run->system->hamiltonian.fep;

    fputs("Initial vector of lambda components:[ ", log_of(run));
    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++)
        fprintf(log_of(run), "%10.4f ",
                fep->init_lambda >= 0 ? fep->init_lambda
                                      : fep->lambdas[kind][fep->init_lambda_state]);
    fputs("]\n", log_of(run));
}

static void describe_system(const hy_run *run)
{
    const hy_md_info *info = hy_md_describe(run->md);
    const hy_topology *top = &run->system->topology;
    int sites = 0;

    hy_tuning_log(run);
    fprintf(log_of(run), "Pair search every %d steps, with a list radius of at least %.3f nm\n\n",
            info->search_interval, info->list_radius);
    if (run->system->hamiltonian.pull.coord_count > 0)
        describe_pull_groups(run);
    if (run->system->hamiltonian.free_energy != HY_FREE_ENERGY_NO)
        describe_lambdas(run);
    for (int atom = 0; atom < top->atom_count; atom++)
        sites += hy_topology_atom(top, atom).atom->particle == HY_PARTICLE_VSITE;
    fprintf(log_of(run), "There are: %d Atoms\n", top->atom_count - sites);
    if (sites > 0)
        fprintf(log_of(run), "There are: %d VSites\n", sites);
}

static void describe_start(hy_run *run)
{
    const char *restart = run->path[HY_FILE_RESTART].text;

    if (!run->continued) {
        if (*restart)
            hy_run_say(run, HY_SAY_WARNING, "There is no %s, so the run starts from the beginning.",
                       restart);
        return;
    }
    const double time = hy_time_of_step(run->system, run->first_step);
    const char *how = run->appending ? "appending to its files" : "in new files";

    if (hy_inserts(run->system))
        hy_run_say(run, HY_SAY_NEWS, "Continuing from %s after %" PRId64 " frames, %s", restart,
                   run->first_step, how);
    else
        hy_run_say(run, HY_SAY_NEWS, "Continuing from %s at step %" PRId64 " (%.10g ps), %s",
                   restart, run->first_step, time, how);
    if (fabs(time - run->restart->time) > 1e-6 * fabs(time))
        hy_run_say(run, HY_SAY_WARNING,
                   "The checkpoint was written at %.10g ps: its run had another dt or tinit.",
                   run->restart->time);
}

void hy_log_start(hy_run *run)
{
    FILE *log = log_of(run);

    if (run->appending)
        fputs("\n-----------------------------------------------------------\n", log);
    describe_device(run);
    describe_process(run);
    hy_run_say(run, HY_SAY_NEWS, "Read %s (%s): '%s', %d atoms", run->path[HY_FILE_TPR].text,
               run->system->origin.program, run->system->topology.name,
               run->system->topology.atom_count);
    describe_start(run);
    if (run->system->origin.parameters)
        fprintf(log, "\n%s\n", run->system->origin.parameters);
    hy_log_domains(run);
    describe_system(run);
    fprintf(log, "\nStarted mdrun on rank 0 %s\n\n", hy_date_now().text);
}

/* values[first..end) times `scale`, in rows with their names above them. */
static void print_terms(const hy_run *run, const double *values, double scale, int first, int end)
{
    FILE *log = log_of(run);

    for (int row = first; row < end; row += TERMS_IN_A_ROW) {
        const int row_end = HY_MIN(row + TERMS_IN_A_ROW, end);

        for (int i = row; i < row_end; i++) {
            const hy_edr_term *term = &run->terms.term[i];

            if (strcmp(term->unit, "bar") == 0)
                fprintf(log, "%9s (bar)", term->name);
            else
                fprintf(log, "%15s", term->name);
        }
        fputc('\n', log);
        for (int i = row; i < row_end; i++)
            fprintf(log, "%15.5e", scale * values[i]);
        fputc('\n', log);
    }
    fputc('\n', log);
}

void hy_log_step(hy_run *run, int64_t step, double time)
{
    fprintf(log_of(run), "%15s%15s\n%15" PRId64 "%15.5f\n\n", "Step", "Time", step, time);
    hy_md_log_step(run->md, step);
    fputs("   Energies (kJ/mol)\n", log_of(run));
    print_terms(run, run->terms.value, 1, 0, run->terms.main_count);
}

/* The place among these of the start of a term's name, or their count for a term of another kind.
 */
static size_t kind_of_term(const hy_run *run, int term)
{
    static const char *const starts[] = {"Vir-", "Pres-", "Box-Vel-", "Box-", "T-"};
    size_t kind = 0;

    while (kind < HY_COUNT(starts) &&
           strncmp(run->terms.term[term].name, starts[kind], strlen(starts[kind])) != 0)
        kind++;
    return kind;
}

/* As in GROMACS, the box, each tensor and the groups' temperatures stand by themselves. */
static void print_further_terms(const hy_run *run, const double *values, double scale)
{
    static const char *const tensors[] = {"Total Virial (kJ/mol)", "Pressure (bar)"};

    for (int first = run->terms.main_count, end; first < run->terms.count; first = end) {
        const size_t kind = kind_of_term(run, first);

        for (end = first + 1; end < run->terms.count && kind_of_term(run, end) == kind;)
            end++;
        if (kind >= HY_COUNT(tensors)) {
            print_terms(run, values, scale, first, end);
            continue;
        }
        fprintf(log_of(run), "   %s\n", tensors[kind]);
        for (int i = first; i < end; i++)
            fprintf(log_of(run), (i - first) % 3 == 2 ? "%15.5e\n" : "%15.5e", scale * values[i]);
        fputc('\n', log_of(run));
    }
}

void hy_log_averages(hy_run *run)
{
    const hy_energy_sums *sums = &run->sums;

    if (sums->total_samples == 0)
        return;
    fprintf(log_of(run),
            "\t<======  ###############  ==>\n\t<====  A V E R A G E S  ====>\n"
            "\t<==  ###############  ======>\n\n"
            "\tStatistics over %" PRId64 " steps using %" PRId64 " frames\n\n"
            "   Energies (kJ/mol)\n",
            sums->total_steps, sums->total_samples);
    const double scale = 1 / (double)sums->total_samples;

    print_terms(run, sums->total_sum, scale, 0, run->terms.main_count);
    print_further_terms(run, sums->total_sum, scale);
}

void hy_log_failure(hy_run *run, const hy_error *err)
{
    if (log_of(run))
        fprintf(log_of(run), "\nFatal error:\n%s\n", err->message);
}

void hy_log_start_timing(hy_run *run, int64_t step)
{
    hy_count_domains_anew(run);
    run->stopwatch = (hy_stopwatch){
        .step = step, .wall = hy_seconds(), .cpu = hy_clock_seconds(CLOCK_PROCESS_CPUTIME_ID)};
}

static int by_falling_time(const void *a, const void *b)
{
    const double first = ((const hy_profile_entry *)a)->seconds;
    const double second = ((const hy_profile_entry *)b)->seconds;

    return (first < second) - (first > second);
}

static void print_profile(hy_run *run, int64_t steps)
{
    hy_profile_entry entries[MAX_PROFILE_ENTRIES];
    const int count = hy_profile_read(run->dev, entries, MAX_PROFILE_ENTRIES);
    const double per_step = 1e6 / (double)HY_MAX(steps, 1);
    double total = 0;

    qsort(entries, (size_t)count, sizeof *entries, by_falling_time);
    for (int i = 0; i < count; i++)
        total += entries[i].seconds;
    hy_run_say(run, HY_SAY_NEWS, "\n%-36s %10s %12s %12s %7s", "Kernel or phase", "Calls",
               "us/call", "us/step", "%");
    for (const hy_profile_entry *entry = entries; entry < entries + count; entry++)
        hy_run_say(run, HY_SAY_NEWS, "%-36s %10" PRId64 " %12.2f %12.2f %7.1f", entry->name,
                   entry->calls, 1e6 * entry->seconds / (double)HY_MAX(entry->calls, 1),
                   entry->seconds * per_step, 100 * entry->seconds / total);
    hy_run_say(run, HY_SAY_NEWS, "%-36s %10s %12s %12.2f", "Total", "", "", total * per_step);
}

static void print_times(hy_run *run, int64_t steps, double step_length)
{
    const double wall = hy_seconds() - run->stopwatch.wall;
    const double cpu = hy_clock_seconds(CLOCK_PROCESS_CPUTIME_ID) - run->stopwatch.cpu;
    const double ns_per_day = (double)steps * step_length * 1e-3 / wall * 86400;
    const bool alone = run->options->directory_count == 0;

    fprintf(log_of(run), "\n%25s %12s %10s\n%12s %12.3f %12.3f %10.1f\n", "Core t (s)",
            "Wall t (s)", "(%)", "Time:", cpu, wall, 100 * cpu / wall);
    if (ns_per_day <= 0)
        return;
    if (alone)
        hy_run_say(run, HY_SAY_NEWS, "%25s %12s %12s", "(ns/day)", "(hour/ns)", "(ms/step)");
    else
        fprintf(log_of(run), "%25s %12s %12s\n", "(ns/day)", "(hour/ns)", "(ms/step)");
    hy_run_say(run, HY_SAY_NEWS, "Performance: %12.3f %12.3f %12.4f", ns_per_day, 24 / ns_per_day,
               1e3 * wall / (double)steps);
}

void hy_log_finish(hy_run *run, int64_t steps, double step_length)
{
    if (run->options->profile)
        print_profile(run, steps);
    hy_log_domain_counts(run, hy_seconds() - run->stopwatch.wall);
    print_times(run, steps, step_length);
    fprintf(log_of(run), "Finished mdrun on rank 0 %s\n", hy_date_now().text);
}
