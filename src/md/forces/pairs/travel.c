#include "md/forces/pairs/travel.h"

#include "base/units.h"
#include "system/perturbation.h"

#include <math.h>

double hy_thermostat_temperature(const hy_system *system)
{
    double highest = 0;

    if (system->protocol.thermostat.type == HY_TCOUPL_NO &&
        system->protocol.integrator != HY_INTEGRATOR_SD &&
        system->protocol.integrator != HY_INTEGRATOR_BD)
        return 0;
    for (int g = 0; g < system->protocol.thermostat.group_count; g++) {
        const hy_temperature_group *group = &system->protocol.thermostat.groups[g];

        highest = fmax(highest, group->ref_t);
        for (int i = 0; i < group->annealing_npoints; i++)
            highest = fmax(highest, group->annealing_temp[i]);
    }
    for (int i = 0;
         system->hamiltonian.expanded.temperatures && i < system->hamiltonian.fep.lambda_count; i++)
        highest = fmax(highest, system->hamiltonian.expanded.temperatures[i]);
    return highest;
}

double hy_degrees_of_freedom(const hy_system *system)
{
    double freedom = 0;

    for (int g = 0; g < system->protocol.thermostat.group_count; g++)
        freedom += system->protocol.thermostat.groups[g].degrees_of_freedom;
    return freedom > 0 ? freedom : 3.0 * system->topology.atom_count;
}

double hy_starting_temperature(const hy_system *system)
{
    double twice_kinetic = 0;

    for (int i = 0; i < system->topology.atom_count; i++) {
        const float *v = system->start.v[i];

        twice_kinetic += hy_first_mass(system, hy_topology_atom(&system->topology, i).atom) *
                         (v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    }
    return twice_kinetic / (hy_degrees_of_freedom(system) * HY_BOLTZMANN);
}

/* The least mass that the atom has in the run. */
static double least_mass(const hy_system *system, const hy_atom *atom)
{
    return hy_has_free_energy(system) && system->hamiltonian.fep.delta_lambda != 0
               ? fmin(atom->mass, atom->mass + hy_lambda_bound(system, HY_LAMBDA_MASS) *
                                                   (atom->mass_b - atom->mass))
               : hy_first_mass(system, atom);
}

/* An atom held to a partner moves with their centre of mass, and turns about it. `heat` is
 * k T t^2. The mean of P1(cos angle) of a free rotor is at least 1 - a exp(-a / 3), while that
 * falls, where a is the variance of the angle about one axis. */
static void hold(double *variance, double mass, double partner_mass, double length, double heat)
{
    const double total = mass + partner_mass;

    if (mass <= 0 || total <= mass || length <= 0)
        return;
    const double arm = length * (total - mass) / total;
    const double angle2 = fmin(heat * (total - mass) / (mass * total * arm * arm), 3);
    const double turning = 2.0 / 3 * arm * arm * angle2 * exp(-angle2 / 3);

    *variance = fmin(*variance, heat / total + turning);
}

/* A site on a line or in a plane travels no further than the weighted sum of its atoms' travels.
 * Any other is given twice the variance of its most mobile atom. */
static void place_site(double *variance, hy_interaction kind, const int *entry, const double *p)
{
    const int *from = entry + 2;
    double sigma = 0;

    if (kind == HY_F_VSITE2 || kind == HY_F_VSITE3) {
        sigma =
            fabs(1 - p[0] - p[1]) * sqrt(variance[from[0]]) + fabs(p[0]) * sqrt(variance[from[1]]);
        if (kind == HY_F_VSITE3)
            sigma += fabs(p[1]) * sqrt(variance[from[2]]);
    } else {
        const double lever = kind == HY_F_VSITE1 || kind == HY_F_VSITEN ? 1 : 2;

        for (int i = 0; i < hy_interactions[kind].atoms - 1; i++)
            sigma = fmax(sigma, sqrt(lever * variance[from[i]]));
    }
    variance[entry[1]] = fmax(variance[entry[1]], sigma * sigma);
}

/* A shell follows the field of the atoms around it, so it is given the travel of the most mobile.
 */
static void place_shells(double *variance, const hy_molecule_type *molecule)
{
    double largest = 0;

    for (int a = 0; a < molecule->atom_count; a++)
        largest = fmax(largest, variance[a]);
    for (int a = 0; a < molecule->atom_count; a++)
        if (molecule->atoms[a].particle == HY_PARTICLE_SHELL)
            variance[a] = largest;
}

/* The variance of a free atom's travel in that time, over k T / mass. */
static double travel_factor(const hy_system *system, double time)
{
    double tau = 0;

    if (system->protocol.integrator != HY_INTEGRATOR_BD)
        return time * time;
    for (int g = 0; g < system->protocol.thermostat.group_count; g++)
        tau = fmax(tau, system->protocol.thermostat.groups[g].tau_t);
    return 2 * time * tau;
}

void hy_travel_variances(const hy_system *system, const hy_molecule_type *molecule,
                         double temperature, double time, double *variance)
{
    const hy_atom *atoms = molecule->atoms;
    const double heat = HY_BOLTZMANN * temperature * travel_factor(system, time);

    if (system->protocol.integrator == HY_INTEGRATOR_BD && system->protocol.brownian_friction > 0) {
        for (int a = 0; a < molecule->atom_count; a++)
            variance[a] =
                2 * HY_BOLTZMANN * temperature * time / system->protocol.brownian_friction;
        return;
    }
    for (int a = 0; a < molecule->atom_count; a++)
        variance[a] = least_mass(system, &atoms[a]) > 0 ? heat / least_mass(system, &atoms[a]) : 0;
    for (hy_interaction kind = HY_F_CONSTRAINTS; kind <= HY_F_VSITEN; kind++) {
        const int width = 1 + hy_interactions[kind].atoms;

        for (int i = 0; i < molecule->lists[kind].count; i++) {
            const int *entry = molecule->lists[kind].entries + (size_t)i * width;
            const hy_parameters *parameters = &system->topology.force_field.parameters[entry[0]];

            if (hy_is_virtual_site(kind)) {
                place_site(variance, kind, entry, parameters->p);
                continue;
            }
            const double length =
                kind == HY_F_SETTLE ? parameters->p[0] : hy_first_length(system, parameters);

            for (int end = 2; end < width; end++) {
                const double first_mass = least_mass(system, &atoms[entry[1]]);
                const double other_mass = least_mass(system, &atoms[entry[end]]);

                hold(&variance[entry[1]], first_mass, other_mass, length, heat);
                hold(&variance[entry[end]], other_mass, first_mass, length, heat);
            }
        }
    }
    place_shells(variance, molecule);
}
