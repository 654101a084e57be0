#include "md/alchemy/partners.h"

#include "base/alloc.h"
#include "md/alchemy/pair_model.h"

enum { GROUP = 64 };

static bool is_perturbed(const hy_tpr *tpr, int atom)
{
    return hy_is_perturbed(&tpr->mdp, hy_topology_atom(&tpr->topology, atom).atom);
}

/* Each of these two returns the new count, and writes the pairs unless `to` is NULL. */
static int add_excluded(const hy_alchemy_context *c, hy_partners *to, int count)
{
    const hy_pair_model *model = c->model;

    for (int i = 0; i < model->atoms; i++) {
        const int end = is_perturbed(c->tpr, i) ? model->first_excluded[i + 1] : 0;

        for (int e = model->first_excluded[i]; e < end; e++) {
            const int j = model->excluded[e];
            hy_partners pair = {.atom = {i, j}, .excluded = true};

            for (int s = 0; s < 2; s++)
                pair.ends.qq[s] =
                    model->potential.coulomb_factor * model[s].charge[i] * model[s].charge[j];
            if ((j < i && is_perturbed(c->tpr, j)) ||
                (pair.ends.qq[0] == 0 && pair.ends.qq[1] == 0))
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
                           const hy_listing listed[2], hy_error *err)
{
    hy_device *dev = context->atoms->dev;
    hy_partners *pairs = NULL;

    list->context = context;
    list->cores = hy_soft_cores_of(&context->tpr->mdp);
    list->count = add_excluded(context, NULL, add_listed(listed, NULL, 0));
    if (list->count == 0)
        return HY_OK;
    HY_TRY(HY_NEW(&pairs, list->count, err));
    add_excluded(context, pairs, add_listed(listed, pairs, 0));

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
    const hy_atoms *a = c->atoms;

    if (list->count > 0)
        HY_LAUNCH(stream, list->forces,
                  hy_for_each_view(hy_grid_for(a->dev, list->count, GROUP), job),
                  HY_JOB_ARGS(c, job), HY_VAL(c->model[0].potential), HY_VAL(list->cores),
                  HY_FLOAT((float)c->model[0].ewald_beta), HY_INT(list->count), HY_VAL(a->layout),
                  HY_BUF(list->pairs), HY_BUF(a->box), HY_BUF(a->x), HY_BUF(a->wide_force),
                  HY_BUF(a->sums), HY_BUF(c->tallies));
}
