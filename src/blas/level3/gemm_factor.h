/* For kernels that pack a factor: one element of it, whatever its form. */
#ifndef HY_BLAS_GEMM_FACTOR_H
#define HY_BLAS_GEMM_FACTOR_H

#include "blas/element.h"
#include "blas/level3/gemm_args.h"

/* Where a tap of the window falls along one axis of the image; -1 in the padding. */
HY_INLINE int64_t image_position(const hy_gemm_axis *axis, bool flipped, int output, int tap)
{
    const int64_t position =
        output * axis->stride + (flipped ? axis->taps - 1 - tap : tap) * axis->dilation - axis->pad;

    return position < axis->size ? position : -1;
}

/* `output` counts [y][x], and `l` counts [channel][tap in y][tap in x]. */
HY_INLINE hy_number patch_element(const hy_gemm_window *window, HY_GLOBAL const hy_element *image,
                                  uint32_t output, uint32_t l)
{
    const uint32_t width = window->x.outputs, taps_x = window->x.taps, taps_y = window->y.taps;
    const int64_t y =
        image_position(&window->y, window->flipped, output / width, l / taps_x % taps_y);
    const int64_t x = image_position(&window->x, window->flipped, output % width, l % taps_x);

    if (y < 0 || x < 0)
        return num_zero();
    return num_load(image + (l / taps_x / taps_y * window->y.size + y) * window->x.size + x);
}

/* `from` is the start of this batch's factor. */
HY_INLINE hy_number factor_element(const hy_gemm_factor *factor, const hy_gemm_window *window,
                                   HY_GLOBAL const hy_element *from, int64_t line, int64_t l)
{
    line += factor->first_line;
    l += factor->first_l;
    if (factor->form == HY_FORM_PATCHES)
        return patch_element(window, from, line, l);

    const bool mirrored = factor->form != HY_FORM_GENERAL && line < l;
    const bool hermitian = factor->form == HY_FORM_HERMITIAN;
    const hy_number value = num_load(
        from + (factor->along_k != mirrored ? line * factor->ld + l : line + l * factor->ld));

    if (hermitian && line == l)
        return num_make(num_re(value), 0);
    return num_conj_if(factor->conjugate != (hermitian && mirrored), value);
}

#endif
