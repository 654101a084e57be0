/* The running averages that time-averaged restraints act on. A history is the weight of the time
 * before the run, and then the averages. A kernel reads `past` and writes `next`, so the forces of
 * one step can be computed any number of times. */
#ifndef HY_MD_HISTORY_H
#define HY_MD_HISTORY_H

#include "md/domain/atoms.h"

typedef struct {
    int averages; /* Without any, the functions below do nothing. */
    float memory; /* exp(-dt / tau), or 0 without averages */
    hy_float_buffer past, next, snapshot;
    float *saved;
} hy_history;

/* `option` names tau in a message. Release it after a failure too. */
hy_status hy_history_init(hy_history *history, hy_device *dev, int averages, double dt, double tau,
                          const char *option, hy_error *err);
void hy_history_release(hy_history *history);

/* These four accept NULL. */

/* Makes the latest positions that were computed a part of it. Once in each step of dynamics. */
void hy_history_advance(hy_history *history, hy_stream *stream);
/* Copies it to a snapshot on the device, or back. */
void hy_history_snapshot(hy_history *history, hy_stream *stream, bool back);
/* The copy on the host lasts until the next call. The device must be idle for both. */
hy_status hy_history_save(hy_history *history, const float **values, hy_error *err);
/* NULL values start it afresh. */
hy_status hy_history_restore(hy_history *history, const float *values, hy_error *err);

#endif
