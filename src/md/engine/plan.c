#include "md/engine/plan.h"

#include "base/alloc.h"
#include "md/engine/modules.h"
#include "md/forces/bonded/bonded.h"
#include "md/forces/lj_pme/lj_pme.h"
#include "md/forces/prolate/tuning.h"
#include "md/motion/insertion/insertion.h"
#include "md/motion/integrate/coupling.h"
#include "md/motion/integrate/methods.h"

#include <math.h>

hy_status hy_read_inv_masses(const hy_system *system, float **inv_mass, hy_error *err)
{
    const hy_topology *top = &system->topology;
    int atom = 0;

    HY_TRY(HY_NEW(inv_mass, top->atom_count, err));
    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const hy_molecule_type *molecule = &top->molecule_types[b->type];

        for (int i = 0; i < b->molecule_count * molecule->atom_count; i++, atom++) {
            const hy_atom *a = &molecule->atoms[i % molecule->atom_count];

            if (a->particle != HY_PARTICLE_VSITE &&
                (a->particle != HY_PARTICLE_SHELL || hy_is_minimiser(system)))
                (*inv_mass)[atom] = hy_inertial_inv_mass(system, atom, hy_first_mass(system, a));
        }
    }
    return HY_OK;
}

static void survey_topology(const hy_system *system, hy_plan *plan)
{
    const hy_topology *top = &system->topology;

    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const hy_molecule_type *molecule = &top->molecule_types[b->type];

        for (int i = 0; i < b->molecule_count * molecule->atom_count; i++) {
            const hy_atom *a = &molecule->atoms[i % molecule->atom_count];

            plan->total_mass += hy_first_mass(system, a);
            plan->largest_charge =
                fmax(plan->largest_charge, fmax(fabs(a->charge), fabs(a->charge_b)));
        }
    }
    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++)
        plan->listed.has[kind] =
            (hy_bonded_handles(kind) || hy_modules_compute(kind, HY_ON_EACH_DOMAIN)) &&
            hy_topology_count(top, kind) > 0;
    plan->modules = hy_used_modules(system);
}

static float largest_charge(const hy_pair_model *model)
{
    float largest = 0;

    for (int i = 0; i < model->atoms; i++)
        largest = fmaxf(largest, fabsf(model->charge[i]));
    return largest;
}

/* The narrow force sums resolve 1e-4 kJ/mol/nm where charges make forces of some 1000, and 2e-6
 * where there are only Lennard-Jones forces. Any force is right with either; large ones cost more.
 */
static float narrow_scale(const hy_pair_model *model)
{
    const float charge = largest_charge(model);
    const float strength = model->potential.coulomb_factor * charge * charge;

    return strength > 20 ? 8192 : strength > 0 ? 16384 : 65536;
}

static hy_status plan_coupling(const hy_system *system, const hy_pair_model *model, hy_plan *plan,
                               hy_error *err)
{
    float *inv_mass;

    HY_TRY(hy_read_inv_masses(system, &inv_mass, err));

    const hy_status status = hy_read_coupling_settings(
        system, model, inv_mass, plan->search.radii.perturbed, &plan->coupling, err);

    plan->coupling.box_range = plan->prolate.splitting.terms > 0
                                   ? hy_tuning_range(system, system->hamiltonian.ewald.tuning.box)
                                   : (hy_box_range){.reach2 = {INFINITY, INFINITY, INFINITY}};
    free(inv_mass);
    return status;
}

hy_status hy_plan_simulation(const hy_device *dev, const hy_system *system, hy_plan *plan,
                             hy_pair_model *model, hy_error *err)
{
    *plan =
        (hy_plan){.atoms = system->topology.atom_count, .perturbed = hy_find_perturbations(system)};
    survey_topology(system, plan);
    HY_TRY(hy_pair_model_init(model, system, err));
    HY_TRY(hy_pair_model_tune(model, system, err));
    HY_TRY(hy_plan_search(dev, system, model, &plan->search, err));
    plan->prolate = model->prolate;
    plan->narrow_scale = narrow_scale(model);
    plan->dipole = hy_plan_dipole(system);
    plan->means.lj_length = model->lj_grid ? hy_lj_pme_length(model, system) : 0;
    hy_pair_model_hide_perturbed(model, system);
    hy_hide_test_molecule(model, system);
    plan->means.lj_fraction = hy_lj_fraction(model);
    model->whole = plan->means;
    plan->largest_plain_charge = largest_charge(model);
    for (int i = 0; i < model->atoms; i++)
        plan->net_charge += model->charge[i];
    return plan_coupling(system, model, plan, err);
}

hy_status hy_model_of_part(const hy_plan *plan, const hy_system *part, hy_pair_model *model,
                           hy_error *err)
{
    HY_TRY(hy_pair_model_init(model, part, err));
    hy_pair_model_resplit(model, &plan->prolate);
    hy_pair_model_hide_perturbed(model, part);
    model->whole = plan->means;
    return HY_OK;
}
