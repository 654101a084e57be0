/* For GEMM kernels on GPUs: copies TILE_K steps of a factor into a stage of local memory, with
 * zeros past the factor's edges.
 *
 * NVIDIA's GPUs from sm_80 copy in the background; others go through registers. The including file
 * defines GROUP_SIZE, STAGE_ASYNC, STAGE_PERIOD, the type `staged`, and stage_index().
 */
#ifndef HY_BLAS_GEMM_STAGE_H
#define HY_BLAS_GEMM_STAGE_H

#include "blas/level3/gemm_task.h"

/* How a group covers a stage. "Inner" is the direction in which global memory is contiguous. All of
 * this is known when the kernel is compiled. */
typedef struct {
    int lines;
    bool along_k;
    int inner, outer; /* The stage's size, in elements. */
    int run;          /* Elements in one copy. */
    int across, down; /* Work-items along inner and along outer. */
} copy_shape;

/* A work-item's place in a factor. */
typedef struct {
    HY_GLOBAL const hy_element *from;
    int64_t ld;
    int lines_left;
} copy_source;

/* `transposing` says that the stage is contiguous in the other direction. */
HY_INLINE copy_shape make_copy_shape(int lines, bool along_k, bool aligned, bool transposing)
{
    copy_shape shape;

    shape.lines = lines;
    shape.along_k = along_k;
    shape.inner = along_k ? TILE_K : lines;
    shape.outer = along_k ? lines : TILE_K;
    shape.run = STAGE_ASYNC && aligned && !transposing ? 16 / sizeof(hy_element) : 1;

    /* Side by side, work-items read 128 bytes; 32 if more would collide in the stage's banks. */
    const int side_by_side = (transposing ? 32 : 128) / (shape.run * sizeof(staged));
    const int wanted =
        side_by_side * shape.outer < GROUP_SIZE ? GROUP_SIZE / shape.outer : side_by_side;
    const int most = shape.inner / shape.run < GROUP_SIZE ? shape.inner / shape.run : GROUP_SIZE;

    shape.across = wanted < most ? wanted : most;
    shape.down = GROUP_SIZE / shape.across;
    return shape;
}

HY_INLINE int own_inner(copy_shape shape)
{
    return (uint32_t)hy_local_id() % shape.across * shape.run;
}

HY_INLINE int own_outer(copy_shape shape)
{
    return (uint32_t)hy_local_id() / shape.across;
}

HY_INLINE copy_source make_copy_source(copy_shape shape, HY_GLOBAL const hy_element *factor,
                                       int64_t ld, int first_line, int line_count, int first_l)
{
    const int inner = (shape.along_k ? first_l : first_line) + own_inner(shape);
    const int outer = (shape.along_k ? first_line : first_l) + own_outer(shape);
    copy_source source;

    source.from = factor + outer * ld + inner;
    source.ld = ld;
    source.lines_left = line_count - first_line;
    return source;
}

/* Copies that a work-item makes for a stage of so many lines, at most. */
#define STAGE_COPIES(lines) (((lines)*TILE_K + GROUP_SIZE - 1) / GROUP_SIZE)

/* Where copy number `copy` lies, from the work-item's first. */
HY_INLINE int copy_inner(copy_shape shape, int copy)
{
    return copy * shape.across * shape.run % shape.inner;
}

HY_INLINE int copy_outer(copy_shape shape, int copy)
{
    return copy * shape.across * shape.run / shape.inner * shape.down;
}

HY_INLINE bool makes_copy(copy_shape shape, int copy)
{
    return copy_outer(shape, copy) < shape.outer &&
           (shape.down <= shape.outer || own_outer(shape) < shape.outer);
}

HY_INLINE int place_in_stage(copy_shape shape, int inner, int outer)
{
    return shape.along_k ? stage_index(shape.lines, true, outer, inner)
                         : stage_index(shape.lines, false, inner, outer);
}

/* A stage's pattern repeats every STAGE_PERIOD rows, so the second term is a constant that the
 * instruction can hold. */
HY_INLINE HY_LOCAL staged *copy_target(copy_shape shape, HY_LOCAL staged *stage, int copy)
{
    const int outer = copy_outer(shape, copy), within = outer % STAGE_PERIOD;
    HY_LOCAL staged *own =
        stage + place_in_stage(shape, own_inner(shape), own_outer(shape) + within);

    return own + place_in_stage(shape, copy_inner(shape, copy), outer - within);
}

#if STAGE_ASYNC
#include "blas/level3/gemm_ptx.h"

#if HY_ON_CUDA && __CUDACC_VER_MAJOR__ == 11 && __CUDACC_VER_MINOR__ < 4
#define PREFETCH "" /* The hint came with CUDA 11.4. */
#else
#define PREFETCH ".L2::128B"
#endif

#define COPY_ASYNC(cache, bytes)                                                                   \
    asm volatile("cp.async." #cache ".shared.global" PREFETCH " [%0], [%1], " #bytes ", %2;"       \
                 :                                                                                 \
                 : "r"(local_address(to)), "l"(from), "r"(count * (int)sizeof *from)               \
                 : "memory")

/* Copies `count` elements, and zeroes the rest of the run. */
HY_INLINE void start_copy(int run, int count, HY_GLOBAL const hy_element *from, HY_LOCAL staged *to,
                          staged *held)
{
    if (run * sizeof *from == 16)
        COPY_ASYNC(cg, 16);
    else if (run * sizeof *from == 8)
        COPY_ASYNC(ca, 8);
    else
        COPY_ASYNC(ca, 4);
}

HY_INLINE void finish_stage(copy_shape shape, HY_LOCAL staged *stage, const staged *held)
{
}

/* Closes the copies of one stage of both factors. */
HY_INLINE void close_stage(void)
{
    asm volatile("cp.async.commit_group;" : : : "memory");
}

/* Returns when the whole group's copies into the oldest stage in flight are done. */
HY_INLINE void await_stage(void)
{
    asm volatile("cp.async.wait_group %0;" : : "n"(STAGES - 2) : "memory");
    hy_barrier();
}
#else
HY_INLINE void start_copy(int run, int count, HY_GLOBAL const hy_element *from, HY_LOCAL staged *to,
                          staged *held)
{
    *held = count ? num_load(from) : num_zero();
}

HY_INLINE void finish_stage(copy_shape shape, HY_LOCAL staged *stage, const staged *held)
{
    HY_UNROLL
    for (int copy = 0; copy < STAGE_COPIES(shape.lines); copy++) {
        if (makes_copy(shape, copy))
            *copy_target(shape, stage, copy) = held[copy];
    }
}

HY_INLINE void close_stage(void)
{
}

HY_INLINE void await_stage(void)
{
    hy_barrier();
}
#endif

/* Starts one of so many shares of a stage's copies. The last moves the source on; finish_stage
 * completes them. `depth_left` may be anything; `whole` promises that no edge is near. */
HY_INLINE void start_stage(copy_shape shape, copy_source *source, int depth_left, bool whole,
                           int share, int shares, HY_LOCAL staged *stage, staged *held)
{
    const int copies = ceil_div(STAGE_COPIES(shape.lines), shape.run);
    const int inner_left = (shape.along_k ? depth_left : source->lines_left) - own_inner(shape);
    const int outer_left = (shape.along_k ? source->lines_left : depth_left) - own_outer(shape);

    HY_UNROLL
    for (int copy = 0; copy < STAGE_COPIES(shape.lines); copy++) {
        const int inner = copy_inner(shape, copy), outer = copy_outer(shape, copy);
        const int inside = hy_imax(0, hy_imin(shape.run, inner_left - inner));
        const int count = whole ? shape.run : outer < outer_left ? inside : 0;

        if (makes_copy(shape, copy) && hy_imin(copy * shares / copies, shares - 1) == share)
            start_copy(shape.run, count, source->from + outer * source->ld + inner,
                       copy_target(shape, stage, copy), held + copy);
    }
    if (share == shares - 1)
        source->from += shape.along_k ? TILE_K : TILE_K * source->ld;
}

#endif
