/* The life of a call: its start and end, scalars, scratch memory and kernels. */
#include "blas/call.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

size_t hy_element_bytes(hy_precision precision)
{
    if (precision == HY_INT8_TO_INT32)
        return sizeof(int8_t);
    return hy_is_narrow(precision) ? sizeof(uint16_t) : hy_number_bytes(precision);
}

size_t hy_result_bytes(hy_precision precision)
{
    return hy_is_mixed(precision) ? hy_number_bytes(precision) : hy_element_bytes(precision);
}

size_t hy_number_bytes(hy_precision precision)
{
    return (hy_is_double(precision) ? sizeof(double) : sizeof(float)) *
           (hy_is_complex(precision) ? 2 : 1);
}

bool hy_scalar_is_int32(hy_scalar value)
{
    return value.re >= INT32_MIN && value.re <= INT32_MAX && value.re == (int32_t)value.re;
}

hy_packed_scalar hy_pack_scalar(hy_precision precision, hy_scalar value)
{
    const double im = hy_is_complex(precision) ? value.im : 0;

    if (precision == HY_INT8_TO_INT32)
        return (hy_packed_scalar){.i = hy_scalar_is_int32(value) ? (int32_t)value.re : 0};
    if (hy_is_double(precision))
        return (hy_packed_scalar){.d = {value.re, im}};
    return (hy_packed_scalar){.f = {(float)value.re, (float)im}};
}

bool hy_scalar_is(hy_precision precision, hy_scalar value, double real)
{
    const hy_packed_scalar packed = hy_pack_scalar(precision, value);

    if (precision == HY_INT8_TO_INT32)
        return value.re == real;
    if (hy_is_double(precision))
        return packed.d[0] == real && packed.d[1] == 0;
    return packed.f[0] == real && packed.f[1] == 0;
}

hy_call hy_call_begin_mixed(hy_blas *blas, const char *routine, hy_precision precision,
                            hy_error *err)
{
    static const hy_device_info no_device;
    hy_call call = {
        .blas = blas, .info = &no_device, .routine = routine, .precision = precision, .err = err};

    if (!blas) {
        call.status = hy_fail(err, HY_INVALID, "the handle is NULL");
        return call;
    }
    call.info = &blas->device->info;
    blas->fault = HY_FAULT_NONE;
    if (!hy_is_narrow(precision) && precision != HY_SINGLE && precision != HY_DOUBLE &&
        !hy_is_complex(precision)) {
        hy_call_reject(&call, HY_FAULT_FLAG, "%d is not a precision", (int)precision);
    } else if (hy_is_double(precision) && !call.info->has_double) {
        blas->fault = HY_FAULT_PRECISION;
        call.status = hy_fail(err, HY_UNSUPPORTED, "%s has no double precision", call.info->name);
    } else if (blas->is_public && !blas->stream) {
        call.status = hy_stream_adopt(blas->device->dev, blas->queue, &blas->stream, err);
    }
    return call;
}

hy_call hy_call_begin(hy_blas *blas, const char *routine, hy_precision precision, hy_error *err)
{
    hy_call call = hy_call_begin_mixed(blas, routine, precision, err);

    if (hy_is_mixed(precision))
        hy_call_reject(&call, HY_FAULT_FLAG,
                       "only gemm, gemm_batched and gemm_strided take a mixed precision");
    return call;
}

hy_status hy_call_end(hy_call *call)
{
    for (int i = 0; i < call->scratch_count; i++)
        hy_mem_free_async(call->blas->stream, call->scratch[i]);
    for (int i = 0; i < call->adopted_count; i++)
        hy_mem_free(call->adopted[i].mem);
    if (hy_call_ok(call))
        call->status = hy_stream_status(call->blas->stream, call->err);
    if (call->blas && call->blas->is_public &&
        (!hy_call_ok(call) || call->info->backend == HY_BACKEND_OPENCL)) {
        hy_stream_destroy(call->blas->stream);
        call->blas->stream = NULL;
    }
    if (!hy_call_ok(call))
        hy_error_prefix(call->err, "%s", call->routine);
    return call->status;
}

hy_mem *hy_call_scratch(hy_call *call, size_t bytes)
{
    hy_mem *mem = NULL;

    assert(call->scratch_count < HY_CALL_MAX_MEMORY);
    if (hy_call_ok(call))
        call->status = hy_mem_alloc_async(call->blas->stream, &mem, bytes, call->err);
    if (mem)
        call->scratch[call->scratch_count++] = mem;
    return mem;
}

hy_mem *hy_call_borrow(hy_call *call, int64_t bytes)
{
    hy_mem *mem = NULL;

    if (hy_call_ok(call))
        call->status = hy_mem_alloc_async(call->blas->stream, &mem, (size_t)bytes, call->err);
    return mem;
}

void hy_call_give_back(hy_call *call, hy_mem *mem)
{
    if (mem)
        hy_mem_free_async(call->blas->stream, mem);
}

hy_mem *hy_call_upload(hy_call *call, const void *host, size_t bytes)
{
    hy_mem *mem = NULL;

    assert(call->scratch_count < HY_CALL_MAX_MEMORY);
    if (hy_call_ok(call))
        call->status = hy_mem_from_async(call->blas->stream, &mem, host, bytes, call->err);
    if (mem)
        call->scratch[call->scratch_count++] = mem;
    return mem;
}

int hy_power_of_two(int64_t value, int limit)
{
    int power = 1;

    while (power < value && power < limit)
        power *= 2;
    return power;
}

int hy_call_group_size(const hy_call *call, int preferred, size_t local_bytes_each)
{
    const hy_device_info *info = call->info;
    int size = info->is_gpu ? preferred : 1;

    while (size > 1 &&
           (size > info->max_group_size || (size_t)size * local_bytes_each > info->local_bytes))
        size /= 2;
    return size;
}

hy_kernel *hy_call_kernel(hy_call *call, const hy_source *source, const char *name,
                          const char *defines, ...)
{
    char text[1024];
    hy_kernel *kernel = NULL;
    va_list args;

    if (!hy_call_ok(call))
        return NULL;
    const int used =
        snprintf(text, sizeof text, "HY_KEEP_DENORMALS=1 PRECISION=%d ", (int)call->precision);
    va_start(args, defines);
    vsnprintf(text + used, sizeof text - (size_t)used, defines, args);
    va_end(args);
    call->status = hy_kernel_get(call->blas->device->dev, source, name, text, &kernel, call->err);
    return kernel;
}

hy_kernel *hy_call_group_kernel(hy_call *call, int *group, const hy_source *source,
                                const char *name, const char *defines, ...)
{
    char text[512] = "";
    va_list args;

    va_start(args, defines);
    if (defines)
        vsnprintf(text, sizeof text, defines, args);
    va_end(args);
    for (;; *group /= 2) {
        hy_kernel *kernel = hy_call_kernel(call, source, name, "GROUP=%d %s", *group, text);

        if (!hy_group_too_large(kernel, *group))
            return kernel;
    }
}

void hy_call_launch(hy_call *call, hy_kernel *kernel, hy_grid grid, const hy_arg *args, int count)
{
    if (hy_call_ok(call))
        hy_launch(call->blas->stream, kernel, grid, args, count);
}
