/* On the host, domains hand their charges over to those that own their planes (share.h), and get
 * the forces back. In a skewed box a slab touches most planes, and transforming them all takes a
 * CPU far longer than these messages do.
 *
 * A charge belongs to the plane in which its points start. A domain makes a parcel for each owner,
 * itself included: where each of that one's planes starts, and then the charges, plane by plane. */
#ifndef HY_MD_PME_HANDOVER_H
#define HY_MD_PME_HANDOVER_H

#include "md/forces/pme/share.h"

typedef struct {
    hy_mesh_range planes;
    int room;          /* For charges; 0 if there is no such parcel. */
    int32_t *start;    /* [planes.count + 1] */
    hy_float4 *charge; /* With its position, as in sorted_x. */
    hy_float4 *force;  /* The answer. */
} hy_parcel;

/* One thread's charged slots, sorted by plane. */
typedef struct {
    const int32_t *slots;
    int32_t *start; /* [planes + 2] in `slots` */
    int32_t *place; /* [planes] of the first in its parcel; -1 if that has no room */
} hy_sorted_charges;

/* Starts from zeros. */
typedef struct {
    const hy_mesh_share *share;
    int ranks;
    hy_parcel out[HY_MAX_RANKS], in[HY_MAX_RANKS];
    const hy_channel *charges, *forces;
    hy_float4 *own_charges, *own_forces; /* In place of messages to itself. */
} hy_handover;

/* Release it after a failure too. */
hy_status hy_handover_init(hy_handover *handover, const hy_mesh_share *share, hy_error *err);
void hy_handover_release(hy_handover *handover);

/* In the order of a step. Threads may post and take at once, each for its own charges.
 * hy_handover_plan sets their places, and reports parcels that lack room. */
void hy_handover_plan(hy_handover *handover, const hy_sorted_charges *sorted, int count);
void hy_handover_post(const hy_handover *handover, hy_sorted_charges sorted);
void hy_handover_pass_charges(const hy_handover *handover, hy_stream *stream);
void hy_handover_pass_forces(const hy_handover *handover, hy_stream *stream);
void hy_handover_take(const hy_handover *handover, hy_sorted_charges sorted);

static inline int hy_parcel_count(const hy_parcel *parcel)
{
    return parcel->room > 0 ? parcel->start[parcel->planes.count] : 0;
}

/* The places of the charges that start in a plane, of `planes` in all. */
static inline hy_mesh_range hy_charges_in_plane(const hy_parcel *parcel, int plane, int planes)
{
    const int i = hy_row_in(parcel->planes, plane, planes);

    if (parcel->room == 0 || i >= parcel->planes.count)
        return (hy_mesh_range){0, 0};
    return (hy_mesh_range){parcel->start[i], parcel->start[i + 1] - parcel->start[i]};
}

#endif
