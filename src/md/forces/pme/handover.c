#include "md/forces/pme/handover.h"

#include "base/alloc.h"
#include "base/prefetch.h"
#include "md/domain/progress.h"

_Static_assert(sizeof(hy_float4) == HY_MAIL_UNIT, "routes count charges");

static int all_planes(const hy_handover *h)
{
    return h->share->plan->settings.grid[0];
}

/* Whatever a domain has may lie in any plane that its slab touches. */
static hy_parcel parcel_between(const hy_handover *h, int from, int to)
{
    const hy_mesh_range touched = hy_planes_of_slab(h->share, from);
    const hy_mesh_range owned = hy_planes_of_owner(h->share, to);
    const int planes = all_planes(h);
    const bool meet = hy_row_in(touched, owned.first, planes) < touched.count ||
                      hy_row_in(owned, touched.first, planes) < owned.count;
    const int slots = h->share->atoms->domain->regions->region[from].slots;

    return (hy_parcel){.planes = owned, .room = meet && owned.count > 0 ? slots : 0};
}

/* In units of a charge, as is the next. */
static size_t head_size(const hy_parcel *p)
{
    return p->room > 0 ? HY_CEIL_DIV((p->planes.count + 1) * sizeof *p->start, HY_MAIL_UNIT) : 0;
}

static size_t full_size(const hy_parcel *p)
{
    return head_size(p) + p->room;
}

hy_status hy_handover_init(hy_handover *h, const hy_mesh_share *share, hy_error *err)
{
    const hy_domain *domain = share->atoms->domain;
    const int own = domain->comm->rank, ranks = domain->comm->count;
    size_t there[HY_MAX_RANKS * HY_MAX_RANKS], back[HY_MAX_RANKS * HY_MAX_RANKS];

    h->share = share;
    h->ranks = ranks;
    for (int from = 0; from < ranks; from++) {
        h->out[from] = parcel_between(h, own, from);
        h->in[from] = parcel_between(h, from, own);
        for (int to = 0; to < ranks; to++) {
            const hy_parcel parcel = parcel_between(h, from, to);

            there[from * ranks + to] = full_size(&parcel) * HY_MAIL_UNIT;
            back[to * ranks + from] = (size_t)parcel.room * HY_MAIL_UNIT;
        }
    }
    HY_TRY(HY_NEW(&h->own_charges, full_size(&h->out[own]), err));
    HY_TRY(HY_NEW(&h->own_forces, h->out[own].room, err));
    HY_TRY(hy_link_add_channel(domain->link, there, &h->charges, err));
    return hy_link_add_channel(domain->link, back, &h->forces, err);
}

void hy_handover_release(hy_handover *h)
{
    free(h->own_charges);
    free(h->own_forces);
}

static void point_at(hy_parcel *p, hy_float4 *charges, hy_float4 *forces)
{
    p->start = (int32_t *)charges;
    p->charge = charges + head_size(p);
    p->force = forces;
}

/* Channels have their memory only once they are connected. */
static void find_parcels(hy_handover *h)
{
    for (int other = 0; other < h->ranks; other++) {
        const bool is_own = other == h->share->atoms->domain->comm->rank;

        point_at(&h->out[other], is_own ? h->own_charges : hy_outgoing_on_host(h->charges, other),
                 is_own ? h->own_forces : hy_incoming_on_host(h->forces, other));
        point_at(&h->in[other], is_own ? h->own_charges : hy_incoming_on_host(h->charges, other),
                 is_own ? h->own_forces : hy_outgoing_on_host(h->forces, other));
    }
}

/* Returns whether they fit. If not, the parcel stays empty. */
static bool plan_parcel(const hy_handover *h, const hy_parcel *p, const hy_sorted_charges *sorted,
                        int count)
{
    int total = 0, place = 0;

    for (int i = 0; i < p->planes.count; i++) {
        const int x = (p->planes.first + i) % all_planes(h);

        for (const hy_sorted_charges *s = sorted; s < sorted + count; s++)
            total += s->start[x + 1] - s->start[x];
    }

    const bool fits = total <= p->room;

    for (int i = 0; i <= p->planes.count; i++) {
        const int x = (p->planes.first + i) % all_planes(h);

        if (p->room > 0)
            p->start[i] = place;
        for (const hy_sorted_charges *s = sorted; s < sorted + count && i < p->planes.count; s++) {
            s->place[x] = fits ? place : -1;
            place += fits ? s->start[x + 1] - s->start[x] : 0;
        }
    }
    return fits;
}

void hy_handover_plan(hy_handover *h, const hy_sorted_charges *sorted, int count)
{
    const hy_atoms *atoms = h->share->atoms;

    find_parcels(h);
    for (const hy_parcel *p = h->out; p < h->out + h->ranks; p++)
        if (!plan_parcel(h, p, sorted, count))
            hy_report_outgrown(HY_HOST(&atoms->progress), atoms->domain->offset,
                               p->room > 0 ? HY_OUTGREW_ROOM : HY_OUTGREW_PLANES, 0);
}

/* One thread's charges in one plane. */
typedef struct {
    const int32_t *slots;
    int count;
    hy_float4 *charge, *force;
} run;

/* In a parcel's i-th plane; empty past its last. */
static run run_of(const hy_handover *h, hy_sorted_charges s, const hy_parcel *p, int i)
{
    const int x = (p->planes.first + i) % all_planes(h);

    if (i >= p->planes.count || p->room == 0 || s.place[x] < 0)
        return (run){0};
    return (run){s.slots + s.start[x], s.start[x + 1] - s.start[x], p->charge + s.place[x],
                 p->force + s.place[x]};
}

void hy_handover_post(const hy_handover *h, hy_sorted_charges sorted)
{
    const hy_float4 *sorted_x = HY_HOST(&h->share->atoms->sorted_x);

    for (const hy_parcel *p = h->out; p < h->out + h->ranks; p++) {
        for (int i = 0; i < p->planes.count; i++) {
            const run now = run_of(h, sorted, p, i), next = run_of(h, sorted, p, i + 1);

            hy_prefetch_to_write(next.charge, next.count * sizeof *next.charge);
            for (int k = 0; k < now.count; k++)
                now.charge[k] = sorted_x[now.slots[k]];
        }
    }
}

void hy_handover_pass_charges(const hy_handover *h, hy_stream *stream)
{
    for (int to = 0; to < h->ranks; to++)
        hy_channel_shorten(h->charges, to, head_size(&h->out[to]) + hy_parcel_count(&h->out[to]));
    hy_channel_pass(h->charges, stream);
}

void hy_handover_pass_forces(const hy_handover *h, hy_stream *stream)
{
    for (int to = 0; to < h->ranks; to++)
        hy_channel_shorten(h->forces, to, hy_parcel_count(&h->in[to]));
    hy_channel_pass(h->forces, stream);
}

void hy_handover_take(const hy_handover *h, hy_sorted_charges sorted)
{
    const hy_atoms *atoms = h->share->atoms;
    const hy_layout layout = atoms->layout;
    const int32_t *atom_of = HY_HOST(&atoms->atom_of);
    int32_t *narrow = HY_HOST(&atoms->narrow_force);
    int64_t *wide = HY_HOST(&atoms->wide_force);

    for (const hy_parcel *p = h->out; p < h->out + h->ranks; p++) {
        for (int i = 0; i < p->planes.count; i++) {
            const run now = run_of(h, sorted, p, i), next = run_of(h, sorted, p, i + 1);

            hy_prefetch_to_read(next.force, next.count * sizeof *next.force);
            for (int k = 0; k < now.count; k++)
                hy_add_slot_force(layout, narrow, wide, atom_of, now.slots[k],
                                  hy_xyz(now.force[k]));
        }
    }
}
