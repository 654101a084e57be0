#include "md/forces/pairs/screening.h"

#include "base/units.h"

#include <math.h>

enum { NODES = 48 };

/* Bounds on the terms left out of a series, relative to the function's value at r = 0. */
static const double force_tolerance = 5e-7;
static const double energy_tolerance = 3e-8;

/* Where a function that falls from 1 at zero reaches `tolerance`. */
static double fall_to(double (*f)(double), double tolerance)
{
    double low = 0;
    double high = 30;

    for (int i = 0; i < 60; i++) {
        const double middle = 0.5 * (low + high);

        *(f(middle) > tolerance ? &low : &high) = middle;
    }
    return high;
}

double hy_ewald_beta(double cutoff, double tolerance)
{
    return fall_to(erfc, tolerance) / cutoff;
}

static double short_ranged_dispersion(double beta_r)
{
    const double x = beta_r * beta_r;

    return exp(-x) * (1 + x + x * x / 2);
}

double hy_dispersion_beta(double cutoff, double tolerance)
{
    return fall_to(short_ranged_dispersion, tolerance) / cutoff;
}

/* The series of exp(x) from its term in x^first on, over x^first exp(x). It does not cancel at
 * small x as the closed form does. */
static double series_tail(int first, double x)
{
    double term = exp(-x) / tgamma(first + 1);
    double sum = 0;

    for (int n = first + 1; term > 1e-18 * sum; n++) {
        sum += term;
        term *= x / n;
    }
    return sum;
}

static double grid_energy(double beta, double r)
{
    return pow(beta, 6) * series_tail(3, beta * beta * r * r);
}

static double grid_force(double beta, double r)
{
    return 6 * pow(beta, 8) * series_tail(4, beta * beta * r * r);
}

static double screen_energy(double beta, double r)
{
    return -erf(beta * r) / r;
}

static double screen_force(double beta, double r)
{
    return (2 * beta / sqrt(HY_PI) * exp(-beta * beta * r * r) + screen_energy(beta, r)) / (r * r);
}

/* Truncates the Chebyshev series of f in t, and writes it in powers of t. Returns the number of
 * terms, or 0 if there are too many. */
static int fit(double (*f)(double, double), double beta, double t_scale, double tolerance,
               float *powers)
{
    double series[NODES] = {0};
    double largest = 0;
    double omitted = 0;
    int terms = NODES;

    for (int node = 0; node < NODES; node++) {
        const double angle = HY_PI * (node + 0.5) / NODES;
        const double value = f(beta, sqrt((cos(angle) + 1) / t_scale));

        largest = fmax(largest, fabs(value));
        for (int k = 0; k < NODES; k++)
            series[k] += (k == 0 ? 1.0 : 2.0) / NODES * value * cos(k * angle);
    }
    while (terms > 2 && (omitted += fabs(series[terms - 1])) < tolerance * largest)
        terms--;
    if (terms > HY_SCREEN_TERMS)
        return 0;

    double chebyshev[HY_SCREEN_TERMS][HY_SCREEN_TERMS] = {{1}, {0, 1}};

    for (int k = 2; k < terms; k++)
        for (int i = 0; i <= k; i++)
            chebyshev[k][i] = (i > 0 ? 2 * chebyshev[k - 1][i - 1] : 0) - chebyshev[k - 2][i];
    for (int i = 0; i < terms; i++) {
        double sum = 0;

        for (int k = i; k < terms; k++)
            sum += series[k] * chebyshev[k][i];
        powers[i] = (float)sum;
    }
    return terms;
}

hy_status hy_screen_ewald(hy_pair_potential *p, double beta, hy_error *err)
{
    p->t_scale = 2 / p->coulomb_cutoff2;
    p->t_offset = -1;
    p->force_terms = fit(screen_force, beta, p->t_scale, force_tolerance, p->screen_force);
    p->energy_terms = fit(screen_energy, beta, p->t_scale, energy_tolerance, p->screen_energy);
    if (p->force_terms == 0 || p->energy_terms == 0)
        return hy_fail(err, HY_UNSUPPORTED, "ewald-rtol is too small for single precision");
    return HY_OK;
}

/* Plain powers of r^2 save an instruction. Those of a long polynomial cancel too much. */
void hy_screen_prolate(hy_pair_potential *p, const hy_splitting *splitting)
{
    enum { MOST_PLAIN_TERMS = 8 };
    const int terms = splitting->terms;
    const double cutoff2 = splitting->cutoff * splitting->cutoff;
    const bool plain = terms <= MOST_PLAIN_TERMS;
    double powers[HY_MOST_SPLITTING_TERMS + 1];

    p->coulomb_cutoff2 = (float)cutoff2;
    p->coulomb_shift = 0;
    p->ewald_beta = -1;
    p->t_scale = plain ? 1 : (float)(2 / cutoff2);
    p->t_offset = plain ? 0 : -1;
    p->force_terms = terms;
    p->energy_terms = terms + 1;
    hy_splitting_potential(splitting, powers);
    for (int n = 0; n <= terms; n++)
        powers[n] *= pow(p->t_scale, -n);
    for (int first = 0; first < terms; first++)
        for (int n = terms - 1; n >= first; n--)
            powers[n] -= p->t_offset * powers[n + 1];
    for (int n = 0; n < HY_SCREEN_TERMS; n++) {
        p->screen_energy[n] = n <= terms ? (float)-powers[n] : 0;
        p->screen_force[n] = n < terms ? (float)(2.0 * (n + 1) * p->t_scale * powers[n + 1]) : 0;
    }
}

hy_status hy_screen_dispersion(hy_pair_potential *p, double beta, bool shifted, hy_error *err)
{
    p->lj_beta = (float)beta;
    p->grid_t_scale = 2 / p->lj_cutoff2;
    p->grid_shift = shifted ? (float)grid_energy(beta, sqrt((double)p->lj_cutoff2)) : 0;
    p->grid_force_terms = fit(grid_force, beta, p->grid_t_scale, force_tolerance, p->grid_force);
    p->grid_energy_terms =
        fit(grid_energy, beta, p->grid_t_scale, energy_tolerance, p->grid_energy);
    if (p->grid_force_terms == 0 || p->grid_energy_terms == 0)
        return hy_fail(err, HY_UNSUPPORTED, "ewald-rtol-lj is too small for single precision");
    return HY_OK;
}

void hy_screen_reaction_field(hy_pair_potential *p, double k, double c)
{
    p->t_scale = 2 / p->coulomb_cutoff2;
    p->t_offset = -1;
    p->force_terms = 1;
    p->screen_force[0] = (float)(-2 * k);
    p->energy_terms = 2;
    p->screen_energy[0] = (float)(k / p->t_scale - c);
    p->screen_energy[1] = (float)(k / p->t_scale);
}
