#include "run/member.h"

#include "base/alloc.h"
#include "run/checkpoint/checkpoint.h"
#include "run/checkpoint/restart.h"
#include "run/checkpoint/state.h"
#include "run/disk/disk.h"
#include "run/engine.h"
#include "run/ensemble/exchange.h"
#include "run/ensemble/introduction.h"
#include "run/ensemble/ladder.h"
#include "run/ensemble/restraints.h"
#include "run/ensemble/walkers.h"
#include "run/kinds.h"
#include "run/outputs/files.h"
#include "run/outputs/frames.h"
#include "run/outputs/log.h"
#include "run/outputs/opening.h"
#include "run/plumed/plumed.h"
#include "run/tuning.h"

#include <inttypes.h>

static hy_status read_inputs(hy_run *run, hy_error *err)
{
    const char *restart = run->path[HY_FILE_RESTART].text;
    hy_input_files files = run->options->inputs;

    if (!run->options->shares_inputs)
        files.directory = hy_run_directory(run);
    files.essential = run->options->file[HY_FILE_EDI];
    HY_TRY(hy_read_run_input(run->path[HY_FILE_TPR].text, &files, &run->system, err));
    run->system->protocol.output.field_table = run->options->wants_field_table;
    if (run->options->solute)
        HY_TRY(hy_ladder_temper(run, err));
    HY_TRY(hy_restraints_plan(run, err));
    if (hy_md_check_domains(run->system, hy_ranks_domains(run->member.ranks), err) != HY_OK) {
        hy_error_prefix(err, "%s", run->path[HY_FILE_TPR].text);
        return HY_UNSUPPORTED;
    }
    hy_digest_input(run->system, &run->digest);
    if (run->options->exchange_interval > 0 && hy_averaged_values(run->system, HY_OF_DISTANCES) > 0)
        return hy_fail(err, HY_UNSUPPORTED, "not implemented: disre-tau with -replex");
    if (run->options->exchange_interval > 0)
        HY_TRY(hy_md_check_use(run->system, HY_WITH_EXCHANGE, err));
    if (hy_inserts(run->system))
        return hy_insertion_open(run, err);
    if (hy_run_is_rerun(run) && *restart)
        return hy_fail(err, HY_INVALID,
                       "-rerun cannot be combined with -cpi, but for tpi and tpic");
    if (hy_run_is_rerun(run)) {
        HY_TRY(hy_md_check_use(run->system, HY_WITH_RERUN, err));
        return hy_rerun_open(run, err);
    }
    if (*restart && hy_run_is_dynamics(run))
        return hy_restart_find(run, err);
    if (*restart && hy_disk_exists(restart))
        return hy_fail(err, HY_INVALID, "%s: a minimisation cannot continue from a checkpoint",
                       restart);
    return HY_OK;
}

static int64_t step_after(int64_t step, int64_t steps)
{
    int64_t sum;

    return steps < 0 || __builtin_add_overflow(step, steps, &sum) ? INT64_MAX : sum;
}

/* As in GROMACS, -nsteps counts from the checkpoint. */
static hy_status choose_steps(hy_run *run, hy_error *err)
{
    const hy_system *system = run->system;
    const int64_t start = hy_is_minimiser(system) ? 0 : system->protocol.first_step;

    run->continued = run->restart != NULL;
    run->first_step = run->restart ? run->restart->step : start;
    run->last_step = run->options->steps == HY_STEPS_OF_INPUT
                         ? step_after(start, system->protocol.steps)
                         : step_after(run->first_step, run->options->steps);
    if (run->first_step > run->last_step && !hy_inserts(system))
        return hy_fail(err, HY_INVALID,
                       "%s is at step %" PRId64 ", but %s ends at step %" PRId64
                       "; extend the run with gmx convert-tpr or -nsteps",
                       run->path[HY_FILE_RESTART].text, run->first_step,
                       run->path[HY_FILE_TPR].text, run->last_step);
    return HY_OK;
}

static hy_status start_engine(hy_run *run, hy_error *err)
{
    const size_t atoms = (size_t)run->system->topology.atom_count;

    HY_TRY(hy_placement_device(run->member.placement, run->member.index, 0, &run->dev, err));
    hy_tuning_aim(run);
    HY_TRY(hy_run_create_engine(run, err));
    if (run->restart)
        HY_TRY(hy_restart_restore(run, err));
    HY_TRY(HY_NEW(&run->state.x, atoms, err));
    HY_TRY(HY_NEW(&run->state.v, atoms, err));
    HY_TRY(HY_NEW(&run->forces, run->system->protocol.output.f_interval > 0 ? atoms : 0, err));
    HY_TRY(hy_energy_sums_init(&run->sums, run->terms.count, run->first_step, err));
    return hy_frames_create(run, &run->frames, err);
}

static void say_unused_files(hy_run *run)
{
    const char *name;

    for (int i = 0; (name = hy_unused_input_file(run->system, &run->options->inputs, i)); i++)
        hy_run_say(run, HY_SAY_WARNING, "Ignoring %s: %s has no use for that table.", name,
                   run->path[HY_FILE_TPR].text);
}

/* No file is touched until all else has been checked. */
static hy_status start(hy_run *run, hy_error *err)
{
    HY_TRY(hy_files_name(run, err));
    HY_TRY(read_inputs(run, err));
    if (run->member.team && run->options->exchange_interval == 0)
        HY_TRY(hy_walkers_find(run, err));
    if (hy_run_is_in_step(run))
        HY_TRY(hy_checkpoint_catch_up(run, err));
    HY_TRY(choose_steps(run, err));
    HY_TRY(hy_files_plan(run, err));
    if (run->options->file[HY_FILE_PLUMED])
        HY_TRY(hy_plumed_create(run, err));
    HY_TRY(hy_tuning_recall(run, err));
    if (run->member.team)
        HY_TRY(hy_introduce(run, err));
    HY_TRY(start_engine(run, err));
    HY_TRY(hy_files_open(run, err));
    HY_TRY(hy_plumed_start(run, err));
    say_unused_files(run);
    hy_introduction_say_notes(run);
    hy_walkers_say(run);
    hy_restraints_say(run);
    if (run->options->solute)
        hy_ladder_say(run);
    if (hy_files_writes(run, HY_FILE_CHECKPOINT))
        HY_TRY(hy_checkpoint_begin(run, err));
    hy_cpt_free(run->restart);
    run->restart = NULL;
    return hy_run_flush(run, err);
}

static hy_status execute(hy_run *run, hy_error *err)
{
    HY_TRY(start(run, err));
    if (hy_inserts(run->system))
        HY_TRY(hy_run_insertion(run, err));
    else if (hy_run_is_rerun(run))
        HY_TRY(hy_run_rerun(run, err));
    else if (hy_is_minimiser(run->system))
        HY_TRY(hy_run_minimisation(run, err));
    else
        HY_TRY(hy_run_dynamics(run, err));
    for (int role = HY_GROWING_FILES - 1; role >= 0; role--)
        HY_TRY(hy_output_close(&run->output[role], err));
    return HY_OK;
}

static void destroy(hy_run *run)
{
    hy_frames_destroy(run->frames);
    hy_plumed_destroy(run->plumed);
    for (int role = HY_GROWING_FILES - 1; role >= 0;
         role--) /* The log, with the lock, goes last. */
        hy_output_close(&run->output[role], NULL);
    hy_leases_release(run->leases);
    free(run->energy_bytes.data);
    hy_energy_sums_release(&run->sums);
    hy_exchange_destroy(run->exchange);
    free(run->forces);
    free(run->state.x);
    free(run->state.v);
    hy_md_destroy(run->md);
    hy_trajectory_close(run->rerun.trajectory);
    hy_cpt_free(run->restart);
    hy_system_free(run->system);
    free(run);
}

static hy_status lead(const hy_member *member, hy_error *err)
{
    hy_run *run;

    HY_TRY(HY_NEW(&run, 1, err));
    run->member = *member;
    run->options = member->options;
    const hy_status status = execute(run, err);

    if (status != HY_OK)
        hy_log_failure(run, err);
    destroy(run);
    return status;
}

hy_status hy_run_member(const hy_member *member, hy_error *err)
{
    hy_member leader = *member;
    hy_run_crew *crew;

    HY_TRY(hy_run_crew_start(member->ranks, member->placement, member->index, &crew, err));
    leader.crew = hy_run_crew_ranks(crew);

    const hy_status status = lead(&leader, err);

    hy_run_crew_end(crew);
    return status;
}
