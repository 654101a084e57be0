/* Short-ranged forces on any device.
 *
 * Every few steps (search_plan.h), a search renews the pair lists in two calls: hy_pairs_sort, and
 * then hy_pairs_search. At every step, hy_pairs_compute runs over the lists. The lists and the
 * loops have one shape for GPUs (gpu/) and one for CPUs (host/); both use the potential of
 * potential.h.
 */
#ifndef HY_MD_PAIRS_H
#define HY_MD_PAIRS_H

#include "md/forces/pairs/halo/halo.h"
#include "md/forces/pairs/survey.h"

typedef struct hy_pairs hy_pairs;

/* `model` and `atoms` must outlive the result. */
hy_status hy_pairs_create(const hy_topology *top, const hy_pair_model *model,
                          const hy_search_plan *plan, hy_survey_sources sources, hy_atoms *atoms,
                          hy_pairs **out, hy_error *err);
void hy_pairs_destroy(hy_pairs *pairs);

/* For a domain, once all traits are known. `system` is that of its home atoms. */
hy_status hy_pairs_add_halo(hy_pairs *pairs, const hy_system *system, hy_error *err);
/* NULL without that. */
hy_halo *hy_pairs_halo(const hy_pairs *pairs);

/* Puts the atoms in the box, chooses a domain's guests, puts all in spatial order, and sets their
 * list_radii. The forces must be zero. */
void hy_pairs_sort(hy_pairs *pairs, hy_stream *stream);
/* Lists the pairs of freshly sorted atoms. */
void hy_pairs_search(hy_pairs *pairs, hy_stream *stream);

/* Both add to the forces, the virial, HY_TERM_LJ and HY_TERM_COULOMB, and they may run side by
 * side. hy_pairs_compute takes the pairs in the lists. hy_pairs_compute_far takes the excluded
 * pairs that may lie beyond the cut-off (far_pairs.h). */
void hy_pairs_compute(hy_pairs *pairs, hy_stream *stream, hy_quantities quantities);
void hy_pairs_compute_far(hy_pairs *pairs, hy_stream *stream, hy_quantities quantities);
/* On a CPU, does a little of the next hy_pairs_compute, in time that a domain would spend waiting.
 */
void hy_pairs_begin(hy_pairs *pairs, hy_quantities quantities);

/* hy_pairs_add_group_energies follows hy_pairs_compute. It adds the energy of each pair to the sum
 * for the two atoms' energy groups (group_accumulator.h). `group_of` has an int32_t for each atom
 * and guest. */
hy_status hy_pairs_prepare_group_energies(hy_pairs *pairs, hy_error *err);
void hy_pairs_add_group_energies(hy_pairs *pairs, hy_stream *stream, const hy_mem *group_of,
                                 hy_mem *group_energies);

/* Waits for the stream. If a pair list has had too little room since the last call, enlarges the
 * list and sets *overflowed. The caller must then take those steps again, starting with a search.
 */
hy_status hy_pairs_verify(hy_pairs *pairs, hy_stream *stream, bool *overflowed, hy_error *err);

/* Sets the element of each own column to the pairs that its lists hold, plus so much for each atom.
 * The device must be idle. */
hy_status hy_pairs_count_work(const hy_pairs *pairs, double an_atom, double *of_column,
                              hy_error *err);

/* To learn of that without waiting: once the copies that the first queues are done, the second says
 * whether a list has overflowed before them. It changes nothing, and calls no driver. */
void hy_pairs_fetch(hy_pairs *pairs, hy_stream *stream);
bool hy_pairs_overflowed(const hy_pairs *pairs);

#endif
