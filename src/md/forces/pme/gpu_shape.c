#include "md/forces/pme/gpu_shape.h"

#include "base/alloc.h"
#include "md/domain/define_words.h"

#include <math.h>
#include <stdio.h>

enum {
    WARP = 32,
    ATOM_GROUP = 128,
    LINE_GROUP = 256,
    PLANE_GROUP = 512,
    LINE_BYTES = 32 * 1024, /* Of local memory: the pair kernel runs beside these. */
    PLANE_BYTES = 48 * 1024,
    SLAB_GROUPS_A_UNIT = 3,
    USUAL_POINTS_AN_ATOM = 8,
    MOST_PARTS = 4,
    GATHER_LANES = 4,
    MANY_ATOMS_A_UNIT = 1500,
    COUNT_PITCH = 32, /* A cache line to each bin's count, so that they are added to at once. */
};

static int largest_radix(hy_axis axis)
{
    return HY_MAX(axis.first, HY_MAX(axis.middle, axis.last));
}

/* The largest radix, if that is one which is summed term by term; else 0. */
static int slow_radix(const hy_pme_plan *plan)
{
    int radix = 0;

    for (int d = 0; d < 3; d++)
        radix = HY_MAX(radix, largest_radix(plan->axis[d]));
    return radix > HY_MAX_FAST_RADIX ? radix : 0;
}

/* The fewest work-items that take `items` in as few rounds as `limit` would. */
static int group_for(int items, int limit)
{
    const int rounds = HY_CEIL_DIV(items, limit);

    return HY_MIN(HY_ROUND_UP(HY_CEIL_DIV(items, rounds), WARP), limit);
}

/* `lines` is a power of two, and the most that is wanted. */
static hy_mesh_pass line_pass(hy_axis axis, int lines, int total, size_t bytes, int max_group)
{
    const int butterflies = axis.n / (axis.last > 1 ? HY_MIN(axis.first, axis.last) : axis.first);

    while (lines > 1 && (lines > max_group || sizeof(hy_float2) * lines * (axis.n | 1) > bytes))
        lines /= 2;
    const int group = group_for(lines * butterflies, max_group);

    return (hy_mesh_pass){
        lines, {.groups = {HY_CEIL_DIV(total, lines)}, .group_size = {group / lines * lines}}};
}

/* A strip holds its charges, and then its waves. */
static size_t strip_bytes(const hy_pme_plan *plan, int width)
{
    const hy_axis y = plan->axis[1];

    return sizeof(float) * ((width | 1) * HY_MAX(2 * y.kept, y.n + plan->settings.order - 1) + 2);
}

static size_t root_bytes(const hy_pme_plan *plan, int d)
{
    return sizeof(hy_float2) * plan->axis[d].n;
}

/* The local memory for lines along an axis, beside its roots. */
static size_t line_bytes(const hy_pme_plan *plan, int d, size_t local_bytes)
{
    return HY_MIN(local_bytes - root_bytes(plan, d), LINE_BYTES);
}

static int choose_strip(const hy_pme_plan *plan, size_t local_bytes)
{
    const int nz = plan->axis[2].n;
    int width = WARP;

    if (strip_bytes(plan, nz) + root_bytes(plan, 1) + root_bytes(plan, 2) <=
        HY_MIN(local_bytes, PLANE_BYTES))
        return nz;
    while (width > 1 && strip_bytes(plan, width) > line_bytes(plan, 1, local_bytes))
        width /= 2;
    return HY_MIN(width, nz);
}

/* A slab's waves stay in the cache from one axis to the other, and its groups leave room on each
 * compute unit for the pair kernel's. The more mesh there is for each atom, the less the pairs
 * need. */
static int choose_slab(const hy_pme_plan *plan, int strips, int atoms, int compute_units)
{
    const int *n = plan->settings.grid;
    const int planes = n[0];
    const double points_an_atom = (double)n[0] * n[1] * n[2] / HY_MAX(atoms, 1);
    const double groups = fmax(points_an_atom / USUAL_POINTS_AN_ATOM, SLAB_GROUPS_A_UNIT);
    const int most = (int)fmax(fmin(groups * compute_units / strips, planes), 1);

    return strips == 1 ? planes : HY_CEIL_DIV(planes, HY_CEIL_DIV(planes, most));
}

/* As many as give each compute unit a group, and each work-item an atom. */
static int choose_parts(const hy_pme_plan *plan, int atoms, int compute_units)
{
    const int planes = plan->settings.grid[0];
    const double sources = (double)atoms * plan->settings.order / planes;

    return (int)fmax(fmin(sources / PLANE_GROUP, HY_MIN(compute_units / planes, MOST_PARTS)), 1);
}

/* Half as much again as water puts in a bin, or as the mean if that is more. */
static int choose_capacity(const hy_pme_plan *plan, int strip, int parts, int atoms, hy_box box)
{
    const double water_density = 100;
    const int *n = plan->settings.grid;
    const double share = fmin(strip + plan->settings.order - 1, n[2]) / n[2] / n[0] / parts;
    const double usual = share * fmax(water_density * hy_box_volume(box), atoms);
    /* An empty box must not cost more memory than its mesh does. */
    const double most = fmin(atoms, 2 * share * atoms + 0.5 * strip * n[1]);
    int exponent;

    /* A power of two, so that runs of one system share their kernels. */
    frexp(fmax(fmin(1.5 * usual, most), WARP), &exponent);
    return 1 << exponent;
}

/* More lanes for an atom shorten the wait, and each repeats the work on its weights. */
static int choose_gather_lanes(const hy_device_info *info, int atoms)
{
    if (!info->native_subgroups)
        return 1;
    return atoms > MANY_ATOMS_A_UNIT * info->compute_units ? GATHER_LANES / 2 : GATHER_LANES;
}

hy_mesh_shape hy_choose_mesh_shape(const hy_device_info *info, const hy_pme_plan *plan,
                                   const hy_atoms *atoms, hy_box box)
{
    const hy_layout layout = atoms->layout;
    const int total = hy_total_atoms(atoms);
    const hy_axis x = plan->axis[0];
    const hy_axis y = plan->axis[1];
    const hy_axis z = plan->axis[2];
    const int strip = choose_strip(plan, info->local_bytes);
    const int parts =
        strip < z.n || atoms->domain ? 1 : choose_parts(plan, layout.atoms, info->compute_units);
    hy_mesh_shape shape = {
        .strips = HY_CEIL_DIV(z.n, strip),
        .parts = parts,
        .capacity = choose_capacity(plan, strip, parts, total, box),
        .count_pitch = COUNT_PITCH,
        .slow_radix = slow_radix(plan),
        .gather_lanes = choose_gather_lanes(info, layout.atoms),
        .leads = hy_mesh_leads(info, layout.atoms),
        .is_shared = atoms->domain,
        .slots = atoms->domain ? hy_own_region(atoms->domain).slots : layout.slots,
    };
    /* A slow radix needs much private memory. */
    const int limit = HY_MIN(info->max_group_size, shape.slow_radix > 2 * WARP ? WARP : INT32_MAX);
    const int line_group = HY_MIN(limit, LINE_GROUP);
    const int strip_group =
        HY_MIN(limit, shape.strips == 1 && !shape.leads ? PLANE_GROUP : LINE_GROUP);
    const int atom_group = HY_MIN(info->max_group_size, ATOM_GROUP);
    const size_t slots = shape.slots;

    shape.slab = choose_slab(plan, shape.strips, total, info->compute_units);
    shape.pass[0] =
        line_pass(x, WARP / 2, y.kept * z.n, line_bytes(plan, 0, info->local_bytes), line_group);
    shape.pass[1] = (hy_mesh_pass){strip, {.groups = {shape.strips}, .group_size = {strip_group}}};
    shape.pass[2] =
        line_pass(z, WARP / 2, y.kept, line_bytes(plan, 2, info->local_bytes), line_group);
    if (shape.strips == 1)
        shape.pass[2].lines = y.kept;
    shape.bin_grid =
        (hy_grid){.groups = {HY_CEIL_DIV(slots, atom_group)}, .group_size = {atom_group}};
    shape.gather_grid = (hy_grid){.groups = {HY_CEIL_DIV(slots * shape.gather_lanes, atom_group)},
                                  .group_size = {atom_group}};
    return shape;
}

void hy_mesh_defines(const hy_mesh_shape *shape, const hy_pme_plan *plan, char *text, size_t size)
{
    const hy_axis *axis = plan->axis;
    const hy_mesh_pass *pass = shape->pass;

    snprintf(text, size,
             "NX=%d FIRST_X=%d LAST_X=%d LINES_X=%d GROUP_X=%d "
             "NY=%d FIRST_Y=%d LAST_Y=%d STRIP=%d GROUP_Y=%d "
             "NZ=%d FIRST_Z=%d LAST_Z=%d ROWS=%d GROUP_Z=%d "
             "ORDER=%d CAPACITY=%d COUNT_PITCH=%d SLOW_RADIX=%d GATHER_LANES=%d GROUP=%d "
             "DISPERSION=%d TWINS=%d PARTS=%d LEADS=%d DOMAINS=%d",
             axis[0].n, axis[0].first, axis[0].last, pass[0].lines, pass[0].grid.group_size[0],
             axis[1].n, axis[1].first, axis[1].last, pass[1].lines, pass[1].grid.group_size[0],
             axis[2].n, axis[2].first, axis[2].last, pass[2].lines, pass[2].grid.group_size[0],
             plan->settings.order, shape->capacity, shape->count_pitch, shape->slow_radix,
             shape->gather_lanes, shape->bin_grid.group_size[0], plan->settings.dispersion,
             plan->twins, shape->parts, shape->leads, shape->is_shared);
    hy_define_words(text, size, "WINDOW_WORDS", &plan->window, sizeof plan->window);
}
