#include "md/forces/prolate/errors.h"

#include "base/alloc.h"
#include "base/units.h"

#include <math.h>
#include <string.h>

/* Fitted to simulations of three-site water and of 4 M NaCl in it: S rises as (screening k)^2, and
 * then steeply to 1, which it is halfway to at `edge`. In nm and 1/nm. */
static const struct {
    double screening, edge;
} liquids[] = {[HY_IN_WATER] = {0.007, 23.5}, [HY_IN_BRINE] = {0.014, 20}};

double hy_structure_factor(hy_medium medium, double k2)
{
    if (medium == HY_UNSCREENED)
        return 1;

    const double slow = k2 * liquids[medium].screening * liquids[medium].screening;
    const double ratio = k2 / (liquids[medium].edge * liquids[medium].edge);
    const double steep = ratio * ratio * ratio;

    return (slow / (1 + slow) + steep) / (1 + steep);
}

enum { DIRECTIONS = 2000 };

/* The squares of the shear's components add up to a third of those of n n - 1/3, as the errors of a
 * virial are measured. */
static void count_direction(hy_mesh_geometry *mesh, int step, double x, double y, double z)
{
    const double shear[HY_SHEARS] = {2 * x * y, 2 * x * z, 2 * y * z, x * x - y * y,
                                     (3 * z * z - 1) / sqrt(3)};

    mesh->held[step] += 1.0 / DIRECTIONS;
    for (int s = 0; s < HY_SHEARS; s++)
        mesh->held_shear[s][step] += shear[s] / sqrt(6) / DIRECTIONS;
}

static void accumulate(double table[HY_BAND_STEPS + 1])
{
    for (int i = 1; i <= HY_BAND_STEPS; i++)
        table[i] += table[i - 1];
}

/* Samples half the sphere with a Fibonacci spiral. */
static void measure_band(hy_mesh_geometry *mesh, const double box[3][3], const int grid[3])
{
    const double golden_angle = HY_PI * (3 - sqrt(5));
    const double turn[2] = {cos(golden_angle), sin(golden_angle)};
    double around[2] = {1, 0};

    for (int i = 0; i < DIRECTIONS; i++) {
        const double z = (i + 0.5) / DIRECTIONS, across = sqrt(1 - z * z);
        const double x = around[0], y = around[1];
        double phase = 0; /* The largest of a wave with k at the band's edge, in steps of pi. */

        for (int d = 0; d < 3; d++) {
            const double along = across * (x * box[d][0] + y * box[d][1]) + z * box[d][2];

            phase = HY_MAX(phase, fabs(along) / grid[d] * mesh->band_edge / HY_PI * HY_BAND_STEPS);
        }
        count_direction(mesh, HY_MIN((int)phase + 1, HY_BAND_STEPS), across * x, across * y, z);
        around[0] = x * turn[0] - y * turn[1];
        around[1] = y * turn[0] + x * turn[1];
    }
    accumulate(mesh->held);
    for (int s = 0; s < HY_SHEARS; s++)
        accumulate(mesh->held_shear[s]);
}

/* From one of the mesh's tables. */
static double held_at(const hy_mesh_geometry *mesh, const double *table, double k)
{
    const double place = fmin(mesh->band_edge / k, 1) * HY_BAND_STEPS;
    const int i = HY_MIN((int)place, HY_BAND_STEPS - 1);

    return table[i] + (place - i) * (table[i + 1] - table[i]);
}

hy_mesh_geometry hy_mesh_geometry_of(const double box[3][3], const int grid[3])
{
    const double volume = box[0][0] * box[1][1] * box[2][2];
    hy_mesh_geometry mesh = {.band_edge = INFINITY};

    for (int d = 0; d < 3; d++) {
        const double *u = box[(d + 1) % 3], *v = box[(d + 2) % 3];
        const double face[3] = {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2],
                                u[0] * v[1] - u[1] * v[0]};

        mesh.spacing[d] = hy_edge_length(box[d]) / grid[d];
        mesh.reciprocal[d] = 2 * HY_PI * grid[d] * hy_edge_length(face) / volume;
        mesh.band_edge = fmin(mesh.band_edge, HY_PI / mesh.spacing[d]);
    }
    measure_band(&mesh, box, grid);
    return mesh;
}

static int alias_number(int alias)
{
    return alias < 0 ? 0 : (alias % 2 ? 1 : -1) * (alias / 2 + 1);
}

double hy_alias_phase(int phase_index, int alias)
{
    return HY_PI * ((phase_index + 0.5) / HY_PHASES_A_BAND + 2 * alias_number(alias));
}

hy_window_response hy_response_of(const hy_window *window)
{
    hy_window_response r;

    for (int p = 0; p < HY_PHASES_A_BAND; p++) {
        const double own = hy_window_transform(window, hy_alias_phase(p, -1));

        r.gain[p] = pow(own / hy_window_modulus(window, hy_alias_phase(p, -1)), 2) - 1;
        for (int a = 0; a < HY_ALIASES; a++)
            r.alias[p][a] = hy_window_transform(window, hy_alias_phase(p, a)) / own;
    }
    return r;
}

static void describe_aliases(hy_wave_census *c, const hy_mesh_geometry *mesh, double scale,
                             hy_medium medium, int d)
{
    const double usual_across = 6; /* 1/nm; the part across the axis of the waves that matter. */
    const double step = mesh->reciprocal[d] / scale, spacing = mesh->spacing[d] * scale;
    /* Of the angle between the edge and the axis. */
    const double cosine = 2 * HY_PI / (step * spacing);

    for (int p = 0; p < HY_PHASES_A_BAND; p++) {
        const double along = cosine * hy_alias_phase(p, -1) / spacing;

        c->along[d][p] = along;
        for (int a = 0; a < HY_ALIASES; a++) {
            const double shifted = along + alias_number(a) * step;

            c->alias[d][p][a].along = shifted;
            c->alias[d][p][a].excess = shifted * shifted - along * along;
            c->alias[d][p][a].structure =
                hy_structure_factor(medium, shifted * shifted + usual_across * usual_across);
        }
    }
}

/* The kernel's tail oscillates, so a sum over it must end smoothly. */
static double taper(int i)
{
    const double left = fmin(2.5 * (1 - (i + 0.5) / HY_WAVE_LENGTHS), 1);

    return left * left * (3 - 2 * left);
}

/* In water, the bonds, the hydrogen bonds and the nearest oxygens each add about 12 sin(k r) / k.
 * The shells here lie twice as close, and share that. */
static void describe_ripples(hy_wave_census *c)
{
    const double nearest = 0.1, apart = 0.045, height = 8; /* nm, nm, 1/nm */
    const double dk = c->k[1] - c->k[0];

    for (int shell = 0; shell < HY_SHELLS; shell++) {
        const double r = nearest + shell * apart, twice_cosine = 2 * cos(dk * r);
        double sine = sin(c->k[0] * r), before = -sine;

        for (int i = 0; i < HY_WAVE_LENGTHS; i++) {
            const double lost = c->measure[i] * (1 - c->in_band[i]);
            const double next = twice_cosine * sine - before;

            c->ripple[shell][i] = height * sine / c->k[i] * c->structure[i] * lost * taper(i);
            for (int s = 0; s < HY_SHEARS; s++)
                c->shear[1 + shell][s][i] = height * sine / c->k[i] * c->shear[0][s][i];
            before = sine;
            sine = next;
        }
    }
}

/* Over all directions, a wave's phase along an edge is uniform up to k times the spacing. */
void hy_take_wave_census(hy_wave_census *c, const hy_mesh_geometry *mesh, double scale,
                         hy_medium medium, double largest_k)
{
    const double dk = largest_k / HY_WAVE_LENGTHS;

    for (int i = 0; i < HY_WAVE_LENGTHS; i++) {
        const double k = (i + 0.5) * dk;

        c->k[i] = k;
        c->structure[i] = hy_structure_factor(medium, k * k);
        c->measure[i] = k * k * dk / (2 * HY_PI * HY_PI);
        c->in_band[i] = held_at(mesh, mesh->held, k * scale);
        for (int s = 0; s < HY_SHEARS; s++) {
            const double lost =
                mesh->held_shear[s][HY_BAND_STEPS] - held_at(mesh, mesh->held_shear[s], k * scale);

            c->shear[0][s][i] = -c->structure[i] * c->measure[i] * lost * taper(i);
        }
        for (int d = 0; d < 3; d++) {
            c->phases[d][i] = fmin(k * scale * mesh->spacing[d] / HY_PI, 1) * HY_PHASES_A_BAND;
            c->phase_measure[d][i] = c->measure[i] * c->in_band[i] / c->phases[d][i];
        }
    }
    for (int d = 0; d < 3; d++)
        describe_aliases(c, mesh, scale, medium, d);
    describe_ripples(c);
}

/* Sums over the aliases at one phase, or over phases too. */
enum {
    SOURCE,        /* Their squares, times their S. */
    POWER,         /* Their squares. */
    EXCESS,        /* Their squares, times their excess. */
    BOTH,          /* What is aliased on the way to the mesh and back, without the wave's k^2. */
    GAIN,          /* See hy_window_response. */
    SELF_BY_ALIAS, /* The self force that does not go with the wave's S, */
    SELF_BY_WAVE,  /* and that which does. */
    KINDS
};

/* A charge's own force is a sine across a cell; its mean square is half that of its height. */
#define SELF_FORCE_SCALE 1.41421356

static void sum_aliases(const hy_wave_census *c, const hy_window_response *response, int d, int p,
                        double sum[KINDS])
{
    memset(sum, 0, KINDS * sizeof *sum);
    for (int a = 0; a < HY_ALIASES; a++) {
        const double amplitude = response->alias[p][a];

        sum[SOURCE] += amplitude * amplitude * c->alias[d][p][a].structure;
        sum[POWER] += amplitude * amplitude;
        sum[EXCESS] += amplitude * amplitude * c->alias[d][p][a].excess;
        if (a >= 2)
            continue;
        const double signed_amplitude = SELF_FORCE_SCALE * alias_number(a) * amplitude;

        sum[SELF_BY_ALIAS] -= signed_amplitude * c->along[d][p] * c->alias[d][p][a].structure;
        sum[SELF_BY_WAVE] += signed_amplitude * c->alias[d][p][a].along;
    }
    sum[BOTH] = sum[SOURCE] * sum[EXCESS];
    sum[GAIN] = response->gain[p];
}

static void add_axis(const hy_wave_census *c, const hy_window_response *response, int d,
                     double *gain, hy_wave_weights *out)
{
    double below[KINDS] = {0}; /* Over the phases before `p`. */
    double at[KINDS];
    int p = 0;

    sum_aliases(c, response, d, p, at);
    for (int i = 0; i < HY_WAVE_LENGTHS; i++) {
        const double k2 = c->k[i] * c->k[i], structure = c->structure[i];
        double sum[KINDS];

        while (p + 1 < c->phases[d][i]) {
            for (int kind = 0; kind < KINDS; kind++)
                below[kind] += at[kind];
            sum_aliases(c, response, d, ++p, at);
        }
        for (int kind = 0; kind < KINDS; kind++)
            sum[kind] = (below[kind] + (c->phases[d][i] - p) * at[kind]) * c->phase_measure[d][i];
        out->force[i] += sum[SOURCE] * k2 + structure * (sum[POWER] * k2 + sum[EXCESS]) + sum[BOTH];
        out->self_force[d][i] = sum[SELF_BY_ALIAS] + structure * sum[SELF_BY_WAVE];
        out->bias[i] += sum[SOURCE] + structure * sum[GAIN];
        out->scatter[i] += 2 * structure * sum[SOURCE];
        gain[i] += sum[GAIN];
    }
}

void hy_weigh_waves(const hy_wave_census *c, const hy_window_response *response,
                    hy_wave_weights *out)
{
    double gain[HY_WAVE_LENGTHS] = {0};

    memset(out, 0, sizeof *out);
    for (int d = 0; d < 3; d++)
        add_axis(c, response, d, gain, out);
    for (int i = 0; i < HY_WAVE_LENGTHS; i++) {
        const double lost = c->measure[i] * (1 - c->in_band[i]), structure = c->structure[i];

        out->force[i] += structure * c->k[i] * c->k[i] * (lost + gain[i] * gain[i] / c->measure[i]);
        out->bias[i] = (out->bias[i] - structure * lost) * taper(i);
        out->scatter[i] += structure * structure * lost;
    }
}

void hy_weigh_aliases(const hy_wave_census *c, const double kernel[HY_WAVE_LENGTHS],
                      hy_alias_weights *out)
{
    memset(out, 0, sizeof *out);
    for (int d = 0; d < 3; d++) {
        for (int p = 0; p < HY_PHASES_A_BAND; p++) {
            /* Over the waves with this phase, of the kernel times: */
            double plain = 0, by_s = 0;                     /* 1 and S, */
            double by_k2 = 0, by_s_k2 = 0, square_by_s = 0; /* and itself times k^2, S k^2 and S. */

            for (int i = HY_WAVE_LENGTHS - 1; i >= 0 && c->phases[d][i] > p; i--) {
                const double part = c->phases[d][i] < p + 1 ? c->phases[d][i] - p : 1;
                const double once = kernel[i] * c->phase_measure[d][i] * part;
                const double twice = once * kernel[i];

                plain += once;
                by_s += once * c->structure[i];
                by_k2 += twice * c->k[i] * c->k[i];
                by_s_k2 += twice * c->k[i] * c->k[i] * c->structure[i];
                square_by_s += twice * c->structure[i];
            }
            for (int a = 0; a < HY_ALIASES; a++)
                out->force[p][a] += c->alias[d][p][a].structure * by_k2 + by_s_k2 +
                                    c->alias[d][p][a].excess * square_by_s;
            for (int a = 0; a < 2; a++)
                out->self_force[d][p][a] = SELF_FORCE_SCALE * alias_number(a) *
                                           (c->alias[d][p][a].along * by_s -
                                            c->along[d][p] * c->alias[d][p][a].structure * plain);
        }
    }
}
