/* For GEMM kernels on GPUs: writes the sums that a work-item holds in registers.
 *
 * They are sums[SUM_COLS][SUM_ROWS]. Rows come in runs of ROW_RUN that start ROW_STEP apart in C;
 * columns in runs of COL_RUN that start COL_STEP apart. The including file defines all six.
 */
#ifndef HY_BLAS_GEMM_STORE_H
#define HY_BLAS_GEMM_STORE_H

#include "blas/level3/gemm_task.h"

#define ROW_OF(i) ((i) / ROW_RUN * ROW_STEP + (i) % ROW_RUN)
#define COL_OF(j) ((j) / COL_RUN * COL_STEP + (j) % COL_RUN)

#define RUN_BYTES (ROW_RUN * sizeof(hy_result))

typedef struct HY_ALIGNED(RUN_BYTES < 16 ? RUN_BYTES : 16) {
    hy_result at[ROW_RUN];
} c_run;

HY_INLINE void clear_sums(hy_number sums[SUM_COLS][SUM_ROWS])
{
    HY_UNROLL
    for (int j = 0; j < SUM_COLS; j++) {
        HY_UNROLL
        for (int i = 0; i < SUM_ROWS; i++)
            sums[j][i] = num_zero();
    }
}

/* Both forms read all of the old C before they write any, so that the reads overlap. */

HY_INLINE void store_runs(const hy_gemm_args *args, const gemm_output *out, int row, int col,
                          hy_number sums[SUM_COLS][SUM_ROWS])
{
    HY_GLOBAL hy_result *corner = out->c + col * args->ldc + row;

    if (!num_is_zero(out->beta)) {
        HY_UNROLL
        for (int j = 0; j < SUM_COLS; j++) {
            HY_UNROLL
            for (int i = 0; i < SUM_ROWS; i += ROW_RUN) {
                const c_run old = *(HY_GLOBAL c_run *)(corner + COL_OF(j) * args->ldc + ROW_OF(i));

                HY_UNROLL
                for (int e = 0; e < ROW_RUN; e++)
                    sums[j][i + e] = num_mad(out->beta, num_from_result(old.at[e]), sums[j][i + e]);
            }
        }
    }
    HY_UNROLL
    for (int j = 0; j < SUM_COLS; j++) {
        HY_UNROLL
        for (int i = 0; i < SUM_ROWS; i += ROW_RUN) {
            c_run run;

            HY_UNROLL
            for (int e = 0; e < ROW_RUN; e++)
                run.at[e] = num_to_result(sums[j][i + e]);
            *(HY_GLOBAL c_run *)(corner + COL_OF(j) * args->ldc + ROW_OF(i)) = run;
        }
    }
}

/* For tiles at an edge, and for a C that is not aligned. The columns go through memory and a loop,
 * which keeps this rarer case from doubling the time to compile. */
HY_INLINE void store_checked(const hy_gemm_args *args, const gemm_output *out, int row, int col,
                             hy_number sums[SUM_COLS][SUM_ROWS])
{
    hy_number columns[SUM_COLS][SUM_ROWS];

    HY_UNROLL
    for (int j = 0; j < SUM_COLS; j++) {
        HY_UNROLL
        for (int i = 0; i < SUM_ROWS; i++)
            columns[j][i] = sums[j][i];
    }
    HY_NO_UNROLL
    for (int j = 0; j < SUM_COLS; j++) {
        const int c_col = col + COL_OF(j);
        const int first = first_row(args, c_col) - row, end = end_row(args, c_col) - row;
        const bool reads_c = !num_is_zero(out->beta);
        HY_GLOBAL hy_result *to = out->c + c_col * args->ldc + row;
        hy_number values[SUM_ROWS];

        HY_UNROLL
        for (int i = 0; i < SUM_ROWS; i++) {
            values[i] = columns[j][i];
            if (reads_c && ROW_OF(i) >= first && ROW_OF(i) < end) {
                const hy_number old = num_from_result(to[ROW_OF(i)]);

                values[i] = num_mad(out->beta, real_on_diagonal(args, row + ROW_OF(i), c_col, old),
                                    values[i]);
            }
        }
        HY_UNROLL
        for (int i = 0; i < SUM_ROWS; i++) {
            if (ROW_OF(i) >= first && ROW_OF(i) < end)
                to[ROW_OF(i)] =
                    num_to_result(real_on_diagonal(args, row + ROW_OF(i), c_col, values[i]));
        }
    }
}

/* (row, col) is the place of sums[0][0] within the tile. */
HY_INLINE void store_sums(const hy_gemm_args *args, const gemm_output *out, const gemm_task *task,
                          int row, int col, hy_number sums[SUM_COLS][SUM_ROWS])
{
    HY_UNROLL
    for (int j = 0; j < SUM_COLS; j++) {
        HY_UNROLL
        for (int i = 0; i < SUM_ROWS; i++)
            sums[j][i] = num_mul(out->alpha, sums[j][i]);
    }
    if (args->c_aligned && is_interior(args, task->row, task->col, TILE_M, TILE_N))
        store_runs(args, out, task->row + row, task->col + col, sums);
    else
        store_checked(args, out, task->row + row, task->col + col, sums);
}

#endif
