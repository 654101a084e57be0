/* The force q E(t) on every atom. As in GROMACS, it has no energy and no virial.
 *
 * Launch: any grid.
 */
#include "base/units.h"
#include "md/domain/own_force.h"
#include "md/domain/progress.h"
#include "md/forces/field/wave.h"

/* The phase is reduced in double precision, so that it holds for any length of run. */
HY_INLINE float strength(hy_wave wave, double time)
{
    const double since = time - wave.peak;
    const double turns = wave.omega * since * (0.5 / HY_PI);

    return (float)wave.amplitude * hy_cos((float)(2 * HY_PI * (turns - rint(turns)))) *
           hy_exp((float)(-wave.decay * since * since));
}

HY_KERNEL void hy_field_forces(hy_waves waves, hy_layout layout, int offset,
                               HY_GLOBAL const hy_progress *progress, HY_GLOBAL const hy_float4 *x,
                               HY_GLOBAL int64_t *wide)
{
    const int64_t step = hy_step_at(progress, offset);
    const double time = waves.first_time + waves.dt * (double)step;
    const hy_vec3 field =
        hy_v3(strength(waves.x, time), strength(waves.y, time), strength(waves.z, time));

    HY_FOR_EACH(atom, layout.atoms) {
        if (x[atom].w != 0)
            hy_add_own_wide_force(layout, wide, atom, hy_scale(x[atom].w, field));
    }
}
