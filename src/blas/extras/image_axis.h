/* One axis of a convolution; shared by columns.c and its kernels. Output position p and kernel
 * tap t meet the image at p stride + t dilation - pad. */
#ifndef HY_BLAS_IMAGE_AXIS_H
#define HY_BLAS_IMAGE_AXIS_H

typedef struct {
    int32_t size, taps, pad, stride, dilation, outputs;
} hy_image_axis;

#endif
