/* The pull settings of a .tpr. Before GROMACS 5.1, all coordinates share one type and geometry. In
 * 4.6 there are no coordinates as such: each group is pulled against group 0. */
#include "formats/tpr_parts.h"

static void get_pull_group(hy_decoder *in, int atom_count, hy_pull_group *group)
{
    group->atom_count = hy_get_count(in, 4);
    group->atoms = hy_get_new_indices(in, (size_t)group->atom_count, atom_count, "a pulled atom");
    const int weight_count = hy_get_count(in, 4);

    if (weight_count != 0 && weight_count != group->atom_count)
        hy_damaged(in, "%d pulled atoms have %d weights", group->atom_count, weight_count);
    if (weight_count != 0)
        group->weights = hy_get_new_reals(in, (size_t)weight_count);
    group->pbcatom = hy_get_int(in);
    if (group->pbcatom < -1 || group->pbcatom >= atom_count)
        hy_damaged(in, "a pull group's pbcatom is %d", group->pbcatom);
}

static int groups_in_geometry(hy_pull_geometry geometry)
{
    switch (geometry) {
    case HY_PULL_TRANSFORMATION:
        return 0;
    case HY_PULL_DIRECTION_RELATIVE:
    case HY_PULL_ANGLE:
        return 4;
    case HY_PULL_DIHEDRAL:
        return 6;
    default:
        return 2;
    }
}

static void get_dimensions(hy_decoder *in, hy_pull_coord *coord)
{
    for (int d = 0; d < 3; d++)
        coord->dim[d] = hy_get_int(in) != 0;
}

static void get_geometry(hy_decoder *in, hy_pull_coord *coord)
{
    coord->geometry = hy_tpr_get_choice(in, hy_pull_geometry_name, "pull-coord-geometry");
}

/* The geometry that all coordinates share in a file from before GROMACS 5.1. */
static void get_shared_geometry(hy_decoder *in, hy_tpr *tpr, hy_pull_coord *coord)
{
    enum { POSITION = 3 }; /* In GROMACS 4.6 only, where it comes before direction-periodic. */

    get_geometry(in, coord);
    if (tpr->version < HY_TPR_PULL_COORDINATES && (int)coord->geometry >= POSITION) {
        if ((int)coord->geometry == POSITION)
            hy_tpr_note_method(in, &tpr->mdp, "pull-geometry = position");
        coord->geometry--;
    }
    if (coord->geometry > HY_PULL_DIRECTION_PERIODIC)
        hy_damaged(in, "pull-geometry has an unknown value");
    get_dimensions(in, coord);
    hy_skip(in, 1, hy_real_size(in)); /* The cylinder's inner radius */
}

static void get_groups_of_coord(hy_decoder *in, int group_count, int first, hy_pull_coord *coord)
{
    for (int i = first; i < coord->group_count; i++)
        coord->groups[i] = hy_get_index(in, group_count, "a pull group");
}

/* What the coordinate measures, and what kind of potential acts on it. */
static void get_definition(hy_decoder *in, int version, int group_count, hy_pull_coord *coord)
{
    const bool counts_groups = version >= HY_TPR_PULL_GROUP_COUNT;

    if (!counts_groups)
        get_groups_of_coord(in, group_count, 0, coord);
    if (version < HY_TPR_PULL_OWN_GEOMETRY)
        return;
    coord->type = hy_tpr_get_choice(in, hy_pull_type_name, "pull-coord-type");
    if (coord->type == HY_PULL_EXTERNAL_POTENTIAL)
        coord->potential_provider = hy_get_long_string(in);
    get_geometry(in, coord);
    coord->group_count = counts_groups
                             ? hy_get_index(in, HY_PULL_MAX_GROUPS + 1, "a count of pull groups")
                             : groups_in_geometry(coord->geometry);
    if (coord->group_count < groups_in_geometry(coord->geometry))
        hy_damaged(in, "pull geometry %s has %d groups", hy_pull_geometry_name(coord->geometry),
                   coord->group_count);
    get_groups_of_coord(in, group_count, counts_groups ? 0 : 2, coord);
    get_dimensions(in, coord);
    if (version >= HY_TPR_PULL_EXPRESSION)
        coord->expression = hy_get_long_string(in);
}

static void get_pull_coord(hy_decoder *in, int version, int group_count, hy_pull_coord *coord)
{
    const bool is_group = version < HY_TPR_PULL_COORDINATES;

    if (!is_group) {
        get_definition(in, version, group_count, coord);
        hy_get_reals(in, coord->origin, 3);
    }
    hy_get_reals(in, coord->vec, 3);
    coord->start = version >= HY_TPR_PULL_OWN_GEOMETRY && hy_get_bool(in);
    coord->init = hy_get_real(in);
    if (is_group)
        hy_skip(in, 2, hy_real_size(in)); /* init is a vector, for the geometry "position". */
    coord->rate = hy_get_real(in);
    coord->k = hy_get_real(in);
    coord->k_b = hy_get_real(in);
}

static void get_output_options(hy_decoder *in, int version, hy_pull_options *pull)
{
    pull->print_com = version >= HY_TPR_PULL_COORDINATES && hy_get_bool(in);
    if (version >= HY_TPR_PULL_OWN_GEOMETRY && version < HY_TPR_ONE_PRINT_COM)
        hy_skip(in, 1, 4); /* pull-print-com2 */
    pull->print_ref_value = version >= HY_TPR_PULL_OWN_GEOMETRY && hy_get_bool(in);
    pull->print_components = version < HY_TPR_PULL_OWN_GEOMETRY || hy_get_bool(in);
    pull->nstxout = hy_get_int(in);
    pull->nstfout = hy_get_int(in);
}

/* In these two, `shared` holds what is not stored for each coordinate. */
static void get_groups_and_coords(hy_decoder *in, hy_tpr *tpr, const hy_pull_coord *shared)
{
    hy_pull_options *pull = &tpr->mdp.pulling;

    for (int i = 0; i < pull->group_count; i++)
        get_pull_group(in, tpr->topology.atom_count, &pull->groups[i]);
    for (int i = 0; i < pull->coord_count; i++) {
        pull->coords[i] = *shared;
        get_pull_coord(in, tpr->version, pull->group_count, &pull->coords[i]);
    }
}

/* The first group of GROMACS 4.6 is the reference. If it has atoms it becomes group 1, as group 0
 * is now always the absolute reference. */
static void get_pulled_groups(hy_decoder *in, hy_tpr *tpr, const hy_pull_coord *shared)
{
    hy_pull_options *pull = &tpr->mdp.pulling;
    hy_pull_coord unused = *shared;

    get_pull_group(in, tpr->topology.atom_count, &pull->groups[1]);
    get_pull_coord(in, tpr->version, pull->group_count, &unused);
    const int reference = pull->groups[1].atom_count > 0;

    pull->groups[0].pbcatom = -1;
    pull->print_com = reference;
    pull->group_count = reference + 1 + pull->coord_count;
    for (int i = 0; i < pull->coord_count; i++) {
        hy_pull_coord *coord = &pull->coords[i];

        *coord = *shared;
        coord->groups[0] = reference;
        coord->groups[1] = reference + 1 + i;
        get_pull_group(in, tpr->topology.atom_count, &pull->groups[coord->groups[1]]);
        get_pull_coord(in, tpr->version, pull->group_count, coord);
    }
}

void hy_tpr_get_pull(hy_decoder *in, hy_tpr *tpr)
{
    const int version = tpr->version;
    hy_pull_options *pull = &tpr->mdp.pulling;
    hy_pull_coord shared = {.potential_provider = "", .expression = "", .group_count = 2};

    if (version >= HY_TPR_PULL_OWN_GEOMETRY) {
        tpr->mdp.pull = hy_get_bool(in);
    } else {
        const int choice = hy_get_index(in, HY_PULL_FLAT_BOTTOM + 1, "pull"); /* 0 is "no". */

        tpr->mdp.pull = choice > 0;
        shared.type = choice - tpr->mdp.pull;
    }
    if (!tpr->mdp.pull)
        return;
    if (version >= HY_TPR_PULL_COORDINATES)
        pull->group_count = hy_get_count(in, 12);
    pull->coord_count = hy_get_count(in, 48);
    if (version < HY_TPR_PULL_COORDINATES)
        pull->group_count = pull->coord_count + 2; /* At most */
    if (version < HY_TPR_PULL_OWN_GEOMETRY)
        get_shared_geometry(in, tpr, &shared);
    pull->cylinder_r = hy_get_real(in);
    pull->constr_tol = hy_get_real(in);
    get_output_options(in, version, pull);
    pull->pbc_ref_prev_step_com = version >= HY_TPR_PULL_PREVIOUS_COM && hy_get_bool(in);
    if (!HY_MAKE(in, &pull->groups, (size_t)pull->group_count) ||
        !HY_MAKE(in, &pull->coords, (size_t)pull->coord_count))
        return;
    if (version >= HY_TPR_PULL_COORDINATES)
        get_groups_and_coords(in, tpr, &shared);
    else
        get_pulled_groups(in, tpr, &shared);
    if (version >= HY_TPR_PULL_AVERAGES) {
        pull->xout_average = hy_get_bool(in);
        pull->fout_average = hy_get_bool(in);
    }
}
