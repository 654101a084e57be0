/* Potentials and constraints on distances, directions and angles between the centres of mass of
 * groups. */
#ifndef HY_MD_PULL_H
#define HY_MD_PULL_H

#include "md/bias/pull/sample.h"
#include "md/domain/atoms.h"
#include "md/motion/integrate/shared.h"
#include "system/system.h"

typedef struct hy_pull hy_pull;

/* The first pull option of the input that is not implemented, or NULL. */
const char *hy_pull_unsupported(const hy_system *system);

/* `progress` holds an hy_progress, and a batch has at most `most_steps`. Without pulling, *out is
 * NULL, which the functions below accept. `system` and `atoms` must outlive it. */
hy_status hy_pull_create(const hy_system *system, hy_atoms *atoms, hy_mem *progress, int most_steps,
                         hy_pull **out, hy_error *err);
void hy_pull_destroy(hy_pull *pull);

/* Reads x and the box; adds to the wide forces and the sums. May report HY_FAILED_PULL. */
void hy_pull_compute(hy_pull *pull, hy_stream *stream, hy_yield yield, int offset);

/* After the move of a step whose forces were computed: corrects x and v for the constraints. */
void hy_pull_constrain(hy_pull *pull, hy_stream *stream, bool virial, int offset);
/* At the first step of a batch, outside the dynamics: corrects x, or else v. */
void hy_pull_constrain_start(hy_pull *pull, hy_stream *stream, bool velocities);

/* Queues a copy to the host of the samples of the batch's first steps. */
void hy_pull_fetch(hy_pull *pull, hy_stream *stream, int steps);
/* Once that is done: a sample for each coordinate, `age` steps into the batch. */
const hy_pull_sample *hy_pull_samples(const hy_pull *pull, int age);
hy_status hy_pull_explain_failure(const hy_pull *pull, int age, int64_t step, hy_error *err);

/* Call these three when the stream is idle, and restore after the positions and virtual sites. */
hy_status hy_pull_set_clock(hy_pull *pull, double time_of_step_0, hy_error *err);
hy_status hy_pull_save(hy_pull *pull, hy_pull_state *state, hy_error *err);
hy_status hy_pull_restore(hy_pull *pull, hy_stream *stream, const hy_pull_state *state,
                          hy_error *err);
/* Copies the state aside on the device, or back. */
void hy_pull_snapshot(hy_pull *pull, hy_stream *stream, bool back);

#endif
