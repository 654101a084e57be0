#include "md/forces/pairs/halo/host_step.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/parts.h"

#include <omp.h>

/* Atoms by which requests for memory run ahead of their use. */
enum { AHEAD = 48 };

/* One thread's part of one message. */
typedef struct {
    const hy_atoms *atoms;
    const int32_t *list;
    hy_float4 *out, *in;
    int first_guest; /* The local index of the first, if these are guests. */
    int count;
} part;

static int length_of(const int32_t *list, int room)
{
    int low = 0;

    for (int high = room; low < high;) {
        const int middle = low + (high - low) / 2;

        if (list[middle] >= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static part own_part(hy_host_side side, int other)
{
    const hy_halo_peer peer = side.peers[other];
    const int length = length_of(side.list + peer.first, peer.room);
    const int first = hy_part_start(length, omp_get_thread_num(), omp_get_num_threads());
    const int end = hy_part_start(length, omp_get_thread_num() + 1, omp_get_num_threads());

    return (part){.atoms = side.atoms,
                  .list = side.list + peer.first + first,
                  .out = (hy_float4 *)hy_outgoing_on_host(side.channel, other) + first,
                  .in = (hy_float4 *)hy_incoming_on_host(side.channel, other) + first,
                  .first_guest = side.atoms->layout.atoms + peer.first + first,
                  .count = end - first};
}

/* If it `adds`, the messages take turns, since several may name one atom. */
static void for_each_part(hy_host_side side, void (*work)(part), bool adds, const char *name)
{
    const hy_comm *comm = side.atoms->domain->comm;
    const double start = hy_seconds();

#pragma omp parallel num_threads(hy_device_describe(side.atoms->dev)->compute_units)
    for (int other = 0, done = 0; other < comm->count; other++) {
        if (other == comm->rank || side.list[side.peers[other].first] < 0)
            continue;
        if (adds && done++ > 0) {
#pragma omp barrier
        }
        work(own_part(side, other));
    }
    hy_profile_add(side.atoms->dev, name, hy_seconds() - start);
}

static int ahead_of(part p, int i)
{
    return HY_MIN(i + AHEAD, p.count - 1);
}

static void post_positions(part p)
{
    const hy_float4 *x = HY_HOST(&p.atoms->x);

    for (int i = 0; i < p.count; i++)
        p.out[i] = x[p.list[i]];
}

/* Only perturbed atoms' pairs need the guests in x. */
static void take_positions(part p)
{
    hy_float4 *sorted_x = HY_HOST(&p.atoms->sorted_x);
    hy_float4 *x = HY_HOST(&p.atoms->x) + p.first_guest;

    for (int i = 0; i < p.count; i++) {
        hy_will_write(sorted_x + p.list[ahead_of(p, i)]);
        sorted_x[p.list[i]] = p.in[i];
    }
    for (int i = 0; i < p.count && p.atoms->domain->has_perturbed_atoms; i++)
        x[i] = p.in[i];
}

static void post_forces(part p)
{
    const hy_layout layout = p.atoms->layout;
    int32_t *narrow = HY_HOST(&p.atoms->narrow_force);
    int64_t *wide = HY_HOST(&p.atoms->wide_force);
    const int64_t *own = wide + p.first_guest;
    const size_t slots = layout.slots, stride = layout.atom_stride;
    const float unit = 1 / layout.narrow_scale;
    const bool has_huge = hy_has_huge_forces(layout, wide);

    for (int i = 0; i < p.count; i++) {
        const int32_t *sum = narrow + p.list[i];

        for (size_t d = 0; d < 3; d++)
            hy_will_write(narrow + p.list[ahead_of(p, i)] + d * slots);
        hy_will_write(p.out + ahead_of(p, i));
        /* Few guests have more than the narrow sums. */
        if (has_huge || (own[i] | own[i + stride] | own[i + 2 * stride])) {
            p.out[i] =
                hy_with_w(hy_total_force(layout, narrow, wide, p.first_guest + i, p.list[i]), 0);
            hy_clear_force(layout, narrow, wide, p.first_guest + i, p.list[i]);
            continue;
        }
        p.out[i] = hy_make_float4(unit * (float)sum[0], unit * (float)sum[slots],
                                  unit * (float)sum[2 * slots], 0);
        hy_clear_narrow_force(layout, narrow, p.list[i]);
    }
}

/* Without the atomic additions of hy_add_wide_force, which would take most of the time. */
static void take_forces(part p)
{
    const hy_layout layout = p.atoms->layout;
    int64_t *wide = HY_HOST(&p.atoms->wide_force);
    const size_t stride = layout.atom_stride;

    for (int i = 0; i < p.count; i++) {
        const hy_vec3 f = hy_xyz(p.in[i]);
        uint64_t *sum = (uint64_t *)wide + p.list[i];

        for (size_t d = 0; d < 3; d++)
            hy_will_write(wide + p.list[ahead_of(p, i)] + d * stride);
        if (!hy_fits_wide(f)) {
            hy_add_wide_force(layout, wide, p.list[i], f);
            continue;
        }
        sum[0] += (uint64_t)hy_round_to_long(HY_WIDE_SCALE * f.x);
        sum[stride] += (uint64_t)hy_round_to_long(HY_WIDE_SCALE * f.y);
        sum[2 * stride] += (uint64_t)hy_round_to_long(HY_WIDE_SCALE * f.z);
    }
}

static void shorten_messages(hy_host_side side)
{
    for (int to = 0; to < side.atoms->domain->comm->count; to++)
        hy_channel_shorten(side.channel, to,
                           length_of(side.list + side.peers[to].first, side.peers[to].room));
}

void hy_host_post_positions(hy_host_side listed)
{
    shorten_messages(listed);
    for_each_part(listed, post_positions, false, "post positions");
}

void hy_host_take_positions(hy_host_side guests)
{
    for_each_part(guests, take_positions, false, "take positions");
}

void hy_host_post_forces(hy_host_side guests)
{
    shorten_messages(guests);
    for_each_part(guests, post_forces, false, "post forces");
}

void hy_host_take_forces(hy_host_side listed)
{
    for_each_part(listed, take_forces, true, "take forces");
}
