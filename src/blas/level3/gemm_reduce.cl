/* Finishes a product whose k was split: adds up the slices in a fixed order, and applies alpha and
 * beta.
 *
 * Layout: `sums` is [batches][slices][n][ld].
 * Launch: groups of LANES * SHARES, each for LANES elements; y counts the batches. SHARES
 *         work-items share the slices of one element. `done` is as in gemm_tile.cl.
 */
#include "blas/level3/gemm_task.h"

HY_KERNEL HY_GROUP_SIZE(LANES *SHARES, 1,
                        1) void gemm_reduce(GEMM_PARAMETERS,
                                            HY_GLOBAL const hy_number *HY_RESTRICT sums,
                                            const int slices, const int ld,
                                            HY_GLOBAL const int32_t *done)
{
    HY_SHARED hy_number shares[SHARES][LANES];
    const int lane = hy_local_id() % LANES, share = hy_local_id() / LANES;
    const int element = hy_group_id() * LANES + lane, row = element % ld, col = element / ld;
    const bool written =
        !(done && *done) && row >= first_row(&args, col) && row < end_row(&args, col);
    const int64_t slice_size = (int64_t)ld * args.n;
    hy_number sum = num_zero();

    sums += hy_group_id_y() * slices * slice_size + element;
    if (written) {
        for (int slice = share; slice < slices; slice += SHARES)
            sum = num_add(sum, sums[slice * slice_size]);
    }
    shares[share][lane] = sum;
    hy_barrier();
    if (written && share == 0) {
        const gemm_output out = find_output(&args, alpha, beta, list, c, 0, hy_group_id_y());

        for (int other = 1; other < SHARES; other++)
            sum = num_add(sum, shares[other][lane]);
        store_element(&args, &out, row, col, sum);
    }
}
