/* CLBlastClearCache and CLBlastFillCache. */
#include "blas/call.h"
#include "compat/clblast/contexts.h"
#include "compat/clblast/session.h"

enum { N = 64 };

CLBlastStatusCode CLBlastClearCache(void)
{
    hy_contexts_clear();
    return CLBlastSuccess;
}

/* Kernels are compiled as calls need them, so this makes the commonest calls. */
static hy_status rehearse(hy_blas *blas, hy_precision precision, cl_mem zeros, hy_error *err)
{
    const hy_scalar one = {1, 0};
    const hy_matrix a = {zeros, 0, N}, c = {zeros, (int64_t)N * N, N};
    const hy_vector x = {zeros, 0, 1}, y = {zeros, c.offset, 1};
    const hy_array result = {zeros, c.offset + N};

    HY_TRY(hy_blas_scal(blas, precision, N, one, y, err));
    HY_TRY(hy_blas_copy(blas, precision, N, x, y, err));
    HY_TRY(hy_blas_axpy(blas, precision, N, one, x, y, err));
    HY_TRY(hy_blas_dot(blas, precision, N, x, y, result, err));
    HY_TRY(hy_blas_nrm2(blas, precision, N, x, result, err));
    HY_TRY(hy_blas_gemv(blas, precision, HY_COL_MAJOR, HY_NO_TRANS, N, N, one, a, x, one, y, err));
    HY_TRY(hy_blas_gemv(blas, precision, HY_COL_MAJOR, HY_TRANS, N, N, one, a, x, one, y, err));
    HY_TRY(hy_blas_gemm(blas, precision, HY_COL_MAJOR, HY_NO_TRANS, HY_NO_TRANS, N, N, N, one, a, a,
                        one, c, err));
    return hy_stream_wait(blas->stream, err);
}

static CLBlastStatusCode fill(cl_command_queue queue, cl_mem zeros)
{
    static const hy_precision precisions[] = {HY_HALF, HY_SINGLE, HY_DOUBLE, HY_COMPLEX_SINGLE,
                                              HY_COMPLEX_DOUBLE};

    for (size_t i = 0; i < HY_COUNT(precisions); i++) {
        hy_clblast_session session;

        if (hy_clblast_begin(&session, &queue, NULL, precisions[i], CLBlastSuccess))
            session.result = rehearse(&session.blas, precisions[i], zeros, &session.error);
        const CLBlastStatusCode status = hy_clblast_end(&session);
        if (status != CLBlastSuccess && status != CLBlastNoDoublePrecision)
            return status;
    }
    return CLBlastSuccess;
}

CLBlastStatusCode CLBlastFillCache(cl_device_id device)
{
    static cl_double2 zeros[2 * N * N]; /* Never written. */
    cl_int status = CL_INVALID_DEVICE;
    cl_context context = device ? clCreateContext(NULL, 1, &device, NULL, NULL, &status) : NULL;
    cl_command_queue queue = context ? clCreateCommandQueue(context, device, 0, &status) : NULL;
    cl_mem memory =
        queue ? clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, &status) : NULL;

    if (memory) {
        status = fill(queue, memory);
        clReleaseMemObject(memory);
    }
    if (queue)
        clReleaseCommandQueue(queue);
    if (context)
        clReleaseContext(context);
    return (CLBlastStatusCode)status;
}
