/* For GEMM kernels: which part of the product a group computes, and where the result goes.
 */
#ifndef HY_BLAS_GEMM_TASK_H
#define HY_BLAS_GEMM_TASK_H

#include "blas/element.h"
#include "blas/level3/gemm_args.h"

/* Local memory for the stages. CUDA grants more than 48 KB only at the launch, and NVIDIA's OpenCL
 * only to a declared array. It keeps the first bytes for itself, and cp.async runs at half speed
 * into a stage that starts just after them. */
#if HY_ON_OPENCL
#define DECLARE_LOCAL(type, name, count)                                                           \
    HY_SHARED type name[count] HY_ALIGNED(HY_NVIDIA_ARCH ? 128 : 16)
#else
#define DECLARE_LOCAL(type, name, count) HY_DYNAMIC_SHARED(type, name)
#endif

/* The parameters that every GEMM kernel starts with. `list` may be null. */
#define GEMM_PARAMETERS                                                                            \
    const hy_gemm_args args, const hy_number alpha, const hy_number beta,                          \
        HY_GLOBAL const hy_gemm_entry *list, HY_GLOBAL hy_result *c

typedef struct {
    int row, col;               /* The tile's corner in C. */
    int first_l, depth;         /* Its range of l. Empty if the factors must not be read. */
    int64_t a_offset, b_offset; /* Of this batch's factors. */
} gemm_task;

typedef struct {
    HY_GLOBAL hy_result *c;
    hy_number alpha, beta;
} gemm_output;

HY_INLINE int ceil_div(int a, int b)
{
    return (a + b - 1) / b;
}

HY_INLINE hy_number listed_number(HY_GLOBAL const int32_t *bits)
{
    return *(HY_GLOBAL const hy_number *)bits;
}

/* Whether a block lies wholly beyond the edge of C's triangle. */
HY_INLINE bool is_outside(const hy_gemm_args *args, int row, int col, int rows, int cols)
{
    return row + rows - 1 - col < args->lowest || row - (col + cols - 1) > args->highest;
}

/* Tiles are numbered across bands of 16 tile columns, or 8 wide ones, so that the groups that run
 * together cover a compact block of C and share their factors in the cache. */
HY_INLINE gemm_task find_task(const hy_gemm_args *args, hy_number alpha,
                              HY_GLOBAL const hy_gemm_entry *list, int tile_m, int tile_n, int tile,
                              int slice, int batch)
{
    const uint32_t band = tile_n == 256 ? 8 : 16, band_tiles = band * ceil_div(args->m, tile_m);
    const uint32_t first = tile / band_tiles * band, place = tile % band_tiles;
    const uint32_t width = hy_imin(band, ceil_div(args->n, tile_n) - first);
    gemm_task task;

    task.row = place / width * tile_m;
    task.col = (first + place % width) * tile_n;
    task.first_l = slice * args->slice_depth;
    task.depth = hy_imin(args->slice_depth, args->k - task.first_l);
    task.a_offset = args->a.offset + batch * args->a.batch_stride;
    task.b_offset = args->b.offset + batch * args->b.batch_stride;
    if (list) {
        HY_GLOBAL const hy_gemm_entry *entry = list + args->first_entry + batch;

        task.a_offset += entry->a_offset;
        task.b_offset += entry->b_offset;
        alpha = listed_number(entry->alpha);
    }
    if (num_is_zero(alpha) || is_outside(args, task.row, task.col, tile_m, tile_n))
        task.depth = 0;
    return task;
}

HY_INLINE gemm_output find_output(const hy_gemm_args *args, hy_number alpha, hy_number beta,
                                  HY_GLOBAL const hy_gemm_entry *list, HY_GLOBAL hy_result *c,
                                  int slice, int batch)
{
    gemm_output out;

    out.c = c + args->c_offset + batch * args->c_batch_stride + slice * args->c_slice_stride;
    out.alpha = alpha;
    out.beta = beta;
    if (list) {
        HY_GLOBAL const hy_gemm_entry *entry = list + args->first_entry + batch;

        out.c += entry->c_offset;
        out.alpha = listed_number(entry->alpha);
        out.beta = listed_number(entry->beta);
    }
    return out;
}

/* The rows of a column that are written: first_row <= i < end_row. */
HY_INLINE int first_row(const hy_gemm_args *args, int col)
{
    return col + args->lowest;
}

HY_INLINE int end_row(const hy_gemm_args *args, int col)
{
    return col < args->n ? hy_imin(args->m, col + args->highest + 1) : 0;
}

/* Whether all of a block is written, and none of it lies on a triangle's edge. */
HY_INLINE bool is_interior(const hy_gemm_args *args, int row, int col, int rows, int cols)
{
    return row + rows <= args->m && col + cols <= args->n &&
           row - (col + cols - 1) > args->lowest && row + rows - 1 - col < args->highest;
}

HY_INLINE hy_number real_on_diagonal(const hy_gemm_args *args, int row, int col, hy_number value)
{
    return num_make(num_re(value), row - col == args->real_diagonal ? 0 : num_im(value));
}

/* Finishes one element, which must be among those that are written. */
HY_INLINE void store_element(const hy_gemm_args *args, const gemm_output *out, int row, int col,
                             hy_number sum)
{
    HY_GLOBAL hy_result *to = out->c + col * args->ldc + row;
    hy_number value = num_mul(out->alpha, sum);

    if (!num_is_zero(out->beta))
        value = num_mad(out->beta, real_on_diagonal(args, row, col, num_from_result(*to)), value);
    *to = num_to_result(real_on_diagonal(args, row, col, value));
}

#endif
