/* For kernels that use Hopper's wgmma: a ring of stages in local memory, which one thread fills
 * through the copy engine and two warpgroups read. Barriers say when a stage is full and when it is
 * free; in a cluster, a stage is free once every group has done with it.
 *
 * The including file defines STAGES, STAGE_BYTES and CLUSTER.
 */
#ifndef HY_BLAS_GEMM_HOPPER_H
#define HY_BLAS_GEMM_HOPPER_H

#include "blas/level3/gemm_ptx.h"

/* A place in the ring of stages, which the barriers follow in local memory. */
typedef struct {
    uint32_t start, stage, phase;
} ring;

HY_INLINE uint32_t stage_address(ring at)
{
    return at.start + at.stage * STAGE_BYTES;
}

HY_INLINE uint32_t full_barrier(ring at)
{
    return at.start + STAGES * STAGE_BYTES + 16 * at.stage;
}

HY_INLINE uint32_t free_barrier(ring at)
{
    return full_barrier(at) + 8;
}

HY_INLINE ring next_stage(ring at)
{
    if (++at.stage == STAGES) {
        at.stage = 0;
        at.phase ^= 1;
    }
    return at;
}

HY_INLINE void cluster_barrier(void)
{
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" : : : "memory");
}

/* Tells every group of the cluster that this warpgroup has done with the stage. */
HY_INLINE void free_stage(ring at)
{
    const uint32_t group = hy_local_id() % 128;

    if (group < CLUSTER)
        asm volatile("{ .reg .b32 theirs;\n"
                     "mapa.shared::cluster.u32 theirs, %0, %1;\n"
                     "mbarrier.arrive.shared::cluster.b64 _, [theirs]; }"
                     :
                     : "r"(free_barrier(at)), "r"(group)
                     : "memory");
}

/* The whole cluster calls this. `memory` has 1024 bytes to spare, for alignment. */
HY_INLINE ring make_ring(const uint8_t *memory)
{
    const ring at = {(local_address(memory) + 1023) & ~1023u, 0, 0};

    if (hy_local_id() < STAGES) {
        const ring own = {at.start, (uint32_t)hy_local_id(), 0};

        make_barrier(full_barrier(own), 1);
        make_barrier(free_barrier(own), 2 * CLUSTER);
        asm volatile("fence.mbarrier_init.release.cluster;" : : : "memory");
    }
    cluster_barrier();
    return at;
}

/* Waits until the stage is free, and has it count as full once STAGE_BYTES have arrived. */
HY_INLINE void claim_stage(ring at)
{
    await_phase(free_barrier(at), at.phase ^ 1);
    expect_bytes(full_barrier(at), STAGE_BYTES);
}

/* The shuffle tells the compiler that the value is the same in the whole warp. */
HY_INLINE int own_warpgroup(void)
{
    return __shfl_sync(~0u, hy_local_id() / 128, 0);
}

/* wgmma instructions are started between these two, and awaited in such sets. */
HY_INLINE void open_steps(void)
{
    asm volatile("wgmma.fence.sync.aligned;" : : : "memory");
}

HY_INLINE void close_steps(void)
{
    asm volatile("wgmma.commit_group.sync.aligned;" : : : "memory");
}

#define AWAIT_STEPS(sets_left)                                                                     \
    asm volatile("wgmma.wait_group.sync.aligned " #sets_left ";" : : : "memory")

/* The array `sums` from row i on as operands of a kind such as "+f", and their places in the text.
 */
#define SUMS_4(kind, i)                                                                            \
    kind(sums[0][i]), kind(sums[0][i + 1]), kind(sums[1][i]), kind(sums[1][i + 1])
#define SUMS_16(kind, i)                                                                           \
    SUMS_4(kind, i), SUMS_4(kind, i + 2), SUMS_4(kind, i + 4), SUMS_4(kind, i + 6)
#define SUMS_64(kind, i)                                                                           \
    SUMS_16(kind, i), SUMS_16(kind, i + 8), SUMS_16(kind, i + 16), SUMS_16(kind, i + 24)
#define FIRST_64                                                                                   \
    "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, "        \
    "%19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, "        \
    "%36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, "        \
    "%53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define SECOND_64                                                                                  \
    "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, "        \
    "%81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, "        \
    "%98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, "     \
    "%113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"

#endif
