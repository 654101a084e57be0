/* What may be wrong with one run. */
#include "base/alloc.h"
#include "report/runs/run.h"

#include <math.h>

/* A temperature misses its target if it is off by both of these. Integrators alone cause up to 1%.
 */
static const double temperature_fraction = 0.02, temperature_errors = 4;
/* verlet-buffer-tolerance bounds only the drift that the pair list causes. */
static const double drift_allowance = 2;

static const char *progress_of(hy_report_run *run)
{
    hy_pool *pool = &run->section.pool;

    if (!run->has_frames)
        return "before its first frame";
    if (run->is_minimisation)
        return hy_print(pool, "at step %lld", (long long)run->end_step);
    if (!run->input || run->input->last_step <= run->end_step)
        return hy_print(pool, "at %s", hy_print_time(pool, run->end_time));
    return hy_print(pool, "at %s of %s", hy_print_time(pool, run->end_time),
                    hy_print_time(pool, run->input->last_time));
}

static void check_ending(hy_report_run *run)
{
    hy_section *section = &run->section;
    hy_pool *pool = &section->pool;
    const hy_mdrun_log *log = &run->log;
    const hy_outline *input = run->input;
    const bool at_last_step = input && input->last_step >= 0 && run->end_step >= input->last_step &&
                              !hy_command_word(pool, log->command_line, "-nsteps", 0);
    const bool short_of_it = input && !run->is_minimisation && input->writes_energies &&
                             hy_run_term(run, "Kinetic En.") >= 0 &&
                             run->end_step < input->last_step;

    run->ending = "finished";
    if (*log->failure) {
        run->ending = "failed";
        hy_add_problem(section, HY_PROBLEM_FAILED,
                       hy_print(pool, "It failed, with its last frame %s: %s", progress_of(run),
                                log->failure));
    } else if (at_last_step || (log->finished && !log->stopped)) {
        return;
    } else if (log->finished) {
        run->ending = "stopped";
        hy_add_problem(
            section, HY_PROBLEM_STOPPED_EARLY,
            hy_print(pool, "It was stopped %s, by a signal or by -maxh.", progress_of(run)));
    } else if (*log->program || short_of_it || run->is_cut_off) {
        run->ending = "unfinished";
        hy_add_problem(section, HY_PROBLEM_STOPPED_EARLY,
                       hy_print(pool, "It breaks off %s%s: it was killed, or is still going.",
                                progress_of(run),
                                run->is_cut_off ? ", and ends in an incomplete frame" : ""));
    } else {
        run->ending = "unknown";
    }
}

static void check_values(hy_report_run *run, const hy_summary *summary, const char *what)
{
    hy_pool *pool = &run->section.pool;

    if (summary->frames > 0 && summary->bad_frames > 0)
        hy_add_problem(&run->section, HY_PROBLEM_BAD_VALUES,
                       hy_print(pool, "%s that are not finite are left out, in %s from %s on.",
                                what, hy_print_count(pool, (double)summary->bad_frames, "frame"),
                                run->is_minimisation
                                    ? hy_print(pool, "step %.0f", summary->first_bad_time)
                                    : hy_print_time(pool, summary->first_bad_time)));
}

static void check_temperatures(hy_report_run *run, const hy_summary *energies)
{
    hy_pool *pool = &run->section.pool;

    for (int g = 0; g < run->input->group_count; g++) {
        const hy_outline_group *group = &run->input->groups[g];
        const int term = hy_group_term(run, g);
        double error;

        if (term < 0)
            continue;
        const double mean = hy_summary_mean_from(energies, term, energies->bin_count / 2, &error);

        if (fabs(mean - group->target) > temperature_fraction * group->target &&
            fabs(mean - group->target) > temperature_errors * error)
            hy_add_problem(
                &run->section, HY_PROBLEM_TEMPERATURE,
                hy_print(pool, "%s is at %s K in the second half, and should be at %g K.",
                         group->name, hy_print_estimate(pool, mean, error), group->target));
    }
}

static void check_drift(hy_report_run *run)
{
    const int term = hy_conserved_term(run);

    /* An exchange of replicas changes the energy. */
    if (term < 0 || run->log.replica_count > 0)
        return;
    run->drift = run->terms[term].statistics.slope / run->input->atom_count;
    if (fabs(run->drift) > drift_allowance * run->input->drift_tolerance)
        hy_add_problem(&run->section, HY_PROBLEM_DRIFT,
                       hy_print(&run->section.pool,
                                "It drifts by %.2g kJ/mol/ps per atom; the input accepts %g.",
                                run->drift, run->input->drift_tolerance));
}

/* `slowest` names the series that settles last. */
static void settle(hy_report_run *run, const hy_summary *summary, int term, const char *name,
                   const char **slowest)
{
    const double time = term >= 0 && summary->frames > 0 ? hy_settling_time(summary, term) : NAN;
    const double counted = time == summary->earliest ? run->earliest : time;

    if (counted > run->settled || (isnan(run->settled) && !isnan(counted))) {
        run->settled = counted;
        *slowest = name;
    }
}

static void check_equilibration(hy_report_run *run, const hy_run_series *series)
{
    const hy_outline *input = run->input;
    const char *slowest = NULL;

    settle(run, &series->energies, hy_run_term(run, "Potential"), "The potential energy", &slowest);
    settle(run, &series->energies, hy_run_term(run, "Temperature"), "The temperature", &slowest);
    settle(run, &series->energies, hy_run_term(run, "Volume"), "The volume", &slowest);
    settle(run, &series->energies, hy_run_term(run, "Area"), "The area", &slowest);
    for (int i = 0; input && i < input->coordinate_count; i++)
        if (input->coordinates[i].is_window)
            settle(run, &series->positions, i, "A pull coordinate", &slowest);
    for (int i = 0; input && input->alchemy.is_window && i < input->alchemy.slope_count; i++)
        settle(run, &series->slopes, i, "dH/dλ", &slowest);
    if (isinf(run->settled) && !(input && input->is_driven))
        hy_add_problem(
            &run->section, HY_PROBLEM_NOT_EQUILIBRATED,
            hy_print(&run->section.pool, "%s still shifts in the second half.", slowest));
}

void hy_check_run(hy_report_run *run, const hy_run_series *series)
{
    hy_section *section = &run->section;
    const hy_mdrun_log *log = &run->log;

    check_ending(run);
    if (log->constraint_warnings > 0)
        hy_add_problem(section, HY_PROBLEM_CONSTRAINTS,
                       hy_print(&section->pool, "The log has %s.",
                                hy_print_count(&section->pool, (double)log->constraint_warnings,
                                               "LINCS warning")));
    if (run->frames == 0)
        return;
    check_values(run, &series->energies, "Energies");
    check_values(run, &series->positions, "Pull coordinates");
    check_values(run, &series->slopes, "Values of dH/dλ");
    if (series->energies.time_goes_back)
        hy_add_problem(section, HY_PROBLEM_TIME_GOES_BACK, "");
    if (run->is_minimisation) {
        if (run->input && log->has_largest_force &&
            !(log->largest_force < run->input->force_tolerance))
            hy_add_problem(section, HY_PROBLEM_NOT_MINIMISED,
                           hy_print(&section->pool,
                                    "The largest force is %.4g kJ/mol/nm, and emtol is %g.",
                                    log->largest_force, run->input->force_tolerance));
        return;
    }
    check_equilibration(run, series);
    if (run->input) {
        check_temperatures(run, &series->energies);
        check_drift(run);
    }
}
