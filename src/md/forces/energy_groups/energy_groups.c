#include "md/forces/energy_groups/energy_groups.h"

#include "base/alloc.h"
#include "md/forces/alchemy/input.h"
#include "md/forces/energy_groups/tally.h"
#include "md/forces/lj_pme/lj_pme.h"

HY_SOURCE(energy_groups);

enum { GROUP_SIZE = 128 };

struct hy_energy_groups {
    hy_group_sources from;
    int atom_groups, count; /* Of shares. */
    int listed_count;
    HY_BUFFER(uint8_t) group_of;
    HY_BUFFER(hy_group_pair) listed;
    hy_long_buffer shares;
    hy_double_buffer constants, records;
    hy_kernel *share_listed, *share_walls, *record;

    double *table; /* Pinned. */
    int next_row;
};

static int atom_groups(const hy_system *system)
{
    return system->topology.groups[HY_GROUPS_ENERGY].count - system->hamiltonian.walls.count;
}

const char *hy_energy_groups_unsupported(const hy_system *system)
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
    int kind = HY_SHARE_COULOMB_14;

    if (parameters->kind == HY_F_LJC14_Q) {
        qq = p[0] * p[1] * p[2];
        lj = p + 3;
    } else if (parameters->kind == HY_F_LJC_PAIRS_NB) {
        qq = p[0] * p[1];
        lj = p + 2;
        kind = HY_SHARE_COULOMB;
    }
    return (hy_group_pair){.first = entry[1],
                           .second = entry[2],
                           .index =
                               hy_share_index(hy_atom_group(top, HY_GROUPS_ENERGY, entry[1]),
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
static hy_status upload_constants(hy_energy_groups *g, const uint8_t *group_of, hy_error *err)
{
    const hy_pair_model *model = g->from.model;
    double squares = 0;
    double *constants = NULL;

    HY_TRY(HY_NEW(&constants, g->count, err));
    for (int i = 0; i < model->atoms; i++)
        squares += (double)model->charge[i] * model->charge[i];
    for (int i = 0; i < model->atoms; i++) {
        double *own = constants + hy_share_index(group_of[i], group_of[i], 0);

        if (squares > 0)
            own[HY_SHARE_COULOMB] +=
                model->self_energy * model->charge[i] * model->charge[i] / squares;
        own[HY_SHARE_LJ] += hy_lj_pme_self_energy(model, i);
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
    const size_t values = (size_t)g->from.most_records * g->count;
    uint8_t *group_of = NULL;
    hy_status status = HY_NEW(&group_of, top->atom_count, err);

    for (int i = 0; i < top->atom_count && status == HY_OK; i++) {
        group_of[i] = (uint8_t)hy_atom_group(top, HY_GROUPS_ENERGY, i);
        if (group_of[i] >= g->atom_groups)
            status = hy_fail(err, HY_INVALID, "atom %d is in the energy group of a wall", i + 1);
    }
    if (status == HY_OK)
        status = HY_ALLOC_FROM(dev, &g->group_of, group_of, top->atom_count, err);
    if (status == HY_OK)
        status = upload_constants(g, group_of, err);
    free(group_of);
    HY_TRY(status);
    HY_TRY(upload_listed(g, system, err));
    HY_TRY(HY_ALLOC(dev, &g->shares, (size_t)g->count * HY_SUM_WORDS, err));
    HY_TRY(HY_ALLOC(dev, &g->records, values, err));
    HY_TRY(HY_NEW_PINNED(dev, &g->table, values, err));
    HY_TRY(hy_pairs_prepare_shares(g->from.pairs, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_share_listed", NULL, &g->share_listed, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_share_walls", NULL, &g->share_walls, err));
    return hy_kernel_get(dev, source, "hy_record_shares", NULL, &g->record, err);
}

hy_status hy_energy_groups_create(const hy_system *system, hy_group_sources sources,
                                  hy_energy_groups **out, hy_error *err)
{
    *out = NULL;
    if (atom_groups(system) <= 1)
        return HY_OK;
    HY_TRY(HY_NEW(out, 1, err));
    **out = (hy_energy_groups){
        .from = sources,
        .atom_groups = atom_groups(system),
        .count = hy_share_count(atom_groups(system) + system->hamiltonian.walls.count)};

    const hy_status status = set_up(*out, system, err);

    if (status != HY_OK) {
        hy_energy_groups_destroy(*out);
        *out = NULL;
    }
    return status;
}

void hy_energy_groups_destroy(hy_energy_groups *g)
{
    if (!g)
        return;
    HY_FREE(&g->group_of);
    HY_FREE(&g->listed);
    HY_FREE(&g->shares);
    HY_FREE(&g->constants);
    HY_FREE(&g->records);
    hy_pinned_free(g->from.atoms->dev, g->table);
    free(g);
}

hy_group_shares hy_energy_groups_shares(const hy_energy_groups *g)
{
    return g ? (hy_group_shares){g->group_of.mem, g->shares.mem} : (hy_group_shares){0};
}

void hy_energy_groups_measure(hy_energy_groups *g, hy_stream *stream)
{
    if (!g)
        return;

    const hy_atoms *a = g->from.atoms;

    hy_pairs_share(g->from.pairs, stream, g->group_of.mem, g->shares.mem);
    if (g->listed_count > 0)
        HY_LAUNCH(stream, g->share_listed, hy_grid_for(a->dev, g->listed_count, GROUP_SIZE),
                  HY_INT(g->listed_count), HY_BUF(g->listed), HY_BUF(a->box), HY_BUF(a->x),
                  HY_BUF(g->shares));
    if (g->from.wall_energies)
        HY_LAUNCH(stream, g->share_walls, hy_grid_for(a->dev, a->layout.atoms, GROUP_SIZE),
                  HY_INT(a->layout.atoms), HY_INT(g->atom_groups), HY_BUF(g->group_of),
                  HY_MEM(g->from.wall_energies), HY_BUF(g->shares));
    HY_LAUNCH(stream, g->record, hy_grid_for(a->dev, g->count, GROUP_SIZE), HY_INT(g->count),
              HY_BUF(g->constants), HY_MEM(g->from.progress), HY_BUF(g->shares),
              HY_BUF(g->records));
}

int hy_energy_groups_fetch(hy_energy_groups *g, hy_stream *stream, int records)
{
    if (!g || records == 0)
        return 0;

    const int row = g->next_row + records <= g->from.most_records ? g->next_row : 0;

    HY_DOWNLOAD_ASYNC(stream, &g->records, 0, g->table + (size_t)row * g->count,
                      (size_t)records * g->count);
    g->next_row = row + records;
    return row;
}

const double *hy_energy_groups_table(const hy_energy_groups *g)
{
    return g ? g->table : NULL;
}
