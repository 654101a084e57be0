/* GEMM of halves, bfloat16 or int8 on Hopper, through wgmma and the tensor copy engine. CUDA only.
 *
 * A group has three warpgroups. One thread of the last copies stages into a ring; the other
 * two warpgroups each sum TILE_M x 64 elements of C from them. Groups stay for the whole product
 * and take tile after tile, so the copies for one overlap the stores of the one before. With TILE_N
 * = 256, a cluster of two groups shares a tile, and each copies half of A's stage for both.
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
#include "blas/level3/gemm_hopper.h"

typedef struct HY_ALIGNED(64) {
    uint8_t bytes[128];
} tensor_map;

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
        claim_stage(at);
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

/* Integers have no operands for scaling and transposing. */
#if HY_IS_INT8
#define LAST_OPERANDS(b_flag, a_flag) ";"
#else
#define LAST_OPERANDS(b_flag, a_flag) ", 1, 1, " b_flag ", " a_flag ";"
#endif

HY_INLINE void start_step(uint64_t a, uint64_t b, hy_number sums[SUM_COLS][SUM_ROWS])
{
#if TILE_M == 256
    asm volatile("wgmma.mma_async.sync.aligned.m64n256" STEP_DEPTH_NAME STEP_TYPES " {" FIRST_64
                 ", " SECOND_64 "}, %128, %129, 1" LAST_OPERANDS("%130", "%131")
                 : SUMS_64(SUM_KIND, 0), SUMS_64(SUM_KIND, 32)
                 : "l"(b), "l"(a), "n"(!B_ALONG_K), "n"(!A_ALONG_K));
#else
    asm volatile("wgmma.mma_async.sync.aligned.m64n128" STEP_DEPTH_NAME STEP_TYPES " {" FIRST_64
                 "}, %64, %65, 1" LAST_OPERANDS("%66", "%67")
                 : SUMS_64(SUM_KIND, 0)
                 : "l"(b), "l"(a), "n"(!B_ALONG_K), "n"(!A_ALONG_K));
#endif
}

/* Keeps the compiler from moving uses of the sums across this point. */
HY_INLINE void pin_sums(hy_number sums[SUM_COLS][SUM_ROWS])
{
    HY_UNROLL
    for (int i = 0; i < SUM_ROWS; i += 2)
        asm volatile("" : SUMS_4(SUM_KIND, i) : : "memory");
}

/* All groups end their tiles together, and memory cannot take their results at once. So a work-item
 * holds as many runs as its spare registers allow, and writes them during the next tile. */
#define SPARE_REGISTERS 64
#define COLUMN_RUNS (SUM_ROWS / ROW_RUN)
#define RUNS (SUM_COLS * COLUMN_RUNS)
#define RUN_WORDS (int)(RUN_BYTES / 4)
#define HELD_RUNS (RUNS * RUN_WORDS < SPARE_REGISTERS ? RUNS : SPARE_REGISTERS / RUN_WORDS)

typedef struct HY_ALIGNED(RUN_BYTES) {
    uint32_t at[RUN_WORDS];
} run_words;

typedef struct {
    hy_result *corner; /* Null if nothing is held. */
    run_words runs[HELD_RUNS];
} held_results;

HY_INLINE void write_run(const hy_gemm_args *args, hy_result *corner, int run, run_words words)
{
    *(run_words *)(corner + COL_OF(run / COLUMN_RUNS) * args->ldc + run % COLUMN_RUNS * ROW_STEP) =
        words;
}

/* Writes the held runs from `first` up to `end`. */
HY_INLINE void write_held(const hy_gemm_args *args, const held_results *held, int first, int end)
{
    if (!held->corner || first >= HELD_RUNS)
        return;
    HY_UNROLL
    for (int run = 0; run < HELD_RUNS; run++) {
        if (run >= first && run < end)
            write_run(args, held->corner, run, held->runs[run]);
    }
}

/* (row, col) is the corner of the warp's part within the tile. */
HY_INLINE void store_or_hold(const hy_gemm_args *args, const gemm_output *out,
                             const gemm_task *task, int row, int col,
                             hy_number sums[SUM_COLS][SUM_ROWS], held_results *held)
{
    row += form_runs(sums);
    col += own_lane() / 4;
    if (!num_is_zero(out->beta) || !args->c_aligned ||
        !is_interior(args, task->row, task->col, TILE_M, TILE_N)) {
        store_sums(args, out, task, row, col, sums);
        *held = held_results();
        return;
    }
    held->corner = out->c + (task->col + col) * args->ldc + task->row + row;
    HY_UNROLL
    for (int run = RUNS - 1; run >= 0; run--) {
        hy_result results[ROW_RUN];
        run_words words;

        HY_UNROLL
        for (int e = 0; e < ROW_RUN; e++)
            results[e] = num_to_result(out->alpha *
                                       sums[run / COLUMN_RUNS][run % COLUMN_RUNS * ROW_RUN + e]);
        memcpy(&words, results, RUN_BYTES);
        if (run < HELD_RUNS)
            held->runs[run] = words;
        else
            write_run(args, held->corner, run, words);
    }
}

/* A stage is freed one turn late, so that the tensor cores always have work queued. */
HY_INLINE ring sum_stages(const hy_gemm_args *args, int depth, int warpgroup, ring at,
                          const held_results *held, hy_number sums[SUM_COLS][SUM_ROWS])
{
    ring before = at;

    clear_sums(sums);
    pin_sums(sums);
    HY_NO_UNROLL
    for (int l = 0; l < depth; l += TILE_K) {
        const uint32_t a = stage_address(at), b = a + (A_BOXES + warpgroup) * BOX_BYTES;

        await_phase(full_barrier(at), at.phase);
        open_steps();
        HY_UNROLL
        for (int step = 0; step < TILE_K / 16; step++)
            start_step(describe(a, A_ALONG_K, step), describe(b, B_ALONG_K, step), sums);
        close_steps();
        AWAIT_STEPS(1);
        if (l > 0)
            free_stage(before);
        write_held(args, held, l / TILE_K, l / TILE_K + 1);
        before = at;
        at = next_stage(at);
    }
    AWAIT_STEPS(0);
    pin_sums(sums);
    if (depth > 0)
        free_stage(before);
    write_held(args, held, ceil_div(depth, TILE_K), HELD_RUNS);
    return at;
}

HY_KERNEL HY_OCCUPANCY(384, 1)
    __cluster_dims__(CLUSTER, 1, 1) void gemm_wgmma(GEMM_PARAMETERS,
                                                    const __grid_constant__ tensor_map a,
                                                    const __grid_constant__ tensor_map b,
                                                    const int slices HY_DYNAMIC_SHARED_PARAM)
{
    hy_await_previous();
    hy_admit_next();
    HY_DYNAMIC_SHARED(uint8_t, memory);
    const int tiles = ceil_div(args.m, TILE_M) * ceil_div(args.n, TILE_N);
    const int tasks = tiles * slices * args.batches;
    const int first = hy_group_id() / CLUSTER, clusters = hy_group_count() / CLUSTER;
    const int rank = hy_group_id() % CLUSTER;
    const int warpgroup = own_warpgroup();
    ring at = make_ring(memory);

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
        held_results held = held_results();

        for (int t = first; t < tasks; t += clusters) {
            const int slice = t / tiles % slices, batch = t / tiles / slices;
            const gemm_task task =
                find_task(&args, alpha, 0, TILE_M, TILE_N, t % tiles, slice, batch);
            hy_number sums[SUM_COLS][SUM_ROWS];

            at = sum_stages(&args, task.depth, warpgroup, at, &held, sums);

            const gemm_output out = find_output(&args, alpha, beta, 0, c, slice, batch);

            store_or_hold(&args, &out, &task, 0, rank * GROUP_N + hy_local_id() / 32 * WARP_N, sums,
                          &held);
        }
        write_held(&args, &held, 0, HELD_RUNS);
        /* No group may leave while the other can still write to its barriers. */
        cluster_barrier();
    }
}
