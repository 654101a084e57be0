/* The force accumulators, in kJ/mol/nm.
 *
 * All are fixed point, so that the order of additions does not matter and runs repeat exactly.
 * An atom's force is the sum of:
 *     narrow  32 bits, [3][slots], by slot: pair and mesh forces, at half the memory traffic;
 *     wide    64 bits, [3][atom_stride], by atom: bonded terms, and any large contribution;
 *     huge    twice 64 bits, [3][2][atom_stride], by atom: the upper digits of a contribution that
 *             is too large even for that, as between atoms that overlap.
 * The huge sums follow the wide ones in one buffer. Its last word says whether any has ever been
 * used; until then nothing reads them.
 *
 * Off the host, the narrow x and y of a slot are one 64-bit number, x + 2^32 y, since each atomic
 * addition costs time. Those numbers take the place of the first two rows.
 *
 * A sum may wrap on the way; only the total must fit, and that has room for 64 of the largest
 * contributions it accepts, all of one sign.
 */
#ifndef HY_MD_FORCES_H
#define HY_MD_FORCES_H

#include "md/domain/vec3.h"

#define HY_NARROW_LARGEST 33554432.0f /* In the narrow sum's own units. */
#define HY_WIDE_SCALE 16777216.0f
#define HY_WIDE_LARGEST 4e9f
#define HY_HUGE_UNIT 2147483648.0f                  /* 2^31 */
#define HY_HUGER_UNIT 19342813113834066795298816.0f /* 2^84 */

enum { HY_WIDE_ROWS = 9 }; /* With those of the huge sums. */

/* The sizes of the per-atom arrays; kernels take it by value. */
typedef struct {
    int32_t atoms;
    int32_t atom_stride;
    int32_t slots;
    float narrow_scale; /* A power of two. */
    int32_t guests;     /* Room for those of a domain (domain.h), after the atoms. */
} hy_layout;

HY_INLINE int hy_local_count(hy_layout layout)
{
    return layout.atoms + layout.guests;
}

HY_INLINE float hy_largest_component(hy_vec3 f)
{
    return hy_max(hy_abs(f.x), hy_max(hy_abs(f.y), hy_abs(f.z)));
}

HY_INLINE bool hy_fits_wide(hy_vec3 f)
{
    return hy_abs(f.x) + hy_abs(f.y) + hy_abs(f.z) < HY_WIDE_LARGEST;
}

HY_INLINE bool hy_has_huge_forces(hy_layout layout, HY_GLOBAL const int64_t *wide)
{
    return wide[HY_WIDE_ROWS * layout.atom_stride] != 0;
}

/* Adds the upper digits of a force along axis d to the huge sums, and returns the rest. A force
 * that is not a finite number makes the total infinite. */
HY_INLINE float hy_add_upper_digits(hy_layout layout, HY_GLOBAL int64_t *wide, int atom, int d,
                                    float f)
{
    const float beyond_floats = 281474976710656.0f; /* 2^48 */
    const int huge = atom + (3 + 2 * d) * layout.atom_stride;
    const float top = hy_is_finite(f) ? hy_rint(f * (1 / HY_HUGER_UNIT)) : beyond_floats;
    const float below_top = hy_is_finite(f) ? f - top * HY_HUGER_UNIT : 0.0f;
    const float middle = hy_rint(below_top * (1 / HY_HUGE_UNIT));

    hy_atomic_add_long(wide + hy_opaque(huge), hy_round_to_long(middle));
    hy_atomic_add_long(wide + hy_opaque(huge + layout.atom_stride), hy_round_to_long(top));
    return below_top - middle * HY_HUGE_UNIT;
}

HY_INLINE void hy_add_wide_force(hy_layout layout, HY_GLOBAL int64_t *wide, int atom, hy_vec3 f)
{
    if (!hy_fits_wide(f)) {
        hy_atomic_add_long(wide + hy_opaque(HY_WIDE_ROWS * layout.atom_stride), 1);
        HY_NO_UNROLL
        for (int d = 0; d < 3; d++) /* The components take turns in x. */
            f = hy_v3(f.y, f.z, hy_add_upper_digits(layout, wide, atom, d, f.x));
    }
    f = hy_scale(HY_WIDE_SCALE, f);
    hy_atomic_add_long(wide + atom, hy_round_to_long(f.x));
    hy_atomic_add_long(wide + hy_opaque(atom + layout.atom_stride), hy_round_to_long(f.y));
    hy_atomic_add_long(wide + hy_opaque(atom + 2 * layout.atom_stride), hy_round_to_long(f.z));
}

HY_INLINE int64_t hy_join_xy(int32_t x, int32_t y)
{
    return (int64_t)(((uint64_t)(uint32_t)y << 32) + (uint64_t)(int64_t)x);
}

HY_INLINE hy_int2 hy_split_xy(int64_t xy)
{
    const int32_t x = (int32_t)xy;

    return hy_make_int2(x, (int32_t)(((uint64_t)xy - (uint64_t)(int64_t)x) >> 32));
}

/* For a slot that holds an atom. On the host, only one thread at a time may add to a slot. */
HY_INLINE void hy_add_slot_force(hy_layout layout, HY_GLOBAL int32_t *narrow,
                                 HY_GLOBAL int64_t *wide, HY_GLOBAL const int32_t *atom_of,
                                 int slot, hy_vec3 f)
{
    const hy_vec3 fixed = hy_scale(layout.narrow_scale, f);

    if (!(hy_abs(fixed.x) + hy_abs(fixed.y) + hy_abs(fixed.z) < HY_NARROW_LARGEST)) {
        hy_add_wide_force(layout, wide, atom_of[slot], f);
        return;
    }
#if HY_ON_HOST
    narrow[slot] += hy_round_to_int(fixed.x);
    narrow[slot + layout.slots] += hy_round_to_int(fixed.y);
    narrow[slot + 2 * layout.slots] += hy_round_to_int(fixed.z);
#else
    hy_atomic_add_long((HY_GLOBAL int64_t *)narrow + hy_opaque(slot),
                       hy_join_xy(hy_round_to_int(fixed.x), hy_round_to_int(fixed.y)));
    hy_atomic_add_int(narrow + hy_opaque(slot + 2 * layout.slots), hy_round_to_int(fixed.z));
#endif
}

/* An atom's huge sum along axis d. */
HY_INLINE float hy_huge_force(hy_layout layout, HY_GLOBAL const int64_t *wide, int atom, int d)
{
    HY_GLOBAL const int64_t *huge = wide + atom + (3 + 2 * d) * layout.atom_stride;

    return (float)huge[0] * HY_HUGE_UNIT + (float)huge[layout.atom_stride] * HY_HUGER_UNIT;
}

HY_INLINE void hy_clear_huge_force(hy_layout layout, HY_GLOBAL int64_t *wide, int atom)
{
    HY_NO_UNROLL
    for (int row = 3; row < HY_WIDE_ROWS; row++)
        wide[atom + row * layout.atom_stride] = 0;
}

/* The total, provided that hy_has_huge_forces is false. */
HY_INLINE hy_vec3 hy_ordinary_force(hy_layout layout, HY_GLOBAL const int32_t *narrow,
                                    HY_GLOBAL const int64_t *wide, int atom, int slot)
{
#if HY_ON_HOST
    const hy_int2 xy = hy_make_int2(narrow[slot], narrow[slot + layout.slots]);
#else
    const hy_int2 xy = hy_split_xy(((HY_GLOBAL const int64_t *)narrow)[slot]);
#endif
    const hy_vec3 small = hy_v3((float)xy.x, (float)xy.y, (float)narrow[slot + 2 * layout.slots]);
    const hy_vec3 large = hy_v3((float)wide[atom], (float)wide[atom + layout.atom_stride],
                                (float)wide[atom + 2 * layout.atom_stride]);

    return hy_add_scaled(hy_scale(1.0f / HY_WIDE_SCALE, large), 1.0f / layout.narrow_scale, small);
}

HY_INLINE hy_vec3 hy_with_huge_force(hy_layout layout, HY_GLOBAL const int64_t *wide, int atom,
                                     hy_vec3 f)
{
    HY_NO_UNROLL
    for (int d = 0; d < 3; d++) /* The components take turns in x. */
        f = hy_v3(f.y, f.z, f.x + hy_huge_force(layout, wide, atom, d));
    return f;
}

HY_INLINE hy_vec3 hy_total_force(hy_layout layout, HY_GLOBAL const int32_t *narrow,
                                 HY_GLOBAL const int64_t *wide, int atom, int slot)
{
    const hy_vec3 f = hy_ordinary_force(layout, narrow, wide, atom, slot);

    return hy_has_huge_forces(layout, wide) ? hy_with_huge_force(layout, wide, atom, f) : f;
}

HY_INLINE void hy_clear_narrow_force(hy_layout layout, HY_GLOBAL int32_t *narrow, int slot)
{
#if HY_ON_HOST
    narrow[slot] = narrow[slot + layout.slots] = 0;
#else
    ((HY_GLOBAL int64_t *)narrow)[slot] = 0;
#endif
    narrow[slot + 2 * layout.slots] = 0;
}

HY_INLINE void hy_clear_force(hy_layout layout, HY_GLOBAL int32_t *narrow, HY_GLOBAL int64_t *wide,
                              int atom, int slot)
{
    if (hy_has_huge_forces(layout, wide))
        hy_clear_huge_force(layout, wide, atom);
    hy_clear_narrow_force(layout, narrow, slot);
    HY_UNROLL
    for (int d = 0; d < 3; d++)
        wide[atom + d * layout.atom_stride] = 0;
}

#endif
