#include "md/forces/pairs/lj_grid.h"

#include "base/alloc.h"
#include "md/forces/pairs/screening.h"

#include <math.h>

/* `f` is 6 c6 and 12 c12 of a type with itself. */
static hy_lj_grid_type parameters_from(const hy_system *system, hy_float2 f)
{
    const bool sized = system->hamiltonian.ewald.lj_rule != HY_LJ_PME_GEOMETRIC && f.x > 0;

    return (hy_lj_grid_type){sqrt(f.x / 6.0), sized ? pow(0.5 * f.y / f.x, 1.0 / 6) : 1};
}

hy_lj_grid_type hy_lj_grid_type_of(const hy_pair_model *model, const hy_system *system, int type)
{
    return parameters_from(system, model->lj[type * (model->types + 1)]);
}

static float combined_c6(hy_lj_grid_type a, hy_lj_grid_type b)
{
    const double mean = 0.5 * (a.sigma + b.sigma);

    return (float)(a.root_c6 * b.root_c6 * pow(mean * mean / (a.sigma * b.sigma), 3));
}

float hy_lj_pme_c6(const hy_system *system, int type_a, int type_b)
{
    const double *a = hy_pair_parameters(&system->topology.force_field, type_a, type_a)->p;
    const double *b = hy_pair_parameters(&system->topology.force_field, type_b, type_b)->p;

    return combined_c6(
        parameters_from(system, hy_make_float2((float)(6 * a[0]), (float)(12 * a[1]))),
        parameters_from(system, hy_make_float2((float)(6 * b[0]), (float)(12 * b[1]))));
}

hy_status hy_lj_pme_extend_model(hy_pair_model *model, const hy_system *system, hy_error *err)
{
    if (system->hamiltonian.vdw.type != HY_VDW_PME)
        return HY_OK;
    if (!(system->hamiltonian.ewald.lj_tolerance > 0 && system->hamiltonian.ewald.lj_tolerance < 1))
        return hy_fail(err, HY_INVALID, "ewald-rtol-lj is out of range");
    HY_TRY(HY_NEW(&model->lj_grid, (size_t)model->types * model->types, err));
    for (int i = 0; i < model->types; i++) {
        const hy_lj_grid_type a = hy_lj_grid_type_of(model, system, i);

        for (int j = 0; j < model->types; j++)
            model->lj_grid[i * model->types + j] =
                combined_c6(a, hy_lj_grid_type_of(model, system, j));
    }
    model->lj_beta =
        hy_dispersion_beta(system->hamiltonian.vdw.cutoff, system->hamiltonian.ewald.lj_tolerance);
    return hy_screen_dispersion(&model->potential, model->lj_beta,
                                system->hamiltonian.vdw.modifier == HY_MODIFIER_POTENTIAL_SHIFT,
                                err);
}

double hy_lj_pme_self_energy(const hy_pair_model *model, int atom)
{
    if (!model->lj_grid)
        return 0;
    return model->lj_grid[model->type[atom] * (model->types + 1)] * pow(model->lj_beta, 6) / 12;
}
