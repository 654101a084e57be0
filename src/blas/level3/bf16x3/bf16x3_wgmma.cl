/* Multiplies pieces on Hopper, through wgmma and the copy engine. CUDA only. See pieces.h.
 *
 * A group has three warpgroups. One thread of the last copies stages into the ring; the other two
 * each take all of A's panel and half of B's.
 *
 * Launch: groups of 384, [tiles][1][batches] of them.
 */
#define WARP_M 128
#define WARP_N 16
#include "blas/level3/bf16x3/product.h"

#define CLUSTER 1 /* Sharing a panel between two groups gains nothing. */
#include "blas/level3/gemm_hopper.h"

HY_INLINE void copy_stages(const uint8_t *a, const uint8_t *b, int stages, ring at)
{
    for (int stage = 0; stage < stages; stage++) {
        claim_stage(at);
        copy_stage(a, b, stage, stage_address(at), full_barrier(at));
        at = next_stage(at);
    }
}

/* wgmma's descriptor of 16 steps of k of a piece. Its fields, in units of 16 bytes: the start, one
 * that this layout does not use, and the distance between groups of eight lines; then the swizzle.
 */
HY_INLINE uint64_t describe(uint32_t pieces, int piece, int step)
{
    const uint32_t start = (pieces & 0x3ffff) / 16 + (piece * HY_PIECE_BYTES + step * 32) / 16;

    return (start | 1 << 16) | (uint64_t)(512 / 16 | 2u << 30) << 32;
}

/* Starts sums = A B^T, plus the old sums if `adds` is 1. */
#define START_STEP(a, b, adds)                                                                     \
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {" FIRST_64                \
                 "}, %64, %65, " #adds ", 1, 1, 0, 0;"                                             \
                 : SUMS_64("+f", 0)                                                                \
                 : "l"(b), "l"(a))

HY_INLINE void start_leading(uint32_t a, uint32_t b, float sums[SUM_COLS][REAL_ROWS])
{
    START_STEP(describe(a, 0, 0), describe(b, 0, 0), 0);
    START_STEP(describe(a, 0, 1), describe(b, 0, 1), 1);
    close_steps();
}

HY_INLINE void start_corrections(uint32_t a, uint32_t b, float sums[SUM_COLS][REAL_ROWS])
{
    HY_UNROLL
    for (int i = 0; i < 2 * CORRECTIONS; i++)
        START_STEP(describe(a, A_PIECE(i / 2), i % 2), describe(b, B_PIECE(i / 2), i % 2), 1);
    close_steps();
}

/* Keeps the compiler from moving uses of the sums across this point. */
HY_INLINE void pin_sums(float sums[SUM_COLS][REAL_ROWS])
{
    asm volatile("" : SUMS_64("+f", 0) : : "memory");
}

/* A stage's leading products are added up while the tensor cores work on its corrections. */
HY_INLINE void sum_stages(int stages, int warpgroup, ring at, float leading[SUM_COLS][REAL_ROWS],
                          float corrections[SUM_COLS][REAL_ROWS])
{
    float latest[SUM_COLS][REAL_ROWS];
    ring before = at;

    clear_real_sums(leading);
    clear_real_sums(corrections);
    clear_real_sums(latest);
    pin_sums(corrections);
    HY_NO_UNROLL
    for (int stage = 0; stage < stages; stage++) {
        const uint32_t a = stage_address(at),
                       b = a + HY_PANEL_STAGE_BYTES + warpgroup * HY_PIECE_BYTES / 2;

        await_phase(full_barrier(at), at.phase);
        pin_sums(latest);
        open_steps();
        start_leading(a, b, latest);
        start_corrections(a, b, corrections);
        AWAIT_STEPS(1);
        pin_sums(latest);
        if (stage > 0)
            free_stage(before);
        HY_UNROLL
        for (int j = 0; j < SUM_COLS; j++) {
            HY_UNROLL
            for (int i = 0; i < REAL_ROWS; i++)
                leading[j][i] += latest[j][i];
        }
        before = at;
        at = next_stage(at);
    }
    AWAIT_STEPS(0);
    pin_sums(corrections);
}

HY_KERNEL HY_OCCUPANCY(384, 1)
    __cluster_dims__(CLUSTER, 1, 1) void bf16x3_wgmma(PIECES_PARAMETERS HY_DYNAMIC_SHARED_PARAM)
{
    HY_DYNAMIC_SHARED(uint8_t, memory);
    const int warpgroup = own_warpgroup();
    const gemm_task task =
        find_task(&args, alpha, 0, TILE_M, TILE_N, hy_group_id(), 0, hy_group_id_z());

    if (!accept_pieces(scratch, a, b) || task.depth == 0)
        return;

    const ring at = make_ring(memory);

    if (warpgroup == 2) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        if (hy_local_id() == 256)
            copy_stages(find_panel(scratch, a, task.row / TILE_M, stages),
                        find_panel(scratch, b, task.col / TILE_N, stages), stages, at);
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        float leading[SUM_COLS][REAL_ROWS], corrections[SUM_COLS][REAL_ROWS];

        sum_stages(stages, warpgroup, at, leading, corrections);

        const gemm_output out = find_output(&args, alpha, beta, 0, c, 0, hy_group_id_z());

        store_corrected(&args, &out, &task, 0, hy_local_id() / 32 * WARP_N, leading, corrections);
    }
}
