#include "md/forces/energy_groups/energy_groups.h"

#include "base/alloc.h"
#include "md/domain/sharing.h"
#include "md/forces/pairs/group_accumulator.h"
#include "md/forces/pairs/lj_grid.h"
#include "md/forces/pairs/pairs.h"
#include "md/forces/walls/walls.h"
#include "system/perturbation.h"

#include <string.h>

HY_SOURCE(energy_groups);

enum { GROUP_SIZE = 128 };

typedef struct {
    hy_setup from;
    int atom_groups, count; /* Of group energies. */
    double *group_energy;   /* Of the selected record. */
    int wall_terms[2];      /* -1 without walls. */

    /* With several groups of atoms. */
    int listed_count;
    hy_int_buffer group_of;
    HY_BUFFER(hy_group_pair) listed;
    hy_long_buffer group_energies;
    hy_sharing of_domains;
    hy_double_buffer constants;
    hy_double_buffer records; /* Only the leader has them. */
    hy_kernel *share_listed, *share_walls, *finish;
    double *fetched; /* Pinned. */
} hy_energy_groups;

static int atom_groups(const hy_system *system)
{
    return system->topology.groups[HY_GROUPS_ENERGY].count - system->hamiltonian.walls.count;
}

static const char *unsupported(const hy_system *system)
{
    if (atom_groups(system) > HY_MAX_ENERGY_GROUPS)
        return "more than 64 energygrps";
    return NULL;
}

static hy_group_pair listed_pair(const hy_topology *top, const hy_pair_model *model,
                                 const int *entry)
{
    const hy_parameters *parameters = &top->force_field.parameters[entry[0]];
    const double *p = parameters->p;
    const double *lj = p;
    double qq = top->force_field.fudge_qq * model->charge[entry[1]] * model->charge[entry[2]];
    int kind = HY_GROUP_COULOMB_14;

    if (parameters->kind == HY_F_LJC14_Q) {
        qq = p[0] * p[1] * p[2];
        lj = p + 3;
    } else if (parameters->kind == HY_F_LJC_PAIRS_NB) {
        qq = p[0] * p[1];
        lj = p + 2;
        kind = HY_GROUP_COULOMB;
    }
    return (hy_group_pair){
        .first = entry[1],
        .second = entry[2],
        .index = hy_group_energy_index(hy_atom_group(top, HY_GROUPS_ENERGY, entry[1]),
                                       hy_atom_group(top, HY_GROUPS_ENERGY, entry[2]), kind),
        .qq = (float)(model->potential.coulomb_factor * qq),
        .f6 = (float)(6 * lj[0]),
        .f12 = (float)(12 * lj[1])};
}

static hy_status upload_listed(hy_energy_groups *g, const hy_system *system, hy_error *err)
{
    const hy_topology *top = &system->topology;
    static const hy_interaction kinds[] = {HY_F_LJ14, HY_F_LJC14_Q, HY_F_LJC_PAIRS_NB};
    hy_group_pair *pairs = NULL;
    size_t count = 0;
    hy_status status = HY_OK;

    for (size_t k = 0; k < HY_COUNT(kinds); k++)
        count += hy_topology_count(top, kinds[k]);
    if (count > INT32_MAX)
        return hy_fail(err, HY_UNSUPPORTED, "too many listed pairs for energygrps");
    HY_TRY(HY_NEW(&pairs, count, err));
    for (size_t k = 0; k < HY_COUNT(kinds) && status == HY_OK; k++) {
        hy_interaction_list list = {0};

        status = hy_topology_flatten(top, kinds[k], &list, err);
        for (int n = 0; n < list.count && status == HY_OK; n++) {
            const int *entry = list.entries + (size_t)3 * n;

            if (!hy_is_perturbed_pair(system, &top->force_field.parameters[entry[0]],
                                      hy_topology_atom(top, entry[1]).atom,
                                      hy_topology_atom(top, entry[2]).atom))
                pairs[g->listed_count++] = listed_pair(top, g->from.model, entry);
        }
        free(list.entries);
    }
    if (status == HY_OK)
        status = HY_ALLOC_FROM(g->from.atoms->dev, &g->listed, pairs, count, err);
    free(pairs);
    return status;
}

/* Each atom's interaction with itself belongs to its group. */
static hy_status upload_constants(hy_energy_groups *g, const int32_t *group_of, hy_error *err)
{
    const hy_pair_model *model = g->from.model;
    double squares = 0;
    double *constants = NULL;

    HY_TRY(HY_NEW(&constants, g->count, err));
    for (int i = 0; i < model->atoms; i++)
        squares += (double)model->charge[i] * model->charge[i];
    for (int i = 0; i < model->atoms; i++) {
        double *own = constants + hy_group_energy_index(group_of[i], group_of[i], 0);

        if (squares > 0)
            own[HY_GROUP_COULOMB] +=
                model->self_energy * model->charge[i] * model->charge[i] / squares;
        own[HY_GROUP_LJ] += hy_lj_pme_self_energy(model, i);
    }
    const hy_status status =
        HY_ALLOC_FROM(g->from.atoms->dev, &g->constants, constants, g->count, err);

    free(constants);
    return status;
}

static hy_status set_up(hy_energy_groups *g, const hy_system *system, hy_error *err)
{
    const hy_topology *top = &system->topology;
    hy_device *dev = g->from.atoms->dev;
    const hy_source *source = &hy_source_energy_groups;
    const size_t values = (size_t)HY_MAX_RECORDS * g->count;
    int32_t *group_of = NULL;
    hy_status status = HY_NEW(&group_of, top->atom_count, err);

    for (int i = 0; i < top->atom_count && status == HY_OK; i++) {
        group_of[i] = hy_atom_group(top, HY_GROUPS_ENERGY, i);
        if (group_of[i] >= g->atom_groups)
            status = hy_fail(err, HY_INVALID, "atom %d is in the energy group of a wall",
                             hy_atom_number(g->from.id_of, i));
    }
    if (status == HY_OK)
        status =
            hy_atoms_add_trait(g->from.atoms, &g->group_of.mem, group_of, sizeof *group_of, err);
    if (status == HY_OK)
        status = upload_constants(g, group_of, err);
    free(group_of);
    HY_TRY(status);
    HY_TRY(upload_listed(g, system, err));
    HY_TRY(HY_ALLOC(dev, &g->group_energies, (size_t)g->count * HY_SUM_WORDS, err));
    HY_TRY(hy_sharing_init(&g->of_domains, g->from.atoms, HY_COLLECT,
                           (hy_span[HY_MAX_SPANS]){hy_span_of(g->group_energies.mem)}, err));
    if (hy_leads(g->from.atoms->domain)) {
        HY_TRY(HY_ALLOC(dev, &g->records, values, err));
        HY_TRY(HY_NEW_PINNED(dev, &g->fetched, values, err));
    }
    hy_register_buffer(g->from.registry, HY_GROUP_OF_ATOM, g->group_of.mem);
    hy_register_buffer(g->from.registry, HY_GROUP_ENERGIES, g->group_energies.mem);
    HY_TRY(hy_pairs_prepare_group_energies(g->from.pairs, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_group_energies_of_listed", NULL, &g->share_listed, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_group_energies_of_walls", NULL, &g->share_walls, err));
    return hy_kernel_get(dev, source, "hy_finish_group_energies", NULL, &g->finish, err);
}

static void register_terms(hy_energy_groups *g, const hy_groups *groups)
{
    static const char *const kinds[HY_GROUP_ENERGY_KINDS] = {"Coul-SR", "LJ-SR", "Coul-14",
                                                             "LJ-14"};
    hy_registry *registry = g->from.registry;
    const int listed =
        hy_find_term(registry, "LJ-14") >= 0 ? HY_GROUP_ENERGY_KINDS : HY_GROUP_COULOMB_14;

    for (int i = 0; i < groups->count; i++) {
        for (int j = i; j < groups->count; j++) {
            for (int k = 0; k < listed; k++) {
                hy_term term = {.unit = "kJ/mol",
                                .place = HY_AFTER_TENSORS,
                                .value = &g->group_energy[hy_group_energy_index(i, j, k)]};

                snprintf(term.name, sizeof term.name, "%s:%s-%s", kinds[k], groups->names[i],
                         groups->names[j]);
                hy_register_term(registry, term);
            }
        }
    }
}

static bool is_used(const hy_system *system)
{
    return system->topology.groups[HY_GROUPS_ENERGY].count > 1;
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    const hy_groups *groups = &setup->system->topology.groups[HY_GROUPS_ENERGY];
    hy_energy_groups *g = self;

    *g = (hy_energy_groups){.from = *setup,
                            .atom_groups = atom_groups(setup->system),
                            .count = hy_group_energy_count(groups->count),
                            .wall_terms = {hy_find_term(setup->registry, HY_LOWER_WALL_TERM),
                                           hy_find_term(setup->registry, HY_UPPER_WALL_TERM)}};
    HY_TRY(HY_NEW(&g->group_energy, g->count, err));
    register_terms(g, groups);
    return g->atom_groups > 1 ? set_up(g, setup->system, err) : HY_OK;
}

static void release(void *self)
{
    hy_energy_groups *g = self;

    HY_FREE(&g->group_of);
    HY_FREE(&g->listed);
    HY_FREE(&g->group_energies);
    HY_FREE(&g->constants);
    HY_FREE(&g->records);
    hy_pinned_free(g->from.atoms->dev, g->fetched);
    free(g->group_energy);
}

static void finish(const hy_energy_groups *g, hy_stream *stream)
{
    const hy_atoms *a = g->from.atoms;

    HY_LAUNCH(stream, g->finish, hy_grid_for(a->dev, g->count, GROUP_SIZE), HY_INT(g->count),
              HY_BUF(g->constants), HY_BUF(a->progress), HY_BUF(g->group_energies),
              HY_BUF(g->records));
}

/* Other modules have added their group energies by then. */
static void measure(void *self, const hy_step *step)
{
    hy_energy_groups *g = self;
    const hy_atoms *a = g->from.atoms;
    const hy_mem *wall_energies = hy_find_buffer(g->from.registry, HY_WALL_ENERGIES);
    hy_stream *stream = step->stream;

    if (g->atom_groups <= 1 || step->quantities != HY_COMPUTE_ENERGIES)
        return;
    hy_pairs_add_group_energies(g->from.pairs, stream, g->group_of.mem, g->group_energies.mem);
    if (g->listed_count > 0)
        HY_LAUNCH(stream, g->share_listed, hy_grid_for(a->dev, g->listed_count, GROUP_SIZE),
                  HY_INT(g->listed_count), HY_BUF(g->listed), HY_BUF(a->box), HY_BUF(a->x),
                  HY_BUF(g->group_energies));
    if (wall_energies)
        HY_LAUNCH(stream, g->share_walls, hy_grid_for(a->dev, a->layout.atoms, GROUP_SIZE),
                  HY_INT(a->layout.atoms), HY_INT(g->atom_groups), HY_BUF(g->group_of),
                  HY_MEM(wall_energies), HY_BUF(g->group_energies));
    if (!hy_leads(a->domain))
        finish(g, stream);
    hy_share(&g->of_domains, stream);
    if (hy_leads(a->domain))
        finish(g, stream);
}

static void fetch(void *self, hy_stream *stream, int steps, int records)
{
    hy_energy_groups *g = self;

    (void)steps;
    if (g->atom_groups > 1 && records > 0)
        HY_DOWNLOAD_ASYNC(stream, &g->records, 0, g->fetched, (size_t)records * g->count);
}

/* With all atoms in one group, the others are walls, and the group energies are the terms
 * themselves. */
static void select_record(void *self, int record, const hy_md_energies *energies)
{
    hy_energy_groups *g = self;
    const double *term = energies->term;

    if (g->atom_groups > 1) {
        memcpy(g->group_energy, g->fetched + (size_t)record * g->count,
               g->count * sizeof *g->group_energy);
        return;
    }
    g->group_energy[HY_GROUP_COULOMB] = term[HY_TERM_COULOMB];
    g->group_energy[HY_GROUP_LJ] = term[HY_TERM_LJ];
    g->group_energy[HY_GROUP_COULOMB_14] = term[HY_TERM_COULOMB_14];
    g->group_energy[HY_GROUP_LJ_14] = term[HY_TERM_LJ_14];
    for (int wall = 0; wall < 2; wall++) {
        g->group_energy[HY_GROUP_LJ] -= term[g->wall_terms[wall]];
        g->group_energy[hy_group_energy_index(0, 1 + wall, HY_GROUP_LJ)] =
            term[g->wall_terms[wall]];
    }
}

const hy_module hy_energy_groups_module = {
    .name = "energy groups",
    .suits_insertion = true,
    .size = sizeof(hy_energy_groups),
    .follows_ids = true,
    .with_domains = HY_ON_EACH_DOMAIN,
    .unsupported = unsupported,
    .is_used = is_used,
    .init = init,
    .release = release,
    .queue[HY_PHASE_TOTAL_FORCES] = measure,
    .fetch = fetch,
    .select = select_record,
};
