#include "md/bias/rotation/plan.h"

#include "base/alloc.h"

#include <math.h>

/* Beyond so many slab distances a Gaussian is below the range of floats, and GROMACS stops. */
enum { SPARE_SLABS = 9 };

static const struct {
    hy_rotor_form form;
    bool has_pivot, is_flexible, is_centred;
} kinds[] = {
    [HY_ROTATION_ISO] = {HY_ROTOR_ISOTROPIC, true, false, false},
    [HY_ROTATION_ISO_PF] = {HY_ROTOR_ISOTROPIC, false, false, false},
    [HY_ROTATION_PM] = {HY_ROTOR_PARALLEL, true, false, false},
    [HY_ROTATION_PM_PF] = {HY_ROTOR_PARALLEL, false, false, false},
    [HY_ROTATION_RM] = {HY_ROTOR_RADIAL, true, false, false},
    [HY_ROTATION_RM_PF] = {HY_ROTOR_RADIAL, false, false, false},
    [HY_ROTATION_RM2] = {HY_ROTOR_RADIAL_2, true, false, false},
    [HY_ROTATION_RM2_PF] = {HY_ROTOR_RADIAL_2, false, false, false},
    [HY_ROTATION_FLEX] = {HY_ROTOR_RADIAL, false, true, false},
    [HY_ROTATION_FLEX_T] = {HY_ROTOR_RADIAL, false, true, true},
    [HY_ROTATION_FLEX2] = {HY_ROTOR_RADIAL_2, false, true, false},
    [HY_ROTATION_FLEX2_T] = {HY_ROTOR_RADIAL_2, false, true, true},
};

bool hy_rotation_is_flexible(const hy_rotation_group *group)
{
    return kinds[group->type].is_flexible;
}

static hy_vec3 rounded(const double v[3], double scale)
{
    return hy_v3((float)(scale * v[0]), (float)(scale * v[1]), (float)(scale * v[2]));
}

static hy_vec3 axis_of(const hy_rotation_group *group)
{
    const double *v = group->axis;

    return rounded(v, 1 / sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]));
}

static hy_vec3 reference_of(const hy_rotation_group *group, int i)
{
    return hy_v3(group->reference[i][0], group->reference[i][1], group->reference[i][2]);
}

static double mass_of(const hy_system *system, const hy_rotation_group *group, int i)
{
    return group->mass_weighted ? hy_topology_atom(&system->topology, group->atoms[i]).atom->mass
                                : 1;
}

double hy_rotation_mass(const hy_system *system, const hy_rotation_group *group)
{
    double mass = 0;

    for (int i = 0; i < group->atom_count; i++)
        mass += mass_of(system, group, i);
    return mass;
}

hy_vec3 hy_rotation_centre(const hy_system *system, const hy_rotation_group *group)
{
    double sum[3] = {0};

    if (kinds[group->type].has_pivot)
        return rounded(group->pivot, 1);
    for (int i = 0; i < 3 * group->atom_count; i++)
        sum[i % 3] += mass_of(system, group, i / 3) * group->reference[i / 3][i % 3];
    return rounded(sum, 1 / hy_rotation_mass(system, group));
}

/* The slabs of flex and flex2 are fixed in space. All else is relative to the group's centre. */
static hy_vec3 origin_of(const hy_system *system, const hy_rotation_group *group)
{
    const bool fixed = kinds[group->type].is_flexible && !kinds[group->type].is_centred;

    return fixed ? hy_v3(0, 0, 0) : hy_rotation_centre(system, group);
}

hy_slab_range hy_slabs_of(const hy_system *system, const hy_rotation_group *group)
{
    if (!hy_rotation_is_flexible(group))
        return (hy_slab_range){0, 0};

    const hy_vec3 origin = origin_of(system, group), axis = axis_of(group);
    double lowest = INFINITY, highest = -INFINITY;

    for (int i = 0; i < group->atom_count; i++) {
        const double height = hy_dot(hy_sub(reference_of(group, i), origin), axis);

        lowest = fmin(lowest, height / group->slab_distance);
        highest = fmax(highest, height / group->slab_distance);
    }
    if (!(highest - lowest < HY_MOST_SLABS && fabs(lowest) < 1e6))
        return (hy_slab_range){0, HY_MOST_SLABS + 1};

    const int first = (int)ceil(lowest) - SPARE_SLABS;

    return (hy_slab_range){first, (int)floor(highest) + SPARE_SLABS + 1 - first};
}

hy_vec3 hy_slab_reference(const hy_system *system, const hy_rotation_group *group, int number)
{
    const hy_vec3 origin = origin_of(system, group), axis = axis_of(group);
    double sum[3] = {0}, total = 0;

    for (int i = 0; i < group->atom_count; i++) {
        const hy_vec3 y = hy_sub(reference_of(group, i), origin);
        const double widths = (hy_dot(y, axis) / group->slab_distance - number) / HY_SLAB_SIGMA;
        const double weight = mass_of(system, group, i) * exp(-0.5 * widths * widths);

        sum[0] += weight * y.x;
        sum[1] += weight * y.y;
        sum[2] += weight * y.z;
        total += weight;
    }
    return rounded(sum, total > 1e-300 ? 1 / total : 0);
}

static hy_rotor rotor_of(const hy_rotation_group *group, hy_slab_range slabs)
{
    const double radian = HY_PI / 180, sigma = HY_SLAB_SIGMA * group->slab_distance;

    return (hy_rotor){
        .rate = radian * group->rate,
        .axis = axis_of(group),
        .pivot = rounded(group->pivot, 1),
        .k = (float)group->k,
        .epsilon = (float)group->epsilon,
        .weight_per_share = (float)group->atom_count,
        .form = kinds[group->type].form,
        .has_pivot = kinds[group->type].has_pivot,
        .is_centred = kinds[group->type].is_centred,
        .slab_count = slabs.count,
        .first_number = slabs.first_number,
        .slab_distance = (float)group->slab_distance,
        .reach = slabs.count > 0
                     ? (float)(sigma * sqrt(-2 * log(group->least_gaussian / HY_SLAB_PEAK)))
                     : 0,
        .fits_unit = group->fit == HY_ROTATION_FIT_NORM,
        .measures_total = group->type == HY_ROTATION_RM_PF,
        .scan_count = group->fit == HY_ROTATION_FIT_POTENTIAL ? group->scan_count : 0,
        .scan_step = (float)(radian * group->scan_step)};
}

static void add_group(const hy_system *system, const hy_rotation_group *group,
                      hy_rotation_plan *plan)
{
    const int index = plan->rotor_count++;
    const hy_vec3 origin = origin_of(system, group);
    const double mass = hy_rotation_mass(system, group);
    hy_rotor *rotor = &plan->rotors[index];

    *rotor = rotor_of(group, hy_slabs_of(system, group));
    rotor->first = plan->member_count;
    for (int i = 0; i < group->atom_count; i++)
        plan->members[plan->member_count++] =
            (hy_rotor_member){index, (float)(mass_of(system, group, i) / mass),
                              hy_sub(reference_of(group, i), origin)};
    rotor->end = plan->member_count;
    rotor->whole = plan->slab_count;
    for (int n = -1; n < rotor->slab_count; n++) {
        const int number = rotor->first_number + n;

        plan->slabs[plan->slab_count++] =
            (hy_slab){.rotor = index,
                      .is_whole = n < 0,
                      .plane = (float)(number * group->slab_distance),
                      .reference_centre = n < 0 ? hy_sub(hy_rotation_centre(system, group), origin)
                                                : hy_slab_reference(system, group, number),
                      .first_scan = plan->scan_count};
        plan->scan_count += rotor->scan_count;
    }
}

hy_status hy_rotation_plan_make(const hy_system *system, hy_rotation_plan *plan, hy_error *err)
{
    const hy_rotation_options *options = &system->hamiltonian.rotation;
    size_t members = 0, slabs = 0;

    *plan = (hy_rotation_plan){0};
    for (int g = 0; g < options->group_count; g++) {
        members += (size_t)options->groups[g].atom_count;
        slabs += 1 + (size_t)hy_slabs_of(system, &options->groups[g]).count;
    }
    plan->rotors = hy_arena_allocate(&plan->arena, options->group_count, sizeof(hy_rotor), err);
    plan->members = hy_arena_allocate(&plan->arena, members, sizeof(hy_rotor_member), err);
    plan->slabs = hy_arena_allocate(&plan->arena, slabs, sizeof(hy_slab), err);
    if (!plan->rotors || !plan->members || !plan->slabs)
        return HY_NO_MEMORY;
    for (int g = 0; g < options->group_count; g++)
        add_group(system, &options->groups[g], plan);
    return HY_OK;
}
