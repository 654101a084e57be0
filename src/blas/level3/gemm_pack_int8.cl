/* Writes a factor of int8 out along k, the only order in which tensor cores take it.
 *
 * Layout: `to` is [batches][lines][ld], with zeros from k to ld, which is a multiple of 16.
 * Launch: [blocks][batches] groups of any size. Each takes SIDE lines by SIDE steps of k, in
 *         patches of 4 by 16.
 */
#include "blas/level3/gemm_args.h"

HY_INLINE void pack_patch(hy_gemm_factor factor, HY_GLOBAL const uint8_t *HY_RESTRICT from,
                          HY_GLOBAL uint8_t *HY_RESTRICT to, int lines, int k, int ld, int line,
                          int l)
{
    const int64_t line_step = factor.along_k ? factor.ld : 1,
                  l_step = factor.along_k ? 1 : factor.ld;
    uint32_t across[16]; /* The four lines at each step of k, as bytes. */

    from += factor.offset + hy_group_id_y() * factor.batch_stride + line * line_step + l * l_step;
    if (factor.aligned && !factor.along_k && line + 4 <= lines && l + 16 <= k) {
        HY_UNROLL
        for (int e = 0; e < 16; e++)
            across[e] = *(HY_GLOBAL const uint32_t *)(from + e * l_step);
    } else {
        HY_UNROLL
        for (int e = 0; e < 16; e++) {
            across[e] = 0;
            HY_UNROLL
            for (int i = 0; i < 4; i++) {
                if (line + i < lines && l + e < k)
                    across[e] |= (uint32_t)from[i * line_step + e * l_step] << 8 * i;
            }
        }
    }
    HY_UNROLL
    for (int i = 0; i < 4; i++) {
        uint32_t along[4] = {0, 0, 0, 0};

        HY_UNROLL
        for (int e = 0; e < 16; e++)
            along[e / 4] |= (across[e] >> 8 * i & 255) << e % 4 * 8;
        if (line + i < lines && l < ld)
            *(HY_GLOBAL hy_int4 *)(to + ((int64_t)hy_group_id_y() * lines + line + i) * ld + l) =
                hy_make_int4(along[0], along[1], along[2], along[3]);
    }
}

HY_KERNEL void gemm_pack_int8(const hy_gemm_factor factor,
                              HY_GLOBAL const uint8_t *HY_RESTRICT from,
                              HY_GLOBAL uint8_t *HY_RESTRICT to, const int lines, const int k,
                              const int ld)
{
    const int blocks_across = (lines + SIDE - 1) / SIDE;
    const int line = hy_group_id() % blocks_across * SIDE, l = hy_group_id() / blocks_across * SIDE;

    /* Eight patches side by side read a whole sector of 32 bytes. */
    for (uint32_t patch = hy_local_id(); patch < SIDE / 4 * SIDE / 16; patch += hy_local_size())
        pack_patch(factor, from, to, lines, k, ld,
                   line + patch % 8 * 4 + patch / 8 / (SIDE / 16) * 32,
                   l + patch / 8 % (SIDE / 16) * 16);
}
