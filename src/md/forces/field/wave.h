/* One component of an applied electric field:
 *     E(t) = amplitude cos(omega (t - peak)) exp(-decay (t - peak)^2) */
#ifndef HY_MD_FIELD_WAVE_H
#define HY_MD_FIELD_WAVE_H

#include "device/dialect.h"

typedef struct {
    double amplitude; /* kJ/mol/nm/e */
    double omega, peak, decay;
} hy_wave;

typedef struct {
    hy_wave x, y, z;
    double first_time, dt; /* ps; the time of step 0. */
} hy_waves;

#endif
