/* The settings of enforced rotation and ion swapping among a .tpr's run parameters. */
#include "formats/tpr_parts.h"

#include <limits.h>

static void get_rotation_group(hy_decoder *in, hy_rotation_group *group)
{
    group->type = hy_tpr_get_choice(in, hy_rotation_type_name, "rot-type");
    group->mass_weighted = hy_get_int(in) != 0;
    group->atom_count = hy_get_count(in, 4 + 3 * hy_real_size(in));
    group->atoms = hy_get_new_indices(in, (size_t)group->atom_count, INT_MAX, "an atom");
    hy_get_new_vectors(in, &group->reference, (size_t)group->atom_count);
    hy_get_reals(in, group->axis, 3);
    hy_get_reals(in, group->pivot, 3);
    group->rate = hy_get_real(in);
    group->k = hy_get_real(in);
    group->slab_distance = hy_get_real(in);
    group->least_gaussian = hy_get_real(in);
    group->epsilon = hy_get_real(in);
    group->fit = hy_tpr_get_choice(in, hy_rotation_fit_name, "rot-fit-method");
    group->scan_count = hy_get_int(in);
    group->scan_step = hy_get_real(in);
}

void hy_tpr_get_rotation(hy_decoder *in, hy_rotation_options *rotation)
{
    const int count = hy_get_count(in, 20 + 12 * hy_real_size(in));

    rotation->interval = hy_get_int(in);
    rotation->slab_interval = hy_get_int(in);
    if (!HY_MAKE(in, &rotation->groups, (size_t)count))
        return;
    rotation->group_count = count;
    for (int g = 0; g < count; g++)
        get_rotation_group(in, &rotation->groups[g]);
}

static void get_swap_groups(hy_decoder *in, hy_swap_options *swap)
{
    const int count = hy_get_count(in, 16);

    if (!HY_MAKE(in, &swap->groups, (size_t)count))
        return;
    swap->group_count = count;
    for (hy_swap_group *g = swap->groups; g < swap->groups + count; g++) {
        g->name = hy_get_long_string(in);
        g->atom_count = hy_get_count(in, 4);
        g->atoms = hy_get_new_indices(in, (size_t)g->atom_count, INT_MAX, "an atom");
        g->requested[0] = hy_get_int(in);
        g->requested[1] = hy_get_int(in);
    }
}

static void skip_old_swap(hy_decoder *in, int version)
{
    size_t atoms = 0; /* Of the ions, the solvent and the two channels. */

    for (int group = 0; group < 4; group++) {
        atoms += (size_t)hy_get_count(in, 4);
        hy_skip(in, group >= 2, hy_byte_size(in));
    }
    hy_skip(in, atoms + 6, 4); /* They come later, as do two intervals and four counts. */
    hy_skip(in, version >= HY_TPR_SWAP_OFFSETS ? 9 : 7, hy_real_size(in));
}

void hy_tpr_get_swap(hy_decoder *in, int version, hy_mdp *mdp)
{
    const hy_swapcoords axis = hy_tpr_get_choice(in, hy_swapcoords_name, "swapcoords");
    hy_swap_options *swap = &mdp->swap;

    if (axis == HY_SWAP_NO)
        return;
    if (version < HY_TPR_SWAP_GROUPS) {
        hy_tpr_note_method(in, mdp, "swapcoords in a run input from before GROMACS 2016");
        skip_old_swap(in, version);
        return;
    }
    swap->axis = axis;
    get_swap_groups(in, swap);
    for (int c = 0; c < HY_SWAP_SPLIT_GROUPS; c++)
        swap->mass_weighted[c] = hy_get_bool(in);
    swap->interval = hy_get_int(in);
    swap->averaged = hy_get_int(in);
    swap->threshold = hy_get_real(in);
    for (hy_swap_channel *c = swap->channels; c < swap->channels + HY_SWAP_SPLIT_GROUPS; c++) {
        c->radius = hy_get_real(in);
        c->up = hy_get_real(in);
        c->down = hy_get_real(in);
    }
    hy_get_reals(in, swap->bulk_offset, 2);
}
