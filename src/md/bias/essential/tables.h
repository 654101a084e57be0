/* What the host and the kernels of essential dynamics share. Units are nm, ps, u and kJ/mol.
 *
 * The reference's atoms give a fit: the turn R about their centre c that best lays them on the
 * reference. The projection on an eigenvector e is then
 *
 *     p = sum over the average's atoms i of  w_i e_i . (R (x_i - c) - average_i),
 *
 * where w is 1, or the root of the atom's mass. */
#ifndef HY_MD_ESSENTIAL_TABLES_H
#define HY_MD_ESSENTIAL_TABLES_H

#include "md/forces/orientation/rotation.h"

/* As hy_essential_use. */
enum { HY_MONITOR, HY_LINFIX, HY_LINACC, HY_RADFIX, HY_RADACC, HY_RADCON, HY_FLOOD, HY_USES };

enum { HY_RADACC_CYCLE = 500 }; /* Steps between looks at how far its radius has grown. */

/* An atom of a group's reference, centred, with its share of the centre; or of its average, with
 * its w. The sites of all groups are in the order of their followed positions. */
typedef struct {
    hy_vec3 x;
    float weight;
} hy_site;

typedef struct {
    double size, centre_step; /* As in hy_eigenvector. */
} hy_vector_setting;

/* A group. Kernels take it by value. */
typedef struct {
    double dt, tau, wanted_depth, width_squared, kt, least_growth;
    int64_t first_component;
    int32_t first_reference, references;
    int32_t first_average, averages;
    int32_t first_fitted; /* The positions to fit: the average's, if the atoms are the same. */
    int32_t first_vector[HY_USES + 1];
    int32_t memory; /* Where it starts in the state. */
    int32_t sample; /* And in a sample. */
    int32_t sample_size, interval;
    int32_t free_steps, cycle_steps;
    int32_t harmonic, constant_force;
} hy_subspace;

/* A group's memory is doubles: these, and then a centre for each vector. That of LINFIX, and that
 * of a harmonic restraint, are for step 0. */
enum {
    HY_RADIUS_OF_RADFIX,
    HY_RADIUS_OF_RADACC,
    HY_RADIUS_OF_RADCON,
    HY_EARLIER_RADIUS, /* Of RADACC, at the latest look. */
    /* The flooding potential's strength and mean depth, before and after the step HY_ADAPTED_STEP.
     * With both, the forces of one step can be computed any number of times. */
    HY_STRENGTH_BEFORE,
    HY_DEPTH_BEFORE,
    HY_STRENGTH,
    HY_DEPTH,
    HY_ADAPTED_STEP,
    HY_MEMORY_HEAD
};

/* Its part of a sample is floats: these, and then HY_SAMPLE_OF_VECTOR for each vector. */
enum {
    HY_SAMPLE_FLOODING_RMSD,
    HY_SAMPLE_POTENTIAL,
    HY_SAMPLE_STRENGTH,
    HY_SAMPLE_DEPTH,
    HY_SAMPLE_RMSD,
    HY_SAMPLE_HEAD
};

enum { HY_SAMPLE_PROJECTION, HY_SAMPLE_CENTRE, HY_SAMPLE_FORCE, HY_SAMPLE_OF_VECTOR };

typedef struct {
    hy_vec3 centre;
    hy_float4 turn;
} hy_fit;

HY_INLINE hy_vec3 hy_fitted(hy_fit fit, hy_vec3 x)
{
    return hy_rotated(fit.turn, 1, hy_sub(x, fit.centre));
}

/* The term of an atom in a projection, less the eigenvector. */
HY_INLINE hy_vec3 hy_displacement(hy_fit fit, hy_site average, hy_vec3 x)
{
    return hy_scale(average.weight, hy_sub(hy_fitted(fit, x), average.x));
}

#endif
