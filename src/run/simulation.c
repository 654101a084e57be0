/* The public interface of halyard/md.h. */
#include <halyard/md.h>

#include "base/alloc.h"
#include "import/tpr.h"
#include "run/checkpoint/state.h"
#include "run/disk/disk.h"
#include "run/outputs/energy_terms.h"
#include "run/verify/first_use.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

struct hy_simulation {
    hy_system *system;
    hy_device *dev;
    hy_md *md;
    hy_md_state state; /* Working space. */

    /* Some terms follow from the positions. The others take a step, which is then undone. */
    hy_energy_terms of_positions, of_step;
    struct {
        bool forces, of_positions, of_step;
    } known; /* For the present state. */
};

static size_t vector_bytes(const hy_simulation *simulation)
{
    return (size_t)hy_simulation_atoms(simulation) * sizeof(float[3]);
}

static void forget_results(hy_simulation *simulation)
{
    memset(&simulation->known, 0, sizeof simulation->known);
}

static hy_status load(hy_simulation *simulation, const char *tpr_path, const char *device,
                      int cpu_threads, hy_error *err)
{
    HY_TRY(hy_read_run_input(tpr_path, NULL, &simulation->system, err));
    HY_TRY(hy_device_open(device, cpu_threads, &simulation->dev, err));
    HY_TRY(hy_md_create_verified(simulation->dev, simulation->system, &simulation->md, err));
    HY_TRY(HY_NEW(&simulation->state.x, hy_simulation_atoms(simulation), err));
    HY_TRY(HY_NEW(&simulation->state.v, hy_simulation_atoms(simulation), err));
    const hy_md_info *info = hy_md_describe(simulation->md);

    hy_energy_terms_choose(&simulation->of_positions, simulation->system, info, true);
    hy_energy_terms_choose(&simulation->of_step, simulation->system, info,
                           hy_is_minimiser(simulation->system));
    return HY_OK;
}

hy_status hy_simulation_open(const char *tpr_path, const char *device, int cpu_threads,
                             hy_simulation **out, hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    const hy_status status = load(*out, tpr_path, device, cpu_threads, err);

    if (status != HY_OK) {
        hy_simulation_close(*out);
        *out = NULL;
    }
    return status;
}

void hy_simulation_close(hy_simulation *simulation)
{
    if (!simulation)
        return;
    free(simulation->state.x);
    free(simulation->state.v);
    hy_md_destroy(simulation->md);
    hy_device_close(simulation->dev);
    hy_system_free(simulation->system);
    free(simulation);
}

int hy_simulation_atoms(const hy_simulation *simulation)
{
    return simulation->system->topology.atom_count;
}

int64_t hy_simulation_step(const hy_simulation *simulation)
{
    return hy_md_step(simulation->md);
}

static hy_status keep_energies(void *context, const hy_md_energies *energies, hy_error *err)
{
    (void)err;
    hy_energy_terms_set(context, energies);
    return HY_OK;
}

static hy_status check_dynamics(const hy_simulation *simulation, hy_error *err)
{
    const hy_system *system = simulation->system;

    if (hy_is_minimiser(system))
        return hy_fail(err, HY_UNSUPPORTED,
                       "with integrator = %s, the library gives only energies and forces",
                       hy_integrator_name(system->protocol.integrator));
    return HY_OK;
}

hy_status hy_simulation_advance(hy_simulation *simulation, int64_t steps, hy_error *err)
{
    int64_t end;

    HY_TRY(check_dynamics(simulation, err));
    if (steps < 0 || __builtin_add_overflow(hy_simulation_step(simulation), steps, &end))
        return hy_fail(err, HY_INVALID, "cannot take %lld steps", (long long)steps);
    if (steps == 0)
        return HY_OK;
    forget_results(simulation);
    return hy_md_advance(simulation->md, steps, 0, keep_energies, &simulation->of_step, err);
}

hy_status hy_simulation_get_state(hy_simulation *simulation, float *positions, float *velocities,
                                  float *box, hy_error *err)
{
    hy_md_state state = {.x = (float(*)[3])positions, .v = (float(*)[3])velocities};

    if (velocities && !positions) /* Those of virtual sites depend on positions. */
        state.x = simulation->state.x;
    HY_TRY(hy_md_save(simulation->md, &state, err));
    if (box)
        memcpy(box, state.box, sizeof state.box);
    return HY_OK;
}

static hy_status check_finite(const float *values, size_t count, const char *what, hy_error *err)
{
    for (size_t i = 0; values && i < count; i++)
        if (!isfinite(values[i]))
            return hy_fail(err, HY_INVALID, "%s[%zu] is not finite", what, i);
    return HY_OK;
}

hy_status hy_simulation_set_state(hy_simulation *simulation, const float *positions,
                                  const float *velocities, const float *box, hy_error *err)
{
    const size_t count = 3 * (size_t)hy_simulation_atoms(simulation);
    hy_md_state *state = &simulation->state;

    HY_TRY(check_finite(positions, count, "positions", err));
    HY_TRY(check_finite(velocities, count, "velocities", err));
    HY_TRY(check_finite(box, 9, "box", err));
    HY_TRY(hy_md_save(simulation->md, state, err));
    if (box)
        HY_TRY(hy_state_set_box(state, simulation->system, (const float(*)[3])box, err));
    if (positions)
        memcpy(state->x, positions, vector_bytes(simulation));
    if (velocities) {
        memcpy(state->v, velocities, vector_bytes(simulation));
        state->has_kinetic = false;
    }
    forget_results(simulation);
    state->new_positions = positions != NULL;
    return hy_md_restore(simulation->md, state, err);
}

static hy_status evaluate(hy_simulation *simulation, hy_error *err)
{
    hy_md_energies energies;

    HY_TRY(hy_md_evaluate(simulation->md, &energies, err));
    hy_energy_terms_set(&simulation->of_positions, &energies);
    simulation->known.forces = simulation->known.of_positions = true;
    return HY_OK;
}

static hy_status try_step(hy_simulation *simulation, hy_error *err)
{
    simulation->known.forces = false;
    HY_TRY(hy_md_save(simulation->md, &simulation->state, err));
    HY_TRY(hy_md_advance(simulation->md, 1, HY_MD_WANT_ENERGIES, keep_energies,
                         &simulation->of_step, err));
    HY_TRY(hy_md_restore(simulation->md, &simulation->state, err));
    simulation->known.of_step = true;
    return HY_OK;
}

hy_status hy_simulation_forces(hy_simulation *simulation, float *forces, hy_error *err)
{
    if (!simulation->known.forces)
        HY_TRY(evaluate(simulation, err));
    return hy_md_forces(simulation->md, (float(*)[3])forces, err);
}

static const double *find_term(const hy_energy_terms *terms, const char *name)
{
    for (int i = 0; i < terms->count; i++)
        if (strcasecmp(terms->term[i].name, name) == 0)
            return &terms->value[i];
    return NULL;
}

static hy_status refuse_term(const hy_energy_terms *terms, const char *name, hy_error *err)
{
    char list[sizeof err->message] = "";

    for (int i = 0; i < terms->count; i++) {
        const size_t used = strlen(list);

        snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", terms->term[i].name);
    }
    return hy_fail(err, HY_INVALID, "there is no term '%s'; there are %s", name, list);
}

hy_status hy_simulation_energy(hy_simulation *simulation, const char *term, double *value,
                               hy_error *err)
{
    const double *found = find_term(&simulation->of_positions, term);

    if (found && !simulation->known.of_positions)
        HY_TRY(evaluate(simulation, err));
    if (!found) {
        found = find_term(&simulation->of_step, term);
        if (!found)
            return refuse_term(&simulation->of_step, term, err);
        if (!simulation->known.of_step)
            HY_TRY(try_step(simulation, err));
    }
    *value = *found;
    return HY_OK;
}

hy_status hy_simulation_save(hy_simulation *simulation, const char *cpt_path, hy_error *err)
{
    /* GROMACS needs a log in the list. With this name, it and mdrun go on in new files. */
    hy_cpt_file log = {.name = "md.part0001.log", .checksum_size = -1};
    const hy_cpt_history history = {.part = 1, .files = &log, .file_count = 1};

    HY_TRY(check_dynamics(simulation, err));
    HY_TRY(hy_disk_check_writable(cpt_path, err));
    if (hy_is_tpr(cpt_path))
        return hy_fail(err, HY_INVALID, "%s is a run input; name the checkpoint otherwise",
                       cpt_path);
    HY_TRY(hy_md_save(simulation->md, &simulation->state, err));
    HY_TRY(hy_state_write_draft(&simulation->state, simulation->system, &history, cpt_path, err));
    return hy_disk_commit_draft(cpt_path, cpt_path, NULL, err);
}

hy_status hy_simulation_restore(hy_simulation *simulation, const char *cpt_path, hy_error *err)
{
    hy_cpt *cpt;

    HY_TRY(hy_state_read_cpt(cpt_path, simulation->system, &cpt, err));
    forget_results(simulation);
    const hy_status status = hy_state_restore_cpt(simulation->md, cpt, err);

    hy_cpt_free(cpt);
    return status;
}
