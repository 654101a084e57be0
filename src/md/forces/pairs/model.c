#include "md/forces/pairs/model.h"

#include "base/alloc.h"
#include "base/units.h"
#include "md/forces/pairs/dielectric.h"
#include "md/forces/pairs/lj_grid.h"
#include "md/forces/pairs/screening.h"
#include "md/forces/prolate/tuning.h"
#include "system/perturbation.h"

#include <math.h>

/* Whether types a and b act alike on every type in use. A negative b stands for no interaction. */
static bool same_parameters(const hy_force_field *ff, const bool *used, int a, int b)
{
    for (int other = 0; other < ff->type_count; other++) {
        const double *pa = hy_pair_parameters(ff, a, other)->p;
        const double *pb = b < 0 ? (const double[]){0, 0} : hy_pair_parameters(ff, b, other)->p;

        if (used[other] && (pa[0] != pb[0] || pa[1] != pb[1]))
            return false;
    }
    return true;
}

/* Gives each of the input's types one of ours; example[t] is an input type of ours, or -1. */
static int merge_types(const hy_topology *top, bool state_b, bool *used, int *merged, int *example)
{
    const hy_force_field *ff = &top->force_field;
    int types = 1;

    for (int b = 0; b < top->block_count; b++) {
        const hy_molecule_type *molecule = &top->molecule_types[top->blocks[b].type];

        for (int a = 0; a < molecule->atom_count; a++)
            used[state_b ? molecule->atoms[a].type_b : molecule->atoms[a].type] = true;
    }
    example[0] = -1;
    for (int type = 0; type < ff->type_count; type++) {
        if (!used[type])
            continue;
        while (merged[type] < types && !same_parameters(ff, used, type, example[merged[type]]))
            merged[type]++;
        if (merged[type] == types)
            example[types++] = type;
    }
    return types;
}

static void fill_table(hy_pair_model *model, const hy_force_field *ff, const int *example)
{
    for (int i = 1; i < model->types; i++) {
        for (int j = 1; j < model->types; j++) {
            const double *p = hy_pair_parameters(ff, example[i], example[j])->p;

            model->lj[i * model->types + j] = hy_make_float2((float)(6 * p[0]), (float)(12 * p[1]));
        }
    }
}

static hy_status count_exclusions(const hy_topology *top, size_t *count, hy_error *err)
{
    *count = 0;
    for (int b = 0; b < top->block_count; b++) {
        const hy_molecule_type *molecule = &top->molecule_types[top->blocks[b].type];

        *count += (size_t)top->blocks[b].molecule_count *
                  (size_t)molecule->exclusion_start[molecule->atom_count];
    }
    if (*count > INT32_MAX)
        return hy_fail(err, HY_UNSUPPORTED, "%zu exclusions; the limit is %d", *count, INT32_MAX);
    return HY_OK;
}

static void fill_atoms(hy_pair_model *model, const hy_topology *top, bool state_b,
                       const int *merged)
{
    int atom = 0;
    int exclusions = 0;

    for (int b = 0; b < top->block_count; b++) {
        const hy_molecule_type *molecule = &top->molecule_types[top->blocks[b].type];

        for (int m = 0; m < top->blocks[b].molecule_count; m++) {
            const int first = atom;

            for (int a = 0; a < molecule->atom_count; a++, atom++) {
                const hy_atom *input = &molecule->atoms[a];

                model->charge[atom] = (float)(state_b ? input->charge_b : input->charge);
                model->type[atom] = merged[state_b ? input->type_b : input->type];
                for (int e = molecule->exclusion_start[a]; e < molecule->exclusion_start[a + 1];
                     e++)
                    if (molecule->exclusions[e] != a)
                        model->excluded[exclusions++] = first + molecule->exclusions[e];
                model->first_excluded[atom + 1] = exclusions;
            }
        }
    }
}

static hy_status read_atoms(hy_pair_model *model, const hy_topology *top, bool state_b,
                            hy_error *err)
{
    const int input_types = top->force_field.type_count;
    bool *used = NULL;
    int *merged = NULL;
    int *example = NULL;
    size_t exclusions = 0;
    hy_status status = count_exclusions(top, &exclusions, err);

    if (status != HY_OK)
        return status;
    status = HY_NO_MEMORY;
    if (HY_NEW(&used, input_types, err) || HY_NEW(&merged, input_types, err) ||
        HY_NEW(&example, input_types + 1, err))
        goto done;
    model->atoms = top->atom_count;
    model->types = merge_types(top, state_b, used, merged, example);
    if (HY_NEW(&model->lj, (size_t)model->types * model->types, err) ||
        HY_NEW(&model->charge, model->atoms, err) || HY_NEW(&model->type, model->atoms, err) ||
        HY_NEW(&model->first_excluded, model->atoms + 1, err) ||
        HY_NEW(&model->excluded, exclusions, err))
        goto done;
    fill_table(model, &top->force_field, example);
    fill_atoms(model, top, state_b, merged);
    status = HY_OK;
done:
    free(used);
    free(merged);
    free(example);
    return status;
}

/* The cubic that takes the force of r^-power, and its slope, to zero at the cut-off. */
static void force_switch(double power, const hy_system *system, float *a_out, float *b_out,
                         float *shift)
{
    const double start = system->hamiltonian.vdw.switch_start;
    const double end = system->hamiltonian.vdw.cutoff;
    const double width = end - start;
    const double scale = pow(end, -power - 2) / (width * width);
    const double a = -((power + 4) * end - (power + 1) * start) * scale;
    const double b = ((power + 3) * end - (power + 1) * start) * scale / width;

    *a_out = (float)a;
    *b_out = (float)b;
    *shift = (float)(power * (a / 3 + b / 4 * width) * pow(width, 3) - pow(end, -power));
}

static void set_lennard_jones(hy_pair_potential *p, const hy_system *system)
{
    p->lj_cutoff2 = (float)(system->hamiltonian.vdw.cutoff * system->hamiltonian.vdw.cutoff);
    p->lj_switch = (float)system->hamiltonian.vdw.switch_start;
    p->lj_modifier = HY_LJ_SHIFT;
    if (system->hamiltonian.vdw.modifier == HY_MODIFIER_FORCE_SWITCH) {
        p->lj_modifier = HY_LJ_FORCE_SWITCH;
        force_switch(6, system, &p->a6, &p->b6, &p->shift6);
        force_switch(12, system, &p->a12, &p->b12, &p->shift12);
    } else if (system->hamiltonian.vdw.modifier == HY_MODIFIER_POTENTIAL_SWITCH) {
        p->lj_modifier = HY_LJ_POTENTIAL_SWITCH;
        p->inv_switch_width =
            (float)(1 / (system->hamiltonian.vdw.cutoff - system->hamiltonian.vdw.switch_start));
    } else if (system->hamiltonian.vdw.modifier == HY_MODIFIER_POTENTIAL_SHIFT) {
        p->shift6 = (float)-pow(system->hamiltonian.vdw.cutoff, -6);
        p->shift12 = (float)-pow(system->hamiltonian.vdw.cutoff, -12);
    }
}

/* Returns the screening potential at r = 0. */
static double set_reaction_field(hy_pair_potential *p, const hy_system *system)
{
    const double cutoff = system->hamiltonian.coulomb.cutoff;
    double k = 0;

    if (system->hamiltonian.coulomb.type != HY_COULOMB_CUTOFF) {
        const double outside = system->hamiltonian.coulomb.epsilon_rf;
        const double inside = system->hamiltonian.coulomb.epsilon_r;

        k = (outside == 0 ? 0.5 : (outside - inside) / (2 * outside + inside)) / pow(cutoff, 3);
    }
    const bool shifted = system->hamiltonian.coulomb.type != HY_COULOMB_CUTOFF ||
                         system->hamiltonian.coulomb.modifier == HY_MODIFIER_POTENTIAL_SHIFT;
    const double c = shifted ? 1 / cutoff + k * cutoff * cutoff : 0;

    hy_screen_reaction_field(p, k, c);
    return c;
}

static hy_status set_coulomb(hy_pair_model *model, const hy_system *system, hy_error *err)
{
    hy_pair_potential *p = &model->potential;
    const double factor = hy_coulomb_factor(system);
    double screen_at_zero = 0;
    double squares = 0;

    p->coulomb_cutoff2 =
        (float)(system->hamiltonian.coulomb.cutoff * system->hamiltonian.coulomb.cutoff);
    p->coulomb_factor = (float)factor;
    if (hy_uses_ewald(system)) {
        model->ewald_beta =
            hy_ewald_beta(system->hamiltonian.coulomb.cutoff, system->hamiltonian.ewald.tolerance);
        p->ewald_beta = (float)model->ewald_beta;
        if (system->hamiltonian.coulomb.modifier == HY_MODIFIER_POTENTIAL_SHIFT)
            p->coulomb_shift =
                (float)(erfc(model->ewald_beta * system->hamiltonian.coulomb.cutoff) /
                        system->hamiltonian.coulomb.cutoff);
        HY_TRY(hy_screen_ewald(p, model->ewald_beta, err));
        screen_at_zero = 2 * model->ewald_beta / sqrt(HY_PI);
    } else {
        screen_at_zero = set_reaction_field(p, system);
    }
    for (int i = 0; i < model->atoms; i++)
        squares += (double)model->charge[i] * model->charge[i];
    model->self_energy = -0.5 * factor * screen_at_zero * squares;
    return HY_OK;
}

static hy_status init(hy_pair_model *model, const hy_system *system, bool state_b, hy_error *err)
{
    *model = (hy_pair_model){0};
    HY_TRY(read_atoms(model, &system->topology, state_b, err));
    set_lennard_jones(&model->potential, system);
    HY_TRY(hy_lj_pme_extend_model(model, system, err));
    return set_coulomb(model, system, err);
}

hy_status hy_pair_model_init(hy_pair_model *model, const hy_system *system, hy_error *err)
{
    return init(model, system, false, err);
}

hy_status hy_pair_model_init_b(hy_pair_model *model, const hy_system *system, hy_error *err)
{
    return init(model, system, true, err);
}

void hy_pair_model_resplit(hy_pair_model *model, const hy_prolate *prolate)
{
    double screen[HY_MOST_SPLITTING_TERMS + 1];

    if (prolate->splitting.terms == 0)
        return;
    hy_splitting_potential(&prolate->splitting, screen);
    hy_screen_prolate(&model->potential, &prolate->splitting);
    model->prolate = *prolate;
    model->self_energy *= screen[0] / (2 * model->ewald_beta / sqrt(HY_PI));
    model->ewald_beta = hy_splitting_beta(&prolate->splitting);
}

hy_status hy_pair_model_tune(hy_pair_model *model, const hy_system *system, hy_error *err)
{
    hy_workload workload = {.atoms = model->atoms,
                            .density = system->hamiltonian.ewald.tuning.density,
                            .lj_fraction = hy_lj_fraction(model)};
    hy_prolate prolate;

    if (system->hamiltonian.ewald.tuning.target == HY_UNTUNED ||
        model->potential.coulomb_factor == 0)
        return HY_OK;
    for (int i = 0; i < model->atoms; i++)
        workload.charges += model->charge[i] != 0;
    HY_TRY(hy_tune_electrostatics(system, model->ewald_beta, &workload, &prolate, err));
    hy_pair_model_resplit(model, &prolate);
    return HY_OK;
}

hy_pme_settings hy_coulomb_mesh_settings(const hy_pair_model *model, const hy_system *system)
{
    const hy_ewald_options *ewald = &system->hamiltonian.ewald;
    const hy_prolate *prolate = model->prolate.splitting.terms > 0 ? &model->prolate : NULL;
    const int *grid = prolate ? prolate->grid : ewald->grid;

    return (hy_pme_settings){.grid = {grid[0], grid[1], grid[2]},
                             .order = prolate ? prolate->window.order : ewald->order,
                             .beta = model->ewald_beta,
                             .coulomb_factor = model->potential.coulomb_factor,
                             .prolate = prolate,
                             .p3m = system->hamiltonian.coulomb.type == HY_COULOMB_P3M_AD};
}

double hy_lj_fraction(const hy_pair_model *model)
{
    int count = 0;

    for (int i = 0; i < model->atoms; i++)
        count += model->type[i] != 0;
    return (double)count / model->atoms;
}

void hy_pair_model_hide_perturbed(hy_pair_model *model, const hy_system *system)
{
    double all = 0, left = 0; /* Squares of charges. */

    for (int i = 0; i < model->atoms && hy_has_free_energy(system); i++) {
        all += (double)model->charge[i] * model->charge[i];
        if (hy_is_perturbed(system, hy_topology_atom(&system->topology, i).atom)) {
            model->charge[i] = 0;
            model->type[i] = 0;
        }
        left += (double)model->charge[i] * model->charge[i];
    }
    model->self_energy *= all > 0 ? left / all : 1;
}

void hy_pair_model_release(hy_pair_model *model)
{
    free(model->charge);
    free(model->type);
    free(model->lj);
    free(model->lj_grid);
    free(model->first_excluded);
    free(model->excluded);
    *model = (hy_pair_model){0};
}
