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

#endif
