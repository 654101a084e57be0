/* Excluded pairs that may lie beyond the cut-off.
 *
 * A mesh sums every pair, so an excluded one needs its correction at any distance, and the pair
 * loops end at the cut-off. A pair is therefore "far" while a list lasts if nothing stiff holds it
 * well inside the cut-off (tethers.h), or if the search finds it near or beyond. The pair loops
 * then skip it, and this module computes it. Most systems have none, and nothing is launched.
 */
#ifndef HY_MD_FAR_PAIRS_H
#define HY_MD_FAR_PAIRS_H

#include "md/domain/atoms.h"
#include "md/forces/pairs/far_list.h"
#include "md/forces/pairs/model.h"

typedef struct {
    hy_atoms *atoms;
    const hy_pair_model *model;
    hy_far_rule rule;
    int home_candidates; /* Room for those of a domain's guests follows, which are only skipped. */
    HY_BUFFER(hy_int2) candidates; /* See far_list.h. */
    HY_BUFFER(hy_int2) list;       /* [rule.room] The two atoms, in no fixed order. */
    HY_BUFFER(hy_far_count) count;
    hy_far_count *fetched; /* Pinned. */
    hy_float_buffer grid_table;
    hy_kernel *forces;
} hy_far_pairs;

/* `model` and `atoms` must outlive it. Release it after a failure too. */
hy_status hy_far_pairs_init(hy_far_pairs *far, const hy_topology *top, const hy_pair_model *model,
                            hy_atoms *atoms, hy_error *err);
void hy_far_pairs_release(hy_far_pairs *far);

/* Adds to the forces, the virial, HY_TERM_COULOMB and HY_TERM_LJ. */
void hy_far_pairs_compute(hy_far_pairs *far, hy_stream *stream, hy_quantities quantities);
/* See hy_pairs_add_group_energies. */
void hy_far_pairs_add_group_energies(hy_far_pairs *far, hy_stream *stream, const hy_mem *group_of,
                                     hy_mem *group_energies);

/* Fetch, wait for the stream, then fit: if the list overflowed, that makes more room and sets
 * *overflowed. */
void hy_far_pairs_fetch(hy_far_pairs *far, hy_stream *stream);
hy_status hy_far_pairs_fit(hy_far_pairs *far, bool *overflowed, hy_error *err);

#endif
