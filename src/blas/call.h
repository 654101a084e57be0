/* One call of a routine: checking its arguments, launching its kernels, and cleaning up.
 *
 *     hy_call call = hy_call_begin(blas, "axpy", precision, err);
 *     hy_check_size(&call, "n", n);
 *     const hy_view xv = hy_take_vector(&call, HY_OPERAND_X, x, n);
 *     ...
 *     if (hy_call_ok(&call) && n > 0)
 *         HY_CALL_LAUNCH(&call, hy_call_kernel(&call, &source, "name", "A=%d", a), grid, ...);
 *     return hy_call_end(&call);
 *
 * The first failure is kept, and every function here does nothing after it. So the order of the
 * checks decides which of several faults is reported.
 */
#ifndef HY_BLAS_CALL_H
#define HY_BLAS_CALL_H

#include "base/alloc.h"
#include "blas/handle.h"

enum { HY_CALL_MAX_MEMORY = 8 };

/* The elements of an operand, or of the first in its batch. Element i of line j lies at
 * offset + i + j step, for i < length and j < lines; it counts only if -above <= i - j <= below. */
typedef struct {
    hy_operand operand;
    hy_mem *mem;
    int64_t element_bytes, offset, step, length, lines, below, above;
    bool reversed; /* A vector whose last element lies first. */
} hy_footprint;

typedef struct {
    hy_blas *blas;
    const hy_device_info *info;
    const char *routine;
    hy_precision precision; /* A routine may change it for a part of its work. */
    hy_status status;
    hy_error *err;
    int adopted_count, scratch_count;
    hy_footprint adopted[HY_CALL_MAX_MEMORY]; /* Each owns its `mem`. */
    hy_mem *scratch[HY_CALL_MAX_MEMORY];
} hy_call;

/* Checks the precision. */
hy_call hy_call_begin(hy_blas *blas, const char *routine, hy_precision precision, hy_error *err);
/* The same for the routines that take mixed precisions too. */
hy_call hy_call_begin_mixed(hy_blas *blas, const char *routine, hy_precision precision,
                            hy_error *err);
/* Releases what the call took, and puts the routine's name before an error. */
hy_status hy_call_end(hy_call *call);

static inline bool hy_call_ok(const hy_call *call)
{
    return call->status == HY_OK;
}

/* Precisions and scalars */

static inline bool hy_is_complex(hy_precision precision)
{
    return precision == HY_COMPLEX_SINGLE || precision == HY_COMPLEX_DOUBLE;
}

static inline bool hy_is_double(hy_precision precision)
{
    return precision == HY_DOUBLE || precision == HY_COMPLEX_DOUBLE;
}

static inline bool hy_is_mixed(hy_precision precision)
{
    return precision == HY_HALF_TO_SINGLE || precision == HY_BFLOAT16_TO_SINGLE ||
           precision == HY_INT8_TO_INT32;
}

/* Whether elements are stored in fewer bits than they are computed in. */
static inline bool hy_is_narrow(hy_precision precision)
{
    return precision == HY_HALF || hy_is_mixed(precision);
}

/* Of an element in memory; in a mixed precision, of a factor and of the result. */
size_t hy_element_bytes(hy_precision precision);
size_t hy_result_bytes(hy_precision precision);
/* Of an element in arithmetic: the kernels' hy_number. */
size_t hy_number_bytes(hy_precision precision);

/* The bytes of an hy_number. */
typedef union {
    float f[2];
    double d[2];
    int32_t i;
} hy_packed_scalar;

bool hy_scalar_is_int32(hy_scalar value);
hy_packed_scalar hy_pack_scalar(hy_precision precision, hy_scalar value);
/* Whether the value equals `real` once it is rounded to the precision. */
bool hy_scalar_is(hy_precision precision, hy_scalar value, double real);

/* A kernel argument of type hy_number. */
#define HY_SCALAR(call, scalar)                                                                    \
    ((hy_arg){.value = (const hy_packed_scalar[]){hy_pack_scalar((call)->precision, scalar)},      \
              .size = hy_number_bytes((call)->precision)})

/* Checks */

/* Fails the call with HY_INVALID. */
void hy_call_reject(hy_call *call, hy_fault fault, const char *format, ...) HY_PRINTF(3);

void hy_check_real(hy_call *call);
void hy_check_size(hy_call *call, const char *name, int64_t size);
void hy_check_flag(hy_call *call, const char *name, int value, int first, int last);
void hy_check_layout(hy_call *call, hy_layout layout);
void hy_check_transpose(hy_call *call, hy_transpose trans);
void hy_check_triangle(hy_call *call, hy_triangle triangle);
void hy_check_diagonal(hy_call *call, hy_diagonal diagonal);
void hy_check_side(hy_call *call, hy_side side);
/* Also gives the output's size; 1 by 1 on failure. */
void hy_check_convolution(hy_call *call, const hy_convolution *shape, int64_t *output_h,
                          int64_t *output_w);

/* How far past an operand's own offset the members of a batch start. */
typedef struct {
    int64_t first, least, most;
} hy_reach;

/* Checks a host array of `count` offsets. */
hy_reach hy_check_offsets(hy_call *call, hy_operand operand, const int64_t *offsets, int64_t count);

/* Arithmetic on sizes that stops at INT64_MAX, which no memory holds. */
int64_t hy_size_sum(int64_t a, int64_t b);
int64_t hy_size_product(int64_t a, int64_t b);

/* The least power of two that is `value` or more, but at most `limit`, itself a power of two. */
int hy_power_of_two(int64_t value, int limit);

/* Operands */

/* A checked operand. Element i of a vector, or line i of a matrix, starts at offset + i * step. */
typedef struct {
    hy_mem *mem;
    int64_t offset, step;
} hy_view;

/* Three kernel arguments: a pointer, and the offset and the step as int64_t. */
#define HY_VIEW(view) HY_MEM((view).mem), HY_LONG((view).offset), HY_LONG((view).step)

/* Each checks the step, the memory and the extent, in that order. Empty operands need no memory. */
hy_view hy_take_vector(hy_call *call, hy_operand operand, hy_vector vector, int64_t n);
hy_view hy_take_matrix(hy_call *call, hy_operand operand, hy_matrix matrix, hy_layout layout,
                       int64_t rows, int64_t cols);
hy_view hy_take_array(hy_call *call, hy_operand operand, hy_array array, int64_t count);
/* For batches: every member must fit. */
hy_view hy_take_vectors(hy_call *call, hy_operand operand, hy_vector vector, int64_t n,
                        hy_reach reach);
hy_view hy_take_matrices(hy_call *call, hy_operand operand, hy_matrix matrix, hy_layout layout,
                         int64_t rows, int64_t cols, hy_reach reach);
/* One integer of `bytes` bytes. */
hy_view hy_take_index(hy_call *call, hy_array array, size_t bytes);

const char *hy_operand_name(hy_operand operand);

/* Overlaps, in overlap.c. These follow the taking of all operands. */

/* For narrowing it to the elements that the routine uses. NULL if the operand is empty. */
hy_footprint *hy_footprint_of(hy_call *call, hy_operand operand);
/* Narrows a square matrix to a triangle, whose diagonal a unit one leaves out. */
void hy_narrow_to_triangle(hy_call *call, hy_operand operand, hy_layout layout,
                           hy_triangle triangle, hy_diagonal diagonal);
/* Refuses an output that certainly shares an element with another operand. */
void hy_check_output(hy_call *call, hy_operand output);
/* The same for a routine that works element by element, whose output may also be exactly another
 * operand. */
void hy_check_elementwise_output(hy_call *call, hy_operand output);
/* The same for the first two members of a batch. */
void hy_check_output_stride(hy_call *call, hy_operand output, int64_t stride);

/* Whether the view's first element lies at a multiple of 16 bytes. */
bool hy_view_aligned(const hy_call *call, hy_view view, size_t element_bytes);

/* Work */

/* Uninitialised device memory, until the end of the call. NULL on failure. */
hy_mem *hy_call_scratch(hy_call *call, size_t bytes);
/* The same, filled from host memory that is not needed after the return. */
hy_mem *hy_call_upload(hy_call *call, const void *host, size_t bytes);

/* Scratch memory that is given back before the call ends, for its next part to use. Giving back
 * accepts NULL. */
hy_mem *hy_call_borrow(hy_call *call, int64_t bytes);
void hy_call_give_back(hy_call *call, hy_mem *mem);

/* The group size for a kernel that works with any power of two: `preferred`, or less where the
 * device's limits demand it. On a CPU it is 1, so that a work-item walks contiguous memory. */
int hy_call_group_size(const hy_call *call, int preferred, size_t local_bytes_each);

/* For kernels that gain from large groups. NVIDIA's GPUs run any kernel in groups of 512; others
 * may allow a kernel less than they state. */
static inline int hy_large_group(const hy_call *call)
{
    return call->info->nvidia_arch ? 512 : 256;
}

/* The defines are formatted as by printf, and PRECISION is added to them. NULL on failure. */
hy_kernel *hy_call_kernel(hy_call *call, const hy_source *source, const char *name,
                          const char *defines, ...) HY_PRINTF(4);
/* The same, with GROUP added too; `defines` may be NULL. Halves *group until the kernel allows
 * groups of that size. */
hy_kernel *hy_call_group_kernel(hy_call *call, int *group, const hy_source *source,
                                const char *name, const char *defines, ...) HY_PRINTF(5);
/* Whether the driver allows this kernel only smaller groups. */
static inline bool hy_group_too_large(const hy_kernel *kernel, int group)
{
    return kernel && group > HY_MAX(hy_kernel_max_group_size(kernel), 1);
}
void hy_call_launch(hy_call *call, hy_kernel *kernel, hy_grid grid, const hy_arg *args, int count);

#define HY_CALL_LAUNCH(call, kernel, grid, ...)                                                    \
    hy_call_launch(call, kernel, grid, (const hy_arg[]){__VA_ARGS__},                              \
                   (int)(sizeof((const hy_arg[]){__VA_ARGS__}) / sizeof(hy_arg)))

#endif
