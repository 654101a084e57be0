#include "formats/tpr_prose.h"

#include "base/alloc.h"

static void put_integrator(hy_encoder *out, const hy_mdp *mdp)
{
    static const char *const names[] = {
        [HY_INTEGRATOR_MD] = "the leap-frog integrator",
        [HY_INTEGRATOR_SD] = "the leap-frog stochastic (Langevin) integrator",
        [HY_INTEGRATOR_BD] = "Brownian dynamics",
        [HY_INTEGRATOR_MD_VV] = "the velocity Verlet integrator",
        [HY_INTEGRATOR_MD_VV_AVEK] = "the velocity Verlet integrator",
        [HY_INTEGRATOR_STEEP] = "steepest descent",
        [HY_INTEGRATOR_CG] = "conjugate gradients",
        [HY_INTEGRATOR_LBFGS] = "the L-BFGS method",
        [HY_INTEGRATOR_MIMIC] = NULL};
    const char *name = names[mdp->integrator];

    if (!name)
        hy_put_printed(out, " The integrator was %s.", hy_integrator_name(mdp->integrator));
    else if (hy_integrator_minimises(mdp->integrator))
        hy_put_printed(out, " The method was %s, with a force tolerance of %g kJ/mol/nm.", name,
                       mdp->emtol);
    else
        hy_put_printed(out, " The equations of motion were solved by %s with a time step of %g fs.",
                       name, 1000 * mdp->dt);
    if (mdp->mts_level_count > 1)
        hy_put_printed(out,
                       " With multiple time stepping, slow forces were applied every %d steps.",
                       mdp->mts_levels[1].factor);
    if (mdp->mass_repartition_factor != 1)
        hy_put_printed(out, " Mass was repartitioned to make the lightest atoms %g times as heavy.",
                       mdp->mass_repartition_factor);
}

static void put_thermostat(hy_encoder *out, const hy_tpr *tpr)
{
    static const char *const names[] = {[HY_TCOUPL_BERENDSEN] = "Berendsen's thermostat",
                                        [HY_TCOUPL_YES] = "Berendsen's thermostat",
                                        [HY_TCOUPL_NOSE_HOOVER] = "a Nosé-Hoover thermostat",
                                        [HY_TCOUPL_ANDERSEN] = "Andersen's thermostat",
                                        [HY_TCOUPL_ANDERSEN_MASSIVE] = "Andersen's thermostat",
                                        [HY_TCOUPL_V_RESCALE] = "stochastic velocity rescaling"};
    const hy_mdp *mdp = &tpr->mdp;
    const char *name =
        mdp->integrator == HY_INTEGRATOR_SD ? "its friction and noise" : names[mdp->tcoupl];
    bool annealed = false;

    if (!name) {
        if (mdp->integrator != HY_INTEGRATOR_BD)
            hy_put_printed(out, " There was no thermostat.");
        return;
    }
    hy_put_printed(out, " The temperature was controlled by %s (time constant", name);
    for (int i = 0; i < mdp->tc_group_count; i++) {
        hy_put_printed(out, "%s %g ps", i > 0 ? "," : "", mdp->tc_groups[i].tau_t);
        if (mdp->tc_group_count > 1)
            hy_put_printed(out, " for %s", tpr->topology.groups[HY_GROUPS_TEMPERATURE].names[i]);
        annealed |= mdp->tc_groups[i].annealing != HY_ANNEALING_NO;
    }
    hy_put_printed(out, ")%s.", annealed ? ", with simulated annealing" : "");
}

static void put_barostat(hy_encoder *out, const hy_mdp *mdp)
{
    static const char *const names[] = {[HY_PCOUPL_BERENDSEN] = "Berendsen's barostat",
                                        [HY_PCOUPL_OLD_ISOTROPIC] = "Berendsen's barostat",
                                        [HY_PCOUPL_PARRINELLO_RAHMAN] =
                                            "the Parrinello-Rahman barostat",
                                        [HY_PCOUPL_MTTK] = "the MTTK barostat",
                                        [HY_PCOUPL_C_RESCALE] = "stochastic cell rescaling"};
    static const char *const types[] = {"isotropic", "semi-isotropic", "anisotropic",
                                        "with a surface tension"};

    if (mdp->pcoupl == HY_PCOUPL_NO) {
        hy_put_printed(out, " There was no pressure coupling.");
        return;
    }
    hy_put_printed(out, " The pressure was held at %g bar", mdp->ref_p[2][2]);
    if (mdp->ref_p[0][0] != mdp->ref_p[2][2] && mdp->pcoupltype != HY_PCOUPLTYPE_SURFACE_TENSION)
        hy_put_printed(out, " along z, and %g bar along x,", mdp->ref_p[0][0]);
    hy_put_printed(out, " by %s (%s, time constant %g ps, compressibility %g/bar",
                   names[mdp->pcoupl], types[mdp->pcoupltype], mdp->tau_p,
                   mdp->compressibility[0][0]);
    if (mdp->compressibility[2][2] != mdp->compressibility[0][0])
        hy_put_printed(out, " along x and %g/bar along z", mdp->compressibility[2][2]);
    hy_put_printed(out, ").");
}

static void put_pme(hy_encoder *out, const hy_mdp *mdp)
{
    const int *n = mdp->fourier_n;

    hy_put_printed(
        out,
        " Electrostatics were summed by particle-mesh Ewald, set to a real-space cut-off "
        "of %g nm, a relative tolerance of %g, splines of order %d and a grid ",
        mdp->rcoulomb, mdp->ewald_rtol, mdp->pme_order);
    if (mdp->fourierspacing > 0)
        hy_put_printed(out, "spacing of at most %g nm.", mdp->fourierspacing);
    else
        hy_put_printed(out, "of %d × %d × %d points.", n[0], n[1], n[2]);
}

static void put_electrostatics(hy_encoder *out, const hy_mdp *mdp)
{
    if (mdp->coulombtype == HY_COULOMB_PME)
        put_pme(out, mdp);
    else if (mdp->coulombtype == HY_COULOMB_REACTION_FIELD && mdp->epsilon_rf > 0)
        hy_put_printed(out,
                       " Electrostatics were cut off at %g nm, with a reaction field of "
                       "permittivity %g.",
                       mdp->rcoulomb, mdp->epsilon_rf);
    else if (mdp->coulombtype == HY_COULOMB_REACTION_FIELD ||
             mdp->coulombtype == HY_COULOMB_RF_ZERO)
        hy_put_printed(out,
                       " Electrostatics were cut off at %g nm, with a conducting reaction field.",
                       mdp->rcoulomb);
    else if (mdp->coulombtype == HY_COULOMB_CUTOFF)
        hy_put_printed(out, " Electrostatics were cut off at %g nm.", mdp->rcoulomb);
    else
        hy_put_printed(out, " Electrostatics were of type %s, with a cut-off of %g nm.",
                       hy_coulomb_type_name(mdp->coulombtype), mdp->rcoulomb);
    if (mdp->epsilon_r != 1 && mdp->epsilon_r != 0)
        hy_put_printed(out, " The relative permittivity was %g.", mdp->epsilon_r);
}

static void put_van_der_waals(hy_encoder *out, const hy_mdp *mdp)
{
    hy_put_printed(out, " Van der Waals interactions were %s %g nm",
                   mdp->vdwtype == HY_VDW_PME ? "summed by LJ-PME with a real-space cut-off of"
                                              : "cut off at",
                   mdp->rvdw);
    if (mdp->vdw_modifier == HY_MODIFIER_POTENTIAL_SHIFT)
        hy_put_printed(out, ", where the potential was shifted to zero");
    if (mdp->vdw_modifier == HY_MODIFIER_FORCE_SWITCH ||
        mdp->vdw_modifier == HY_MODIFIER_POTENTIAL_SWITCH)
        hy_put_printed(out, ", with the %s switched off from %g nm",
                       mdp->vdw_modifier == HY_MODIFIER_FORCE_SWITCH ? "force" : "potential",
                       mdp->rvdw_switch);
    if (mdp->dispcorr != HY_DISPCORR_NO)
        hy_put_printed(out, ", and the energy %s corrected for long-range dispersion",
                       mdp->dispcorr == HY_DISPCORR_ENER || mdp->dispcorr == HY_DISPCORR_ALL_ENER
                           ? "was"
                           : "and the pressure were");
    hy_put_printed(out, ".");
}

/* "bonds to hydrogen" if each constraint has a hydrogen, by its name, as grompp tells them. */
static const char *constrained_bonds(const hy_topology *top)
{
    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const hy_molecule_type *mol = &top->molecule_types[b->type];
        const int(*entries)[3] = (const int(*)[3])mol->lists[HY_F_CONSTRAINTS].entries;

        for (int i = 0; i < mol->lists[HY_F_CONSTRAINTS].count; i++)
            if (mol->atoms[entries[i][1]].name[0] != 'H' &&
                mol->atoms[entries[i][2]].name[0] != 'H')
                return "Bonds, including some between heavy atoms,";
    }
    return "Bonds to hydrogen";
}

static void put_constraints(hy_encoder *out, const hy_tpr *tpr)
{
    const hy_topology *top = &tpr->topology;

    if (hy_topology_count(top, HY_F_CONSTRAINTS) > 0) {
        hy_put_printed(out, " %s were constrained by ", constrained_bonds(top));
        if (tpr->mdp.constraint_algorithm == HY_CONSTRAINT_LINCS)
            hy_put_printed(out, "LINCS (order %d).", tpr->mdp.lincs_order);
        else
            hy_put_printed(out, "SHAKE (tolerance %g).", tpr->mdp.shake_tol);
    }
    if (hy_topology_count(top, HY_F_SETTLE) > 0)
        hy_put_printed(out, " Water was kept rigid by SETTLE.");
}

static void put_soft_core(hy_encoder *out, const hy_fep_options *fep)
{
    if (fep->sc_function == HY_SOFT_CORE_GAPSYS)
        hy_put_printed(out, " Perturbed interactions had the soft core of Gapsys et al.");
    else if (fep->sc_alpha != 0)
        hy_put_printed(out,
                       " Perturbed %s interactions had the soft core of Beutler et al. (alpha %g, "
                       "sigma %g nm, power %d).",
                       fep->sc_coul ? "Lennard-Jones and Coulomb" : "Lennard-Jones", fep->sc_alpha,
                       fep->sc_sigma, fep->sc_power);
}

/* So that a reader of the paragraph misses none of the forces. */
static void put_further_methods(hy_encoder *out, const hy_tpr *tpr)
{
    const hy_mdp *mdp = &tpr->mdp;
    const hy_topology *top = &tpr->topology;
    const hy_electric_field *field = mdp->electric_field;
    const hy_groups *frozen = &top->groups[HY_GROUPS_FREEZE];
    const struct {
        bool used;
        const char *name;
    } methods[] = {
        {hy_topology_restrains_positions(top), "position restraints"},
        {hy_topology_count(top, HY_F_DISTANCE_RESTRAINTS) > 0, "distance restraints"},
        {hy_topology_count(top, HY_F_DIHEDRAL_RESTRAINTS) > 0, "dihedral restraints"},
        {hy_topology_count(top, HY_F_ORIENTATION_RESTRAINTS) > 0, "orientation restraints"},
        {frozen->count > 1, "frozen atoms"},
        {mdp->nwall > 0, "walls"},
        {field[0].e0 != 0 || field[1].e0 != 0 || field[2].e0 != 0, "an electric field"},
        {mdp->density.active, "a fit to a density map"},
        {mdp->pull, "centre-of-mass pulling"},
        {mdp->awh.bias_count > 0, "the accelerated weight histogram method"},
        {mdp->expanded.active,
         mdp->expanded.temperatures ? "simulated tempering" : "an expanded ensemble"},
        {mdp->free_energy != HY_FREE_ENERGY_NO, "a Hamiltonian that depends on lambda"}};
    int count = 0;

    for (size_t i = 0; i < HY_COUNT(methods); i++)
        if (methods[i].used)
            hy_put_printed(out, "%s%s", count++ ? ", " : " Also in use: ", methods[i].name);
    for (int i = 0; i < mdp->other_method_count; i++)
        hy_put_printed(out, "%s%s", count++ ? ", " : " Also in use: ", mdp->other_methods[i]);
    if (count > 0)
        hy_put_printed(out, ".");
}

void hy_tpr_put_prose(hy_encoder *out, const hy_tpr *tpr)
{
    put_integrator(out, &tpr->mdp);
    if (!hy_integrator_minimises(tpr->mdp.integrator)) {
        put_thermostat(out, tpr);
        put_barostat(out, &tpr->mdp);
    }
    put_electrostatics(out, &tpr->mdp);
    put_van_der_waals(out, &tpr->mdp);
    put_constraints(out, tpr);
    put_further_methods(out, tpr);
    if (tpr->mdp.free_energy != HY_FREE_ENERGY_NO)
        put_soft_core(out, &tpr->mdp.fep);
}
