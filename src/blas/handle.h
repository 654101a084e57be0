/* What a BLAS handle holds. */
#ifndef HY_BLAS_HANDLE_H
#define HY_BLAS_HANDLE_H

#include "device/device.h"

#include <halyard/blas.h>

#include <pthread.h>

/* What the handles on one device share. Many threads may use it. */
typedef struct {
    hy_device *dev;
    hy_device_info info;  /* Routines choose kernels by this copy. */
    pthread_mutex_t lock; /* Guards `tuning`. */
    void *tuning;         /* Made on first use; released with free(). */
} hy_blas_device;

/* Which argument a call refused, and why. Images and kernels count as A and B, their result as C.
 */
typedef enum {
    HY_OPERAND_A,
    HY_OPERAND_B,
    HY_OPERAND_C,
    HY_OPERAND_X,
    HY_OPERAND_Y,
    HY_OPERAND_Z,
    HY_OPERAND_SCALAR
} hy_operand;

typedef enum {
    HY_FAULT_NONE,
    HY_FAULT_FLAG,      /* An enumeration's value, or a missing host array. */
    HY_FAULT_PRECISION, /* The device lacks it. */
    HY_FAULT_DIMENSION,
    HY_FAULT_STEP,   /* The operand's increment or leading dimension. */
    HY_FAULT_MEMORY, /* The operand is not device memory. */
    HY_FAULT_EXTENT, /* The operand does not fit in its memory. */
    HY_FAULT_OVERLAP /* The operand is written, and shares elements with another. */
} hy_fault;

struct hy_blas {
    hy_blas_device *device;
    hy_stream *stream;
    hy_fault fault; /* Of the latest call. */
    hy_operand faulty_operand;
    /* CLBlast's rule for a negative increment: the offset is that of element 0, not the lowest. */
    bool vectors_start_at_offset;
    /* A handle from the public functions owns its device, and wraps `queue` anew after a failure,
     * so that none outlasts a call. It does so for each OpenCL call, which then follows all earlier
     * work on an out-of-order queue. */
    bool is_public;
    void *queue;
    /* The latest element-wise kernel. Finding it again by name would add a tenth to a short call.
     */
    struct {
        hy_kernel *kernel;
        hy_precision precision;
        int op, group;
    } map;
};

/* Within Halyard, a handle is put together from parts that outlive it:
 *     hy_blas_device_init(&device, dev);
 *     hy_blas blas = {.device = &device, .stream = stream};
 */
void hy_blas_device_init(hy_blas_device *device, hy_device *dev);
/* Leaves device->dev open. */
void hy_blas_device_release(hy_blas_device *device);

#endif
