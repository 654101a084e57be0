/* Numbers that a kernel leaves for data blocks of the energy file, such as one for each restraint.
 * They are wanted at those of its frames whose step is a multiple of an interval. Such a step ends
 * its batch, so the device keeps only the latest. */
#ifndef HY_MD_FRAME_VALUES_H
#define HY_MD_FRAME_VALUES_H

#include "md/domain/module.h"

typedef struct {
    hy_device *dev;
    int interval;
    int64_t pause_interval;
    hy_float_buffer values; /* Empty if none are ever wanted. */
    float *fetched;         /* Pinned. */
} hy_frame_values;

/* Release it after a failure too. */
hy_status hy_frame_values_init(hy_frame_values *v, const hy_setup *setup, int interval,
                               size_t count, hy_error *err);
void hy_frame_values_release(hy_frame_values *v);

/* For hy_module's next_pause, fetch and add_energy_blocks. The last is NULL if none are due. */
int64_t hy_frame_values_next_pause(const hy_frame_values *v, int64_t step);
void hy_frame_values_fetch(hy_frame_values *v, hy_stream *stream, int records);
const float *hy_frame_values_at(const hy_frame_values *v, int64_t step);

#endif
