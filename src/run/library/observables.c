/* Forces and energies of a simulation's present state, computed when they are first asked for. */
#include "run/library/simulation.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static hy_status keep_energies(void *context, const hy_md_energies *energies, hy_error *err)
{
    (void)err;
    hy_energy_terms_set(context, energies);
    return HY_OK;
}

static hy_status update_reader(hy_simulation *simulation, hy_error *err)
{
    if (simulation->reader == simulation->md || simulation->known.state)
        return HY_OK;
    HY_TRY(hy_md_save(simulation->md, &simulation->state, err));
    HY_TRY(hy_md_restore(simulation->reader, &simulation->state, err));
    simulation->known.state = true;
    return HY_OK;
}

static hy_status evaluate(hy_simulation *simulation, hy_error *err)
{
    hy_md_energies energies;

    simulation->known.forces = false;
    HY_TRY(update_reader(simulation, err));
    HY_TRY(hy_md_evaluate(simulation->reader, &energies, err));
    hy_energy_terms_set(&simulation->of_positions, &energies);
    simulation->known.forces = simulation->known.of_positions = true;
    return HY_OK;
}

hy_status hy_simulation_try_step(hy_simulation *simulation, hy_md *md, hy_energy_terms *terms,
                                 hy_error *err)
{
    simulation->known.forces = false;
    HY_TRY(hy_md_save(md, &simulation->state, err));
    simulation->trying_step = true;
    const hy_status status = hy_md_advance(md, 1, HY_MD_WANT_ENERGIES, keep_energies, terms, err);

    simulation->trying_step = false;
    HY_TRY(status);
    return hy_md_restore(md, &simulation->state, err);
}

static hy_status measure_step(hy_simulation *simulation, hy_error *err)
{
    HY_TRY(update_reader(simulation, err));
    HY_TRY(hy_simulation_try_step(simulation, simulation->reader, &simulation->of_step, err));
    simulation->known.of_step = true;
    return HY_OK;
}

hy_status hy_simulation_forces(hy_simulation *simulation, float *forces, hy_error *err)
{
    if (!simulation->known.forces)
        HY_TRY(evaluate(simulation, err));
    return hy_md_forces(simulation->reader, (float(*)[3])forces, err);
}

void *hy_simulation_stream(const hy_simulation *simulation)
{
    return hy_stream_native(hy_md_stream(simulation->md));
}

static hy_status copy_on_device(hy_simulation *simulation, bool forces, void *array, hy_error *err)
{
    hy_mem *to;

    if (!array)
        return HY_OK;
    HY_TRY(hy_mem_adopt(simulation->dev, array, &to, err));
    const hy_status status =
        hy_md_copy_on_device(forces ? simulation->reader : simulation->md, forces, to, err);

    hy_mem_free(to);
    return status;
}

hy_status hy_simulation_copy_on_device(hy_simulation *simulation, void *positions, void *forces,
                                       hy_error *err)
{
    if (forces && !simulation->known.forces)
        HY_TRY(evaluate(simulation, err));
    HY_TRY(hy_stream_wait(hy_md_stream(simulation->md), err));
    HY_TRY(copy_on_device(simulation, false, positions, err));
    return copy_on_device(simulation, true, forces, err);
}

hy_status hy_simulation_virial(hy_simulation *simulation, double *virial, hy_error *err)
{
    const hy_md_energies *measured = &simulation->of_positions.measured;

    if (!simulation->known.of_positions)
        HY_TRY(evaluate(simulation, err));
    memcpy(virial, measured->virial, sizeof measured->virial);
    return HY_OK;
}

const char *hy_simulation_term(const hy_simulation *simulation, int index)
{
    const hy_energy_terms *terms = &simulation->of_step;

    return index >= 0 && index < terms->count ? terms->term[index].name : NULL;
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
            HY_TRY(measure_step(simulation, err));
    }
    *value = *found;
    return HY_OK;
}
