/* What the host and the kernel of ion swapping share. Lengths are in nm.
 *
 * Compartment A, or 0, lies between the centres of the split groups, and B beyond them. A molecule
 * is where its first atom is. The counts and the paths are laid out as in a checkpoint. */
#ifndef HY_MD_SWAP_TABLES_H
#define HY_MD_SWAP_TABLES_H

#include "md/domain/box.h"

/* The molecules of the solvent, or of one kind of ion. The solvent's come last. */
typedef struct {
    int32_t first_molecule, molecules;
    int32_t first_atom, size; /* In the list of all their atoms. */
} hy_species;

typedef struct {
    float radius, up, down;
} hy_swap_cylinder;

typedef struct {
    int32_t axis;
    int32_t kinds, ions; /* How many of each there are. */
    int32_t interval, averaged;
    float threshold;
    float bulk_offset[2];
    hy_swap_cylinder channel[2];
    int32_t split_end[2]; /* Of each split group, among the atoms of both. */
    int32_t module;
} hy_swap_settings;

/* The counts. For each compartment and kind there is a lambda sum: these, and the latest counts. */
enum { HY_LAMBDA_SUM_REQUESTED, HY_LAMBDA_SUM_INFLOW, HY_LAMBDA_SUM_PAST };

HY_INLINE int hy_tally_at(hy_swap_settings s, int compartment, int kind)
{
    return (compartment * s.kinds + kind) * (HY_LAMBDA_SUM_PAST + s.averaged);
}

/* The net number that went from A to B through each channel follow, and last the leaks. */
HY_INLINE int hy_flux_at(hy_swap_settings s, int channel, int kind)
{
    return hy_tally_at(s, 2, 0) + channel * s.kinds + kind;
}

HY_INLINE int hy_leaks_at(hy_swap_settings s)
{
    return hy_flux_at(s, 2, 0);
}

/* The paths. For each kind: the channel that each ion was last in, and then the compartment that
 * each came from. Both count from 1, and are 0 for none. */

/* What became of an ion since the count before. */
enum {
    HY_ION_STAYED,
    HY_ION_PASSED_CHANNEL_0,
    HY_ION_PASSED_CHANNEL_1,
    HY_ION_LEAKED_FROM_A,
    HY_ION_LEAKED_FROM_B,
    HY_ION_IN_BOTH_CHANNELS
};

/* A sample is floats: this head; the table's columns before and after any swaps; and what became
 * of each ion. */
enum { HY_SWAP_COUNTED, HY_SWAP_SWAPPED, HY_SWAP_SOLVENT_IN_A, HY_SWAP_SOLVENT_IN_B, HY_SWAP_HEAD };

/* The columns: for each compartment and kind the count, the mean's excess and the inflow; the two
 * centres; the fluxes; the leaks. */
HY_INLINE int hy_swap_columns(int kinds)
{
    return 8 * kinds + 3;
}

HY_INLINE int hy_swap_sample_size(hy_swap_settings s)
{
    return HY_SWAP_HEAD + 2 * hy_swap_columns(s.kinds) + s.ions;
}

HY_INLINE float hy_component(hy_vec3 v, int axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

typedef struct {
    int32_t compartment; /* -1 once the molecule has been swapped. */
    float from_bulk;     /* Its distance from the layer that swaps take molecules from. */
} hy_whereabouts;

HY_INLINE hy_whereabouts hy_locate_molecule(hy_swap_settings s, hy_box box, hy_vec3 centre_0,
                                            hy_vec3 centre_1, hy_vec3 x)
{
    const float length = hy_component(hy_v3(box.ax, box.by, box.cz), s.axis);
    const float a = hy_component(centre_0, s.axis), b = hy_component(centre_1, s.axis);
    const float gap = hy_abs(a - b);
    const float above = hy_component(x, s.axis) - hy_min(a, b);
    const float height = above - length * hy_floor(above / length);
    const bool between = height < gap;
    const float half_width = 0.5f * (between ? gap : length - gap);
    const float from_middle = height - (between ? 0.0f : gap) - half_width;
    const float offset = between ? s.bulk_offset[0] : s.bulk_offset[1];
    const hy_whereabouts found = {between ? 0 : 1, hy_abs(from_middle - offset * half_width)};

    return found;
}

#endif
