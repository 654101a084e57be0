/* Launching affine.cl. */
#ifndef HY_TESTS_AFFINE_H
#define HY_TESTS_AFFINE_H

#include "each_device.h"

HY_SOURCE(affine);

static inline hy_kernel *affine_kernel(hy_device *dev)
{
    hy_kernel *kernel = NULL;

    HY_EXPECT_OK(hy_kernel_get(dev, &hy_source_affine, "affine", NULL, &kernel, &err));
    return kernel;
}

static inline void affine(hy_stream *stream, const hy_mem *x, int n, int a, int b)
{
    hy_device *dev = hy_stream_device(stream);

    HY_LAUNCH(stream, affine_kernel(dev), hy_grid_for(dev, (size_t)n, 64), HY_INT(n), HY_INT(a),
              HY_INT(b), HY_MEM(x));
}

/* Waits for the stream, then reads one element. */
static inline uint32_t element(hy_stream *stream, const hy_mem *x, size_t index)
{
    uint32_t value = 0;

    HY_EXPECT_OK(hy_stream_wait(stream, &err));
    HY_EXPECT_OK(hy_mem_read(x, index, &value, 1, sizeof value, &err));
    return value;
}

/* Expects the stream to have failed, and replaces it. */
static inline void expect_stream_error(hy_test_device *t, const char *words)
{
    HY_EXPECT_ERROR(hy_stream_wait(t->stream, &err), words);
    hy_stream_destroy(t->stream);
    HY_EXPECT_OK(hy_stream_create(t->dev, false, &t->stream, &err));
}

#endif
