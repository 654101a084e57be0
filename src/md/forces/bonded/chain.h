/* From atoms to a chain's bonds, and from its gradient back to the virial. */
#ifndef HY_MD_BONDED_CHAIN_H
#define HY_MD_BONDED_CHAIN_H

#include "md/domain/sums.h"
#include "md/forces/bonded/restraints.h"
#include "md/forces/bonded/tabulated.h"

HY_INLINE hy_int4 hy_chain_atoms(HY_GLOBAL const int32_t *chains, int batch, int lane)
{
    HY_GLOBAL const int32_t *own = chains + (size_t)batch * 4 * HY_BATCH + lane;

    return hy_make_int4(own[0], own[HY_BATCH], own[2 * HY_BATCH], own[3 * HY_BATCH]);
}

HY_INLINE int hy_fifth_atom(const hy_chain *chain)
{
    return hy_float_bits(hy_parameter(chain, 0));
}

HY_INLINE hy_vec3 hy_short_link(hy_box box, hy_float4 from, hy_float4 to)
{
    return hy_short_image(box, hy_sub(hy_xyz(to), hy_xyz(from)));
}

/* Whether one of the chain's links, as hy_short_image gives them, may have a shorter image. */
HY_INLINE bool hy_has_long_link(const hy_chain *chain, hy_box box)
{
    const float longest2 = hy_max(hy_max(hy_norm2(chain->b0), hy_norm2(chain->b1)),
                                  hy_max(hy_norm2(chain->b2), hy_norm2(chain->b3)));

    return longest2 >= hy_surely_shortest2(box);
}

/* As hy_separation for each link, with one test for them all. */
HY_INLINE void hy_load_chain(hy_chain *chain, HY_GLOBAL const hy_float4 *x, hy_int4 atom, int atoms)
{
    const hy_vec3 zero = hy_v3(0, 0, 0);
    const hy_box box = chain->box;

    chain->b0 = atoms > 1 ? hy_short_link(box, x[atom.x], x[atom.y]) : hy_xyz(x[atom.x]);
    chain->b1 = atoms > 2 ? hy_short_link(box, x[atom.y], x[atom.z]) : zero;
    chain->b2 = atoms > 3 ? hy_short_link(box, x[atom.z], x[atom.w]) : zero;
    chain->b3 = atoms > 4 ? hy_short_link(box, x[atom.w], x[hy_fifth_atom(chain)]) : zero;
    if (atoms == 1 || !hy_has_long_link(chain, box))
        return;
    HY_NO_UNROLL
    for (int link = 0; link < HY_MAX_CHAIN - 1; link++) { /* The links take turns in b0. */
        const hy_vec3 shortest = hy_search_images(box, chain->b0);

        chain->b0 = chain->b1;
        chain->b1 = chain->b2;
        chain->b2 = chain->b3;
        chain->b3 = shortest;
    }
}

/* Calls add(to, atom, force) for each atom of a chain. */
#define HY_APPLY_CHAIN_FORCES(add, to, atom, chain, out, atoms)                                    \
    do {                                                                                           \
        add(to, (atom).x, hy_scale((atoms) > 1 ? 1.0f : -1.0f, (out).g0));                         \
        if ((atoms) > 1)                                                                           \
            add(to, (atom).y, hy_sub((out).g1, (out).g0));                                         \
        if ((atoms) > 2)                                                                           \
            add(to, (atom).z, hy_sub((out).g2, (out).g1));                                         \
        if ((atoms) > 3)                                                                           \
            add(to, (atom).w, hy_sub((out).g3, (out).g2));                                         \
        if ((atoms) > 4)                                                                           \
            add(to, hy_fifth_atom(chain), hy_scale(-1, (out).g3));                                 \
    } while (0)

HY_INLINE void hy_add_chain_virial(hy_tensor *r_f, const hy_chain *chain, const hy_gradient *out,
                                   int atoms)
{
    if (atoms == 1) {
        r_f->m[0] += out->g1.x;
        r_f->m[4] += out->g1.y;
        r_f->m[8] += out->g1.z;
    }
    if (atoms > 1)
        hy_tensor_add_outer(r_f, chain->b0, hy_scale(-1, out->g0));
    if (atoms > 2)
        hy_tensor_add_outer(r_f, chain->b1, hy_scale(-1, out->g1));
    if (atoms > 3)
        hy_tensor_add_outer(r_f, chain->b2, hy_scale(-1, out->g2));
    if (atoms > 4)
        hy_tensor_add_outer(r_f, chain->b3, hy_scale(-1, out->g3));
}

/* The terms that take hy_gradient's lj and coulomb, for a batch of the given term. */
HY_INLINE int hy_pair_lj_term(int term)
{
    return term == HY_TERM_LJ ? HY_TERM_LJ : HY_TERM_LJ_14;
}

HY_INLINE int hy_pair_coulomb_term(int term)
{
    return term == HY_TERM_LJ ? HY_TERM_COULOMB : HY_TERM_COULOMB_14;
}

#endif
