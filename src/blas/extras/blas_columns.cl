/* Between an image, [channels][h.size][w.size], and its columns,
 * [channels][h.taps][w.taps][h.outputs][w.outputs]. `flip` reverses the order of the taps.
 *
 * Launch: groups of GROUP, each taking `chunk` of the n items.
 */
#include "blas/element.h"
#include "blas/extras/image_axis.h"

#define COLUMNS_PARAMETERS                                                                         \
    int64_t n, int chunk, hy_image_axis h, hy_image_axis w, int flip,                              \
        HY_GLOBAL hy_element *HY_RESTRICT image, int64_t image_offset,                             \
        HY_GLOBAL hy_element *HY_RESTRICT columns, int64_t columns_offset

/* Where the outputs of one channel and tap begin. */
HY_INLINE int64_t plane(hy_image_axis h, hy_image_axis w, int flip, int64_t channel, int tap_h,
                        int tap_w)
{
    const int64_t taps = (int64_t)h.taps * w.taps, tap = (int64_t)tap_h * w.taps + tap_w;

    return (channel * taps + (flip ? taps - 1 - tap : tap)) * h.outputs * w.outputs;
}

#if TO_COLUMNS
/* An item is a channel and an output position. */
HY_KERNEL HY_GROUP_SIZE(GROUP, 1, 1) void hy_blas_columns(COLUMNS_PARAMETERS)
{
    const int64_t begin = (int64_t)hy_group_id() * chunk;

    for (int64_t item = begin + hy_local_id(); item < begin + chunk && item < n; item += GROUP) {
        const int64_t line = item / w.outputs, channel = line / h.outputs;
        const int out_w = (int)(item - line * w.outputs), out_h = (int)(line - channel * h.outputs);
        const int64_t output = columns_offset + (int64_t)out_h * w.outputs + out_w;

        for (int tap_h = 0; tap_h < h.taps; tap_h++) {
            const int row = out_h * h.stride + tap_h * h.dilation - h.pad;

            for (int tap_w = 0; tap_w < w.taps; tap_w++) {
                const int col = out_w * w.stride + tap_w * w.dilation - w.pad;
                hy_element value = num_to_element(num_zero());

                if (row >= 0 && row < h.size && col >= 0 && col < w.size)
                    value = image[image_offset + (channel * h.size + row) * w.size + col];
                columns[output + plane(h, w, flip, channel, tap_h, tap_w)] = value;
            }
        }
    }
}
#else
/* The output position at which a tap meets a pixel, or -1. */
HY_INLINE int output_at(hy_image_axis axis, int pixel, int tap)
{
    const int distance = pixel + axis.pad - tap * axis.dilation;
    const int output = axis.stride == 1 ? distance : distance / axis.stride;

    return distance >= 0 && output * axis.stride == distance && output < axis.outputs ? output : -1;
}

/* An item is a pixel, which gathers what falls on it: no atomics, and a fixed order. */
HY_KERNEL HY_GROUP_SIZE(GROUP, 1, 1) void hy_blas_columns(COLUMNS_PARAMETERS)
{
    const int64_t begin = (int64_t)hy_group_id() * chunk;

    for (int64_t item = begin + hy_local_id(); item < begin + chunk && item < n; item += GROUP) {
        const int64_t line = item / w.size, channel = line / h.size;
        const int col = (int)(item - line * w.size), row = (int)(line - channel * h.size);
        hy_number sum = num_load(image + image_offset + item);

        for (int tap_h = 0; tap_h < h.taps; tap_h++) {
            const int out_h = output_at(h, row, tap_h);

            for (int tap_w = 0; out_h >= 0 && tap_w < w.taps; tap_w++) {
                const int out_w = output_at(w, col, tap_w);
                const int64_t output = columns_offset + (int64_t)out_h * w.outputs + out_w;

                if (out_w >= 0)
                    sum = num_add(
                        sum, num_load(columns + output + plane(h, w, flip, channel, tap_h, tap_w)));
            }
        }
        num_store(image + image_offset + item, sum);
    }
}
#endif
