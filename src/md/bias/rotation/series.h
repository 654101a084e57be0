/* The four tables of enforced rotation, with GROMACS's columns. */
#ifndef HY_MD_ROTATION_SERIES_H
#define HY_MD_ROTATION_SERIES_H

#include "md/bias/rotation/plan.h"
#include "md/domain/series.h"

extern const hy_series hy_rotation_series, hy_rotation_angle_series, hy_rotation_slab_series,
    hy_rotation_torque_series;

/* What they are made from: one step of the latest batch. */
typedef struct {
    const hy_rotation_plan *plan;
    double time;
    const hy_slab_sample *slabs;
    const float *scans;
} hy_rotation_samples;

hy_rotation_samples hy_rotation_samples_at(const void *module, const hy_row *row);

#endif
