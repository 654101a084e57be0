/* Energies and forces for the frames of a trajectory.
 *
 * As in GROMACS, a frame gives the positions, those of virtual sites included, the box, the step,
 * the time and, unless the input names a lambda state, lambda. Velocities are zero. */
#include "run/checkpoint/state.h"
#include "run/engine.h"
#include "run/kinds.h"
#include "run/outputs/frames.h"
#include "run/outputs/log.h"
#include "run/plumed/plumed.h"
#include "system/perturbation.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

hy_status hy_rerun_read_frame(hy_rerun *rerun, hy_error *err)
{
    const hy_frame *frame;

    for (;; rerun->passed_over++) {
        HY_TRY(hy_trajectory_next(rerun->trajectory, &frame, err));
        if (!frame || frame->x)
            break;
    }
    rerun->ended = !frame;
    if (!frame)
        return HY_OK;
    rerun->frame = *frame;
    if (!frame->has_step)
        rerun->frame.step = rerun->next_step;
    if (!frame->has_time)
        rerun->frame.time = (double)rerun->frame.step;
    rerun->next_step = rerun->frame.step + (rerun->frame.step < INT64_MAX);
    return HY_OK;
}

hy_status hy_rerun_blame_frame(const hy_run *run, hy_status status, hy_error *err)
{
    const hy_rerun *rerun = &run->rerun;

    if (status != HY_OK)
        hy_error_prefix(err, "%s, frame %" PRId64 " (%g ps)", run->path[HY_FILE_RERUN].text,
                        rerun->done + rerun->passed_over, rerun->frame.time);
    return status;
}

/* Whether the frame has a lambda that counts, and that is not the input's at its step. Where the
 * input moves through listed states, one lambda does not tell the others, so the step decides. */
static bool overrides_lambda(const hy_frame *frame, const hy_system *system)
{
    const hy_fep_options *fep = &system->hamiltonian.fep;
    const double rounding = 2e-7; /* Of a frame's single precision. */

    return frame->has_lambda && hy_has_free_energy(system) && fep->init_lambda >= 0 &&
           (fep->delta_lambda == 0 || fep->lambda_count == 0) &&
           fabs(frame->lambda - hy_lambda_at(system, HY_LAMBDA_FEP, frame->step)) > rounding;
}

/* Checks the frame, and gives its box to run->state and its lambda to the input. */
static hy_status take_frame(hy_run *run, hy_error *err)
{
    const hy_frame *frame = &run->rerun.frame;
    hy_system *system = run->system;

    if (frame->atom_count != run->system->topology.atom_count)
        return hy_fail(err, HY_INVALID, "it has %d atoms, and %s has %d", frame->atom_count,
                       run->path[HY_FILE_TPR].text, run->system->topology.atom_count);
    HY_TRY(hy_state_set_box(&run->state, system, frame->box, err));
    if (!overrides_lambda(frame, system))
        return HY_OK;
    if (!(frame->lambda >= 0))
        return hy_fail(err, HY_UNSUPPORTED, "its lambda, %g, is below 0", frame->lambda);
    system->hamiltonian.fep.init_lambda = frame->lambda;
    system->hamiltonian.fep.delta_lambda = 0;
    run->rerun.took_lambda = true;
    return frame->lambda > 1 ? hy_md_check(system, (hy_refusals){""}, err) : HY_OK;
}

hy_status hy_rerun_open(hy_run *run, hy_error *err)
{
    const char *path = run->path[HY_FILE_RERUN].text;
    hy_rerun *rerun = &run->rerun;

    rerun->next_step = run->system->protocol.first_step;
    HY_TRY(hy_trajectory_open(path, &rerun->trajectory, err));
    HY_TRY(hy_rerun_read_frame(rerun, err));
    if (rerun->ended)
        return hy_fail(err, HY_INVALID, "%s has no whole frame with positions", path);
    return hy_rerun_blame_frame(
        run, hy_inserts(run->system) ? hy_insertion_check_frame(run, err) : take_frame(run, err),
        err);
}

static hy_status evaluate_frame(hy_run *run, hy_md_energies *energies, hy_error *err)
{
    const hy_frame *frame = &run->rerun.frame;
    const bool new_lambda = overrides_lambda(frame, run->system);

    HY_TRY(hy_frames_wait(run->frames, err));
    HY_TRY(take_frame(run, err));
    if (new_lambda)
        HY_TRY(hy_run_create_engine(run, err));
    run->state.step = frame->step;
    memcpy(run->state.x, frame->x, (size_t)frame->atom_count * sizeof *frame->x);
    HY_TRY(
        hy_md_load_frame(run->md, &run->state, frame->time, run->options->rerun_places_sites, err));
    return hy_md_evaluate(run->md, energies, err);
}

static hy_status write_results(hy_run *run, const hy_md_energies *energies, hy_error *err)
{
    const int64_t step = run->rerun.frame.step;
    const double time = run->rerun.frame.time;
    const unsigned parts = hy_frames_due(run->system, step) & ~HY_WRITE_XTC;

    hy_energy_terms_set(&run->terms, energies);
    run->sums.next_step = step; /* Each frame stands for one step, however far apart they are. */
    hy_energy_sums_add(&run->sums, step, run->terms.value);
    hy_log_step(run, step, time);
    HY_TRY(hy_md_report_frame(run->md, err));
    HY_TRY(hy_run_write_energies(run, step, time, err));
    if (parts & HY_WRITE_X && run->options->rerun_places_sites)
        HY_TRY(hy_md_save(run->md, &(hy_md_state){.x = run->state.x}, err));
    HY_TRY(hy_frames_write(run->frames, parts, step, time, err));
    hy_run_report(run, &(hy_run_progress){.kind = HY_PROGRESS_RERUN,
                                          .step = step,
                                          .potential = energies->potential});
    return hy_run_flush(run, err);
}

void hy_rerun_say_omissions(hy_run *run)
{
    const hy_rerun *rerun = &run->rerun;
    const char *path = run->path[HY_FILE_RERUN].text;

    if (rerun->ended && hy_trajectory_is_cut_off(rerun->trajectory))
        hy_run_say(run, HY_SAY_WARNING, "%s ends with part of a frame, which was left out.", path);
    if (rerun->passed_over > 0)
        hy_run_say(run, HY_SAY_WARNING, "%" PRId64 " frames without positions were left out.",
                   rerun->passed_over);
}

hy_status hy_rerun_check_finished(hy_run *run, const char *stop_reason, hy_error *err)
{
    const hy_rerun *rerun = &run->rerun;

    if (stop_reason && run->plumed_stops)
        hy_run_say(run, HY_SAY_WARNING, "Stopped before %g ps, as %s.", rerun->frame.time,
                   stop_reason);
    else if (stop_reason)
        return hy_fail(err, HY_INVALID, "the rerun is unfinished: it stopped at %g ps of %s, as %s",
                       rerun->frame.time, run->path[HY_FILE_RERUN].text, stop_reason);
    return HY_OK;
}

static void summarise(hy_run *run)
{
    const hy_rerun *rerun = &run->rerun;
    const char *path = run->path[HY_FILE_RERUN].text;

    if (rerun->took_lambda)
        hy_run_say(run, HY_SAY_WARNING,
                   "Lambda was taken from the frames of %s, where it differs from the input's. "
                   "With init-lambda-state, or with an .xtc file, the input's holds.",
                   path);
    hy_rerun_say_omissions(run);
    hy_run_say(run, HY_SAY_NEWS, "Computed the energies of %" PRId64 " frame%s of %s", rerun->done,
               rerun->done == 1 ? "" : "s", path);
    hy_log_averages(run);
    hy_log_finish(run, rerun->done, 0);
}

hy_status hy_run_rerun(hy_run *run, hy_error *err)
{
    hy_rerun *rerun = &run->rerun;
    const char *stop_reason = NULL;

    hy_profile_enable(run->dev, run->options->profile);
    hy_log_start_timing(run, 0);
    while (!rerun->ended && !(stop_reason = hy_run_reason_to_stop(run))) {
        hy_md_energies energies;

        HY_TRY(hy_rerun_blame_frame(run, evaluate_frame(run, &energies, err), err));
        HY_TRY(write_results(run, &energies, err));
        rerun->done++;
        HY_TRY(hy_rerun_read_frame(rerun, err));
    }
    HY_TRY(hy_frames_wait(run->frames, err));
    HY_TRY(hy_plumed_finish(run, err));
    summarise(run);
    return hy_rerun_check_finished(run, stop_reason, err);
}
