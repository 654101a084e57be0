/* The small kernels of free energy: the meshes' charges, whole-system terms, and the records.
 *
 * Layout: see lambda_sums.h.
 * Launch: any grid, in whole subgroups, unless stated.
 */
#include "md/alchemy/linear_slopes.h"
#include "md/alchemy/mesh_part.h"
#include "md/forces/pme/influence.h"
#include "md/motion/integrate/coupling_settings.h"

/* Copies the sorted positions, with the charges of one part of the mesh. */
HY_KERNEL void hy_charge_mesh(hy_alchemy_job job, HY_GLOBAL const double *lambdas,
                              HY_GLOBAL const hy_progress *progress, int kind, int part, int slots,
                              HY_GLOBAL const hy_float2 *HY_RESTRICT charges,
                              HY_GLOBAL const int32_t *HY_RESTRICT atom_of,
                              HY_GLOBAL const hy_float4 *HY_RESTRICT sorted_x,
                              HY_GLOBAL hy_float4 *HY_RESTRICT charged_x)
{
    hy_await_previous();
    hy_admit_next();

    const double exact = hy_lambda_in_view(job, lambdas, progress, kind);
    const float lambda = (float)exact;
    const bool is_change = part == HY_MESH_CHANGE || part == HY_MESH_BEYOND;
    const float square = (part == HY_MESH_BEYOND ? -lambda : lambda) * (1 - lambda);
    const float of_a = is_change ? 0.0f : 1.0f;
    const float of_change = part == HY_MESH_MEAN ? lambda
                            : is_change          ? hy_sqrt(hy_max(square, 0.0f))
                                                 : (float)hy_further_end(exact);

    HY_FOR_EACH(slot, slots) {
        const int atom = atom_of[slot];
        const hy_float2 q = charges[hy_imax(atom, 0)];
        const float charge = of_a * q.x + of_change * (q.y - q.x);

        charged_x[slot] = hy_with_w(hy_xyz(sorted_x[slot]), atom < 0 ? 0.0f : charge);
    }
}

/* Gives the integrator this step's constants, and adds the background of a net charge and
 * LJ-PME's self energy.
 * Launch: one group. */
HY_KERNEL void hy_blend_bulk(hy_alchemy_job job, HY_GLOBAL const double *lambdas,
                             HY_GLOBAL const hy_progress *progress, hy_bulk_terms a,
                             hy_bulk_terms b, HY_GLOBAL const hy_box *box,
                             HY_GLOBAL hy_coupling_settings *s, HY_GLOBAL int64_t *sums)
{
    const double coulomb = hy_lambda_in_view(job, lambdas, progress, HY_OF_COULOMB);
    const double vdw = hy_lambda_in_view(job, lambdas, progress, HY_OF_VDW);
    hy_ewald ewald = {0};

#define BLEND(field, lambda) (a.field + (lambda) * (b.field - a.field))
    if (hy_local_id() == 0) {
        s->self_energy = BLEND(self_energy, coulomb);
        s->dispersion_energy = BLEND(dispersion_energy, vdw);
        s->dispersion_energy_volume = BLEND(dispersion_energy_volume, vdw);
        s->dispersion_virial_volume = BLEND(dispersion_virial_volume, vdw);
        ewald.background = (float)BLEND(background, coulomb);
        ewald.background_virial = a.background_virial;
        hy_add_background(ewald, *box, sums);
        hy_sum_add(sums, HY_TERM_LJ, BLEND(lj_self_energy, vdw));
    }
}

/* `weight` times dEkin/dlambda at fixed velocities, which is how GROMACS reports it. An entry holds
 * an atom and the bits of its change of mass. */
HY_KERNEL void hy_sum_motion_terms(int count, float weight, HY_GLOBAL const hy_int2 *changes,
                                   HY_GLOBAL const hy_float4 *v, HY_GLOBAL int64_t *lambda_sums)
{
    HY_SUBGROUP(sg);
    hy_partial slope = 0;

    HY_FOR_EACH(i, count) {
        slope += 0.5f * weight * hy_bits_float(changes[i].y) * hy_norm2(hy_xyz(v[changes[i].x]));
    }
    hy_lambda_sum_add_lanes(sg, lambda_sums, HY_LAMBDA_SUM_SLOPE + HY_OF_MASSES, slope);
}

/* Moves the lambda sums to the record that hy_finish_step is about to count. */
HY_KERNEL void hy_record_lambda_sums(int width, HY_GLOBAL const hy_progress *progress,
                                     HY_GLOBAL int64_t *sums, HY_GLOBAL int64_t *lambda_sums,
                                     HY_GLOBAL double *records)
{
    HY_FOR_EACH(i, width) {
        const int lambda_sum = HY_FIRST_LAMBDA_SUM + i;
        const bool from_sums =
            lambda_sum >= HY_LAMBDA_SUM_CONSTRAINTS && lambda_sum <= HY_LAMBDA_SUM_FIELD;
        const int source = lambda_sum == HY_LAMBDA_SUM_CONSTRAINTS ? HY_SUM_CONSTRAINT_SLOPE
                           : lambda_sum == HY_LAMBDA_SUM_PULL      ? HY_SUM_PULL_SLOPE
                           : lambda_sum == HY_LAMBDA_SUM_WALLS     ? HY_SUM_WALL_SLOPE
                           : lambda_sum == HY_LAMBDA_SUM_FIELD     ? HY_SUM_FIELD_SLOPE
                           : lambda_sum == HY_LAMBDA_SUM_MESH      ? HY_TERM_COULOMB_RECIPROCAL
                           : lambda_sum == HY_LAMBDA_SUM_LJ_MESH   ? HY_TERM_LJ_RECIPROCAL
                                                                   : lambda_sum;

        records[progress->records * width + i] =
            hy_sum_take(from_sums ? sums : lambda_sums, source) +
            (lambda_sum == HY_LAMBDA_SUM_MESH ? hy_sum_take(sums, HY_SUM_FURTHER_SLAB) : 0);
    }
}

/* Which way a kind of lambda goes along the states at one of them: 1, -1, or the mean of the two
 * sides. */
HY_INLINE double heading(HY_GLOBAL const double *listed, int states, int state)
{
    const int first = hy_imax(state - 1, 0);
    const int last = hy_imin(state + 1, states - 1);
    double sum = 0;

    for (int i = first; i < last; i++)
        sum += (listed[i + 1] > listed[i]) - (listed[i + 1] < listed[i]);
    return sum / hy_imax(last - first, 1);
}

/* Fills in hy_lambdas.comparison, once the forces of a step with energies are done. */
HY_KERNEL void hy_compare_states(hy_alchemy_job job, HY_GLOBAL const double *lambdas,
                                 HY_GLOBAL const hy_progress *progress, hy_linear_terms terms,
                                 HY_GLOBAL const hy_box *box, HY_GLOBAL const int64_t *sums,
                                 HY_GLOBAL int64_t *lambda_sums, HY_GLOBAL hy_double2 *comparison)
{
    const hy_mesh_energies coulomb = {hy_lambda_in_view(job, lambdas, progress, HY_OF_COULOMB),
                                      hy_sum_value(sums, HY_TERM_COULOMB_RECIPROCAL),
                                      hy_sum_value(lambda_sums, HY_TERM_COULOMB_RECIPROCAL) +
                                          hy_sum_value(sums, HY_SUM_FURTHER_SLAB)};
    const hy_mesh_energies lj = {hy_lambda_in_view(job, lambdas, progress, HY_OF_VDW),
                                 hy_sum_value(sums, HY_TERM_LJ_RECIPROCAL),
                                 hy_sum_value(lambda_sums, HY_TERM_LJ_RECIPROCAL)};
    const double here = hy_sum_value(lambda_sums, HY_LAMBDA_SUM_ENERGY);
    const double volume = hy_box_volume(*box) / terms.stretch;
    double linear[HY_OF_RESTRAINTS + 1] = {0};

    linear[HY_OF_COULOMB] =
        hy_coulomb_slope(&terms, coulomb, volume) + hy_sum_value(sums, HY_SUM_FIELD_SLOPE);
    linear[HY_OF_VDW] = hy_vdw_slope(&terms, lj, volume) + hy_sum_value(sums, HY_SUM_WALL_SLOPE);
    linear[HY_OF_RESTRAINTS] = hy_sum_value(sums, HY_SUM_PULL_SLOPE);
    HY_FOR_EACH(state, job.path.states) {
        hy_double2 there = {hy_sum_value(lambda_sums, HY_LAMBDA_SUM_ENERGY + 1 + state) - here, 0};

        for (int kind = HY_OF_COULOMB; kind <= HY_OF_RESTRAINTS; kind++) {
            HY_GLOBAL const double *listed = hy_listed_lambdas(job.path, lambdas, kind);
            const int lambda_sum = hy_slope_tally(job.path.states, 1 + state, kind);

            there.x +=
                (listed[state] - hy_lambda_in_view(job, lambdas, progress, kind)) * linear[kind];
            if (job.all_slopes)
                there.y += heading(listed, job.path.states, state) *
                           (linear[kind] + hy_sum_take(lambda_sums, lambda_sum));
        }
        comparison[state] = there;
    }
}

/* Records the step's state, and goes to the next.
 * Launch: one work-item. */
HY_KERNEL void hy_advance_state(HY_GLOBAL const hy_progress *progress, HY_GLOBAL double *lambdas,
                                HY_GLOBAL int32_t *states)
{
    states[progress->records] = (int)lambdas[HY_THIS_STATE];
    lambdas[HY_THIS_STATE] = lambdas[HY_NEXT_STATE];
}
