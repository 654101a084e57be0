/* The tables that the kernels of alchemy_pairs.cl read. */
#ifndef HY_MD_ALCHEMY_PAIR_TABLES_H
#define HY_MD_ALCHEMY_PAIR_TABLES_H

#include "md/alchemy/soft_core.h"

/* A perturbed atom. Its exclusions are entries first to end - 1 of hy_pair_model.excluded. */
typedef struct {
    int32_t atom;
    int32_t first, end;
    int32_t lowest, highest; /* Among those atoms and itself. */
} hy_perturbed_row;

/* A row's neighbours are dealt to `parts` work-items, a power of two: columns of cells to its
 * subgroups, and a column's slots to the lanes. Each has room for `room`. Entries are
 * [row][room][parts]: an atom, and above it its periodic image. */
typedef struct {
    int32_t parts, room;
    int32_t types;
} hy_row_shape;

enum { HY_IMAGE_SHIFT = 25 };

/* A 1-4 pair, or one that is excluded, with a perturbed atom or parameter. */
typedef struct {
    hy_pair_ends ends;
    int32_t atom[2];
    int32_t excluded;
    int32_t group_index; /* Of its Coulomb energy, among those between energy groups. */
} hy_partners;

#endif
