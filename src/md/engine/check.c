/* Refuses, by the name of its .mdp option, whatever an input asks for that is not implemented. */
#include "base/alloc.h"
#include "md/engine/simulation.h"
#include "md/forces/pme/plain_ewald.h"
#include "md/motion/integrate/methods.h"

#include <stdio.h>
#include <string.h>

/* The list of what was refused, so that one message names it all. */
typedef struct {
    char text[800];
} refusals;

static void refuse(refusals *r, bool asked, const char *option, const char *value)
{
    const size_t used = strlen(r->text);

    if (asked)
        snprintf(r->text + used, sizeof r->text - used, "%s%s%s%s", used ? "; " : "", option,
                 value ? " = " : "", value ? value : "");
}

/* `allowed` has a bit for each value that is implemented. */
static void allow(refusals *r, const char *option, int value, const char *(*name)(int),
                  unsigned allowed)
{
    refuse(r, !(allowed >> value & 1), option, name(value));
}

#define BIT(value) (1U << (value))

static bool any_nonzero(const double *values, int count)
{
    for (int i = 0; i < count; i++)
        if (values[i] != 0)
            return true;
    return false;
}

static void check_interactions(refusals *r, const hy_mdp *mdp)
{
    const unsigned plain = BIT(HY_MODIFIER_NONE) | BIT(HY_MODIFIER_POTENTIAL_SHIFT);

    allow(r, "cutoff-scheme", mdp->cutoff_scheme, hy_cutoff_scheme_name, BIT(HY_SCHEME_VERLET));
    allow(r, "pbc", mdp->pbc, hy_pbc_name, BIT(HY_PBC_XYZ) | BIT(HY_PBC_XY));
    allow(r, "coulombtype", mdp->coulombtype, hy_coulomb_type_name,
          BIT(HY_COULOMB_CUTOFF) | BIT(HY_COULOMB_REACTION_FIELD) | BIT(HY_COULOMB_RF_ZERO) |
              BIT(HY_COULOMB_PME) | BIT(HY_COULOMB_EWALD));
    allow(r, "coulomb-modifier", mdp->coulomb_modifier, hy_modifier_name, plain);
    allow(r, "vdwtype", mdp->vdwtype, hy_vdw_type_name, BIT(HY_VDW_CUTOFF) | BIT(HY_VDW_PME));
    allow(r, "vdw-modifier", mdp->vdw_modifier, hy_modifier_name,
          plain | BIT(HY_MODIFIER_FORCE_SWITCH) | BIT(HY_MODIFIER_POTENTIAL_SWITCH));
    refuse(r, mdp->rvdw > mdp->rcoulomb, "rvdw above rcoulomb", NULL);
    refuse(r,
           mdp->verlet_buffer_tolerance <= 0 && !hy_is_minimiser(mdp) &&
               mdp->nstlist > HY_MAX_RECORDS,
           "nstlist above 500 with a fixed rlist", NULL);
}

static void check_dynamics(refusals *r, const hy_tpr *tpr)
{
    const hy_mdp *mdp = &tpr->mdp;

    allow(r, "tcoupl", mdp->tcoupl, hy_tcoupl_name,
          BIT(HY_TCOUPL_NO) | BIT(HY_TCOUPL_BERENDSEN) | BIT(HY_TCOUPL_NOSE_HOOVER) |
              BIT(HY_TCOUPL_V_RESCALE) | BIT(HY_TCOUPL_ANDERSEN) | BIT(HY_TCOUPL_ANDERSEN_MASSIVE));
    allow(r, "pcoupl", mdp->pcoupl, hy_pcoupl_name,
          BIT(HY_PCOUPL_NO) | BIT(HY_PCOUPL_BERENDSEN) | BIT(HY_PCOUPL_PARRINELLO_RAHMAN) |
              BIT(HY_PCOUPL_C_RESCALE) | BIT(HY_PCOUPL_MTTK));
    refuse(r, mdp->pcoupl == HY_PCOUPL_C_RESCALE && mdp->pcoupltype == HY_PCOUPLTYPE_ANISOTROPIC,
           "pcoupltype = anisotropic with pcoupl", "c-rescale");
    refuse(r, mdp->tc_group_count > HY_MD_MAX_GROUPS, "more than 32 tc-grps", NULL);
    refuse(r, tpr->topology.groups[HY_GROUPS_COM_REMOVAL].count > HY_MD_MAX_GROUPS,
           "more than 32 comm-grps", NULL);
    refuse(r, mdp->cos_acceleration != 0, "cos-acceleration", NULL);
    refuse(r,
           any_nonzero(mdp->deform[0], 3) || any_nonzero(mdp->deform[1], 3) ||
               any_nonzero(mdp->deform[2], 3),
           "deform", NULL);
}

static void check_methods(refusals *r, const hy_tpr *tpr)
{
    const hy_mdp *mdp = &tpr->mdp;
    const char *const unsupported[] = {
        hy_moves_unsupported(tpr),  hy_verlet_unsupported(tpr),
        hy_mts_unsupported(tpr),    hy_minimiser_unsupported(tpr),
        hy_slab_unsupported(tpr),   hy_energy_groups_unsupported(tpr),
        hy_lj_pme_unsupported(tpr), hy_plain_ewald_unsupported(mdp),
        hy_dipole_unsupported(tpr), hy_orientation_unsupported(tpr),
        hy_pull_unsupported(mdp),   hy_alchemy_unsupported(tpr),
    };

    for (size_t i = 0; i < HY_COUNT(unsupported); i++)
        refuse(r, unsupported[i] != NULL, unsupported[i], NULL);
    if (hy_topology_count(&tpr->topology, HY_F_DISTANCE_RESTRAINTS) > 0)
        refuse(r, mdp->disre == HY_DISRE_ENSEMBLE, "disre", "ensemble");
    for (int i = 0; i < mdp->other_method_count; i++)
        refuse(r, true, mdp->other_methods[i], NULL);
}

static void check_topology(refusals *r, const hy_tpr *tpr)
{
    const hy_topology *top = &tpr->topology;
    const hy_force_field *ff = &top->force_field;
    bool shells = false;
    bool massless = false;

    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++) {
        const bool constraint = kind == HY_F_CONSTRAINTS || kind == HY_F_CONSTRAINTS_NC;

        if (hy_topology_count(top, kind) == 0)
            continue;
        refuse(r,
               !constraint && kind != HY_F_SETTLE && !hy_bonded_handles(kind) &&
                   !hy_vsites_handles(kind) && kind != HY_F_ORIENTATION_RESTRAINTS,
               hy_interactions[kind].name, NULL);
    }
    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const hy_molecule_type *molecule = &top->molecule_types[b->type];

        for (const hy_atom *a = molecule->atoms; a < molecule->atoms + molecule->atom_count; a++) {
            shells |= a->particle != HY_PARTICLE_ATOM && a->particle != HY_PARTICLE_VSITE;
            massless |= a->particle == HY_PARTICLE_ATOM && !(a->mass > 0);
        }
    }
    refuse(r, shells, "shell particles", NULL);
    refuse(r, massless, "atoms without mass that are not virtual sites", NULL);
    refuse(r, ff->type_count > 0 && ff->parameters[0].kind != HY_F_LJ, "the Buckingham potential",
           NULL);
    refuse(r, ff->repulsion_power != 12, "a repulsion power other than 12", NULL);
    refuse(r, top->excluded_group_size > 0, "QM/MM exclusions", NULL);
}

/* grompp would not write these; a damaged file can hold them. */
static const char *invalid_option(const hy_mdp *mdp)
{
    const bool dynamics = !hy_is_minimiser(mdp);
    const bool switched = mdp->vdw_modifier == HY_MODIFIER_FORCE_SWITCH ||
                          mdp->vdw_modifier == HY_MODIFIER_POTENTIAL_SWITCH;
    const struct {
        bool valid;
        const char *name;
    } options[] = {
        {mdp->rvdw > 0 && mdp->rcoulomb < 1e3, "rvdw or rcoulomb"},
        {!switched || (mdp->rvdw_switch >= 0 && mdp->rvdw_switch < mdp->rvdw), "rvdw-switch"},
        {!hy_uses_ewald(mdp) || (mdp->ewald_rtol > 0 && mdp->ewald_rtol < 1), "ewald-rtol"},
        {mdp->epsilon_r >= 0 && mdp->epsilon_rf >= 0, "epsilon-r or epsilon-rf"},
        {mdp->lincs_order >= 0 && mdp->lincs_order <= 1000, "lincs-order"},
        {mdp->lincs_iter >= 0 && mdp->lincs_iter <= 1000, "lincs-iter"},
        {!dynamics || mdp->dt > 0, "dt"},
        {!dynamics || mdp->nstlist > 0, "nstlist"},
        {!dynamics || mdp->pcoupl == HY_PCOUPL_NO || mdp->tau_p > 0, "tau-p"},
    };

    for (size_t i = 0; i < HY_COUNT(options); i++)
        if (!options[i].valid)
            return options[i].name;
    return NULL;
}

hy_status hy_md_check(const hy_tpr *tpr, hy_error *err)
{
    const hy_mdp *mdp = &tpr->mdp;
    const int atoms = tpr->topology.atom_count;
    refusals r = {""};

    allow(&r, "integrator", mdp->integrator, hy_integrator_name,
          BIT(HY_INTEGRATOR_MD) | BIT(HY_INTEGRATOR_SD) | BIT(HY_INTEGRATOR_BD) |
              BIT(HY_INTEGRATOR_MD_VV) | BIT(HY_INTEGRATOR_MD_VV_AVEK) | BIT(HY_INTEGRATOR_STEEP) |
              BIT(HY_INTEGRATOR_CG) | BIT(HY_INTEGRATOR_LBFGS));
    check_interactions(&r, mdp);
    if (!hy_is_minimiser(mdp))
        check_dynamics(&r, tpr);
    check_methods(&r, tpr);
    check_topology(&r, tpr);
    if (r.text[0])
        return hy_fail(err, HY_UNSUPPORTED, "not implemented: %s", r.text);
    if (atoms < 1 || atoms > HY_MD_MAX_ATOMS)
        return hy_fail(err, HY_UNSUPPORTED, "%d atoms; there must be 1 to %d", atoms,
                       HY_MD_MAX_ATOMS);
    if (invalid_option(mdp))
        return hy_fail(err, HY_INVALID, "%s is out of range", invalid_option(mdp));
    return HY_OK;
}
