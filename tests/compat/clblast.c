/* libclblast.so.1 through its C interface: status codes, events, and the cases CLBlast gets wrong.
 */
#include "opencl.h"
#include "testing.h"

#include <clblast_c.h>
#include <clblast_half.h>

#include <glob.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#define COL CLBlastLayoutColMajor
#define NO CLBlastTransposeNo

#define FLOATS(cl, ...)                                                                            \
    to_device(cl, (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}))

/* Compares a buffer's first floats exactly, and releases it. */
#define EXPECT_FLOATS(cl, mem, ...)                                                                \
    do {                                                                                           \
        const float want[] = {__VA_ARGS__};                                                        \
        float got[HY_COUNT(want)];                                                                 \
        from_device(cl, mem, got, sizeof got);                                                     \
        for (size_t at = 0; at < HY_COUNT(want); at++)                                             \
            HY_EXPECT_NEAR(#mem, got[at], want[at], 0);                                            \
    } while (0)

#define OK(call) assert_int_equal(call, CLBlastSuccess)

static int set_up(void **state)
{
    static opencl cl;

    cl = open_opencl(CL_QUEUE_PROFILING_ENABLE);
    *state = &cl;
    return 0;
}

static int tear_down(void **state)
{
    close_opencl(*state);
    return 0;
}

/* Faults are reported in CLBlast's order: each row mends the first fault of the row before. */
static void test_gemm_status_codes(void **state)
{
    opencl *cl = *state;
    cl_mem good = FLOATS(cl, 1, 2, 3, 4), small = FLOATS(cl, 1, 2, 3);
    const struct {
        CLBlastStatusCode status;
        size_t k;
        size_t ld[3];
        cl_mem mem[3];
    } cases[] = {
        {-1017, 0, {1, 1, 1}, {NULL, NULL, NULL}},
        {-1016, 2, {1, 1, 1}, {NULL, NULL, NULL}},
        {-1022, 2, {2, 1, 1}, {NULL, NULL, NULL}},
        {-1011, 2, {2, 1, 1}, {small, NULL, NULL}},
        {-1015, 2, {2, 1, 1}, {good, NULL, NULL}},
        {-1021, 2, {2, 2, 1}, {good, NULL, NULL}},
        {-1010, 2, {2, 2, 1}, {good, small, NULL}},
        {-1014, 2, {2, 2, 1}, {good, good, NULL}},
        {-1020, 2, {2, 2, 2}, {good, good, NULL}},
        {-1009, 2, {2, 2, 2}, {good, good, small}},
        {-1009, 2, {2, 2, SIZE_MAX}, {good, good, good}},
    };
    cl_command_queue no_queue = NULL;
    cl_event event = NULL;

    assert_int_equal(CLBlastSgemm(COL, NO, NO, 0, 0, 0, 1, NULL, 0, 0, NULL, 0, 0, 0, NULL, 0, 0,
                                  &no_queue, NULL),
                     -36);
    assert_int_equal(CLBlastSscal(1, 0, good, 0, 1, NULL, NULL), -36);
    for (size_t i = 0; i < HY_COUNT(cases); i++)
        assert_int_equal(CLBlastSgemm(COL, NO, NO, 2, 2, cases[i].k, 1, cases[i].mem[0], 0,
                                      cases[i].ld[0], cases[i].mem[1], 0, cases[i].ld[1], 0,
                                      cases[i].mem[2], 0, cases[i].ld[2], &cl->queue, &event),
                         cases[i].status);
    assert_null(event);
    EXPECT_FLOATS(cl, good, 1, 2, 3, 4);
    EXPECT_FLOATS(cl, small, 1, 2, 3);
}

static void test_other_status_codes(void **state)
{
    opencl *cl = *state;
    cl_command_queue *q = &cl->queue;
    cl_mem m = FLOATS(cl, 1, 2, 3, 4);

    assert_int_equal(CLBlastSaxpy(0, 1, m, 0, 1, m, 0, 1, q, NULL), -1017);
    assert_int_equal(CLBlastSaxpy(2, 1, m, 0, 0, m, 0, 0, q, NULL), -1013);
    assert_int_equal(CLBlastSaxpy(2, 1, m, 0, 1, m, 0, 0, q, NULL), -1012);
    assert_int_equal(CLBlastSaxpy(2, 1, NULL, 0, 1, m, 0, 1, q, NULL), -1019);
    assert_int_equal(CLBlastSaxpy(2, 1, m, 0, 1, NULL, 0, 1, q, NULL), -1018);
    assert_int_equal(CLBlastSaxpy(2, 1, m, 3, 1, m, 0, 1, q, NULL), -1008);
    assert_int_equal(CLBlastSaxpy(2, 1, m, 0, 1, m, 0, 4, q, NULL), -1007);
    assert_int_equal(CLBlastSaxpy(2, 1, m, (size_t)1 << 32, 1, m, 0, 1, q, NULL), -1008);
    assert_int_equal(CLBlastSaxpy(2, 1, m, SIZE_MAX, 1, m, 0, 1, q, NULL), -1008);
    assert_int_equal(CLBlastShad(2, 1, m, 0, 1, m, 0, 1, 0, m, 3, 1, q, NULL), -2036);
    assert_int_equal(CLBlastSdot(2, NULL, 0, m, 0, 1, m, 0, 1, q, NULL), -2043);
    assert_int_equal(CLBlastiSamax(2, m, 4, m, 0, 1, q, NULL), -2042);
    assert_int_equal(
        CLBlastStpmv(COL, CLBlastTriangleUpper, NO, CLBlastDiagonalUnit, 3, m, 0, m, 0, 1, q, NULL),
        -1011);
    assert_int_equal(
        CLBlastSgemv((CLBlastLayout)0, NO, 2, 2, 1, m, 0, 2, m, 0, 1, 0, m, 0, 1, q, NULL), -30);
    assert_int_equal(CLBlastSaxpyBatched(1, NULL, m, NULL, 1, m, NULL, 1, 0, q, NULL), -2049);
    assert_int_equal(CLBlastSgemmStridedBatched(COL, NO, NO, 1, 1, 1, 1, m, 0, 1, 1, m, 0, 1, 1, 0,
                                                m, 0, 1, 0, 2, q, NULL),
                     -1017);
    EXPECT_FLOATS(cl, m, 1, 2, 3, 4);
}

/* As in CLBlast, the offset is that of element 0, and the others lie before it. */
static void test_negative_increments(void **state)
{
    opencl *cl = *state;
    cl_command_queue *q = &cl->queue;
    cl_mem x = FLOATS(cl, 1, 2, 3, 4), y = FLOATS(cl, 0, 0, 0, 0), a = FLOATS(cl, 1, 0, 1, 1);

    assert_int_equal(CLBlastScopy(4, x, 2, (size_t)-1, y, 0, 1, q, NULL),
                     CLBlastInsufficientMemoryX);
    OK(CLBlastScopy(4, x, 3, (size_t)-1, y, 0, 1, q, NULL));
    OK(CLBlastSaxpyBatched(2, (const float[]){10, 100}, x, (const size_t[]){1, 3}, (size_t)-1, y,
                           (const size_t[]){0, 2}, 1, 2, q, NULL));
    EXPECT_FLOATS(cl, y, 24, 13, 402, 301);
    OK(CLBlastStrmv(COL, CLBlastTriangleUpper, NO, CLBlastDiagonalNonUnit, 2, a, 0, 2, x, 3,
                    (size_t)-2, q, NULL));
    EXPECT_FLOATS(cl, x, 1, 2, 3, 6);
    clReleaseMemObject(a);
}

static void test_overlapping_sub_buffers(void **state)
{
    static const float zeros[4096];
    const cl_buffer_region second_half = {sizeof zeros / 2, sizeof zeros / 2};
    opencl *cl = *state;
    cl_mem whole = to_device(cl, zeros, sizeof zeros);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &second_half, NULL);

    assert_int_equal(CLBlastScopy(8, whole, 2041, 1, part, 0, 1, &cl->queue, NULL),
                     CLBlastInvalidVectorY);
    OK(CLBlastScopy(8, whole, 2040, 1, part, 0, 1, &cl->queue, NULL));
    OK(clFinish(cl->queue));
    clReleaseMemObject(part);
    clReleaseMemObject(whole);
}

static void test_zero_scalars_hide_nan(void **state)
{
    opencl *cl = *state;
    cl_command_queue *q = &cl->queue;
    cl_mem a = FLOATS(cl, 1, 2, 3, 4), nan = FLOATS(cl, NAN, NAN, NAN, NAN);
    cl_mem y = FLOATS(cl, NAN, NAN, NAN, NAN, NAN, NAN, 5, 6, 7, 8);

    OK(CLBlastSgemv(COL, NO, 2, 2, 1, a, 0, 2, a, 0, 1, 0, y, 0, 1, q, NULL));
    OK(CLBlastShad(2, 1, a, 0, 1, a, 2, 1, 0, y, 2, 1, q, NULL));
    OK(CLBlastSgemm(COL, NO, NO, 2, 1, 2, 1, a, 0, 2, a, 2, 2, 0, y, 4, 2, q, NULL));
    OK(CLBlastSgemv(COL, NO, 2, 2, 0, nan, 0, 2, nan, 0, 1, 2, y, 6, 1, q, NULL));
    OK(CLBlastSgemm(COL, NO, NO, 2, 1, 2, 0, nan, 0, 2, nan, 0, 2, 2, y, 8, 2, q, NULL));
    EXPECT_FLOATS(cl, y, 7, 10, 3, 8, 15, 22, 10, 12, 14, 16);
    clReleaseMemObject(a);
    clReleaseMemObject(nan);
}

static void test_reductions(void **state)
{
    opencl *cl = *state;
    cl_mem large = FLOATS(cl, 0x3p66F, 0x4p66F, 0), ties = FLOATS(cl, 1, 5, 5, 1);
    uint32_t index[6] = {9, 9, 9, 9, 9, 9};
    float rising[27];

    for (int i = 0; i < 27; i++)
        rising[i] = (float)i;
    cl_mem x = to_device(cl, rising, sizeof rising), out = to_device(cl, index, sizeof index);

    OK(CLBlastSnrm2(2, large, 2, large, 0, 1, &cl->queue, NULL));
    EXPECT_FLOATS(cl, large, 0x3p66F, 0x4p66F, 0x5p66F);
    OK(CLBlastiSamax(4, out, 0, ties, 0, 1, &cl->queue, NULL));
    OK(CLBlastiSamax(14, out, 1, x, 0, 2, &cl->queue, NULL));
    OK(CLBlastiSamin(3, out, 2, ties, 1, 1, &cl->queue, NULL));
    OK(CLBlastiSmax(27, out, 3, x, 0, 1, &cl->queue, NULL));
    OK(CLBlastiSmin(4, out, 4, ties, 0, 1, &cl->queue, NULL));
    from_device(cl, out, index, sizeof index);
    assert_memory_equal(index, ((uint32_t[]){1, 13, 2, 26, 0, 9}), sizeof index);
    clReleaseMemObject(x);
    clReleaseMemObject(ties);
}

static void test_trmv_in_a_tight_buffer(void **state)
{
    opencl *cl = *state;
    cl_mem a = FLOATS(cl, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1),
           x = FLOATS(cl, 1, 9, 2, 9, 3, 9, 4);

    OK(CLBlastStrmv(COL, CLBlastTriangleLower, NO, CLBlastDiagonalNonUnit, 4, a, 0, 4, x, 0, 2,
                    &cl->queue, NULL));
    EXPECT_FLOATS(cl, x, 1, 9, 3, 9, 6, 9, 10);
    clReleaseMemObject(a);
}

/* A sum in half precision would lose both ones. */
static void test_half_sums_in_float(void **state)
{
    opencl *cl = *state;
    half x[] = {FloatToHalf(2048), FloatToHalf(1), FloatToHalf(1), 0};
    cl_mem mem = to_device(cl, x, sizeof x);

    OK(CLBlastHsum(3, mem, 3, mem, 0, 1, &cl->queue, NULL));
    OK(CLBlastHscal(1, FloatToHalf(-0.5F), mem, 3, 1, &cl->queue, NULL));
    from_device(cl, mem, x, sizeof x);
    HY_EXPECT_NEAR("sum", HalfToFloat(x[3]), -1025, 0);
}

/* Only a few pages of the 4.3 GB are touched. A's columns are (1, 2) and (3, 4); the second, and
 * all that the calls write, lie past element 2^31. */
static void test_offsets_past_31_bits(void **state)
{
    static const float want[] = {3, 4, 6, 8, 30, 44, 15, 22, 6, 8, 4, 16, 25};
    opencl *cl = *state;
    cl_command_queue *q = &cl->queue;
    const size_t far = ((size_t)1 << 31) + 8;
    const half one = FloatToHalf(1), two = FloatToHalf(2);
    const half columns[2][2] = {{one, two}, {FloatToHalf(3), FloatToHalf(4)}};
    half got[HY_COUNT(want)];
    cl_mem m = clCreateBuffer(cl->context, 0, far * sizeof(half) + sizeof got, NULL, NULL);

    if (!m)
        skip();
    for (size_t j = 0; j < 2; j++)
        OK(clEnqueueWriteBuffer(*q, m, CL_TRUE, j * far * sizeof(half), sizeof columns[j],
                                columns[j], 0, NULL, NULL));
    OK(CLBlastHcopy(2, m, far, 1, m, far + 2, 1, q, NULL));
    OK(CLBlastHscal(2, two, m, far + 2, 1, q, NULL));
    OK(CLBlastHgemv(COL, NO, 2, 2, one, m, 0, far, m, far + 2, 1, 0, m, far + 4, 1, q, NULL));
    OK(CLBlastHgemm(COL, NO, NO, 2, 1, 2, one, m, 0, far, m, far, 2, 0, m, far + 6, 2, q, NULL));
    OK(CLBlastHomatcopy(COL, NO, 2, 1, two, m, far, 2, m, far + 8, 2, q, NULL));
    OK(CLBlastHhad(2, one, m, 1, far, m, 1, far, 0, m, far + 10, 1, q, NULL));
    OK(CLBlastHdot(2, m, far + 12, m, far, 1, m, far, 1, q, NULL));
    OK(clEnqueueReadBuffer(*q, m, CL_TRUE, far * sizeof(half), sizeof got, got, 0, NULL, NULL));
    for (size_t i = 0; i < HY_COUNT(want); i++)
        HY_EXPECT_NEAR("element", HalfToFloat(got[i]), want[i], 0);
    clReleaseMemObject(m);
}

static void test_half_conversions(void **state)
{
    (void)state;
    for (half h = 0; h < 0x7c00; h++) {
        const float value =
            h < 0x400 ? ldexpf(h, -24) : ldexpf((float)(0x400 + h % 0x400), h / 0x400 - 25);
        const float middle = value + ldexpf(1, HY_MAX(h / 0x400, 1) - 26);

        assert_true(HalfToFloat(h) == value && HalfToFloat(h | 0x8000) == -value);
        assert_int_equal(FloatToHalf(-value), h | 0x8000);
        assert_int_equal(FloatToHalf(nextafterf(middle, 0)), h);
        assert_int_equal(FloatToHalf(middle), h + h % 2);
        assert_int_equal(FloatToHalf(nextafterf(middle, INFINITY)), h + 1);
    }
    assert_true(isinf(HalfToFloat(FloatToHalf(1e10F))) && isnan(HalfToFloat(FloatToHalf(NAN))));
}

static void test_memory_of_the_caller(void **state)
{
    opencl *cl = *state;
    _Alignas(16) float host[9] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    cl_mem x = clCreateBuffer(cl->context, CL_MEM_USE_HOST_PTR, 8 * sizeof *host, host + 1, NULL);

    OK(CLBlastSscal(8, 2, x, 0, 1, &cl->queue, NULL));
    EXPECT_FLOATS(cl, x, 2, 4, 6, 8, 10, 12, 14, 16);
}

static void test_events(void **state)
{
    opencl *cl = *state;
    cl_mem x = FLOATS(cl, 1, 2);
    cl_event events[2] = {NULL, NULL};
    cl_command_type type = 0;

    OK(CLBlastSaxpy(1, 1, x, 0, 1, x, 1, 1, &cl->queue, &events[0]));
    OK(CLBlastSaxpy(1, 0, x, 0, 1, x, 1, 1, &cl->queue, &events[1])); /* Launches nothing. */
    OK(clWaitForEvents(2, events));
    OK(clGetEventInfo(events[0], CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    assert_int_equal(type, CL_COMMAND_NDRANGE_KERNEL);
    OK(clReleaseEvent(events[0]));
    OK(clReleaseEvent(events[1]));
    EXPECT_FLOATS(cl, x, 1, 3);
}

enum { LENGTH = 40000, ROUNDS = 25 };

/* Queues dependent calls of one and two kernels: x = 1, then x += 1 and sums[round] = x . ones.
 * Returns how many sums are wrong, as cmocka's assertions may not be used from other threads. */
static int wrong_sums(opencl *cl, cl_event gate)
{
    static _Thread_local float host[LENGTH];
    int wrong = 0;

    for (int i = 0; i < LENGTH; i++)
        host[i] = 1;
    cl_mem ones = to_device(cl, host, sizeof host), x = to_device(cl, host, sizeof host),
           sums = to_device(cl, host, sizeof host);

    if (gate)
        require_opencl(clEnqueueBarrierWithWaitList(cl->queue, 1, &gate, NULL));
    for (size_t round = 0; round < ROUNDS; round++) {
        wrong += CLBlastSaxpyBatched(LENGTH, (float[]){1}, ones, (size_t[]){0}, 1, x, (size_t[]){0},
                                     1, 1, &cl->queue, NULL) != CLBlastSuccess;
        wrong += CLBlastSdot(LENGTH, sums, round, x, 0, 1, ones, 0, 1, &cl->queue, NULL) !=
                 CLBlastSuccess;
    }
    if (gate)
        require_opencl(clSetUserEventStatus(gate, CL_COMPLETE));
    from_device(cl, sums, host, sizeof host);
    for (int round = 0; round < ROUNDS; round++)
        wrong += host[round] != (float)LENGTH * (float)(round + 2);
    clReleaseMemObject(ones);
    clReleaseMemObject(x);
    return wrong;
}

/* The queue is held shut until all calls have returned, so a call that waited would hang. */
static void test_out_of_order_queue_without_blocking(void **state)
{
    opencl cl = *(opencl *)*state;

    assert_int_equal(wrong_sums(&cl, NULL), 0);
    cl.queue =
        clCreateCommandQueue(cl.context, cl.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    assert_non_null(cl.queue);
    cl_event gate = clCreateUserEvent(cl.context, NULL);

    assert_int_equal(wrong_sums(&cl, gate), 0);
    clReleaseEvent(gate);
    clReleaseCommandQueue(cl.queue);
}

static double mapped_bytes(void)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char line[128] = "";

    assert_non_null(file);
    assert_non_null(fgets(line, sizeof line, file));
    (void)fclose(file);
    return strtod(line, NULL) * (double)sysconf(_SC_PAGESIZE);
}

/* TBMV works in place, through a temporary vector. On a CPU, that shows in the process's size. */
static void test_queued_calls_share_temporary_memory(void **state)
{
    enum { N = 1 << 20, CALLS = 32 };
    static float zeros[N];
    opencl *cl = *state;
    cl_device_type type = 0;
    double before = 0;

    OK(clGetDeviceInfo(cl->device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    if (!(type & CL_DEVICE_TYPE_CPU))
        skip();
    cl_mem a = to_device(cl, zeros, sizeof zeros), x = to_device(cl, zeros, sizeof zeros);
    cl_event gate = clCreateUserEvent(cl->context, NULL);

    OK(clEnqueueBarrierWithWaitList(cl->queue, 1, &gate, NULL));
    for (int i = 0; i < CALLS; i++) {
        OK(CLBlastStbmv(COL, CLBlastTriangleLower, NO, CLBlastDiagonalNonUnit, N, 0, a, 0, 1, x, 0,
                        1, &cl->queue, NULL));
        before = i == 0 ? mapped_bytes() : before;
    }
    const double growth = mapped_bytes() - before;

    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_FLOATS(cl, x, 0);
    clReleaseMemObject(a);
    clReleaseEvent(gate);
    HY_EXPECT_NEAR("growth in vectors", growth / sizeof zeros, 0, CALLS / 4.0);
}

typedef struct {
    pthread_t thread;
    opencl cl;
    int wrong;
} worker;

static void *work(void *argument)
{
    worker *w = argument;

    w->wrong = wrong_sums(&w->cl, NULL);
    return NULL;
}

/* Two threads share a queue, one has its own, and one has its own context. */
static void test_threads(void **state)
{
    const opencl *cl = *state;
    worker workers[4] = {{.cl = *cl}, {.cl = *cl}, {.cl = *cl}, {.cl = open_opencl(0)}};

    workers[2].cl.queue = clCreateCommandQueue(cl->context, cl->device, 0, NULL);
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    OK(CLBlastClearCache());
    for (int i = 0; i < 4; i++) {
        pthread_join(workers[i].thread, NULL);
        assert_int_equal(workers[i].wrong, 0);
    }
    clReleaseCommandQueue(workers[2].cl.queue);
    close_opencl(&workers[3].cl);
}

static cl_uint references_to(cl_context context)
{
    cl_uint count = 0;

    OK(clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

static void scale_in(opencl *cl)
{
    cl_mem x = FLOATS(cl, 1, 2);

    OK(CLBlastSscal(2, 3, x, 0, 1, &cl->queue, NULL));
    EXPECT_FLOATS(cl, x, 3, 6);
}

/* From OpenCL 3.0. */
cl_int clSetContextDestructorCallback(cl_context context, void (*notify)(cl_context, void *),
                                      void *data);

static void note_destruction(cl_context context, void *flag)
{
    (void)context;
    *(atomic_bool *)flag = true;
}

static void meet_new_context(void)
{
    opencl next = open_opencl(0);

    scale_in(&next);
    close_opencl(&next);
}

static void test_contexts_come_and_go(void **state)
{
    static atomic_bool destroyed;
    opencl first = open_opencl(0);
    const cl_uint unused = references_to(first.context);

    OK(clSetContextDestructorCallback(first.context, note_destruction, &destroyed));
    scale_in(&first);
    usleep(100000); /* A driver may release a finished command in a thread of its own. */

    const cl_uint used = references_to(first.context);

    /* A context that the caller still holds keeps its programs, each of which PoCL counts. */
    meet_new_context();
    assert_true(used > unused);
    assert_int_equal(references_to(first.context), used);
    close_opencl(&first);
    assert_false(destroyed);
    meet_new_context();
    for (int i = 0; i < 100 && !destroyed; i++)
        usleep(10000);
    assert_true(destroyed);

    opencl kept = open_opencl(0);

    scale_in(&kept);
    usleep(100000);
    OK(CLBlastClearCache());
    assert_int_equal(references_to(kept.context), unused);
    close_opencl(&kept);
    scale_in(*state); /* The process now exits with a context in the cache. */
}

/* Multiplies with nothing in memory. Returns the inode of the one kernel in the cache on disk,
 * whose other files are short notes on the device. */
static ino_t multiply_afresh(opencl *cl, const char *pattern, glob_t *files)
{
    cl_mem m = FLOATS(cl, 2, 3, 0);
    struct stat status;
    ino_t kernel = 0;

    OK(CLBlastClearCache());
    OK(CLBlastSgemm(COL, NO, NO, 1, 1, 1, 1, m, 0, 1, m, 1, 1, 0, m, 2, 1, &cl->queue, NULL));
    EXPECT_FLOATS(cl, m, 2, 3, 6);
    globfree(files);
    assert_int_equal(glob(pattern, 0, NULL, files), 0);
    for (size_t i = 0; i < files->gl_pathc; i++) {
        assert_int_equal(stat(files->gl_pathv[i], &status), 0);
        if (status.st_size > 1000) {
            assert_int_equal(kernel, 0);
            kernel = status.st_ino;
        }
    }
    assert_int_not_equal(kernel, 0);
    return kernel;
}

/* A second compile would replace the file. */
static void test_first_gemm_compiles_one_kernel_once(void **state)
{
    char folder[] = "/tmp/halyard-clblast-XXXXXX", pattern[sizeof folder + 2];
    glob_t files = {0};

    assert_non_null(mkdtemp(folder));
    (void)snprintf(pattern, sizeof pattern, "%s/*", folder);
    setenv("HALYARD_CACHE_DIR", folder, 1);

    const ino_t cold = multiply_afresh(*state, pattern, &files);

    assert_int_equal(multiply_afresh(*state, pattern, &files), cold);
    OK(CLBlastClearCache());
    unsetenv("HALYARD_CACHE_DIR");
    for (size_t i = 0; i < files.gl_pathc; i++)
        assert_int_equal(unlink(files.gl_pathv[i]), 0);
    assert_int_equal(rmdir(folder), 0);
    globfree(&files);
}

static void test_override_parameters(void **state)
{
    const opencl *cl = *state;
    const char *names[] = {"WGS2", "OTHER", "WGS1"};
    const size_t values[] = {32, 1, 64};

    OK(CLBlastOverrideParameters(cl->device, "Xdot", CLBlastPrecisionSingle, 3, names, values));
    assert_int_equal(
        CLBlastOverrideParameters(cl->device, "Xdot", CLBlastPrecisionSingle, 2, names, values),
        CLBlastMissingOverrideParameter);
    assert_int_equal(
        CLBlastOverrideParameters(cl->device, "Xnothing", CLBlastPrecisionSingle, 3, names, values),
        CLBlastDatabaseError);
}

static void test_fill_cache(void **state)
{
    const opencl *cl = *state;

    assert_int_equal(CLBlastFillCache(NULL), CL_INVALID_DEVICE);
    if (hy_test_full())
        OK(CLBlastFillCache(cl->device));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_gemm_status_codes),
        cmocka_unit_test(test_other_status_codes),
        cmocka_unit_test(test_negative_increments),
        cmocka_unit_test(test_overlapping_sub_buffers),
        cmocka_unit_test(test_zero_scalars_hide_nan),
        cmocka_unit_test(test_reductions),
        cmocka_unit_test(test_trmv_in_a_tight_buffer),
        cmocka_unit_test(test_half_sums_in_float),
        cmocka_unit_test(test_offsets_past_31_bits),
        cmocka_unit_test(test_half_conversions),
        cmocka_unit_test(test_memory_of_the_caller),
        cmocka_unit_test(test_events),
        cmocka_unit_test(test_out_of_order_queue_without_blocking),
        cmocka_unit_test(test_queued_calls_share_temporary_memory),
        cmocka_unit_test(test_threads),
        cmocka_unit_test(test_override_parameters),
        cmocka_unit_test(test_fill_cache),
        cmocka_unit_test(test_first_gemm_compiles_one_kernel_once),
        cmocka_unit_test(test_contexts_come_and_go),
    };

    return cmocka_run_group_tests(tests, set_up, tear_down) != 0;
}
