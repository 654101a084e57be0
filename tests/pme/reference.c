#include "pme/reference.h"

#include "base/units.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    double row[3][3]; /* The reciprocal vectors of a, b and c. */
    double volume;
} reciprocal;

static reciprocal reciprocal_of(hy_box box)
{
    const double edge[3][3] = {{box.ax, 0, 0}, {box.bx, box.by, 0}, {box.cx, box.cy, box.cz}};
    reciprocal r = {.volume = hy_box_volume(box)};

    for (int d = 0; d < 3; d++) {
        const double *u = edge[(d + 1) % 3];
        const double *v = edge[(d + 2) % 3];

        for (int c = 0; c < 3; c++)
            r.row[d][c] =
                (u[(c + 1) % 3] * v[(c + 2) % 3] - u[(c + 2) % 3] * v[(c + 1) % 3]) / r.volume;
    }
    return r;
}

static double dot(const double *a, hy_float4 x)
{
    return a[0] * x.x + a[1] * x.y + a[2] * x.z;
}

/* Adds a wave whose squared amplitude is `power`; returns its influence function and vector. */
static double add_wave(const charges *system, const reciprocal *r, const int *k, double power,
                       double *m, outcome *out)
{
    const double damping = pow(HY_PI / system->settings.beta, 2);
    double m2 = 0;

    for (int c = 0; c < 3; c++) {
        m[c] = k[0] * r->row[0][c] + k[1] * r->row[1][c] + k[2] * r->row[2][c];
        m2 += m[c] * m[c];
    }
    if (m2 == 0)
        return 0;
    const double g =
        system->settings.coulomb_factor * exp(-damping * m2) / (HY_PI * r->volume * m2);
    out->energy += g * power / 2;
    for (int i = 0; i < 9; i++)
        out->virial[i] +=
            g * power / 2 * ((damping + 1 / m2) * m[i / 3] * m[i % 3] - (i % 4 == 0 ? 0.5 : 0));
    return g;
}

/* With the neutralising background, whose virial is as in GROMACS. */
static outcome start_outcome(const charges *system)
{
    const hy_pme_settings *s = &system->settings;
    const double volume = hy_box_volume(system->box);
    outcome out = {
        .energy = -HY_PI * s->coulomb_factor * pow(s->net_charge / s->beta, 2) / (2 * volume),
        .force = calloc(system->count, sizeof *out.force),
    };

    out.virial[0] = out.virial[4] = out.virial[8] = -out.energy / volume;
    return out;
}

outcome reference_ewald(const charges *system, int reach)
{
    const reciprocal r = reciprocal_of(system->box);
    const int side = 2 * reach + 1;
    double complex *terms = calloc(system->count, sizeof *terms);
    outcome out = start_outcome(system);

    for (int wave = 0; wave < side * side * side; wave++) {
        const int k[3] = {wave / side / side - reach, wave / side % side - reach,
                          wave % side - reach};
        double complex sum = 0;
        double m[3];

        add_wave(system, &r, k, 0, m, &out);
        for (int i = 0; i < system->count; i++) {
            terms[i] = system->x[i].w * cexp(2 * HY_PI * I * dot(m, system->x[i]));
            sum += terms[i];
        }
        const double g = add_wave(system, &r, k, creal(sum * conj(sum)), m, &out);
        for (int i = 0; i < system->count; i++)
            for (int c = 0; c < 3; c++)
                out.force[i][c] += 2 * HY_PI * g * m[c] * cimag(terms[i] * conj(sum));
    }
    free(terms);
    return out;
}

/* The cardinal B-spline, as a sum of truncated powers. */
static double spline(int order, double u)
{
    long double sum = 0;
    long double coefficient = 1;

    for (int k = 0; k <= order && k < u; k++) {
        sum += coefficient * powl((long double)u - k, order - 1);
        coefficient *= -(long double)(order - k) / (k + 1);
    }
    return (double)sum / tgamma(order);
}

static double spline_modulus(int order, int k, int n)
{
    double complex sum = 0;

    if (order % 2 == 1 && 2 * k == n)
        k--;
    for (int j = 1; j < order; j++)
        sum += spline(order, j) * cexp(2 * HY_PI * I * j * k / n);
    return creal(sum * conj(sum));
}

static void transform(double complex *mesh, const int *n, int sign)
{
    const int points = n[0] * n[1] * n[2];

    for (int d = 2, stride = 1; d >= 0; stride *= n[d--]) {
        double complex *roots = calloc(n[d], sizeof *roots);
        double complex *line = calloc(n[d], sizeof *line);

        for (int j = 0; j < n[d]; j++)
            roots[j] = cexp(sign * 2 * HY_PI * I * j / n[d]);
        for (int start = 0; start < points; start++) {
            if (start / stride % n[d] != 0)
                continue;
            for (int j = 0; j < n[d]; j++)
                line[j] = mesh[start + j * stride];
            for (int k = 0; k < n[d]; k++) {
                double complex sum = 0;

                for (int j = 0; j < n[d]; j++)
                    sum += line[j] * roots[j * k % n[d]];
                mesh[start + k * stride] = sum;
            }
        }
        free(roots);
        free(line);
    }
}

/* Spreads an atom on the mesh; or, given `force`, gathers from it. */
static void visit(const charges *system, const reciprocal *r, hy_float4 atom, double complex *mesh,
                  double *force)
{
    enum { MAX_ORDER = 12 };
    const int *n = system->settings.grid;
    const int order = system->settings.order;
    double w[3][MAX_ORDER] = {0};
    double slope[3][MAX_ORDER] = {0};
    int point[3][MAX_ORDER] = {0};

    for (int d = 0; d < 3; d++) {
        const double u = n[d] * dot(r->row[d], atom);

        for (int j = 0; j < order; j++) {
            const double distance = u - floor(u) + j;

            point[d][j] = (((int)floor(u) - j) % n[d] + n[d]) % n[d];
            w[d][j] = spline(order, distance);
            slope[d][j] = n[d] * (spline(order - 1, distance) - spline(order - 1, distance - 1));
        }
    }
    for (int p = 0; p < order * order * order; p++) {
        const int i = p / order / order;
        const int j = p / order % order;
        const int k = p % order;
        double complex *value = &mesh[(point[0][i] * n[1] + point[1][j]) * n[2] + point[2][k]];

        if (!force)
            *value += atom.w * w[0][i] * w[1][j] * w[2][k];
        for (int c = 0; force && c < 3; c++)
            force[c] -= atom.w * creal(*value) *
                        (slope[0][i] * w[1][j] * w[2][k] * r->row[0][c] +
                         w[0][i] * slope[1][j] * w[2][k] * r->row[1][c] +
                         w[0][i] * w[1][j] * slope[2][k] * r->row[2][c]);
    }
}

/* As GROMACS does, sums over z >= 0, with negative Nyquist frequencies along x and y. */
outcome reference_mesh(const charges *system)
{
    const reciprocal r = reciprocal_of(system->box);
    const int *n = system->settings.grid;
    const int points = n[0] * n[1] * n[2];
    double complex *mesh = calloc(points, sizeof *mesh);
    double *moduli[3];
    outcome out = start_outcome(system);

    for (int d = 0; d < 3; d++) {
        moduli[d] = calloc(n[d], sizeof *moduli[d]);
        for (int k = 0; k < n[d]; k++)
            moduli[d][k] = spline_modulus(system->settings.order, k, n[d]);
    }
    for (int i = 0; i < system->count; i++)
        visit(system, &r, system->x[i], mesh, NULL);
    transform(mesh, n, 1);
    for (int p = 0; p < points; p++) {
        const int x = p / n[2] / n[1];
        const int y = p / n[2] % n[1];
        const int z = p % n[2];
        const int k[3] = {2 * x < n[0] ? x : x - n[0], 2 * y < n[1] ? y : y - n[1], z};
        const double copies = 2 * z % n[2] == 0 ? 1 : 2 * z < n[2] ? 2 : 0;
        const double factor = copies / (moduli[0][x] * moduli[1][y] * moduli[2][z]);
        double m[3];

        mesh[p] *=
            factor * add_wave(system, &r, k, factor * creal(mesh[p] * conj(mesh[p])), m, &out);
    }
    transform(mesh, n, -1);
    for (int i = 0; i < system->count; i++)
        visit(system, &r, system->x[i], mesh, out.force[i]);
    for (int d = 0; d < 3; d++)
        free(moduli[d]);
    free(mesh);
    return out;
}
