/* Cuts a general factor into bfloat16 pieces, and takes its census. See pieces.h.
 *
 * Launch: [panels * stages][batches] groups of GROUP, each for one stage of one panel. `doubled`
 *         is set for a complex A, each of whose lines gives two.
 */
#include "blas/element.h"
#include "blas/level3/bf16x3/pieces.h"
#include "blas/level3/gemm_args.h"

#define PARTS (HY_IS_COMPLEX ? 2 : 1)
#define LINE_CHUNKS (HY_STAGE_DEPTH / HY_CHUNK_DEPTH)
#define OWN_CHUNKS (HY_PANEL_LINES * LINE_CHUNKS / GROUP)

/* `lines` and `k` are the factor's own; `line` and `l` count in the real product. */
HY_INLINE void read_chunk(const hy_gemm_factor *factor, HY_GLOBAL const hy_element *from, int lines,
                          int k, bool doubled, int line, int l, float values[HY_CHUNK_DEPTH])
{
    const int own_line = doubled ? line / 2 : line, own_l = l / PARTS;
    const int64_t step = factor->along_k ? 1 : factor->ld;

    from += own_line * (factor->along_k ? factor->ld : 1) + own_l * step;
    HY_UNROLL
    for (int e = 0; e < HY_CHUNK_DEPTH / PARTS; e++) {
        const hy_number value = num_conj_if(
            factor->conjugate, own_line < lines && own_l + e < k ? from[e * step] : num_zero());
#if HY_IS_COMPLEX
        values[2 * e] = doubled && line % 2 ? value.y : value.x;
        values[2 * e + 1] = !doubled ? value.y : line % 2 ? value.x : -value.y;
#else
        values[e] = value;
#endif
    }
}

/* Takes the nearest bfloat16 off *value, and returns it as the high half of a word. */
HY_INLINE uint32_t take_piece(float *value)
{
    const uint32_t piece = ((uint32_t)hy_float_bits(*value) + 0x8000) & 0xffff0000;

    *value -= hy_bits_float((int32_t)piece);
    return piece;
}

HY_INLINE void write_pieces(float values[HY_CHUNK_DEPTH], HY_GLOBAL uint8_t *to)
{
    HY_UNROLL
    for (int piece = 0; piece < HY_PIECES; piece++) {
        int32_t pairs[HY_CHUNK_DEPTH / 2];

        HY_UNROLL
        for (int e = 0; e < HY_CHUNK_DEPTH; e += 2)
            pairs[e / 2] = (int32_t)(take_piece(&values[e]) >> 16 | take_piece(&values[e + 1]));
        *(HY_GLOBAL hy_int4 *)(to + piece * HY_PIECE_BYTES) =
            hy_make_int4(pairs[0], pairs[1], pairs[2], pairs[3]);
    }
}

HY_KERNEL HY_GROUP_SIZE(GROUP, 1, 1) void bf16x3_pack(const hy_gemm_factor factor,
                                                      HY_GLOBAL const hy_element *HY_RESTRICT from,
                                                      const int lines, const int k,
                                                      const int doubled, const int stages,
                                                      const hy_packed_factor packed,
                                                      HY_GLOBAL uint8_t *HY_RESTRICT scratch)
{
    HY_SHARED hy_census found;
    /* Neighbouring groups read neighbouring memory. */
    const int panels = hy_group_count() / stages;
    const int panel = factor.along_k ? hy_group_id() / stages : hy_group_id() % panels;
    const int stage = factor.along_k ? hy_group_id() % stages : hy_group_id() / panels;
    HY_GLOBAL uint8_t *to = scratch + packed.offset + hy_group_id_y() * packed.batch_stride +
                            (int64_t)(panel * stages + stage) * HY_PANEL_STAGE_BYTES;
    float values[OWN_CHUNKS][HY_CHUNK_DEPTH];
    uint32_t magnitudes = 0;
    int nonzeros = 0;

    if (hy_local_id() == 0)
        found.magnitudes = found.nonzeros = 0;
    hy_barrier();
    from += factor.offset + hy_group_id_y() * factor.batch_stride;
    HY_UNROLL
    for (int i = 0; i < OWN_CHUNKS; i++) {
        const uint32_t chunk = i * GROUP + hy_local_id();

        read_chunk(&factor, from, lines, k, HY_IS_COMPLEX && doubled,
                   panel * HY_PANEL_LINES + chunk / LINE_CHUNKS,
                   stage * HY_STAGE_DEPTH + chunk % LINE_CHUNKS * HY_CHUNK_DEPTH, values[i]);
    }
    HY_UNROLL
    for (int i = 0; i < OWN_CHUNKS; i++) {
        const uint32_t chunk = i * GROUP + hy_local_id();

        HY_UNROLL
        for (int e = 0; e < HY_CHUNK_DEPTH; e++) {
            const uint32_t size = hy_float_bits(values[i][e]) & 0x7fffffff;

            magnitudes |= (uint32_t)(size != 0) << (size >> 26);
            nonzeros += size != 0;
        }
        write_pieces(values[i], to + hy_chunk_place(chunk / LINE_CHUNKS, chunk % LINE_CHUNKS));
    }
    hy_local_atomic_or_int(&found.magnitudes, magnitudes);
    hy_local_atomic_add_int(&found.nonzeros, nonzeros);
    hy_barrier();
    if (hy_local_id() == 0) {
        HY_GLOBAL hy_census *census =
            ((HY_GLOBAL hy_pieces_header *)scratch)->census + packed.census;

        hy_atomic_or_int(&census->magnitudes, found.magnitudes);
        hy_atomic_add_int(&census->nonzeros, found.nonzeros);
    }
}
