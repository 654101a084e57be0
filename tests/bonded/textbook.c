#include "bonded/textbook.h"

#include "base/units.h"

#define DEGREE (M_PI / 180)

static double square(double a)
{
    return a * a;
}

static double angle_between(vec a, vec b)
{
    return acos(dot(unit(a), unit(b)));
}

static double bend(const vec *x)
{
    return angle_between(minus(x[0], x[1]), minus(x[2], x[1]));
}

/* The turn about the middle bond from the first atom to the last. */
static double twist(const vec *x)
{
    const vec axis = unit(minus(x[2], x[1]));
    const vec arm = minus(x[0], x[1]);
    const vec zero = unit(minus(arm, times(dot(arm, axis), axis)));
    const vec last = minus(x[3], x[2]);

    return atan2(dot(last, cross(axis, zero)), dot(last, zero));
}

static double series(const double *c, int count, double t)
{
    double sum = 0;

    for (int n = 0; n < count; n++)
        sum += c[n] * pow(t, n);
    return sum;
}

static double pair(double c6, double c12, double charges, double r)
{
    return c12 / pow(r, 12) - c6 / pow(r, 6) + HY_COULOMB_CONSTANT * charges / r;
}

void textbook_cmap(double phi, double psi, double node[4])
{
    const double a = (phi + 20) * DEGREE;
    const double b = (psi - 50) * DEGREE;

    node[0] = 9 * sin(a) * cos(b) + 4 * cos(a);
    node[1] = (9 * cos(a) * cos(b) - 4 * sin(a)) * DEGREE;
    node[2] = -9 * sin(a) * sin(b) * DEGREE;
    node[3] = -9 * cos(a) * sin(b) * DEGREE * DEGREE;
}

static double two_atoms(hy_interaction type, const double *p, vec d, double charges)
{
    const double r = length(d);

    switch (type) {
    case HY_F_G96_BONDS:
        return p[1] / 4 * square(r * r - p[0]);
    case HY_F_MORSE:
        return p[1] * square(1 - exp(-p[2] * (r - p[0])));
    case HY_F_CUBIC_BONDS:
        return p[1] * square(r - p[0]) + p[1] * p[2] * pow(r - p[0], 3);
    case HY_F_FENE_BONDS:
        return -p[1] / 2 * square(p[0]) * log(1 - square(r / p[0]));
    case HY_F_RESTRAINT_BONDS:
        if (r > p[2])
            return p[3] / 2 * (p[2] - p[1]) * (2 * r - p[2] - p[1]);
        return p[3] / 2 * (square(fmin(r - p[0], 0)) + square(fmax(r - p[1], 0)));
    case HY_F_LJ14:
        return pair(p[0], p[1], charges, r);
    case HY_F_LJC14_Q:
        return pair(p[3], p[4], p[0] * p[1] * p[2], r);
    case HY_F_LJC_PAIRS_NB:
        return pair(p[2], p[3], p[0] * p[1], r);
    case HY_F_ANGLE_RESTRAINTS_Z:
        return p[1] * (1 - cos(p[4] * (angle_between(d, (vec){0, 0, 1}) - p[0] * DEGREE)));
    default:
        return p[1] / 2 * square(r - p[0]);
    }
}

static double three_atoms(hy_interaction type, const double *p, const vec *x)
{
    const double theta = bend(x);
    const double r1 = length(minus(x[0], x[1]));
    const double r2 = length(minus(x[2], x[1]));
    const double r13 = length(minus(x[0], x[2]));

    switch (type) {
    case HY_F_G96_ANGLES:
        return p[1] / 2 * square(cos(theta) - p[0]);
    case HY_F_RESTRICTED_ANGLES:
        return p[1] / 2 * square((cos(theta) - cos(p[0] * DEGREE)) / sin(theta));
    case HY_F_LINEAR_ANGLES:
        return p[0] / 2 *
               square(length(minus(x[1], plus(times(p[1], x[0]), times(1 - p[1], x[2])))));
    case HY_F_CROSS_BOND_BOND:
        return p[2] * (r1 - p[0]) * (r2 - p[1]);
    case HY_F_CROSS_BOND_ANGLE:
        return p[3] * (r13 - p[2]) * (r1 - p[0] + r2 - p[1]);
    case HY_F_UREY_BRADLEY:
        return p[1] / 2 * square(theta - p[0] * DEGREE) + p[3] / 2 * square(r13 - p[2]);
    case HY_F_QUARTIC_ANGLES:
        return series(p + 1, 5, theta - p[0] * DEGREE);
    default:
        return p[1] / 2 * square(theta - p[0] * DEGREE);
    }
}

static double four_atoms(hy_interaction type, const double *p, const vec *x)
{
    const double phi = twist(x);
    const double deviation = remainder(phi - p[0] * DEGREE, 2 * M_PI);

    switch (type) {
    case HY_F_RB_DIHEDRALS:
    case HY_F_FOURIER_DIHEDRALS:
        return series(p, 6, cos(phi - M_PI));
    case HY_F_RESTRICTED_DIHEDRALS:
        return p[1] / 2 * square((cos(phi) - cos(p[0] * DEGREE)) / sin(phi));
    case HY_F_CBT_DIHEDRALS:
        return p[0] * pow(sin(bend(x)) * sin(bend(x + 1)), 3) * series(p + 1, 5, cos(phi));
    case HY_F_IMPROPERS:
        return p[1] / 2 * square(deviation);
    case HY_F_DIHEDRAL_RESTRAINTS:
        return p[2] / 2 * square(fmax(fabs(deviation) - p[1] * DEGREE, 0));
    case HY_F_ANGLE_RESTRAINTS:
        return p[1] * (1 - cos(p[4] * (angle_between(minus(x[1], x[0]), minus(x[3], x[2])) -
                                       p[0] * DEGREE)));
    default:
        return p[1] * (1 + cos(p[4] * phi - p[0] * DEGREE));
    }
}

double textbook_energy(const hy_parameters *parameters, const vec *x, double charges)
{
    const hy_interaction type = parameters->kind;
    double node[4];

    switch (hy_interactions[type].atoms) {
    case 2:
        return two_atoms(type, parameters->p, minus(x[1], x[0]), charges);
    case 3:
        return three_atoms(type, parameters->p, x);
    case 4:
        return four_atoms(type, parameters->p, x);
    default:
        textbook_cmap(twist(x) / DEGREE, twist(x + 1) / DEGREE, node);
        return node[0];
    }
}
