/* The settings of GROMACS's modules, which end a .tpr. A tree holds them as SECTION/MODULE/OPTION,
 * for every module, in use or not. */
#include "formats/tpr_parts.h"
#include "formats/tree.h"

#include <stdio.h>
#include <string.h>

typedef struct modules {
    hy_mdp *mdp;
    hy_module_setting *first, *last;
    const char *current; /* The module whose options are being read. */
    bool has_switch;     /* Whether one of them has said if it is in use. */
} modules;

static bool same(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static void note(hy_decoder *in, hy_mdp *mdp, const char *module, const char *option)
{
    enum { LENGTH = 128 };
    char *name;

    if (!HY_MAKE(in, &name, LENGTH))
        return;
    (void)snprintf(name, LENGTH, "%.60s%s%.60s", module, *option ? "-" : "", option);
    hy_tpr_note_method(in, mdp, name);
}

/* Whether it is one of the values electric-field/AXIS/NAME. */
static bool set_electric_field(hy_mdp *mdp, const hy_tree_leaf *leaf)
{
    const char *axis = leaf->depth == 4 ? leaf->path[2] : "";

    if (leaf->text || axis[0] < 'x' || axis[0] > 'z' || axis[1] != '\0')
        return false;
    hy_electric_field *field = &mdp->electric_field[axis[0] - 'x'];
    const char *name = leaf->path[3];

    if (same(name, "E0"))
        field->e0 = leaf->number;
    else if (same(name, "omega"))
        field->omega = leaf->number;
    else if (same(name, "t0"))
        field->t0 = leaf->number;
    else if (same(name, "sigma"))
        field->sigma = leaf->number;
    else
        return false;
    return true;
}

/* A module that does not say that it is off is taken to be on. */
static void end_module(hy_decoder *in, const modules *seen)
{
    if (seen->current && !seen->has_switch)
        note(in, seen->mdp, seen->current, "");
}

static void keep_setting(hy_decoder *in, const hy_tree_leaf *leaf, modules *seen)
{
    hy_module_setting *setting;

    if (!HY_MAKE(in, &setting, 1))
        return;
    setting->leaf = *leaf;
    *(seen->last ? &seen->last->next : &seen->first) = setting;
    seen->last = setting;
}

static void visit_option(hy_decoder *in, const hy_tree_leaf *leaf, void *context)
{
    modules *seen = context;
    const char *module = leaf->path[leaf->depth >= 2 ? 1 : 0];
    const char *option = leaf->depth == 3 ? leaf->path[2] : "";

    keep_setting(in, leaf, seen);
    if (same(module, "electric-field") && set_electric_field(seen->mdp, leaf))
        return;
    if (module != seen->current) {
        end_module(in, seen);
        seen->current = module;
        seen->has_switch = false;
    }
    if (same(option, "active") || (same(module, "fmm") && same(option, "backend"))) {
        seen->has_switch = true;
        if (same(module, HY_TPR_DENSITY_MODULE) && !leaf->text)
            seen->mdp->density.active = leaf->number != 0;
        else if (leaf->text ? !same(leaf->text, "inactive") : leaf->number != 0)
            note(in, seen->mdp, module, option);
    }
}

void hy_tpr_get_modules(hy_decoder *in, hy_tpr *tpr)
{
    modules seen = {.mdp = &tpr->mdp};

    in->part = "the module settings";
    hy_walk_tree(in, visit_option, &seen);
    end_module(in, &seen);
    tpr->module_settings = seen.first;
    /* A second tree holds what grompp prepared for the modules in use. */
    if (tpr->mdp.density.active)
        hy_tpr_get_density(in, tpr);
    if (tpr->version >= HY_TPR_INTERNAL_TREE)
        hy_walk_tree(in, NULL, NULL);
}

/* Before GROMACS 2018 each axis has a list of amplitudes in space and one in time, each with phases
 * that were never used. The first in space is E0. In time there is omega, or omega, t0 and sigma.
 */
void hy_tpr_get_old_electric_field(hy_decoder *in, hy_mdp *mdp)
{
    for (hy_electric_field *field = mdp->electric_field; field < mdp->electric_field + 3; field++) {
        const size_t in_space = (size_t)hy_get_count(in, 8);
        const size_t in_time = (size_t)hy_get_count(in, 8);
        const double *space = hy_get_new_reals(in, 2 * in_space);
        const double *time = hy_get_new_reals(in, 2 * in_time);

        if (!hy_decoding(in) || in_space == 0)
            continue;
        *field = (hy_electric_field){.e0 = space[0], .omega = in_time > 0 ? time[0] : 0};
        if (in_time == 3) {
            field->t0 = time[1];
            field->sigma = time[2];
        }
    }
}
