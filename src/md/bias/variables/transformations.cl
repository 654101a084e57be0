/* Coordinates that are expressions of earlier ones and of the time.
 *
 * Layout: operations.h; `results` has one for each operation. `samples` as in variables.cl.
 * Launch: one work-item, as each coordinate may need those before it.
 */
#include "md/bias/variables/operations.h"
#include "md/bias/variables/tables.h"
#include "md/domain/progress.h"

/* `clock` has the time of step 0, and the time step. */
HY_KERNEL void hy_transform_values(int count, int offset, int module, hy_double2 clock,
                                   HY_GLOBAL const hy_coordinate *coordinates,
                                   HY_GLOBAL const hy_operation *operations,
                                   HY_GLOBAL hy_result *results, HY_GLOBAL hy_progress *progress,
                                   HY_GLOBAL hy_pull_sample *samples)
{
    hy_await_previous();
    hy_admit_next();

    const double time = clock.x + clock.y * (double)hy_step_at(progress, offset);

    samples += (progress->elapsed + offset) * count;
    for (int n = 0; n < count; n++) {
        const int first = coordinates[n].first_operation;
        const int end = coordinates[n].end_operation;

        if (first == end)
            continue;
        for (int i = first; i < end; i++) {
            hy_operation op = operations[i];

            if (op.code == HY_OP_TIME || op.code == HY_OP_COORDINATE)
                op.number = op.code == HY_OP_TIME ? time : samples[op.operand[0]].value;
            results[i] = hy_operate(op, results);
        }
        hy_trace_effects(operations, first, end, results);

        const float value = (float)results[end - 1].value;

        samples[n].value = hy_is_finite(value) ? value : 0;
        if (!hy_is_finite(value)) {
            samples[n].fault = HY_PULL_UNDEFINED;
            hy_report_failure(progress, offset, module, n);
        }
    }
}

/* Adds the force on each such coordinate to those on the coordinates that it is made of. */
HY_KERNEL void
hy_transform_forces(int count, int offset, int module, HY_GLOBAL const hy_coordinate *coordinates,
                    HY_GLOBAL const hy_operation *operations, HY_GLOBAL const hy_result *results,
                    HY_GLOBAL hy_progress *progress, HY_GLOBAL hy_pull_sample *samples)
{
    hy_await_previous();
    hy_admit_next();

    samples += (progress->elapsed + offset) * count;
    for (int n = count - 1; n >= 0; n--) {
        const float force = samples[n].force;

        for (int i = coordinates[n].first_operation; i < coordinates[n].end_operation; i++) {
            const float part = (float)(force * results[i].effect);

            if (operations[i].code != HY_OP_COORDINATE || force == 0)
                continue;
            if (hy_is_finite(part)) {
                samples[operations[i].operand[0]].force += part;
            } else {
                samples[n].fault = HY_PULL_UNDEFINED;
                hy_report_failure(progress, offset, module, n);
            }
        }
    }
}
