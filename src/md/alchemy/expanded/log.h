/* The tables of an expanded ensemble in the log, as GROMACS has them and scripts read them. */
#ifndef HY_MD_EXPANDED_LOG_H
#define HY_MD_EXPANDED_LOG_H

#include "system/system.h"

#include <stdio.h>

/* `state` is the array of system/sampling_state.h. The first needs only what precedes its matrices.
 */
void hy_log_weights(const hy_system *system, const double *state, int here, FILE *to);
void hy_log_transitions(const hy_system *system, const double *state, FILE *to);

#endif
