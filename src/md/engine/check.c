/* Refuses, by the name of its .mdp option, whatever an input asks for that is not implemented. */
#include "base/alloc.h"
#include "md/engine/simulation.h"
#include "md/forces/pme/plain_ewald.h"
#include "md/motion/integrate/methods.h"

/* `allowed` has a bit for each value that is implemented. */
static void allow(hy_refusals *r, const char *option, int value, const char *(*name)(int),
                  unsigned allowed)
{
    hy_refuse_if(r, !(allowed >> value & 1), option, name(value));
}

#define BIT(value) (1U << (value))

static void check_interactions(hy_refusals *r, const hy_system *system)
{
    const unsigned plain = BIT(HY_MODIFIER_NONE) | BIT(HY_MODIFIER_POTENTIAL_SHIFT);

    allow(r, "pbc", system->hamiltonian.pbc, hy_pbc_name, BIT(HY_PBC_XYZ) | BIT(HY_PBC_XY));
    allow(r, "coulombtype", system->hamiltonian.coulomb.type, hy_coulomb_type_name,
          BIT(HY_COULOMB_CUTOFF) | BIT(HY_COULOMB_REACTION_FIELD) | BIT(HY_COULOMB_RF_ZERO) |
              BIT(HY_COULOMB_PME) | BIT(HY_COULOMB_P3M_AD) | BIT(HY_COULOMB_EWALD));
    allow(r, "coulomb-modifier", system->hamiltonian.coulomb.modifier, hy_modifier_name, plain);
    allow(r, "vdwtype", system->hamiltonian.vdw.type, hy_vdw_type_name,
          BIT(HY_VDW_CUTOFF) | BIT(HY_VDW_PME));
    allow(r, "vdw-modifier", system->hamiltonian.vdw.modifier, hy_modifier_name,
          plain | BIT(HY_MODIFIER_FORCE_SWITCH) | BIT(HY_MODIFIER_POTENTIAL_SWITCH));
    hy_refuse_if(r, system->hamiltonian.vdw.cutoff > system->hamiltonian.coulomb.cutoff,
                 "rvdw above rcoulomb", NULL);
}

static void check_dynamics(hy_refusals *r, const hy_system *system)
{
    allow(r, "tcoupl", system->protocol.thermostat.type, hy_tcoupl_name,
          BIT(HY_TCOUPL_NO) | BIT(HY_TCOUPL_BERENDSEN) | BIT(HY_TCOUPL_NOSE_HOOVER) |
              BIT(HY_TCOUPL_V_RESCALE) | BIT(HY_TCOUPL_ANDERSEN) | BIT(HY_TCOUPL_ANDERSEN_MASSIVE));
    allow(r, "pcoupl", system->protocol.barostat.type, hy_pcoupl_name,
          BIT(HY_PCOUPL_NO) | BIT(HY_PCOUPL_BERENDSEN) | BIT(HY_PCOUPL_PARRINELLO_RAHMAN) |
              BIT(HY_PCOUPL_C_RESCALE) | BIT(HY_PCOUPL_MTTK));
    hy_refuse_if(r,
                 system->protocol.barostat.type == HY_PCOUPL_C_RESCALE &&
                     system->protocol.barostat.geometry == HY_PCOUPLTYPE_ANISOTROPIC,
                 "pcoupltype = anisotropic with pcoupl", "c-rescale");
    hy_refuse_if(r, system->protocol.thermostat.group_count > HY_MD_MAX_GROUPS,
                 "more than 256 tc-grps", NULL);
    hy_refuse_if(r, system->topology.groups[HY_GROUPS_COM_REMOVAL].count > HY_MD_MAX_GROUPS,
                 "more than 256 comm-grps", NULL);
}

static void check_methods(hy_refusals *r, const hy_system *system)
{
    const char *const unsupported[] = {
        hy_moves_unsupported(system),       hy_verlet_unsupported(system),
        hy_mts_unsupported(system),         hy_minimiser_unsupported(system),
        hy_plain_ewald_unsupported(system),
    };
    const hy_module *module;

    for (size_t i = 0; i < HY_COUNT(unsupported); i++)
        hy_refuse_if(r, unsupported[i] != NULL, unsupported[i], NULL);
    for (int i = 0; (module = hy_module_at(i)); i++) {
        const char *option = module->unsupported ? module->unsupported(system) : NULL;

        hy_refuse_if(r, option != NULL, option, NULL);
        hy_refuse_if(r, hy_inserts(system) && !module->suits_insertion && module->is_used(system),
                     "test-particle insertion with method", module->name);
    }
}

static bool is_computed(hy_interaction kind)
{
    const hy_module *module;

    for (int i = 0; (module = hy_module_at(i)); i++)
        if (module->interactions.has[kind])
            return true;
    return (kind >= HY_F_CONSTRAINTS && kind <= HY_F_SETTLE) || hy_bonded_handles(kind) ||
           hy_vsites_handles(kind);
}

static void check_topology(hy_refusals *r, const hy_system *system)
{
    const hy_topology *top = &system->topology;
    const hy_force_field *ff = &top->force_field;
    bool bond_particles = false;
    bool massless = false;

    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++)
        hy_refuse_if(r, hy_topology_count(top, kind) > 0 && !is_computed(kind),
                     hy_interactions[kind].name, NULL);
    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const hy_molecule_type *molecule = &top->molecule_types[b->type];

        for (const hy_atom *a = molecule->atoms; a < molecule->atoms + molecule->atom_count; a++) {
            bond_particles |= a->particle == HY_PARTICLE_BOND;
            massless |= a->particle <= HY_PARTICLE_NUCLEUS && !(a->mass > 0);
        }
    }
    hy_refuse_if(r, bond_particles, "particles of type B", NULL);
    hy_refuse_if(r, massless, "atoms without mass that are not virtual sites", NULL);
    hy_refuse_if(r, ff->type_count > 0 && ff->parameters[0].kind != HY_F_LJ,
                 "the Buckingham potential", NULL);
    hy_refuse_if(r, ff->repulsion_power != 12, "a repulsion power other than 12", NULL);
    hy_refuse_if(r, top->excluded_group_size > 0, "QM/MM exclusions", NULL);
}

hy_status hy_md_check(const hy_system *system, hy_refusals r, hy_error *err)
{
    const int atoms = system->topology.atom_count;

    allow(&r, "integrator", system->protocol.integrator, hy_integrator_name,
          BIT(HY_INTEGRATOR_MD) | BIT(HY_INTEGRATOR_SD) | BIT(HY_INTEGRATOR_BD) |
              BIT(HY_INTEGRATOR_MD_VV) | BIT(HY_INTEGRATOR_MD_VV_AVEK) | BIT(HY_INTEGRATOR_STEEP) |
              BIT(HY_INTEGRATOR_CG) | BIT(HY_INTEGRATOR_LBFGS) | BIT(HY_INTEGRATOR_TPI) |
              BIT(HY_INTEGRATOR_TPIC));
    /* What is refused so far may well explain why the rest makes no sense. */
    if (hy_system_validate(system, err) != HY_OK)
        return hy_refusals_status(&r, err) != HY_OK ? HY_UNSUPPORTED : HY_INVALID;
    check_interactions(&r, system);
    if (!hy_is_minimiser(system))
        check_dynamics(&r, system);
    check_methods(&r, system);
    check_topology(&r, system);
    HY_TRY(hy_refusals_status(&r, err));
    if (atoms < 1 || atoms > HY_MD_MAX_ATOMS)
        return hy_fail(err, HY_UNSUPPORTED, "%d atoms; there must be 1 to %d", atoms,
                       HY_MD_MAX_ATOMS);
    return HY_OK;
}

static void check_split(hy_refusals *r, const hy_system *system)
{
    const hy_module *module;

    for (int i = 0; (module = hy_module_at(i)); i++) {
        const char *option = NULL;

        if (module->unsupported_with_domains)
            option = module->unsupported_with_domains(system);
        else if (module->with_domains == HY_ONE_DOMAIN_ONLY)
            option = module->name;
        hy_refuse_if(r, option && module->is_used(system), option, NULL);
    }
}

hy_status hy_md_check_domains(const hy_system *system, int domains, hy_error *err)
{
    const int atoms = system->topology.atom_count;
    hy_refusals r = {""};

    if (domains > HY_MAX_RANKS)
        return hy_fail(err, HY_UNSUPPORTED, "%d domains; a simulation can have at most %d", domains,
                       HY_MAX_RANKS);
    if (atoms > (int64_t)domains * HY_MD_MAX_DOMAIN_ATOMS)
        return hy_fail(err, HY_UNSUPPORTED,
                       "%d atoms; a domain holds at most %d with its halo, so use more "
                       "of them, with -ntmpi or mpirun",
                       atoms, HY_MD_MAX_DOMAIN_ATOMS);
    if (domains > 1)
        check_split(&r, system);
    if (hy_refusals_status(&r, err) == HY_OK)
        return HY_OK;
    hy_error_prefix(err, "with %d domains (for one, leave out -ntmpi and start one rank)", domains);
    return HY_UNSUPPORTED;
}

hy_status hy_md_check_use(const hy_system *system, hy_special_use use, hy_error *err)
{
    const hy_module *module;

    for (int i = 0; (module = hy_module_at(i)); i++) {
        const char *option = module->unsupported_with && module->is_used(system)
                                 ? module->unsupported_with(system, use)
                                 : NULL;

        if (option)
            return hy_fail(err, HY_UNSUPPORTED, "not implemented: %s with %s", option,
                           use == HY_WITH_RERUN ? "-rerun" : "-replex");
    }
    return HY_OK;
}
