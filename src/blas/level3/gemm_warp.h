/* How a warp holds sums from NVIDIA's matrix instructions.
 *
 * The instructions are given B as their first factor and A as their second, so that the two
 * neighbouring sums of a lane are neighbours in column-major C too. Of each 8 x 8 block, lane
 * 4 g + t holds rows 2 t and 2 t + 1 of column g.
 *
 * The instructions lay out two int8 that are neighbours along k as they do one half. So these
 * kernels take such pairs for their elements, and the host counts k, offsets and steps in pairs.
 *
 * The including file defines WARP_M and WARP_N, the size of a warp's part of C.
 */
#ifndef HY_BLAS_GEMM_WARP_H
#define HY_BLAS_GEMM_WARP_H

#define INT8_IN_PAIRS
#include "blas/level3/gemm_ptx.h"
#include "blas/level3/gemm_task.h"

/* For the instructions on narrow elements: parts of their names, and the kind of operand a sum is.
 */
#if HY_IS_INT8
#define STEP_DEPTH_NAME "k32"
#define STEP_TYPES ".s32.s8.s8"
#define SUM_TYPE ".s32"
#define SUM_KIND "+r"
#else
#define STEP_DEPTH_NAME "k16"
#if HY_IS_BFLOAT16
#define STEP_TYPES ".f32.bf16.bf16"
#else
#define STEP_TYPES ".f32.f16.f16"
#endif
#define SUM_TYPE ".f32"
#define SUM_KIND "+f"
#endif

#define SUM_ROWS (WARP_M / 4)
#define SUM_COLS (WARP_N / 8)
#define ROW_RUN (PRECISION == 16 ? 4 : 2)
#define ROW_STEP (4 * ROW_RUN)
#define COL_RUN 1
#define COL_STEP 8

#include "blas/level3/gemm_store.h"

/* Unlike hy_lane(), this shows the compiler its range. */
HY_INLINE int own_lane(void)
{
    return hy_local_id() & 31;
}

#if ROW_RUN == 4
/* Two halves are too few for a store. So neighbouring lanes trade pairs: the even one ends with
 * four rows of one block, the odd one with four of the next. Returns the lane's first row. */
HY_INLINE int form_runs(hy_number sums[SUM_COLS][SUM_ROWS])
{
    const bool odd = own_lane() & 1;

    HY_UNROLL
    for (int j = 0; j < SUM_COLS; j++) {
        HY_UNROLL
        for (int pair = 0; pair < SUM_ROWS / 2; pair++) {
            const int i = pair / 2 * 4 + pair % 2;
            float traded = odd ? sums[j][i] : sums[j][i + 2];

            asm volatile("shfl.sync.bfly.b32 %0, %0, 1, 31, -1;" : "+f"(traded));
            sums[j][i] = odd ? traded : sums[j][i];
            sums[j][i + 2] = odd ? sums[j][i + 2] : traded;
        }
    }
    return (own_lane() & 1) * 8 + (own_lane() & 2) * 2;
}
#else
HY_INLINE int form_runs(hy_number sums[SUM_COLS][SUM_ROWS])
{
    return own_lane() % 4 * 2;
}
#endif

/* (row, col) is the corner of the warp's part within the tile. */
HY_INLINE void store_warp_sums(const hy_gemm_args *args, const gemm_output *out,
                               const gemm_task *task, int row, int col,
                               hy_number sums[SUM_COLS][SUM_ROWS])
{
    row += form_runs(sums);
    store_sums(args, out, task, row, col + own_lane() / 4, sums);
}

#endif
