/* What the host and the kernels of the halo share.
 *
 * A domain lists the home atoms that each other one needs, in rising order, and keeps the lists one
 * after another, each in its room. Its guests are in the same order: by home, and as listed there.
 *
 * At a search, a message with room for R atoms and E exclusions is these words of 32 bits:
 *     [R][4]  position and charge; an empty place has a filler's
 *     [R]     Lennard-Jones type
 *     [R]     where the atom's exclusions start
 *     [E]     exclusions: the other atom's place in the message; the atom's own if that is absent
 *     [R][W]  for each trait, of W words
 *
 * In other steps it is [R] positions, and the answer is [R] forces. */
#ifndef HY_MD_HALO_TABLES_H
#define HY_MD_HALO_TABLES_H

#include "md/forces/pairs/halo/reach.h"

enum {
    HY_HALO_CHUNK = 16, /* Home atoms that a work-item lists. */
    HY_HALO_RUN = 64,   /* As HY_GUEST_RUN. */
    HY_CANDIDATE =
        1 << 29 /* Of an exclusion that may be a far pair, with HY_UNTETHERED if it is that. */
};

/* The atoms that go to one domain, or that come from one. */
typedef struct {
    int32_t first, room;                     /* Among the listed atoms, or among the guests. */
    int32_t first_exclusion, exclusion_room; /* The first only for guests. */
} hy_halo_peer;

typedef struct {
    hy_halo_rule rule;
    int32_t rank, ranks;
    int32_t atoms, chunks;  /* At home. */
    int32_t listed, guests; /* Room for those of all domains. */
    /* From the index of a guest's exclusion to that among the candidates for far pairs; unused
     * unless there is a mesh. */
    int32_t has_candidates, to_candidate;
} hy_halo_shape;

#endif
