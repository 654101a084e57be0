/* What the host's and the GPU's mesh share: the transform's stages, and tables that follow from the
 * settings alone. */
#ifndef HY_MD_PME_PLAN_H
#define HY_MD_PME_PLAN_H

#include "md/forces/pme/influence.h"
#include "md/forces/pme/pme.h"
#include "md/forces/pme/spline.h"

enum { HY_PME_MAX_SIDE = 1024 }; /* A line along any axis must fit in a group's local memory. */

typedef struct {
    hy_pme_settings settings;
    hy_ewald ewald;
    hy_window_table window;
    hy_float4 splitting[HY_SPLITTING_INTERVALS + 1]; /* See influence.h; lowest power first. */
    bool twins; /* Whether hy_solve_twin_waves is worth its time. */
    hy_axis axis[3];
    hy_float2 *roots[3]; /* [n] exp(2 pi i k / n) */
    double *factors[3];  /* [n] the window's correction, by frequency */
    hy_wave_x *waves_x;  /* [nx] by position */
} hy_pme_plan;

/* Checks the settings. Release the plan after a failure too. */
hy_status hy_pme_plan_init(hy_pme_plan *plan, const hy_pme_settings *settings, hy_error *err);
void hy_pme_plan_release(hy_pme_plan *plan);

/* The fields of the hy_wave_line at these positions along y and z, in their order. */
hy_float4 hy_pme_wave_line(const hy_pme_plan *plan, int y, int z);

#endif
