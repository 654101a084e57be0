/* Pull coordinates that are held at their references. */
#ifndef HY_MD_PULL_CONSTRAINTS_H
#define HY_MD_PULL_CONSTRAINTS_H

#include "md/bias/pull/tables.h"
#include "md/bias/variables/variables.h"

/* Starts from zeros, and stays so if there are none. */
typedef struct {
    hy_variables *variables;
    hy_kernel *solve, *move;
    HY_BUFFER(hy_mobility) mobilities; /* Of each group. */
    HY_BUFFER(hy_overlap) overlaps;
    int overlap_count, passes;
    hy_mem *atom_groups; /* The integrator's, which tell the frozen axes. */
    hy_centre_buffer moved, moved_rest, behind, behind_rest, impulses;
    HY_BUFFER(hy_tie) ties;
} hy_pull_constraints;

const char *hy_pull_constraints_unsupported(const hy_system *system);
hy_status hy_pull_constraints_init(hy_pull_constraints *c, hy_variables *variables,
                                   hy_mem *atom_groups, hy_error *err);
void hy_pull_constraints_release(hy_pull_constraints *c);

/* After the atoms have moved in a step. */
void hy_pull_constrain_move(hy_pull_constraints *c, const hy_step *step);
/* Before the first step: the positions, or else the velocities. */
void hy_pull_constrain_start(hy_pull_constraints *c, hy_stream *stream, bool positions);

#endif
