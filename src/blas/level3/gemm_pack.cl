/* Writes a factor out as a general, aligned matrix, for the GEMM kernels that need one. With WIDEN,
 * its elements become numbers.
 *
 * Layout: `to` is [batches][outer][ld]. Its rows run along k if `along_k` is set.
 * Launch: [blocks][batches] groups of any size. Each takes a block of PACK_WIDTH x PACK_HEIGHT, so
 *         that reads stay close together when the factor lies the other way round.
 */
#include "blas/level3/gemm_factor.h"

#if WIDEN
typedef hy_number packed;
#define to_packed(number) (number)
#else
typedef hy_element packed;
#define to_packed num_to_element
#endif

HY_KERNEL void gemm_pack(const hy_gemm_factor factor, const hy_gemm_window window,
                         HY_GLOBAL const hy_element *HY_RESTRICT from,
                         HY_GLOBAL packed *HY_RESTRICT to, const int along_k, const int inner,
                         const int outer, const int ld)
{
    const int blocks_across = (inner + PACK_WIDTH - 1) / PACK_WIDTH;
    const int first_inner = hy_group_id() % blocks_across * PACK_WIDTH;
    const int first_outer = hy_group_id() / blocks_across * PACK_HEIGHT;

    from += factor.offset + hy_group_id_y() * factor.batch_stride;
    to += (int64_t)hy_group_id_y() * outer * ld;
    for (uint32_t e = hy_local_id(); e < PACK_WIDTH * PACK_HEIGHT; e += hy_local_size()) {
        const int i = first_inner + e % PACK_WIDTH, o = first_outer + e / PACK_WIDTH;

        if (i < inner && o < outer)
            to[(int64_t)o * ld + i] =
                to_packed(factor_element(&factor, &window, from, along_k ? o : i, along_k ? i : o));
    }
}
