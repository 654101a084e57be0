// CLBlast's C++ templates: each forwards to the C function of its precision.
#include "compat/clblast/settings.h"

#include <clblast.h>
#include <clblast_c.h>

#include <complex>
#include <cstring>
#include <vector>

namespace clblast
{
namespace
{

// An argument as the C interface takes it: enumerations and complex numbers differ only in type.
template <typename To, typename From> To convert(From from)
{
    static_assert(sizeof(To) == sizeof(From), "the two interfaces disagree");
    To to;
    std::memcpy(&to, static_cast<const void *>(&from), sizeof(To));
    return to;
}

template <typename... To, typename... From>
StatusCode forward(CLBlastStatusCode (*function)(To...), From... arguments)
{
    return static_cast<StatusCode>(function(convert<To>(arguments)...));
}

using Half = cl_half;
using Single = float;
using Double = double;
using ComplexSingle = std::complex<float>;
using ComplexDouble = std::complex<double>;

} // namespace

#define NAME(type, name) name
#define NAME_FLAG(type, name) name

#define SPECIALIZE(Function, LIST, T, R, function)                                                 \
    template <>                                                                                    \
    StatusCode Function(LIST(CLBLAST_CXX_PARAMETER, T, R), cl_command_queue *queue,                \
                        cl_event *event)                                                           \
    {                                                                                              \
        return forward(function, LIST(NAME, T, R), queue, event);                                  \
    }
#define ROUTINE(prefix, T, CT, R, Name, stem, LIST)                                                \
    SPECIALIZE(Name<T>, LIST, T, R, CLBlast##prefix##stem)
#define ON_REAL(prefix, T, CT, R, Name, stem, LIST)                                                \
    SPECIALIZE(Name<R>, LIST, T, R, CLBlast##prefix##stem)
// The types of the scalars give both of the template's arguments.
#define ON_BOTH(prefix, T, CT, R, Name, stem, LIST)                                                \
    SPECIALIZE(Name, LIST, T, R, CLBlast##prefix##stem)

#define GEMM(prefix, T, CT, R, Name)                                                               \
    template <>                                                                                    \
    StatusCode Name<T>(CLBLAST_GEMM(CLBLAST_CXX_PARAMETER, T, R), cl_command_queue * queue,        \
                       cl_event * event, cl_mem temp_buffer)                                       \
    {                                                                                              \
        return forward(CLBlast##prefix##gemmWithTempBuffer, CLBLAST_GEMM(NAME, T, R), queue,       \
                       event, temp_buffer);                                                        \
    }                                                                                              \
    template <>                                                                                    \
    StatusCode Name##TempBufferSize<T>(CLBLAST_GEMM_SIZES(CLBLAST_CXX_PARAMETER, T, R),            \
                                       cl_command_queue * queue, size_t & temp_buffer_size)        \
    {                                                                                              \
        return forward(CLBlast##prefix##GemmTempBufferSize, CLBLAST_GEMM_SIZES(NAME, T, R), queue, \
                       &temp_buffer_size);                                                         \
    }

#define TUNER(prefix, T, CT, R, Name, ...)                                                         \
    template <>                                                                                    \
    StatusCode Name<T>(cl_command_queue *, __VA_ARGS__, double, CLBLAST_CXX_SETTINGS &)            \
    {                                                                                              \
        return StatusCode::kNotImplemented;                                                        \
    }

CLBLAST_SD(ROUTINE, Rotg, rotg, CLBLAST_ROTG)
CLBLAST_SD(ROUTINE, Rotmg, rotmg, CLBLAST_ROTMG)
CLBLAST_SD(ROUTINE, Rot, rot, CLBLAST_ROT)
CLBLAST_SD(ROUTINE, Rotm, rotm, CLBLAST_ROTM)
CLBLAST_SDCZH(ROUTINE, Swap, swap, CLBLAST_COPY)
CLBLAST_SDCZH(ROUTINE, Scal, scal, CLBLAST_SCAL)
CLBLAST_SDCZH(ROUTINE, Copy, copy, CLBLAST_COPY)
CLBLAST_SDCZH(ROUTINE, Axpy, axpy, CLBLAST_AXPY)
CLBLAST_SDH(ROUTINE, Dot, dot, CLBLAST_DOT)
CLBLAST_CZ(ROUTINE, Dotu, dotu, CLBLAST_DOT)
CLBLAST_CZ(ROUTINE, Dotc, dotc, CLBLAST_DOT)
CLBLAST_NORM(ROUTINE, Nrm2, nrm2, CLBLAST_REDUCE)
CLBLAST_NORM(ROUTINE, Asum, asum, CLBLAST_REDUCE)
CLBLAST_NORM(ROUTINE, Sum, sum, CLBLAST_REDUCE)
CLBLAST_INDEX(ROUTINE, Amax, amax, CLBLAST_REDUCE)
CLBLAST_INDEX(ROUTINE, Amin, amin, CLBLAST_REDUCE)
CLBLAST_INDEX(ROUTINE, Max, max, CLBLAST_REDUCE)
CLBLAST_INDEX(ROUTINE, Min, min, CLBLAST_REDUCE)

CLBLAST_SDCZH(ROUTINE, Gemv, gemv, CLBLAST_GEMV)
CLBLAST_SDCZH(ROUTINE, Gbmv, gbmv, CLBLAST_GBMV)
CLBLAST_SDH(ROUTINE, Symv, symv, CLBLAST_SYMV)
CLBLAST_SDH(ROUTINE, Sbmv, sbmv, CLBLAST_SBMV)
CLBLAST_SDH(ROUTINE, Spmv, spmv, CLBLAST_SPMV)
CLBLAST_CZ(ROUTINE, Hemv, hemv, CLBLAST_SYMV)
CLBLAST_CZ(ROUTINE, Hbmv, hbmv, CLBLAST_SBMV)
CLBLAST_CZ(ROUTINE, Hpmv, hpmv, CLBLAST_SPMV)
CLBLAST_SDCZH(ROUTINE, Trmv, trmv, CLBLAST_TRMV)
CLBLAST_SDCZH(ROUTINE, Tbmv, tbmv, CLBLAST_TBMV)
CLBLAST_SDCZH(ROUTINE, Tpmv, tpmv, CLBLAST_TPMV)
CLBLAST_SDCZ(ROUTINE, Trsv, trsv, CLBLAST_TRMV)
CLBLAST_SDCZ(ROUTINE, Tbsv, tbsv, CLBLAST_TBMV)
CLBLAST_SDCZ(ROUTINE, Tpsv, tpsv, CLBLAST_TPMV)
CLBLAST_SDH(ROUTINE, Ger, ger, CLBLAST_GER)
CLBLAST_CZ(ROUTINE, Geru, geru, CLBLAST_GER)
CLBLAST_CZ(ROUTINE, Gerc, gerc, CLBLAST_GER)
CLBLAST_SDH(ROUTINE, Syr, syr, CLBLAST_SYR)
CLBLAST_SDH(ROUTINE, Spr, spr, CLBLAST_SPR)
CLBLAST_CZ(ON_REAL, Her, her, CLBLAST_SYR)
CLBLAST_CZ(ON_REAL, Hpr, hpr, CLBLAST_SPR)
CLBLAST_SDH(ROUTINE, Syr2, syr2, CLBLAST_SYR2)
CLBLAST_SDH(ROUTINE, Spr2, spr2, CLBLAST_SPR2)
CLBLAST_CZ(ROUTINE, Her2, her2, CLBLAST_SYR2)
CLBLAST_CZ(ROUTINE, Hpr2, hpr2, CLBLAST_SPR2)

CLBLAST_SDCZH(GEMM, Gemm)
CLBLAST_SDCZH(ROUTINE, Symm, symm, CLBLAST_SYMM)
CLBLAST_CZ(ROUTINE, Hemm, hemm, CLBLAST_SYMM)
CLBLAST_SDCZH(ROUTINE, Syrk, syrk, CLBLAST_SYRK)
CLBLAST_CZ(ON_REAL, Herk, herk, CLBLAST_HERK)
CLBLAST_SDCZH(ROUTINE, Syr2k, syr2k, CLBLAST_SYR2K)
CLBLAST_CZ(ON_BOTH, Her2k, her2k, CLBLAST_HER2K)
CLBLAST_SDCZH(ROUTINE, Trmm, trmm, CLBLAST_TRMM)
CLBLAST_SDCZ(ROUTINE, Trsm, trsm, CLBLAST_TRMM)

CLBLAST_SDCZH(ROUTINE, Had, had, CLBLAST_HAD)
CLBLAST_SDCZH(ROUTINE, Omatcopy, omatcopy, CLBLAST_OMATCOPY)
CLBLAST_SDCZH(ROUTINE, Im2col, im2col, CLBLAST_IM2COL)
CLBLAST_SDCZH(ROUTINE, Col2im, col2im, CLBLAST_IM2COL)
CLBLAST_SDH(ROUTINE, Convgemm, convgemm, CLBLAST_CONVGEMM)
CLBLAST_SDCZH(ROUTINE, AxpyBatched, axpyBatched, CLBLAST_AXPY_BATCHED)
CLBLAST_SDCZH(ROUTINE, GemmBatched, gemmBatched, CLBLAST_GEMM_BATCHED)
CLBLAST_SDCZH(ROUTINE, GemmStridedBatched, gemmStridedBatched, CLBLAST_GEMM_STRIDED)

CLBLAST_SDCZH(TUNER, TuneXaxpy, size_t)
CLBLAST_SDCZH(TUNER, TuneXdot, size_t)
CLBLAST_SDCZH(TUNER, TuneXgemv, size_t, size_t)
CLBLAST_SDCZH(TUNER, TuneXger, size_t, size_t)
CLBLAST_SDCZH(TUNER, TuneXgemm, size_t, size_t, size_t)
CLBLAST_SDCZH(TUNER, TuneXgemmDirect, size_t, size_t, size_t)
CLBLAST_SDCZH(TUNER, TuneCopy, size_t, size_t)
CLBLAST_SDCZH(TUNER, TunePad, size_t, size_t)
CLBLAST_SDCZH(TUNER, TuneTranspose, size_t, size_t)
CLBLAST_SDCZH(TUNER, TunePadtranspose, size_t, size_t)
CLBLAST_SDCZH(TUNER, TuneInvert, size_t, size_t, size_t)

StatusCode ClearCache()
{
    return forward(CLBlastClearCache);
}

StatusCode FillCache(cl_device_id device)
{
    return forward(CLBlastFillCache, device);
}

StatusCode OverrideParameters(cl_device_id device, const std::string &kernel_name,
                              Precision precision, const CLBLAST_CXX_SETTINGS &parameters)
{
    std::vector<const char *> names;
    std::vector<size_t> values;

    for (const auto &parameter : parameters) {
        names.push_back(parameter.first.c_str());
        values.push_back(parameter.second);
    }
    return forward(CLBlastOverrideParameters, device, kernel_name.c_str(), precision, names.size(),
                   names.data(), values.data());
}

StatusCode RetrieveParameters(cl_device_id device, const std::string &kernel_name,
                              Precision precision, CLBLAST_CXX_SETTINGS &parameters)
{
    hy_clblast_settings settings = {};
    const StatusCode status =
        forward(hy_clblast_retrieve, device, kernel_name.c_str(), precision, &settings);

    for (size_t i = 0; i < settings.count; i++)
        parameters[settings.names[i]] = settings.values[i];
    return status;
}

} // namespace clblast
