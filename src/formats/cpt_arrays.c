#include "formats/cpt_arrays.h"

#include "base/alloc.h"
#include "formats/cpt_layout.h"

#include <string.h>

/* A place with a count of zero is one that this checkpoint lacks. */
static int list_places(hy_cpt *c, hy_array arrays[HY_CPT_MAX_ARRAYS])
{
    const size_t groups = (size_t)c->tc_group_count;
    const size_t links = hy_cpt_has(c, HY_CPT_NOSE_HOOVER_XI) ? (size_t)c->nh_chain_length : 0;
    const size_t piston = c->mttk_chain_count > 0;
    const size_t distances = (size_t)c->averaged_values[HY_OF_DISTANCES];
    const size_t orientations = (size_t)c->averaged_values[HY_OF_ORIENTATIONS];
    const size_t followed =
        hy_cpt_has(c, HY_CPT_PULL_PREVIOUS_COM) ? (size_t)c->pull_group_count : 0;
    const size_t averages = c->pull_coord_count > 0;
    const hy_array places[] = {
        {HY_STATE_DISTANCE_HISTORY, HY_FLOATS, distances + (distances > 0),
         c->history[HY_OF_DISTANCES]},
        {HY_STATE_ORIENTATION_HISTORY, HY_FLOATS, orientations + (orientations > 0),
         c->history[HY_OF_ORIENTATIONS]},
        {HY_STATE_PULL_CENTRES, HY_DOUBLES, 3 * followed, c->pull_previous_com},
        {HY_STATE_PULL_X_SAMPLES, HY_INTS, averages, &c->pull_sums.x_samples},
        {HY_STATE_PULL_F_SAMPLES, HY_INTS, averages, &c->pull_sums.f_samples},
        {HY_STATE_PULL_SUMS, HY_DOUBLES, averages * hy_cpt_pull_sum_count(c), c->pull_sums.values},
        {HY_STATE_DENSITY_SCALING, HY_FLOATS, c->density_interval > 0 ? 3 : 0, c->density_scaling},
        {HY_STATE_ESSENTIAL_POSITIONS, HY_FLOATS, 3 * c->essential.position_count, c->essential.x},
        {HY_STATE_ION_COUNTS, HY_INTS, c->swap.count_count, c->swap.counts},
        {HY_STATE_ION_PATHS, HY_INTS, c->swap.path_count, c->swap.paths},
        {HY_STATE_SPLIT_GROUPS, HY_FLOATS, 3 * c->swap.position_count, c->swap.x},
        {HY_STATE_LAMBDA, HY_INTS, hy_cpt_has(c, HY_CPT_LAMBDA_STATE), &c->lambda_state},
        {HY_STATE_VELOCITY_TIMING, HY_INTS, 1, &c->velocity_timing},
        {HY_STATE_KINETIC_SCALES, HY_DOUBLES, groups, c->kinetic.half_step_scale},
        {HY_STATE_CHAIN_POSITIONS, HY_DOUBLES, groups * links, c->nose_hoover_xi},
        {HY_STATE_CHAIN_VELOCITIES, HY_DOUBLES, groups * links, c->nose_hoover_v},
        {HY_STATE_CHAIN_TIME, HY_DOUBLES, 1, &c->chain_time},
        {HY_STATE_PISTON_POSITIONS, HY_DOUBLES, piston * links, c->mttk_xi},
        {HY_STATE_PISTON_VELOCITIES, HY_DOUBLES, piston * links, c->mttk_v},
        {HY_STATE_STRAIN_RATE, HY_FLOATS, piston, &c->mttk_veta},
        {HY_STATE_FIRST_VOLUME, HY_FLOATS, piston, &c->mttk_volume},
        {HY_STATE_PISTON_INV_MASS, HY_FLOATS, piston, &c->mttk_inv_mass},
        {HY_STATE_PISTON_ENERGY, HY_DOUBLES, piston, &c->mttk_energy},
    };
    int count = 0;

    _Static_assert(HY_COUNT(places) + HY_CPT_MAX_OWN_ARRAYS + 2 <= HY_CPT_MAX_ARRAYS,
                   "the list has room for every place");
    for (size_t i = 0; i < HY_COUNT(places); i++)
        if (places[i].count > 0)
            arrays[count++] = places[i];
    return count;
}

hy_status hy_cpt_put_arrays(hy_cpt *cpt, const hy_array *arrays, int count, hy_error *err)
{
    hy_array places[HY_CPT_MAX_ARRAYS];
    const int place_count = list_places(cpt, places);

    cpt->own_count = 0;
    for (const hy_array *a = arrays; a < arrays + count; a++) {
        const hy_array *place = hy_find_array(places, place_count, a->name);

        if (strcmp(a->name, HY_STATE_AWH) == 0) {
            cpt->awh = *a;
            continue;
        }
        /* GROMACS's place has single precision, so this is kept as our own too. */
        if (strcmp(a->name, HY_STATE_EXPANDED) == 0)
            cpt->expanded = *a;
        if (place ? place->count != a->count : cpt->own_count == HY_CPT_MAX_OWN_ARRAYS)
            return hy_fail(err, HY_UNSUPPORTED, "a checkpoint has no place for the %s", a->name);
        if (place)
            hy_copy_array(place, a);
        else
            cpt->own[cpt->own_count++] = *a;
    }
    if (cpt->own_count > 0)
        cpt->version = HY_MAX(cpt->version, HY_CPT_WITH_MODULE_TREE);
    /* md-vv needs no kinetic energy to go on, so there its absence marks a run that has not begun.
     */
    if (cpt->integrator == HY_INTEGRATOR_MD_VV)
        cpt->kinetic.present = cpt->velocity_timing == HY_VELOCITIES_BEHIND;
    if (hy_integrator_is_verlet(cpt->integrator))
        memcpy(cpt->kinetic.full_step, cpt->kinetic.half_step,
               (size_t)cpt->tc_group_count * sizeof *cpt->kinetic.full_step);
    return HY_OK;
}

int hy_cpt_get_arrays(hy_cpt *cpt, hy_array arrays[HY_CPT_MAX_ARRAYS])
{
    if (strncmp(cpt->program_version, "Halyard", strlen("Halyard")) != 0)
        cpt->velocity_timing = cpt->modular ? HY_VELOCITIES_BEHIND : HY_VELOCITIES_AT_STEP;
    else
        cpt->velocity_timing = cpt->kinetic.present ? HY_VELOCITIES_BEHIND : HY_VELOCITIES_AS_INPUT;
    /* GROMACS's modular simulator keeps the inverse mass, from which the volume follows. */
    if (cpt->mttk_inv_mass > 0)
        cpt->mttk_volume = 0;

    int count = list_places(cpt, arrays);

    memcpy(arrays + count, cpt->own, cpt->own_count * sizeof *arrays);
    count += cpt->own_count;
    if (cpt->awh.values)
        arrays[count++] = cpt->awh;
    if (cpt->expanded.values && !hy_find_array(arrays, count, HY_STATE_EXPANDED))
        arrays[count++] = cpt->expanded;
    return count;
}
