#include "md/alchemy/partners.h"

#include "base/alloc.h"
#include "md/alchemy/pair_model.h"
#include "md/forces/pairs/group_energies.h"

enum { GROUP = 64 };

static bool is_perturbed(const hy_system *system, int atom)
{
    return hy_is_perturbed(system, hy_topology_atom(&system->topology, atom).atom);
}

static int group_index_of(const hy_system *system, const hy_partners *pair)
{
    return hy_group_energy_index(hy_atom_group(&system->topology, HY_GROUPS_ENERGY, pair->atom[0]),
                                 hy_atom_group(&system->topology, HY_GROUPS_ENERGY, pair->atom[1]),
                                 pair->excluded ? HY_GROUP_COULOMB : HY_GROUP_COULOMB_14);
}

/* Each of these two returns the new count, and writes the pairs unless `to` is NULL. */
static int add_excluded(const hy_alchemy_context *c, hy_partners *to, int count)
{
    const hy_pair_model *model = c->model;

    for (int i = 0; i < model->atoms; i++) {
        const int end = is_perturbed(c->system, i) ? model->first_excluded[i + 1] : 0;

        for (int e = model->first_excluded[i]; e < end; e++) {
            const int j = model->excluded[e];
            hy_partners pair = {.atom = {i, j}, .excluded = true};
            bool screened = false;

            for (int s = 0; s < 2; s++) {
                const hy_pair_model *m = &model[s];

                pair.ends.qq[s] = m->potential.coulomb_factor * m->charge[i] * m->charge[j];
                pair.ends.grid[s] = m->lj_grid ? m->lj_grid[m->type[i] * m->types + m->type[j]] : 0;
                screened |= pair.ends.qq[s] != 0 || pair.ends.grid[s] != 0;
            }
            if (!screened || (j < i && is_perturbed(c->system, j)))
                continue;
            if (to)
                to[count] = pair;
            count++;
        }
    }
    return count;
}

static int add_listed(const hy_listing listed[2], hy_partners *to, int count)
{
    for (int i = 0; i < listed->count; i++) {
        const hy_listed *entry = &listed->entries[i];
        hy_partners pair = {.atom = {entry->atom[0], entry->atom[1]}};

        if (entry->potential != HY_POTENTIAL_PAIR)
            continue;
        for (int s = 0; s < 2; s++) {
            const float *p = listed[s].entries[i].parameter;

            pair.ends.lj[s] = hy_force_coefficients((const double[]){p[0], p[1]});
            pair.ends.qq[s] = p[2];
        }
        if (to)
            to[count] = pair;
        count++;
    }
    return count;
}

hy_status hy_partners_init(hy_partner_list *list, const hy_alchemy_context *context,
                           const hy_listing listed[2], bool with_excluded, hy_error *err)
{
    hy_device *dev = context->atoms->dev;
    hy_partners *pairs = NULL;

    list->context = context;
    list->cores = hy_soft_cores_of(context->system);
    list->count =
        add_listed(listed, NULL, 0) + (with_excluded ? add_excluded(context, NULL, 0) : 0);
    if (list->count == 0)
        return HY_OK;
    HY_TRY(HY_NEW(&pairs, list->count, err));

    const int listed_count = add_listed(listed, pairs, 0);

    if (with_excluded)
        add_excluded(context, pairs, listed_count);
    for (int i = 0; i < list->count; i++)
        pairs[i].group_index = group_index_of(context->system, &pairs[i]);

    const hy_status status = HY_ALLOC_FROM(dev, &list->pairs, pairs, list->count, err);

    free(pairs);
    HY_TRY(status);
    return hy_get_pair_kernel(dev, &context->model[0].potential, "hy_partner_forces", &list->forces,
                              err);
}

void hy_partners_release(hy_partner_list *list)
{
    HY_FREE(&list->pairs);
}

void hy_partners_compute(hy_partner_list *list, hy_stream *stream, hy_alchemy_job job)
{
    const hy_alchemy_context *c = list->context;

    if (list->count == 0)
        return;

    const hy_atoms *a = c->atoms;

    HY_LAUNCH(stream, list->forces, hy_for_each_view(hy_grid_for(a->dev, list->count, GROUP), job),
              HY_JOB_ARGS(c, job), HY_VAL(c->model[0].potential), HY_VAL(list->cores),
              HY_INT(list->count), HY_VAL(a->layout), HY_BUF(list->pairs), HY_BUF(a->box),
              HY_BUF(a->x), HY_BUF(a->wide_force), HY_BUF(a->sums), HY_BUF(c->lambda_sums),
              HY_MEM(c->groups.energies));
}
