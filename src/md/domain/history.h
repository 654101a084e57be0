/* The running averages that time-averaged restraints act on. A history is the weight of the time
 * before the run, and then the averages. A kernel reads `past` and writes `next`, so the forces of
 * one step can be computed any number of times. */
#ifndef HY_MD_HISTORY_H
#define HY_MD_HISTORY_H

#include "md/domain/module.h"

typedef struct {
    int averages; /* Without any, the functions below do nothing. */
    float memory; /* exp(-dt / tau), or 0 without averages */
    hy_float_buffer past, next;
    const hy_state_info *state;
} hy_history;

/* Registers it as state. Release it after a failure too. */
hy_status hy_history_init(hy_history *history, const hy_setup *setup, hy_history_kind kind,
                          hy_error *err);
void hy_history_release(hy_history *history);

/* Makes the latest positions that were computed a part of it. Once in each step of dynamics. */
void hy_history_advance(hy_history *history, hy_stream *stream);
/* After a restore: starts it afresh, unless the state had it. */
hy_status hy_history_restore(hy_history *history, hy_error *err);

#endif
