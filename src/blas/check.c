/* Checks of flags, sizes and operands. */
#include "blas/call.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static const char *const operand_names[] = {"A", "B", "C", "x", "y", "z", "a scalar operand"};

const char *hy_operand_name(hy_operand operand)
{
    return operand_names[operand];
}

void hy_call_reject(hy_call *call, hy_fault fault, const char *format, ...)
{
    char message[256];
    va_list args;

    if (!hy_call_ok(call))
        return;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    call->blas->fault = fault;
    call->status = hy_fail(call->err, HY_INVALID, "%s", message);
}

int64_t hy_size_sum(int64_t a, int64_t b)
{
    int64_t sum;

    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

int64_t hy_size_product(int64_t a, int64_t b)
{
    int64_t product;

    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

void hy_check_real(hy_call *call)
{
    if (hy_is_complex(call->precision))
        hy_call_reject(call, HY_FAULT_FLAG, "the precision must be real");
}

void hy_check_size(hy_call *call, const char *name, int64_t size)
{
    if (size < 0)
        hy_call_reject(call, HY_FAULT_DIMENSION, "%s is negative: %" PRId64, name, size);
}

void hy_check_flag(hy_call *call, const char *name, int value, int first, int last)
{
    if (value < first || value > last)
        hy_call_reject(call, HY_FAULT_FLAG, "%d is not a value of %s", value, name);
}

void hy_check_layout(hy_call *call, hy_layout layout)
{
    hy_check_flag(call, "hy_layout", (int)layout, HY_ROW_MAJOR, HY_COL_MAJOR);
}

void hy_check_transpose(hy_call *call, hy_transpose trans)
{
    hy_check_flag(call, "hy_transpose", (int)trans, HY_NO_TRANS, HY_CONJ_TRANS);
}

void hy_check_triangle(hy_call *call, hy_triangle triangle)
{
    hy_check_flag(call, "hy_triangle", (int)triangle, HY_UPPER, HY_LOWER);
}

void hy_check_diagonal(hy_call *call, hy_diagonal diagonal)
{
    hy_check_flag(call, "hy_diagonal", (int)diagonal, HY_NON_UNIT, HY_UNIT);
}

void hy_check_side(hy_call *call, hy_side side)
{
    hy_check_flag(call, "hy_side", (int)side, HY_LEFT, HY_RIGHT);
}

static int64_t check_axis(hy_call *call, const char *axis, int64_t size, int64_t kernel,
                          int64_t pad, int64_t stride, int64_t dilation)
{
    if (size < 1 || kernel < 1 || pad < 0 || stride < 1 || dilation < 1) {
        hy_call_reject(call, HY_FAULT_DIMENSION,
                       "along the %s, the image, kernel, stride and dilation must be positive and "
                       "the padding not negative",
                       axis);
        return 1;
    }
    const int64_t padded = hy_size_sum(size, hy_size_product(2, pad));
    const int64_t window = hy_size_sum(hy_size_product(dilation, kernel - 1), 1);

    if (padded > INT32_MAX || window > INT32_MAX || stride > INT32_MAX || dilation > INT32_MAX)
        hy_call_reject(
            call, HY_FAULT_DIMENSION,
            "along the %s, the padded image, dilated kernel and stride must be below 2^31", axis);
    return hy_call_ok(call) && padded >= window ? (padded - window) / stride + 1 : 1;
}

void hy_check_convolution(hy_call *call, const hy_convolution *shape, int64_t *output_h,
                          int64_t *output_w)
{
    *output_h = *output_w = 1;
    if (!shape) {
        hy_call_reject(call, HY_FAULT_FLAG, "the shape is NULL");
        return;
    }
    hy_check_flag(call, "hy_kernel_mode", (int)shape->mode, HY_CROSS_CORRELATION, HY_CONVOLUTION);
    hy_check_size(call, "channels", shape->channels);
    *output_h = check_axis(call, "height", shape->height, shape->kernel_h, shape->pad_h,
                           shape->stride_h, shape->dilation_h);
    *output_w = check_axis(call, "width", shape->width, shape->kernel_w, shape->pad_w,
                           shape->stride_w, shape->dilation_w);
}

/* Names the operand for the checks that follow. False if the call has already failed. */
static bool examine(hy_call *call, hy_operand operand)
{
    if (hy_call_ok(call))
        call->blas->faulty_operand = operand;
    return hy_call_ok(call);
}

hy_reach hy_check_offsets(hy_call *call, hy_operand operand, const int64_t *offsets, int64_t count)
{
    if (!examine(call, operand) || count == 0)
        return (hy_reach){0};
    if (!offsets) {
        hy_call_reject(call, HY_FAULT_FLAG, "the offsets of %s are NULL", operand_names[operand]);
        return (hy_reach){0};
    }
    hy_reach reach = {offsets[0], offsets[0], offsets[0]};

    for (int64_t i = 0; i < count; i++) {
        if (offsets[i] < 0)
            hy_call_reject(call, HY_FAULT_EXTENT, "offset %" PRId64 " of %s is negative", i,
                           operand_names[operand]);
        reach.least = HY_MIN(reach.least, offsets[i]);
        reach.most = HY_MAX(reach.most, offsets[i]);
    }
    return reach;
}

/* Wraps memory that must hold a rectangular footprint, for each member of its batch. */
static hy_mem *adopt(hy_call *call, void *memory, hy_footprint f, hy_reach reach)
{
    const char *name = operand_names[f.operand];

    if (!examine(call, f.operand) || f.length == 0 || f.lines == 0)
        return NULL;
    const hy_status status =
        memory ? hy_mem_adopt(call->blas->device->dev, memory, &f.mem, call->err) : HY_INVALID;
    if (status == HY_NO_MEMORY)
        call->status = status;
    if (status != HY_OK) {
        hy_call_reject(call, HY_FAULT_MEMORY,
                       "%s is not in the device's memory, or is of another context", name);
        return NULL;
    }
    const int64_t held = (int64_t)hy_mem_bytes(f.mem) / f.element_bytes;
    const int64_t lowest = hy_size_sum(f.offset, reach.least);
    const int64_t one = hy_size_sum(hy_size_product(f.lines - 1, f.step), f.length);
    const int64_t span = hy_size_sum(one, reach.most - reach.least);

    if (lowest < 0 || span < 0 || hy_size_sum(lowest, span) > held)
        hy_call_reject(call, HY_FAULT_EXTENT,
                       "%s spans %" PRId64 " elements from offset %" PRId64
                       ", but its memory holds %" PRId64,
                       name, span, lowest, held);
    f.offset = hy_size_sum(f.offset, reach.first);
    f.below = f.length;
    f.above = f.lines;
    assert(call->adopted_count < HY_CALL_MAX_MEMORY);
    call->adopted[call->adopted_count++] = f;
    return f.mem;
}

static hy_footprint rectangle(const hy_call *call, hy_operand operand, int64_t offset,
                              int64_t length, int64_t lines, int64_t step)
{
    return (hy_footprint){.operand = operand,
                          .element_bytes = (int64_t)(operand == HY_OPERAND_C
                                                         ? hy_result_bytes
                                                         : hy_element_bytes)(call->precision),
                          .offset = offset,
                          .step = step,
                          .length = length,
                          .lines = lines};
}

hy_view hy_take_array(hy_call *call, hy_operand operand, hy_array array, int64_t count)
{
    const hy_footprint f = rectangle(call, operand, array.offset, count, 1, 0);

    return (hy_view){adopt(call, array.memory, f, (hy_reach){0}), array.offset, 1};
}

hy_view hy_take_index(hy_call *call, hy_array array, size_t bytes)
{
    hy_footprint f = rectangle(call, HY_OPERAND_SCALAR, array.offset, 1, 1, 0);

    f.element_bytes = (int64_t)bytes;
    return (hy_view){adopt(call, array.memory, f, (hy_reach){0}), array.offset, 1};
}

hy_view hy_take_vectors(hy_call *call, hy_operand operand, hy_vector vector, int64_t n,
                        hy_reach reach)
{
    if (!examine(call, operand))
        return (hy_view){0};
    if (vector.inc == 0) {
        hy_call_reject(call, HY_FAULT_STEP, "the increment of %s is zero", operand_names[operand]);
        return (hy_view){0};
    }
    const int64_t step = n > 1 ? vector.inc : 1,
                  distance = hy_size_product(step, step < 0 ? -1 : 1);
    const int64_t to_first = step < 0 ? hy_size_product(n - 1, distance) : 0;
    const int64_t lowest = vector.offset - (call->blas->vectors_start_at_offset ? to_first : 0);
    hy_footprint f = rectangle(call, operand, lowest, 1, n, distance);

    f.reversed = step < 0;
    return (hy_view){adopt(call, vector.memory, f, reach), hy_size_sum(lowest, to_first), step};
}

hy_view hy_take_vector(hy_call *call, hy_operand operand, hy_vector vector, int64_t n)
{
    return hy_take_vectors(call, operand, vector, n, (hy_reach){0});
}

hy_view hy_take_matrices(hy_call *call, hy_operand operand, hy_matrix matrix, hy_layout layout,
                         int64_t rows, int64_t cols, hy_reach reach)
{
    const int64_t length = layout == HY_COL_MAJOR ? rows : cols;
    const int64_t lines = layout == HY_COL_MAJOR ? cols : rows;

    if (!examine(call, operand))
        return (hy_view){0};
    if (matrix.ld < length) {
        hy_call_reject(call, HY_FAULT_STEP,
                       "the leading dimension of %s is %" PRId64 ", below %" PRId64,
                       operand_names[operand], matrix.ld, length);
        return (hy_view){0};
    }
    const hy_footprint f = rectangle(call, operand, matrix.offset, length, lines, matrix.ld);

    return (hy_view){adopt(call, matrix.memory, f, reach), matrix.offset, matrix.ld};
}

hy_view hy_take_matrix(hy_call *call, hy_operand operand, hy_matrix matrix, hy_layout layout,
                       int64_t rows, int64_t cols)
{
    return hy_take_matrices(call, operand, matrix, layout, rows, cols, (hy_reach){0});
}

bool hy_view_aligned(const hy_call *call, hy_view view, size_t element_bytes)
{
    /* An OpenCL buffer is a handle, whose storage is aligned for every built-in type. */
    const uintptr_t base =
        call->info->backend == HY_BACKEND_OPENCL ? 0 : (uintptr_t)hy_mem_native(view.mem);

    return (base + (uintptr_t)view.offset * element_bytes) % 16 == 0;
}
