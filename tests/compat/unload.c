/* A program may dlclose the libraries at any time. */
#include "opencl.h"
#include "testing.h"

#include <clblast_c.h>
#include <dlfcn.h>

/* A batch's scalars are uploaded from a copy, which a callback frees when the queue gets there. */
static void test_unload_with_work_queued(void **state)
{
    opencl cl = open_opencl(0);
    void *library = dlopen(CLBLAST, RTLD_NOW);
    __typeof__(CLBlastSaxpyBatched) *axpy = dlsym(library, "CLBlastSaxpyBatched");
    cl_mem x = to_device(&cl, (const float[]){1, 2, 10, 20}, 4 * sizeof(float));
    cl_event gate = clCreateUserEvent(cl.context, NULL);
    float got[4];

    (void)state;
    require_opencl(clEnqueueBarrierWithWaitList(cl.queue, 1, &gate, NULL));
    require_opencl(axpy(1, (const float[]){3, 4}, x, (const size_t[]){0, 1}, 1, x,
                        (const size_t[]){2, 3}, 1, 2, &cl.queue, NULL));
    assert_int_equal(dlclose(library), 0);
    require_opencl(clSetUserEventStatus(gate, CL_COMPLETE));
    from_device(&cl, x, got, sizeof got);
    assert_memory_equal(got, ((const float[]){1, 2, 13, 28}), sizeof got);
    clReleaseEvent(gate);
    close_opencl(&cl);
}

static void test_code_stays_mapped(void **state)
{
    const char *const paths[] = {CLBLAST, HALYARD, CBLAS};

    (void)state;
    for (size_t i = 0; i < HY_COUNT(paths); i++) {
        void *library = dlopen(paths[i], RTLD_NOW);

        assert_non_null(library);
        assert_int_equal(dlclose(library), 0);
        assert_non_null(dlopen(paths[i], RTLD_NOW | RTLD_NOLOAD));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_unload_with_work_queued),
        cmocka_unit_test(test_code_stays_mapped),
    };

    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
