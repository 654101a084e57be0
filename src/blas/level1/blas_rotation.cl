/* Making plane rotations, as the standard BLAS defines them. Launch: one work-item. */
#include "blas/element.h"

#if !MODIFIED
/* c and s such that (c, s; -conj(s), c) (a, b) = (r, 0). r replaces a. In a real precision, b is
 * replaced by a number from which both c and s can be rebuilt. */
HY_KERNEL void hy_blas_rotg(HY_GLOBAL hy_element *a_memory, int64_t a_offset,
                            HY_GLOBAL hy_element *b_memory, int64_t b_offset,
                            HY_GLOBAL hy_element *c_memory, int64_t c_offset,
                            HY_GLOBAL hy_element *s_memory, int64_t s_offset)
{
    const hy_number a = num_load(a_memory + a_offset), b = num_load(b_memory + b_offset);
    const hy_real a_size = hypot(num_re(a), num_im(a)), b_size = hypot(num_re(b), num_im(b));
    hy_number r = a, s = num_zero();
    hy_real c = 1;

    if (b_size != 0) {
        /* r has the phase of a; of b, if that is real and no smaller, or a is zero. */
        const bool follows_a = HY_IS_COMPLEX ? a_size != 0 : a_size > b_size;
        const hy_number norm = num_make(hypot(a_size, b_size), 0);
        const hy_number phase = follows_a ? num_div(a, num_make(a_size, 0))
                                          : num_make(!HY_IS_COMPLEX && num_re(b) < 0 ? -1 : 1, 0);

        r = num_mul(phase, norm);
        c = HY_IS_COMPLEX ? a_size / num_re(norm) : num_re(a) / num_re(r);
        s = num_mul(phase, num_div(num_conj(b), norm));
    }
    num_store(a_memory + a_offset, r);
    num_store(c_memory + c_offset, num_make(c, 0));
    num_store(s_memory + s_offset, s);
#if !HY_IS_COMPLEX
    num_store(b_memory + b_offset, b_size == 0 || a_size > b_size ? s : c != 0 ? 1 / c : 1);
#endif
}
#else
#define GAMMA 4096

/* Brings a weight within [1 / GAMMA^2, GAMMA^2], and returns the factor for its row of H. */
HY_INLINE hy_real rescale(hy_real *weight)
{
    const hy_real limit = (hy_real)GAMMA * GAMMA;
    hy_real factor = 1;

    while (*weight != 0 && fabs(*weight) <= 1 / limit) {
        *weight *= limit;
        factor /= GAMMA;
    }
    while (isfinite(*weight) && fabs(*weight) >= limit) {
        *weight /= limit;
        factor *= GAMMA;
    }
    return factor;
}

/* H such that H (x1, y1) = (x1', 0) and H^T diag(d1', d2') H = diag(d1, d2). param is a flag, then
 * H by columns, of which flag 0 implies a unit diagonal, flag 1 an off-diagonal of (-1, 1), and
 * flag -2 the identity. Implied entries are not written. */
HY_KERNEL void hy_blas_rotmg(HY_GLOBAL hy_element *d1_memory, int64_t d1_offset,
                             HY_GLOBAL hy_element *d2_memory, int64_t d2_offset,
                             HY_GLOBAL hy_element *x1_memory, int64_t x1_offset,
                             HY_GLOBAL const hy_element *y1_memory, int64_t y1_offset,
                             HY_GLOBAL hy_element *param, int64_t param_offset)
{
    const hy_real d1 = num_load(d1_memory + d1_offset), d2 = num_load(d2_memory + d2_offset);
    const hy_real x = num_load(x1_memory + x1_offset), y = num_load(y1_memory + y1_offset);
    const hy_real p1 = d1 * x, p2 = d2 * y;
    const bool first_leads = fabs(p1 * x) > fabs(p2 * y);
    /* Everything stays zero when no such H exists. */
    hy_real flag = -1, h11 = 0, h21 = 0, h12 = 0, h22 = 0, new_d1 = 0, new_d2 = 0, new_x = 0;

    param += param_offset;
    if (d1 >= 0 && p2 == 0) {
        num_store(param, -2);
        return;
    }
    if (d1 >= 0 && first_leads && 1 + (p2 / p1) * (y / x) > 0) {
        flag = 0;
        h11 = h22 = 1;
        h21 = -y / x;
        h12 = p2 / p1;
        const hy_real determinant = 1 - h12 * h21;
        new_d1 = d1 / determinant;
        new_d2 = d2 / determinant;
        new_x = x * determinant;
    } else if (d1 >= 0 && !first_leads && !(p2 * y < 0)) {
        flag = 1;
        h11 = p1 / p2;
        h22 = x / y;
        h21 = -1;
        h12 = 1;
        const hy_real determinant = 1 + h11 * h22;
        new_d1 = d2 / determinant;
        new_d2 = d1 / determinant;
        new_x = y * determinant;
    }

    const hy_real row1 = rescale(&new_d1), row2 = rescale(&new_d2);
    if (row1 != 1 || row2 != 1)
        flag = -1;
    num_store(d1_memory + d1_offset, new_d1);
    num_store(d2_memory + d2_offset, new_d2);
    num_store(x1_memory + x1_offset, new_x * row1);
    num_store(param, flag);
    if (flag != 0) {
        num_store(param + 1, h11 * row1);
        num_store(param + 4, h22 * row2);
    }
    if (flag != 1) {
        num_store(param + 2, h21 * row2);
        num_store(param + 3, h12 * row1);
    }
}
#endif
