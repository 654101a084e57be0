/* The settings of a density-guided simulation, from the two trees that end a .tpr. */
#include "formats/lines.h"
#include "formats/tpr_parts.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

static int choice(hy_decoder *in, const hy_tree_leaf *leaf, const char *(*name)(int))
{
    for (int value = 0; leaf->text && name(value); value++)
        if (strcasecmp(leaf->text, name(value)) == 0)
            return value;
    hy_damaged(in, HY_TPR_DENSITY_MODULE "-%s has an unknown value", leaf->path[2]);
    return 0;
}

/* They are kept as text, which may be empty. */
static void get_numbers(hy_decoder *in, const hy_tree_leaf *leaf, double *values, int count)
{
    float numbers[9];
    const int found = leaf->text ? hy_parse_numbers(leaf->text, numbers, count) : -1;

    if (found != 0 && found != count)
        hy_damaged(in, HY_TPR_DENSITY_MODULE "-%s is not %d numbers", leaf->path[2], count);
    for (int i = 0; i < found; i++)
        values[i] = numbers[i];
}

static void set_option(hy_decoder *in, const hy_tree_leaf *leaf, hy_density_options *to)
{
    const char *option = leaf->path[2];

    if (strcmp(option, "similarity-measure") == 0)
        to->measure = choice(in, leaf, hy_density_measure_name);
    else if (strcmp(option, "atom-spreading-weight") == 0)
        to->weight = choice(in, leaf, hy_density_weight_name);
    else if (strcmp(option, "force-constant") == 0)
        to->force_constant = leaf->number;
    else if (strcmp(option, "gaussian-transform-spreading-width") == 0)
        to->width = leaf->number;
    else if (strcmp(option, "gaussian-transform-spreading-range-in-multiples-of-width") == 0)
        to->range = leaf->number;
    else if (strcmp(option, "reference-density-filename") == 0 && leaf->text)
        to->map_file = leaf->text;
    else if (strcmp(option, "nst") == 0 && leaf->number <= INT_MAX)
        to->interval = leaf->number > 1 ? (int)leaf->number : 1;
    else if (strcmp(option, "normalize-densities") == 0)
        to->normalise = leaf->number != 0;
    else if (strcmp(option, "adaptive-force-scaling") == 0)
        to->adaptive = leaf->number != 0;
    else if (strcmp(option, "adaptive-force-scaling-time-constant") == 0)
        to->adaptation_time = leaf->number;
    else if (strcmp(option, "shift-vector") == 0)
        get_numbers(in, leaf, to->shift, 3);
    else if (strcmp(option, "transformation-matrix") == 0)
        get_numbers(in, leaf, to->matrix, 9);
    else if (strcmp(option, "active") != 0 && strcmp(option, "group") != 0)
        hy_refuse(in, HY_UNSUPPORTED, HY_TPR_DENSITY_MODULE "-%.80s is not supported", option);
}

/* Only counts the atoms while there is no room for them. */
static void add_atom(hy_decoder *in, const hy_tree_leaf *leaf, void *context)
{
    hy_density_options *to = context;

    if (leaf->depth != 2 || strcmp(leaf->path[0], HY_TPR_DENSITY_MODULE "-group") != 0)
        return;
    if (!(leaf->number >= 0 && leaf->number <= INT_MAX))
        hy_damaged(in, "the group of the density has atom %g", leaf->number);
    else if (to->atoms)
        to->atoms[to->atom_count] = (int)leaf->number;
    to->atom_count++;
}

void hy_tpr_get_density(hy_decoder *in, hy_tpr *tpr)
{
    hy_density_options *to = &tpr->mdp.density;
    const size_t start = in->at;

    *to = (hy_density_options){.active = true, .matrix = {1, 0, 0, 0, 1, 0, 0, 0, 1}};
    for (const hy_module_setting *s = tpr->module_settings; s; s = s->next)
        if (s->leaf.depth == 3 && strcmp(s->leaf.path[1], HY_TPR_DENSITY_MODULE) == 0)
            set_option(in, &s->leaf, to);
    hy_walk_tree(in, add_atom, to);
    if (!HY_MAKE(in, &to->atoms, to->atom_count))
        return;
    to->atom_count = 0;
    in->at = start;
    hy_walk_tree(in, add_atom, to);
    in->at = start;
}
