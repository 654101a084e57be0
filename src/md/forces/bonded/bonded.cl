/* All listed interactions: a subgroup for each batch, a lane for each interaction.
 *
 * Units:   x nm, forces kJ/mol/nm.
 * Layout:  see batch.h.
 * Options: POTENTIALS has a bit for each hy_potential in use; SUMS adds the virial and energies.
 * Launch:  any number of groups, each of a number of batches that divides batch_count.
 */
#include "md/domain/forces.h"
#include "md/forces/bonded/chain.h"

#ifndef POTENTIALS
#define POTENTIALS (-1)
#define SUMS 1
#endif

#define EVALUATE(name, function, chain_atoms, rows)                                                \
    if ((POTENTIALS >> HY_POTENTIAL_##name & 1) && batch.potential == HY_POTENTIAL_##name) {       \
        atoms = chain_atoms;                                                                       \
        hy_load_chain(&chain, x, atom, chain_atoms);                                               \
        out = function(&chain);                                                                    \
    }

#define ADD_FORCE(wide, atom, f) hy_add_wide_force(layout, wide, atom, f)

HY_KERNEL void
hy_bonded_forces(hy_layout layout, int batch_count, HY_GLOBAL const hy_batch *HY_RESTRICT batches,
                 HY_GLOBAL const int32_t *HY_RESTRICT chains,
                 HY_GLOBAL const float *HY_RESTRICT parameters,
                 HY_GLOBAL const hy_float4 *HY_RESTRICT tables,
                 HY_GLOBAL const hy_float4 *HY_RESTRICT x, HY_GLOBAL const hy_box *HY_RESTRICT box,
                 HY_GLOBAL int64_t *HY_RESTRICT wide, HY_GLOBAL int64_t *HY_RESTRICT sums)
{
    hy_await_previous();

    HY_SUBGROUP(sg);
    const int lane = hy_global_id() % HY_BATCH;

    HY_NO_UNROLL
    for (int index = hy_global_id() / HY_BATCH; index < batch_count;
         index += hy_global_size() / HY_BATCH) {
        const hy_batch batch = batches[index];
        const hy_int4 atom = hy_chain_atoms(chains, index, lane);
        hy_gradient out = hy_no_gradient();
        hy_tensor r_f = {{0}};
        hy_chain chain;

        chain.parameters = parameters + (size_t)batch.first_row * HY_BATCH + lane;
        chain.tables = tables;
        chain.box = *box;
        if (lane < batch.count) {
            int atoms = 1;

            HY_FOR_EACH_POTENTIAL(EVALUATE)
            HY_APPLY_CHAIN_FORCES(ADD_FORCE, wide, atom, &chain, out, atoms);
            if (SUMS)
                hy_add_chain_virial(&r_f, &chain, &out, atoms);
        }
        if (SUMS) {
            hy_virial_add_lanes(sg, sums, &r_f);
            hy_sum_add_lanes(sg, sums, batch.term, out.energy);
            hy_sum_add_lanes(sg, sums, hy_pair_lj_term(batch.term), out.lj);
            hy_sum_add_lanes(sg, sums, hy_pair_coulomb_term(batch.term), out.coulomb);
        }
    }
}
