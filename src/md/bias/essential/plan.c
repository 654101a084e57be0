#include "md/bias/essential/plan.h"

#include "base/alloc.h"

#include <math.h>
#include <string.h>

_Static_assert((int)HY_USES == (int)HY_ESSENTIAL_USES && (int)HY_FLOOD == (int)HY_ESSENTIAL_FLOOD,
               "kernels number the uses as the system does");

int hy_count_vectors(const hy_essential_group *group, hy_essential_use first, hy_essential_use last)
{
    int count = 0;

    for (int k = 0; k < group->vector_count; k++)
        count += group->vectors[k].use >= first && group->vectors[k].use <= last;
    return count;
}

static hy_vec3 vector_of(const float x[3])
{
    return hy_v3(x[0], x[1], x[2]);
}

static hy_vec3 centre_of(const hy_site *references, const hy_vec3 *x, int count)
{
    double sum[3] = {0};

    for (int i = 0; i < count; i++) {
        sum[0] += (double)references[i].weight * x[i].x;
        sum[1] += (double)references[i].weight * x[i].y;
        sum[2] += (double)references[i].weight * x[i].z;
    }
    return hy_v3((float)sum[0], (float)sum[1], (float)sum[2]);
}

/* Gives each site its atom's mass, or 1. `seen` is false for every atom, before and after. */
static hy_status add_sites(const hy_system *system, const hy_structure *structure, bool by_mass,
                           bool *seen, hy_essential_plan *plan, hy_error *err)
{
    for (int i = 0; i < structure->count; i++) {
        const int atom = structure->atoms[i];
        const double mass = by_mass ? hy_topology_atom(&system->topology, atom).atom->mass : 1;

        if (!(mass > 0) || seen[atom])
            return hy_fail(err, HY_INVALID, "essential dynamics %s atom %d",
                           seen[atom] ? "has a structure that twice lists"
                                      : "weighs by mass, but there is none on",
                           atom + 1);
        seen[atom] = true;
        plan->sites[plan->site_count++] = (hy_site){vector_of(structure->x[i]), (float)mass};
    }
    for (int i = 0; i < structure->count; i++)
        seen[structure->atoms[i]] = false;
    return HY_OK;
}

static void turn_masses_to_weights(const hy_essential_group *group, hy_site *references)
{
    const int count = group->reference.count;
    double total = 0;

    for (int i = 0; i < count; i++)
        total += references[i].weight;
    for (int i = 0; i < count; i++)
        references[i].weight = (float)(references[i].weight / total);

    const hy_vec3 centre = centre_of(references, (const hy_vec3 *)group->reference.x, count);

    for (int i = 0; i < count; i++)
        references[i].x = hy_sub(references[i].x, centre);
    for (int i = count; i < count + group->average.count; i++)
        references[i].weight = sqrtf(references[i].weight);
}

static hy_subspace subspace_of(const hy_system *system, const hy_essential_group *group,
                               const hy_essential_plan *plan)
{
    const hy_flooding_options *flooding = &group->flooding;
    const int references = group->reference.count;
    const bool same_atoms =
        references == group->average.count &&
        memcmp(group->reference.atoms, group->average.atoms, references * sizeof(int)) == 0;
    hy_subspace s = {.dt = system->protocol.dt,
                     .tau = flooding->tau,
                     .wanted_depth = flooding->wanted_depth,
                     .width_squared = flooding->width_squared,
                     .kt = flooding->kt,
                     .least_growth = group->least_growth,
                     .first_component = (int64_t)plan->component_count,
                     .first_reference = plan->site_count,
                     .references = references,
                     .first_average = plan->site_count + references,
                     .averages = group->average.count,
                     .first_fitted = plan->site_count + (same_atoms ? references : 0),
                     .first_vector = {plan->vector_count},
                     .memory = plan->memory_size,
                     .sample = plan->sample_size,
                     .interval = system->hamiltonian.essential.interval,
                     .free_steps = group->free_steps,
                     .cycle_steps = group->cycle_steps,
                     .harmonic = flooding->harmonic,
                     .constant_force = flooding->constant_force};

    for (hy_essential_use use = 0; use < HY_ESSENTIAL_USES; use++)
        s.first_vector[use + 1] = s.first_vector[use] + hy_count_vectors(group, use, use);
    return s;
}

static hy_status add_group(const hy_system *system, int index, bool *seen, hy_essential_plan *plan,
                           hy_error *err)
{
    const hy_essential_group *group = &system->hamiltonian.essential.groups[index];
    const size_t components = (size_t)group->vector_count * (size_t)group->average.count;

    plan->groups[index] = subspace_of(system, group, plan);
    HY_TRY(add_sites(system, &group->reference, group->mass_weighted_fit, seen, plan, err));
    HY_TRY(add_sites(system, &group->average, group->mass_weighted_analysis, seen, plan, err));
    turn_masses_to_weights(group, plan->sites + plan->groups[index].first_reference);
    for (const hy_eigenvector *e = group->vectors; e < group->vectors + group->vector_count; e++)
        plan->settings[plan->vector_count++] = (hy_vector_setting){e->size, e->centre_step};
    for (size_t i = 0; i < components; i++)
        plan->components[plan->component_count++] = vector_of(group->components[i]);
    plan->memory_size += HY_MEMORY_HEAD + group->vector_count;
    plan->sample_size += HY_SAMPLE_HEAD + HY_SAMPLE_OF_VECTOR * group->vector_count;
    return HY_OK;
}

hy_status hy_essential_plan_make(const hy_system *system, hy_essential_plan *plan, hy_error *err)
{
    const hy_essential_options *options = &system->hamiltonian.essential;
    size_t sites = 0, vectors = 0, components = 0;

    *plan = (hy_essential_plan){0};
    for (const hy_essential_group *g = options->groups; g < options->groups + options->group_count;
         g++) {
        sites += (size_t)g->reference.count + (size_t)g->average.count;
        vectors += (size_t)g->vector_count;
        components += (size_t)g->vector_count * (size_t)g->average.count;
    }

    bool *seen = hy_arena_allocate(&plan->arena, system->topology.atom_count, sizeof *seen, err);

    plan->groups = hy_arena_allocate(&plan->arena, options->group_count, sizeof(hy_subspace), err);
    plan->sites = hy_arena_allocate(&plan->arena, sites, sizeof(hy_site), err);
    plan->settings = hy_arena_allocate(&plan->arena, vectors, sizeof(hy_vector_setting), err);
    plan->components = hy_arena_allocate(&plan->arena, components, sizeof(hy_vec3), err);
    if (!seen || !plan->groups || !plan->sites || !plan->settings || !plan->components)
        return HY_NO_MEMORY;
    for (int g = 0; g < options->group_count; g++)
        HY_TRY(add_group(system, g, seen, plan, err));
    for (int g = 0; g < options->group_count; g++)
        plan->groups[g].sample_size = plan->sample_size;
    return HY_OK;
}

/* Positions of a group's atoms, with their fit. */
typedef struct {
    hy_fit fit;
    const hy_vec3 *averages; /* NULL for a structure that is not given. */
} pose;

static pose pose_of(const hy_essential_plan *plan, const hy_subspace *g, const hy_vec3 *fitted,
                    const hy_vec3 *averages)
{
    const hy_site *references = plan->sites + g->first_reference;
    const hy_vec3 centre = centre_of(references, fitted, g->references);
    double products[9] = {0};

    for (int i = 0; i < g->references; i++) {
        const hy_vec3 d = hy_sub(fitted[i], centre), y = references[i].x;
        const double from[3] = {d.x, d.y, d.z}, to[3] = {y.x, y.y, y.z};

        for (int j = 0; j < 9; j++)
            products[j] += from[j / 3] * to[j % 3];
    }
    return (pose){{centre, hy_best_rotation(products)}, averages};
}

static pose pose_of_structure(const hy_essential_plan *plan, const hy_subspace *g,
                              const hy_structure *structure)
{
    const hy_vec3 *x = (const hy_vec3 *)structure->x;

    return structure->count > 0 ? pose_of(plan, g, x, x + structure->count - g->averages)
                                : (pose){.averages = NULL};
}

static double projection_of(const hy_essential_plan *plan, const hy_subspace *g, pose p, int vector)
{
    const hy_vec3 *components =
        plan->components + g->first_component + (size_t)vector * g->averages;
    double sum = 0;

    for (int i = 0; i < g->averages; i++)
        sum += hy_dot(components[i],
                      hy_displacement(p.fit, plan->sites[g->first_average + i], p.averages[i]));
    return sum;
}

void hy_essential_begin(const hy_system *system, const hy_essential_plan *plan, int group,
                        int64_t step, const hy_vec3 *x, double *memory)
{
    const hy_essential_group *options = &system->hamiltonian.essential.groups[group];
    const hy_subspace *g = &plan->groups[group];
    const pose now = pose_of(plan, g, x + g->first_fitted, x + g->first_average);
    const pose target = pose_of_structure(plan, g, &options->target);
    const pose origin = pose_of_structure(plan, g, &options->origin);
    double squares[HY_USES] = {0};

    memory += g->memory;
    for (int k = 0; k < options->vector_count; k++) {
        const hy_eigenvector *e = &options->vectors[k];
        const pose given = e->use == HY_ESSENTIAL_RADCON ? target : origin;
        const double present = projection_of(plan, g, now, k);
        double centre = e->use == HY_ESSENTIAL_FLOOD ? e->centre : present;

        if (e->use == HY_ESSENTIAL_LINFIX)
            centre -= (double)step * e->size;
        else if (e->use >= HY_ESSENTIAL_RADFIX && given.averages)
            centre = projection_of(plan, g, given, k);
        memory[HY_MEMORY_HEAD + k] = centre;
        squares[e->use] += (present - centre) * (present - centre);
    }
    for (int use = HY_RADFIX; use <= HY_RADCON; use++)
        memory[HY_RADIUS_OF_RADFIX + use - HY_RADFIX] = sqrt(squares[use]);
    memory[HY_EARLIER_RADIUS] = memory[HY_RADIUS_OF_RADACC];
    memory[HY_STRENGTH] = memory[HY_STRENGTH_BEFORE] = options->flooding.strength;
    memory[HY_DEPTH] = memory[HY_DEPTH_BEFORE] = options->flooding.depth;
    memory[HY_ADAPTED_STEP] = (double)step;
}
