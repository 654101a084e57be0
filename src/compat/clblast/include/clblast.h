/* CLBlast's C++ interface, as Halyard implements it. See docs/clblast.md.
 *
 * A routine is a template on float, double, std::complex of those, or cl_half, for the precisions
 * in which clblast_c.h has it. Her, Hpr and Herk take the real type. Its parameters are a list in
 * clblast_parameters.h, then a pointer to the queue, then an optional place for an event.
 */
#ifndef HALYARD_CLBLAST_H
#define HALYARD_CLBLAST_H

#include "clblast_parameters.h"

#include <cstdlib>
#include <string>
#include <unordered_map>

namespace clblast
{

#define CLBLAST_CXX_STATUS(name, value) k##name = (value),
enum class StatusCode { CLBLAST_STATUSES(CLBLAST_CXX_STATUS) };

enum class Layout { kRowMajor = 101, kColMajor = 102 };
enum class Transpose { kNo = 111, kYes = 112, kConjugate = 113 };
enum class Triangle { kUpper = 121, kLower = 122 };
enum class Diagonal { kNonUnit = 131, kUnit = 132 };
enum class Side { kLeft = 141, kRight = 142 };
enum class KernelMode { kCrossCorrelation = 151, kConvolution = 152 };
enum class Precision {
    kHalf = 16,
    kSingle = 32,
    kDouble = 64,
    kComplexSingle = 3232,
    kComplexDouble = 6464,
    kAny = -1
};

#define CLBLAST_CXX_PARAMETER(type, name) type name
#define CLBLAST_CXX_PARAMETER_FLAG(type, name) type name
#define CLBLAST_CXX_ROUTINE(Name, LIST)                                                            \
    template <typename T>                                                                          \
    CLBLAST_API StatusCode Name(LIST(CLBLAST_CXX_PARAMETER, T, T), cl_command_queue *queue,        \
                                cl_event *event = nullptr)

/* Level 1 */
CLBLAST_CXX_ROUTINE(Rotg, CLBLAST_ROTG);
CLBLAST_CXX_ROUTINE(Rotmg, CLBLAST_ROTMG);
CLBLAST_CXX_ROUTINE(Rot, CLBLAST_ROT);
CLBLAST_CXX_ROUTINE(Rotm, CLBLAST_ROTM);
CLBLAST_CXX_ROUTINE(Swap, CLBLAST_COPY);
CLBLAST_CXX_ROUTINE(Scal, CLBLAST_SCAL);
CLBLAST_CXX_ROUTINE(Copy, CLBLAST_COPY);
CLBLAST_CXX_ROUTINE(Axpy, CLBLAST_AXPY);
CLBLAST_CXX_ROUTINE(Dot, CLBLAST_DOT);
CLBLAST_CXX_ROUTINE(Dotu, CLBLAST_DOT);
CLBLAST_CXX_ROUTINE(Dotc, CLBLAST_DOT);
CLBLAST_CXX_ROUTINE(Nrm2, CLBLAST_REDUCE);
CLBLAST_CXX_ROUTINE(Asum, CLBLAST_REDUCE);
CLBLAST_CXX_ROUTINE(Sum, CLBLAST_REDUCE);
CLBLAST_CXX_ROUTINE(Amax, CLBLAST_REDUCE);
CLBLAST_CXX_ROUTINE(Amin, CLBLAST_REDUCE);
CLBLAST_CXX_ROUTINE(Max, CLBLAST_REDUCE);
CLBLAST_CXX_ROUTINE(Min, CLBLAST_REDUCE);

/* Level 2 */
CLBLAST_CXX_ROUTINE(Gemv, CLBLAST_GEMV);
CLBLAST_CXX_ROUTINE(Gbmv, CLBLAST_GBMV);
CLBLAST_CXX_ROUTINE(Symv, CLBLAST_SYMV);
CLBLAST_CXX_ROUTINE(Sbmv, CLBLAST_SBMV);
CLBLAST_CXX_ROUTINE(Spmv, CLBLAST_SPMV);
CLBLAST_CXX_ROUTINE(Hemv, CLBLAST_SYMV);
CLBLAST_CXX_ROUTINE(Hbmv, CLBLAST_SBMV);
CLBLAST_CXX_ROUTINE(Hpmv, CLBLAST_SPMV);
CLBLAST_CXX_ROUTINE(Trmv, CLBLAST_TRMV);
CLBLAST_CXX_ROUTINE(Tbmv, CLBLAST_TBMV);
CLBLAST_CXX_ROUTINE(Tpmv, CLBLAST_TPMV);
CLBLAST_CXX_ROUTINE(Trsv, CLBLAST_TRMV);
CLBLAST_CXX_ROUTINE(Tbsv, CLBLAST_TBMV);
CLBLAST_CXX_ROUTINE(Tpsv, CLBLAST_TPMV);
CLBLAST_CXX_ROUTINE(Ger, CLBLAST_GER);
CLBLAST_CXX_ROUTINE(Geru, CLBLAST_GER);
CLBLAST_CXX_ROUTINE(Gerc, CLBLAST_GER);
CLBLAST_CXX_ROUTINE(Syr, CLBLAST_SYR);
CLBLAST_CXX_ROUTINE(Spr, CLBLAST_SPR);
CLBLAST_CXX_ROUTINE(Her, CLBLAST_SYR);
CLBLAST_CXX_ROUTINE(Hpr, CLBLAST_SPR);
CLBLAST_CXX_ROUTINE(Syr2, CLBLAST_SYR2);
CLBLAST_CXX_ROUTINE(Spr2, CLBLAST_SPR2);
CLBLAST_CXX_ROUTINE(Her2, CLBLAST_SYR2);
CLBLAST_CXX_ROUTINE(Hpr2, CLBLAST_SPR2);

/* Level 3 */
template <typename T>
CLBLAST_API StatusCode Gemm(CLBLAST_GEMM(CLBLAST_CXX_PARAMETER, T, T), cl_command_queue *queue,
                            cl_event *event = nullptr, cl_mem temp_buffer = nullptr);
template <typename T>
CLBLAST_API StatusCode GemmTempBufferSize(CLBLAST_GEMM_SIZES(CLBLAST_CXX_PARAMETER, T, T),
                                          cl_command_queue *queue, size_t &temp_buffer_size);
CLBLAST_CXX_ROUTINE(Symm, CLBLAST_SYMM);
CLBLAST_CXX_ROUTINE(Hemm, CLBLAST_SYMM);
CLBLAST_CXX_ROUTINE(Syrk, CLBLAST_SYRK);
CLBLAST_CXX_ROUTINE(Herk, CLBLAST_HERK);
CLBLAST_CXX_ROUTINE(Syr2k, CLBLAST_SYR2K);
template <typename T, typename U>
CLBLAST_API StatusCode Her2k(CLBLAST_HER2K(CLBLAST_CXX_PARAMETER, T, U), cl_command_queue *queue,
                             cl_event *event = nullptr);
CLBLAST_CXX_ROUTINE(Trmm, CLBLAST_TRMM);
CLBLAST_CXX_ROUTINE(Trsm, CLBLAST_TRMM);

/* Extras */
CLBLAST_CXX_ROUTINE(Had, CLBLAST_HAD);
CLBLAST_CXX_ROUTINE(Omatcopy, CLBLAST_OMATCOPY);
CLBLAST_CXX_ROUTINE(Im2col, CLBLAST_IM2COL);
CLBLAST_CXX_ROUTINE(Col2im, CLBLAST_IM2COL);
CLBLAST_CXX_ROUTINE(Convgemm, CLBLAST_CONVGEMM);
CLBLAST_CXX_ROUTINE(AxpyBatched, CLBLAST_AXPY_BATCHED);
CLBLAST_CXX_ROUTINE(GemmBatched, CLBLAST_GEMM_BATCHED);
CLBLAST_CXX_ROUTINE(GemmStridedBatched, CLBLAST_GEMM_STRIDED);

CLBLAST_API StatusCode ClearCache();
CLBLAST_API StatusCode FillCache(cl_device_id device);

#define CLBLAST_CXX_SETTINGS std::unordered_map<std::string, size_t>

/* These check and remember CLBlast's parameters, which do not steer Halyard's kernels. A parameter
 * that was never overridden reads as 0. */
CLBLAST_API StatusCode OverrideParameters(cl_device_id device, const std::string &kernel_name,
                                          Precision precision,
                                          const CLBLAST_CXX_SETTINGS &parameters);
CLBLAST_API StatusCode RetrieveParameters(cl_device_id device, const std::string &kernel_name,
                                          Precision precision, CLBLAST_CXX_SETTINGS &parameters);

/* The tuners of CLBlast's own kernels give kNotImplemented. `halyard tune` takes their place. */
#define CLBLAST_CXX_TUNER(Name, ...)                                                               \
    template <typename T>                                                                          \
    CLBLAST_API StatusCode Name(cl_command_queue *queue, __VA_ARGS__, double fraction,             \
                                CLBLAST_CXX_SETTINGS &parameters)
CLBLAST_CXX_TUNER(TuneXaxpy, size_t n);
CLBLAST_CXX_TUNER(TuneXdot, size_t n);
CLBLAST_CXX_TUNER(TuneXgemv, size_t m, size_t n);
CLBLAST_CXX_TUNER(TuneXger, size_t m, size_t n);
CLBLAST_CXX_TUNER(TuneXgemm, size_t m, size_t n, size_t k);
CLBLAST_CXX_TUNER(TuneXgemmDirect, size_t m, size_t n, size_t k);
CLBLAST_CXX_TUNER(TuneCopy, size_t m, size_t n);
CLBLAST_CXX_TUNER(TunePad, size_t m, size_t n);
CLBLAST_CXX_TUNER(TuneTranspose, size_t m, size_t n);
CLBLAST_CXX_TUNER(TunePadtranspose, size_t m, size_t n);
CLBLAST_CXX_TUNER(TuneInvert, size_t m, size_t n, size_t k);

} // namespace clblast

#endif
