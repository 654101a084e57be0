/* CLBlast's C interface, as Halyard implements it. See docs/clblast.md.
 *
 * A routine is named CLBlast, a letter for the precision, and a stem: CLBlastSgemm. Its parameters
 * are a list in clblast_parameters.h, then a pointer to the queue, then a place for an event or
 * NULL.
 */
#ifndef HALYARD_CLBLAST_C_H
#define HALYARD_CLBLAST_C_H

#include "clblast_parameters.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CLBLAST_C_STATUS(name, value) CLBlast##name = (value),
typedef enum CLBlastStatusCode_ { CLBLAST_STATUSES(CLBLAST_C_STATUS) } CLBlastStatusCode;

typedef enum CLBlastLayout_ {
    CLBlastLayoutRowMajor = 101,
    CLBlastLayoutColMajor = 102
} CLBlastLayout;
typedef enum CLBlastTranspose_ {
    CLBlastTransposeNo = 111,
    CLBlastTransposeYes = 112,
    CLBlastTransposeConjugate = 113
} CLBlastTranspose;
typedef enum CLBlastTriangle_ {
    CLBlastTriangleUpper = 121,
    CLBlastTriangleLower = 122
} CLBlastTriangle;
typedef enum CLBlastDiagonal_ {
    CLBlastDiagonalNonUnit = 131,
    CLBlastDiagonalUnit = 132
} CLBlastDiagonal;
typedef enum CLBlastSide_ { CLBlastSideLeft = 141, CLBlastSideRight = 142 } CLBlastSide;
typedef enum CLBlastKernelMode_ {
    CLBlastKernelModeCrossCorrelation = 151,
    CLBlastKernelModeConvolution = 152
} CLBlastKernelMode;
typedef enum CLBlastPrecision_ {
    CLBlastPrecisionHalf = 16,
    CLBlastPrecisionSingle = 32,
    CLBlastPrecisionDouble = 64,
    CLBlastPrecisionComplexSingle = 3232,
    CLBlastPrecisionComplexDouble = 6464
} CLBlastPrecision;

/* X(prefix, precision, scalar type, real type, ...) for each precision of a set. */
#define CLBLAST_S(X, prefix, ...) X(prefix, Single, float, float, __VA_ARGS__)
#define CLBLAST_D(X, prefix, ...) X(prefix, Double, double, double, __VA_ARGS__)
#define CLBLAST_C(X, prefix, ...) X(prefix, ComplexSingle, cl_float2, float, __VA_ARGS__)
#define CLBLAST_Z(X, prefix, ...) X(prefix, ComplexDouble, cl_double2, double, __VA_ARGS__)
#define CLBLAST_H(X, prefix, ...) X(prefix, Half, cl_half, cl_half, __VA_ARGS__)
/* clang-format off */
#define CLBLAST_SD(X, ...) CLBLAST_S(X, S, __VA_ARGS__) CLBLAST_D(X, D, __VA_ARGS__)
#define CLBLAST_CZ(X, ...) CLBLAST_C(X, C, __VA_ARGS__) CLBLAST_Z(X, Z, __VA_ARGS__)
#define CLBLAST_SDH(X, ...) CLBLAST_SD(X, __VA_ARGS__) CLBLAST_H(X, H, __VA_ARGS__)
#define CLBLAST_SDCZ(X, ...) CLBLAST_SD(X, __VA_ARGS__) CLBLAST_CZ(X, __VA_ARGS__)
#define CLBLAST_SDCZH(X, ...) CLBLAST_SDH(X, __VA_ARGS__) CLBLAST_CZ(X, __VA_ARGS__)
#define CLBLAST_NORM(X, ...) \
    CLBLAST_SDH(X, __VA_ARGS__) CLBLAST_C(X, Sc, __VA_ARGS__) CLBLAST_Z(X, Dz, __VA_ARGS__)
#define CLBLAST_INDEX(X, ...) \
    CLBLAST_S(X, iS, __VA_ARGS__) CLBLAST_D(X, iD, __VA_ARGS__) CLBLAST_C(X, iC, __VA_ARGS__) \
    CLBLAST_Z(X, iZ, __VA_ARGS__) CLBLAST_H(X, iH, __VA_ARGS__)
/* clang-format on */

#define CLBLAST_C_PARAMETER(type, name) type name
#define CLBLAST_C_PARAMETER_FLAG(type, name) CLBlast##type name
#define CLBLAST_C_ROUTINE(prefix, precision, T, R, stem, LIST)                                     \
    CLBLAST_API CLBlastStatusCode CLBlast##prefix##stem(LIST(CLBLAST_C_PARAMETER, T, R),           \
                                                        cl_command_queue *queue, cl_event *event);

/* Level 1 */
CLBLAST_SD(CLBLAST_C_ROUTINE, rotg, CLBLAST_ROTG)
CLBLAST_SD(CLBLAST_C_ROUTINE, rotmg, CLBLAST_ROTMG)
CLBLAST_SD(CLBLAST_C_ROUTINE, rot, CLBLAST_ROT)
CLBLAST_SD(CLBLAST_C_ROUTINE, rotm, CLBLAST_ROTM)
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, swap, CLBLAST_COPY)
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, scal, CLBLAST_SCAL)
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, copy, CLBLAST_COPY)
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, axpy, CLBLAST_AXPY)
CLBLAST_SDH(CLBLAST_C_ROUTINE, dot, CLBLAST_DOT)
CLBLAST_CZ(CLBLAST_C_ROUTINE, dotu, CLBLAST_DOT)
CLBLAST_CZ(CLBLAST_C_ROUTINE, dotc, CLBLAST_DOT)
CLBLAST_NORM(CLBLAST_C_ROUTINE, nrm2, CLBLAST_REDUCE)
CLBLAST_NORM(CLBLAST_C_ROUTINE, asum, CLBLAST_REDUCE)
CLBLAST_NORM(CLBLAST_C_ROUTINE, sum, CLBLAST_REDUCE)
CLBLAST_INDEX(CLBLAST_C_ROUTINE, amax, CLBLAST_REDUCE)
CLBLAST_INDEX(CLBLAST_C_ROUTINE, amin, CLBLAST_REDUCE)
CLBLAST_INDEX(CLBLAST_C_ROUTINE, max, CLBLAST_REDUCE)
CLBLAST_INDEX(CLBLAST_C_ROUTINE, min, CLBLAST_REDUCE)

/* Level 2 */
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, gemv, CLBLAST_GEMV)
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, gbmv, CLBLAST_GBMV)
CLBLAST_SDH(CLBLAST_C_ROUTINE, symv, CLBLAST_SYMV)
CLBLAST_SDH(CLBLAST_C_ROUTINE, sbmv, CLBLAST_SBMV)
CLBLAST_SDH(CLBLAST_C_ROUTINE, spmv, CLBLAST_SPMV)
CLBLAST_CZ(CLBLAST_C_ROUTINE, hemv, CLBLAST_SYMV)
CLBLAST_CZ(CLBLAST_C_ROUTINE, hbmv, CLBLAST_SBMV)
CLBLAST_CZ(CLBLAST_C_ROUTINE, hpmv, CLBLAST_SPMV)
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, trmv, CLBLAST_TRMV)
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, tbmv, CLBLAST_TBMV)
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, tpmv, CLBLAST_TPMV)
CLBLAST_SDCZ(CLBLAST_C_ROUTINE, trsv, CLBLAST_TRMV)
CLBLAST_SDCZ(CLBLAST_C_ROUTINE, tbsv, CLBLAST_TBMV)
CLBLAST_SDCZ(CLBLAST_C_ROUTINE, tpsv, CLBLAST_TPMV)
CLBLAST_SDH(CLBLAST_C_ROUTINE, ger, CLBLAST_GER)
CLBLAST_CZ(CLBLAST_C_ROUTINE, geru, CLBLAST_GER)
CLBLAST_CZ(CLBLAST_C_ROUTINE, gerc, CLBLAST_GER)
CLBLAST_SDH(CLBLAST_C_ROUTINE, syr, CLBLAST_SYR)
CLBLAST_SDH(CLBLAST_C_ROUTINE, spr, CLBLAST_SPR)
CLBLAST_CZ(CLBLAST_C_ROUTINE, her, CLBLAST_SYR)
CLBLAST_CZ(CLBLAST_C_ROUTINE, hpr, CLBLAST_SPR)
CLBLAST_SDH(CLBLAST_C_ROUTINE, syr2, CLBLAST_SYR2)
CLBLAST_SDH(CLBLAST_C_ROUTINE, spr2, CLBLAST_SPR2)
CLBLAST_CZ(CLBLAST_C_ROUTINE, her2, CLBLAST_SYR2)
CLBLAST_CZ(CLBLAST_C_ROUTINE, hpr2, CLBLAST_SPR2)

/* Level 3 */
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, gemm, CLBLAST_GEMM)
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, symm, CLBLAST_SYMM)
CLBLAST_CZ(CLBLAST_C_ROUTINE, hemm, CLBLAST_SYMM)
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, syrk, CLBLAST_SYRK)
CLBLAST_CZ(CLBLAST_C_ROUTINE, herk, CLBLAST_HERK)
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, syr2k, CLBLAST_SYR2K)
CLBLAST_CZ(CLBLAST_C_ROUTINE, her2k, CLBLAST_HER2K)
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, trmm, CLBLAST_TRMM)
CLBLAST_SDCZ(CLBLAST_C_ROUTINE, trsm, CLBLAST_TRMM)

/* Extras */
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, had, CLBLAST_HAD)
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, omatcopy, CLBLAST_OMATCOPY)
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, im2col, CLBLAST_IM2COL)
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, col2im, CLBLAST_IM2COL)
CLBLAST_SDH(CLBLAST_C_ROUTINE, convgemm, CLBLAST_CONVGEMM)
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, axpyBatched, CLBLAST_AXPY_BATCHED)
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, gemmBatched, CLBLAST_GEMM_BATCHED)
CLBLAST_SDCZH(CLBLAST_C_ROUTINE, gemmStridedBatched, CLBLAST_GEMM_STRIDED)

/* GEMM needs no buffer from its caller here, and leaves `temp_buffer` alone. */
#define CLBLAST_C_WORKSPACE(prefix, precision, T, R, stem)                                         \
    CLBLAST_API CLBlastStatusCode CLBlast##prefix##stem(CLBLAST_GEMM(CLBLAST_C_PARAMETER, T, R),   \
                                                        cl_command_queue *queue, cl_event *event,  \
                                                        cl_mem temp_buffer);
#define CLBLAST_C_WORKSPACE_SIZE(prefix, precision, T, R, stem)                                    \
    CLBLAST_API CLBlastStatusCode CLBlast##prefix##stem(                                           \
        CLBLAST_GEMM_SIZES(CLBLAST_C_PARAMETER, T, R), cl_command_queue *queue,                    \
        size_t *temp_buffer_size);
CLBLAST_SDCZH(CLBLAST_C_WORKSPACE, gemmWithTempBuffer)
CLBLAST_SDCZH(CLBLAST_C_WORKSPACE_SIZE, GemmTempBufferSize)

/* Lets go of the contexts and kernels that no running call uses. */
CLBLAST_API CLBlastStatusCode CLBlastClearCache(void);
/* Compiles the most used kernels into the cache on disk. */
CLBLAST_API CLBlastStatusCode CLBlastFillCache(cl_device_id device);
/* Checks and remembers CLBlast's parameters. They do not steer Halyard's kernels. */
CLBLAST_API CLBlastStatusCode CLBlastOverrideParameters(
    cl_device_id device, const char *kernel_name, CLBlastPrecision precision, size_t num_parameters,
    const char **parameters_names, const size_t *parameters_values);

#ifdef __cplusplus
}
#endif

#endif
