#include "md/bias/swap/plan.h"

#include "base/alloc.h"
#include "md/bias/whole/whole.h"

#define MAKE(plan, pointer, count, err)                                                            \
    ((*(pointer) = hy_arena_allocate(&(plan)->arena, count, sizeof **(pointer), err))              \
         ? HY_OK                                                                                   \
         : HY_NO_MEMORY)

const hy_swap_group *hy_swap_group_of(const hy_system *system, int kind)
{
    const hy_swap_options *swap = &system->protocol.swap;
    const int index = HY_SWAP_FIRST_ION + kind;

    return &swap->groups[index < swap->group_count ? index : HY_SWAP_SOLVENT];
}

int hy_swap_molecule_size(const hy_system *system, const hy_swap_group *group)
{
    return hy_topology_atom(&system->topology, group->atoms[0]).molecule_type->atom_count;
}

hy_swap_settings hy_swap_settings_of(const hy_system *system)
{
    const hy_swap_options *swap = &system->protocol.swap;
    hy_swap_settings s = {.axis = (int)swap->axis - HY_SWAP_X,
                          .kinds = swap->group_count - HY_SWAP_FIRST_ION,
                          .interval = swap->interval,
                          .averaged = swap->averaged,
                          .threshold = (float)swap->threshold};

    for (int c = 0; c < 2; c++) {
        const hy_swap_channel *channel = &swap->channels[c];

        s.bulk_offset[c] = (float)swap->bulk_offset[c];
        s.channel[c] =
            (hy_swap_cylinder){(float)channel->radius, (float)channel->up, (float)channel->down};
        s.split_end[c] = c * s.split_end[0] + swap->groups[c].atom_count;
    }
    for (int kind = 0; kind < s.kinds; kind++) {
        const hy_swap_group *group = hy_swap_group_of(system, kind);

        s.ions += group->atom_count / hy_swap_molecule_size(system, group);
    }
    return s;
}

static hy_status check_overlap(const hy_system *system, hy_swap_plan *plan, hy_error *err)
{
    const hy_swap_options *swap = &system->protocol.swap;
    bool *taken;

    HY_TRY(MAKE(plan, &taken, system->topology.atom_count, err));
    for (const hy_swap_group *g = swap->groups; g < swap->groups + swap->group_count; g++) {
        for (const int *atom = g->atoms; atom < g->atoms + g->atom_count; atom++) {
            if (taken[*atom])
                return hy_fail(err, HY_INVALID, "atom %d is twice among the groups of swapcoords",
                               *atom + 1);
            taken[*atom] = true;
        }
    }
    return HY_OK;
}

static hy_status set_shares(const hy_system *system, const hy_swap_group *group, int first,
                            int count, bool by_mass, float *share, hy_error *err)
{
    double total = 0;

    for (int i = 0; i < count; i++) {
        const hy_atom *atom = hy_topology_atom(&system->topology, group->atoms[first + i]).atom;

        share[i] = by_mass ? (float)atom->mass : 1;
        total += share[i];
    }
    if (!(total > 0))
        return hy_fail(err, HY_INVALID, "the group '%s' of swapcoords has no mass", group->name);
    for (int i = 0; i < count; i++)
        share[i] = (float)(share[i] / total);
    return HY_OK;
}

static hy_status add_species(const hy_system *system, int kind, hy_swap_plan *plan, hy_error *err)
{
    const hy_swap_group *group = hy_swap_group_of(system, kind);
    const int size = hy_swap_molecule_size(system, group);

    for (int i = 0; i < group->atom_count; i++) {
        const hy_atom_info info = hy_topology_atom(&system->topology, group->atoms[i]);
        const hy_atom_info first = hy_topology_atom(&system->topology, group->atoms[i - i % size]);

        if (group->atom_count % size != 0 || info.molecule_type->atom_count != size ||
            info.molecule_first_atom != first.molecule_first_atom)
            return hy_fail(err, HY_INVALID,
                           "the group '%s' of swapcoords is not whole molecules of one size",
                           group->name);
        plan->atom[plan->atom_count + i] = group->atoms[i];
    }
    for (int i = 0; i < group->atom_count; i += size)
        HY_TRY(set_shares(system, group, i, size, true, plan->share + plan->atom_count + i, err));
    plan->species[kind] =
        (hy_species){plan->molecule_count, group->atom_count / size, plan->atom_count, size};
    plan->molecule_count += group->atom_count / size;
    plan->atom_count += group->atom_count;
    return HY_OK;
}

static hy_status add_split_groups(const hy_system *system, hy_swap_plan *plan, hy_error *err)
{
    const hy_swap_options *swap = &system->protocol.swap;

    HY_TRY(MAKE(plan, &plan->split_atom, plan->settings.split_end[1], err));
    HY_TRY(MAKE(plan, &plan->split_share, plan->settings.split_end[1], err));
    for (int c = 0; c < HY_SWAP_SPLIT_GROUPS; c++) {
        const hy_swap_group *group = &swap->groups[c];
        const int first = c * plan->settings.split_end[0];

        for (int i = 0; i < group->atom_count; i++)
            plan->split_atom[first + i] = group->atoms[i];
        HY_TRY(set_shares(system, group, 0, group->atom_count, swap->mass_weighted[c],
                          plan->split_share + first, err));
    }
    return HY_OK;
}

static hy_status start_tallies(const hy_system *system, const hy_vec3 centre[2], int kind,
                               hy_swap_plan *plan, hy_error *err)
{
    const hy_swap_settings s = plan->settings;
    const hy_swap_group *group = hy_swap_group_of(system, kind);
    const hy_species ions = plan->species[kind];
    const hy_box box = hy_first_box(system);
    int64_t found[2] = {0}, requested[2];

    for (int i = 0; i < group->atom_count; i += ions.size) {
        const float *x = system->start.x[group->atoms[i]];

        found[hy_locate_molecule(s, box, centre[0], centre[1], hy_v3(x[0], x[1], x[2]))
                  .compartment]++;
    }
    for (int c = 0; c < 2; c++) {
        int32_t *lambda_sum = plan->first_counts + hy_tally_at(s, c, kind);

        requested[c] = group->requested[c] < 0 ? found[c] : group->requested[c];
        lambda_sum[HY_LAMBDA_SUM_REQUESTED] = (int32_t)requested[c];
        for (int i = 0; i < s.averaged; i++)
            lambda_sum[HY_LAMBDA_SUM_PAST + i] = (int32_t)found[c];
    }
    if (requested[0] + requested[1] != ions.molecules)
        return hy_fail(err, HY_INVALID,
                       "iontype%d-in-A and -in-B ask for %d and %d ions of '%s', but there are %d",
                       kind, (int)requested[0], (int)requested[1], group->name, ions.molecules);
    return HY_OK;
}

static hy_status count_at_start(const hy_system *system, hy_swap_plan *plan, hy_error *err)
{
    const hy_swap_settings s = plan->settings;
    hy_vec3 centre[2] = {{0, 0, 0}, {0, 0, 0}}, *x;

    HY_TRY(MAKE(plan, &x, s.split_end[1], err));
    HY_TRY(MAKE(plan, &plan->first_counts, hy_leaks_at(s) + 1, err));
    HY_TRY(hy_whole_at_start(system, plan->split_atom, s.split_end[1], x, err));
    for (int i = 0; i < s.split_end[1]; i++) {
        hy_vec3 *sum = &centre[i >= s.split_end[0]];

        *sum = hy_add_scaled(*sum, plan->split_share[i], x[i]);
    }
    for (int kind = 0; kind < s.kinds; kind++)
        HY_TRY(start_tallies(system, centre, kind, plan, err));
    return HY_OK;
}

hy_status hy_swap_plan_make(const hy_system *system, hy_swap_plan *plan, hy_error *err)
{
    *plan = (hy_swap_plan){0};
    HY_TRY(check_overlap(system, plan, err));
    plan->settings = hy_swap_settings_of(system);
    HY_TRY(MAKE(plan, &plan->species, plan->settings.kinds + 1, err));
    HY_TRY(MAKE(plan, &plan->atom, system->topology.atom_count, err));
    HY_TRY(MAKE(plan, &plan->share, system->topology.atom_count, err));
    for (int kind = 0; kind <= plan->settings.kinds; kind++)
        HY_TRY(add_species(system, kind, plan, err));
    HY_TRY(add_split_groups(system, plan, err));
    return count_at_start(system, plan, err);
}
