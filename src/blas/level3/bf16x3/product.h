/* What the kernels that multiply pieces share. See pieces.h.
 *
 * A group takes one panel of each factor. Its warps hold their sums as gemm_warp.h describes; the
 * including file defines WARP_M and WARP_N.
 */
#ifndef HY_BLAS_BF16X3_PRODUCT_H
#define HY_BLAS_BF16X3_PRODUCT_H

#include "blas/level3/bf16x3/pieces.h"
#include "blas/level3/gemm_task.h"

/* A lane's two neighbouring rows of a complex product are the parts of one element. */
#define PARTS (HY_IS_COMPLEX ? 2 : 1)
#define TILE_M (HY_PANEL_LINES / PARTS)
#define TILE_N HY_PANEL_LINES
#define REAL_ROWS (WARP_M / 4)
#define SUM_ROWS (REAL_ROWS / PARTS)
#define SUM_COLS (WARP_N / 8)
#define ROW_RUN (2 / PARTS)
#define ROW_STEP (8 / PARTS)
#define COL_RUN 1
#define COL_STEP 8

#include "blas/level3/gemm_store.h"

#define PIECES_PARAMETERS                                                                          \
    GEMM_PARAMETERS, HY_GLOBAL uint8_t *scratch, const hy_packed_factor a,                         \
        const hy_packed_factor b, const int stages

/* Correction i is the product of these pieces of A and of B; the smallest come first. */
#define CORRECTIONS 5
#define A_PIECE(i) ((i) == 0 ? 2 : (i) == 1 || (i) == 4 ? 0 : 1)
#define B_PIECE(i) ((i) == 1 ? 2 : (i) == 0 || (i) == 3 ? 0 : 1)

/* The least and the greatest of a census's classes of magnitude, of which it has at least one. */
HY_INLINE hy_int2 magnitude_range(hy_census census)
{
    int greatest = 31;

    while (!((uint32_t)census.magnitudes >> greatest))
        greatest--;
    return hy_make_int2(hy_ctz(census.magnitudes), greatest);
}

/* Whether the pieces give the product at least as well as multiply-adds would. Class i holds the
 * magnitudes from 2^(8 i - 127) up to 2^(8 i - 119), whose last bit is 2^-23 of that. So:
 *
 *     classes from 3 on have no subnormal piece, and those up to 30 no infinity or NaN;
 *     if two classes add up to 19 or more, no bit of a product lies below 2^-149;
 *     if they add up to 43 or less, a sum of 2^21 products stays below 2^127.
 *
 * With a very sparse factor, multiply-adds round so few times that they are the more accurate.
 */
HY_INLINE bool accept_pieces(HY_GLOBAL uint8_t *scratch, hy_packed_factor a, hy_packed_factor b)
{
    HY_GLOBAL hy_pieces_header *header = (HY_GLOBAL hy_pieces_header *)scratch;
    const hy_census in_a = header->census[a.census], in_b = header->census[b.census];

    if (in_a.nonzeros < a.least_nonzeros || in_b.nonzeros < b.least_nonzeros)
        return false;

    const hy_int2 of_a = magnitude_range(in_a), of_b = magnitude_range(in_b);

    if (hy_imin(of_a.x, of_b.x) < 3 || hy_imax(of_a.y, of_b.y) > 30 || of_a.x + of_b.x < 19 ||
        of_a.y + of_b.y > 43)
        return false;
    if (hy_global_id() == 0 && hy_group_id_z() == 0)
        header->multiplied = 1;
    return true;
}

/* The first stage of a panel of this group's batch. */
HY_INLINE HY_GLOBAL const uint8_t *find_panel(HY_GLOBAL const uint8_t *scratch,
                                              hy_packed_factor factor, int panel, int stages)
{
    return scratch + factor.offset + hy_group_id_z() * factor.batch_stride +
           (int64_t)panel * stages * HY_PANEL_STAGE_BYTES;
}

/* A stage in local memory is A's three pieces, then B's. */
#define STAGE_BYTES (2 * HY_PANEL_STAGE_BYTES)

#if HY_NVIDIA_ARCH
#include "blas/level3/gemm_ptx.h"

/* Starts the copies of one stage of both panels, whose bytes the barrier counts. */
HY_INLINE void copy_stage(HY_GLOBAL const uint8_t *a, HY_GLOBAL const uint8_t *b, int stage,
                          uint32_t to, uint32_t barrier)
{
    const int bytes = HY_PANEL_STAGE_BYTES;

    start_bulk_copy(a + stage * bytes, to, bytes, barrier);
    start_bulk_copy(b + stage * bytes, to + bytes, bytes, barrier);
}
#endif

HY_INLINE void clear_real_sums(float sums[SUM_COLS][REAL_ROWS])
{
    HY_UNROLL
    for (int j = 0; j < SUM_COLS; j++) {
        HY_UNROLL
        for (int i = 0; i < REAL_ROWS; i++)
            sums[j][i] = 0;
    }
}

/* (row, col) is the corner of the warp's part within the tile, in lines. */
HY_INLINE void store_corrected(const hy_gemm_args *args, const gemm_output *out,
                               const gemm_task *task, int row, int col,
                               float leading[SUM_COLS][REAL_ROWS],
                               float corrections[SUM_COLS][REAL_ROWS])
{
    const int lane = hy_local_id() & 31;
    hy_number sums[SUM_COLS][SUM_ROWS];

    HY_UNROLL
    for (int j = 0; j < SUM_COLS; j++) {
        HY_UNROLL
        for (int i = 0; i < SUM_ROWS; i++) {
            const int re = PARTS * i, im = re + PARTS - 1;

            sums[j][i] =
                num_make(leading[j][re] + corrections[j][re], leading[j][im] + corrections[j][im]);
        }
    }
    store_sums(args, out, task, row / PARTS + lane % 4 * ROW_RUN, col + lane / 4, sums);
}

#endif
