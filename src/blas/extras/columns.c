/* IM2COL and COL2IM. */
#include "blas/call.h"
#include "blas/extras/image_axis.h"

HY_SOURCE(blas_columns);

enum { GROUP = 256, CPU_CHUNK = 2048 };

/* hy_check_convolution has shown that these fit. */
static hy_image_axis make_axis(int64_t size, int64_t taps, int64_t pad, int64_t stride,
                               int64_t dilation, int64_t outputs)
{
    return (hy_image_axis){(int32_t)size,   (int32_t)taps,     (int32_t)pad,
                           (int32_t)stride, (int32_t)dilation, (int32_t)outputs};
}

static hy_status convert(hy_call call, const hy_convolution *s, hy_array image, hy_array columns,
                         bool to_columns)
{
    int64_t output_h, output_w;

    hy_check_convolution(&call, s, &output_h, &output_w);
    if (!hy_call_ok(&call) || s->channels == 0)
        return hy_call_end(&call);
    const int64_t pixels = hy_size_product(s->channels, s->height * s->width);
    const int64_t positions = hy_size_product(s->channels, output_h * output_w);
    const hy_view iv =
        hy_take_array(&call, to_columns ? HY_OPERAND_A : HY_OPERAND_B, image, pixels);
    const hy_view cv = hy_take_array(&call, to_columns ? HY_OPERAND_B : HY_OPERAND_A, columns,
                                     hy_size_product(positions, s->kernel_h * s->kernel_w));

    hy_check_output(&call, HY_OPERAND_B);
    if (!hy_call_ok(&call))
        return hy_call_end(&call);
    const hy_image_axis h =
        make_axis(s->height, s->kernel_h, s->pad_h, s->stride_h, s->dilation_h, output_h);
    const hy_image_axis w =
        make_axis(s->width, s->kernel_w, s->pad_w, s->stride_w, s->dilation_w, output_w);
    const int64_t n = to_columns ? positions : pixels;
    int group = hy_call_group_size(&call, GROUP, 0);
    hy_kernel *kernel = hy_call_group_kernel(&call, &group, &hy_source_blas_columns,
                                             "hy_blas_columns", "TO_COLUMNS=%d", to_columns);
    const int chunk = call.info->is_gpu ? group : CPU_CHUNK;
    const hy_grid grid = {.groups = {(size_t)HY_CEIL_DIV(n, chunk)}, .group_size = {group}};

    HY_CALL_LAUNCH(&call, kernel, grid, HY_LONG(n), HY_INT(chunk), HY_VAL(h), HY_VAL(w),
                   HY_INT(s->mode == HY_CONVOLUTION), HY_MEM(iv.mem), HY_LONG(iv.offset),
                   HY_MEM(cv.mem), HY_LONG(cv.offset));
    return hy_call_end(&call);
}

hy_status hy_blas_im2col(hy_blas *blas, hy_precision precision, const hy_convolution *shape,
                         hy_array image, hy_array columns, hy_error *err)
{
    return convert(hy_call_begin(blas, "im2col", precision, err), shape, image, columns, true);
}

hy_status hy_blas_col2im(hy_blas *blas, hy_precision precision, const hy_convolution *shape,
                         hy_array columns, hy_array image, hy_error *err)
{
    return convert(hy_call_begin(blas, "col2im", precision, err), shape, image, columns, false);
}
