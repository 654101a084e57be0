/* Energies and forces for the frames of a trajectory. */
#include "run/checkpoint/state.h"
#include "run/outputs/dhdl.h"
#include "run/outputs/frames.h"
#include "run/outputs/log.h"
#include "run/outputs/pull_tables.h"
#include "run/run.h"

#include <inttypes.h>
#include <string.h>

static hy_status load_frame(hy_run *run, const hy_frame *frame, hy_error *err)
{
    const int atoms = run->tpr->topology.atom_count;

    if (frame->atom_count != atoms)
        return hy_fail(err, HY_INVALID, "it has %d atoms, and %s has %d", frame->atom_count,
                       run->path[HY_FILE_TPR].text, atoms);
    HY_TRY(hy_frames_wait(run->frames, err));
    HY_TRY(hy_state_set_box(&run->state, &run->tpr->mdp, frame->box, err));
    run->state.step = frame->step;
    memcpy(run->state.x, frame->x, (size_t)atoms * sizeof *frame->x);
    if (frame->v)
        memcpy(run->state.v, frame->v, (size_t)atoms * sizeof *frame->v);
    run->state.pull.known = false;
    return hy_md_restore(run->md, &run->state, err);
}

static hy_status write_results(hy_run *run, const hy_frame *frame, const hy_md_energies *energies,
                               hy_error *err)
{
    const int64_t step = frame->step;
    unsigned parts = hy_frames_due(&run->tpr->mdp, step);

    if (!frame->v)
        parts &= ~HY_WRITE_V;
    if (!run->output[HY_FILE_XTC].stream)
        parts &= ~HY_WRITE_XTC;
    hy_energy_terms_set(&run->terms, energies);
    run->sums.next_step = step; /* Each frame stands for one step, however far apart they are. */
    hy_energy_sums_add(&run->sums, step, run->terms.value);
    hy_log_step(run, step, frame->time);
    HY_TRY(hy_dhdl_add(run, frame->time, err));
    HY_TRY(hy_run_write_energies(run, step, frame->time, err));
    hy_pull_tables_add(run, frame->step, frame->time, hy_md_evaluated_pull(run->md));
    HY_TRY(hy_frames_write(run->frames, parts, step, frame->time, err));
    hy_run_report(run, &(hy_run_progress){.kind = HY_PROGRESS_RERUN,
                                          .step = step,
                                          .potential = energies->potential});
    return hy_run_flush(run, err);
}

static hy_status evaluate_frame(hy_run *run, const hy_frame *frame, int64_t index, hy_error *err)
{
    hy_md_energies energies;
    hy_status status = load_frame(run, frame, err);

    if (status == HY_OK)
        status = hy_md_evaluate(run->md, &energies, err);
    if (status != HY_OK) {
        hy_error_prefix(err, "%s, frame %" PRId64 " (%g ps)", run->path[HY_FILE_RERUN].text, index,
                        frame->time);
        return status;
    }
    return write_results(run, frame, &energies, err);
}

hy_status hy_run_rerun(hy_run *run, hy_error *err)
{
    const char *path = run->path[HY_FILE_RERUN].text, *stop_reason = NULL;
    const hy_frame *frame;
    int64_t done = 0, passed_over = 0;

    HY_TRY(hy_run_save(run, true, err));
    hy_profile_enable(run->dev, run->options->profile);
    hy_log_start_timing(run, 0);
    HY_TRY(hy_trajectory_next(run->rerun, &frame, err));
    while (frame && !(stop_reason = hy_run_reason_to_stop(run))) {
        if (frame->x)
            HY_TRY(evaluate_frame(run, frame, passed_over + done++, err));
        else
            passed_over++;
        HY_TRY(hy_trajectory_next(run->rerun, &frame, err));
    }
    HY_TRY(hy_frames_wait(run->frames, err));
    if (stop_reason)
        hy_run_say(run, HY_SAY_WARNING, "Stopped early, as %s.", stop_reason);
    else if (done == 0)
        return hy_fail(err, HY_INVALID, "%s has no whole frame with positions", path);
    else if (hy_trajectory_is_cut_off(run->rerun))
        hy_run_say(run, HY_SAY_WARNING, "%s ends with part of a frame, which was left out.", path);
    if (passed_over > 0)
        hy_run_say(run, HY_SAY_WARNING, "%" PRId64 " frames without positions were left out.",
                   passed_over);
    hy_run_say(run, HY_SAY_NEWS, "Computed the energies of %" PRId64 " frame%s of %s", done,
               done == 1 ? "" : "s", path);
    hy_log_averages(run);
    hy_log_finish(run, done, 0);
    return HY_OK;
}
