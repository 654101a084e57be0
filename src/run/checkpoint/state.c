#include "run/checkpoint/state.h"

#include "base/alloc.h"
#include "formats/cpt_arrays.h"
#include "import/tpr.h"
#include "run/disk/disk.h"

#include <stdlib.h>
#include <string.h>

hy_status hy_read_run_input(const char *path, const hy_input_files *files, hy_system **out,
                            hy_error *err)
{
    hy_refusals refusals = {""};

    HY_TRY(hy_import_tpr(path, out, &refusals, err));
    hy_status status = hy_md_check(*out, refusals, err);

    if (status == HY_OK)
        HY_TRY(hy_import_files(*out, files ? files : &(hy_input_files){0}, err));
    if (status == HY_OK && files && files->essential) { /* That file turns a method on. */
        status = hy_md_check(*out, refusals, err);
        path = files->essential;
    }
    if (status != HY_OK)
        hy_error_prefix(err, "%s", path);
    return status;
}

hy_status hy_read_input_in_place(const char *path, hy_input_files named, hy_system **out,
                                 hy_error *err)
{
    hy_path directory;

    HY_TRY(hy_path_directory(&directory, path, err));
    named.directory = directory.text;
    named.finds_bonded_tables = true;
    return hy_read_run_input(path, &named, out, err);
}

hy_status hy_state_set_box(hy_md_state *state, const hy_system *system, const float box[3][3],
                           hy_error *err)
{
    const int scaled_with_x =
        system->protocol.barostat.geometry == HY_PCOUPLTYPE_SEMIISOTROPIC ? 2 : 3;

    memcpy(state->box, box, sizeof state->box);
    if (system->hamiltonian.pbc == HY_PBC_NO)
        return HY_OK;
    if (box[0][0] <= 0 || box[1][1] <= 0 || box[2][2] <= 0)
        return hy_fail(err, HY_INVALID, "the box is missing, or has no volume");
    if (box[0][1] != 0 || box[0][2] != 0 || box[1][2] != 0)
        return hy_fail(err, HY_INVALID,
                       "the first box vector must lie along x, and the second in the xy plane");
    for (int i = 1; i < 3; i++)
        for (int j = 0; j < scaled_with_x; j++)
            state->box_relative[i][j] = box[i][j] / box[0][0];
    return HY_OK;
}

hy_status hy_state_make_whole(const hy_system *system, const float box[3][3], float (*x)[3],
                              hy_error *err)
{
    double edges[3][3];

    if (system->hamiltonian.pbc == HY_PBC_NO || system->hamiltonian.periodic_molecules)
        return HY_OK;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            edges[i][j] = box[i][j];
    return hy_make_molecules_whole(&system->topology, (const double(*)[3])edges,
                                   system->hamiltonian.pbc == HY_PBC_XY ? 2 : 3, x, err);
}

/* The checkpoint then shares the state's x and v. */
static void put_state(const hy_md_state *state, const hy_system *system, hy_cpt *cpt)
{
    cpt->step = state->step;
    cpt->time = hy_time_of_step(system, state->step);
    for (hy_lambda_kind kind = 0; kind <= HY_LAMBDA_TEMPERATURE; kind++)
        cpt->lambda[kind] = (float)hy_md_state_lambda(state, system, kind);
    cpt->x = state->x;
    cpt->v = state->v;
    memcpy(cpt->box, state->box, sizeof cpt->box);
    memcpy(cpt->box_rel, state->box_relative, sizeof cpt->box_rel);
    memcpy(cpt->box_v, state->box_velocity, sizeof cpt->box_v);
    memcpy(cpt->previous_pressure, state->previous_pressure, sizeof cpt->previous_pressure);
    cpt->barostat_integral = state->barostat_integral;
    cpt->kinetic.present = state->has_kinetic;
    for (size_t g = 0; g < (size_t)cpt->tc_group_count; g++) {
        cpt->thermostat_integral[g] = state->thermostat_integral[g];
        if (hy_cpt_has(cpt, HY_CPT_NOSE_HOOVER_XI)) {
            cpt->nose_hoover_xi[g * cpt->nh_chain_length] = state->nose_hoover_xi[g];
            cpt->nose_hoover_v[g * cpt->nh_chain_length] = state->nose_hoover_velocity[g];
        }
        memcpy(cpt->kinetic.half_step[g], state->half_step_kinetic[g], sizeof(float[3][3]));
    }
}

/* It stands where a checkpoint names the program that wrote it. */
static const char failure_label[] = "halyard mdrun, before a failure";

bool hy_state_is_before_failure(const hy_cpt *cpt)
{
    return strcmp(cpt->program, failure_label) == 0;
}

hy_status hy_state_write_draft(const hy_md_state *state, const hy_system *system,
                               const hy_cpt_history *history, const char *path, hy_error *err)
{
    hy_array arrays[HY_MAX_STATES + 2]; /* The library adds one to those of the methods. */
    int count = 0;
    hy_bytes bytes = {0};
    hy_cpt *cpt;

    HY_TRY(hy_cpt_create(system, &cpt, err));
    put_state(state, system, cpt);
    cpt->simulation_part = history->part;
    cpt->files = history->files;
    cpt->file_count = history->file_count;
    if (history->before_failure)
        cpt->program = failure_label;
    if (history->sums)
        cpt->energy = *history->sums;
    for (; count < state->method_count; count++)
        arrays[count] = state->methods[count];
    if (history->tuning.values)
        arrays[count++] = history->tuning;
    hy_status status = hy_cpt_put_arrays(cpt, arrays, count, err);

    if (status == HY_OK)
        status = hy_cpt_encode(cpt, &bytes, err);
    if (status == HY_OK)
        status = hy_disk_write_draft(path, &bytes, err);
    else
        hy_error_prefix(err, "%s", path);
    free(bytes.data);
    hy_cpt_free(cpt);
    return status;
}

hy_status hy_state_read_cpt(const char *path, const hy_system *system, hy_cpt **out, hy_error *err)
{
    HY_TRY(hy_cpt_read(path, out, err));
    const hy_status status = hy_cpt_check_match(*out, system, err);

    if (status != HY_OK) {
        hy_error_prefix(err, "%s", path);
        hy_cpt_free(*out);
        *out = NULL;
    }
    return status;
}

hy_status hy_state_restore_cpt(hy_md *md, hy_cpt *cpt, hy_error *err)
{
    hy_array methods[HY_CPT_MAX_ARRAYS];
    hy_md_state state = {.step = cpt->step,
                         .x = cpt->x,
                         .v = cpt->v,
                         .barostat_integral = cpt->barostat_integral,
                         .has_kinetic = cpt->kinetic.present};

    memcpy(state.box, cpt->box, sizeof state.box);
    memcpy(state.box_relative, cpt->box_rel, sizeof state.box_relative);
    memcpy(state.box_velocity, cpt->box_v, sizeof state.box_velocity);
    memcpy(state.previous_pressure, cpt->previous_pressure, sizeof state.previous_pressure);
    for (size_t g = 0; g < (size_t)cpt->tc_group_count; g++) {
        state.thermostat_integral[g] = cpt->thermostat_integral[g];
        if (hy_cpt_has(cpt, HY_CPT_NOSE_HOOVER_XI) && cpt->nh_chain_length > 0) {
            state.nose_hoover_xi[g] = cpt->nose_hoover_xi[g * cpt->nh_chain_length];
            state.nose_hoover_velocity[g] = cpt->nose_hoover_v[g * cpt->nh_chain_length];
        }
        if (cpt->kinetic.present)
            memcpy(state.half_step_kinetic[g], cpt->kinetic.half_step[g], sizeof(float[3][3]));
    }
    state.methods = methods;
    state.method_count = hy_cpt_get_arrays(cpt, methods);
    return hy_md_restore(md, &state, err);
}
