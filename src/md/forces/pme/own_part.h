/* A domain's share of the mesh (share.h), for a GPU's kernels. */
#ifndef HY_MD_PME_OWN_PART_H
#define HY_MD_PME_OWN_PART_H

#include "md/domain/cells.h"

/* The atoms that it spreads. */
typedef struct {
    hy_cells cells;
    int32_t room;                /* For the slots of its columns. */
    int32_t first_plane, starts; /* An atom's points may start in so many planes from that one. */
    int32_t offset;              /* Of the step; see hy_progress. */
} hy_own_part;

/* What the solver takes. Other domains hold a plane in up to `layers` layers, by rising rank. A
 * table has [layers][planes] places, in pairs of floats: where the plane's first line lies in the
 * mail that came (x), and in that which goes back (y); or -1. */
typedef struct {
    int32_t first_line;
    int32_t first_plane, planes; /* That it has itself. */
    int32_t layers;
} hy_solver_share;

/* Whose forces a launch gathers. */
enum { HY_GATHER_ALL, HY_GATHER_GUESTS, HY_GATHER_HOME };

HY_INLINE bool hy_may_start_at(hy_own_part part, int plane, int planes)
{
    return plane - part.first_plane + (plane < part.first_plane ? planes : 0) < part.starts;
}

#endif
