#include "md/forces/pairs/dispersion.h"

#include "base/alloc.h"
#include "base/units.h"

#include <math.h>

enum { INTERVALS = 2000 };

/* 6 c6 and 12 c12, less the part that LJ-PME's mesh accounts for. */
static hy_float2 missing(const hy_pair_model *model, int a, int b)
{
    const size_t pair = (size_t)a * model->types + b;
    const float grid = model->lj_grid ? model->lj_grid[pair] : 0;

    return hy_make_float2(model->lj[pair].x - 6 * grid, model->lj[pair].y);
}

/* The means of c6 and c12 over all pairs that are not excluded. */
static hy_status mean_parameters(const hy_pair_model *model, double *c6, double *c12, hy_error *err)
{
    double *count = NULL;
    double pairs = (double)model->atoms * (model->atoms - 1) - model->first_excluded[model->atoms];
    double f6 = 0;
    double f12 = 0;

    HY_TRY(HY_NEW(&count, model->types, err));
    for (int i = 0; i < model->atoms; i++) {
        count[model->type[i]]++;
        for (int e = model->first_excluded[i]; e < model->first_excluded[i + 1]; e++) {
            f6 -= missing(model, model->type[i], model->type[model->excluded[e]]).x;
            f12 -= missing(model, model->type[i], model->type[model->excluded[e]]).y;
        }
    }
    for (int a = 0; a < model->types; a++) {
        for (int b = 0; b < model->types; b++) {
            f6 += count[a] * (count[b] - (a == b)) * missing(model, a, b).x;
            f12 += count[a] * (count[b] - (a == b)) * missing(model, a, b).y;
        }
    }
    free(count);
    *c6 = pairs > 0 ? f6 / (6 * pairs) : 0;
    *c12 = pairs > 0 ? f12 / (12 * pairs) : 0;
    return HY_OK;
}

/* With dV the full potential less the one computed, and dF its force: the integrals over space of
 * dV and of r dF. Inside `start`, dV is the constant `shift`. */
static void integrate(const hy_pair_potential *p, double c6, double c12, double start,
                      double cutoff, double shift, double *energy, double *r_force)
{
    const double step = (cutoff - start) / INTERVALS;

    *energy = shift * pow(start, 3) / 3 + c12 / (9 * pow(cutoff, 9)) - c6 / (3 * pow(cutoff, 3));
    *r_force = 12 * c12 / (9 * pow(cutoff, 9)) - 6 * c6 / (3 * pow(cutoff, 3));
    for (int i = 0; i < INTERVALS && step > 0; i++) {
        const double r = start + (i + 0.5) * step;
        const double r6 = pow(r, -6);
        const hy_pair_result lj = hy_lennard_jones(
            p, p->lj_modifier, (float)(6 * c6), (float)(12 * c12), (float)(r * r), (float)(1 / r));

        *energy += ((c12 * r6 - c6) * r6 - lj.energy) * r * r * step;
        *r_force += ((12 * c12 * r6 - 6 * c6) * r6 - lj.force * r * r) * r * r * step;
    }
    *energy *= 4 * HY_PI;
    *r_force *= 4 * HY_PI;
}

/* The integral over space of r F, for the force of the potential's step at the cut-off. */
static double impulse(const hy_pair_potential *p, double c6, double c12, double cutoff)
{
    const hy_pair_result lj =
        hy_lennard_jones(p, p->lj_modifier, (float)(6 * c6), (float)(12 * c12),
                         (float)(cutoff * cutoff), (float)(1 / cutoff));

    return 4 * HY_PI * pow(cutoff, 3) * lj.energy;
}

hy_dispersion hy_dispersion_of_pair(const hy_system *system, const hy_pair_potential *p, double c6,
                                    double c12)
{
    const hy_dispcorr kind = system->hamiltonian.vdw.correction;
    hy_dispersion pair = {0};
    double r_force = 0;

    if (kind == HY_DISPCORR_NO)
        return pair;
    if (kind != HY_DISPCORR_ALL_ENER && kind != HY_DISPCORR_ALL_ENER_PRES)
        c12 = 0;

    const double shift = c6 * p->shift6 - c12 * p->shift12;
    const double start = p->lj_modifier == HY_LJ_SHIFT ? system->hamiltonian.vdw.cutoff
                                                       : system->hamiltonian.vdw.switch_start;

    integrate(p, c6, c12, start, system->hamiltonian.vdw.cutoff, shift, &pair.energy_volume,
              &r_force);
    pair.energy = -shift; /* An atom is not its own neighbour. */
    if (kind == HY_DISPCORR_ENER_PRES || kind == HY_DISPCORR_ALL_ENER_PRES)
        pair.virial_volume = -r_force / 6;
    return pair;
}

hy_status hy_dispersion_correction(const hy_system *system, const hy_pair_model *model,
                                   hy_dispersion *out, hy_error *err)
{
    const hy_vdw_options *vdw = &system->hamiltonian.vdw;
    const double atoms = model->atoms;
    double c6 = 0;
    double c12 = 0;

    *out = (hy_dispersion){0};
    if (vdw->correction == HY_DISPCORR_NO && !vdw->cutoff_impulse)
        return HY_OK;
    HY_TRY(mean_parameters(model, &c6, &c12, err));
    *out = hy_dispersion_of_pair(system, &model->potential, c6, c12);
    if (vdw->correction == HY_DISPCORR_NO)
        out->virial_volume = -impulse(&model->potential, c6, c12, vdw->cutoff) / 6;
    out->energy *= 0.5 * atoms;
    out->energy_volume *= 0.5 * atoms * atoms;
    out->virial_volume *= 0.5 * atoms * atoms;
    return HY_OK;
}
