/* Drives the engine from one step where something is due to the next.
 *
 * At such a step the order is: checkpoint, a new splitting, replica exchange, frames, the step
 * itself. So a restart redoes exactly what followed its checkpoint. */
#include "base/alloc.h"
#include "base/clock.h"
#include "md/bias/awh/awh.h"
#include "md/motion/integrate/methods.h"
#include "run/checkpoint/checkpoint.h"
#include "run/checkpoint/names.h"
#include "run/checkpoint/state.h"
#include "run/engine.h"
#include "run/ensemble/exchange.h"
#include "run/kinds.h"
#include "run/outputs/frames.h"
#include "run/outputs/log.h"
#include "run/plumed/plumed.h"
#include "run/tuning.h"

#include <inttypes.h>

/* The engine hands back control this often, for signals, progress and -maxh. */
static const double seconds_between_looks = 0.2;

typedef struct {
    hy_run *run;
    const hy_system *system;
    int search_interval;
    int64_t step;
    bool is_last; /* The step is computed for its energies, and its update is dropped. */
    const char *stop_reason;

    int64_t stride; /* The most steps for one call of the engine. */
    double seconds_per_step;
    double checkpoint_time; /* Of the latest, by hy_seconds. */
    bool awaits_reset;
    int64_t reset_step;

    bool has_first_energy; /* For the drift: in kJ/mol, at a step. */
    double first_energy;
    int64_t first_energy_step;
} dynamics;

/* The first multiple of the interval after `step`; INT64_MAX if there is none. */
static int64_t next_multiple(int64_t step, int64_t interval)
{
    if (interval <= 0 || step > INT64_MAX - interval)
        return INT64_MAX;
    return step + interval - (step % interval + interval) % interval;
}

static bool logs_step(const dynamics *d, int64_t step)
{
    return d->is_last || hy_is_multiple(step, d->system->protocol.output.log_interval) ||
           (step == d->run->first_step && !d->run->continued);
}

static bool writes_energies(const dynamics *d, int64_t step)
{
    return d->is_last || hy_is_multiple(step, d->system->protocol.output.energy_interval);
}

static hy_status observe(void *context, const hy_md_energies *energies, hy_error *err)
{
    dynamics *d = context;
    hy_run *run = d->run;
    const int64_t step = energies->step;
    const double time = hy_time_of_step(d->system, step);

    hy_energy_terms_set(&run->terms, energies);
    if (!d->has_first_energy) {
        d->has_first_energy = true;
        d->first_energy = energies->conserved;
        d->first_energy_step = step;
    }
    if (hy_is_multiple(step, d->system->protocol.output.sample_interval))
        hy_energy_sums_add(&run->sums, step, run->terms.value);
    if (logs_step(d, step))
        hy_log_step(run, step, time);
    return writes_energies(d, step) ? hy_run_write_energies(run, step, time, err) : HY_OK;
}

static bool checkpoint_is_due(const dynamics *d)
{
    const double minutes = d->run->options->checkpoint_minutes;

    return minutes >= 0 && hy_seconds() - d->checkpoint_time >= 60 * minutes;
}

/* Stops and checkpoints wait for a step from which a restart gives the same bits. */
static hy_status decide(dynamics *d, hy_wishes *wishes, hy_error *err)
{
    hy_run *run = d->run;
    const char *reason = hy_run_reason_to_stop(run);
    const bool is_urgent = *run->options->stop_requests > 1 || run->plumed_stops;

    *wishes = (hy_wishes){.stop = reason != NULL,
                          .checkpoint = checkpoint_is_due(d),
                          .own_splitting = hy_tuning_is_lost(run)};
    if (run->exchange ? hy_exchange_meets(run->exchange, d->step)
                      : run->is_walker && hy_is_multiple(d->step, HY_STEPS_BETWEEN_WALKERS_STOPS))
        HY_TRY(hy_team_agree(run->member.team, run->member.index, wishes, err));
    else if (hy_run_is_in_step(run) || !hy_is_multiple(d->step, d->search_interval))
        *wishes = (hy_wishes){.stop = !hy_run_is_in_step(run) && is_urgent};

    if (d->step == run->last_step) {
        wishes->stop = false;
        wishes->checkpoint = run->options->write_final && run->options->checkpoint_minutes >= 0;
    } else if (wishes->stop) {
        d->stop_reason = reason ? reason : "another replica had to stop";
        wishes->checkpoint = true;
    }
    d->is_last = wishes->stop || d->step == run->last_step;
    if (d->step == run->first_step && (run->continued || !d->is_last))
        wishes->checkpoint = false;
    return HY_OK;
}

/* The next step at which the host has something to do. */
static int64_t next_event(const dynamics *d)
{
    const hy_run *run = d->run;
    const hy_system *system = d->system;
    const int sampled = system->protocol.output.sample_interval;
    const bool waits_for_search = hy_run_reason_to_stop(run) || checkpoint_is_due(d);
    const int64_t intervals[] = {
        system->protocol.output.x_interval,
        system->protocol.output.v_interval,
        system->protocol.output.f_interval,
        system->protocol.output.xtc_interval,
        hy_is_multiple(system->protocol.output.energy_interval, sampled)
            ? 0
            : system->protocol.output.energy_interval,
        hy_is_multiple(system->protocol.output.log_interval, sampled)
            ? 0
            : system->protocol.output.log_interval,
        run->options->progress_steps,
        run->is_walker ? HY_STEPS_BETWEEN_WALKERS_STOPS : 0,
        waits_for_search || d->stride < d->search_interval ? d->search_interval : 0,
    };
    int64_t next = d->step + HY_MIN(d->stride, INT64_MAX - HY_MAX(d->step, 0));

    if (d->stride >= d->search_interval)
        next = next_multiple(next - d->search_interval, d->search_interval);
    next = HY_MIN(next, run->last_step);
    for (size_t i = 0; i < HY_COUNT(intervals); i++)
        next = HY_MIN(next, next_multiple(d->step, intervals[i]));
    if (d->awaits_reset)
        next = HY_MIN(next, d->reset_step);
    if (run->exchange) {
        next = HY_MIN(next, next_multiple(d->step, run->options->exchange_interval));
        next = HY_MIN(next, next_multiple(d->step, HY_STEPS_BETWEEN_MEETINGS));
    }
    return next;
}

/* Adapts the stride to the speed of the latest steps, and reports progress. */
static void note_speed(dynamics *d, int64_t steps, double seconds)
{
    const hy_run *run = d->run;
    const double latest = HY_MAX(seconds / (double)steps, 1e-7);
    const double weight = HY_MIN(seconds / 2, 1); /* Averages over about two seconds. */
    hy_run_progress progress = {.kind = HY_PROGRESS_DYNAMICS,
                                .step = d->step,
                                .last_step = run->last_step,
                                .temperature = run->terms.measured.temperature,
                                .seconds_left = -1};

    d->stride = (int64_t)HY_MAX(1, HY_MIN(seconds_between_looks / latest, 4 * (double)d->stride));
    if (hy_seconds() - run->stopwatch.wall < 2 || d->seconds_per_step == 0)
        d->seconds_per_step =
            (hy_seconds() - run->stopwatch.wall) / (double)(d->step - run->stopwatch.step);
    else
        d->seconds_per_step += weight * (latest - d->seconds_per_step);
    progress.ns_per_day = d->system->protocol.dt * 1e-3 * 86400 / d->seconds_per_step;
    if (run->last_step != INT64_MAX)
        progress.seconds_left = ((double)run->last_step - (double)d->step) * d->seconds_per_step;
    hy_run_report(run, &progress);
}

static void reset_timing_if_due(dynamics *d)
{
    hy_run *run = d->run;
    const double half_time = 0.495 * 3600 * run->options->max_hours;
    const bool half_time_is_up = run->options->reset_halfway && half_time > 0 &&
                                 hy_seconds() - run->member.start_time >= half_time;

    if (!d->awaits_reset || (d->step < d->reset_step && !half_time_is_up))
        return;
    d->awaits_reset = false;
    fprintf(run->output[HY_FILE_LOG].stream,
            "step %" PRId64 ": resetting all time and cycle counters\n\n", d->step);
    hy_profile_enable(run->dev, run->options->profile);
    hy_log_start_timing(run, d->step);
}

static hy_status split_anew(dynamics *d, hy_error *err)
{
    HY_TRY(hy_run_save(d->run, true, err));
    hy_tuning_follow_box(d->run);
    HY_TRY(hy_run_renew_engine(d->run, err));
    hy_tuning_log(d->run);
    d->search_interval = hy_md_describe(d->run->md)->search_interval;
    return HY_OK;
}

/* Does what is due at this step, and goes on to the next event. */
static hy_status take_steps(dynamics *d, hy_error *err)
{
    hy_run *run = d->run;
    const int64_t step = d->step;
    const double time = hy_time_of_step(d->system, step);
    const unsigned frame = hy_frames_due(d->system, step);
    hy_wishes wishes;

    reset_timing_if_due(d);
    const double started = hy_seconds();

    HY_TRY(decide(d, &wishes, err));
    const bool ends = d->is_last && run->options->write_final;
    const bool meets = run->exchange && !d->is_last && hy_exchange_meets(run->exchange, step);

    if (wishes.checkpoint || frame || ends || meets)
        HY_TRY(hy_run_save(run, wishes.checkpoint || frame & HY_WRITE_V || ends || meets, err));
    if (wishes.checkpoint) {
        HY_TRY(hy_checkpoint_write(run, err));
        hy_plumed_note_checkpoint(run->plumed, step);
        d->checkpoint_time = hy_seconds();
    }
    if (hy_tuning_is_stale(run, wishes.own_splitting))
        HY_TRY(split_anew(d, err));
    if (meets)
        HY_TRY(hy_exchange_step(run->exchange, err));

    /* Velocity Verlet writes the velocities of the full step, which follow from its forces. */
    const bool late_velocities = hy_is_verlet(d->system) && (frame & HY_WRITE_V || ends);
    const bool late_positions = hy_md_relaxes(run->md) && (frame || ends);
    const bool needs_forces = frame & HY_WRITE_F || late_velocities || late_positions;
    const int64_t steps = needs_forces || d->is_last ? 1 : next_event(d) - step;
    const unsigned wants =
        (needs_forces ? HY_MD_WANT_FORCES : 0) |
        (logs_step(d, step) || writes_energies(d, step) ? HY_MD_WANT_ENERGIES : 0);

    if (!needs_forces)
        HY_TRY(hy_frames_write(run->frames, frame, step, time, err));
    HY_TRY(hy_md_advance(run->md, steps, wants, observe, d, err));
    if (late_positions)
        HY_TRY(hy_md_relaxed_positions(run->md, &run->state, err));
    if (late_velocities)
        HY_TRY(hy_md_full_step_velocities(run->md, &run->state, err));
    if (needs_forces)
        HY_TRY(hy_frames_write(run->frames, frame, step, time, err));
    if (!d->is_last) {
        d->step = hy_md_step(run->md);
        note_speed(d, d->step - step, hy_seconds() - started);
    }
    return hy_run_flush(run, err);
}

/* Keeps the last good state under names of its own, so that -cpi never picks it up unasked. */
static hy_status keep_last_good_state(hy_run *run, hy_error *err)
{
    hy_path checkpoint, configuration;

    HY_TRY(hy_run_save(run, true, err));
    HY_TRY(hy_checkpoint_write_aside(run, &checkpoint, err));
    hy_run_say(run, HY_SAY_WARNING, "Wrote the last good state, of step %" PRId64 ", to %s",
               run->state.step, checkpoint.text);
    HY_TRY(hy_path_at_step(&configuration, run->path[HY_FILE_FINAL].text, run->state.step, err));
    HY_TRY(hy_write_configuration(run, configuration.text, false, err));
    hy_run_say(run, HY_SAY_WARNING, "Wrote its positions to %s", configuration.text);
    return HY_OK;
}

static void log_drift(const dynamics *d)
{
    const hy_run *run = d->run;
    const double span = (double)(d->step - d->first_energy_step) * d->system->protocol.dt;
    const double change = run->terms.measured.conserved - d->first_energy;

    if (span > 0 &&
        (d->system->protocol.integrator == HY_INTEGRATOR_MD || hy_is_verlet(d->system)) &&
        !hy_has_collisions(d->system) && !run->exchange)
        fprintf(run->output[HY_FILE_LOG].stream,
                "Energy conservation over simulation part #%d of length %g ps, time %g to %g ps\n"
                "  Conserved energy drift: %.2e kJ/mol/ps per atom\n\n",
                run->part, span, hy_time_of_step(d->system, d->first_energy_step),
                hy_time_of_step(d->system, d->step),
                change / span / run->system->topology.atom_count);
}

static void begin(dynamics *d)
{
    hy_run *run = d->run;
    const hy_run_options *options = run->options;
    const bool endless = run->last_step == INT64_MAX;
    const int64_t steps = endless ? INT64_MAX : run->last_step - run->first_step;
    int64_t steps_to_reset = options->reset_step >= 0 ? options->reset_step : INT64_MAX;

    if (options->reset_halfway && !endless)
        steps_to_reset = HY_MIN(steps_to_reset, steps / 2);
    if (__builtin_add_overflow(run->first_step, steps_to_reset, &d->reset_step))
        d->reset_step = INT64_MAX;
    d->awaits_reset = options->reset_halfway || options->reset_step >= 0;
    if (endless)
        hy_run_say(run, HY_SAY_NEWS, "Simulating until stopped");
    else
        hy_run_say(run, HY_SAY_NEWS, "Simulating %" PRId64 " steps, %.10g ps", steps,
                   (double)steps * d->system->protocol.dt);
    if (run->exchange)
        hy_exchange_log_start(run->exchange);
    fputc('\n', run->output[HY_FILE_LOG].stream);
    hy_md_set_log(run->md, run->output[HY_FILE_LOG].stream);
    hy_profile_enable(run->dev, options->profile && !d->awaits_reset);
    hy_log_start_timing(run, d->step);
}

static hy_status finish(dynamics *d, hy_error *err)
{
    hy_run *run = d->run;

    HY_TRY(hy_frames_wait(run->frames, err));
    HY_TRY(hy_plumed_finish(run, err));
    if (d->stop_reason)
        hy_run_say(run, HY_SAY_WARNING,
                   "Stopped at step %" PRId64
                   ", as %s. Its checkpoint is %s; -cpi continues from there.",
                   d->step, d->stop_reason, run->checkpoints.latest_name.text);
    if (run->options->write_final && (!d->stop_reason || run->plumed_stops))
        HY_TRY(hy_write_configuration(run, run->path[HY_FILE_FINAL].text, true, err));
    if (d->awaits_reset)
        hy_run_say(run, HY_SAY_WARNING, "The run ended before timing was to start again.");
    log_drift(d);
    hy_log_averages(run);
    if (run->exchange)
        hy_exchange_log_statistics(run->exchange);
    hy_log_finish(run, d->step - run->stopwatch.step + 1, d->system->protocol.dt);
    return HY_OK;
}

hy_status hy_run_dynamics(hy_run *run, hy_error *err)
{
    dynamics d = {.run = run,
                  .system = run->system,
                  .search_interval = hy_md_describe(run->md)->search_interval,
                  .step = run->first_step,
                  .stride = 10,
                  .checkpoint_time = hy_seconds()};
    hy_status status = HY_OK;
    hy_error second;

    begin(&d);
    while (status == HY_OK && !d.is_last)
        status = take_steps(&d, err);
    if (status == HY_UNSTABLE && keep_last_good_state(run, &second) != HY_OK)
        hy_run_say(run, HY_SAY_WARNING, "Could not keep all of the last good state: %s",
                   second.message);
    return status == HY_OK ? finish(&d, err) : status;
}
