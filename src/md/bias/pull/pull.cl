/* The potentials of pulling, on coordinates that were just measured.
 *
 * Units:  nm, rad, kJ/mol.
 * Layout: tables.h, and variables/variables.cl.
 * Launch: any grid.
 */
#include "md/bias/pull/tables.h"
#include "md/bias/variables/coordinate.h"
#include "md/domain/progress.h"
#include "md/domain/sums.h"
#include "system/lambda.h"

HY_KERNEL void hy_pull_potentials(int count, int offset, int add_sums, int term,
                                  hy_lambda_path path, HY_GLOBAL const double *lambdas,
                                  HY_GLOBAL const hy_coordinate *coordinates,
                                  HY_GLOBAL const hy_pull_potential *potentials,
                                  HY_GLOBAL const hy_progress *progress,
                                  HY_GLOBAL hy_pull_sample *samples, HY_GLOBAL int64_t *sums)
{
    hy_await_previous();
    hy_admit_next();

    const float lambda = lambdas ? (float)hy_lambda_now(path, lambdas, HY_OF_RESTRAINTS,
                                                        hy_step_at(progress, offset))
                                 : 0;

    HY_FOR_EACH(n, count) {
        HY_GLOBAL hy_pull_sample *s = samples + (progress->elapsed + offset) * count + n;
        const hy_pull_potential p = potentials[n];
        const int measure = coordinates[n].measure;
        const float slope = p.slope + lambda * p.slope_change;
        const float k = p.k + lambda * p.k_change;
        const float value = s->value;
        float deviation = value - s->reference;

        if (measure == HY_MEASURE_DIHEDRAL)
            deviation = hy_principal_angle(deviation);
        if ((deviation < 0 ? p.flat_below : p.flat_above) ||
            (measure == HY_MEASURE_DISTANCE && value == 0))
            deviation = 0;
        s->force = -slope - k * deviation;
        if (add_sums) {
            hy_sum_add(sums, term, slope * value + 0.5f * k * deviation * deviation);
            hy_sum_add(sums, HY_SUM_PULL_SLOPE,
                       p.slope_change * value + 0.5f * p.k_change * deviation * deviation);
        }
    }
}
