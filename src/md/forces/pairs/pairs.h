/* Short-ranged forces on any device: chooses how often to search and how far, and hands the work
 * to the loops shaped for a GPU or for a CPU. */
#ifndef HY_MD_PAIRS_H
#define HY_MD_PAIRS_H

#include "md/domain/atoms.h"
#include "md/forces/pairs/model.h"

typedef struct hy_pairs hy_pairs;

/* It follows from the input alone, so a continued run makes the same lists. */
typedef struct {
    hy_cells cells;
    int interval;       /* Steps between searches. */
    double radius;      /* nm */
    double gpu_entries; /* Roughly how long a GPU's list is. */
} hy_search_plan;

hy_status hy_plan_search(const hy_device *dev, const hy_tpr *tpr, const hy_pair_model *model,
                         hy_search_plan *plan, hy_error *err);

/* `model` and `atoms` must outlive it. */
hy_status hy_pairs_create(const hy_pair_model *model, const hy_search_plan *plan, hy_atoms *atoms,
                          hy_pairs **out, hy_error *err);
void hy_pairs_destroy(hy_pairs *pairs);

/* Puts the atoms in the box and in spatial order. The forces must be zero. */
void hy_pairs_sort(hy_pairs *pairs, hy_stream *stream);
/* Lists the pairs of freshly sorted atoms. */
void hy_pairs_search(hy_pairs *pairs, hy_stream *stream);
void hy_pairs_compute(hy_pairs *pairs, hy_stream *stream, hy_yield yield);

/* Right after hy_pairs_compute: adds the same energies to the fixed-point `shares`, by the groups
 * of the two atoms (energy_groups/tally.h). `group_of` has a byte for each atom. */
hy_status hy_pairs_prepare_shares(hy_pairs *pairs, hy_error *err);
void hy_pairs_share(hy_pairs *pairs, hy_stream *stream, const hy_mem *group_of, hy_mem *shares);

/* Waits for the stream. Sets *void_work if a list overflowed since the last call. There is then
 * more room, and whatever was computed or recorded since must be done again, from a search. */
hy_status hy_pairs_verify(hy_pairs *pairs, hy_stream *stream, bool *void_work, hy_error *err);

#endif
