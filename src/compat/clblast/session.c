#include "compat/clblast/session.h"

#include "blas/call.h"
#include "compat/clblast/contexts.h"

#include <clblast_half.h>

#include <stdio.h>

bool hy_clblast_begin(hy_clblast_session *session, const cl_command_queue *queue, cl_event *event,
                      hy_precision precision, CLBlastStatusCode refusal)
{
    hy_blas *blas = &session->blas;
    cl_context context;
    cl_device_id device;

    *session = (hy_clblast_session){.blas.vectors_start_at_offset = true,
                                    .event = event,
                                    .refusal = CLBlastInvalidCommandQueue};
    if (!queue || !*queue ||
        clGetCommandQueueInfo(*queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL) !=
            CL_SUCCESS ||
        clGetCommandQueueInfo(*queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL) !=
            CL_SUCCESS)
        return false;
    session->refusal = CLBlastSuccess;
    session->result = hy_contexts_acquire(context, device, &blas->device, &session->error);
    if (session->result != HY_OK)
        return false;
    session->refusal = hy_is_double(precision) && !blas->device->info.has_double
                           ? CLBlastNoDoublePrecision
                           : refusal;
    if (session->refusal != CLBlastSuccess)
        return false;
    session->result = hy_stream_adopt(blas->device->dev, *queue, &blas->stream, &session->error);
    if (session->result == HY_OK && event)
        hy_stream_keep_opencl_events(blas->stream);
    return session->result == HY_OK;
}

static CLBlastStatusCode status_of_fault(const hy_blas *blas)
{
    static const struct {
        CLBlastStatusCode step, memory, extent;
    } codes[] = {
        [HY_OPERAND_A] = {CLBlastInvalidLeadDimA, CLBlastInvalidMatrixA,
                          CLBlastInsufficientMemoryA},
        [HY_OPERAND_B] = {CLBlastInvalidLeadDimB, CLBlastInvalidMatrixB,
                          CLBlastInsufficientMemoryB},
        [HY_OPERAND_C] = {CLBlastInvalidLeadDimC, CLBlastInvalidMatrixC,
                          CLBlastInsufficientMemoryC},
        [HY_OPERAND_X] = {CLBlastInvalidIncrementX, CLBlastInvalidVectorX,
                          CLBlastInsufficientMemoryX},
        [HY_OPERAND_Y] = {CLBlastInvalidIncrementY, CLBlastInvalidVectorY,
                          CLBlastInsufficientMemoryY},
        [HY_OPERAND_Z] = {CLBlastInvalidIncrementZ, CLBlastInvalidVectorZ,
                          CLBlastInsufficientMemoryZ},
        [HY_OPERAND_SCALAR] = {CLBlastInvalidValue, CLBlastInvalidVectorScalar,
                               CLBlastInsufficientMemoryScalar},
    };

    switch (blas->fault) {
    case HY_FAULT_DIMENSION:
        return CLBlastInvalidDimension;
    case HY_FAULT_STEP:
        return codes[blas->faulty_operand].step;
    case HY_FAULT_MEMORY:
    case HY_FAULT_OVERLAP:
        return codes[blas->faulty_operand].memory;
    case HY_FAULT_EXTENT:
        return codes[blas->faulty_operand].extent;
    default:
        return CLBlastInvalidValue;
    }
}

static CLBlastStatusCode status_of(const hy_clblast_session *session)
{
    if (session->refusal != CLBlastSuccess || session->result == HY_OK)
        return session->refusal;
    if (session->blas.fault != HY_FAULT_NONE)
        return status_of_fault(&session->blas);
    /* No status says what went wrong, so, like CLBlast, we print it. */
    (void)fprintf(stderr, "libclblast (Halyard): %s\n", session->error.message);
    return session->result == HY_NO_MEMORY ? CLBlastTempBufferAllocFailure : CLBlastUnknownError;
}

CLBlastStatusCode hy_clblast_end(hy_clblast_session *session)
{
    if (session->event && session->refusal == CLBlastSuccess && session->result == HY_OK) {
        void *last = NULL;

        session->result = hy_stream_opencl_event(session->blas.stream, &last, &session->error);
        *session->event = last;
    }
    hy_stream_destroy(session->blas.stream);
    if (session->blas.device)
        hy_contexts_release(session->blas.device);
    for (int i = 0; i < session->scalar_arrays; i++)
        free(session->scalars[i]);
    return status_of(session);
}

hy_scalar hy_clblast_scalar(hy_precision precision, const void *array, size_t i)
{
    const float *floats = array;
    const double *doubles = array;

    switch (precision) {
    case HY_HALF:
        return (hy_scalar){HalfToFloat(((const half *)array)[i]), 0};
    case HY_SINGLE:
        return (hy_scalar){floats[i], 0};
    case HY_DOUBLE:
        return (hy_scalar){doubles[i], 0};
    case HY_COMPLEX_SINGLE:
        return (hy_scalar){floats[2 * i], floats[2 * i + 1]};
    default:
        return (hy_scalar){doubles[2 * i], doubles[2 * i + 1]};
    }
}

const hy_scalar *hy_clblast_scalars(hy_clblast_session *session, hy_precision precision,
                                    const void *array, size_t count)
{
    hy_scalar *scalars = NULL;

    if (!array)
        return NULL;
    if (HY_NEW(&scalars, count, NULL) != HY_OK) {
        session->refusal = CLBlastOpenCLOutOfHostMemory;
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        scalars[i] = hy_clblast_scalar(precision, array, i);
    session->scalars[session->scalar_arrays++] = scalars;
    return scalars;
}
