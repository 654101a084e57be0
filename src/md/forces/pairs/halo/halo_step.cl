/* Each step's messages of the halo: positions out, and forces back. See halo_search.cl.
 *
 * Units:  x nm, forces kJ/mol/nm.
 * Launch: any grid. */
#include "md/domain/forces.h"
#include "md/forces/pairs/halo/tables.h"

/* Every kernel here starts with these parameters. */
#define HALO_PARAMETERS                                                                            \
    int count, HY_GLOBAL const hy_halo_peer *HY_RESTRICT peers,                                    \
        HY_GLOBAL const uint8_t *HY_RESTRICT peer_of, HY_GLOBAL const hy_int2 *HY_RESTRICT routes, \
        HY_GLOBAL hy_float4 *HY_RESTRICT mail

/* The place of listed atom or guest `i` in the messages that go out (x), or that come in (y). */
#define MAIL(side, i)                                                                              \
    mail[routes[peer_of[(i) / HY_HALO_RUN]].side + (i)-peers[peer_of[(i) / HY_HALO_RUN]].first]

HY_KERNEL void hy_post_positions(HALO_PARAMETERS, HY_GLOBAL const int32_t *HY_RESTRICT listed,
                                 HY_GLOBAL const hy_float4 *HY_RESTRICT x)
{
    hy_await_previous();
    HY_FOR_EACH(i, count) {
        if (listed[i] >= 0)
            MAIL(x, i) = x[listed[i]];
    }
}

/* Only perturbed atoms' pairs need the guests in x, and `sets_x`. */
HY_KERNEL void hy_take_positions(HALO_PARAMETERS, int atoms, int sets_x,
                                 HY_GLOBAL const int32_t *HY_RESTRICT slot_of,
                                 HY_GLOBAL hy_float4 *HY_RESTRICT x,
                                 HY_GLOBAL hy_float4 *HY_RESTRICT sorted_x)
{
    HY_FOR_EACH(i, count) {
        const int slot = slot_of[atoms + i];

        if (slot >= 0)
            sorted_x[slot] = MAIL(y, i);
        if (slot >= 0 && sets_x)
            x[atoms + i] = MAIL(y, i);
    }
}

/* Clears them too. */
HY_KERNEL void hy_post_forces(HALO_PARAMETERS, hy_layout layout,
                              HY_GLOBAL const int32_t *HY_RESTRICT slot_of,
                              HY_GLOBAL int32_t *narrow, HY_GLOBAL int64_t *wide)
{
    hy_await_previous();
    HY_FOR_EACH(i, count) {
        const int atom = layout.atoms + i;
        const int slot = slot_of[atom];

        if (slot < 0)
            continue;
        MAIL(x, i) = hy_with_w(hy_total_force(layout, narrow, wide, atom, slot), 0);
        hy_clear_force(layout, narrow, wide, atom, slot);
    }
}

HY_KERNEL void hy_take_forces(HALO_PARAMETERS, hy_layout layout,
                              HY_GLOBAL const int32_t *HY_RESTRICT listed, HY_GLOBAL int64_t *wide)
{
    HY_FOR_EACH(i, count) {
        const hy_vec3 f = listed[i] >= 0 ? hy_xyz(MAIL(y, i)) : hy_v3(0, 0, 0);

        if (f.x != 0 || f.y != 0 || f.z != 0)
            hy_add_wide_force(layout, wide, listed[i], f);
    }
}
