#include "md/pme/gpu_waves.h"

#include "base/alloc.h"

#include <stdio.h>

HY_SOURCE(pme_waves);

enum {
    WARP = 32,
    MAX_GROUP = 256,
    MAX_PLANE_GROUP = 512,
    LINE_BYTES = 28 * 1024, /* Of local memory for a group's lines: the pair kernel runs beside. */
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

/* Of the stage with the largest radix. */
static int butterflies(hy_axis axis)
{
    return axis.n / largest_radix(axis);
}

/* `lines` is a power of two, and the most that is wanted. */
static hy_wave_pass line_pass(hy_axis axis, int lines, int total, size_t bytes, int max_group)
{
    while (lines > 1 && (lines > max_group || sizeof(hy_float2) * lines * (axis.kept | 1) > bytes))
        lines /= 2;
    const int group = group_for(lines * butterflies(axis), max_group);

    return (hy_wave_pass){lines, {{HY_CEIL_DIV(total, lines)}, {group / lines * lines}, 0}};
}

static void choose_passes(hy_gpu_waves *waves, const hy_device_info *info, const hy_pme_plan *plan)
{
    const hy_axis x = plan->axis[0];
    const hy_axis y = plan->axis[1];
    const hy_axis z = plan->axis[2];
    /* A slow radix needs much private memory. */
    const int limit = HY_MIN(info->max_group_size, slow_radix(plan) > 2 * WARP ? WARP : INT32_MAX);
    const int max_group = HY_MIN(limit, MAX_GROUP);
    const size_t sum_bytes = sizeof(float) * HY_WAVE_RESULTS * (max_group + 1);
    const size_t line_bytes = HY_MIN(info->local_bytes - sum_bytes, LINE_BYTES);
    const size_t plane_bytes = sizeof(hy_float2) * y.kept * (z.n | 1);

    waves->pass[0] = line_pass(x, WARP / 2, y.kept * z.n, line_bytes, max_group);
    waves->whole_planes = plane_bytes <= HY_MIN(info->local_bytes, 48 * 1024);
    if (waves->whole_planes) {
        const int items = HY_MAX(z.n * butterflies(y), y.kept * butterflies(z));
        const int group = group_for(items, HY_MIN(limit, MAX_PLANE_GROUP));

        waves->pass[1] = waves->pass[2] = (hy_wave_pass){y.kept, {{x.n}, {group}, 0}};
    } else {
        waves->pass[1] = line_pass(y, WARP, x.n * z.n, line_bytes, max_group);
        waves->pass[2] = line_pass(z, WARP / 2, y.kept, line_bytes, max_group);
        waves->pass[2].grid.groups[1] = x.n;
    }
}

static hy_status get_kernels(hy_gpu_waves *waves, hy_device *dev, const hy_pme_plan *plan,
                             hy_error *err)
{
    const hy_source *source = &hy_source_pme_waves;
    const hy_axis *axis = plan->axis;
    const hy_wave_pass *pass = waves->pass;
    char defines[512];

    snprintf(defines, sizeof defines,
             "NX=%d FIRST_X=%d LAST_X=%d LINES_X=%d GROUP_X=%d "
             "NY=%d FIRST_Y=%d LAST_Y=%d LINES_Y=%d GROUP_Y=%d "
             "NZ=%d FIRST_Z=%d LAST_Z=%d ROWS=%d GROUP_Z=%d WHOLE_PLANES=%d SLOW_RADIX=%d",
             axis[0].n, axis[0].first, axis[0].last, pass[0].lines, pass[0].grid.group_size[0],
             axis[1].n, axis[1].first, axis[1].last, pass[1].lines, pass[1].grid.group_size[0],
             axis[2].n, axis[2].first, axis[2].last, pass[2].lines, pass[2].grid.group_size[0],
             waves->whole_planes, slow_radix(plan));
    HY_TRY(hy_kernel_get(dev, source, "pme_solve", defines, &waves->solve, err));
    if (waves->whole_planes) {
        HY_TRY(hy_kernel_get(dev, source, "pme_forward_yz", defines, &waves->forward_y, err));
        return hy_kernel_get(dev, source, "pme_backward_yz", defines, &waves->backward_y, err);
    }
    HY_TRY(hy_kernel_get(dev, source, "pme_forward_y", defines, &waves->forward_y, err));
    HY_TRY(hy_kernel_get(dev, source, "pme_forward_z", defines, &waves->forward_z, err));
    HY_TRY(hy_kernel_get(dev, source, "pme_backward_z", defines, &waves->backward_z, err));
    return hy_kernel_get(dev, source, "pme_backward_y", defines, &waves->backward_y, err);
}

/* In the spectrum's order: see pme_waves.cl. */
static hy_status upload_wave_lines(hy_gpu_waves *waves, hy_device *dev, const hy_pme_plan *plan,
                                   hy_error *err)
{
    const int kept = plan->axis[1].kept;
    const hy_axis z = plan->axis[2];
    const int rows = waves->pass[2].lines;
    hy_float4 *lines;
    size_t count = 0;

    HY_TRY(HY_NEW(&lines, (size_t)kept * z.n, err));
    for (int first_row = 0; first_row < kept; first_row += rows)
        for (int k = 0; k < z.last; k++)
            for (int start = 0; start < z.n; start += z.last)
                for (int y = first_row; y < HY_MIN(first_row + rows, kept); y++)
                    lines[count++] = hy_pme_wave_line(plan, y, start + k);

    const hy_status status = HY_ALLOC_FROM(dev, &waves->wave_lines, lines, count, err);
    free(lines);
    return status;
}

hy_status hy_gpu_waves_init(hy_gpu_waves *waves, hy_device *dev, const hy_pme_plan *plan,
                            hy_error *err)
{
    const int *n = plan->settings.grid;

    waves->ewald = plan->ewald;
    choose_passes(waves, hy_device_describe(dev), plan);
    HY_TRY(HY_ALLOC(dev, &waves->spectrum, (size_t)n[0] * plan->axis[1].kept * n[2], err));
    HY_TRY(HY_ALLOC(dev, &waves->roots, n[0] + n[1] + n[2], err));
    for (int d = 0, offset = 0; d < 3; offset += n[d++])
        HY_TRY(
            hy_mem_write(waves->roots.mem, offset, plan->roots[d], n[d], sizeof(hy_float2), err));
    HY_TRY(HY_ALLOC_FROM(dev, &waves->waves_x, plan->waves_x, n[0], err));
    HY_TRY(upload_wave_lines(waves, dev, plan, err));
    return get_kernels(waves, dev, plan, err);
}

void hy_gpu_waves_release(hy_gpu_waves *waves)
{
    HY_FREE(&waves->roots);
    HY_FREE(&waves->wave_lines);
    HY_FREE(&waves->waves_x);
    HY_FREE(&waves->spectrum);
}

void hy_gpu_waves_solve(const hy_gpu_waves *waves, hy_stream *stream, const hy_atoms *atoms,
                        hy_int_buffer charges, float charge_unit, hy_float_buffer potential,
                        bool summing)
{
    const hy_arg roots = HY_BUF(waves->roots);
    const hy_arg spectrum = HY_BUF(waves->spectrum);
    const hy_wave_pass *pass = waves->pass;

    HY_LAUNCH(stream, waves->forward_y, pass[1].grid, roots, spectrum, HY_BUF(charges),
              HY_VAL(charge_unit));
    if (!waves->whole_planes)
        HY_LAUNCH(stream, waves->forward_z, pass[2].grid, roots, spectrum);
    HY_LAUNCH(stream, waves->solve, pass[0].grid, roots, spectrum, HY_BUF(waves->wave_lines),
              HY_BUF(waves->waves_x), HY_BUF(atoms->box), HY_VAL(waves->ewald), HY_INT(summing),
              HY_BUF(atoms->sums));
    if (!waves->whole_planes)
        HY_LAUNCH(stream, waves->backward_z, pass[2].grid, roots, spectrum);
    HY_LAUNCH(stream, waves->backward_y, pass[1].grid, roots, spectrum, HY_BUF(potential));
}
