#include "md/forces/prolate/splitting.h"

#include "md/forces/prolate/legendre.h"

#include <math.h>

_Static_assert(2 * HY_MOST_SPLITTING_TERMS < HY_MOST_LEGENDRE, "psi is a Legendre series");

void hy_splitting_term_transforms(double phase, int terms, hy_transform *out)
{
    double bessel[HY_MOST_LEGENDRE];

    hy_spherical_bessels(phase, 2 * terms, bessel);
    for (int j = 0; j < terms; j++) {
        const int n = 2 * j + 1;
        const double scale = (j % 2 ? -1 : 1) * (2 * n + 1);

        out[j].value = scale * bessel[n] / phase;
        out[j].slope = scale * bessel[n - 1] - (n + 2) * out[j].value;
    }
}

hy_transform hy_splitting_transform(const hy_splitting *s, double k)
{
    hy_transform term[HY_MOST_SPLITTING_TERMS];
    hy_transform sum = {0, 0};

    hy_splitting_term_transforms(k * s->cutoff, s->terms, term);
    for (int j = 0; j < s->terms; j++) {
        sum.value += s->weight[j] * term[j].value;
        sum.slope += s->weight[j] * term[j].slope;
    }
    return sum;
}

void hy_splitting_potential(const hy_splitting *s, double *powers)
{
    double series[HY_MOST_LEGENDRE] = {0};
    double psi[HY_MOST_LEGENDRE];

    for (int n = 0; n < 2 * s->terms; n += 2) {
        series[n] += s->weight[n / 2];
        series[n + 2] -= s->weight[n / 2];
    }
    hy_legendre_to_powers(series, 2 * s->terms + 1, psi);
    for (int n = 0; n <= 2 * s->terms; n += 2)
        powers[n / 2] = psi[n] / ((n + 1) * pow(s->cutoff, n + 1));
}

/* Near k = 0 the transform is 1 - k^2 / (4 beta^2), to which only two terms contribute. */
double hy_splitting_beta(const hy_splitting *s)
{
    return 0.5 / (s->cutoff * sqrt(1.0 / 10 + s->weight[1] / 15));
}
