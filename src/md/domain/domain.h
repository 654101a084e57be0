/* One of the domains over which a simulation is split, as its forces see it.
 *
 * Two things are divided, each in its own way:
 *
 * Molecules. Each has its home in one domain, which moves and constrains it and computes its bonded
 * terms. To that work a domain is an ordinary system, of its home atoms.
 *
 * Space. Each domain owns a run of the search's columns (cells.h), which is a slab across x, and
 * computes the pairs that those columns list and their share of the mesh. For that it is sent the
 * atoms in them and near them that are at home elsewhere. These are its guests. They have the local
 * indices after the home atoms', and are chosen anew at each search (forces/pairs/halo).
 *
 * A molecule starts out at home in the domain that owns its place, so at first the guests are a
 * thin halo. No result relies on that. As molecules stray, the guests grow in number, until they
 * outgrow the room that was set aside. The engine then divides the system anew (engine/domains). */
#ifndef HY_MD_DOMAIN_H
#define HY_MD_DOMAIN_H

#include "comm/link.h"

enum { HY_GUEST_RUN = 64 }; /* Room for guests comes in multiples of this. */

typedef struct {
    int32_t atoms;                    /* At home. */
    int32_t first_column, end_column; /* That it owns. */
    int32_t slots;                    /* Room for the atoms of those columns, with their fillers. */
    float lowest, highest;            /* The fractions of edge a between which those may lie. */
} hy_region;

/* For the guests of one domain from another. One place always stays empty. */
typedef struct {
    int32_t atoms, exclusions;
} hy_guest_room;

/* The same on every domain, until the system is divided anew. */
typedef struct {
    float reach; /* Of the halo, nm; no pair list may reach further. */
    hy_region region[HY_MAX_RANKS];
    hy_guest_room room[HY_MAX_RANKS][HY_MAX_RANKS]; /* [home][host] */
} hy_regions;

enum { HY_MAX_TRAITS = 10 };

typedef struct {
    const hy_comm *comm; /* Rank 0 leads: it couples, records, and runs most methods. */
    hy_link *link;
    const hy_regions *regions;
    int total_atoms;
    /* The leader has all perturbed atoms, and needs whatever is near them among its guests. */
    bool has_perturbed_atoms;
    int offset; /* Of the step that is being queued; see hy_progress. */

    /* Tables with an element for each home atom and guest. A guest brings its own along. */
    int trait_count;
    struct {
        hy_mem *table;
        int words; /* Of 32 bits, in an element. */
    } trait[HY_MAX_TRAITS];
} hy_domain;

/* These take NULL for a simulation that is not split. */
static inline bool hy_leads(const hy_domain *domain)
{
    return !domain || domain->comm->rank == 0;
}

static inline hy_guest_room hy_room_of_host(const hy_domain *domain, int host)
{
    hy_guest_room all = {0, 0};

    for (int home = 0; domain && home < domain->comm->count; home++) {
        all.atoms += domain->regions->room[home][host].atoms;
        all.exclusions += domain->regions->room[home][host].exclusions;
    }
    return all;
}

static inline hy_guest_room hy_own_room(const hy_domain *domain)
{
    return hy_room_of_host(domain, domain ? domain->comm->rank : 0);
}

static inline hy_region hy_own_region(const hy_domain *domain)
{
    return domain->regions->region[domain->comm->rank];
}

#endif
