/* Virtual sites first to first + count - 1, none of which is built from another of them.
 *
 * Units:   x nm, forces kJ/mol/nm.
 * Options: FLAT if every site is a weighted sum of at most three atoms, as in most water models.
 * Launch:  any grid; groups of a multiple of HY_LANES.
 */
#include "md/domain/own_force.h"
#include "md/domain/sums.h"
#include "md/motion/vsites/site.h"

HY_INLINE hy_site load_site(HY_GLOBAL const hy_site *site)
{
    hy_site s = *site;

    if (HY_FIXED(FLAT, 0)) {
        s.kind = HY_SITE_LINEAR;
        s.l = s.i;
        s.c = 0;
    }
    return s;
}

HY_KERNEL void hy_vsites_place(int first, int count, HY_GLOBAL const hy_site *sites,
                               HY_GLOBAL const hy_site_member *members,
                               HY_GLOBAL const hy_box *box_in, HY_GLOBAL const int32_t *slot_of,
                               HY_GLOBAL hy_float4 *x, HY_GLOBAL hy_float4 *sorted_x)
{
    hy_await_later();

    HY_FOR_EACH(n, count) {
        const hy_site s = load_site(sites + first + n);

        hy_await_previous();
        hy_admit_next();
        const hy_box box = *box_in;
        const int slot = slot_of[s.atom];
        const hy_float4 old = x[s.atom];
        const hy_vec3 origin = hy_xyz(x[s.i]);
        hy_vec3 offset = hy_v3(0, 0, 0);

        if (s.kind == HY_SITE_CENTRE) {
            for (int m = s.j; m < s.k; m++)
                offset = hy_add_scaled(offset, members[m].weight,
                                       hy_near_separation(box, hy_xyz(x[members[m].atom]), origin));
        } else {
            offset = hy_site_offset(s, hy_site_arms(s, box, x));
        }
        const hy_vec3 place = hy_add(origin, offset);
        /* Whole box vectors, so that the result does not depend on the digits of the old place. */
        const hy_vec3 edges = hy_fractions(
            box, hy_sub(hy_near_separation(box, place, hy_xyz(old)), hy_sub(place, hy_xyz(old))));
        const hy_vec3 shift =
            hy_lattice_vector(box, hy_rint(edges.x), hy_rint(edges.y), hy_rint(edges.z));
        const hy_float4 placed = hy_with_w(hy_add(place, shift), old.w);

        x[s.atom] = placed;
        sorted_x[slot] = placed;
    }
}

HY_INLINE void hand_over(hy_layout layout, HY_GLOBAL int64_t *wide, hy_site s, int atom, hy_vec3 f)
{
    if (s.alone)
        hy_add_own_wide_force(layout, wide, atom, f);
    else
        hy_add_wide_force(layout, wide, atom, f);
}

/* The virial so far has the site's force at the site; this moves it to the atoms. */
HY_INLINE void correct_virial(hy_tensor *r_f, hy_site s, hy_arms arms, hy_arms on, hy_vec3 f)
{
    hy_tensor_add_outer(r_f, arms.j, on.j);
    hy_tensor_add_outer(r_f, arms.k, on.k);
    hy_tensor_add_outer(r_f, arms.l, on.l);
    hy_tensor_add_outer(r_f, hy_site_offset(s, arms), hy_scale(-1, f));
}

HY_KERNEL void hy_vsites_hand_over(int first, int count, int virial, hy_layout layout,
                                   HY_GLOBAL const hy_site *sites,
                                   HY_GLOBAL const hy_site_member *members,
                                   HY_GLOBAL const hy_box *box, HY_GLOBAL const int32_t *slot_of,
                                   HY_GLOBAL const hy_float4 *x, HY_GLOBAL int32_t *narrow,
                                   HY_GLOBAL int64_t *wide, HY_GLOBAL int64_t *sums)
{
    hy_await_later();

    HY_SUBGROUP(sg);
    hy_tensor r_f = {{0}};

    HY_FOR_EACH(n, count) {
        const hy_site s = load_site(sites + first + n);
        const int slot = slot_of[s.atom];

        hy_await_previous();
        hy_admit_next();
        const hy_vec3 f = hy_total_force(layout, narrow, wide, s.atom, slot);
        hy_vec3 rest = f;

        hy_clear_force(layout, narrow, wide, s.atom, slot);
        if (s.kind == HY_SITE_CENTRE) {
            for (int m = s.j; m < s.k; m++) {
                const hy_vec3 share = hy_scale(members[m].weight, f);

                hand_over(layout, wide, s, members[m].atom, share);
                rest = hy_sub(rest, share);
            }
        } else {
            hy_arms on = {hy_scale(s.a, f), hy_scale(s.b, f), hy_v3(0, 0, 0)};

            if (s.kind != HY_SITE_LINEAR || s.c != 0) {
                const hy_arms arms = hy_site_arms(s, *box, x);

                on = hy_site_forces(s, arms, f);
                if (virial)
                    correct_virial(&r_f, s, arms, on, f);
            }
            hand_over(layout, wide, s, s.j, on.j);
            hand_over(layout, wide, s, s.k, on.k);
            if (s.l != s.i)
                hand_over(layout, wide, s, s.l, on.l);
            rest = hy_sub(f, hy_add(hy_add(on.j, on.k), on.l));
        }
        hand_over(layout, wide, s, s.i, rest);
    }
    hy_await_previous();
    /* PoCL miscompiles a reduction under a condition; adding zeros is harmless. */
    if ((virial || !HY_NATIVE_SUBGROUPS) && !HY_FIXED(FLAT, 0))
        hy_virial_add_lanes(sg, sums, &r_f);
}
