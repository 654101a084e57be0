/* Multiplies pieces on Hopper through mma.sync, which NVIDIA's OpenCL has too. See pieces.h.
 *
 * CPUs run this kernel only in tests, with plain_mma.h for the instructions.
 *
 * Layout: local memory holds a ring of stages, then a barrier for each that says when it is full.
 * Launch: groups of GROUP_SIZE, [tiles][1][batches] of them.
 */
#define WARP_M 64
#define WARP_N 32
#include "blas/level3/bf16x3/product.h"

#define WARPS_M (HY_PANEL_LINES / WARP_M)
#define GROUP_SIZE (32 * WARPS_M * (HY_PANEL_LINES / WARP_N))
#define STEPS (HY_STAGE_DEPTH / 16)
#define STRIPS (WARP_M / 16)
#define TURNS (STRIPS * STEPS)

#if HY_NVIDIA_ARCH
/* 16 lines by 16 steps of k of a piece, as four blocks of 8 x 8. */
typedef struct {
    uint32_t at[4];
} fragment;

HY_INLINE uint32_t full_barrier(HY_LOCAL const uint8_t *memory, uint32_t stage)
{
    return local_address(memory) + STAGES * STAGE_BYTES + stage % STAGES * 8;
}

/* One work-item calls the next two. */

HY_INLINE void make_barriers(HY_LOCAL uint8_t *memory)
{
    for (int stage = 0; stage < STAGES; stage++)
        make_barrier(full_barrier(memory, stage), 1);
    asm volatile("fence.mbarrier_init.release.cluster; fence.proxy.async.shared::cta;"
                 :
                 :
                 : "memory");
}

HY_INLINE void start_stage(HY_GLOBAL const uint8_t *a, HY_GLOBAL const uint8_t *b, uint32_t stage,
                           HY_LOCAL uint8_t *memory)
{
    expect_bytes(full_barrier(memory, stage), STAGE_BYTES);
    copy_stage(a, b, stage, local_address(memory) + stage % STAGES * STAGE_BYTES,
               full_barrier(memory, stage));
}

/* The warp's lanes may leave the wait apart, and must be together for what follows. */
HY_INLINE void await_stage(HY_LOCAL const uint8_t *memory, uint32_t stage, bool exists)
{
    if (exists)
        await_phase(full_barrier(memory, stage), stage / STAGES % 2);
    asm volatile("bar.warp.sync 0xffffffff;" : : : "memory");
}

/* Each lane supplies the address of one line of one block. A's blocks go along k first, and B's
 * along the lines, which is the order in which the instruction takes them. */
HY_INLINE fragment read_fragment(HY_LOCAL const uint8_t *piece, bool of_a, int warp_line, int line,
                                 int step)
{
    const int lane = hy_local_id() & 31, minor = lane >> 3 & 1, major = lane >> 4;
    const int own = hy_chunk_place(warp_line + 8 * (of_a ? major : minor) + (lane & 7),
                                   2 * step + (of_a ? minor : major));
    fragment f;

    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.at[0]), "=r"(f.at[1]), "=r"(f.at[2]), "=r"(f.at[3])
                 : "r"(local_address(piece + own) + hy_chunk_place(line, 0))
                 : "memory");
    return f;
}

/* Adds the products of one half of A's lines and all of B's to two rows of two columns. */
HY_INLINE void add_block(const fragment *a, int half_of_a, const fragment *b, float *first,
                         float *second)
{
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(first[0]), "+f"(first[1]), "+f"(second[0]), "+f"(second[1])
                 : "r"(b->at[0]), "r"(b->at[1]), "r"(b->at[2]), "r"(b->at[3]),
                   "r"(a->at[2 * half_of_a]), "r"(a->at[2 * half_of_a + 1]));
}
#else
#include "blas/level3/bf16x3/plain_mma.h"
#endif

/* A warp works through a stage in turns: one step of k for one strip of 16 of its lines of A. */
typedef struct {
    fragment a[HY_PIECES];
} a_fragments;

typedef struct {
    fragment b[HY_PIECES][WARP_N / 16];
} b_fragments;

HY_INLINE int warp_row(void)
{
    return (uint32_t)hy_local_id() / 32 % WARPS_M * WARP_M;
}

HY_INLINE int warp_col(void)
{
    return (uint32_t)hy_local_id() / 32 / WARPS_M * WARP_N;
}

/* The first strip's turns read B's fragments too, which the other strips use again. */
HY_INLINE void read_turn(HY_LOCAL const uint8_t *stage, int turn, a_fragments *a, b_fragments *b)
{
    HY_UNROLL
    for (int piece = 0; piece < HY_PIECES; piece++) {
        HY_LOCAL const uint8_t *from = stage + piece * HY_PIECE_BYTES;

        a->a[piece] = read_fragment(from, true, warp_row(), turn / STEPS * 16, turn % STEPS);
        HY_UNROLL
        for (int j = 0; j < WARP_N / 16; j++) {
            if (turn < STEPS)
                b->b[piece][j] = read_fragment(from + HY_PANEL_STAGE_BYTES, false, warp_col(),
                                               16 * j, turn % STEPS);
        }
    }
}

/* `latest` sums the strip's leading products over one stage. */
HY_INLINE void add_turn(int turn, const a_fragments *a, const b_fragments *b,
                        float latest[SUM_COLS][4], float leading[SUM_COLS][REAL_ROWS],
                        float corrections[SUM_COLS][REAL_ROWS])
{
    const int strip = turn / STEPS;

    HY_UNROLL
    for (int e = 0; e < 4 * SUM_COLS; e++) {
        if (turn % STEPS == 0)
            latest[e / 4][e % 4] = 0;
    }
    HY_UNROLL
    for (int block = 0; block < SUM_COLS; block++) {
        const int j = block / 2 * 2, i = block % 2 * 2;

        add_block(&a->a[0], i / 2, &b->b[0][j / 2], &latest[j][i], &latest[j + 1][i]);
    }
    HY_UNROLL
    for (int term = 0; term < CORRECTIONS; term++) {
        HY_UNROLL
        for (int block = 0; block < SUM_COLS; block++) {
            const int j = block / 2 * 2, i = block % 2 * 2;

            add_block(&a->a[A_PIECE(term)], i / 2, &b->b[B_PIECE(term)][j / 2],
                      &corrections[j][4 * strip + i], &corrections[j + 1][4 * strip + i]);
        }
    }
    HY_UNROLL
    for (int e = 0; e < 4 * SUM_COLS; e++) {
        if (turn % STEPS == STEPS - 1)
            leading[e / 4][4 * strip + e % 4] += latest[e / 4][e % 4];
    }
}

/* Copies run STAGES - 1 stages ahead of the arithmetic, and reads from local memory one turn. */
HY_INLINE void sum_stages(HY_GLOBAL const uint8_t *a, HY_GLOBAL const uint8_t *b, uint32_t stages,
                          HY_LOCAL uint8_t *memory, float leading[SUM_COLS][REAL_ROWS],
                          float corrections[SUM_COLS][REAL_ROWS])
{
    a_fragments a_held[2];
    b_fragments b_held[STEPS];
    float latest[SUM_COLS][4];

    if (hy_local_id() == 0) {
        make_barriers(memory);
        for (int stage = 0; stage < hy_imin(STAGES, stages); stage++)
            start_stage(a, b, stage, memory);
    }
    hy_barrier();
    clear_real_sums(leading);
    clear_real_sums(corrections);
    await_stage(memory, 0, true);
    read_turn(memory, 0, &a_held[0], &b_held[0]);
    HY_NO_UNROLL
    for (uint32_t stage = 0; stage < stages; stage++) {
        HY_UNROLL
        for (int turn = 0; turn < TURNS - 1; turn++) {
            read_turn(memory + stage % STAGES * STAGE_BYTES, turn + 1, &a_held[(turn + 1) % 2],
                      &b_held[(turn + 1) % STEPS]);
            add_turn(turn, &a_held[turn % 2], &b_held[turn % STEPS], latest, leading, corrections);
        }
        hy_barrier();
        if (hy_local_id() == 0 && stage + STAGES < stages)
            start_stage(a, b, stage + STAGES, memory);
        /* After the last stage, this reads what is never used. */
        await_stage(memory, stage + 1, stage + 1 < stages);
        read_turn(memory + (stage + 1) % STAGES * STAGE_BYTES, 0, &a_held[0], &b_held[0]);
        add_turn(TURNS - 1, &a_held[1], &b_held[STEPS - 1], latest, leading, corrections);
    }
}

HY_KERNEL HY_OCCUPANCY(GROUP_SIZE, 1) void bf16x3_mma(PIECES_PARAMETERS)
{
    DECLARE_LOCAL(uint8_t, memory, STAGES * (STAGE_BYTES + 8));
    const gemm_task task =
        find_task(&args, alpha, 0, TILE_M, TILE_N, hy_group_id(), 0, hy_group_id_z());
    float leading[SUM_COLS][REAL_ROWS], corrections[SUM_COLS][REAL_ROWS];

    if (!accept_pieces(scratch, a, b) || task.depth == 0)
        return;
    sum_stages(find_panel(scratch, a, task.row / TILE_M, stages),
               find_panel(scratch, b, task.col / TILE_N, stages), stages, memory, leading,
               corrections);

    const gemm_output out = find_output(&args, alpha, beta, 0, c, 0, hy_group_id_z());

    store_corrected(&args, &out, &task, warp_row(), warp_col(), leading, corrections);
}
