/* Scaling, transposing and padding copies of matrices. */
#include "blas/level2/stored.h"
#include "blas/patch_grid.h"

HY_SOURCE(blas_matrix_copy);

enum { MAX_SIDE = 64 };

/* Column-major. `kept` is the part of B that comes from A, in B's rows and columns. */
typedef struct {
    hy_scalar alpha;
    hy_mem *a;
    hy_band kept;
    hy_view b;
    int64_t b_rows, b_cols;
} copy;

static void launch(hy_call *call, const copy *c, bool transposed)
{
    int side = 0, preferred = HY_PATCH_GROUP;

    if (transposed) {
        const size_t bytes = hy_element_bytes(call->precision);

        /* Square patches, with columns of up to 256 bytes. */
        side = (int)HY_MIN(256 / bytes, MAX_SIDE);
        while (side > 1 && (size_t)side * (size_t)(side + 1) * bytes > call->info->local_bytes)
            side /= 2;
        preferred = hy_power_of_two(side * side / 8, hy_large_group(call));
    }
    int group = hy_call_group_size(call, preferred, 0);
    hy_kernel *kernel = hy_call_group_kernel(call, &group, &hy_source_blas_matrix_copy,
                                             "hy_blas_matrix_copy", "SIDE=%d", side);
    hy_patch_grid patches = hy_patch_grid_for(call, group, c->b_rows, c->b_cols);

    if (transposed) {
        patches.shape.patches_down = (int32_t)HY_CEIL_DIV(c->b_rows, side);
        patches.grid.groups[0] =
            (size_t)(patches.shape.patches_down * HY_CEIL_DIV(c->b_cols, side));
    }
    HY_CALL_LAUNCH(call, kernel, patches.grid, HY_VAL(patches.shape), HY_VAL(c->kept),
                   HY_SCALAR(call, c->alpha), HY_MEM(c->a), HY_LONG(c->b_rows), HY_LONG(c->b_cols),
                   HY_VIEW(c->b));
}

static hy_status pad(hy_call call, hy_layout layout, hy_transpose trans, hy_mask mask, int64_t m,
                     int64_t n, hy_scalar alpha, hy_matrix a, int64_t b_rows, int64_t b_cols,
                     hy_matrix b)
{
    const bool transposed = trans != HY_NO_TRANS, row_major = layout == HY_ROW_MAJOR;
    const int64_t rows = transposed ? n : m, cols = transposed ? m : n; /* Of op(A). */

    if (mask != HY_KEEP_ALL)
        hy_check_flag(&call, "hy_mask", (int)mask, HY_KEEP_UPPER, HY_KEEP_LOWER);
    if (b_rows < rows || b_cols < cols)
        hy_call_reject(&call, HY_FAULT_DIMENSION, "B is smaller than op(A)");
    const hy_stored source = hy_stored_op(&call, hy_take_general(&call, layout, m, n, a), trans);
    copy c = {.alpha = alpha,
              .a = source.mem,
              .kept = source.band,
              .b = hy_take_matrix(&call, HY_OPERAND_B, b, layout, b_rows, b_cols),
              .b_rows = row_major ? b_cols : b_rows,
              .b_cols = row_major ? b_rows : b_cols};

    if (!hy_scalar_is(call.precision, alpha, 0))
        (transposed ? hy_check_output : hy_check_elementwise_output)(&call, HY_OPERAND_B);
    if (!hy_call_ok(&call) || !c.b.mem)
        return hy_call_end(&call);
    c.kept.rows.end = c.kept.below = row_major ? cols : rows;
    c.kept.cols.end = c.kept.above = row_major ? rows : cols;
    if (mask == (row_major ? HY_KEEP_LOWER : HY_KEEP_UPPER))
        c.kept.below = 0;
    else if (mask != HY_KEEP_ALL)
        c.kept.above = 0;
    if (hy_scalar_is(call.precision, alpha, 0))
        c.kept.cols.end = 0;
    launch(&call, &c, transposed);
    return hy_call_end(&call);
}

hy_status hy_blas_padcopy(hy_blas *blas, hy_precision precision, hy_layout layout,
                          hy_transpose trans, hy_mask mask, int64_t m, int64_t n, hy_scalar alpha,
                          hy_matrix a, int64_t b_rows, int64_t b_cols, hy_matrix b, hy_error *err)
{
    return pad(hy_call_begin(blas, "padcopy", precision, err), layout, trans, mask, m, n, alpha, a,
               b_rows, b_cols, b);
}

hy_status hy_blas_omatcopy(hy_blas *blas, hy_precision precision, hy_layout layout,
                           hy_transpose trans, int64_t m, int64_t n, hy_scalar alpha, hy_matrix a,
                           hy_matrix b, hy_error *err)
{
    const bool transposed = trans != HY_NO_TRANS;

    return pad(hy_call_begin(blas, "omatcopy", precision, err), layout, trans, HY_KEEP_ALL, m, n,
               alpha, a, transposed ? n : m, transposed ? m : n, b);
}
