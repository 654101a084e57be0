/* The pair lists of the host.
 *
 * A cluster is four consecutive slots. Its list names single atoms, each within a radius of one
 * of the four, and the pair loop gathers a vector of them at a time. So lanes beyond the cut-off
 * come only from the extent of the one cluster, and a list can be ordered by what its atoms need.
 *
 * The clusters are divided into parts, one to a thread. A part keeps its own copy of the atoms that
 * it touches, periodic images included, and its own forces on them. The pair loop therefore knows
 * nothing of the box or of other threads, and the virial is a single sum over those local atoms.
 */
#ifndef HY_MD_HOST_LISTS_H
#define HY_MD_HOST_LISTS_H

#include "base/simd_level.h"
#include "md/forces/pairs/host_pairs.h"

enum { HY_CLUSTER = 4 };

/* Local atoms that stand for nothing. Lists are padded with the first HY_SIMD_WIDEST of them, and
 * clusters with the next, which lies far from those. */
enum { HY_CLUSTER_PADDING = HY_SIMD_WIDEST, HY_FIRST_LOCAL, HY_MOST_LOCAL = 1 << 24 };

/* A slot's kind. With neither of the first two bits it has no Lennard-Jones interactions. The lower
 * bits are left for the search's marks. */
enum {
    HY_KIND_COMMON = 1 << HY_CLUSTER, /* Of the commonest type: water's oxygen, mostly. */
    HY_KIND_GENERAL = 2 << HY_CLUSTER,
    HY_KIND_CHARGED = 4 << HY_CLUSTER
};

/* The detail of a listed atom is its type, and for each atom i of the cluster two bits, these
 * shifted left by i: the pair has no direct interaction; it is not to be counted here at all. */
enum { HY_DETAIL_EXCLUDED = 1 << 20, HY_DETAIL_SKIPPED = HY_DETAIL_EXCLUDED << HY_CLUSTER };

/* A list is whole vectors of byte offsets into the local atoms, in five runs. Atoms of the
 * general runs have details. Those of the outer runs need no Coulomb term. */
typedef struct {
    int32_t atom[HY_CLUSTER]; /* Local atoms: */
    int16_t lj_atoms;         /* this many at the start have Lennard-Jones interactions, */
    int16_t uncharged;        /* and this many at the start have no charge. */
    /* Vectors of: */
    int32_t outer_general; /* atoms of any type, */
    int32_t outer_common;  /* atoms of the commonest type, */
    int32_t common;        /* the same, */
    int32_t general;       /* any atoms, with exclusions, */
    int32_t plain;         /* and atoms of type 0. */
} hy_cluster;

/* Consecutive slots of one column in one image, as consecutive local atoms. */
typedef struct {
    int32_t first_slot, count;
    int32_t first_local;
    int32_t image;
    int32_t next; /* The part's next strip of the same column, or -1. */
} hy_strip;

typedef struct {
    int32_t column, image;
    float x, y; /* The lowest corner of the column's image, nm. */
} hy_neighbour;

/* An array that grows and keeps its contents. */
#define HY_GROWING(T)                                                                              \
    struct {                                                                                       \
        T *at;                                                                                     \
        size_t count, room;                                                                        \
    }

bool hy_make_room(void *pointer_to_array, size_t *room, size_t needed, size_t size);

/* False when memory runs out. */
#define HY_ROOM_FOR(array, needed)                                                                 \
    ((size_t)(needed) <= (array)->room ||                                                          \
     hy_make_room((void *)&(array)->at, &(array)->room, needed, sizeof *(array)->at))

typedef HY_GROWING(hy_neighbour) hy_neighbours;

typedef struct {
    _Alignas(64) int first_slot; /* Of its clusters. Parts share no cache line. */
    int end_slot;
    int first_column;
    hy_status status; /* Of the latest search. */
    int width;        /* Of the vectors in its lists. */

    HY_GROWING(hy_cluster) clusters;
    HY_GROWING(int32_t) lists; /* One after another, with a vector of padding at each end. */
    HY_GROWING(int32_t) details;

    HY_GROWING(hy_strip) strips;
    int32_t *first_strip;     /* [columns], or -1 */
    HY_GROWING(int32_t) type; /* Of each local atom; its count is theirs. */
    HY_GROWING(hy_float4) x;  /* With the charge. */
    HY_GROWING(hy_float4) f;  /* w is unused. */

    /* Where the pair loop goes on: in the clusters, the lists and the details. */
    struct {
        size_t cluster, list, detail;
    } next;

    /* The latest results. One thread adds them to the sums, which are for kernels to share. */
    double lj_energy, coulomb_energy;
    double virial[9];

    /* The search's working memory. */
    hy_neighbours neighbours;
    uint8_t *marks; /* [slots] Bit i: atom i of the current cluster excludes this slot. */
    HY_GROWING(int32_t) marked; /* The slots that have marks. */
    HY_GROWING(char) scratch;
} hy_pair_part;

struct hy_host_pairs {
    const hy_pair_model *model;
    hy_atoms *atoms;
    const int32_t *first_excluded, *excluded; /* As the model's, with those of guests. */
    hy_simd_level level;
    int threads;

    hy_float2 *lj;      /* [types][lj_stride], as the model's */
    hy_float2 *lj_grid; /* Likewise, with c6_grid in x; NULL without LJ-PME. */
    int lj_stride;
    int common_type;

    /* As at the latest search, with a vector's room past the last slot. */
    hy_box box;
    hy_list_radii radii;
    float radius;         /* The longer of those. */
    float *coordinate[3]; /* [slots] */
    uint8_t *kind;        /* [slots] */

    bool has_begun; /* See hy_host_pairs_begin. */
    int columns;
    double *column_cost; /* [columns] */
    int parts;
    hy_pair_part *part;
    double *group_energies; /* [parts][HY_MAX_GROUP_ENERGIES], zero between steps; only with energy
                               groups */
};

typedef struct {
    int first, end;
} hy_slot_range;

/* The slots of a column's atoms, without its fillers. */
static inline hy_slot_range hy_column_slots(const hy_atoms *atoms, const int32_t *cell_start,
                                            int column)
{
    const int32_t *bins = cell_start + (size_t)column * (atoms->cells.bins + 1);

    return (hy_slot_range){bins[0], bins[atoms->cells.bins]};
}

/* columns.c */

/* The images of columns within the radius of a column: half of them, so that each pair is found
 * from one side. The column itself comes first, and images along c last. */
hy_status hy_find_neighbours(const hy_host_pairs *pairs, int column, hy_neighbours *out);
/* The part's strip for a neighbour, which is added if it is new. */
hy_status hy_find_strip(const hy_host_pairs *pairs, hy_pair_part *part, hy_neighbour neighbour,
                        hy_strip *out);
/* An estimate of the time that a column's lists take, in arbitrary units. */
double hy_column_cost(const hy_host_pairs *pairs, int column, hy_neighbours *scratch);
/* Gives each part an equal share of column_cost. */
void hy_divide_columns(hy_host_pairs *pairs);

/* search.c: builds a part's strips and lists. */
typedef hy_status hy_search_part_fn(const hy_host_pairs *pairs, hy_pair_part *part);
HY_SIMD_DECLARE(hy_search_part_fn, hy_search_part);

/* loop.c: adds a part's pairs to its local forces and its energies. It takes the clusters from
 * `next` on whose lists start before `end`. */
typedef void hy_pair_loop_fn(const hy_host_pairs *pairs, hy_pair_part *part, size_t end,
                             bool energies);
HY_SIMD_DECLARE(hy_pair_loop_fn, hy_pair_loop);

/* group_energies.c: after the export of its forces, adds a part's energies to `group_energies`, by
 * group. */
typedef void hy_group_energies_of_part_fn(const hy_host_pairs *pairs, hy_pair_part *part,
                                          const int32_t *group_of, double *group_energies);
HY_SIMD_DECLARE(hy_group_energies_of_part_fn, hy_group_energies_of_part);

/* exchange.c */
/* Copies positions to the local atoms, and clears their forces. */
typedef void hy_import_positions_fn(const hy_host_pairs *pairs, hy_pair_part *part);
HY_SIMD_DECLARE(hy_import_positions_fn, hy_import_positions);
/* Adds every part's forces on these slots to the accumulators. */
typedef void hy_export_forces_fn(const hy_host_pairs *pairs, hy_slot_range slots);
HY_SIMD_DECLARE(hy_export_forces_fn, hy_export_forces);
typedef void hy_sum_virial_fn(hy_pair_part *part);
HY_SIMD_DECLARE(hy_sum_virial_fn, hy_sum_virial);

#endif
