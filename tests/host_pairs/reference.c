/* Every pair, in double precision. Lennard-Jones comes from the product's own formula, which other
 * tests check: here the subject is which pairs are counted, and with what parameters. */
#define HY_PAIR_REAL double
#define HY_PAIR_POSITIVE_PART(x) fmax(x, 0.0)
#include "systems.h"

#include "base/units.h"

#include <stdlib.h>

typedef struct {
    double force; /* Over the distance. */
    double energy;
} pair_term;

static bool excludes(const hy_pair_model *model, int i, int j)
{
    for (int e = model->first_excluded[i]; e < model->first_excluded[i + 1]; e++)
        if (model->excluded[e] == j)
            return true;
    return false;
}

/* Per unit of qq. */
static pair_term screening(const test_system *s, double r)
{
    const double beta = s->model.ewald_beta;

    if (beta == 0)
        return (pair_term){-2 * s->k_rf, s->k_rf * r * r - s->c_rf};
    r = fmax(r, 1e-5);
    const double energy = -erf(beta * r) / r;

    return (pair_term){(2 * beta / sqrt(HY_PI) * exp(-beta * beta * r * r) + energy) / (r * r),
                       energy};
}

/* `doubt` is the term's relative error. */
static void add(reference *ref, expected *energy, int i, int j, const double d[3], pair_term term,
                pair_term size, double doubt)
{
    const double r = sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);

    energy->value += term.energy;
    energy->tolerance += (doubt < 1 ? doubt / 100 : 1) * fabs(size.energy);
    for (int a = 0; a < 3; a++) {
        ref->force[i][a].value += term.force * d[a];
        ref->force[j][a].value -= term.force * d[a];
        ref->force[i][a].tolerance += doubt * fabs(size.force) * r;
        ref->force[j][a].tolerance += doubt * fabs(size.force) * r;
        for (int b = 0; b < 3; b++) {
            ref->virial[3 * a + b].value -= 0.5 * term.force * d[a] * d[b];
            ref->virial[3 * a + b].tolerance +=
                (doubt < 1 ? doubt / 100 : 1) * fabs(size.force) * r * r;
        }
    }
}

/* A distance is known to `blur` nm, from the rounding of a position plus a periodic shift. Sums
 * over the system get a hundredth of the pairs' errors, which mostly cancel. */
static void add_pair(const test_system *s, reference *ref, int i, int j, const double d[3],
                     double blur)
{
    const hy_pair_model *model = &s->model;
    const hy_pair_potential *p = &model->potential;
    const double r = sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
    const double past_coulomb = r - sqrt((double)p->coulomb_cutoff2);
    const double past_lj = r - sqrt((double)p->lj_cutoff2);

    if (past_coulomb > blur)
        return;
    const bool included = !excludes(model, i, j);
    const double inv_r = included ? 1 / r : 0;
    const double qq = (double)p->coulomb_factor * model->charge[i] * model->charge[j];
    const pair_term screen = screening(s, r);
    const pair_term direct = {pow(inv_r, 3), included ? inv_r - p->coulomb_shift : 0};

    add(ref, &ref->coulomb, i, j, d,
        (pair_term){qq * (direct.force + screen.force), qq * (direct.energy + screen.energy)},
        (pair_term){qq * (direct.force - screen.force), qq * (direct.energy + fabs(screen.energy))},
        past_coulomb > -blur ? 1 : 1e-5 + 3 * blur * inv_r);
    if (included && past_lj <= blur) {
        const hy_float2 c = model->lj[model->type[i] * model->types + model->type[j]];
        const hy_pair_result lj = hy_lennard_jones(p, p->lj_modifier, c.x, c.y, r * r, inv_r);
        const hy_pair_result size = hy_lennard_jones(p, HY_LJ_SHIFT, -c.x, c.y, r * r, inv_r);

        add(ref, &ref->lj, i, j, d, (pair_term){lj.force, lj.energy},
            (pair_term){size.force + fabs(lj.force), fabs(size.energy) + fabs(lj.energy)},
            past_lj > -blur ? 1 : 1e-5 + 14 * blur * inv_r);
    }
}

reference sum_all_pairs(const test_system *s, const hy_float4 *x)
{
    const hy_box box = s->box;
    const double edges[3][3] = {{box.ax}, {box.bx, box.by}, {box.cx, box.cy, box.cz}};
    const double blur = 2 * FLT_EPSILON * fmaxf(box.ax, fmaxf(box.by, box.cz));
    reference ref = {.force = calloc(s->model.atoms, sizeof *ref.force)};

    if (!ref.force)
        abort();
    for (int i = 0; i < s->model.atoms; i++) {
        for (int j = 0; j < i; j++) {
            double d[3] = {(double)x[i].x - x[j].x, (double)x[i].y - x[j].y,
                           (double)x[i].z - x[j].z};

            /* The cut-off is under half of ax, by and cz, so only this image can be within it. */
            for (int a = 2; a >= 0; a--) {
                const double times = rint(d[a] / edges[a][a]);

                for (int b = 0; b <= a; b++)
                    d[b] -= times * edges[a][b];
            }
            add_pair(s, &ref, i, j, d, blur);
        }
    }
    return ref;
}
