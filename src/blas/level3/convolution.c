/* Convolution as GEMM: for each image, its patches times the kernels. */
#include "blas/level3/gemm.h"

hy_status hy_blas_convgemm(hy_blas *blas, hy_precision precision, const hy_convolution *shape,
                           int64_t kernel_count, int64_t count, hy_array images, hy_array kernels,
                           hy_array result, hy_error *err)
{
    hy_call call = hy_call_begin(blas, "convgemm", precision, err);
    int64_t output_h, output_w;

    hy_check_convolution(&call, shape, &output_h, &output_w);
    hy_check_size(&call, "kernel_count", kernel_count);
    hy_check_size(&call, "count", count);
    if (!hy_call_ok(&call))
        return hy_call_end(&call);

    const int64_t outputs = output_h * output_w;
    const int64_t patch_size = hy_size_product(shape->channels, shape->kernel_h * shape->kernel_w);
    const int64_t image_size = hy_size_product(shape->channels, shape->height * shape->width);
    const int64_t result_size = hy_size_product(kernel_count, outputs);

    if (outputs > INT32_MAX || patch_size > INT32_MAX)
        hy_call_reject(&call, HY_FAULT_DIMENSION,
                       "a kernel, and a channel of the result, must have under 2^31 elements");

    const hy_view av =
        hy_take_array(&call, HY_OPERAND_A, images, hy_size_product(count, image_size));
    const hy_view bv =
        hy_take_array(&call, HY_OPERAND_B, kernels, hy_size_product(kernel_count, patch_size));
    const hy_view cv =
        hy_take_array(&call, HY_OPERAND_C, result, hy_size_product(count, result_size));
    const hy_gemm_window window = {.y = {shape->height, shape->kernel_h, shape->pad_h,
                                         shape->stride_h, shape->dilation_h, output_h},
                                   .x = {shape->width, shape->kernel_w, shape->pad_w,
                                         shape->stride_w, shape->dilation_w, output_w},
                                   .flipped = shape->mode == HY_CONVOLUTION};
    const hy_factor patches = {
        .mem = av.mem,
        .at = {.offset = av.offset, .batch_stride = image_size, .form = HY_FORM_PATCHES}};
    const hy_view weights = {bv.mem, bv.offset, patch_size};

    hy_check_output(&call, HY_OPERAND_C);
    hy_gemm(&call, (hy_product){.m = outputs,
                                .n = kernel_count,
                                .k = patch_size,
                                .batches = count,
                                .alpha = {1, 0},
                                .a = patches,
                                .b = hy_factor_by_cols(weights, HY_COL_MAJOR, HY_NO_TRANS),
                                .window = window,
                                .c = {cv.mem, cv.offset, outputs},
                                .layout = HY_COL_MAJOR,
                                .c_batch_stride = result_size});
    return hy_call_end(&call);
}
