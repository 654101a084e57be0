/* Opens and closes the simulations of halyard/md.h, and tells what they are. */
#include "run/library/simulation.h"

#include "base/alloc.h"
#include "import/builder/builder.h"
#include "run/checkpoint/state.h"
#include "run/verify/first_use.h"
#include "system/perturbation.h"

#include <string.h>

/* In steps. An outside force may make each of them slow. */
enum { FIRST_STRIDE = 4 };

const char *hy_version(void)
{
    return HY_VERSION;
}

void hy_simulation_tell(hy_simulation *simulation, hy_news news)
{
    if (simulation->watcher && simulation->watcher(simulation->watcher_context, &news) != 0)
        simulation->stop_asked = true;
}

static void pass_on_warning(void *simulation, const char *line)
{
    hy_simulation_tell(simulation, (hy_news){.warning = line});
}

hy_status hy_simulation_hear_warnings(hy_simulation *simulation, hy_md *md, hy_error *err)
{
    return hy_md_set_warnings(
        md, (hy_md_warnings){pass_on_warning, simulation, -1, HY_MD_MOST_WARNED_STEPS}, err);
}

void hy_simulation_watch(hy_simulation *simulation, hy_watcher *watcher, void *context)
{
    simulation->watcher = watcher;
    simulation->watcher_context = context;
}

void hy_simulation_choose_terms(hy_simulation *simulation)
{
    const hy_md_info *info = hy_md_describe(simulation->reader);

    hy_energy_terms_choose(&simulation->of_run, simulation->system, hy_md_describe(simulation->md),
                           hy_is_minimiser(simulation->system));
    hy_energy_terms_choose(&simulation->of_positions, simulation->system, info, true);
    hy_energy_terms_choose(&simulation->of_step, simulation->system, info,
                           hy_is_minimiser(simulation->system));
    hy_simulation_forget_results(simulation);
    simulation->stride = FIRST_STRIDE;
}

static hy_status start(hy_simulation *simulation, const char *device, int cpu_threads,
                       hy_error *err)
{
    const size_t atoms = (size_t)hy_simulation_atoms(simulation);

    if (hy_inserts(simulation->system))
        return hy_fail(err, HY_UNSUPPORTED, "the library does not insert test particles");
    HY_TRY(hy_device_open(device, cpu_threads, &simulation->dev, err));
    HY_TRY(
        hy_md_create_verified(simulation->dev, NULL, simulation->system, &simulation->reader, err));
    simulation->md = simulation->reader;
    HY_TRY(HY_NEW(&simulation->state.x, atoms, err));
    HY_TRY(HY_NEW(&simulation->state.v, atoms, err));
    HY_TRY(HY_NEW(&simulation->images, atoms, err));
    memcpy(simulation->images, simulation->system->start.x, atoms * sizeof *simulation->images);
    hy_simulation_choose_terms(simulation);
    return hy_simulation_hear_warnings(simulation, simulation->md, err);
}

/* Goes on from making the system, which ended with `status`. */
static hy_status start_or_close(hy_status status, const char *device, int cpu_threads,
                                hy_simulation **simulation, hy_error *err)
{
    if (status == HY_OK)
        status = start(*simulation, device, cpu_threads, err);
    if (status != HY_OK) {
        hy_simulation_close(*simulation);
        *simulation = NULL;
    }
    return status;
}

/* `tables` has room for a name from each pair. */
static hy_status name_files(const char *const *pairs, const char **tables, hy_input_files *files,
                            hy_error *err)
{
    for (; *pairs; pairs += 2) {
        if (!pairs[1])
            return hy_fail(err, HY_INVALID, "no file follows '%s'", pairs[0]);
        if (strcmp(pairs[0], "ei") == 0)
            files->essential = pairs[1];
        else if (strcmp(pairs[0], "tableb") == 0)
            tables[files->bonded_table_count++] = pairs[1];
        else if (strcmp(pairs[0], "table") == 0)
            files->table = pairs[1];
        else if (strcmp(pairs[0], "awh") == 0)
            files->awh = pairs[1];
        else
            return hy_fail(err, HY_INVALID, "'%s' is none of ei, tableb, table and awh", pairs[0]);
    }
    files->bonded_tables = tables;
    return HY_OK;
}

static hy_status read_input(const char *path, const char *const *pairs, hy_system **out,
                            hy_error *err)
{
    hy_input_files files = {0};
    const char **tables = NULL;
    size_t words = 0;

    while (pairs[words])
        words++;
    HY_TRY(HY_NEW(&tables, words, err));
    hy_status status = name_files(pairs, tables, &files, err);

    if (status == HY_OK)
        status = hy_read_run_input(path, &files, out, err);
    if (status == HY_OK && hy_unused_input_file(*out, &files, 0))
        status = hy_fail(err, HY_INVALID, "%s has no use for %s", path,
                         hy_unused_input_file(*out, &files, 0));
    free((void *)tables);
    return status;
}

hy_status hy_simulation_open_with(const char *tpr_path, const char *const *files,
                                  const char *device, int cpu_threads, hy_simulation **out,
                                  hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    const hy_status status = read_input(tpr_path, files, &(*out)->system, err);

    return start_or_close(status, device, cpu_threads, out, err);
}

hy_status hy_simulation_open(const char *tpr_path, const char *device, int cpu_threads,
                             hy_simulation **out, hy_error *err)
{
    return hy_simulation_open_with(tpr_path, (const char *[]){NULL}, device, cpu_threads, out, err);
}

hy_status hy_simulation_create(const hy_builder *builder, const float *positions,
                               const float *velocities, const float *box, const char *device,
                               int cpu_threads, hy_simulation **out, hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    const hy_status status =
        hy_builder_finish(builder, positions, velocities, box, &(*out)->system, err);

    return start_or_close(status, device, cpu_threads, out, err);
}

void hy_simulation_close(hy_simulation *simulation)
{
    if (!simulation)
        return;
    hy_close_recordings(simulation);
    free(simulation->images);
    free(simulation->state.x);
    free(simulation->state.v);
    hy_splitting_release(simulation);
    hy_md_destroy(simulation->reader);
    hy_release_outside_forces(simulation);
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

double hy_simulation_time(const hy_simulation *simulation)
{
    return hy_time_of_step(simulation->system, hy_simulation_step(simulation));
}

double hy_simulation_time_step(const hy_simulation *simulation)
{
    return simulation->system->protocol.dt;
}

const char *hy_simulation_device(const hy_simulation *simulation)
{
    return hy_device_describe(simulation->dev)->spec;
}

void hy_simulation_masses(const hy_simulation *simulation, double *masses)
{
    const hy_system *system = simulation->system;

    for (int i = 0; i < system->topology.atom_count; i++)
        masses[i] = hy_first_mass(system, hy_topology_atom(&system->topology, i).atom);
}

hy_status hy_simulation_check_dynamics(const hy_simulation *simulation, hy_error *err)
{
    const hy_system *system = simulation->system;

    if (hy_is_minimiser(system))
        return hy_fail(err, HY_UNSUPPORTED,
                       "with integrator = %s, the library takes no steps of dynamics",
                       hy_integrator_name(system->protocol.integrator));
    return HY_OK;
}
