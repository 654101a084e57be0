/* The spatial order of the atoms.
 *
 * The brick [0, ax] x [0, by] x [0, cz] is cut into columns along z, and each column into bins.
 * A column's atoms take consecutive slots, by rising z, and fillers pad it to whole clusters.
 * Column (cx, cy) has the index cx * columns_y + cy, and columns follow one another in that order.
 * cell_start[column * (bins + 1) + bin] is the first slot of a bin; the entry after the last bin is
 * the slot after the column's last atom. Slots past the last column hold fillers too.
 */
#ifndef HY_MD_CELLS_H
#define HY_MD_CELLS_H

#include "md/domain/box.h"

typedef struct {
    int32_t columns_x, columns_y, bins;
    int32_t cluster;            /* Slots in a cluster; a power of two. */
    int32_t first_own, end_own; /* The columns whose pairs are listed here; see domain.h. */
} hy_cells;

/* A filler has no charge, type 0 and atom -1, and lies at this x, y and z. */
#define HY_FILLER_POSITION (-1e5f)

HY_INLINE hy_float4 hy_filler(void)
{
    return hy_make_float4(HY_FILLER_POSITION, HY_FILLER_POSITION, HY_FILLER_POSITION, 0);
}

/* The same stands in x for a guest's place that is empty. */
HY_INLINE bool hy_is_filler(hy_float4 x)
{
    return x.x == HY_FILLER_POSITION;
}

/* Which of `cells` equal parts of an edge holds a fraction of it; the nearest, if none does. */
HY_INLINE int hy_cell_of(float fraction, int cells)
{
    return (int)hy_min(hy_max(fraction * (float)cells, 0.0f), (float)(cells - 1));
}

HY_INLINE int hy_column_of(hy_cells cells, hy_box box, hy_vec3 x)
{
    return hy_cell_of(x.x * box.inv_ax, cells.columns_x) * cells.columns_y +
           hy_cell_of(x.y * box.inv_by, cells.columns_y);
}

HY_INLINE bool hy_owns_column(hy_cells cells, int column)
{
    return column >= cells.first_own && column < cells.end_own;
}

/* The first slot of the own columns, and the one after their last atom. */
HY_INLINE hy_int2 hy_own_slots(hy_cells cells, HY_GLOBAL const int32_t *cell_start)
{
    if (cells.first_own == cells.end_own)
        return hy_make_int2(0, 0);
    return hy_make_int2(cell_start[cells.first_own * (cells.bins + 1)],
                        cell_start[cells.end_own * (cells.bins + 1) - 1]);
}

/* How far rounding may have put an atom outside its column or its bin, and more; nm. */
HY_INLINE float hy_cell_slack(hy_box box)
{
    return 2e-6f * (box.ax + box.by + box.cz);
}

/* How far the pair lists that go with an order reach, in nm. */
typedef struct {
    float coulomb, lj;
    float perturbed; /* For the pairs of atoms that free energy perturbs; the longest. */
} hy_list_radii;

enum { HY_SCAN_GROUP = 256 }; /* Work-items that add up the columns' sizes. */

#endif
