#include "md/forces/orientation/principal_axes.h"

#include <math.h>

enum { ROTATIONS = 24 }; /* Jacobi's method converges in half as many. */

static void turn(double *a, double *b, double angle)
{
    const double old_a = *a;

    *a = cos(angle) * old_a + sin(angle) * *b;
    *b = cos(angle) * *b - sin(angle) * old_a;
}

hy_principal_axes hy_principal_axes_of(const float tensor[9])
{
    double m[3][3], axis[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    hy_principal_axes axes = {0};

    for (int i = 0; i < 9; i++)
        m[i / 3][i % 3] = tensor[i];
    for (int n = 0; n < ROTATIONS; n++) {
        const int p = n % 3, q = (n + 1) % 3;
        const double angle = m[p][q] == 0 ? 0 : 0.5 * atan(2 * m[p][q] / (m[p][p] - m[q][q]));

        for (int k = 0; k < 3; k++) {
            turn(&m[p][k], &m[q][k], angle);
            turn(&axis[p][k], &axis[q][k], angle);
        }
        for (int k = 0; k < 3; k++)
            turn(&m[k][p], &m[k][q], angle);
    }
    for (int i = 0; i < 3; i++) {
        int rank = 0;

        for (int j = 0; j < 3; j++)
            rank += j < i ? fabs(m[j][j]) >= fabs(m[i][i]) : fabs(m[j][j]) > fabs(m[i][i]);
        axes.value[rank] = (float)m[i][i];
        for (int k = 0; k < 3; k++)
            axes.vector[rank][k] = (float)axis[i][k];
    }
    return axes;
}
