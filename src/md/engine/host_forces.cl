/* The device's side of host forces. The arrays of the host may be its own pinned memory, so each
 * element is touched once.
 *
 * Layout: atoms is [count]; positions and forces are [count][3]; the rest as in domain/atoms.h.
 * Launch: any grid.
 */
#include "md/domain/own_force.h"
#include "md/domain/progress.h"
#include "md/domain/stretch.h"
#include "md/domain/sums.h"
#include "md/engine/host_transfer.h"
#include "md/motion/integrate/potential_sum.h"

HY_KERNEL void hy_send_positions(int count, int with_potential,
                                 HY_GLOBAL const hy_coupling_settings *s,
                                 HY_GLOBAL const hy_progress *progress, HY_GLOBAL const hy_box *box,
                                 HY_GLOBAL const int64_t *sums, HY_GLOBAL const int32_t *atoms,
                                 HY_GLOBAL const hy_float4 *x, HY_GLOBAL float *positions,
                                 HY_GLOBAL hy_host_header *header)
{
    HY_FOR_EACH(i, 3 * count) {
        const hy_float4 at = x[atoms[i / 3]];

        positions[i] = i % 3 == 0   ? at.x
                       : i % 3 == 1 ? at.y
                                    : hy_unstretched_z(at.z, box->cz, (float)s->stretch);
    }
    if (hy_global_id() == hy_global_size() - 1) {
        header->potential = with_potential ? hy_potential_so_far(s, *box, sums) : 0;
        header->box = hy_unstretched(*box, s->stretch);
        header->failed_after = progress->failed_after;
    }
}

/* Adds `extra` times the forces to themselves, and the same for the virial. */
HY_KERNEL void hy_scale_forces(hy_layout layout, float extra, int with_virial,
                               HY_GLOBAL const hy_coupling_settings *s, HY_GLOBAL const hy_box *box,
                               HY_GLOBAL const int32_t *slot_of, HY_GLOBAL const int32_t *narrow,
                               HY_GLOBAL int64_t *wide, HY_GLOBAL int64_t *sums)
{
    HY_FOR_EACH(atom, layout.atoms) {
        const hy_vec3 f = hy_total_force(layout, narrow, wide, atom, slot_of[atom]);

        hy_add_own_wide_force(layout, wide, atom, hy_scale(extra, f));
    }
    HY_FOR_EACH(i, with_virial ? 9 : 0) {
        const double dispersion = s->dispersion_virial_volume * s->stretch / hy_box_volume(*box);
        const double virial = hy_sum_value(sums, HY_SUM_VIRIAL + i) + (i % 4 == 0 ? dispersion : 0);

        hy_sum_add(sums, HY_SUM_VIRIAL + i, extra * virial);
    }
}

/* Adds an answer. A fresh one comes from `forces`, and is kept from history[first] on: its bits,
 * and the atom in w. `term` is negative if the energy has none. */
HY_KERNEL void hy_add_host_forces(hy_layout layout, hy_host_totals totals, int count, int fresh,
                                  int first, int term, HY_GLOBAL const int32_t *atoms,
                                  HY_GLOBAL const float *forces, HY_GLOBAL hy_int4 *history,
                                  HY_GLOBAL int64_t *wide, HY_GLOBAL int64_t *sums)
{
    HY_FOR_EACH(i, count) {
        hy_int4 kept;

        if (fresh) {
            kept = hy_make_int4(hy_float_bits(forces[3 * i]), hy_float_bits(forces[3 * i + 1]),
                                hy_float_bits(forces[3 * i + 2]), atoms[i]);
            history[first + i] = kept;
        } else {
            kept = history[first + i];
        }
        hy_add_wide_force(
            layout, wide, kept.w,
            hy_v3(hy_bits_float(kept.x), hy_bits_float(kept.y), hy_bits_float(kept.z)));
    }
    if (hy_global_id() == hy_global_size() - 1) {
        if (term >= 0 && totals.energy != 0)
            hy_sum_add(sums, term, totals.energy);
        HY_UNROLL
        for (int i = 0; i < 9; i++)
            if (totals.virial[i] != 0)
                hy_sum_add(sums, HY_SUM_VIRIAL + i, totals.virial[i]);
    }
}
