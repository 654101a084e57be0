/* Puts the atoms in the box and in spatial order (md/domain/cells.h): a counting sort by cell, then
 * by z and index within each cell, so that the order depends on the positions alone.
 *
 * Layout: cell_count and local_start as cell_start; the counts are zero between sorts. arrival is
 *         [atoms], column_start [columns], unsorted [slots].
 * Launch: in the order below; any grid, in whole subgroups, unless stated.
 */
#include "md/domain/box.h"
#include "md/domain/cells.h"
#include "md/domain/forces.h"
#include "md/domain/scan.h"

HY_INLINE int cell_of(hy_cells cells, hy_box box, hy_vec3 x)
{
    return hy_column_of(cells, box, x) * (cells.bins + 1) +
           hy_cell_of(x.z * box.inv_cz, cells.bins);
}

HY_KERNEL void hy_sort_count(hy_layout layout, hy_cells cells, HY_GLOBAL const hy_box *box_now,
                             HY_GLOBAL hy_float4 *x, HY_GLOBAL int32_t *cell_count,
                             HY_GLOBAL int32_t *arrival)
{
    hy_await_previous();
    hy_admit_next();

    const hy_box box = *box_now;

    HY_FOR_EACH(atom, hy_local_count(layout)) {
        const hy_float4 old = x[atom];
        /* A domain's halo has wrapped them. */
        const hy_vec3 inside = layout.guests > 0 ? hy_xyz(old) : hy_wrap(box, hy_xyz(old));

        if (hy_is_filler(old))
            continue;
        x[atom] = hy_with_w(inside, old.w);
        arrival[atom] = hy_atomic_add_int(cell_count + cell_of(cells, box, inside), 1);
    }
}

/* Finds where each bin starts within its column, and the column's size; resets the counts.
 * Launch: a group of one subgroup for each column, or fewer. */
HY_KERNEL void hy_sort_scan_bins(hy_cells cells, HY_GLOBAL int32_t *cell_count,
                                 HY_GLOBAL int32_t *local_start, HY_GLOBAL int32_t *column_start)
{
    hy_await_previous();
    hy_admit_next();

    HY_SUBGROUP(sg);

    for (int column = hy_group_id(); column < cells.columns_x * cells.columns_y;
         column += hy_group_count()) {
        const int first = column * (cells.bins + 1);
        int total = 0;

        for (int base = 0; base <= cells.bins; base += HY_LANES) {
            const int bin = base + hy_lane();
            const int count = bin < cells.bins ? cell_count[first + bin] : 0;
            const int sum = hy_running_sum(sg, count);

            if (bin <= cells.bins) {
                local_start[first + bin] = total + sum - count;
                cell_count[first + bin] = 0;
            }
            total += hy_shuffle_int(sg, sum, HY_LANES - 1);
        }
        if (hy_lane() == 0)
            column_start[column] = (total + cells.cluster - 1) & -cells.cluster;
        hy_subgroup_barrier(sg);
    }
}

/* Turns the columns' padded sizes into their first slots.
 * Launch: one group of at most HY_SCAN_GROUP. */
HY_KERNEL void hy_sort_scan_columns(hy_cells cells, HY_GLOBAL int32_t *column_start)
{
    hy_await_previous();
    hy_admit_next();

    HY_SUBGROUP(sg);
    HY_SHARED int32_t subgroup_total[HY_SCAN_GROUP];
    const int columns = cells.columns_x * cells.columns_y;
    const int share = (columns + hy_local_size() - 1) / hy_local_size();
    const int begin = hy_imin(hy_local_id() * share, columns);
    const int end = hy_imin(begin + share, columns);
    int mine = 0;

    for (int column = begin; column < end; column++)
        mine += column_start[column];
    int start = hy_running_sum(sg, mine);

    if (hy_lane() == HY_LANES - 1)
        subgroup_total[hy_local_id() / HY_LANES] = start;
    hy_barrier();
    start -= mine;
    for (int before = 0; before < hy_local_id() / HY_LANES; before++)
        start += subgroup_total[before];
    for (int column = begin; column < end; column++) {
        const int size = column_start[column];

        column_start[column] = start;
        start += size;
    }
}

/* Gathers each cell's atoms, in order of arrival, with their z; and fills every slot with a filler.
 */
HY_KERNEL void hy_sort_gather(hy_layout layout, hy_cells cells, HY_GLOBAL const hy_box *box_now,
                              HY_GLOBAL const hy_float4 *x, HY_GLOBAL const int32_t *arrival,
                              HY_GLOBAL const int32_t *local_start,
                              HY_GLOBAL const int32_t *column_start, HY_GLOBAL hy_int2 *unsorted,
                              HY_GLOBAL hy_float4 *sorted_x, HY_GLOBAL int32_t *sorted_type,
                              HY_GLOBAL int32_t *atom_of)
{
    hy_await_previous();
    hy_admit_next();

    const hy_box box = *box_now;

    HY_FOR_EACH(atom, hy_local_count(layout)) {
        const hy_vec3 at = hy_xyz(x[atom]);
        const int start =
            column_start[hy_column_of(cells, box, at)] + local_start[cell_of(cells, box, at)];

        if (hy_is_filler(x[atom]))
            continue;
        hy_will_write(unsorted + start + arrival[atom]);
        unsorted[start + arrival[atom]] = hy_make_int2(hy_float_bits(hy_max(at.z, 0.0f)), atom);
    }
    HY_FOR_EACH(slot, layout.slots) {
        sorted_x[slot] = hy_filler();
        sorted_type[slot] = 0;
        atom_of[slot] = -1;
    }
}

HY_KERNEL void hy_sort_place(hy_layout layout, hy_cells cells, HY_GLOBAL const hy_box *box_now,
                             HY_GLOBAL const hy_float4 *x, HY_GLOBAL const int32_t *type,
                             HY_GLOBAL const int32_t *local_start,
                             HY_GLOBAL const int32_t *column_start,
                             HY_GLOBAL const hy_int2 *unsorted, HY_GLOBAL hy_float4 *sorted_x,
                             HY_GLOBAL int32_t *sorted_type, HY_GLOBAL int32_t *atom_of,
                             HY_GLOBAL int32_t *slot_of, HY_GLOBAL int32_t *cell_start)
{
    hy_await_previous();
    hy_admit_next();

    const hy_box box = *box_now;

    HY_FOR_EACH(atom, hy_local_count(layout)) {
        const hy_float4 at = x[atom];
        const int base = column_start[hy_column_of(cells, box, hy_xyz(at))];
        const int cell = cell_of(cells, box, hy_xyz(at));
        const int begin = base + local_start[cell];
        const int end = base + local_start[cell + 1];
        const int height = hy_float_bits(hy_max(at.z, 0.0f));
        int slot = begin;

        if (hy_is_filler(at))
            continue;
        hy_will_write(sorted_x + begin);
        hy_will_write(sorted_type + begin);
        hy_will_write(atom_of + begin);
        for (int i = begin; i < end; i++) {
            const hy_int2 other = unsorted[i];

            slot += other.x < height || (other.x == height && other.y < atom);
        }
        sorted_x[slot] = at;
        sorted_type[slot] = type[atom];
        atom_of[slot] = atom;
        slot_of[atom] = slot;
    }
    HY_FOR_EACH(cell, cells.columns_x * cells.columns_y * (cells.bins + 1)) {
        cell_start[cell] = column_start[cell / (cells.bins + 1)] + local_start[cell];
    }
}
