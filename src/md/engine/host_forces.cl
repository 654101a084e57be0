/* The device's side of host forces. The volatile arrays may be the host's own pinned memory, where
 * each access that must wait for another takes a microsecond.
 *
 * Layout: atoms is [count]; positions and forces are [count][3]; the rest as in domain/atoms.h.
 * Launch: any grid, but for hy_exchange_with_host.
 */
#include "md/domain/own_force.h"
#include "md/domain/progress.h"
#include "md/domain/stretch.h"
#include "md/domain/sums.h"
#include "md/engine/host_transfer.h"
#include "md/motion/integrate/potential_sum.h"

HY_INLINE void send_atoms(int count, HY_GLOBAL const hy_coupling_settings *s,
                          HY_GLOBAL const hy_box *box, HY_GLOBAL const volatile int32_t *atoms,
                          HY_GLOBAL const hy_float4 *x, HY_GLOBAL float *positions)
{
    HY_FOR_EACH(i, 3 * count) {
        const hy_float4 at = x[atoms[i / 3]];

        positions[i] = i % 3 == 0   ? at.x
                       : i % 3 == 1 ? at.y
                                    : hy_unstretched_z(at.z, box->cz, (float)s->stretch);
    }
}

HY_INLINE void send_header(int quantities, double potential,
                           HY_GLOBAL const hy_coupling_settings *s,
                           HY_GLOBAL const hy_progress *progress, HY_GLOBAL const hy_box *box,
                           HY_GLOBAL hy_host_header *header)
{
    header->potential = potential;
    header->box = hy_unstretched(*box, s->stretch);
    header->last_sound_step = hy_last_sound_step(progress);
    header->quantities = quantities;
}

HY_INLINE void add_forces(hy_layout layout, int count, HY_GLOBAL const volatile int32_t *atoms,
                          HY_GLOBAL const volatile float *forces, HY_GLOBAL int64_t *wide)
{
    HY_FOR_EACH(i, count) {
        hy_add_wide_force(layout, wide, atoms[i],
                          hy_v3(forces[3 * i], forces[3 * i + 1], forces[3 * i + 2]));
    }
}

/* `term` is negative if the energy has none. */
HY_INLINE void add_total(int i, double total, int term, HY_GLOBAL int64_t *sums)
{
    const int sum = i < 9 ? HY_SUM_VIRIAL + i : term;

    if (sum >= 0 && total != 0)
        hy_sum_add(sums, sum, total);
}

HY_KERNEL void hy_send_positions(hy_host_exchange exchange, int quantities, int with_potential,
                                 HY_GLOBAL const hy_coupling_settings *s,
                                 HY_GLOBAL const hy_progress *progress, HY_GLOBAL const hy_box *box,
                                 HY_GLOBAL const int64_t *sums, HY_GLOBAL const int32_t *atoms,
                                 HY_GLOBAL const hy_float4 *x, HY_GLOBAL float *positions,
                                 HY_GLOBAL hy_host_header *header)
{
    send_atoms(exchange.count, s, box, atoms + exchange.first_atom, x, positions);
    if (hy_global_id() == hy_global_size() - 1) {
        const double potential = with_potential ? hy_potential_so_far(s, *box, sums) : 0;

        send_header(quantities, potential, s, progress, box, header);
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

HY_KERNEL void hy_add_host_forces(hy_layout layout, hy_host_exchange exchange, int term,
                                  HY_GLOBAL const int32_t *atoms, HY_GLOBAL const float *forces,
                                  HY_GLOBAL int64_t *wide, HY_GLOBAL int64_t *sums)
{
    add_forces(layout, exchange.count, atoms + exchange.first_atom,
               forces + 3 * exchange.first_force, wide);
    if (hy_global_id() == hy_global_size() - 1) {
        HY_UNROLL
        for (int i = 0; i < HY_HOST_TOTALS; i++)
            add_total(i, exchange.total[i], term, sums);
    }
}

/* Returns the exchange's stage, once that is `wanted` or later. Returns HY_HOST_UNKNOWN if the host
 * quits, or has not come so far after `patience` looks. */
HY_INLINE int await_stage(int wanted, int patience,
                          HY_GLOBAL const volatile hy_host_exchange *exchange,
                          HY_GLOBAL volatile hy_host_header *header, HY_GLOBAL int32_t *gave_up)
{
    for (int look = 0; look < patience; look++) {
        const int stage = exchange->stage;

        if (stage >= wanted) {
            /* A GPU starts no volatile load before the branch that leads to it is decided. */
            if (HY_ON_HOST)
                hy_fence_with_host();
            return stage;
        }
        if (look % 16 == 15 && header->quit)
            break;
    }
    *gave_up = 1;
    header->gave_up = 1;
    return HY_HOST_UNKNOWN;
}

/* Both of the above in one kernel, which waits for the host: for its request, and then for its
 * answer. So its arguments are the same at every step, and it can be recorded.
 *
 * Launch: one group, of any size.
 */
HY_KERNEL void hy_exchange_with_host(hy_layout layout, int offset, int quantities, int term,
                                     int patience, HY_GLOBAL const hy_coupling_settings *s,
                                     HY_GLOBAL const hy_progress *progress,
                                     HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_float4 *x,
                                     HY_GLOBAL const hy_host_exchange *ring,
                                     HY_GLOBAL const int32_t *atoms, HY_GLOBAL const float *forces,
                                     HY_GLOBAL float *positions, HY_GLOBAL hy_host_header *header,
                                     HY_GLOBAL int32_t *gave_up, HY_GLOBAL int64_t *wide,
                                     HY_GLOBAL int64_t *sums)
{
    HY_SHARED int stage, last_stage, count, first_atom, first_force;
    const int slot = hy_host_slot(hy_step_at(progress, offset));
    HY_GLOBAL const volatile hy_host_exchange *exchange = ring + slot;

    if (hy_local_id() == 0) {
        const bool is_void = *gave_up || hy_last_sound_step(progress) < progress->elapsed + offset;

        stage = is_void ? (int)HY_HOST_UNKNOWN
                        : await_stage(HY_HOST_REQUESTED, patience, exchange, header, gave_up);
        count = exchange->count;
        first_atom = exchange->first_atom;
        first_force = exchange->first_force;
    }
    hy_barrier();
    if (stage == HY_HOST_REQUESTED) {
        if (hy_local_id() == hy_local_size() - 1)
            send_header(quantities, 0, s, progress, box, header);
        send_atoms(count, s, box, atoms + first_atom, x, positions);
        hy_fence_with_host();
    }
    hy_barrier();
    if (hy_local_id() == 0) {
        last_stage = stage;
        if (stage == HY_HOST_REQUESTED) {
            ((HY_GLOBAL volatile hy_host_header *)header)->sent = slot + 1;
            last_stage = await_stage(HY_HOST_ANSWERED, patience, exchange, header, gave_up);
        }
    }
    hy_barrier();
    if (last_stage == HY_HOST_ANSWERED) {
        add_forces(layout, count, atoms + first_atom, forces + 3 * first_force, wide);
        /* The last work-items are the least likely to have atoms too. */
        for (int i = hy_local_size() - 1 - hy_local_id(); i < HY_HOST_TOTALS; i += hy_local_size())
            add_total(i, exchange->total[i], term, sums);
    }
}
