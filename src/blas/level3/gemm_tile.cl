/* GEMM for any GPU, on its ordinary arithmetic units.
 *
 * A group computes TILE_M x TILE_N elements of C, and each work-item ITEM_M x ITEM_N of them in
 * registers. A step adds the outer product of one column of A and one of B.
 *
 * Layout: a stage is [TILE_K][lines + PAD] for each factor. A work-item's rows come in runs of 16
 *         bytes, interleaved with the other work-items' runs; its columns likewise.
 * Launch: groups of GROUP_SIZE, [tiles][slices][batches] of them. `done` is null, or says whether
 * an earlier kernel has already given the product.
 */
#include "blas/level3/gemm_task.h"

#define ITEMS_M (TILE_M / ITEM_M)
#define ITEMS_N (TILE_N / ITEM_N)
#define GROUP_SIZE (ITEMS_M * ITEMS_N)

#define PAD (16 / (int)sizeof(hy_number))
#define RUN(count) ((count) < PAD ? (count) : PAD)
#define SUM_ROWS ITEM_M
#define SUM_COLS ITEM_N
#define ROW_RUN RUN(ITEM_M)
#define COL_RUN RUN(ITEM_N)
#define ROW_STEP (ITEMS_M * ROW_RUN)
#define COL_STEP (ITEMS_N * COL_RUN)

#define STEPS TILE_K
#define A_STAGE (TILE_K * (TILE_M + PAD))
#define B_STAGE (TILE_K * (TILE_N + PAD))
#define STAGE_TRANSPOSES 1
#define STAGE_PERIOD 1
#define STAGE_ASYNC (HY_NVIDIA_ARCH >= 80 && !HY_IS_NARROW)
/* Many groups on a unit hide one another's bursts of copies, and then spreading them only costs. */
#define SPREAD_COPIES (STAGE_ASYNC && (HY_IS_COMPLEX || OCCUPANCY <= 2))

typedef hy_number staged;

typedef struct HY_ALIGNED(ROW_RUN * sizeof(staged)) {
    staged at[ROW_RUN];
} a_run;

typedef struct HY_ALIGNED(COL_RUN * sizeof(staged)) {
    staged at[COL_RUN];
} b_run;

typedef struct {
    a_run a[ITEM_M / ROW_RUN];
    b_run b[ITEM_N / COL_RUN];
} fragments;

HY_INLINE int stage_index(int lines, bool along_k, int line, int l)
{
    return l * (lines + PAD) + line;
}

/* Where the group is large enough, 32 work-items cover 8 x 4 runs, and each four of them 2 x 2.
 * Neighbours then read the same words, which local memory serves in half the time. */
#define IN_BLOCKS (ITEMS_M >= 8 && ITEMS_N >= 4)
#define BLOCKS_M ((ITEMS_M + 7) / 8)

HY_INLINE int own_row(void)
{
    const uint32_t id = hy_local_id();

    return ROW_RUN * (IN_BLOCKS ? id / 2 % 8 + id / 32 % BLOCKS_M * 8 : id % ITEMS_M);
}

HY_INLINE int own_col(void)
{
    const uint32_t id = hy_local_id();

    return COL_RUN * (IN_BLOCKS ? id % 2 + id / 16 % 2 * 2 + id / 32 / BLOCKS_M * 4 : id / ITEMS_M);
}

HY_INLINE void read_step(HY_LOCAL const staged *stage, int l, fragments *to)
{
    HY_LOCAL const staged *a = stage + own_row();
    HY_LOCAL const staged *b = stage + own_col();

    HY_UNROLL
    for (int i = 0; i < ITEM_M / ROW_RUN; i++)
        to->a[i] = *(HY_LOCAL const a_run *)(a + stage_index(TILE_M, false, i * ROW_STEP, l));
    HY_UNROLL
    for (int j = 0; j < ITEM_N / COL_RUN; j++)
        to->b[j] =
            *(HY_LOCAL const b_run *)(b + A_STAGE + stage_index(TILE_N, false, j * COL_STEP, l));
}

/* Goes down one column and up the next, so that each product shares a factor with the one before,
 * which spares a register read. */
HY_INLINE void add_step(const fragments *from, hy_number sums[SUM_COLS][SUM_ROWS])
{
    HY_UNROLL
    for (int j = 0; j < ITEM_N; j++) {
        const hy_number b = num_conj_if(B_CONJUGATE, from->b[j / COL_RUN].at[j % COL_RUN]);

        HY_UNROLL
        for (int turn = 0; turn < ITEM_M; turn++) {
            const int i = j % 2 ? ITEM_M - 1 - turn : turn;
            const hy_number a = num_conj_if(A_CONJUGATE, from->a[i / ROW_RUN].at[i % ROW_RUN]);

            sums[j][i] = num_mad(a, b, sums[j][i]);
        }
    }
}

#include "blas/level3/gemm_pipeline.h"

HY_KERNEL
HY_OCCUPANCY(GROUP_SIZE, OCCUPANCY)
void gemm_tile(GEMM_PARAMETERS, HY_GLOBAL const hy_element *a, HY_GLOBAL const hy_element *b,
               HY_GLOBAL const int32_t *done)
{
    DECLARE_LOCAL(staged, stages, STAGES * STAGE_SIZE);
    const int slice = hy_group_id_y(), batch = hy_group_id_z();
    const gemm_task task =
        find_task(&args, alpha, list, TILE_M, TILE_N, hy_group_id(), slice, batch);
    hy_number sums[SUM_COLS][SUM_ROWS];

    if (done && *done)
        return;
    multiply_tile(&args, &task, a, b, stages, sums);

    const gemm_output out = find_output(&args, alpha, beta, list, c, slice, batch);

    store_sums(&args, &out, &task, own_row(), own_col(), sums);
}
