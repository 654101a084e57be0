/* The coupling of velocity Verlet, which happens between the stages of its step (verlet.h).
 *
 * MTTK (Tuckerman et al., J. Phys. A 39, 5629) strains the box at the rate e of a piston that has a
 * chain of its own. With a = 1 + 3 / N for N degrees of freedom,
 *     dx/dt = v + e x,   dv/dt = f / m - a e v,   W de/dt = 2 (a K - virial) - 3 V P,
 * and the first two are solved exactly for a constant e, v and f.
 *
 * Launch: hy_close_velocities any grid; the others one group, of any size.
 */
#include "md/domain/stretch.h"
#include "md/domain/sums.h"
#include "md/motion/integrate/barostat.h"
#include "md/motion/integrate/motion_sums.h"
#include "md/motion/integrate/thermostat.h"
#include "md/motion/verlet/chain.h"

typedef struct {
    HY_GLOBAL const hy_coupling_settings *s;
    HY_GLOBAL const hy_double2 *annealing;
    HY_GLOBAL hy_coupling_state *coupling;
    HY_GLOBAL hy_coupling_factors *factors;
    HY_GLOBAL hy_verlet_state *state;
    int64_t step;
    int chain_length;
    hy_box box; /* The real one. */
} view;

/* The kernels of the coupling start with these parameters. */
#define VIEW                                                                                       \
    {                                                                                              \
        s, annealing, coupling, factors, state, hy_step_at(progress, offset), chain_length,        \
            hy_unstretched(*box, s->stretch)                                                       \
    }

/* That of a group, or after the last the piston's. */
HY_INLINE hy_nose_hoover_chain chain_of(const view *c, int group)
{
    HY_GLOBAL double *links = (HY_GLOBAL double *)(c->state + 1) + group * c->chain_length;
    const int size = (c->s->baths + 1) * c->chain_length;
    const hy_nose_hoover_chain chain = {links + HY_LINK_POSITIONS * size,
                                        links + HY_LINK_VELOCITIES * size,
                                        links + HY_LINK_DAMPING * size};

    return chain;
}

HY_INLINE hy_chain_bath bath_of(const view *c, int group)
{
    const double freedom = c->s->bath[group].freedom;
    const double inv_mass = hy_nose_hoover_inv_mass(c->s, group, c->annealing) / HY_BOLTZMANN;
    const hy_chain_bath bath = {c->chain_length, freedom,
                                HY_BOLTZMANN *
                                    hy_bath_temperature(c->s, group, c->annealing, c->step),
                                freedom > 0 ? inv_mass / freedom : 0, inv_mass};

    return bath;
}

/* Half a coupling interval of a group's chain, whose kinetic energy was scaled by `scaled`. */
HY_INLINE double thermostat(const view *c, int group, double scaled)
{
    const hy_chain_bath bath = bath_of(c, group);

    return hy_advance_chain(chain_of(c, group), &bath, scaled * hy_kinetic_of(c->coupling, group),
                            0.5 * c->s->thermostat_dt);
}

HY_INLINE double piston_kinetic(const view *c)
{
    return hy_piston_kinetic(c->state->strain_rate, c->state->piston_inv_mass);
}

HY_INLINE hy_chain_bath piston_bath(const view *c)
{
    const double tau = c->s->bath[0].tau / (2 * HY_PI);
    const double heat = HY_BOLTZMANN * hy_ensemble_temperature(c->s, c->s->bath[0].temperature);
    const double inv_mass = tau > 0 && heat > 0 ? 1 / (tau * tau * heat) : 0;
    const hy_chain_bath bath = {c->chain_length, 1, heat, inv_mass / 9, inv_mass};

    return bath;
}

HY_INLINE void thermostat_piston(const view *c)
{
    const hy_chain_bath bath = piston_bath(c);
    const double scale = hy_advance_chain(chain_of(c, c->s->baths), &bath, piston_kinetic(c),
                                          0.5 * c->s->barostat_dt);

    c->state->strain_rate = (float)(scale * c->state->strain_rate);
}

/* As in GROMACS, N is that of the first group. */
HY_INLINE double friction_ratio(const view *c)
{
    return 1 + 3 / c->s->bath[0].freedom;
}

HY_INLINE double pressure_volume(const view *c)
{
    return c->s->pressure[0][0] * hy_box_volume(c->box) / HY_BAR;
}

/* `virial` is a trace. */
HY_INLINE void push_piston(const view *c, double kinetic, double virial)
{
    const double force = 2 * (friction_ratio(c) * kinetic - virial) - 3 * pressure_volume(c);

    c->state->strain_rate += (float)(0.5 * c->s->barostat_dt * c->state->piston_inv_mass * force);
}

/* The mean of exp(-t) for t from 0 to x. */
HY_INLINE double mean_decay(double x)
{
    return x != 0 ? -expm1(-x) / x : 1;
}

/* Sets the factors for half a kick that follows a scaling of the group's velocities. */
HY_INLINE void set_kick(const view *c, int group, double scale)
{
    const double decay =
        c->s->barostat == HY_MTTK ? 0.5 * c->s->dt * friction_ratio(c) * c->state->strain_rate : 0;

    c->factors->keep[group] = (float)(scale * exp(-decay));
    c->factors->gain[group] = (float)mean_decay(decay);
}

/* The end of the step strains the positions, moves included. */
HY_INLINE void set_strain(const view *c)
{
    const double growth = c->s->dt * c->state->strain_rate;

    c->factors->stride = (float)mean_decay(growth);
    for (int d = 0; d < 3; d++)
        c->factors->box_drag[d][d] = (float)expm1(growth);
}

/* Before the first half of the kick. */
HY_KERNEL void hy_verlet_begin(int offset, int chain_length,
                               HY_GLOBAL const hy_coupling_settings *s,
                               HY_GLOBAL const hy_double2 *annealing,
                               HY_GLOBAL const hy_progress *progress, HY_GLOBAL const hy_box *box,
                               HY_GLOBAL hy_coupling_state *coupling,
                               HY_GLOBAL hy_coupling_factors *factors,
                               HY_GLOBAL hy_verlet_state *state, int averages)
{
    const view c = VIEW;

    for (int group = hy_local_id(); group < s->baths; group += hy_local_size()) {
        const double scale = averages ? thermostat(&c, group, state->kinetic_scale[group]) : 1;

        state->kinetic_scale[group] *= scale * scale;
        set_kick(&c, group, scale);
    }
}

/* The links of one group after another, as far as there is room. */
HY_INLINE void record_chain(const view *c, int group, HY_GLOBAL hy_md_energies *e)
{
    for (int link = 0; link < c->chain_length; link++) {
        const int i = group * c->chain_length + link;

        if (i < HY_MD_MAX_GROUPS) {
            e->group[i].nose_hoover_xi = chain_of(c, group).xi[link];
            e->group[i].nose_hoover_velocity = chain_of(c, group).velocity[link];
        }
    }
}

/* The energy that the system has given to its thermostats and barostat. */
HY_INLINE double stored_energy(const view *c)
{
    double energy = hy_barostat_energy(c->s, c->box, c->coupling);

    for (int group = 0; group < c->s->baths; group++) {
        const hy_chain_bath bath = bath_of(c, group);

        energy +=
            c->coupling->thermostat_integral[group] + hy_chain_energy(chain_of(c, group), &bath);
    }
    if (c->s->barostat == HY_MTTK) {
        const hy_chain_bath bath = piston_bath(c);

        energy += piston_kinetic(c) + pressure_volume(c) +
                  hy_chain_energy(chain_of(c, c->s->baths), &bath);
    }
    return energy;
}

HY_INLINE double total_kinetic(const view *c, bool closed)
{
    double total = 0;

    for (int group = 0; group < c->s->baths; group++) {
        const double scale = closed ? c->factors->closing[group] : 1;

        total +=
            c->s->bath[group].freedom > 0 ? scale * scale * hy_kinetic_of(c->coupling, group) : 0;
    }
    return total;
}

/* The half of the coupling that ends a step. */
HY_INLINE void close_baths(const view *c, double virial)
{
    if (c->s->barostat == HY_MTTK)
        push_piston(c, total_kinetic(c, false), virial);
    for (int group = 0; group < c->s->baths; group++)
        c->factors->closing[group] = (float)thermostat(c, group, 1);
    if (c->s->barostat == HY_MTTK)
        thermostat_piston(c);
}

/* The half that starts one, or the whole of a rescaling. Leaves each group's scale in `keep`. */
HY_INLINE void open_baths(const view *c, double virial)
{
    if (c->s->barostat == HY_MTTK)
        thermostat_piston(c);
    for (int group = 0; group < c->s->baths; group++) {
        const double closing = c->factors->closing[group];

        if (c->s->thermostat == HY_NOSE_HOOVER)
            c->factors->keep[group] = (float)thermostat(c, group, closing * closing);
        else
            hy_couple_temperature(c->s, group, c->annealing, c->step, c->coupling, c->factors);
    }
    if (c->s->barostat == HY_MTTK)
        push_piston(c, c->factors->keep[0] * c->factors->keep[0] * total_kinetic(c, true), virial);
}

/* The trace of the virial, whose sums stay for the end of the step. */
HY_INLINE double read_virial(const view *c, HY_GLOBAL int64_t *sums)
{
    double trace = 3 * c->s->dispersion_virial_volume / hy_box_volume(c->box);

    for (int d = 0; d < 3; d++) {
        const double virial = hy_sum_take(sums, HY_SUM_VIRIAL + 4 * d);

        hy_sum_add(sums, HY_SUM_VIRIAL + 4 * d, virial);
        trace += virial;
    }
    return trace;
}

/* Between the halves of the kick, where the velocities are those of the full step. */
HY_KERNEL void
hy_verlet_couple(int offset, int chain_length, HY_GLOBAL const hy_coupling_settings *s,
                 HY_GLOBAL const hy_double2 *annealing, HY_GLOBAL const hy_progress *progress,
                 HY_GLOBAL const hy_box *box, HY_GLOBAL hy_coupling_state *coupling,
                 HY_GLOBAL hy_coupling_factors *factors, HY_GLOBAL hy_verlet_state *state,
                 int averages, int flags, int records_scaling, HY_GLOBAL int64_t *sums,
                 HY_GLOBAL char *records)
{
    HY_SHARED double momentum[3 * HY_MD_MAX_GROUPS];

    hy_keep_kinetic(sums, !averages && (flags & HY_STEP_KINETIC) ? s->baths : 0, coupling);
    for (int i = hy_local_id(); i < 3 * s->drift_groups; i += hy_local_size())
        momentum[i] = hy_sum_take(sums, HY_SUM_MOMENTUM + i);
    hy_barrier();
    if (hy_local_id() == 0) {
        const view c = VIEW;
        const double virial = s->barostat == HY_MTTK ? read_virial(&c, sums) : 0;
        HY_GLOBAL hy_md_energies *e = hy_record_at(records, s->recorded_groups, progress->records);

        hy_set_drift(s, momentum, factors);
        for (int group = 0; group < s->baths; group++)
            factors->closing[group] = factors->keep[group] = 1;
        if (flags & HY_STEP_CLOSE_BATHS)
            close_baths(&c, virial);
        if (flags & HY_STEP_ENERGIES)
            factors->stored_energy = stored_energy(&c);
        if (flags & HY_STEP_OPEN_BATHS)
            open_baths(&c, virial);
        for (int group = 0; group < s->baths; group++) {
            for (int i = 0; i < 9; i++)
                factors->kinetic[group][i / 3][i % 3] = factors->closing[group] *
                                                        factors->closing[group] *
                                                        coupling->kinetic[group][i / 3][i % 3];
            e->group[group].scaling = records_scaling ? factors->keep[group] : 1;
            record_chain(&c, group, e);
            set_kick(&c, group, factors->keep[group]);
        }
        if (s->barostat == HY_MTTK)
            set_strain(&c);
    }
}

/* md-vv-avek, before the drift: averages the kinetic energies of the half steps. Its chains act
 * here, and leave their scales in `keep`. */
HY_KERNEL void
hy_verlet_average(int offset, int chain_length, HY_GLOBAL const hy_coupling_settings *s,
                  HY_GLOBAL const hy_double2 *annealing, HY_GLOBAL const hy_progress *progress,
                  HY_GLOBAL const hy_box *box, HY_GLOBAL hy_coupling_state *coupling,
                  HY_GLOBAL hy_coupling_factors *factors, HY_GLOBAL hy_verlet_state *state,
                  HY_GLOBAL int64_t *sums, HY_GLOBAL char *records)
{
    const view c = VIEW;

    for (int group = hy_local_id(); group < s->baths; group += hy_local_size()) {
        float now[6];

        for (int i = 0; i < 6; i++)
            now[i] = (float)hy_sum_take(sums, HY_SUM_KINETIC + 6 * group + i);
        for (int i = 0; i < 9; i++) {
            factors->kinetic[group][i / 3][i % 3] =
                (float)(0.5 * (state->kinetic_scale[group] * now[hy_symmetric_index(i)] +
                               coupling->kinetic[group][i / 3][i % 3]));
            coupling->kinetic[group][i / 3][i % 3] = now[hy_symmetric_index(i)];
        }
        const double scale = s->thermostat == HY_NOSE_HOOVER ? thermostat(&c, group, 1) : 1;

        state->kinetic_scale[group] = scale * scale;
        factors->keep[group] = (float)scale;
        record_chain(&c, group, hy_record_at(records, s->recorded_groups, progress->records));
    }
}

/* Makes the velocities those that the full step records, and may move drifting groups back. */
HY_KERNEL void hy_close_velocities(int atoms, int flags, HY_GLOBAL const hy_atom_groups *groups,
                                   HY_GLOBAL const hy_coupling_factors *factors,
                                   HY_GLOBAL hy_float4 *v, float drift_time,
                                   HY_GLOBAL const int32_t *slot_of, HY_GLOBAL hy_float4 *x,
                                   HY_GLOBAL hy_float4 *sorted_x)
{
    HY_FOR_EACH(atom, atoms) {
        const float inv_mass = v[atom].w;
        hy_vec3 u = hy_xyz(v[atom]);

        if ((flags & HY_STEP_STOP_DRIFT) && inv_mass > 0)
            u = hy_sub(u, hy_drift_of(factors, groups[atom]));
        if (flags & HY_STEP_UNDO_DRIFT)
            x[atom] = sorted_x[slot_of[atom]] = hy_with_w(
                hy_add_scaled(hy_xyz(x[atom]), -drift_time, hy_drift_of(factors, groups[atom])),
                x[atom].w);
        if (flags & HY_STEP_CLOSE_BATHS)
            u = hy_scale(factors->closing[HY_TEMPERATURE_GROUP(groups[atom])], u);
        v[atom] = hy_with_w(u, inv_mass);
    }
}
