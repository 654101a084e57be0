/* GEMM in half precision on Hopper, through wgmma and the tensor copy engine. CUDA only.
 *
 * A group has three warpgroups. One thread of the last copies stages into local memory; the other
 * two warpgroups each sum TILE_M x 64 elements of C from them. Barriers in local memory say when a
 * stage is full and when it is free. Groups stay for the whole product and take tile after tile, so
 * the copies for one overlap the stores of the one before. With TILE_N = 256, a cluster of two
 * groups shares a tile, and each copies half of A's stage for both.
 *
 * Layout: a stage is a row of boxes of 64 x 64 elements, A's and then B's, each in the factor's own
 *         order and with the 128-byte swizzle.
 * Launch: groups of 384, at most one for each multiprocessor, in whole clusters.
 */
#define WARP_M TILE_M
#define WARP_N 16
#include "blas/level3/gemm_warp.h"

#define GROUP_N 128
#define CLUSTER (TILE_N / GROUP_N)
#define BOX_BYTES (64 * 64 * 2)
#define A_BOXES (TILE_M / 64)
#define B_BOXES (GROUP_N / 64)
#define STAGE_BYTES ((A_BOXES + B_BOXES) * BOX_BYTES)

typedef struct HY_ALIGNED(64) {
    uint8_t bytes[128];
} tensor_map;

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

HY_INLINE void make_barrier(uint32_t barrier, int arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" : : "r"(barrier), "r"(arrivals));
}

HY_INLINE void await_phase(uint32_t barrier, uint32_t phase)
{
    asm volatile("{ .reg .pred done;\n"
                 "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
                 "@!done bra again; }"
                 :
                 : "r"(barrier), "r"(phase)
                 : "memory");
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

#define COPY_BOX(multicast, receivers)                                                             \
    asm volatile(                                                                                  \
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes" multicast    \
        " [%0], [%1, {%2, %3, %4}], [%5]" receivers ";"                                            \
        :                                                                                          \
        : "r"(stage_address(at) + box * BOX_BYTES), "l"(map), "r"(along_k ? l : line),             \
          "r"(along_k ? line : l), "r"(batch), "r"(full_barrier(at)), "h"((uint16_t)3)             \
        : "memory")

HY_INLINE void copy_box(const tensor_map *map, bool along_k, int line, int l, int batch, ring at,
                        int box, bool to_both)
{
    if (to_both)
        COPY_BOX(".multicast::cluster", ", %6");
    else
        COPY_BOX("", "");
}

HY_INLINE ring copy_stages(const hy_gemm_args *args, const gemm_task *task, const tensor_map *a,
                           const tensor_map *b, int batch, int rank, ring at)
{
    for (int l = task->first_l; l < task->first_l + task->depth; l += TILE_K) {
        await_phase(free_barrier(at), at.phase ^ 1);
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                     :
                     : "r"(full_barrier(at)), "n"(STAGE_BYTES)
                     : "memory");
        HY_UNROLL
        for (int i = 0; i < A_BOXES / CLUSTER; i++) {
            const int box = i * CLUSTER + rank;

            copy_box(a, A_ALONG_K, task->row + 64 * box, l, args->a.batch_stride ? batch : 0, at,
                     box, CLUSTER > 1);
        }
        HY_UNROLL
        for (int box = 0; box < B_BOXES; box++)
            copy_box(b, B_ALONG_K, task->col + rank * GROUP_N + 64 * box, l,
                     args->b.batch_stride ? batch : 0, at, A_BOXES + box, false);
        at = next_stage(at);
    }
    return at;
}

/* wgmma's descriptor of 16 steps of k in a row of boxes. Its fields, in units of 16 bytes: the
 * start, the distance between boxes, and that between groups of eight stored rows; then the
 * swizzle.
 */
HY_INLINE uint64_t describe(uint32_t boxes, bool along_k, int step)
{
    const uint32_t start = (boxes & 0x3ffff) / 16 + step * (along_k ? 32 : 16 * 128) / 16;

    return (start | BOX_BYTES / 16 << 16) | (uint64_t)(1024 / 16 | 1 << 30) << 32;
}

#define SUMS_4(i) "+f"(sums[0][i]), "+f"(sums[0][i + 1]), "+f"(sums[1][i]), "+f"(sums[1][i + 1])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 2), SUMS_4(i + 4), SUMS_4(i + 6)
#define SUMS_64(i) SUMS_16(i), SUMS_16(i + 8), SUMS_16(i + 16), SUMS_16(i + 24)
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

HY_INLINE void start_step(uint64_t a, uint64_t b, hy_number sums[SUM_COLS][SUM_ROWS])
{
#if TILE_M == 256
    asm volatile("wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {" FIRST_64 ", " SECOND_64
                 "}, %128, %129, 1, 1, 1, %130, %131;"
                 : SUMS_64(0), SUMS_64(32)
                 : "l"(b), "l"(a), "n"(!B_ALONG_K), "n"(!A_ALONG_K));
#else
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" FIRST_64
                 "}, %64, %65, 1, 1, 1, %66, %67;"
                 : SUMS_64(0)
                 : "l"(b), "l"(a), "n"(!B_ALONG_K), "n"(!A_ALONG_K));
#endif
}

/* Keeps the compiler from moving uses of the sums across this point. */
HY_INLINE void pin_sums(hy_number sums[SUM_COLS][SUM_ROWS])
{
    HY_UNROLL
    for (int i = 0; i < SUM_ROWS; i += 2)
        asm volatile("" : SUMS_4(i) : : "memory");
}

/* A stage is freed one turn late, so that the tensor cores always have work queued. */
HY_INLINE ring sum_stages(int depth, int warpgroup, ring at, hy_number sums[SUM_COLS][SUM_ROWS])
{
    ring before = at;

    clear_sums(sums);
    pin_sums(sums);
    HY_NO_UNROLL
    for (int l = 0; l < depth; l += TILE_K) {
        const uint32_t a = stage_address(at), b = a + (A_BOXES + warpgroup) * BOX_BYTES;

        await_phase(full_barrier(at), at.phase);
        asm volatile("wgmma.fence.sync.aligned;" : : : "memory");
        HY_UNROLL
        for (int step = 0; step < TILE_K / 16; step++)
            start_step(describe(a, A_ALONG_K, step), describe(b, B_ALONG_K, step), sums);
        asm volatile("wgmma.commit_group.sync.aligned;" : : : "memory");
        asm volatile("wgmma.wait_group.sync.aligned 1;" : : : "memory");
        if (l > 0)
            free_stage(before);
        before = at;
        at = next_stage(at);
    }
    asm volatile("wgmma.wait_group.sync.aligned 0;" : : : "memory");
    pin_sums(sums);
    if (depth > 0)
        free_stage(before);
    return at;
}

HY_KERNEL HY_OCCUPANCY(384, 1)
    __cluster_dims__(CLUSTER, 1, 1) void gemm_wgmma(GEMM_PARAMETERS,
                                                    const __grid_constant__ tensor_map a,
                                                    const __grid_constant__ tensor_map b,
                                                    const int slices HY_DYNAMIC_SHARED_PARAM)
{
    HY_DYNAMIC_SHARED(uint8_t, memory);
    const int tiles = ceil_div(args.m, TILE_M) * ceil_div(args.n, TILE_N);
    const int tasks = tiles * slices * args.batches;
    const int first = hy_group_id() / CLUSTER, clusters = hy_group_count() / CLUSTER;
    const int rank = hy_group_id() % CLUSTER;
    /* The shuffle tells the compiler that the value is the same in the whole warp. */
    const int warpgroup = __shfl_sync(~0u, hy_local_id() / 128, 0);
    ring at = {(local_address(memory) + 1023) & ~1023u, 0, 0};

    if (hy_local_id() < STAGES) {
        const ring own = {at.start, (uint32_t)hy_local_id(), 0};

        make_barrier(full_barrier(own), 1);
        make_barrier(free_barrier(own), 2 * CLUSTER);
        asm volatile("fence.mbarrier_init.release.cluster;" : : : "memory");
    }
    cluster_barrier();
    if (warpgroup == 2) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        for (int t = first; t < tasks && hy_local_id() == 256; t += clusters) {
            const int slice = t / tiles % slices, batch = t / tiles / slices;
            const gemm_task task =
                find_task(&args, alpha, 0, TILE_M, TILE_N, t % tiles, slice, batch);

            at = copy_stages(&args, &task, &a, &b, batch, rank, at);
        }
        cluster_barrier();
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        for (int t = first; t < tasks; t += clusters) {
            const int slice = t / tiles % slices, batch = t / tiles / slices;
            const gemm_task task =
                find_task(&args, alpha, 0, TILE_M, TILE_N, t % tiles, slice, batch);
            hy_number sums[SUM_COLS][SUM_ROWS];

            at = sum_stages(task.depth, warpgroup, at, sums);

            const gemm_output out = find_output(&args, alpha, beta, 0, c, slice, batch);

            store_warp_sums(&args, &out, &task, 0, rank * GROUP_N + hy_local_id() / 32 * WARP_N,
                            sums);
        }
        /* No group may leave while the other can still write to its barriers. */
        cluster_barrier();
    }
}
