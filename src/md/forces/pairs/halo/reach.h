/* Which domains (domain/domain.h) need an atom, for kernels and for the host's plans. */
#ifndef HY_MD_HALO_REACH_H
#define HY_MD_HALO_REACH_H

#include "md/forces/pairs/half_shell.h"

typedef struct {
    hy_cells cells;
    float reach;     /* nm */
    int32_t on_host; /* Which rule of half_shell.h holds. */
} hy_halo_rule;

/* A column is needed whole, or only near its top or its bottom, for the image below or above. A
 * table has a set of domains for each of those: [columns][HY_LAYERS], a bit for each domain. */
enum { HY_LAYERS = 2 * HY_REACH_C + 1 };

/* Adds to `domains` those that need a column in one image, which is near the box. `owner` and
 * `holds` are [columns]: who owns a column, and whether it holds a perturbed atom, or NULL if none
 * does. */
HY_INLINE uint64_t hy_domains_near_image(hy_halo_rule rule, hy_box box, int column, int image,
                                         uint64_t domains, HY_GLOBAL const int32_t *owner,
                                         HY_GLOBAL const int32_t *holds)
{
    const hy_cells cells = rule.cells;
    const hy_vec3 shift = hy_image_shift(box, image);
    const float reach = rule.reach + 2 * hy_cell_slack(box);
    const float width_x = box.ax / (float)cells.columns_x;
    const float width_y = box.by / (float)cells.columns_y;
    const int row = column / cells.columns_y;
    const float x = (float)row * width_x + shift.x;
    const float y = (float)(column % cells.columns_y) * width_y + shift.y;
    const int last_x = hy_cell_of((x + width_x + reach) * box.inv_ax, cells.columns_x);
    const int first_y = hy_cell_of((y - reach) * box.inv_by, cells.columns_y);
    const int last_y = hy_cell_of((y + width_y + reach) * box.inv_by, cells.columns_y);

    for (int cx = hy_cell_of((x - reach) * box.inv_ax, cells.columns_x); cx <= last_x; cx++) {
        const int first = cx * cells.columns_y + first_y;

        /* Most rows can add nothing. On the host, a row's first column is the likeliest to list. */
        if (!holds && owner[first] == owner[first + last_y - first_y] &&
            (domains >> owner[first] & 1))
            continue;
        if (!holds && rule.on_host && !hy_lists_on_host(first, column, image))
            continue;
        for (int cy = first_y; cy <= last_y; cy++) {
            const int other = cx * cells.columns_y + cy;
            const bool is_held = holds && holds[other];

            if ((domains >> owner[other] & 1) && !is_held)
                continue;

            const float gap_x = hy_max(hy_abs((float)cx * width_x - x) - width_x, 0.0f);
            const float gap_y = hy_max(hy_abs((float)cy * width_y - y) - width_y, 0.0f);

            if (gap_x * gap_x + gap_y * gap_y >= reach * reach)
                continue;
            if (rule.on_host ? hy_lists_on_host(other, column, image)
                             : hy_lists_in_domain(cells, box, other, column, shift))
                domains |= (uint64_t)1 << owner[other];
            domains |= is_held;
        }
    }
    return domains;
}

/* Whether a stretch comes within reach of [0, length]. */
HY_INLINE bool hy_reaches(float start, float width, float reach, float length)
{
    return start + width + reach >= 0 && start - reach <= length;
}

HY_INLINE uint64_t hy_domains_near(hy_halo_rule rule, hy_box box, int column, int layer,
                                   HY_GLOBAL const int32_t *owner, HY_GLOBAL const int32_t *holds)
{
    const float reach = rule.reach + 2 * hy_cell_slack(box);
    const float width_x = box.ax / (float)rule.cells.columns_x;
    const float width_y = box.by / (float)rule.cells.columns_y;
    const int row = column / rule.cells.columns_y;
    const hy_vec3 corner =
        hy_v3((float)row * width_x, (float)(column % rule.cells.columns_y) * width_y, 0);
    const int nc = layer - HY_REACH_C;
    uint64_t domains = nc == 0 ? (uint64_t)1 << owner[column] : 0;

    HY_NO_UNROLL
    for (int nb = -HY_REACH_B; nb <= HY_REACH_B; nb++) {
        HY_NO_UNROLL
        for (int na = -HY_REACH_A; na <= HY_REACH_A; na++) {
            const hy_vec3 at =
                hy_add(corner, hy_lattice_vector(box, (float)na, (float)nb, (float)nc));

            if (!hy_reaches(at.y, width_y, reach, box.by))
                break;
            if (hy_reaches(at.x, width_x, reach, box.ax))
                domains = hy_domains_near_image(rule, box, column, hy_image_index(na, nb, nc),
                                                domains, owner, holds);
        }
    }
    return domains;
}

/* For an atom in the box, from that table. */
HY_INLINE uint64_t hy_domains_needing(hy_halo_rule rule, hy_box box, hy_vec3 x,
                                      HY_GLOBAL const uint64_t *needed)
{
    HY_GLOBAL const uint64_t *layer = needed + HY_LAYERS * hy_column_of(rule.cells, box, x);
    const float reach = rule.reach + 2 * hy_cell_slack(box);

    return (x.z > box.cz - reach ? layer[0] : 0) | layer[1] | (x.z < reach ? layer[2] : 0);
}

HY_INLINE int hy_lowest_domain(uint64_t domains)
{
    return (uint32_t)domains ? hy_ctz((uint32_t)domains) : 32 + hy_ctz((uint32_t)(domains >> 32));
}

#endif
