/* Short Fourier transforms in registers. The radix must be a constant where these are called: the
 * loops then unroll, and the tables turn into operands. */
#ifndef HY_MD_PME_BUTTERFLY_H
#define HY_MD_PME_BUTTERFLY_H

#include "md/forces/pme/axis.h"
#include "md/forces/pme/real.h"

/* For loops over a butterfly's points. A kernel with a slow radix keeps them rolled. */
#ifndef HY_UNROLL_POINTS
#define HY_UNROLL_POINTS HY_UNROLL
#endif

typedef struct {
    hy_real re, im;
} hy_complex;

/* cos and sin of 2 pi k / radix at [radix - 1][k], for k up to radix / 2. */
HY_CONSTANT float hy_cosines[HY_MAX_FAST_RADIX][HY_MAX_FAST_RADIX / 2 + 1] = {
    {1},
    {1, -1},
    {1, -0.500000000f},
    {1, 0, -1},
    {1, 0.309016994f, -0.809016994f},
    {1, 0.500000000f, -0.500000000f, -1},
    {1, 0.623489802f, -0.222520934f, -0.900968868f},
    {1, 0.707106781f, 0, -0.707106781f, -1},
    {1, 0.766044443f, 0.173648178f, -0.500000000f, -0.939692621f},
    {1, 0.809016994f, 0.309016994f, -0.309016994f, -0.809016994f, -1},
    {1, 0.841253533f, 0.415415013f, -0.142314838f, -0.654860734f, -0.959492974f},
    {1, 0.866025404f, 0.500000000f, 0, -0.500000000f, -0.866025404f, -1},
    {1, 0.885456026f, 0.568064747f, 0.120536680f, -0.354604887f, -0.748510748f, -0.970941817f},
    {1, 0.900968868f, 0.623489802f, 0.222520934f, -0.222520934f, -0.623489802f, -0.900968868f, -1},
    {1, 0.913545458f, 0.669130606f, 0.309016994f, -0.104528463f, -0.500000000f, -0.809016994f,
     -0.978147601f},
    {1, 0.923879533f, 0.707106781f, 0.382683432f, 0, -0.382683432f, -0.707106781f, -0.923879533f,
     -1},
};
HY_CONSTANT float hy_sines[HY_MAX_FAST_RADIX][HY_MAX_FAST_RADIX / 2 + 1] = {
    {0},
    {0, 0},
    {0, 0.866025404f},
    {0, 1, 0},
    {0, 0.951056516f, 0.587785252f},
    {0, 0.866025404f, 0.866025404f, 0},
    {0, 0.781831482f, 0.974927912f, 0.433883739f},
    {0, 0.707106781f, 1, 0.707106781f, 0},
    {0, 0.642787610f, 0.984807753f, 0.866025404f, 0.342020143f},
    {0, 0.587785252f, 0.951056516f, 0.951056516f, 0.587785252f, 0},
    {0, 0.540640817f, 0.909631995f, 0.989821442f, 0.755749574f, 0.281732557f},
    {0, 0.500000000f, 0.866025404f, 1, 0.866025404f, 0.500000000f, 0},
    {0, 0.464723172f, 0.822983866f, 0.992708874f, 0.935016243f, 0.663122658f, 0.239315664f},
    {0, 0.433883739f, 0.781831482f, 0.974927912f, 0.974927912f, 0.781831482f, 0.433883739f, 0},
    {0, 0.406736643f, 0.743144825f, 0.951056516f, 0.994521895f, 0.866025404f, 0.587785252f,
     0.207911691f},
    {0, 0.382683432f, 0.707106781f, 0.923879533f, 1, 0.923879533f, 0.707106781f, 0.382683432f, 0},
};

HY_INLINE hy_complex hy_make_complex(hy_real re, hy_real im)
{
    const hy_complex z = {re, im};
    return z;
}

HY_INLINE hy_complex hy_complex_add(hy_complex a, hy_complex b)
{
    return hy_make_complex(a.re + b.re, a.im + b.im);
}

HY_INLINE hy_complex hy_complex_sub(hy_complex a, hy_complex b)
{
    return hy_make_complex(a.re - b.re, a.im - b.im);
}

/* a + s b */
HY_INLINE hy_complex hy_complex_add_scaled(hy_complex a, float s, hy_complex b)
{
    return hy_make_complex(a.re + s * b.re, a.im + s * b.im);
}

/* z (cosine + i sine) forwards, and z (cosine - i sine) backwards. */
HY_INLINE hy_complex hy_rotate(hy_complex z, float cosine, float sine, hy_direction direction)
{
    if (direction == HY_BACKWARD)
        sine = -sine;
    return hy_make_complex(z.re * cosine - z.im * sine, z.im * cosine + z.re * sine);
}

HY_INLINE hy_complex hy_quarter_turn(hy_complex z, hy_direction direction)
{
    return direction == HY_FORWARD ? hy_make_complex(-z.im, z.re) : hy_make_complex(z.im, -z.re);
}

HY_INLINE float hy_turn_cosine(int k, int radix)
{
    k %= radix;
    return hy_cosines[radix - 1][2 * k > radix ? radix - k : k];
}

HY_INLINE float hy_turn_sine(int k, int radix)
{
    k %= radix;
    return 2 * k > radix ? -hy_sines[radix - 1][radix - k] : hy_sines[radix - 1][k];
}

/* Outputs k and radix - k share their sums over the even and the odd part of the input. */
HY_INLINE void hy_odd_butterfly(int radix, hy_direction direction, hy_complex *v)
{
    hy_complex even[HY_MAX_FAST_RADIX / 2];
    hy_complex odd[HY_MAX_FAST_RADIX / 2];
    const hy_complex first = v[0];

    HY_UNROLL
    for (int j = 1; j <= radix / 2; j++) {
        even[j] = hy_complex_add(v[j], v[radix - j]);
        odd[j] = hy_quarter_turn(hy_complex_sub(v[j], v[radix - j]), direction);
        v[0] = hy_complex_add(v[0], even[j]);
    }
    HY_UNROLL
    for (int k = 1; k <= radix / 2; k++) {
        const float sine = hy_turn_sine(k, radix);
        hy_complex a = hy_complex_add_scaled(first, hy_turn_cosine(k, radix), even[1]);
        hy_complex b = hy_make_complex(sine * odd[1].re, sine * odd[1].im);

        HY_UNROLL
        for (int j = 2; j <= radix / 2; j++) {
            a = hy_complex_add_scaled(a, hy_turn_cosine(j * k, radix), even[j]);
            b = hy_complex_add_scaled(b, hy_turn_sine(j * k, radix), odd[j]);
        }
        v[k] = hy_complex_add(a, b);
        v[radix - k] = hy_complex_sub(a, b);
    }
}

/* For radix 2, 4, or an odd one. */
HY_INLINE void hy_plain_butterfly(int radix, hy_direction direction, hy_complex *v)
{
    if (radix == 2) {
        const hy_complex first = v[0];

        v[0] = hy_complex_add(first, v[1]);
        v[1] = hy_complex_sub(first, v[1]);
    } else if (radix == 4) {
        const hy_complex a = hy_complex_add(v[0], v[2]);
        const hy_complex b = hy_complex_sub(v[0], v[2]);
        const hy_complex c = hy_complex_add(v[1], v[3]);
        const hy_complex d = hy_quarter_turn(hy_complex_sub(v[1], v[3]), direction);

        v[0] = hy_complex_add(a, c);
        v[1] = hy_complex_add(b, d);
        v[2] = hy_complex_sub(a, c);
        v[3] = hy_complex_sub(b, d);
    } else {
        hy_odd_butterfly(radix, direction, v);
    }
}

/* For radix rows * columns. Coprime factors need no rotations between the two steps (Good and
 * Thomas); others do (Cooley and Tukey). */
HY_INLINE void hy_split_butterfly(int rows, int columns, hy_direction direction, hy_complex *v)
{
    const int radix = rows * columns;
    const bool coprime = rows % columns != 0;
    hy_complex table[HY_MAX_FAST_RADIX];

    HY_UNROLL
    for (int c = 0; c < columns; c++) {
        hy_complex column[4];

        HY_UNROLL
        for (int r = 0; r < rows; r++)
            column[r] = v[(columns * r + (coprime ? rows * c : c)) % radix];
        hy_plain_butterfly(rows, direction, column);
        HY_UNROLL
        for (int r = 0; r < rows; r++) {
            if (!coprime && 4 * r * c == radix)
                column[r] = hy_quarter_turn(column[r], direction);
            else if (!coprime && r * c > 0)
                column[r] = hy_rotate(column[r], hy_turn_cosine(r * c, radix),
                                      hy_turn_sine(r * c, radix), direction);
            table[r * columns + c] = column[r];
        }
    }
    HY_UNROLL
    for (int r = 0; r < rows; r++)
        hy_plain_butterfly(columns, direction, table + r * columns);
    HY_UNROLL
    for (int k = 0; k < radix; k++)
        v[k] = table[k % rows * columns + (coprime ? k % columns : k / rows)];
}

/* v[k] = sum of v[j] exp(2 pi i j k / radix) forwards; the exponent changes sign backwards. */
HY_INLINE void hy_fast_butterfly(int radix, hy_direction direction, hy_complex *v)
{
    const int rows = radix <= 4       ? 1
                     : radix % 4 == 0 ? 4
                     : radix % 2 == 0 ? 2
                     : radix % 3 == 0 ? 3
                                      : 1;

    hy_split_butterfly(rows, radix / rows, direction, v);
}

/* The same for any radix that divides n, term by term. `spare` has room for radix numbers. */
HY_INLINE void hy_slow_butterfly(int radix, hy_direction direction, int n,
                                 HY_LOCAL const hy_float2 *roots, hy_complex *v, hy_complex *spare)
{
    for (int j = 0; j < radix; j++)
        spare[j] = v[j];
    HY_NO_UNROLL
    for (int k = 0; k < radix; k++) {
        const int step = k * (n / radix);
        hy_complex sum = spare[0];
        int turn = step;

        HY_NO_UNROLL
        for (int j = 1; j < radix; j++) {
            sum = hy_complex_add(sum, hy_rotate(spare[j], roots[turn].x, roots[turn].y, direction));
            turn += turn + step < n ? step : step - n;
        }
        v[k] = sum;
    }
}

/* The rotations between two stages: see hy_stage_root_step. */
HY_INLINE void hy_rotate_waves(int count, hy_direction direction, HY_LOCAL const hy_float2 *roots,
                               int step, hy_complex *v)
{
    HY_UNROLL_POINTS
    for (int k = 1; k < count; k++) {
        const hy_float2 root = roots[k * step];

        v[k] = hy_rotate(v[k], root.x, root.y, direction);
    }
}

/* A real stage runs backwards without the waves that it did not keep. */
HY_INLINE void hy_clear_waves(int first, int end, hy_complex *v)
{
    HY_UNROLL_POINTS
    for (int k = first; k < end; k++)
        v[k] = hy_make_complex(hy_real_of(0), hy_real_of(0));
}

#endif
