/* Bonded interactions and restraints whose parameters go linearly from state A's to state B's.
 *
 * Layout: as in bonded/batch.h. `starts` are state A's parameters and `rates` B's less A's; both
 *         have `rows` rows. `blends` is working space for as many in each view.
 * Launch: a group of HY_LANES for each batch, and that for each view.
 */
#include "md/alchemy/lambda_sums.h"
#include "md/alchemy/slopes.h"
#include "md/domain/forces.h"
#include "md/forces/bonded/chain.h"

#define ROWS_IF_SAME(name, function, atoms, rows)                                                  \
    count = potential == HY_POTENTIAL_##name ? (rows) : count;

HY_INLINE void blend_parameters(int potential, float lambda, HY_GLOBAL const float *start,
                                HY_GLOBAL const float *rate, HY_GLOBAL float *blend)
{
    int count = 0;

    HY_FOR_EACH_POTENTIAL(ROWS_IF_SAME)
    for (int i = 0; i < count * HY_BATCH; i += HY_BATCH)
        blend[i] = start[i] + lambda * rate[i];
    if (hy_is_periodic(potential)) {
        const float phase = blend[0];

        blend[0] = hy_cos(phase);
        blend[HY_BATCH] = hy_sin(phase);
    }
}

#define EVALUATE(name, function, slope_function, chain_atoms)                                      \
    if (batch.potential == HY_POTENTIAL_##name) {                                                  \
        atoms = chain_atoms;                                                                       \
        hy_load_chain(&chain, x, atom, chain_atoms);                                               \
        out = function(&chain);                                                                    \
        if (hy_view_has_slopes(job))                                                               \
            slope += slope_function(&chain, &rate);                                                \
    }

#define ADD_FORCE(wide, atom, f) hy_add_wide_force(layout, wide, atom, f)

HY_KERNEL void hy_blended_forces(hy_alchemy_job job, HY_GLOBAL const double *lambdas,
                                 HY_GLOBAL const hy_progress *progress, int rows, hy_layout layout,
                                 HY_GLOBAL const hy_batch *batches, HY_GLOBAL const int32_t *chains,
                                 HY_GLOBAL const float *starts, HY_GLOBAL const float *rates,
                                 HY_GLOBAL float *blends, HY_GLOBAL const hy_float4 *tables,
                                 HY_GLOBAL const hy_box *box, HY_GLOBAL const hy_float4 *x,
                                 HY_GLOBAL int64_t *wide, HY_GLOBAL int64_t *sums,
                                 HY_GLOBAL int64_t *lambda_sums)
{
    hy_await_previous();

    HY_SUBGROUP(sg);
    const hy_batch batch = batches[hy_group_id()];
    const int kind = job.restraint_terms >> batch.term & 1 ? HY_OF_RESTRAINTS : HY_OF_BONDS;
    const float lambda = (float)hy_lambda_in_view(job, lambdas, progress, kind);
    const bool own = hy_group_id_y() == 0;
    hy_tensor r_f = {{0}};
    hy_partial energy = 0;
    hy_partial slope = 0;

    blends += (size_t)hy_group_id_y() * rows * HY_BATCH;
    for (int lane = hy_local_id(); lane < batch.count; lane += hy_local_size()) {
        const size_t first = (size_t)batch.first_row * HY_BATCH + lane;
        const hy_int4 atom = hy_chain_atoms(chains, hy_group_id(), lane);
        hy_gradient out = hy_no_gradient();
        hy_chain chain = {out.g0, out.g0, out.g0, out.g0, blends + first, tables, *box};
        hy_chain rate = chain;
        int atoms = 1;

        rate.parameters = rates + first;
        blend_parameters(batch.potential, lambda, starts + first, rates + first, blends + first);
        HY_FOR_EACH_PERTURBABLE(EVALUATE)
        energy += out.energy;
        if (own)
            HY_APPLY_CHAIN_FORCES(ADD_FORCE, wide, atom, &chain, out, atoms);
        if (own && job.virial)
            hy_add_chain_virial(&r_f, &chain, &out, atoms);
    }
    /* PoCL mistranslates barriers under a condition, so there the zeros are summed as well. */
    if (job.virial || !HY_NATIVE_SUBGROUPS) {
        hy_virial_add_lanes(sg, sums, &r_f);
        hy_sum_add_lanes(sg, sums, batch.term, own && job.virial ? energy : 0);
        hy_lambda_sum_add_lanes(sg, lambda_sums,
                                hy_slope_tally(job.path.states, hy_group_id_y(), kind), slope);
        hy_lambda_sum_add_lanes(sg, lambda_sums, HY_LAMBDA_SUM_ENERGY + hy_group_id_y(),
                                job.energies ? energy : 0);
    }
}
