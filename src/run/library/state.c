/* Gets and sets a simulation's state, in memory and in checkpoints. */
#include "run/checkpoint/state.h"
#include "formats/cpt_arrays.h"
#include "import/tpr.h"
#include "run/disk/disk.h"
#include "run/library/simulation.h"

#include <math.h>
#include <string.h>

static size_t vector_bytes(const hy_simulation *simulation)
{
    return (size_t)hy_simulation_atoms(simulation) * sizeof(float[3]);
}

void hy_simulation_forget_results(hy_simulation *simulation)
{
    memset(&simulation->known, 0, sizeof simulation->known);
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

static hy_status follow(hy_simulation *simulation, float box[3][3], float (*x)[3], hy_error *err)
{
    const hy_system *system = simulation->system;
    double edges[3][3];

    for (int i = 0; i < 9; i++)
        edges[i / 3][i % 3] = box[i / 3][i % 3];
    for (int i = 0; i < system->topology.atom_count; i++)
        hy_move_near(x[i], simulation->images[i], edges,
                     system->hamiltonian.pbc == HY_PBC_XY ? 2 : 3);
    HY_TRY(hy_state_make_whole(system, box, x, err));
    memcpy(simulation->images, x, vector_bytes(simulation));
    return hy_send_images(simulation, err);
}

hy_status hy_simulation_follow(hy_simulation *simulation, hy_md_state *state, hy_error *err)
{
    HY_TRY(hy_fetch_images(simulation, err));
    return follow(simulation, state->box, state->x, err);
}

hy_status hy_simulation_renew_images(hy_simulation *simulation, hy_error *err)
{
    hy_md_state state = {.x = simulation->state.x};

    HY_TRY(hy_md_save(simulation->md, &state, err));
    return hy_simulation_follow(simulation, &state, err);
}

hy_status hy_simulation_whole_positions(hy_simulation *simulation, float *positions, hy_error *err)
{
    HY_TRY(hy_simulation_renew_images(simulation, err));
    memcpy(positions, simulation->images, vector_bytes(simulation));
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
    hy_simulation_forget_results(simulation);
    state->new_positions = positions != NULL;
    HY_TRY(hy_md_restore(simulation->md, state, err));
    simulation->box_was_set |= box != NULL;
    if (!positions)
        return HY_OK;
    memcpy(simulation->images, positions, vector_bytes(simulation));
    return simulation->forces ? follow(simulation, state->box, state->x, err) : HY_OK;
}

hy_status hy_simulation_constrain(hy_simulation *simulation, hy_error *err)
{
    hy_md_state *state = &simulation->state;

    HY_TRY(hy_md_save(simulation->md, state, err));
    hy_simulation_forget_results(simulation);
    state->has_kinetic = false;
    HY_TRY(hy_md_restore(simulation->md, state, err));
    return hy_md_constrain(simulation->md, err);
}

/* What outside forces compute depends on the images, so a checkpoint then has them. */
static hy_array images_as_array(const hy_simulation *simulation)
{
    return (hy_array){"periodic images for outside forces", HY_FLOATS,
                      3 * (size_t)hy_simulation_atoms(simulation), simulation->images};
}

hy_status hy_simulation_save(hy_simulation *simulation, const char *cpt_path, hy_error *err)
{
    /* GROMACS needs a log in the list. With this name, it and mdrun go on in new files. */
    hy_cpt_file log = {.name = "md.part0001.log", .checksum_size = -1};
    const hy_cpt_history history = {
        .part = 1, .files = &log, .file_count = 1, .tuning = hy_splitting_to_keep(simulation)};

    HY_TRY(hy_simulation_check_dynamics(simulation, err));
    HY_TRY(hy_disk_check_writable(cpt_path, err));
    if (hy_is_tpr(cpt_path))
        return hy_fail(err, HY_INVALID, "%s is a run input; name the checkpoint otherwise",
                       cpt_path);
    HY_TRY(hy_splitting_follow_box(simulation, err));
    HY_TRY(hy_md_save(simulation->md, &simulation->state, err));
    hy_md_state state = simulation->state;
    hy_array arrays[HY_MAX_STATES + 1];

    if (simulation->forces) {
        HY_TRY(hy_fetch_images(simulation, err));
        memcpy(arrays, state.methods, state.method_count * sizeof *arrays);
        arrays[state.method_count++] = images_as_array(simulation);
        state.methods = arrays;
    }
    HY_TRY(hy_state_write_draft(&state, simulation->system, &history, cpt_path, err));
    return hy_disk_commit_draft(cpt_path, cpt_path, NULL, err);
}

static hy_status restore(hy_simulation *simulation, hy_cpt *cpt, hy_error *err)
{
    const hy_array images = images_as_array(simulation);
    hy_array arrays[HY_CPT_MAX_ARRAYS];
    const int count = hy_cpt_get_arrays(cpt, arrays);
    const hy_array *saved = hy_find_array(arrays, count, images.name);

    hy_simulation_forget_results(simulation);
    HY_TRY(hy_state_restore_cpt(simulation->md, cpt, err));
    hy_splitting_recall(simulation, arrays, count);
    if (!saved || saved->count != images.count)
        return simulation->forces ? hy_simulation_renew_images(simulation, err) : HY_OK;
    hy_copy_array(&images, saved);
    if (check_finite(images.values, images.count, "images", NULL) != HY_OK)
        memcpy(images.values, cpt->x, vector_bytes(simulation));
    return hy_send_images(simulation, err);
}

hy_status hy_simulation_restore(hy_simulation *simulation, const char *cpt_path, hy_error *err)
{
    hy_cpt *cpt;

    HY_TRY(hy_state_read_cpt(cpt_path, simulation->system, &cpt, err));
    const hy_status status = restore(simulation, cpt, err);

    hy_cpt_free(cpt);
    return status;
}
