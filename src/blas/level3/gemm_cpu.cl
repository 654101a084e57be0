/* GEMM for a CPU behind OpenCL: one work-item for each tile of C, and no barriers.
 *
 * For each TILE_K steps of k, the work-item packs its lines of A into panels that stay in the
 * second-level cache. It then packs one panel of B at a time, for the first-level cache, and sums
 * blocks of ITEM_M x ITEM_N elements in vector registers. Packing also resolves the factors' forms,
 * widens narrow elements, and parts real from imaginary numbers.
 *
 * Layout: local memory holds A's panels, [tile_m / ITEM_M][TILE_K][PARTS][ITEM_M]; B's panel,
 *         [ITEM_N][B_PITCH]; and, if k > TILE_K, the tile's sums block by block.
 * Launch: groups of one, [tiles][1][batches] of them. tile_m and tile_n are multiples of the block.
 */
#include "blas/lanes.h"
#include "blas/level3/gemm_factor.h"
#include "blas/level3/gemm_task.h"

/* The padding keeps B's lines in different sets of the cache. */
#define B_PITCH (TILE_K + 16)

/* A block is two vectors high: [ITEM_N][PARTS][2]. */
typedef struct {
    lanes at[ITEM_N * PARTS * 2];
} block;

/* A block of a factor. If it is `plain`, its elements can be read straight from memory. */
typedef struct {
    const hy_gemm_factor *factor;
    const hy_gemm_window *window;
    HY_GLOBAL const hy_element *start, *corner; /* Of the batch's factor, and of a plain block. */
    int line, l;
    bool plain, along_k, conjugate;
} source;

/* A symmetric factor is plain on either side of its diagonal. */
HY_INLINE source find_source(const hy_gemm_factor *factor, const hy_gemm_window *window,
                             HY_GLOBAL const hy_element *start, int line, int lines, int l,
                             int depth)
{
    const int64_t i = factor->first_line + line, j = factor->first_l + l;
    const bool square = factor->form == HY_FORM_SYMMETRIC || factor->form == HY_FORM_HERMITIAN;
    const bool mirrored = square && i + lines <= j;
    source in = {factor, window, start, start, line, l};

    in.plain = factor->form == HY_FORM_GENERAL || mirrored || (square && i >= j + depth);
    in.along_k = factor->along_k != mirrored;
    in.conjugate = factor->conjugate != (mirrored && factor->form == HY_FORM_HERMITIAN);
    in.corner += in.along_k ? i * factor->ld + j : i + j * factor->ld;
    return in;
}

HY_INLINE hy_number plain_element(source in, int64_t offset)
{
    return num_conj_if(in.conjugate, num_load(in.corner + offset));
}

HY_INLINE hy_number any_element(source in, int line, int l)
{
    return factor_element(in.factor, in.window, in.start, in.line + line, in.l + l);
}

HY_INLINE void put_a(HY_LOCAL hy_real *HY_RESTRICT panel, int i, int l, hy_number value)
{
    panel[l * PARTS * ITEM_M + i] = num_re(value);
    if (HY_IS_COMPLEX)
        panel[l * PARTS * ITEM_M + ITEM_M + i] = num_im(value);
}

/* Up to ITEM_M lines, and zeros after them. */
HY_INLINE void pack_a_panel(source in, int lines, int depth, HY_LOCAL hy_real *HY_RESTRICT panel)
{
    const int64_t ld = in.factor->ld;

    for (int e = 0; lines < ITEM_M && e < depth * PARTS * ITEM_M; e++)
        panel[e] = 0;
    for (int l = 0; l < depth; l++) {
        if (!in.plain) {
            HY_NO_UNROLL
            for (int i = 0; i < lines; i++)
                put_a(panel, i, l, any_element(in, i, l));
        } else if (lines < ITEM_M || in.along_k) {
            for (int i = 0; i < lines; i++)
                put_a(panel, i, l, plain_element(in, in.along_k ? i * ld + l : i + l * ld));
        } else {
            hy_number values[ITEM_M];

            HY_UNROLL
            for (int i = 0; i < ITEM_M; i++)
                values[i] = plain_element(in, i + l * ld);
            HY_UNROLL
            for (int i = 0; i < ITEM_M; i++)
                put_a(panel, i, l, values[i]);
        }
    }
}

/* Goes through the tile in strips of 16 steps: whichever way A lies, a strip is few enough pages
 * and cache lines for the processor to fetch ahead. */
HY_INLINE void pack_a(const hy_gemm_factor *factor, const hy_gemm_window *window,
                      HY_GLOBAL const hy_element *start, int row, int rows, int first_l, int depth,
                      HY_LOCAL hy_real *panels)
{
    const int strips = ceil_div(depth, 16), count = ceil_div(rows, ITEM_M);

    for (int turn = 0; turn < strips * count; turn++) {
        const int r = ITEM_M * (factor->along_k ? turn / strips : turn % count);
        const int l = 16 * (factor->along_k ? turn % strips : turn / count);
        const int lines = hy_imin(ITEM_M, rows - r), steps = hy_imin(16, depth - l);

        pack_a_panel(find_source(factor, window, start, row + r, lines, first_l + l, steps), lines,
                     steps, panels + (r * TILE_K + l * ITEM_M) * PARTS);
    }
}

/* Past `lines`, the last line is repeated; those sums are never stored. */
HY_INLINE void pack_b(source in, int lines, int depth, HY_LOCAL hy_number *HY_RESTRICT panel)
{
    const int64_t ld = in.factor->ld;

    if (in.plain && !in.along_k) {
        for (int l = 0; l < depth; l++) {
            HY_UNROLL
            for (int j = 0; j < ITEM_N; j++)
                panel[j * B_PITCH + l] = plain_element(in, l * ld + hy_imin(j, lines - 1));
        }
        return;
    }
    HY_NO_UNROLL
    for (int j = 0; j < ITEM_N; j++) {
        const int line = hy_imin(j, lines - 1);

        if (in.plain) {
            for (int l = 0; l < depth; l++)
                panel[j * B_PITCH + l] = plain_element(in, line * ld + l);
        } else {
            for (int l = 0; l < depth; l++)
                panel[j * B_PITCH + l] = any_element(in, line, l);
        }
    }
}

/* *to = A's panel times B's panel, plus *earlier unless that is null. Meanwhile it fetches
 * `earlier`, and `depth` elements from `soon` on, into the cache. */
HY_INLINE void multiply_panels(HY_LOCAL const lanes *a, HY_LOCAL const hy_number *b, int depth,
                               HY_LOCAL const block *earlier, HY_LOCAL block *to,
                               HY_GLOBAL const hy_element *soon)
{
    HY_LOCAL const block *fetched = earlier ? earlier : to;
    lanes sums[ITEM_N * PARTS * 2];

    HY_UNROLL
    for (int s = 0; s < ITEM_N * PARTS * 2; s++)
        sums[s] = 0;
    for (int l = 0; l < depth; l++, a += 2 * PARTS) {
        FETCH(soon + l);
        FETCH((HY_LOCAL const char *)fetched + l * ((sizeof(block) + TILE_K - 1) / TILE_K));
        HY_UNROLL
        for (int j = 0; j < ITEM_N; j++) {
            const hy_number factor = b[j * B_PITCH + l];
            lanes *column = sums + j * PARTS * 2;

            HY_UNROLL
            for (int i = 0; i < 2; i++) {
                column[i] += a[i] * num_re(factor);
#if HY_IS_COMPLEX
                column[i] -= a[2 + i] * num_im(factor);
                column[2 + i] += a[2 + i] * num_re(factor);
                column[2 + i] += a[i] * num_im(factor);
#endif
            }
        }
    }
    if (earlier) {
        HY_UNROLL
        for (int s = 0; s < ITEM_N * PARTS * 2; s++)
            sums[s] += earlier->at[s];
    }
    HY_UNROLL
    for (int s = 0; s < ITEM_N * PARTS * 2; s++)
        to->at[s] = sums[s];
}

HY_INLINE hy_number sum_at(HY_LOCAL const block *sums, int i, int j)
{
    HY_LOCAL const hy_real *column = (HY_LOCAL const hy_real *)sums + j * PARTS * ITEM_M;

    return num_make(column[i], HY_IS_COMPLEX ? column[ITEM_M + i] : 0);
}

HY_INLINE void fetch_block(const hy_gemm_args *args, const gemm_output *out, int row, int col)
{
    HY_UNROLL
    for (int j = 0; j < ITEM_N; j++) {
        HY_UNROLL
        for (int i = 0; i < ITEM_M; i += 64 / sizeof(hy_result))
            FETCH(out->c + (col + j) * args->ldc + row + i);
    }
}

HY_INLINE void store_block(const hy_gemm_args *args, const gemm_output *out, int row, int col,
                           HY_LOCAL const block *sums)
{
    const bool interior = is_interior(args, row, col, ITEM_M, ITEM_N);

    HY_NO_UNROLL
    for (int j = 0; j < ITEM_N; j++) {
        HY_GLOBAL hy_result *to = out->c + (col + j) * args->ldc + row;
        hy_number values[ITEM_M];

        if (!interior) {
            const int end = hy_imin(ITEM_M, end_row(args, col + j) - row);

            for (int i = hy_imax(0, first_row(args, col + j) - row); i < end; i++)
                store_element(args, out, row + i, col + j, sum_at(sums, i, j));
            continue;
        }
        HY_UNROLL
        for (int i = 0; i < ITEM_M; i++)
            values[i] = num_mul(out->alpha, sum_at(sums, i, j));
        if (!num_is_zero(out->beta)) {
            HY_UNROLL
            for (int i = 0; i < ITEM_M; i++)
                values[i] = num_mad(out->beta, num_from_result(to[i]), values[i]);
        }
        HY_UNROLL
        for (int i = 0; i < ITEM_M; i++)
            to[i] = num_to_result(values[i]);
    }
}

WHOLE_REGISTERS HY_KERNEL void gemm_cpu(GEMM_PARAMETERS, HY_GLOBAL const hy_element *a,
                                        HY_GLOBAL const hy_element *b, const hy_gemm_window window,
                                        const int tile_m, const int tile_n HY_DYNAMIC_SHARED_PARAM)
{
    HY_DYNAMIC_SHARED(lanes, memory);
    const int batch = hy_group_id_z();
    const gemm_task task = find_task(&args, alpha, list, tile_m, tile_n, hy_group_id(), 0, batch);
    const gemm_output out = find_output(&args, alpha, beta, list, c, 0, batch);
    const int rows = hy_imin(tile_m, args.m - task.row), cols = hy_imin(tile_n, args.n - task.col);
    HY_LOCAL hy_real *a_panels = (HY_LOCAL hy_real *)memory;
    HY_LOCAL hy_number *b_panel = (HY_LOCAL hy_number *)(a_panels + tile_m * PARTS * TILE_K);
    HY_LOCAL block *finished = (HY_LOCAL block *)(b_panel + ITEM_N * B_PITCH);
    int l = 0;

    do {
        const int depth = hy_imin(TILE_K, task.depth - l);
        const bool last = l + depth == task.depth;
        HY_LOCAL block *kept = finished + 1;

        pack_a(&args.a, &window, a + task.a_offset, task.row, rows, l, depth, a_panels);
        for (int col = task.col; col < task.col + cols; col += ITEM_N) {
            const int lines = hy_imin(ITEM_N, args.n - col);
            const source b_in =
                find_source(&args.b, &window, b + task.b_offset, col, lines, l, depth);

            pack_b(b_in, lines, depth, b_panel);
            for (int r = 0; r < rows; r += ITEM_M, kept++) {
                const int row = task.row + r;
                /* Each block fetches one line of B's next panel. */
                const int64_t next_line = b_in.along_k ? ITEM_N + r / ITEM_M % ITEM_N : 0;

                if (is_outside(&args, row, col, ITEM_M, ITEM_N))
                    continue;
                if (last && !num_is_zero(out.beta))
                    fetch_block(&args, &out, row, col);
                multiply_panels((HY_LOCAL const lanes *)(a_panels + r * PARTS * TILE_K), b_panel,
                                depth, l > 0 ? kept : 0, last ? finished : kept,
                                b_in.corner + next_line * args.b.ld);
                if (last)
                    store_block(&args, &out, row, col, finished);
            }
        }
        l += TILE_K;
    } while (l < task.depth);
}
