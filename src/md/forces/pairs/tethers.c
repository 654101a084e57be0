#include "md/forces/pairs/tethers.h"

#include "base/alloc.h"

#include <math.h>

/* kJ/mol/nm^2. Covalent bonds lie above it, and those of coarse-grained models far below. */
static const double least_stiffness = 1e5;

typedef struct {
    int atom;
    int next; /* The next link from the same atom, or 0. */
    double length;
} link;

typedef struct {
    int *first_link; /* [atoms], or 0 */
    link *links;     /* From index 1. */
    int link_count;
    double *distance; /* [atoms] Along links from the latest walk's start; infinite if too far. */
    int *reached;     /* The atoms whose distance is finite. */
    int reached_count;
} graph;

static void join(graph *g, int a, int b, double length)
{
    const int ends[2] = {a, b};

    for (int i = 0; i < 2 && isfinite(length); i++) {
        g->links[++g->link_count] = (link){ends[1 - i], g->first_link[ends[i]], length};
        g->first_link[ends[i]] = g->link_count;
    }
}

/* Dijkstra's search. It reaches a few dozen atoms, so the nearest is found by a plain scan. */
static void walk(graph *g, int start, double reach)
{
    while (g->reached_count > 0)
        g->distance[g->reached[--g->reached_count]] = INFINITY;
    g->distance[start] = 0;
    g->reached[g->reached_count++] = start;
    for (int done = 0; done < g->reached_count; done++) {
        int nearest = done;

        for (int i = done; i < g->reached_count; i++)
            if (g->distance[g->reached[i]] < g->distance[g->reached[nearest]])
                nearest = i;

        const int atom = g->reached[nearest];

        g->reached[nearest] = g->reached[done];
        g->reached[done] = atom;
        for (int l = g->first_link[atom]; l != 0; l = g->links[l].next) {
            const link *to = &g->links[l];
            const double distance = g->distance[atom] + to->length;

            if (!(distance < fmin(reach, g->distance[to->atom])))
                continue;
            if (!isfinite(g->distance[to->atom]))
                g->reached[g->reached_count++] = to->atom;
            g->distance[to->atom] = distance;
        }
    }
}

/* The longer of a bond's lengths in states A and B; infinite if it is soft in either. */
static double bond_length(const hy_parameters *bond)
{
    const double *p = bond->p;
    const bool squared = bond->kind == HY_F_G96_BONDS;
    const double stiffness = squared ? 2 * fmin(p[1] * p[0], p[3] * p[2]) : fmin(p[1], p[3]);
    const double length = fmax(p[0], p[2]);

    return stiffness < least_stiffness ? INFINITY : squared ? sqrt(length) : length;
}

/* A site is taken to lie no further from its first atom than its other atoms do. */
static double site_length(graph *g, hy_interaction kind, const int *entry, double reach)
{
    double length = 0;

    walk(g, entry[2], reach);
    for (int i = 3; i <= hy_interactions[kind].atoms; i++)
        length = fmax(length, g->distance[entry[i]]);
    return length;
}

static bool makes_links(hy_interaction kind)
{
    return kind == HY_F_BONDS || kind == HY_F_G96_BONDS ||
           (kind >= HY_F_CONSTRAINTS && kind < HY_F_VSITEN);
}

static void add_links(graph *g, hy_interaction kind, const int *entry, const hy_parameters *given,
                      double reach)
{
    if (kind == HY_F_SETTLE) {
        join(g, entry[1], entry[2], given->p[0]);
        join(g, entry[1], entry[3], given->p[0]);
    } else if (hy_is_virtual_site(kind)) {
        join(g, entry[1], entry[2], site_length(g, kind, entry, reach));
    } else if (kind == HY_F_CONSTRAINTS || kind == HY_F_CONSTRAINTS_NC) {
        join(g, entry[1], entry[2], fmax(given->p[0], given->p[1]));
    } else {
        join(g, entry[1], entry[2], bond_length(given));
    }
}

static hy_status build(graph *g, const hy_molecule_type *molecule, const hy_force_field *ff,
                       double reach, hy_error *err)
{
    size_t most_links = 1;

    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++)
        most_links += makes_links(kind) ? (size_t)4 * molecule->lists[kind].count : 0;
    HY_TRY(HY_NEW(&g->links, most_links, err));
    HY_TRY(HY_NEW(&g->first_link, molecule->atom_count, err));
    HY_TRY(HY_NEW(&g->distance, molecule->atom_count, err));
    HY_TRY(HY_NEW(&g->reached, molecule->atom_count, err));
    for (int a = 0; a < molecule->atom_count; a++)
        g->distance[a] = INFINITY;
    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++) {
        for (int i = 0; i < molecule->lists[kind].count && makes_links(kind); i++) {
            const int *entry =
                molecule->lists[kind].entries + (size_t)i * (1 + hy_interactions[kind].atoms);

            add_links(g, kind, entry, &ff->parameters[entry[0]], reach);
        }
    }
    return HY_OK;
}

hy_status hy_find_tethered(const hy_molecule_type *molecule, const hy_force_field *ff, double reach,
                           bool *tethered, hy_error *err)
{
    graph g = {0};
    const hy_status status = build(&g, molecule, ff, reach, err);

    for (int a = 0; a < molecule->atom_count && status == HY_OK; a++) {
        walk(&g, a, reach);
        for (int e = molecule->exclusion_start[a]; e < molecule->exclusion_start[a + 1]; e++)
            tethered[e] = isfinite(g.distance[molecule->exclusions[e]]);
    }
    free(g.links);
    free(g.first_link);
    free(g.distance);
    free(g.reached);
    return status;
}
