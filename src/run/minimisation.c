/* Drives a minimiser. As in GROMACS, a step of steepest descent is a trial, all accepted ones are
 * written, and the intervals of the trajectory count them. A step of the others is a line search.
 */
#include "run/engine.h"
#include "run/kinds.h"
#include "run/outputs/frames.h"
#include "run/outputs/log.h"

#include <inttypes.h>

typedef struct {
    int64_t trials, accepted;
    hy_minimise_outcome outcome;
    hy_md_energies best;
    bool logged, written; /* Whether the log and the energy file have those energies. */
    const char *stop_reason;
} minimisation;

static const char *method_name(const hy_system *system)
{
    switch (system->protocol.integrator) {
    case HY_INTEGRATOR_CG:
        return "Polak-Ribiere Conjugate Gradients";
    case HY_INTEGRATOR_LBFGS:
        return "Low-Memory BFGS Minimizer";
    default:
        return "Steepest Descents";
    }
}

static hy_status write_frame(hy_run *run, unsigned parts, int64_t step, hy_error *err)
{
    if (parts)
        HY_TRY(hy_run_save(run, false, err));
    return hy_frames_write(run->frames, parts, step, (double)step, err);
}

static hy_status write_best(hy_run *run, minimisation *m, bool log, bool write, hy_error *err)
{
    const int64_t step = m->best.step;

    if (log && !m->logged)
        hy_log_step(run, step, (double)step);
    if (write && !m->written)
        HY_TRY(hy_run_write_energies(run, step, (double)step, err));
    m->logged |= log;
    m->written |= write;
    return HY_OK;
}

static hy_status accept(hy_run *run, minimisation *m, int64_t step, hy_error *err)
{
    const hy_system *system = run->system;
    const hy_md_energies *best = &m->best;
    const bool steep = system->protocol.integrator == HY_INTEGRATOR_STEEP;

    m->accepted++;
    m->logged = m->written = false;
    hy_energy_terms_set(&run->terms, best);
    HY_TRY(write_best(
        run, m, steep || step == 0 || hy_is_multiple(step, system->protocol.output.log_interval),
        steep || step == 0 || hy_is_multiple(step, system->protocol.output.energy_interval), err));
    HY_TRY(write_frame(
        run, hy_frames_due(system, steep ? m->accepted : step) & (HY_WRITE_X | HY_WRITE_F), step,
        err));
    hy_run_say(run, HY_SAY_DETAIL, "Step=%5" PRId64 ", Epot= %12.5e Fmax= %11.5e, atom= %d", step,
               best->potential, best->largest_force, best->largest_force_atom + 1);
    hy_run_report(run, &(hy_run_progress){.kind = HY_PROGRESS_MINIMISATION,
                                          .step = step,
                                          .potential = best->potential,
                                          .largest_force = best->largest_force});
    return hy_run_flush(run, err);
}

static hy_status descend(hy_run *run, minimisation *m, hy_error *err)
{
    do {
        hy_md_energies trial;
        const int64_t step = m->trials++;

        HY_TRY(hy_md_minimise(run->md, &trial, &m->outcome, err));
        if (m->outcome == HY_MINIMISE_ACCEPTED || m->outcome == HY_MINIMISE_CONVERGED) {
            m->best = trial;
            HY_TRY(accept(run, m, step, err));
        }
        if (m->outcome == HY_MINIMISE_CONVERGED || m->outcome == HY_MINIMISE_STALLED ||
            m->trials > run->last_step)
            break;
        m->stop_reason = hy_run_reason_to_stop(run);
    } while (!m->stop_reason);
    return HY_OK;
}

static void report_outcome(hy_run *run, const minimisation *m)
{
    const hy_system *system = run->system;
    const hy_atom_info atom = hy_topology_atom(&run->system->topology, m->best.largest_force_atom);

    if (m->outcome == HY_MINIMISE_CONVERGED)
        hy_run_say(run, HY_SAY_NEWS, "\n%s converged to Fmax < %g in %" PRId64 " steps",
                   method_name(system), system->protocol.minimiser.tolerance, m->trials);
    else if (m->outcome == HY_MINIMISE_STALLED)
        hy_run_say(run, HY_SAY_NEWS,
                   "\n%s converged to machine precision in %" PRId64
                   " steps,\nbut did not reach the requested Fmax < %g.",
                   method_name(system), m->trials, system->protocol.minimiser.tolerance);
    else
        hy_run_say(run, HY_SAY_NEWS, "\n%s did not converge to Fmax < %g in %" PRId64 " steps.",
                   method_name(system), system->protocol.minimiser.tolerance, m->trials);
    hy_run_say(run, HY_SAY_NEWS, "Potential Energy  = %14.7e", m->best.potential);
    hy_run_say(run, HY_SAY_NEWS, "Maximum force     = %14.7e on atom %d", m->best.largest_force,
               m->best.largest_force_atom + 1);
    hy_run_say(run, HY_SAY_NEWS, "Norm of force     = %14.7e", m->best.rms_force);
    if (m->outcome != HY_MINIMISE_CONVERGED)
        hy_run_say(run, HY_SAY_WARNING, "The largest force is above emtol; it is on %s of %s %d.",
                   atom.atom->name, atom.residue_name, atom.residue_number);
}

hy_status hy_run_minimisation(hy_run *run, hy_error *err)
{
    const hy_system *system = run->system;
    minimisation m = {0};

    hy_run_say(run, HY_SAY_NEWS,
               "%s:\n   Tolerance (Fmax)   = %12.5e\n   Number of steps    = %12" PRId64,
               method_name(system), system->protocol.minimiser.tolerance,
               run->last_step == INT64_MAX ? -1 : run->last_step);
    hy_profile_enable(run->dev, run->options->profile);
    hy_log_start_timing(run, 0);
    HY_TRY(descend(run, &m, err));
    HY_TRY(write_best(run, &m, true, true, err));
    HY_TRY(write_frame(run, HY_WRITE_X | (system->protocol.output.f_interval > 0 ? HY_WRITE_F : 0),
                       m.trials, err));
    HY_TRY(hy_frames_wait(run->frames, err));
    if (run->options->write_final)
        HY_TRY(hy_write_configuration(run, run->path[HY_FILE_FINAL].text, false, err));
    report_outcome(run, &m);
    hy_log_finish(run, m.trials, 0);
    if (m.stop_reason)
        return hy_fail(err, HY_INVALID,
                       "the minimisation is unfinished: it stopped after %" PRId64
                       " steps, as %s. Its outputs have the lowest energy so far",
                       m.trials, m.stop_reason);
    return HY_OK;
}
