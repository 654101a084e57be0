/* A += alpha x y', where ' transposes and, with `conjugate`, conjugates; with `both`, also
 * A += (alpha x y')'. With `transposed`, the band holds the transpose of A.
 *
 * Launch: groups of GROUP, in patches.
 */
#include "blas/element.h"
#include "blas/level2/band.h"
#include "blas/patch.h"

HY_KERNEL HY_GROUP_SIZE(GROUP, 1, 1) void hy_blas_rank(
    hy_patch_shape shape, hy_band band, int transposed, int conjugate, int both, hy_number alpha,
    HY_GLOBAL const hy_element *x, int64_t x_offset, int64_t x_inc, HY_GLOBAL const hy_element *y,
    int64_t y_offset, int64_t y_inc, HY_GLOBAL hy_element *a)
{
    const int64_t j = hy_patch_column(shape, hy_group_id(), hy_local_id(), GROUP);
    int64_t first = hy_patch_row(shape, hy_group_id(), hy_local_id());

    if (j >= band.cols.end)
        return;
    /* Element i of the band's column j gains u[i] p + v[i] q, with u and v conjugated if `flip`. */
    HY_GLOBAL const hy_element *u = transposed ? y + y_offset : x + x_offset;
    HY_GLOBAL const hy_element *v = transposed ? x + x_offset : y + y_offset;
    const int64_t u_inc = transposed ? y_inc : x_inc, v_inc = transposed ? x_inc : y_inc;
    const bool flip = conjugate && transposed, flip_j = conjugate && !transposed;
    const hy_number p = num_apply(alpha, num_conj_if(flip_j, num_load(v + j * v_inc)));
    const hy_number q = both ? num_apply(num_conj_if(conjugate, alpha),
                                         num_conj_if(flip_j, num_load(u + j * u_inc)))
                             : num_zero();
    const hy_range rows = hy_band_rows(band, j, j + 1);

    a += hy_band_column(band, j);
    for (int run = 0; run < shape.runs; run++, first += HY_PATCH_ITEMS * shape.lanes) {
        hy_number sum[HY_PATCH_ITEMS];

        HY_UNROLL
        for (int k = 0; k < HY_PATCH_ITEMS; k++) {
            const int64_t i = first + k * shape.lanes;

            sum[k] = i >= rows.begin && i < rows.end ? num_load(a + i) : num_zero();
        }
        HY_UNROLL
        for (int k = 0; k < HY_PATCH_ITEMS; k++) {
            const int64_t i = first + k * shape.lanes;

            if (i < rows.begin || i >= rows.end)
                continue;
            sum[k] = num_mad(num_conj_if(flip, num_load(u + i * u_inc)), p, sum[k]);
            if (both)
                sum[k] = num_mad(num_conj_if(flip, num_load(v + i * v_inc)), q, sum[k]);
            num_store(a + i, band.real_diagonal && i == j ? num_make(num_re(sum[k]), 0) : sum[k]);
        }
    }
}
