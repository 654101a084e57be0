#include "run/state.h"

#include <string.h>

void hy_state_to_cpt(const hy_md_state *state, const hy_mdp *mdp, hy_cpt *cpt)
{
    cpt->step = state->step;
    cpt->time = hy_time_of_step(mdp, state->step);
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

hy_status hy_state_read_cpt(const char *path, const hy_tpr *tpr, hy_cpt **out, hy_error *err)
{
    HY_TRY(hy_cpt_read(path, out, err));
    const hy_status status = hy_cpt_check_match(*out, tpr, err);

    if (status != HY_OK) {
        hy_error_prefix(err, "%s", path);
        hy_cpt_free(*out);
        *out = NULL;
    }
    return status;
}

hy_status hy_state_restore_cpt(hy_md *md, const hy_cpt *cpt, hy_error *err)
{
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
    return hy_md_restore(md, &state, err);
}
