/* Temperature coupling of one group. Each scheme acts once in thermostat_dt, on the latest kinetic
 * energy. Velocity Verlet has a Nose-Hoover thermostat of its own, in verlet/chain.h. */
#ifndef HY_MD_THERMOSTAT_H
#define HY_MD_THERMOSTAT_H

#include "base/units.h"
#include "md/motion/integrate/coupling_settings.h"
#include "md/motion/integrate/random.h"
#include "md/motion/integrate/shared.h"

HY_INLINE double hy_kinetic_of(HY_GLOBAL const hy_coupling_state *state, int group)
{
    return (double)state->kinetic[group][0][0] + state->kinetic[group][1][1] +
           state->kinetic[group][2][2];
}

/* The bath's temperature at a step: linear between the points of its annealing schedule. */
HY_INLINE double hy_bath_temperature(HY_GLOBAL const hy_coupling_settings *s, int group,
                                     HY_GLOBAL const hy_double2 *annealing, int64_t step)
{
    HY_GLOBAL const hy_bath *bath = &s->bath[group];
    HY_GLOBAL const hy_double2 *point = annealing + bath->first_point;
    double time = s->start_time + (double)step * s->dt;
    int i = 0;

    if (bath->points == 0)
        return fmax(bath->temperature, 0.0);
    const double period = point[bath->points - 1].x;
    const double slack = 1 + 1e-7; /* The input's times were rounded to single precision. */

    if (bath->periodic && period > 0)
        time = fmax(time - period * floor(time / period * slack), 0.0);
    while (i < bath->points - 1 && time > point[i + 1].x * slack)
        i++;
    if (i == bath->points - 1)
        return point[i].y;
    const double span = point[i + 1].x - point[i].x;
    const double share = span > 1e-9 ? (time - point[i].x) / span : 1;

    return fmax(point[i].y + share * (point[i + 1].y - point[i].y), 0.0);
}

/* 1/Q, in 1/(K ps^2), for oscillations of period tau at the bath's first temperature; or at its
 * highest, if it is annealed from zero. */
HY_INLINE double hy_nose_hoover_inv_mass(HY_GLOBAL const hy_coupling_settings *s, int group,
                                         HY_GLOBAL const hy_double2 *annealing)
{
    HY_GLOBAL const hy_bath *bath = &s->bath[group];
    const double tau = bath->tau / (2 * HY_PI);
    const double first = hy_bath_temperature(s, group, annealing, 0);
    double temperature = first;

    for (int i = 0; i < bath->points && !(first > 0); i++)
        temperature = fmax(temperature, annealing[bath->first_point + i].y);
    return tau > 0 && temperature > 0 ? 1 / (tau * tau * temperature) : 0;
}

/* The new kinetic energy under stochastic velocity rescaling (Bussi et al., J. Chem. Phys. 126,
 * 014101, equation A7). */
HY_INLINE double hy_v_rescale(HY_GLOBAL const hy_coupling_settings *s, int group, int64_t step,
                              double kinetic, double temperature)
{
    const double tau = s->bath[group].tau;
    const double memory = tau > 0 ? exp(-s->thermostat_dt / tau) : 0;
    const double fresh = (1 - memory) * 0.5 * HY_BOLTZMANN * temperature;
    const double normal = hy_normals(hy_draw(s->seed, step, HY_FOR_THERMOSTAT, group, 0)).x;
    const double along = sqrt(memory * kinetic) + normal * sqrt(fresh);

    return along * along + fresh * hy_chi_squared(s->bath[group].freedom - 1, s->seed, step,
                                                  HY_FOR_THERMOSTAT, group);
}

/* Advances the group's thermostat, and sets its factors. */
HY_INLINE void hy_couple_temperature(HY_GLOBAL const hy_coupling_settings *s, int group,
                                     HY_GLOBAL const hy_double2 *annealing, int64_t step,
                                     HY_GLOBAL hy_coupling_state *state,
                                     HY_GLOBAL hy_coupling_factors *factors)
{
    const double dt = s->thermostat_dt;
    const double tau = s->bath[group].tau;
    const double freedom = s->bath[group].freedom;
    const double target = hy_bath_temperature(s, group, annealing, step);
    const double kinetic = hy_kinetic_of(state, group);
    const double temperature = freedom > 0 ? 2 * kinetic / (freedom * HY_BOLTZMANN) : 0;
    double keep = 1;
    double gain = 1;

    if (s->thermostat == HY_LANGEVIN) {
        keep = s->brownian ? 0 : tau > 0 ? exp(-s->dt / tau) : 1;
        gain = sqrt(HY_BOLTZMANN * target * (1 - keep * keep));
    } else if (s->thermostat == HY_NOSE_HOOVER) {
        const double before = state->nose_hoover_velocity[group];
        const double after =
            before + dt * hy_nose_hoover_inv_mass(s, group, annealing) * (temperature - target);

        state->nose_hoover_velocity[group] = after;
        state->nose_hoover_xi[group] += 0.5 * dt * (before + after);
        gain = 1 / (1 + 0.5 * dt * after);
        keep = (1 - 0.5 * dt * after) * gain;
    } else if (temperature > 0) {
        if (s->thermostat == HY_V_RESCALE && tau >= 0)
            keep = sqrt(hy_v_rescale(s, group, step, kinetic, target) / kinetic);
        else if (s->thermostat == HY_BERENDSEN_THERMOSTAT && tau > 0)
            keep = sqrt(fmin(fmax(1 + dt / tau * (target / temperature - 1), 0.64), 1.5625));
        keep = (float)keep;
        state->thermostat_integral[group] -= (keep * keep - 1) * kinetic;
    }
    factors->keep[group] = (float)keep;
    factors->gain[group] = (float)gain;
}

/* The energy that the group has given to its bath. */
HY_INLINE double hy_thermostat_energy(HY_GLOBAL const hy_coupling_settings *s, int group,
                                      HY_GLOBAL const hy_double2 *annealing, int64_t step,
                                      HY_GLOBAL const hy_coupling_state *state)
{
    if (s->thermostat != HY_NOSE_HOOVER)
        return state->thermostat_integral[group];
    const double inv_mass = hy_nose_hoover_inv_mass(s, group, annealing);
    const double velocity = state->nose_hoover_velocity[group];

    return HY_BOLTZMANN * s->bath[group].freedom *
           ((inv_mass > 0 ? 0.5 * velocity * velocity / inv_mass : 0) +
            state->nose_hoover_xi[group] * hy_bath_temperature(s, group, annealing, step));
}

#endif
