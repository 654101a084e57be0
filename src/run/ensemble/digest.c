#include "run/ensemble/digest.h"

#include "base/alloc.h"

#include <string.h>

static void add(uint64_t *hash, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;

        memcpy(&bits, &values[i], sizeof bits);
        *hash = (*hash ^ bits) * 0x9e3779b97f4a7c15 + 1;
        *hash ^= *hash >> 32;
    }
}

#define ADD(hash, ...)                                                                             \
    add(hash, (const double[]){__VA_ARGS__}, HY_COUNT(((const double[]){__VA_ARGS__})))

static void add_lists(uint64_t *hash, const hy_interaction_list lists[HY_F_COUNT])
{
    for (int kind = 0; kind < HY_F_COUNT; kind++)
        for (size_t i = 0; i < (size_t)lists[kind].count * (1 + hy_interactions[kind].atoms); i++)
            ADD(hash, lists[kind].entries[i]);
}

static void add_block(uint64_t *hash, const hy_topology *top, const hy_molecule_block *block)
{
    const hy_molecule_type *molecule = &top->molecule_types[block->type];
    const int restrained = block->restraint_x ? block->molecule_count * molecule->atom_count : 0;

    ADD(hash, block->molecule_count);
    for (const hy_atom *a = molecule->atoms; a < molecule->atoms + molecule->atom_count; a++)
        ADD(hash, a->mass, a->charge, a->type, a->mass_b, a->charge_b, a->type_b);
    add_lists(hash, molecule->lists);
    for (int i = 0; i < restrained; i++)
        for (int d = 0; d < 3; d++)
            ADD(hash, block->restraint_x[i][d], block->restraint_x_b[i][d]);
}

static void add_pulling(uint64_t *hash, const hy_pull_options *pulling)
{
    for (int g = 0; g < pulling->group_count; g++)
        for (int i = 0; i < pulling->groups[g].atom_count; i++)
            ADD(hash, g, pulling->groups[g].atoms[i]);
    for (int i = 0; i < pulling->coord_count; i++) {
        const hy_pull_coord *c = &pulling->coords[i];

        ADD(hash, c->type, c->geometry, c->init, c->rate, c->k, c->k_b, c->dim[0], c->dim[1],
            c->dim[2]);
        add(hash, c->origin, 3);
        add(hash, c->vec, 3);
        for (int g = 0; g < c->group_count; g++)
            ADD(hash, c->groups[g]);
    }
}

/* All but init-lambda-state. */
static void add_free_energy(uint64_t *hash, const hy_fep_options *fep)
{
    ADD(hash, fep->init_lambda, fep->sc_function, fep->sc_alpha, fep->sc_sigma, fep->sc_power,
        fep->sc_coul, fep->sc_gapsys_scale_linpoint_lj, fep->sc_gapsys_scale_linpoint_q,
        fep->sc_gapsys_sigma_lj);
    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++)
        add(hash, fep->lambdas[kind], (size_t)fep->lambda_count);
}

uint64_t hy_digest_energy_function(const hy_tpr *tpr)
{
    const hy_topology *top = &tpr->topology;
    const hy_mdp *mdp = &tpr->mdp;
    uint64_t hash = 0;

    ADD(&hash, mdp->coulombtype, mdp->coulomb_modifier, mdp->rcoulomb, mdp->epsilon_r,
        mdp->epsilon_rf, mdp->vdwtype, mdp->vdw_modifier, mdp->rvdw, mdp->rvdw_switch,
        mdp->dispcorr, mdp->disre_fc, top->force_field.fudge_qq);
    for (int i = 0; i < top->force_field.parameter_count; i++)
        add(&hash, top->force_field.parameters[i].p, HY_MAX_PARAMETERS);
    for (int i = 0; i < top->block_count; i++)
        add_block(&hash, top, &top->blocks[i]);
    add_lists(&hash, top->intermolecular);
    if (mdp->free_energy != HY_FREE_ENERGY_NO)
        add_free_energy(&hash, &mdp->fep);
    if (mdp->pull)
        add_pulling(&hash, &mdp->pulling);
    for (const hy_electric_field *e = mdp->electric_field; e < mdp->electric_field + 3; e++)
        ADD(&hash, e->e0, e->omega, e->t0, e->sigma);
    return hash;
}

uint64_t hy_digest_protocol(const hy_mdp *mdp)
{
    uint64_t hash = 0;

    ADD(&hash, mdp->integrator, mdp->tcoupl, mdp->tc_group_count, mdp->pcoupl, mdp->pcoupltype);
    return hash;
}
