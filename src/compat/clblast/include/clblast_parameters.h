/* The parameters of CLBlast's routines, written once for clblast_c.h and clblast.h.
 *
 * In each list, P(type, name) is a parameter, P_FLAG(Enumeration, name) is one of an enumeration,
 * T is the type of a scalar and R that of its real part. A queue and an event follow the list.
 */
#ifndef HALYARD_CLBLAST_PARAMETERS_H
#define HALYARD_CLBLAST_PARAMETERS_H

/* CLBlast's default, under which OpenCL's headers print no note and deprecate nothing of 1.1. */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 110
#endif
#include <CL/opencl.h>

/* The release of CLBlast whose interface this is. */
#define CLBLAST_VERSION_MAJOR 1
#define CLBLAST_VERSION_MINOR 7
#define CLBLAST_VERSION_PATCH 0

#define CLBLAST_API __attribute__((visibility("default")))

#define CLBLAST_ARRAY(P, x) P(cl_mem, x##_buffer), P(size_t, x##_offset)
#define CLBLAST_VECTOR(P, x) P(cl_mem, x##_buffer), P(size_t, x##_offset), P(size_t, x##_inc)
#define CLBLAST_MATRIX(P, a) P(cl_mem, a##_buffer), P(size_t, a##_offset), P(size_t, a##_ld)
#define CLBLAST_BATCH(P, x, step)                                                                  \
    P(cl_mem, x##_buffer), P(const size_t *, x##_offsets), P(size_t, x##_##step)
#define CLBLAST_CONVOLUTION(P)                                                                     \
    P##_FLAG(KernelMode, kernel_mode), P(size_t, channels), P(size_t, height), P(size_t, width),   \
        P(size_t, kernel_h), P(size_t, kernel_w), P(size_t, pad_h), P(size_t, pad_w),              \
        P(size_t, stride_h), P(size_t, stride_w), P(size_t, dilation_h), P(size_t, dilation_w)

/* Level 1 */
#define CLBLAST_ROTG(P, T, R)                                                                      \
    CLBLAST_ARRAY(P, sa), CLBLAST_ARRAY(P, sb), CLBLAST_ARRAY(P, sc), CLBLAST_ARRAY(P, ss)
#define CLBLAST_ROTMG(P, T, R)                                                                     \
    CLBLAST_ARRAY(P, sd1), CLBLAST_ARRAY(P, sd2), CLBLAST_ARRAY(P, sx1), CLBLAST_ARRAY(P, sy1),    \
        CLBLAST_ARRAY(P, sparam)
#define CLBLAST_ROT(P, T, R)                                                                       \
    P(size_t, n), CLBLAST_VECTOR(P, x), CLBLAST_VECTOR(P, y), P(T, cos), P(T, sin)
#define CLBLAST_ROTM(P, T, R)                                                                      \
    P(size_t, n), CLBLAST_VECTOR(P, x), CLBLAST_VECTOR(P, y), CLBLAST_ARRAY(P, sparam)
#define CLBLAST_COPY(P, T, R) P(size_t, n), CLBLAST_VECTOR(P, x), CLBLAST_VECTOR(P, y)
#define CLBLAST_SCAL(P, T, R) P(size_t, n), P(T, alpha), CLBLAST_VECTOR(P, x)
#define CLBLAST_AXPY(P, T, R) P(size_t, n), P(T, alpha), CLBLAST_VECTOR(P, x), CLBLAST_VECTOR(P, y)
#define CLBLAST_DOT(P, T, R)                                                                       \
    P(size_t, n), CLBLAST_ARRAY(P, result), CLBLAST_VECTOR(P, x), CLBLAST_VECTOR(P, y)
#define CLBLAST_REDUCE(P, T, R) P(size_t, n), CLBLAST_ARRAY(P, result), CLBLAST_VECTOR(P, x)

/* Level 2 */
#define CLBLAST_GEMV(P, T, R)                                                                      \
    P##_FLAG(Layout, layout), P##_FLAG(Transpose, a_transpose), P(size_t, m), P(size_t, n),        \
        P(T, alpha), CLBLAST_MATRIX(P, a), CLBLAST_VECTOR(P, x), P(T, beta), CLBLAST_VECTOR(P, y)
#define CLBLAST_GBMV(P, T, R)                                                                      \
    P##_FLAG(Layout, layout), P##_FLAG(Transpose, a_transpose), P(size_t, m), P(size_t, n),        \
        P(size_t, kl), P(size_t, ku), P(T, alpha), CLBLAST_MATRIX(P, a), CLBLAST_VECTOR(P, x),     \
        P(T, beta), CLBLAST_VECTOR(P, y)
#define CLBLAST_SYMV(P, T, R)                                                                      \
    P##_FLAG(Layout, layout), P##_FLAG(Triangle, triangle), P(size_t, n), P(T, alpha),             \
        CLBLAST_MATRIX(P, a), CLBLAST_VECTOR(P, x), P(T, beta), CLBLAST_VECTOR(P, y)
#define CLBLAST_SBMV(P, T, R)                                                                      \
    P##_FLAG(Layout, layout), P##_FLAG(Triangle, triangle), P(size_t, n), P(size_t, k),            \
        P(T, alpha), CLBLAST_MATRIX(P, a), CLBLAST_VECTOR(P, x), P(T, beta), CLBLAST_VECTOR(P, y)
#define CLBLAST_SPMV(P, T, R)                                                                      \
    P##_FLAG(Layout, layout), P##_FLAG(Triangle, triangle), P(size_t, n), P(T, alpha),             \
        CLBLAST_ARRAY(P, ap), CLBLAST_VECTOR(P, x), P(T, beta), CLBLAST_VECTOR(P, y)
#define CLBLAST_TRMV(P, T, R)                                                                      \
    P##_FLAG(Layout, layout), P##_FLAG(Triangle, triangle), P##_FLAG(Transpose, a_transpose),      \
        P##_FLAG(Diagonal, diagonal), P(size_t, n), CLBLAST_MATRIX(P, a), CLBLAST_VECTOR(P, x)
#define CLBLAST_TBMV(P, T, R)                                                                      \
    P##_FLAG(Layout, layout), P##_FLAG(Triangle, triangle), P##_FLAG(Transpose, a_transpose),      \
        P##_FLAG(Diagonal, diagonal), P(size_t, n), P(size_t, k), CLBLAST_MATRIX(P, a),            \
        CLBLAST_VECTOR(P, x)
#define CLBLAST_TPMV(P, T, R)                                                                      \
    P##_FLAG(Layout, layout), P##_FLAG(Triangle, triangle), P##_FLAG(Transpose, a_transpose),      \
        P##_FLAG(Diagonal, diagonal), P(size_t, n), CLBLAST_ARRAY(P, ap), CLBLAST_VECTOR(P, x)
#define CLBLAST_GER(P, T, R)                                                                       \
    P##_FLAG(Layout, layout), P(size_t, m), P(size_t, n), P(T, alpha), CLBLAST_VECTOR(P, x),       \
        CLBLAST_VECTOR(P, y), CLBLAST_MATRIX(P, a)
#define CLBLAST_SYR(P, T, R)                                                                       \
    P##_FLAG(Layout, layout), P##_FLAG(Triangle, triangle), P(size_t, n), P(R, alpha),             \
        CLBLAST_VECTOR(P, x), CLBLAST_MATRIX(P, a)
#define CLBLAST_SPR(P, T, R)                                                                       \
    P##_FLAG(Layout, layout), P##_FLAG(Triangle, triangle), P(size_t, n), P(R, alpha),             \
        CLBLAST_VECTOR(P, x), CLBLAST_ARRAY(P, ap)
#define CLBLAST_SYR2(P, T, R)                                                                      \
    P##_FLAG(Layout, layout), P##_FLAG(Triangle, triangle), P(size_t, n), P(T, alpha),             \
        CLBLAST_VECTOR(P, x), CLBLAST_VECTOR(P, y), CLBLAST_MATRIX(P, a)
#define CLBLAST_SPR2(P, T, R)                                                                      \
    P##_FLAG(Layout, layout), P##_FLAG(Triangle, triangle), P(size_t, n), P(T, alpha),             \
        CLBLAST_VECTOR(P, x), CLBLAST_VECTOR(P, y), CLBLAST_ARRAY(P, ap)

/* Level 3 */
#define CLBLAST_GEMM(P, T, R)                                                                      \
    P##_FLAG(Layout, layout), P##_FLAG(Transpose, a_transpose), P##_FLAG(Transpose, b_transpose),  \
        P(size_t, m), P(size_t, n), P(size_t, k), P(T, alpha), CLBLAST_MATRIX(P, a),               \
        CLBLAST_MATRIX(P, b), P(T, beta), CLBLAST_MATRIX(P, c)
#define CLBLAST_SYMM(P, T, R)                                                                      \
    P##_FLAG(Layout, layout), P##_FLAG(Side, side), P##_FLAG(Triangle, triangle), P(size_t, m),    \
        P(size_t, n), P(T, alpha), CLBLAST_MATRIX(P, a), CLBLAST_MATRIX(P, b), P(T, beta),         \
        CLBLAST_MATRIX(P, c)
#define CLBLAST_SYRK(P, T, R)                                                                      \
    P##_FLAG(Layout, layout), P##_FLAG(Triangle, triangle), P##_FLAG(Transpose, a_transpose),      \
        P(size_t, n), P(size_t, k), P(T, alpha), CLBLAST_MATRIX(P, a), P(T, beta),                 \
        CLBLAST_MATRIX(P, c)
#define CLBLAST_HERK(P, T, R)                                                                      \
    P##_FLAG(Layout, layout), P##_FLAG(Triangle, triangle), P##_FLAG(Transpose, a_transpose),      \
        P(size_t, n), P(size_t, k), P(R, alpha), CLBLAST_MATRIX(P, a), P(R, beta),                 \
        CLBLAST_MATRIX(P, c)
#define CLBLAST_SYR2K(P, T, R)                                                                     \
    P##_FLAG(Layout, layout), P##_FLAG(Triangle, triangle), P##_FLAG(Transpose, ab_transpose),     \
        P(size_t, n), P(size_t, k), P(T, alpha), CLBLAST_MATRIX(P, a), CLBLAST_MATRIX(P, b),       \
        P(T, beta), CLBLAST_MATRIX(P, c)
#define CLBLAST_HER2K(P, T, R)                                                                     \
    P##_FLAG(Layout, layout), P##_FLAG(Triangle, triangle), P##_FLAG(Transpose, ab_transpose),     \
        P(size_t, n), P(size_t, k), P(T, alpha), CLBLAST_MATRIX(P, a), CLBLAST_MATRIX(P, b),       \
        P(R, beta), CLBLAST_MATRIX(P, c)
#define CLBLAST_TRMM(P, T, R)                                                                      \
    P##_FLAG(Layout, layout), P##_FLAG(Side, side), P##_FLAG(Triangle, triangle),                  \
        P##_FLAG(Transpose, a_transpose), P##_FLAG(Diagonal, diagonal), P(size_t, m),              \
        P(size_t, n), P(T, alpha), CLBLAST_MATRIX(P, a), CLBLAST_MATRIX(P, b)

/* Extras */
#define CLBLAST_HAD(P, T, R)                                                                       \
    P(size_t, n), P(T, alpha), CLBLAST_VECTOR(P, x), CLBLAST_VECTOR(P, y), P(T, beta),             \
        CLBLAST_VECTOR(P, z)
#define CLBLAST_OMATCOPY(P, T, R)                                                                  \
    P##_FLAG(Layout, layout), P##_FLAG(Transpose, a_transpose), P(size_t, m), P(size_t, n),        \
        P(T, alpha), CLBLAST_MATRIX(P, a), CLBLAST_MATRIX(P, b)
#define CLBLAST_IM2COL(P, T, R) CLBLAST_CONVOLUTION(P), CLBLAST_ARRAY(P, from), CLBLAST_ARRAY(P, to)
#define CLBLAST_CONVGEMM(P, T, R)                                                                  \
    CLBLAST_CONVOLUTION(P), P(size_t, num_kernels), P(size_t, batch_count), CLBLAST_ARRAY(P, im),  \
        CLBLAST_ARRAY(P, kernel), CLBLAST_ARRAY(P, result)
#define CLBLAST_AXPY_BATCHED(P, T, R)                                                              \
    P(size_t, n), P(const T *, alphas), CLBLAST_BATCH(P, x, inc), CLBLAST_BATCH(P, y, inc),        \
        P(size_t, batch_count)
#define CLBLAST_GEMM_BATCHED(P, T, R)                                                              \
    P##_FLAG(Layout, layout), P##_FLAG(Transpose, a_transpose), P##_FLAG(Transpose, b_transpose),  \
        P(size_t, m), P(size_t, n), P(size_t, k), P(const T *, alphas), CLBLAST_BATCH(P, a, ld),   \
        CLBLAST_BATCH(P, b, ld), P(const T *, betas), CLBLAST_BATCH(P, c, ld),                     \
        P(size_t, batch_count)
#define CLBLAST_GEMM_STRIDED(P, T, R)                                                              \
    P##_FLAG(Layout, layout), P##_FLAG(Transpose, a_transpose), P##_FLAG(Transpose, b_transpose),  \
        P(size_t, m), P(size_t, n), P(size_t, k), P(T, alpha), CLBLAST_MATRIX(P, a),               \
        P(size_t, a_stride), CLBLAST_MATRIX(P, b), P(size_t, b_stride), P(T, beta),                \
        CLBLAST_MATRIX(P, c), P(size_t, c_stride), P(size_t, batch_count)
#define CLBLAST_GEMM_SIZES(P, T, R)                                                                \
    P##_FLAG(Layout, layout), P##_FLAG(Transpose, a_transpose), P##_FLAG(Transpose, b_transpose),  \
        P(size_t, m), P(size_t, n), P(size_t, k), P(size_t, a_offset), P(size_t, a_ld),            \
        P(size_t, b_offset), P(size_t, b_ld), P(size_t, c_offset), P(size_t, c_ld)

/* X(name, value) for each status. Those above -1000 are OpenCL's own. */
/* clang-format off */
#define CLBLAST_STATUSES(X) \
    X(Success, 0) \
    X(OpenCLCompilerNotAvailable, -3) \
    X(TempBufferAllocFailure, -4) \
    X(OpenCLOutOfResources, -5) \
    X(OpenCLOutOfHostMemory, -6) \
    X(OpenCLBuildProgramFailure, -11) \
    X(InvalidValue, -30) \
    X(InvalidCommandQueue, -36) \
    X(InvalidMemObject, -38) \
    X(InvalidBinary, -42) \
    X(InvalidBuildOptions, -43) \
    X(InvalidProgram, -44) \
    X(InvalidProgramExecutable, -45) \
    X(InvalidKernelName, -46) \
    X(InvalidKernelDefinition, -47) \
    X(InvalidKernel, -48) \
    X(InvalidArgIndex, -49) \
    X(InvalidArgValue, -50) \
    X(InvalidArgSize, -51) \
    X(InvalidKernelArgs, -52) \
    X(InvalidLocalNumDimensions, -53) \
    X(InvalidLocalThreadsTotal, -54) \
    X(InvalidLocalThreadsDim, -55) \
    X(InvalidGlobalOffset, -56) \
    X(InvalidEventWaitList, -57) \
    X(InvalidEvent, -58) \
    X(InvalidOperation, -59) \
    X(InvalidBufferSize, -61) \
    X(InvalidGlobalWorkSize, -63) \
    X(InsufficientMemoryY, -1007) \
    X(InsufficientMemoryX, -1008) \
    X(InsufficientMemoryC, -1009) \
    X(InsufficientMemoryB, -1010) \
    X(InsufficientMemoryA, -1011) \
    X(InvalidIncrementY, -1012) \
    X(InvalidIncrementX, -1013) \
    X(InvalidLeadDimC, -1014) \
    X(InvalidLeadDimB, -1015) \
    X(InvalidLeadDimA, -1016) \
    X(InvalidDimension, -1017) \
    X(InvalidVectorY, -1018) \
    X(InvalidVectorX, -1019) \
    X(InvalidMatrixC, -1020) \
    X(InvalidMatrixB, -1021) \
    X(InvalidMatrixA, -1022) \
    X(NotImplemented, -1024) \
    X(InsufficientMemoryZ, -2036) \
    X(InvalidIncrementZ, -2037) \
    X(InvalidVectorZ, -2038) \
    X(UnexpectedError, -2039) \
    X(UnknownError, -2040) \
    X(DatabaseError, -2041) \
    X(InsufficientMemoryScalar, -2042) \
    X(InvalidVectorScalar, -2043) \
    X(NoDoublePrecision, -2044) \
    X(NoHalfPrecision, -2045) \
    X(InvalidLocalMemUsage, -2046) \
    X(MissingOverrideParameter, -2047) \
    X(InvalidOverrideKernel, -2048) \
    X(InvalidBatchCount, -2049) \
    X(InsufficientMemoryTemp, -2050)
/* clang-format on */

#endif
