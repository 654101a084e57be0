/* The instructions of bf16x3_mma.cl in OpenCL C, so that a CPU can test that kernel.
 *
 * The sums are those of Hopper's tensor cores: the 16 products and the old sum are cut off 25 bits
 * below the greatest exponent among them, and their exact total is cut to a float.
 */
#ifndef HY_BLAS_BF16X3_PLAIN_MMA_H
#define HY_BLAS_BF16X3_PLAIN_MMA_H

/* The two lines of B, or the four of A, that a lane's sums need. */
typedef struct HY_ALIGNED(32) {
    hy_int4 chunks[4][2];
} fragment;

#define make_barriers(memory)
#define await_stage(memory, stage, exists)

HY_INLINE void start_stage(HY_GLOBAL const uint8_t *a, HY_GLOBAL const uint8_t *b, uint32_t stage,
                           HY_LOCAL uint8_t *memory)
{
    const int bytes = HY_PANEL_STAGE_BYTES;

    for (int i = 0; i < STAGE_BYTES; i++)
        memory[stage % STAGES * STAGE_BYTES + i] = (i < bytes ? a : b)[stage * bytes + i % bytes];
}

__attribute__((noinline)) fragment read_fragment(HY_LOCAL const uint8_t *piece, bool of_a,
                                                 int warp_line, int line, int step, int lane)
{
    fragment f;

    for (int i = 0; i < 4; i++) {
        const int own = of_a ? i / 2 * 8 + lane % 4 * 2 + i % 2 : i % 2 * 8 + lane / 4;

        for (int chunk = 0; chunk < 2; chunk++)
            f.chunks[i][chunk] =
                *(HY_LOCAL const hy_int4 *)(piece + hy_chunk_place(warp_line + line + own,
                                                                   2 * step + chunk));
    }
    return f;
}
#define read_fragment(...) read_fragment(__VA_ARGS__, hy_local_id() & 31)

__attribute__((noinline)) float truncated_sum(const hy_int4 *a, const hy_int4 *b, float old)
{
    const uint16 x = convert_uint16(*(const ushort16 *)a) << 16,
                 y = convert_uint16(*(const ushort16 *)b) << 16;
    const float16 products = as_float16(x) * as_float16(y);
    const int16 fields = convert_int16((x >> 23 & 255) + (y >> 23 & 255)) & (products != 0);
    const int8 eight = max(fields.lo, fields.hi);
    const int4 four = max(eight.lo, eight.hi);
    const int greatest =
        max(max(max(four.x, four.y), max(four.z, four.w)) - 254, old != 0 ? ilogb(old) : -254);
    const double unit = ldexp(1.0, greatest - 25);
    const double16 cut = trunc(convert_double16(products) / unit);
    const double total =
        dot(cut.lo.lo + cut.lo.hi + cut.hi.lo + cut.hi.hi, (double4)1) + trunc(old / unit);

    return (float)as_double(as_ulong(total * unit) >> 29 << 29);
}

HY_INLINE void add_block(const fragment *a, int half_of_a, const fragment *b, float *first,
                         float *second)
{
    HY_UNROLL
    for (int i = 0; i < 2; i++) {
        first[i] = truncated_sum(a->chunks[2 * half_of_a + i], b->chunks[0], first[i]);
        second[i] = truncated_sum(a->chunks[2 * half_of_a + i], b->chunks[1], second[i]);
    }
}

#endif
