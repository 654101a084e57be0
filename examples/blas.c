/* Multiplies two matrices with Halyard's BLAS, on the first OpenCL device.
 *
 *     cc blas.c -lhalyard -lOpenCL
 */
#define CL_TARGET_OPENCL_VERSION 120

#include <halyard/blas.h>

#include <CL/cl.h>
#include <stdio.h>

int main(void)
{
    float a[2][3] = {{1, 2, 3}, {4, 5, 6}}, b[3][2] = {{1, 0}, {0, 1}, {1, 1}}, c[2][2];
    cl_platform_id platform;
    cl_device_id device;

    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) {
        (void)fprintf(stderr, "no OpenCL device\n");
        return 1;
    }
    /* Halyard refuses a queue or a buffer that could not be made, so these need no checks. */
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    const hy_matrix on_a = {clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof a, a, NULL), 0, 3};
    const hy_matrix on_b = {clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof b, b, NULL), 0, 2};
    const hy_matrix on_c = {clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof c, NULL, NULL), 0, 2};
    const hy_scalar one = {1, 0}, zero = {0, 0};
    hy_blas *blas = NULL;
    hy_error err = {.message = "cannot read the result"};

    const int done = hy_blas_create_opencl(queue, &blas, &err) == HY_OK &&
                     hy_blas_gemm(blas, HY_SINGLE, HY_ROW_MAJOR, HY_NO_TRANS, HY_NO_TRANS, 2, 2, 3,
                                  one, on_a, on_b, zero, on_c, &err) == HY_OK &&
                     clEnqueueReadBuffer(queue, on_c.memory, CL_TRUE, 0, sizeof c, c, 0, NULL,
                                         NULL) == CL_SUCCESS;

    if (done)
        printf("%g %g\n%g %g\n", c[0][0], c[0][1], c[1][0], c[1][1]);
    else
        (void)fprintf(stderr, "%s\n", err.message);
    hy_blas_destroy(blas);
    clReleaseMemObject(on_a.memory);
    clReleaseMemObject(on_b.memory);
    clReleaseMemObject(on_c.memory);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return !done;
}
