/* GEMM on NVIDIA's tensor cores through mma.sync, from CUDA or OpenCL: halves, bfloat16 and int8
 * from sm_80, and real or complex doubles from sm_90.
 *
 * A group computes TILE_M x TILE_N elements of C, and each warp ITEM_M x ITEM_N of them.
 *
 * Layout: a stage keeps the factor's own order. Narrow factors must be aligned.
 * Launch: groups of GROUP_SIZE, [tiles][slices][batches] of them.
 */
#define WARP_M ITEM_M
#define WARP_N ITEM_N
#include "blas/level3/gemm_warp.h"

#define WARPS_M (TILE_M / WARP_M)
#define GROUP_SIZE (32 * WARPS_M * (TILE_N / WARP_N))

#define STEP_DEPTH (HY_IS_NARROW ? 16 : 4)
#define STEPS (TILE_K / STEP_DEPTH)
/* Spreads a warp's reads of doubles over the banks. */
#define PAD(along_k) (HY_IS_NARROW ? 0 : HY_IS_COMPLEX && !(along_k) ? 2 : 4)
#define STAGE(lines, along_k) ((lines)*TILE_K + PAD(along_k) * ((along_k) ? (lines) : TILE_K))
#define A_STAGE STAGE(TILE_M, A_ALONG_K)
#define B_STAGE STAGE(TILE_N, B_ALONG_K)
#define STAGE_TRANSPOSES 0
#define STAGE_PERIOD (HY_IS_NARROW ? 8 : 1)
#define STAGE_ASYNC 1
#define SPREAD_COPIES 1

typedef hy_element staged;

HY_INLINE int stage_index(int lines, bool along_k, int line, int l)
{
    const uint32_t length = along_k ? TILE_K : lines;
    const uint32_t outer = along_k ? line : l, inner = along_k ? l : line;
    /* For narrow elements, the 16-byte pieces of each row are permuted instead. */
    const uint32_t shift = !HY_IS_NARROW ? 0 : length >= 64 ? outer % 8 : outer / 2 % 4;

    return outer * (length + PAD(along_k)) + (inner ^ (8 * shift));
}

HY_INLINE int warp_row(void)
{
    return (uint32_t)hy_local_id() / 32 % WARPS_M * WARP_M;
}

HY_INLINE int warp_col(void)
{
    return (uint32_t)hy_local_id() / 32 / WARPS_M * WARP_N;
}

#if HY_IS_NARROW
/* Each holds 16 lines by 16 steps of k, as four blocks of 8 x 8. */
typedef struct {
    uint32_t a[WARP_M / 16][4], b[WARP_N / 16][4];
} fragments;

#define LOAD_MATRICES(transpose)                                                                   \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" transpose ".shared.b16 {%0, %1, %2, %3}, [%4];"   \
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])                              \
                 : "r"(local_address(stage + own) + 2 * fixed)                                     \
                 : "memory")

/* Reads the 16 x 16 elements at (`line` past the warp's first, `l`). Each lane supplies the address
 * of one row of the block that starts `block_line` and `block_l` further on. */
HY_INLINE void read_blocks(HY_LOCAL const staged *stage, int lines, bool along_k, int warp_line,
                           int line, int l, int block_line, int block_l, uint32_t to[4])
{
    const int row = own_lane() & 7, own_line = warp_line + block_line;
    const int own = along_k ? stage_index(lines, true, own_line + row, l + block_l)
                            : stage_index(lines, false, own_line + line, block_l + row);
    const int fixed = stage_index(lines, along_k, along_k ? line : 0, along_k ? 0 : l);

    if (along_k)
        LOAD_MATRICES("");
    else
        LOAD_MATRICES(".trans");
}

HY_INLINE void read_step(HY_LOCAL const staged *stage, int step, fragments *to)
{
    const int minor = own_lane() & 8, major = (own_lane() & 16) >> 1;

    HY_UNROLL
    for (int i = 0; i < WARP_M / 16; i++)
        read_blocks(stage, TILE_M, A_ALONG_K, warp_row(), 16 * i, 16 * step, major, minor,
                    to->a[i]);
    HY_UNROLL
    for (int j = 0; j < WARP_N / 16; j++)
        read_blocks(stage + A_STAGE, TILE_N, B_ALONG_K, warp_col(), 16 * j, 16 * step, minor, major,
                    to->b[j]);
}

/* Adds to rows i, i + 1 and columns j, j + 1 of the lane's sums. */
HY_INLINE void add_block(const fragments *from, int i, int j, hy_number sums[SUM_COLS][SUM_ROWS])
{
    const uint32_t *a = from->a[i / 4] + i % 4, *b = from->b[j / 2];

    asm volatile("mma.sync.aligned.m16n8" STEP_DEPTH_NAME ".row.col" STEP_TYPES SUM_TYPE " "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : SUM_KIND(sums[j][i]), SUM_KIND(sums[j][i + 1]), SUM_KIND(sums[j + 1][i]),
                   SUM_KIND(sums[j + 1][i + 1])
                 : "r"(b[0]), "r"(b[1]), "r"(b[2]), "r"(b[3]), "r"(a[0]), "r"(a[1]));
}
#else
/* Of every 8 lines by 4 steps of k, lane 4 g + t holds step t of line g. */
typedef struct {
    hy_number a[WARP_M / 8], b[WARP_N / 8];
} fragments;

HY_INLINE void read_step(HY_LOCAL const staged *stage, int step, fragments *to)
{
    const int line = own_lane() >> 2, l = own_lane() & 3;
    HY_LOCAL const staged *a = stage + stage_index(TILE_M, A_ALONG_K, warp_row() + line, l);
    HY_LOCAL const staged *b = stage + stage_index(TILE_N, B_ALONG_K, warp_col() + line, l);

    HY_UNROLL
    for (int i = 0; i < WARP_M / 8; i++)
        to->a[i] = a[stage_index(TILE_M, A_ALONG_K, 8 * i, 4 * step)];
    HY_UNROLL
    for (int j = 0; j < WARP_N / 8; j++)
        to->b[j] = b[A_STAGE + stage_index(TILE_N, B_ALONG_K, 8 * j, 4 * step)];
}

/* Adds to `part` of rows i, i + 1 and columns j, j + 1 of the lane's sums. */
#define ADD_PRODUCTS(part, a, b0, b1)                                                              \
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "                               \
                 "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"                             \
                 : "+d"(sums[j][i] part), "+d"(sums[j][i + 1] part), "+d"(sums[j + 1][i] part),    \
                   "+d"(sums[j + 1][i + 1] part)                                                   \
                 : "d"(b0), "d"(b1), "d"(a))

HY_INLINE void add_block(const fragments *from, int i, int j, hy_number sums[SUM_COLS][SUM_ROWS])
{
    const hy_number a = num_conj_if(A_CONJUGATE, from->a[i / 2]);
    const hy_number b0 = num_conj_if(B_CONJUGATE, from->b[j]);
    const hy_number b1 = num_conj_if(B_CONJUGATE, from->b[j + 1]);

#if HY_IS_COMPLEX
    ADD_PRODUCTS(.x, a.x, b0.x, b1.x);
    ADD_PRODUCTS(.y, a.y, b0.x, b1.x);
    ADD_PRODUCTS(.x, -a.y, b0.y, b1.y);
    ADD_PRODUCTS(.y, a.x, b0.y, b1.y);
#else
    ADD_PRODUCTS(, a, b0, b1);
#endif
}
#endif

HY_INLINE void add_step(const fragments *from, hy_number sums[SUM_COLS][SUM_ROWS])
{
    HY_UNROLL
    for (int j = 0; j < SUM_COLS; j += 2) {
        HY_UNROLL
        for (int turn = 0; turn < SUM_ROWS; turn += 2)
            add_block(from, j % 4 ? SUM_ROWS - 2 - turn : turn, j, sums);
    }
}

#include "blas/level3/gemm_pipeline.h"

HY_KERNEL
HY_OCCUPANCY(GROUP_SIZE, OCCUPANCY)
void gemm_mma(GEMM_PARAMETERS, HY_GLOBAL const hy_element *a, HY_GLOBAL const hy_element *b)
{
    DECLARE_LOCAL(staged, stages, STAGES * STAGE_SIZE);
    const int slice = hy_group_id_y(), batch = hy_group_id_z();
    const gemm_task task =
        find_task(&args, alpha, list, TILE_M, TILE_N, hy_group_id(), slice, batch);
    hy_number sums[SUM_COLS][SUM_ROWS];

    multiply_tile(&args, &task, a, b, stages, sums);

    const gemm_output out = find_output(&args, alpha, beta, list, c, slice, batch);

    store_warp_sums(&args, &out, &task, warp_row(), warp_col(), sums);
}
