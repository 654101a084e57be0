/* Pair search and the pair loop, shaped for a CPU's vector units. For the host device only. */
#ifndef HY_MD_HOST_PAIRS_H
#define HY_MD_HOST_PAIRS_H

#include "md/forces/pairs/exclusions.h"

typedef struct hy_host_pairs hy_host_pairs;

/* How a pair loop wants the atoms sorted. */
typedef struct {
    int cluster;         /* Columns are padded to a multiple of this. */
    double cube_atoms;   /* A column is as wide as a cube that holds this many atoms. */
    int search_interval; /* Steps; a divisor of 100. */
} hy_pair_shape;

hy_pair_shape hy_host_pairs_shape(void);

/* The first three must outlive it. */
hy_status hy_host_pairs_create(const hy_pair_model *model, hy_atoms *atoms,
                               const hy_exclusions *exclusions, hy_host_pairs **out, hy_error *err);
void hy_host_pairs_destroy(hy_host_pairs *pairs);

/* Builds the lists from freshly sorted atoms, out to their list_radii. */
hy_status hy_host_pairs_search(hy_host_pairs *pairs, hy_error *err);
/* Takes these excluded pairs out of fresh lists. Each names its lower atom first. Sorts them. */
hy_status hy_host_pairs_skip(hy_host_pairs *pairs, hy_int2 *far_list, int count, hy_error *err);

/* Reads sorted_x and the images; adds to the forces, the virial, HY_TERM_LJ and HY_TERM_COULOMB. */
void hy_host_pairs_compute(hy_host_pairs *pairs, hy_quantities quantities);
/* May precede that, and does a little of its work. */
void hy_host_pairs_begin(hy_host_pairs *pairs, hy_quantities quantities);

/* Sets each cluster's element to the number of pairs that it computes, or the like. */
void hy_host_pairs_count_work(const hy_host_pairs *pairs, float *of_cluster);

/* See hy_pairs_add_group_energies. */
hy_status hy_host_pairs_prepare_group_energies(hy_host_pairs *pairs, hy_error *err);
void hy_host_pairs_add_group_energies(hy_host_pairs *pairs, const int32_t *group_of,
                                      int64_t *group_energies);

#endif
