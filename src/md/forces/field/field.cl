/* The force q E(t) on every atom. As in GROMACS, it has no energy and no virial.
 *
 * Layout: charges is [atoms], with state A's and its change; or absent, like lambdas.
 * Launch: any grid.
 */
#include "base/units.h"
#include "md/domain/own_force.h"
#include "md/domain/progress.h"
#include "md/forces/field/wave.h"
#include "system/lambda.h"

/* The phase is reduced in double precision, so that it holds for any length of run. */
HY_INLINE float strength(hy_wave wave, double time)
{
    const double since = time - wave.peak;
    const double turns = wave.omega * since * (0.5 / HY_PI);

    return (float)wave.amplitude * hy_cos((float)(2 * HY_PI * (turns - rint(turns)))) *
           hy_exp((float)(-wave.decay * since * since));
}

HY_KERNEL void hy_field_forces(hy_waves waves, hy_layout layout, int offset,
                               HY_GLOBAL const hy_progress *progress, hy_lambda_path path,
                               HY_GLOBAL const double *lambdas, HY_GLOBAL const hy_float2 *charges,
                               HY_GLOBAL const hy_float4 *x, HY_GLOBAL int64_t *wide)
{
    const int64_t step = hy_step_at(progress, offset);
    const double time = waves.first_time + waves.dt * (double)step;
    const float lambda = lambdas ? (float)hy_lambda_now(path, lambdas, HY_OF_COULOMB, step) : 0;
    const hy_vec3 field =
        hy_v3(strength(waves.x, time), strength(waves.y, time), strength(waves.z, time));

    HY_FOR_EACH(atom, layout.atoms) {
        const float charge = lambdas ? charges[atom].x + lambda * charges[atom].y : x[atom].w;

        if (charge != 0)
            hy_add_own_wide_force(layout, wide, atom, hy_scale(charge, field));
    }
}
