#include "md/forces/prolate/legendre.h"

#include <math.h>
#include <string.h>

void hy_legendre_to_powers(const double *series, int count, double *powers)
{
    memset(powers, 0, count * sizeof *powers);
    for (int n = 0; n < count; n++) {
        double term = series[n];

        for (int k = 1; k <= n; k++)
            term *= (2.0 * k - 1) / k;
        for (int power = n; power >= 0; power -= 2) {
            powers[power] += term;
            term *= -power * (power - 1.0) / ((n - power + 2.0) * (n + power - 1.0));
        }
    }
}

/* The recurrence is stable upwards for orders below x. The others follow from their ratios, for
 * which it is stable downwards. */
void hy_spherical_bessels(double x, int count, double *j)
{
    enum { RUN_UP = 24 }; /* Orders over which the ratios forget their start. */
    const int upwards = (int)fmin(x, count - 1);
    double ratio = 0;

    for (int n = count + RUN_UP; n > upwards && upwards < count - 1; n--) {
        ratio = x / (2 * n + 1 - x * ratio);
        if (n < count)
            j[n] = ratio;
    }
    j[0] = sin(x) / x;
    for (int n = 1; n < count; n++) {
        const double before = n > 1 ? j[n - 2] : cos(x) / x;

        j[n] = n > upwards ? j[n] * j[n - 1] : (2 * n - 1) / x * j[n - 1] - before;
    }
}
