/* The settings of GROMACS's modules, which end a .tpr. A tree holds them as SECTION/MODULE/OPTION,
 * for every module, in use or not. */
#include "formats/tpr_parts.h"
#include "formats/tree.h"

#include <stdio.h>
#include <string.h>

typedef struct modules {
    hy_mdp *mdp;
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

static void visit_option(hy_decoder *in, const hy_tree_leaf *leaf, void *context)
{
    modules *seen = context;
    const char *module = leaf->path[leaf->depth >= 2 ? 1 : 0];
    const char *option = leaf->depth == 3 ? leaf->path[2] : "";

    if (same(module, "electric-field") && set_electric_field(seen->mdp, leaf))
        return;
    if (module != seen->current) {
        end_module(in, seen);
        seen->current = module;
        seen->has_switch = false;
    }
    if (same(option, "active") || (same(module, "fmm") && same(option, "backend"))) {
        seen->has_switch = true;
        if (leaf->text ? !same(leaf->text, "inactive") : leaf->number != 0)
            note(in, seen->mdp, module, option);
    }
}

void hy_tpr_get_modules(hy_decoder *in, int version, hy_mdp *mdp)
{
    modules seen = {.mdp = mdp};

    in->part = "the module settings";
    hy_walk_tree(in, visit_option, &seen);
    end_module(in, &seen);
    /* A second tree holds what grompp prepared for the modules in use. */
    if (version >= HY_TPR_INTERNAL_TREE)
        hy_walk_tree(in, NULL, NULL);
}
