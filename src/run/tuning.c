#include "run/tuning.h"

#include "formats/cpt_arrays.h"
#include "md/forces/prolate/tuning.h"

#include <inttypes.h>

static hy_ewald_tuning *tuning_of(const hy_run *run)
{
    return &run->system->hamiltonian.ewald.tuning;
}

static bool covers(const hy_run *run, const float box[3][3])
{
    return hy_tuning_covers(run->system, tuning_of(run)->box, box);
}

static void set_box(hy_run *run, const float box[3][3])
{
    for (int i = 0; i < 3; i++)
        for (int d = 0; d < 3; d++)
            tuning_of(run)->box[i][d] = box[i][d];
}

static hy_array box_array(const hy_run *run)
{
    return (hy_array){HY_TUNED_BOX, HY_DOUBLES, 9, tuning_of(run)->box};
}

/* A checkpoint that keeps no box, though its own is out of range, is another program's. */
hy_status hy_tuning_recall(hy_run *run, hy_error *err)
{
    hy_array arrays[HY_CPT_MAX_ARRAYS];

    HY_TRY(hy_md_set_tuning(run->system, HY_UNTUNED, err));
    if (!run->restart || !hy_uses_pme(run->system))
        return HY_OK;

    const hy_array *kept =
        hy_find_array(arrays, hy_cpt_get_arrays(run->restart, arrays), HY_TUNED_BOX);
    const hy_array box = box_array(run);

    if (kept && kept->count == box.count)
        hy_copy_array(&box, kept);
    else if (!covers(run, run->restart->box))
        set_box(run, run->restart->box);
    return HY_OK;
}

static bool has_box(const hy_ewald_tuning *tuning)
{
    return tuning->box[0][0] > 0 && tuning->box[1][1] > 0 && tuning->box[2][2] > 0;
}

void hy_tuning_aim(hy_run *run)
{
    const bool on_host = hy_device_describe(run->dev)->backend == HY_BACKEND_HOST;

    tuning_of(run)->domains = run->member.ranks->most_domains; /* The same for all replicas. */
    if (run->options->tune_pme && !hy_run_is_rerun(run) && has_box(tuning_of(run)))
        tuning_of(run)->target = on_host ? HY_TUNED_FOR_CPU : HY_TUNED_FOR_GPU;
}

static bool is_tuned(const hy_run *run)
{
    return hy_md_describe(run->md)->prolate->splitting.terms > 0;
}

hy_array hy_tuning_to_keep(const hy_run *run)
{
    bool moved = false;

    for (int i = 0; i < 3; i++)
        for (int d = 0; d < 3; d++)
            moved |= tuning_of(run)->box[i][d] != run->system->start.box[i][d];
    if (!run->options->tune_pme || !hy_uses_pme(run->system) ||
        hy_reason_not_to_tune(run->system) || (!moved && covers(run, run->state.box)))
        return (hy_array){0};
    return box_array(run);
}

bool hy_tuning_is_lost(const hy_run *run)
{
    return run->exchange && (hy_md_box_has_strayed(run->md) || !has_box(tuning_of(run)));
}

bool hy_tuning_is_stale(const hy_run *run, bool is_lost)
{
    return hy_md_box_has_strayed(run->md) || (is_lost && is_tuned(run));
}

void hy_tuning_follow_box(hy_run *run)
{
    if (run->exchange)
        tuning_of(run)->target = HY_UNTUNED;
    set_box(run, run->exchange ? (float[3][3]){{0}} : run->state.box);
    fprintf(run->output[HY_FILE_LOG].stream,
            "step %" PRId64 ": the box has changed, so the electrostatics are split anew\n",
            run->state.step);
}

static const char *reason_to_keep_input(const hy_run *run)
{
    if (!run->options->tune_pme)
        return "-notunepme asks for it";
    if (hy_run_is_rerun(run))
        return "a rerun is read term by term";
    if (hy_reason_not_to_tune(run->system))
        return hy_reason_not_to_tune(run->system);
    if (!has_box(tuning_of(run)))
        return "the replicas can share no other";
    return "no other is faster at this accuracy";
}

void hy_tuning_log(const hy_run *run)
{
    const hy_prolate *p = hy_md_describe(run->md)->prolate;
    FILE *log = run->output[HY_FILE_LOG].stream;

    if (is_tuned(run))
        fprintf(
            log,
            "Electrostatics: a prolate splitting with a cut-off of %.3f nm, a grid of "
            "%d x %d x %d and order %d\n"
            "Estimated force error: %.2g kJ/mol/nm in water, against %.2g with the input's PME\n"
            "The two Coulomb terms mean something only as a sum; -notunepme keeps the input's "
            "splitting\n\n",
            p->splitting.cutoff, p->grid[0], p->grid[1], p->grid[2], p->window.order,
            p->force_error, p->input_force_error);
    else if (hy_uses_pme(run->system))
        fprintf(log, "Electrostatics: the input's own splitting, as %s\n\n",
                reason_to_keep_input(run));
}
