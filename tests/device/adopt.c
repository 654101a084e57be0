/* Working on a caller's contexts, queues and memory. */
#include "affine.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <dlfcn.h>

enum { N = 1 << 18 };

/* Steps through wrappers that each live for one call, as a BLAS routine's do. Returns the result.
 */
static uint32_t queue_steps(hy_device *dev, void *queue, void *memory, void **last_event)
{
    uint32_t expected = 0;

    for (int i = 0; i < 10; i++) {
        hy_stream *stream = NULL;
        hy_mem *x = NULL;

        HY_EXPECT_OK(hy_stream_adopt(dev, queue, &stream, &err));
        if (last_event)
            hy_stream_keep_opencl_events(stream);
        HY_EXPECT_OK(hy_mem_adopt(dev, memory, &x, &err));
        affine(stream, x, N, i == 0 ? 0 : 3, 1);
        affine(stream, x, N, 5, i);
        expected = 5 * (3 * expected + 1) + i;
        if (last_event && i == 9)
            HY_EXPECT_OK(hy_stream_opencl_event(stream, last_event, &err));
        HY_EXPECT_OK(hy_stream_status(stream, &err));
        hy_mem_free(x);
        hy_stream_destroy(stream);
    }
    return expected;
}

static void test_wrappers_own_nothing(void **state)
{
    const hy_test_device *t = *state;
    hy_uint_buffer x = {0}, view = {0};

    HY_EXPECT_OK(HY_ALLOC(t->dev, &x, N, &err));
    const uint32_t expected =
        queue_steps(t->dev, hy_stream_native(t->stream), hy_mem_native(x.mem), NULL);
    assert_int_equal(element(t->stream, x.mem, N - 1), expected);
    HY_EXPECT_ERROR(hy_mem_adopt(t->dev, NULL, &view.mem, &err), "null");
    HY_EXPECT_OK(hy_mem_adopt(t->dev, hy_mem_native(x.mem), &view.mem, &err));
    if (t->info->backend != HY_BACKEND_HOST)
        assert_int_equal(HY_LENGTH(&view), N);
    HY_FREE(&view);
    HY_FREE(&x);
}

static void check_out_of_order_queue(const hy_test_device *t)
{
    cl_device_id id = NULL;
    hy_device *dev = NULL;
    void *event = NULL;
    uint32_t got = 0;
    cl_ulong start = 0, end = 0;

    clGetCommandQueueInfo(hy_stream_native(t->stream), CL_QUEUE_DEVICE, sizeof(cl_device_id), &id,
                          NULL);
    cl_context context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(
        context, id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE, NULL);
    cl_mem x = clCreateBuffer(context, CL_MEM_READ_WRITE, N * sizeof got, NULL, NULL);

    HY_EXPECT_ERROR(hy_device_adopt_opencl_queue(NULL, &dev, &err), "queue is not valid");
    HY_EXPECT_OK(hy_device_adopt_opencl_queue(queue, &dev, &err));
    clReleaseContext(context);
    const uint32_t expected = queue_steps(dev, queue, x, &event);
    cl_event done = event;
    assert_int_equal(clEnqueueReadBuffer(queue, x, CL_TRUE, (N - 1) * sizeof got, sizeof got, &got,
                                         1, &done, NULL),
                     CL_SUCCESS);
    assert_int_equal(got, expected);
    clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    assert_true(end > start);

    clReleaseEvent(done);
    clReleaseMemObject(x);
    clReleaseCommandQueue(queue);
    hy_device_close(dev);
}

static void check_current_cuda_context(const hy_test_device *t)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY), *context = NULL;
    int (*context_of)(void *stream, void **context) = NULL;
    int (*set_current)(void *context) = NULL;
    hy_device *dev = NULL;
    hy_uint_buffer x = {0};

    *(void **)&context_of = dlsym(driver, "cuStreamGetCtx");
    *(void **)&set_current = dlsym(driver, "cuCtxSetCurrent");
    HY_EXPECT_OK(HY_ALLOC(t->dev, &x, N, &err));
    HY_EXPECT_ERROR(hy_device_adopt_cuda(NULL, &dev, &err), "no current CUDA context");
    assert_int_equal(context_of(hy_stream_native(t->stream), &context), 0);
    set_current(context);
    HY_EXPECT_OK(hy_device_adopt_cuda(NULL, &dev, &err));
    set_current(NULL);
    const uint32_t expected =
        queue_steps(dev, hy_stream_native(t->stream), hy_mem_native(x.mem), NULL);
    assert_int_equal(element(t->stream, x.mem, N - 1), expected);
    hy_device_close(dev);
    HY_FREE(&x);
}

static void test_a_callers_context(void **state)
{
    const hy_test_device *t = *state;
    void *event = NULL;

    if (t->info->backend == HY_BACKEND_OPENCL)
        check_out_of_order_queue(t);
    else
        HY_EXPECT_ERROR(hy_stream_opencl_event(t->stream, &event, &err), "only an OpenCL stream");
    if (t->info->backend == HY_BACKEND_CUDA)
        check_current_cuda_context(t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_wrappers_own_nothing),
        cmocka_unit_test(test_a_callers_context),
    };

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}
