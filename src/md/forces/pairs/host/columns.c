/* Which columns lie near which, and how they are divided among the threads. */
#include "base/alloc.h"
#include "md/forces/pairs/half_shell.h"
#include "md/forces/pairs/host/lists.h"

#include <math.h>
#include <string.h>

bool hy_make_room(void *pointer_to_array, size_t *room, size_t needed, size_t size)
{
    void **array = (void **)pointer_to_array;
    const size_t wanted = needed + needed / 4;
    void *grown = reallocarray(*array, wanted, size);

    if (!grown)
        return false;
    *array = grown;
    *room = wanted;
    return true;
}

static bool is_empty(const hy_host_pairs *pairs, const int32_t *cell_start, int column)
{
    const hy_slot_range slots = hy_column_slots(pairs->atoms, cell_start, column);

    return slots.first == slots.end;
}

/* Adds the columns of one image that lie within reach of `own`. */
static bool add_image(const hy_host_pairs *pairs, const int32_t *cell_start, hy_neighbour own,
                      int image, hy_neighbours *out)
{
    const hy_cells cells = pairs->atoms->cells;
    const hy_box box = pairs->box;
    const hy_vec3 shift = hy_image_shift(box, image);
    const float reach = pairs->radius + 2 * hy_cell_slack(box);
    const float width_x = box.ax / (float)cells.columns_x;
    const float width_y = box.by / (float)cells.columns_y;
    const float low_x = own.x - shift.x - reach;
    const float low_y = own.y - shift.y - reach;
    const float high_x = low_x + width_x + 2 * reach;
    const float high_y = low_y + width_y + 2 * reach;

    if (high_x < 0 || low_x > box.ax || high_y < 0 || low_y > box.by)
        return true;
    const int last_x = hy_cell_of(high_x * box.inv_ax, cells.columns_x);
    const int first_y = hy_cell_of(low_y * box.inv_by, cells.columns_y);
    const int last_y = hy_cell_of(high_y * box.inv_by, cells.columns_y);

    for (int cx = hy_cell_of(low_x * box.inv_ax, cells.columns_x); cx <= last_x; cx++) {
        if (!HY_ROOM_FOR(out, out->count + last_y - first_y + 1))
            return false;
        for (int cy = first_y; cy <= last_y; cy++) {
            const hy_neighbour other = {cx * cells.columns_y + cy, image,
                                        (float)cx * width_x + shift.x,
                                        (float)cy * width_y + shift.y};
            const float gap_x = hy_max(fabsf(other.x - own.x) - width_x, 0.0f);
            const float gap_y = hy_max(fabsf(other.y - own.y) - width_y, 0.0f);

            if ((image != HY_CENTRAL_IMAGE || other.column != own.column) &&
                hy_lists_on_host(own.column, other.column, image) &&
                gap_x * gap_x + gap_y * gap_y < reach * reach &&
                !is_empty(pairs, cell_start, other.column))
                out->at[out->count++] = other;
        }
    }
    return true;
}

hy_status hy_find_neighbours(const hy_host_pairs *pairs, int column, hy_neighbours *out)
{
    const hy_cells cells = pairs->atoms->cells;
    const int32_t *cell_start = HY_HOST(&pairs->atoms->cell_start);
    const int cx = column / cells.columns_y;
    const int cy = column % cells.columns_y;
    const hy_neighbour own = {column, HY_CENTRAL_IMAGE,
                              (float)cx * pairs->box.ax / (float)cells.columns_x,
                              (float)cy * pairs->box.by / (float)cells.columns_y};

    if (!HY_ROOM_FOR(out, 1))
        return HY_NO_MEMORY;
    out->at[0] = own;
    out->count = 1;
    /* Only the images in which hy_lists_on_host can hold. */
    for (int nc = 0; nc <= HY_REACH_C; nc++)
        for (int na = nc ? -HY_REACH_A : 0; na <= HY_REACH_A; na++)
            for (int nb = nc || na ? -HY_REACH_B : 0; nb <= HY_REACH_B; nb++)
                if (!add_image(pairs, cell_start, own, hy_image_index(na, nb, nc), out))
                    return HY_NO_MEMORY;
    return HY_OK;
}

static bool is_along_c(int image)
{
    return image >= hy_image_index(-HY_REACH_A, -HY_REACH_B, 1);
}

hy_status hy_find_strip(const hy_host_pairs *pairs, hy_pair_part *part, hy_neighbour neighbour,
                        hy_strip *out)
{
    for (int s = part->first_strip[neighbour.column]; s >= 0; s = part->strips.at[s].next) {
        if (part->strips.at[s].image == neighbour.image) {
            *out = part->strips.at[s];
            return HY_OK;
        }
    }

    const hy_atoms *atoms = pairs->atoms;
    const int bins = atoms->cells.bins;
    const int32_t *start = HY_HOST(&atoms->cell_start) + (size_t)neighbour.column * (bins + 1);
    const float reach = pairs->radius + 2 * hy_cell_slack(pairs->box);
    const int end_bin =
        is_along_c(neighbour.image) ? hy_cell_of(reach * pairs->box.inv_cz, bins) + 1 : bins;
    const int count = start[end_bin] - start[0];

    if (part->type.count + count > HY_MOST_LOCAL)
        return HY_UNSUPPORTED;
    if (!HY_ROOM_FOR(&part->strips, part->strips.count + 1) ||
        !HY_ROOM_FOR(&part->type, part->type.count + count))
        return HY_NO_MEMORY;
    *out = (hy_strip){start[0], count, (int32_t)part->type.count, neighbour.image,
                      part->first_strip[neighbour.column]};
    memcpy(part->type.at + part->type.count, HY_HOST(&atoms->sorted_type) + start[0],
           count * sizeof *part->type.at);
    part->type.count += count;
    part->first_strip[neighbour.column] = (int32_t)part->strips.count;
    part->strips.at[part->strips.count++] = *out;
    return HY_OK;
}

double hy_column_cost(const hy_host_pairs *pairs, int column, hy_neighbours *scratch)
{
    /* What an atom of each kind adds to the cost of a cluster's lists, and of a list that holds it,
     * as a fraction; measured on solvated proteins. */
    static const double extra[] = {0, 0.12, 0.45};
    const int32_t *cell_start = HY_HOST(&pairs->atoms->cell_start);
    const hy_slot_range own = hy_column_slots(pairs->atoms, cell_start, column);
    double weight = 0;
    double partners = 0;

    if (own.first == own.end || !hy_owns_column(pairs->atoms->cells, column))
        return 0;
    if (hy_find_neighbours(pairs, column, scratch) != HY_OK)
        return 0; /* The search itself will fail, or not. */
    for (int slot = own.first; slot < own.end; slot++)
        weight += 1 + extra[pairs->kind[slot] % HY_KIND_CHARGED / HY_KIND_COMMON];
    for (size_t n = 0; n < scratch->count && !is_along_c(scratch->at[n].image); n++) {
        const hy_slot_range slots =
            hy_column_slots(pairs->atoms, cell_start, scratch->at[n].column);

        partners += slots.end - slots.first;
    }
    return weight * partners;
}

void hy_divide_columns(hy_host_pairs *pairs)
{
    const int32_t *cell_start = HY_HOST(&pairs->atoms->cell_start);
    const double *cost = pairs->column_cost;
    double total = 0;
    double before = 0; /* The cost of the columns before `column`. */
    int column = 0;

    for (int c = 0; c < pairs->columns; c++)
        total += cost[c];
    for (int p = 1; p < pairs->parts; p++) {
        const double goal = total * p / pairs->parts;

        while (column < pairs->columns - 1 && before + cost[column] <= goal)
            before += cost[column++];
        const hy_slot_range slots = hy_column_slots(pairs->atoms, cell_start, column);
        const double fraction = cost[column] > 0 ? fmin((goal - before) / cost[column], 1) : 0;
        const int clusters = HY_CEIL_DIV(slots.end - slots.first, HY_CLUSTER);

        pairs->part[p].first_column = column;
        pairs->part[p].first_slot = slots.first + HY_CLUSTER * (int)(fraction * clusters + 0.5);
        pairs->part[p - 1].end_slot = pairs->part[p].first_slot;
    }
    pairs->part[pairs->parts - 1].end_slot = pairs->atoms->layout.slots;
}
