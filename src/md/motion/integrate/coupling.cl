/* The parts of a step that concern the system as a whole: thermostat, barostat, and turning the
 * sums into energies, temperatures and pressure.
 *
 * Launch: one group, of any size.
 */
#include "md/domain/stretch.h"
#include "md/domain/sums.h"
#include "md/motion/integrate/barostat.h"
#include "md/motion/integrate/motion_sums.h"
#include "md/motion/integrate/thermostat.h"

HY_INLINE void fail(HY_GLOBAL hy_progress *progress, int offset, hy_failure failure, float width)
{
    if (progress->failed_after > progress->elapsed + offset) {
        progress->failed_after = progress->elapsed + offset;
        progress->failure = failure;
        progress->limiting_width = width;
    }
}

HY_KERNEL void hy_count_steps(int steps, HY_GLOBAL hy_progress *progress)
{
    hy_await_previous();

    if (hy_local_id() == 0)
        progress->elapsed += steps;
}

/* Before the move. */
HY_KERNEL void hy_prepare_step(int flags, int offset, HY_GLOBAL const hy_coupling_settings *s,
                               HY_GLOBAL const hy_double2 *annealing,
                               HY_GLOBAL const hy_progress *progress, HY_GLOBAL const hy_box *box,
                               HY_GLOBAL int64_t *sums, HY_GLOBAL hy_coupling_state *state,
                               HY_GLOBAL hy_coupling_factors *factors)
{
    hy_await_previous();

    const int64_t step = hy_step_at(progress, offset);

    hy_keep_kinetic(sums, flags & HY_STEP_OLD_KINETIC ? s->baths : 0, state);
    hy_barrier();
    for (int group = hy_local_id(); group < s->baths && (flags & HY_STEP_THERMOSTAT);
         group += hy_local_size())
        hy_couple_temperature(s, group, annealing, step, state, factors);
    if (hy_local_id() == hy_local_size() - 1 && (flags & HY_STEP_BAROSTAT) &&
        s->barostat == HY_PARRINELLO_RAHMAN) {
        const hy_box real = hy_unstretched(*box, s->stretch);

        if (!s->verlet)
            hy_accelerate_box(s, real, state);
        hy_set_box_drag(s, real, state, factors);
    }
}

/* Leap-frog stores the new half step's kinetic energy. The step's own is the mean of that and the
 * last. */
HY_INLINE hy_matrix take_kinetic(HY_GLOBAL const hy_coupling_settings *s,
                                 HY_LOCAL const double *sum, bool known,
                                 HY_GLOBAL const hy_coupling_factors *factors,
                                 HY_GLOBAL hy_coupling_state *state, HY_GLOBAL hy_md_energies *e)
{
    hy_matrix total = {{{0}}};
    double freedom = 0;

    for (int group = 0; group < s->baths; group++) {
        const double own_freedom = s->bath[group].freedom;
        double trace = 0;

        HY_UNROLL
        for (int i = 0; i < 9; i++) {
            const float now = (float)sum[HY_SUM_KINETIC + 6 * group + hy_symmetric_index(i)];
            const double mean = known ? factors->kinetic[group][i / 3][i % 3]
                                      : 0.5 * ((double)now + state->kinetic[group][i / 3][i % 3]);

            if (!known)
                state->kinetic[group][i / 3][i % 3] = now;
            total.m[i / 3][i % 3] += own_freedom > 0 ? mean : 0;
            trace += i % 4 == 0 ? mean : 0;
        }
        e->group[group].temperature =
            own_freedom > 0 ? 2 * trace / (own_freedom * HY_BOLTZMANN) : 0;
        freedom += own_freedom;
    }
    e->kinetic = total.m[0][0] + total.m[1][1] + total.m[2][2];
    e->temperature = freedom > 0 ? 2 * e->kinetic / (freedom * HY_BOLTZMANN) : 0;
    return total;
}

HY_INLINE hy_matrix take_pressure(HY_GLOBAL const hy_coupling_settings *s,
                                  HY_LOCAL const double *sum, hy_box box, const hy_matrix *kinetic,
                                  HY_GLOBAL hy_md_energies *e)
{
    const double inv_volume = s->stretch / hy_box_volume(box);
    const double dispersion = s->dispersion_virial_volume * inv_volume;
    hy_matrix pressure;

    HY_UNROLL
    for (int i = 0; i < 9; i++) {
        const double virial = sum[HY_SUM_VIRIAL + i] + (i % 4 == 0 ? dispersion : 0);

        pressure.m[i / 3][i % 3] = 2 * HY_BAR * inv_volume * (kinetic->m[i / 3][i % 3] - virial);
        e->virial[i / 3][i % 3] = virial;
        e->pressure[i / 3][i % 3] = pressure.m[i / 3][i % 3];
    }
    e->dispersion_pressure = -2 * HY_BAR * inv_volume * dispersion;
    return pressure;
}

HY_INLINE void keep_pressure(const hy_matrix *pressure, HY_GLOBAL hy_coupling_state *state)
{
    for (int i = 0; i < 9; i++)
        state->previous_pressure[i / 3][i % 3] = (float)pressure->m[i / 3][i % 3];
}

/* Returns the new box, and sets the factors that take the atoms along. */
HY_INLINE hy_box change_box(HY_GLOBAL const hy_coupling_settings *s, hy_box box,
                            const hy_matrix *pressure, int64_t step, double temperature,
                            HY_GLOBAL const hy_md_energies *e, HY_GLOBAL hy_coupling_state *state,
                            HY_GLOBAL hy_coupling_factors *factors)
{
    const bool inertial = s->barostat == HY_PARRINELLO_RAHMAN;
    const hy_matrix old = hy_box_edges(box);
    hy_matrix edges = old;
    hy_matrix strain = {{{0}}};

    if (s->barostat == HY_BERENDSEN_BAROSTAT)
        hy_berendsen_strain(s, box, pressure, &strain);
    else if (s->barostat == HY_C_RESCALE)
        hy_c_rescale_strain(s, box, pressure, step, temperature, &strain);
    HY_UNROLL
    for (int i = 0; i < 9; i++) {
        if (inertial || s->barostat == HY_MTTK)
            strain.m[i / 3][i % 3] = factors->box_drag[i / 3][i % 3];
        else
            state->barostat_integral -= 2 * strain.m[i / 3][i % 3] * e->virial[i / 3][i % 3];
        factors->strain[i / 3][i % 3] = (float)strain.m[i / 3][i % 3];
    }
    HY_UNROLL
    for (int i = 0; i < 9; i++) {
        const int row = i / 3;
        const int d = i % 3;

        edges.m[row][d] += inertial
                               ? s->barostat_dt * state->box_velocity[row][d]
                               : old.m[row][0] * strain.m[0][d] + old.m[row][1] * strain.m[1][d] +
                                     old.m[row][2] * strain.m[2][d];
        if (s->barostat == HY_MTTK)
            state->box_velocity[row][d] = (float)(strain.m[0][0] / s->dt * edges.m[row][d]);
        if (row == d)
            factors->velocity_strain[d] = s->barostat == HY_C_RESCALE
                                              ? (float)(-strain.m[d][d] / (1 + strain.m[d][d]))
                                              : 0.0f;
    }
    hy_keep_shape(s, state, &edges);
    return hy_make_box((float)edges.m[0][0], (float)edges.m[1][0], (float)edges.m[1][1],
                       (float)edges.m[2][0], (float)edges.m[2][1], (float)edges.m[2][2]);
}

/* If the box cannot be used, reports why and leaves the atoms as they are. */
HY_INLINE bool accept_box(HY_GLOBAL const hy_coupling_settings *s, hy_box box, int offset,
                          HY_GLOBAL hy_coupling_factors *factors, HY_GLOBAL hy_progress *progress)
{
    float strain = 0;

    for (int i = 0; i < 9; i++)
        strain += hy_abs(factors->strain[i / 3][i % 3]);
    if (!(strain < 0.3f))
        fail(progress, offset, HY_FAILED_SCALING, 0);
    else if (hy_box_width(box) < 2 * s->cutoff)
        fail(progress, offset, HY_FAILED_SMALL_BOX, hy_box_width(box));
    else if (!hy_images_suffice(box, (float)s->list_radius))
        fail(progress, offset, HY_FAILED_SKEWED_BOX, 0);
    else
        return true;
    for (int i = 0; i < 9; i++)
        factors->strain[i / 3][i % 3] = factors->velocity_strain[i % 3] = 0;
    return false;
}

/* For the box with which this step ends. */
HY_INLINE void watch_range(HY_GLOBAL const hy_coupling_settings *s, hy_box box, int offset,
                           HY_GLOBAL hy_progress *progress)
{
    if (!hy_range_holds(s->box_range, box))
        progress->strayed_after = hy_imin(progress->strayed_after, progress->elapsed + offset + 1);
}

HY_INLINE void take_potential(HY_GLOBAL const hy_coupling_settings *s, HY_LOCAL double *sum,
                              hy_box box, HY_GLOBAL hy_md_energies *e)
{
    const hy_matrix edges = hy_box_edges(box);
    double potential = 0;

    sum[HY_TERM_COULOMB] += s->self_energy;
    sum[HY_TERM_DISPERSION_CORRECTION] += hy_dispersion_energy_in(s, box);
    for (int term = 0; term < s->terms; term++) {
        e->term[term] = sum[term];
        potential += s->potential_terms >> term & 1 ? sum[term] : 0;
    }
    e->potential = potential;
    HY_UNROLL
    for (int i = 0; i < 9; i++)
        e->box[i / 3][i % 3] = edges.m[i / 3][i % 3];
    e->box[2][2] /= s->stretch;
}

/* They are of the forces in a minimisation, and otherwise of the constraints' errors. */
HY_INLINE void take_squares(HY_GLOBAL const hy_coupling_settings *s, HY_LOCAL const double *sum,
                            HY_GLOBAL hy_md_energies *e)
{
    e->rms_force = sum[HY_SUM_SQUARES];
    e->constraint_rmsd =
        s->constraints > 0 ? 1e-6 * sqrt(sum[HY_SUM_CONSTRAINT_ERRORS] / s->constraints) : 0;
}

HY_INLINE void record_coupling(HY_GLOBAL const hy_coupling_settings *s,
                               HY_GLOBAL const hy_double2 *annealing, int flags, hy_box box,
                               HY_GLOBAL const hy_coupling_state *state,
                               HY_GLOBAL const hy_coupling_factors *factors,
                               HY_GLOBAL hy_md_energies *e)
{
    const bool scaled = (flags & HY_STEP_THERMOSTAT) &&
                        (s->thermostat == HY_V_RESCALE || s->thermostat == HY_BERENDSEN_THERMOSTAT);

    for (int i = 0; i < 9; i++)
        e->box_velocity[i / 3][i % 3] = state->box_velocity[i / 3][i % 3];
    if (flags & HY_STEP_KINETIC_KNOWN) {
        e->conserved = e->potential + e->kinetic + factors->stored_energy;
        return;
    }
    double conserved =
        e->potential + e->kinetic + hy_barostat_energy(s, hy_unstretched(box, s->stretch), state);

    for (int group = 0; group < s->baths; group++) {
        conserved += hy_thermostat_energy(s, group, annealing, e->step, state);
        e->group[group].scaling = scaled ? factors->keep[group] : 1;
        e->group[group].nose_hoover_xi = state->nose_hoover_xi[group];
        e->group[group].nose_hoover_velocity = state->nose_hoover_velocity[group];
    }
    e->conserved = conserved;
}

/* Returns the new box, or the old one if that is refused. */
HY_INLINE hy_box couple_box(int flags, int offset, HY_GLOBAL const hy_coupling_settings *s,
                            HY_GLOBAL const hy_double2 *annealing, hy_box box,
                            const hy_matrix *pressure, HY_GLOBAL hy_md_energies *e,
                            HY_GLOBAL hy_coupling_state *state,
                            HY_GLOBAL hy_coupling_factors *factors, HY_GLOBAL hy_progress *progress)
{
    const int64_t step = hy_step_at(progress, offset);
    const double temperature =
        hy_ensemble_temperature(s, hy_bath_temperature(s, 0, annealing, step));
    const hy_box real = hy_unstretched(box, s->stretch);
    const hy_box changed = hy_stretched(
        change_box(s, real, pressure, step, temperature, e, state, factors), s->stretch);

    if (accept_box(s, changed, offset, factors, progress))
        box = changed;
    if (!(flags & HY_STEP_UNSKEW))
        watch_range(s, box, offset, progress);
    return box;
}

/* After the move. The record after the last serves as scratch space. */
HY_KERNEL void hy_finish_step(int flags, int offset, HY_GLOBAL const hy_coupling_settings *s,
                              HY_GLOBAL const hy_double2 *annealing,
                              HY_GLOBAL hy_progress *progress, HY_GLOBAL hy_box *box_now,
                              HY_GLOBAL int64_t *sums, HY_GLOBAL hy_coupling_state *state,
                              HY_GLOBAL hy_coupling_factors *factors, HY_GLOBAL hy_float4 *images,
                              HY_GLOBAL char *records)
{
    hy_await_previous();
    hy_admit_next();

#ifdef __clang_analyzer__ /* It cannot tell that the loop below fills every sum that is read. */
    double sum[HY_SUMS] = {0};
#else
    HY_SHARED double sum[HY_SUMS];
#endif
    const int kinetic_end = HY_SUM_KINETIC + 6 * s->baths;
    const int unused_terms = HY_MAX_TERMS - s->terms;

    /* Only the sums that are in use: of terms, up to the last bath's, and of momenta. */
    for (int n = hy_local_id(); n < kinetic_end - unused_terms + 3 * s->drift_groups;
         n += hy_local_size()) {
        const int i = n < s->terms ? n : n + unused_terms;
        const int index = i < kinetic_end ? i : HY_SUM_MOMENTUM + i - kinetic_end;

        sum[index] = hy_sum_take(sums, index);
        if (!hy_is_finite(sum[index]))
            fail(progress, offset, HY_FAILED_ENERGY, 0);
    }
    hy_barrier();
    if (hy_local_id() == 0) {
        const int64_t step = hy_step_at(progress, offset);
        HY_GLOBAL hy_md_energies *e = hy_record_at(records, s->recorded_groups, progress->records);
        hy_box box = *box_now;
        hy_matrix kinetic = {{{0}}};
        hy_matrix pressure = {{{0}}};

        if (flags & (HY_STEP_KINETIC | HY_STEP_KINETIC_KNOWN))
            kinetic = take_kinetic(s, sum, flags & HY_STEP_KINETIC_KNOWN, factors, state, e);
        else
            e->kinetic = e->temperature = 0;
        if (flags & HY_STEP_PRESSURE)
            pressure = take_pressure(s, sum, box, &kinetic, e);
        if (flags & HY_STEP_KEEP_PRESSURE)
            keep_pressure(&pressure, state);
        if (flags & HY_STEP_ENERGIES)
            take_potential(s, sum, box, e);
        if (flags & HY_STEP_BAROSTAT)
            *box_now = box = couple_box(flags, offset, s, annealing, box, &pressure, e, state,
                                        factors, progress);
        if (s->verlet && s->barostat == HY_PARRINELLO_RAHMAN && (flags & HY_STEP_KEEP_PRESSURE))
            hy_accelerate_box(s, hy_unstretched(box, s->stretch), state);
        hy_set_drift(s, sum + HY_SUM_MOMENTUM, factors);
        if (flags & HY_STEP_ENERGIES) {
            e->step = step;
            take_squares(s, sum, e);
            record_coupling(s, annealing, flags, box, state, factors, e);
            progress->records++;
        }
    }
    hy_barrier();
    for (int i = hy_local_id(); i < (flags & HY_STEP_BAROSTAT ? HY_IMAGES : 0);
         i += hy_local_size())
        images[i] = hy_with_w(hy_image_shift(*box_now, i), 0);
}

/* Only a search can follow, as the pair list names images by the edges. */
HY_KERNEL void hy_unskew_box(int offset, HY_GLOBAL const hy_coupling_settings *s,
                             HY_GLOBAL hy_progress *progress, HY_GLOBAL hy_box *box,
                             HY_GLOBAL hy_float4 *images)
{
    if (hy_local_id() == 0) {
        *box = hy_unskewed(*box);
        watch_range(s, *box, offset, progress);
    }
    hy_barrier();
    for (int i = hy_local_id(); i < HY_IMAGES; i += hy_local_size())
        images[i] = hy_with_w(hy_image_shift(*box, i), 0);
}
