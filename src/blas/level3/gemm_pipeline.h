/* The main loop of the tile and mma kernels. Two things run ahead of the arithmetic: the copy from
 * global memory by STAGES - 1 stages, and the read from local memory by one step.
 *
 * The including file defines what gemm_stage.h and gemm_store.h need, and
 *     STEPS                 steps in a stage, an even number
 *     A_STAGE, B_STAGE      elements in a stage of each factor
 *     STAGE_TRANSPOSES      1 if a stage is never contiguous along k
 *     SPREAD_COPIES         1 to spread a stage's copies over its steps, in a loop of its own
 *     fragments             what a work-item reads for one step, with read_step() and add_step()
 */
#ifndef HY_BLAS_GEMM_PIPELINE_H
#define HY_BLAS_GEMM_PIPELINE_H

#include "blas/level3/gemm_stage.h"
#include "blas/level3/gemm_store.h"

#define STAGE_SIZE (A_STAGE + B_STAGE)

typedef struct {
    copy_source a, b;
    int depth_left; /* Not yet copied. */
    staged a_held[STAGE_COPIES(TILE_M)], b_held[STAGE_COPIES(TILE_N)];
} copier;

HY_INLINE copy_shape a_shape(void)
{
    return make_copy_shape(TILE_M, A_ALONG_K, A_ALIGNED, A_ALONG_K && STAGE_TRANSPOSES);
}

HY_INLINE copy_shape b_shape(void)
{
    return make_copy_shape(TILE_N, B_ALONG_K, B_ALIGNED, B_ALONG_K && STAGE_TRANSPOSES);
}

HY_INLINE void start_both(copier *copy, bool whole, int share, int shares, HY_LOCAL staged *stage)
{
    start_stage(a_shape(), &copy->a, copy->depth_left, whole, share, shares, stage, copy->a_held);
    start_stage(b_shape(), &copy->b, copy->depth_left, whole, share, shares, stage + A_STAGE,
                copy->b_held);
}

HY_INLINE void finish_both(const copier *copy, HY_LOCAL staged *stage)
{
    finish_stage(a_shape(), stage, copy->a_held);
    finish_stage(b_shape(), stage + A_STAGE, copy->b_held);
    close_stage();
}

/* The stage that is read, and the one that is filled meanwhile. */
typedef struct {
    HY_LOCAL staged *reading, *writing;
    int turn;
} stage_ring;

/* Adds the stage that is read, whose first step is in held[0], and leaves the next one's there.
 * With `copies`, it also fills a stage that no edge is near, a share at each step. */
HY_INLINE void add_stage(copier *copy, bool copies, stage_ring *ring, fragments held[2],
                         hy_number sums[SUM_COLS][SUM_ROWS])
{
    HY_UNROLL
    for (int step = 0; step < STEPS - 1; step++) {
        read_step(ring->reading, step + 1, &held[(step + 1) % 2]);
        if (copies)
            start_both(copy, true, step, STEPS - 1, ring->writing);
        add_step(&held[step % 2], sums);
    }
    finish_both(copy, ring->writing);
    await_stage();
    copy->depth_left -= TILE_K;
    ring->writing = ring->reading;
    ring->turn = ring->turn == STAGES - 1 ? 0 : ring->turn + 1;
    ring->reading += ring->turn ? STAGE_SIZE : -(STAGES - 1) * STAGE_SIZE;
    read_step(ring->reading, 0, &held[0]);
    add_step(&held[1], sums);
}

/* `stages` holds STAGES * STAGE_SIZE elements. */
HY_INLINE void multiply_tile(const hy_gemm_args *args, const gemm_task *task,
                             HY_GLOBAL const hy_element *a, HY_GLOBAL const hy_element *b,
                             HY_LOCAL staged *stages, hy_number sums[SUM_COLS][SUM_ROWS])
{
    const bool inside = task->row + TILE_M <= args->m && task->col + TILE_N <= args->n;
    stage_ring ring = {stages, stages + (STAGES - 1) * STAGE_SIZE, 0};
    fragments held[2];
    copier copy;

    copy.a = make_copy_source(a_shape(), a + task->a_offset, args->a.ld, task->row, args->m,
                              task->first_l);
    copy.b = make_copy_source(b_shape(), b + task->b_offset, args->b.ld, task->col, args->n,
                              task->first_l);
    copy.depth_left = task->depth;
    HY_NO_UNROLL
    for (int stage = 0; stage < STAGES - 1; stage++) {
        start_both(&copy, false, 0, 1, stages + stage * STAGE_SIZE);
        finish_both(&copy, stages + stage * STAGE_SIZE);
        copy.depth_left -= TILE_K;
    }
    clear_sums(sums);
    await_stage();
    read_step(stages, 0, &held[0]);
#if HY_NVIDIA_ARCH
    /* Otherwise NVIDIA's OpenCL moves this read into the loop, and makes it word by word. */
    asm volatile("" : : : "memory");
#endif

    HY_NO_UNROLL
    while (SPREAD_COPIES && inside && copy.depth_left >= TILE_K)
        add_stage(&copy, true, &ring, held, sums);
    HY_NO_UNROLL
    while (copy.depth_left > -(STAGES - 1) * TILE_K) {
        if (!SPREAD_COPIES && STAGE_ASYNC && inside && copy.depth_left >= TILE_K)
            start_both(&copy, true, 0, 1, ring.writing);
        else if (copy.depth_left > 0)
            start_both(&copy, false, 0, 1, ring.writing);
        add_stage(&copy, false, &ring, held, sums);
    }
}

#endif
