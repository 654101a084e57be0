/* Pair search and the pair loop, shaped for a GPU. For CUDA and OpenCL devices. */
#ifndef HY_MD_GPU_PAIRS_H
#define HY_MD_GPU_PAIRS_H

#include "md/forces/pairs/exclusions.h"
#include "md/forces/pairs/far_pairs.h"

typedef struct hy_gpu_pairs hy_gpu_pairs;

/* Lists start with no room: see hy_gpu_pairs_fit. They leave out the `far` pairs. */
hy_status hy_gpu_pairs_create(const hy_pair_model *model, hy_atoms *atoms,
                              const hy_exclusions *exclusions, const hy_far_pairs *far,
                              hy_gpu_pairs **out, hy_error *err);
void hy_gpu_pairs_destroy(hy_gpu_pairs *pairs);

void hy_gpu_pairs_search(hy_gpu_pairs *pairs, hy_stream *stream);
void hy_gpu_pairs_compute(hy_gpu_pairs *pairs, hy_stream *stream, hy_quantities quantities);

/* See hy_pairs_add_group_energies. */
hy_status hy_gpu_pairs_prepare_group_energies(hy_gpu_pairs *pairs, hy_error *err);
void hy_gpu_pairs_add_group_energies(hy_gpu_pairs *pairs, hy_stream *stream, const hy_mem *group_of,
                                     hy_mem *group_energies);

/* Waits for the stream. If a search since the last call ran out of room, makes more and sets
 * *grew: the list is then empty, and whatever was computed or recorded with it is void. */
hy_status hy_gpu_pairs_fit(hy_gpu_pairs *pairs, hy_stream *stream, bool *grew, hy_error *err);
/* About the most memory that this makes, for a list of that many entries for each atom. */
size_t hy_gpu_pairs_expected_bytes(int slots, double entries_an_atom);
/* Sets each cluster's element to the number of pairs that it computes, or the like. */
hy_status hy_gpu_pairs_count_work(const hy_gpu_pairs *pairs, float *of_cluster, hy_error *err);

/* Call this whenever the list of far pairs has been given room. */
hy_status hy_gpu_pairs_prepare_skips(hy_gpu_pairs *pairs, hy_error *err);

void hy_gpu_pairs_fetch(hy_gpu_pairs *pairs, hy_stream *stream);
bool hy_gpu_pairs_overflowed(const hy_gpu_pairs *pairs);

#endif
