/* The errors of a mesh sum, as integrals over waves (Hockney and Eastwood, Computer Simulation
 * Using Particles, chapter 8), for forces that are the gradient of the interpolated potential.
 *
 * A wave goes wrong in three ways. Beyond the mesh's band it is lost. Within it, the window mixes
 * the wave's aliases into the charges that it spreads, and into the forces that it interpolates.
 * How much each costs depends on the structure factor of the charges, S(k). Aliases along the three
 * axes are taken one at a time, and directions are averaged, so that each error is a sum over the
 * lengths k of the waves, with weights that do not depend on the splitting.
 *
 * A band that is no cube loses more waves in some directions than in others. That biases the part
 * of the virial that has no trace, which is called the shear here.
 *
 * Units: Coulomb's constant, the mean square charge and the number density are 1.
 */
#ifndef HY_MD_PROLATE_ERRORS_H
#define HY_MD_PROLATE_ERRORS_H

#include "md/forces/prolate/window.h"

#include <math.h>

enum {
    HY_WAVE_LENGTHS = 128, /* Points of the sum over k. */
    HY_PHASES_A_BAND = 20, /* Points of the mean over a wave's phase along an axis, 0 to pi. */
    HY_SHELLS = 6,         /* Of near neighbours; see hy_wave_census. */
    HY_ALIASES = 8,        /* -1, 1, -2, 2 and so on. */
    HY_SHEARS = 5          /* The components of a symmetric tensor without a trace. */
};

/* S(k) of three kinds of matter, between which others lie. */
typedef enum { HY_IN_WATER, HY_IN_BRINE, HY_UNSCREENED, HY_MEDIA } hy_medium;

double hy_structure_factor(hy_medium medium, double k2);

static inline double hy_edge_length(const double v[3])
{
    return sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

enum { HY_BAND_STEPS = 128 };

typedef struct {
    double spacing[3];    /* Of the points along each edge, nm. */
    double reciprocal[3]; /* From a wave to its first alias along each axis, 1/nm. */
    double band_edge;     /* The mesh holds every wave with a smaller k, 1/nm. */
    /* The fraction that it holds of those with k = band_edge HY_BAND_STEPS / i. */
    double held[HY_BAND_STEPS + 1];
    /* The same, with each wave's direction n counted as n n - 1/3. */
    double held_shear[HY_SHEARS][HY_BAND_STEPS + 1];
} hy_mesh_geometry;

hy_mesh_geometry hy_mesh_geometry_of(const double box[3][3], const int grid[3]);

/* The phase of a wave's alias; of the wave itself for alias = -1. */
double hy_alias_phase(int phase_index, int alias);

/* What a window does to a wave at each phase. */
typedef struct {
    double alias[HY_PHASES_A_BAND][HY_ALIASES]; /* Each one's amplitude, over the wave's own. */
    double gain[HY_PHASES_A_BAND];              /* The relative error of the wave's own energy. */
} hy_window_response;

hy_window_response hy_response_of(const hy_window *window);

/* One mesh in one medium: all that depends on neither the window nor the splitting. */
typedef struct {
    double k[HY_WAVE_LENGTHS];         /* 1/nm */
    double structure[HY_WAVE_LENGTHS]; /* S(k) */
    double measure[HY_WAVE_LENGTHS];   /* d^3 k / (2 pi)^3 */
    double in_band[HY_WAVE_LENGTHS];   /* The fraction of those waves that the mesh holds. */
    /* A shell of neighbours puts a ripple on S, which depends on the substance. This is what a
     * typical one adds to the weights of the bias, with either sign. */
    double ripple[HY_SHELLS][HY_WAVE_LENGTHS];
    /* The weights of the shear's bias: for the smooth S, and then for each ripple. */
    double shear[1 + HY_SHELLS][HY_SHEARS][HY_WAVE_LENGTHS];
    /* Along each axis: the largest phase of those waves, in points of that mean, and the measure of
     * the waves in the band at each point. */
    double phases[3][HY_WAVE_LENGTHS], phase_measure[3][HY_WAVE_LENGTHS];
    /* Of each alias: S, its part along the axis, and its k^2 less that of the wave. */
    struct {
        double structure, along, excess;
    } alias[3][HY_PHASES_A_BAND][HY_ALIASES];
    double along[3][HY_PHASES_A_BAND]; /* Of the wave itself. */
} hy_wave_census;

/* The mesh is enlarged by `scale`. Waves up to `largest_k` count. */
void hy_take_wave_census(hy_wave_census *c, const hy_mesh_geometry *mesh, double scale,
                         hy_medium medium, double largest_k);

/* With G(k) the kernel of the sum, errors are sums over k of these times: */
typedef struct {
    double force[HY_WAVE_LENGTHS];         /* G^2, for the mean square error of a force; */
    double self_force[3][HY_WAVE_LENGTHS]; /* G, for the force of a charge on itself, by axis; */
    double bias[HY_WAVE_LENGTHS];          /* G / 2, for the mean error of the energy; */
    double scatter[HY_WAVE_LENGTHS];       /* G^2 / 2, for its variance times the volume. */
} hy_wave_weights;

void hy_weigh_waves(const hy_wave_census *c, const hy_window_response *response,
                    hy_wave_weights *out);

/* The same two errors of the force, as sums over the aliases' amplitudes: of their squares, and for
 * each axis of themselves. They leave out the lost waves. */
typedef struct {
    double force[HY_PHASES_A_BAND][HY_ALIASES];
    double self_force[3][HY_PHASES_A_BAND][2];
} hy_alias_weights;

void hy_weigh_aliases(const hy_wave_census *c, const double kernel[HY_WAVE_LENGTHS],
                      hy_alias_weights *out);

#endif
