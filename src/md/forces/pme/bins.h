/* How a GPU's atoms reach the groups that spread them.
 *
 * Each plane of the mesh is cut along z into STRIPS strips of STRIP points, and a group spreads and
 * transforms one strip in local memory. So that it finds its atoms, each step first lists every
 * charge in the bin of its lowest plane and of each strip that it touches. The order within a bin
 * is left to chance, which sums in fixed point do not notice.
 *
 * A small mesh has too few planes to fill a GPU. Its planes are then single strips, and each is
 * spread in PARTS copies that share out the atoms by their slots. The solver adds those up.
 *
 * Bin x * PLANE_BINS + strip, or + part, has room for CAPACITY entries; further ones go to a common
 * overflow list, which follows the last bin. Its length follows the last bin's count. Counts are
 * zero between steps.
 *
 * Defines: NX, NY, NZ, ORDER, STRIP, PARTS, CAPACITY, COUNT_PITCH, the distance between counts, and
 * WINDOW_WORDS, the bits of an hy_window_table.
 */
#ifndef HY_MD_PME_BINS_H
#define HY_MD_PME_BINS_H

#include "md/forces/pme/spline.h"

#define STRIPS ((NZ + STRIP - 1) / STRIP)
#define PLANE_BINS (STRIPS * PARTS)
#define BINS (NX * PLANE_BINS)

/* An entry holds three mesh coordinates, with this many bits after the point, and the charge. */
#define REST_BITS 22
#define REST_UNITS ((float)(1 << REST_BITS))

HY_INLINE int wrap(int point, int n)
{
    const int rest = point % n;

    return rest < 0 ? rest + n : rest;
}

/* For a point that is wrapped already, and fewer than ORDER steps. */
HY_INLINE int step_from(int point, int steps, int n)
{
    if (n < ORDER)
        return (point + steps) % n;
    return point + steps < n ? point + steps : point + steps - n;
}

HY_INLINE int32_t pack_coordinate(float whole, float rest, int n)
{
    const int32_t units = hy_round_to_int(rest * REST_UNITS);
    const uint32_t point = (uint32_t)hy_round_to_int(whole) + (uint32_t)(units >> REST_BITS);

    return (int32_t)((uint32_t)wrap((int32_t)point, n) << REST_BITS) |
           (units & ((1 << REST_BITS) - 1));
}

HY_INLINE int point_of(int32_t coordinate)
{
    return (int)((uint32_t)coordinate >> REST_BITS);
}

/* Under the exponent of 2, the rest's bits are those of 2 + rest. */
HY_INLINE float rest_of(int32_t coordinate)
{
    return hy_bits_float((coordinate & ((1 << REST_BITS) - 1)) | hy_float_bits(2.0f)) - 2.0f;
}

HY_INLINE void window_weights(float rest, float *weight, float *slope)
{
    const union {
        int32_t words[sizeof(hy_window_table) / sizeof(int32_t)];
        hy_window_table table;
    } window = {{WINDOW_WORDS}};

    hy_window_weights(&window.table, ORDER, rest, weight, slope);
}

/* values[index], for an array in registers. */
HY_INLINE float pick(const float *values, int index)
{
    float value = 0;

    HY_UNROLL
    for (int i = 0; i < ORDER; i++)
        value = index == i ? values[i] : value;
    return value;
}

#endif
