/* One component of an applied electric field:
 *     E(t) = amplitude cos(omega (t - peak)) exp(-decay (t - peak)^2) */
#ifndef HY_MD_FIELD_WAVE_H
#define HY_MD_FIELD_WAVE_H

#include "base/units.h"
#include "device/dialect.h"

typedef struct {
    double amplitude; /* kJ/mol/nm/e */
    double omega, peak, decay;
} hy_wave;

typedef struct {
    hy_wave x, y, z;
    double first_time, dt; /* ps; the time of step 0. */
} hy_waves;

/* The phase is reduced in double precision, so that it holds for any length of run. */
HY_INLINE float hy_strength(hy_wave wave, double time)
{
    const double since = time - wave.peak;
    const double turns = wave.omega * since * (0.5 / HY_PI);

    return (float)wave.amplitude * hy_cos((float)(2 * HY_PI * (turns - rint(turns)))) *
           hy_exp((float)(-wave.decay * since * since));
}

#endif
