/* The force accumulators, in kJ/mol/nm.
 *
 * Both are fixed point, so that the order of additions does not matter and runs repeat exactly.
 * An atom's force is the sum of the two:
 *     wide    64 bits, [3][atom_stride], by atom: bonded terms, and any large contribution;
 *     narrow  32 bits, [3][slots], by slot: pair and mesh forces, at half the memory traffic.
 * A narrow sum may wrap on the way; only the total must fit, and that has room for 128 of the
 * largest contributions it accepts, all of one sign.
 */
#ifndef HY_MD_FORCES_H
#define HY_MD_FORCES_H

#include "md/domain/vec3.h"

#define HY_WIDE_SCALE 16777216.0f
#define HY_NARROW_LARGEST 16777216.0f /* In the narrow sum's own units. */
/* Larger contributions, and those that are not numbers, are scaled down to this. No dynamics
 * survives such a force; a minimiser needs only its direction. */
#define HY_FORCE_LARGEST 4e9f

/* The sizes of the per-atom arrays; kernels take it by value. */
typedef struct {
    int32_t atoms;
    int32_t atom_stride;
    int32_t slots;
    float narrow_scale; /* A power of two. */
} hy_layout;

HY_INLINE float hy_largest_component(hy_vec3 f)
{
    return hy_max(hy_abs(f.x), hy_max(hy_abs(f.y), hy_abs(f.z)));
}

HY_INLINE hy_vec3 hy_bounded_force(hy_vec3 f)
{
    const float size = hy_abs(f.x) + hy_abs(f.y) + hy_abs(f.z);

    if (size < HY_FORCE_LARGEST)
        return f;
    return hy_is_finite(size) ? hy_scale(HY_FORCE_LARGEST / size, f)
                              : hy_v3(HY_FORCE_LARGEST, 0, 0);
}

HY_INLINE void hy_add_wide_force(hy_layout layout, HY_GLOBAL int64_t *wide, int atom, hy_vec3 f)
{
    f = hy_scale(HY_WIDE_SCALE, hy_bounded_force(f));
    hy_atomic_add_long(wide + atom, hy_round_to_long(f.x));
    hy_atomic_add_long(wide + atom + layout.atom_stride, hy_round_to_long(f.y));
    hy_atomic_add_long(wide + atom + 2 * layout.atom_stride, hy_round_to_long(f.z));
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
    hy_atomic_add_int(narrow + slot, hy_round_to_int(fixed.x));
    hy_atomic_add_int(narrow + slot + layout.slots, hy_round_to_int(fixed.y));
    hy_atomic_add_int(narrow + slot + 2 * layout.slots, hy_round_to_int(fixed.z));
#endif
}

HY_INLINE hy_vec3 hy_total_force(hy_layout layout, HY_GLOBAL const int32_t *narrow,
                                 HY_GLOBAL const int64_t *wide, int atom, int slot)
{
    const hy_vec3 small = hy_v3((float)narrow[slot], (float)narrow[slot + layout.slots],
                                (float)narrow[slot + 2 * layout.slots]);
    const hy_vec3 large = hy_v3((float)wide[atom], (float)wide[atom + layout.atom_stride],
                                (float)wide[atom + 2 * layout.atom_stride]);

    return hy_add_scaled(hy_scale(1.0f / HY_WIDE_SCALE, large), 1.0f / layout.narrow_scale, small);
}

HY_INLINE void hy_clear_force(hy_layout layout, HY_GLOBAL int32_t *narrow, HY_GLOBAL int64_t *wide,
                              int atom, int slot)
{
    HY_UNROLL
    for (int d = 0; d < 3; d++) {
        narrow[slot + d * layout.slots] = 0;
        wide[atom + d * layout.atom_stride] = 0;
    }
}

#endif
