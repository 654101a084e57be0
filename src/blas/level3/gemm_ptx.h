/* What the GEMM kernels that use inline PTX share. */
#ifndef HY_BLAS_GEMM_PTX_H
#define HY_BLAS_GEMM_PTX_H

/* The address as PTX's shared state space has it. */
HY_INLINE uint32_t local_address(HY_LOCAL const void *pointer)
{
#if HY_ON_CUDA
    return (uint32_t)__cvta_generic_to_shared(pointer);
#else
    return (uint32_t)(size_t)pointer;
#endif
}

/* Barriers in local memory, and the copy engine; from sm_90. */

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

/* Arrives, and holds the phase open until so many bytes have been copied too. */
HY_INLINE void expect_bytes(uint32_t barrier, int bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                 :
                 : "r"(barrier), "r"(bytes)
                 : "memory");
}

HY_INLINE void start_bulk_copy(HY_GLOBAL const uint8_t *from, uint32_t to, int bytes,
                               uint32_t barrier)
{
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
        :
        : "r"(to), "l"(from), "r"(bytes), "r"(barrier)
        : "memory");
}

#endif
