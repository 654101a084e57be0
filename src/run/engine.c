#include "run/engine.h"

#include "run/ensemble/walkers.h"
#include "run/outputs/frames.h"
#include "run/outputs/series.h"
#include "run/plumed/plumed.h"
#include "run/verify/first_use.h"

static void pass_on_warning(void *run, const char *line)
{
    hy_run_say(run, HY_SAY_TROUBLE, "%s", line);
}

hy_status hy_run_create_engine(hy_run *run, hy_error *err)
{
    hy_md_destroy(run->md);
    HY_TRY(hy_md_create_verified(run->dev, run->member.crew, run->system, &run->md, err));
    HY_TRY(hy_plumed_attach(run, err));
    hy_md_set_walkers(run->md, hy_walkers_of(run));
    hy_md_set_log(run->md, run->output[HY_FILE_LOG].stream);
    hy_energy_terms_choose(&run->terms, run->system, hy_md_describe(run->md), hy_run_is_rerun(run));
    HY_TRY(hy_md_set_warnings(run->md,
                              (hy_md_warnings){pass_on_warning, run, run->options->large_force,
                                               run->options->most_warned_steps},
                              err));
    return hy_md_watch_series(run->md, hy_series_add_row, run, err);
}

hy_status hy_run_renew_engine(hy_run *run, hy_error *err)
{
    hy_md *earlier = run->md; /* The saved state of the methods lies in it. */

    run->md = NULL;

    hy_status status = hy_run_create_engine(run, err);

    if (status == HY_OK)
        status = hy_md_restore(run->md, &run->state, err);
    if (status != HY_OK) {
        hy_md_destroy(run->md);
        run->md = earlier;
        return status;
    }
    hy_md_destroy(earlier);
    return hy_run_save(run, true, err);
}

hy_status hy_run_save(hy_run *run, bool with_velocities, hy_error *err)
{
    float(*v)[3] = run->state.v;

    HY_TRY(hy_frames_wait(run->frames, err));
    run->state.v = with_velocities ? v : NULL;
    const hy_status status = hy_md_save(run->md, &run->state, err);

    run->state.v = v;
    return status;
}

hy_status hy_run_write_energies(hy_run *run, int64_t step, double time, hy_error *err)
{
    const hy_system *system = run->system;

    run->energy_bytes.size = 0;
    HY_TRY(hy_series_encode_frame(run, step, time,
                                  hy_is_minimiser(system) ? 0 : system->protocol.dt, err));
    return hy_output_write(&run->output[HY_FILE_EDR], step, &run->energy_bytes, err);
}
