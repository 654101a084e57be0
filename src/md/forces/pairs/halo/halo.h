/* A domain's guests (domain/domain.h): chooses them at each search, brings their positions at every
 * step, and returns their forces. All domains make the same calls. */
#ifndef HY_MD_HALO_H
#define HY_MD_HALO_H

#include "md/forces/pairs/exclusions.h"
#include "md/forces/pairs/far_pairs.h"

typedef struct hy_halo hy_halo;

/* The tables that have room for guests, beside the domain's traits. They must outlive the halo. */
typedef struct {
    hy_int_buffer type;
    const hy_exclusions *exclusions;
    const hy_far_pairs *far;
} hy_guest_tables;

/* Once all traits are known. Destroy *out after a failure too. */
hy_status hy_halo_create(const hy_system *system, hy_guest_tables tables, hy_halo **out,
                         hy_error *err);
void hy_halo_destroy(hy_halo *halo);

/* Before a sort. Puts the home atoms in the box. */
void hy_halo_choose_guests(hy_halo *halo, hy_stream *stream);
/* In a step without one. */
void hy_halo_send_positions(hy_halo *halo, hy_stream *stream);
void hy_halo_receive_positions(hy_halo *halo, hy_stream *stream);
/* These move the guests' forces in these accumulators to their homes. With multiple time stepping
 * there are two sets, which `level` numbers. */
void hy_halo_send_forces(hy_halo *halo, hy_stream *stream, const hy_atoms *atoms, int level);
void hy_halo_receive_forces(hy_halo *halo, hy_stream *stream, const hy_atoms *atoms, int level);

#endif
