/* Single-precision products on bfloat16 tensor cores: what the host and the kernels share.
 *
 * A float is exactly the sum of three bfloat16 pieces, x = x0 + x1 + x2, each the rounded remainder
 * of those before. Of the nine products of pieces, six are taken:
 *
 *     a b = a0 b0 + (a0 b1 + a1 b0 + a1 b1 + a0 b2 + a2 b0)
 *
 * The other three come to at most 2^-24 |a b|, and typically an eighth of that.
 *
 * Tensor cores truncate their sums, and over a long sum that bias would outgrow the error of
 * ordinary multiply-adds. So the leading products a0 b0 stay there for at most 32 terms, and are
 * then added to the sum with rounding to nearest. The corrections, in brackets, are 2^-8 as large,
 * and have a sum of their own in the tensor cores throughout.
 *
 * A complex product is a real one with twice the rows and twice the depth, since
 *
 *     (re c)   (re a  -im a) (re b)
 *     (im c) = (im a   re a) (im b)
 *
 * Lines and steps of k are those of the real product throughout this folder.
 *
 * Layout: a packed factor is [batches][panels][stages][HY_PIECES][HY_PANEL_LINES][HY_STAGE_DEPTH],
 *         with zeros past its edges. That is the order in local memory too, so copies are plain.
 */
#ifndef HY_BLAS_BF16X3_PIECES_H
#define HY_BLAS_BF16X3_PIECES_H

#include "device/dialect.h"

enum {
    HY_PIECES = 3,
    HY_PANEL_LINES = 128,
    HY_STAGE_DEPTH = 32,
    HY_CHUNK_DEPTH = 8, /* Steps of k in 16 bytes. */
    HY_PIECE_BYTES = 2 * HY_PANEL_LINES * HY_STAGE_DEPTH,
    HY_PANEL_STAGE_BYTES = HY_PIECES * HY_PIECE_BYTES
};

/* Where a chunk of a line lies within a piece, in bytes: wgmma's 64-byte swizzle, which also
 * spreads the reads of ldmatrix over the banks. */
HY_INLINE int hy_chunk_place(int line, int chunk)
{
    return 64 * line + 16 * (chunk ^ (line >> 1 & 3));
}

/* What packing has found in a factor. */
typedef struct {
    int32_t magnitudes; /* Bit i: a nonzero element's exponent field is from 8 i to 8 i + 7. */
    int32_t nonzeros;
} hy_census;

/* The start of the scratch memory; zeroed before the factors are packed. */
typedef struct {
    int32_t multiplied; /* Set if the pieces gave the product. If not, gemm_tile does. */
    hy_census census[2];
} hy_pieces_header;

/* Where a packed factor lies in the scratch memory, in bytes. */
typedef struct {
    int64_t offset, batch_stride;
    int32_t census; /* Which of the header's. */
    int32_t least_nonzeros;
} hy_packed_factor;

#endif
