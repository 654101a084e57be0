/* A move of an expanded ensemble, at the full step of velocity Verlet.
 *
 * A state's reduced energy is (U + P V) / kT, less that of the present state. A change of
 * temperature scales the velocities, so the kinetic energy takes no part.
 *
 * Layout: ensemble.h. `work` has two numbers for each state.
 * Launch: one group, of any size.
 */
#include "base/units.h"
#include "md/alchemy/expanded/moves.h"
#include "md/alchemy/expanded/weights.h"
#include "md/domain/stretch.h"
#include "md/motion/integrate/potential_sum.h"
#include "md/motion/integrate/shared.h"
#include "system/lambda.h"

/* Odds are taken against the present state, which keeps them from underflowing together. */
#define LARGEST_LOG_ODDS 600.0

/* That of the pressure bath, kJ/mol. */
HY_INLINE double work_of_volume(HY_GLOBAL const hy_coupling_settings *s, hy_box box)
{
    const double volume = hy_box_volume(hy_unstretched(box, s->stretch));

    return s->barostat == HY_NO_BAROSTAT ? 0 : s->pressure[2][2] * volume / HY_BAR;
}

/* The baths have already acted in this step, and the velocities are yet to be scaled by `keep`. */
HY_INLINE void change_temperature(double from, double to, HY_GLOBAL hy_coupling_settings *s,
                                  HY_GLOBAL hy_coupling_state *coupling,
                                  HY_GLOBAL hy_coupling_factors *factors)
{
    const float scale = (float)sqrt(to / from);

    for (int group = 0; group < s->baths; group++) {
        const double keep = factors->keep[group];

        if (!(s->bath[group].temperature > 0))
            continue;
        for (int d = 0; d < 3; d++)
            coupling->thermostat_integral[group] -=
                (to / from - 1) * keep * keep * factors->kinetic[group][d][d];
        factors->keep[group] *= scale;
        s->bath[group].temperature = to;
    }
    for (int i = 0; i < 9; i++)
        coupling->box_velocity[i / 3][i % 3] *= scale;
}

HY_KERNEL void hy_move_state(hy_ensemble_settings settings, int offset,
                             HY_GLOBAL const hy_progress *progress, HY_GLOBAL const hy_box *box,
                             HY_GLOBAL const int64_t *sums, HY_GLOBAL const double *temperatures,
                             HY_GLOBAL const hy_double2 *comparison, HY_GLOBAL double *work,
                             HY_GLOBAL double *state, HY_GLOBAL double *lambdas,
                             HY_GLOBAL int64_t *equilibrated_at, HY_GLOBAL hy_coupling_settings *s,
                             HY_GLOBAL hy_coupling_state *coupling,
                             HY_GLOBAL hy_coupling_factors *factors)
{
    const hy_ensemble e = {settings, state, work, work + settings.states};
    HY_GLOBAL const double *weights = hy_part(&e, HY_WEIGHTS);
    const int here = (int)lambdas[HY_THIS_STATE];
    const int64_t step = hy_step_at(progress, offset);
    const double in_field = settings.field_term < 0 ? 0 : hy_sum_value(sums, settings.field_term);
    const double enthalpy =
        settings.tempered ? hy_potential_so_far(s, *box, sums) + in_field + work_of_volume(s, *box)
                          : 0;
    const double own_temperature = settings.tempered ? temperatures[here] : settings.temperature;

    for (int i = hy_local_id(); i < settings.states; i += hy_local_size()) {
        const double temperature = settings.tempered ? temperatures[i] : settings.temperature;
        const double change = comparison[i].x - comparison[here].x;

        work[i] = ((enthalpy + change) / temperature - enthalpy / own_temperature) / HY_BOLTZMANN;
        e.odds[i] = exp(fmin(weights[i] - weights[here] - work[i], LARGEST_LOG_ODDS));
    }
    hy_barrier();
    if (hy_local_id() != 0)
        return;
    if (hy_adapt_weights(&e, here, step))
        *equilibrated_at = step;

    const int next = hy_next_state(&e, here, step);

    lambdas[HY_NEXT_STATE] = next;
    if (settings.tempered && next != here)
        change_temperature(own_temperature, temperatures[next], s, coupling, factors);
}

/* Gives the baths the temperature of the present state.
 * Launch: one work-item. */
HY_KERNEL void hy_set_temperature(HY_GLOBAL const double *temperatures,
                                  HY_GLOBAL const double *lambdas,
                                  HY_GLOBAL hy_coupling_settings *s)
{
    s->ensemble_temperature = -1;
    for (int group = 0; group < s->baths; group++)
        if (s->bath[group].temperature > 0)
            s->bath[group].temperature = temperatures[(int)lambdas[HY_THIS_STATE]];
}

/* Copies the first `width` numbers of the state to the step's record.
 * Launch: any grid. */
HY_KERNEL void hy_record_weights(int width, HY_GLOBAL const hy_progress *progress,
                                 HY_GLOBAL const double *state, HY_GLOBAL double *records)
{
    HY_FOR_EACH(i, width) {
        records[progress->records * width + i] = state[i];
    }
}
