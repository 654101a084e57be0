/* Constraints and their couplings, as the LINCS kernel reads them. */
#ifndef HY_MD_LINCS_NETWORK_H
#define HY_MD_LINCS_NETWORK_H

#include "md/state/vec3.h"

enum { HY_LINCS_MOVES_I = 1, HY_LINCS_MOVES_J = 2 };

typedef struct {
    HY_ALIGNED(16) int32_t i;
    int32_t j;
    float inv_mass_i, inv_mass_j;
    /* Its couplings through atom i are first .. middle - 1; those through j go on to end - 1. */
    int32_t first, middle, end;
    int32_t moves; /* Of the constraints on an atom, one writes its result. */
    float length;
    float reduced_mass;
} hy_lincs_bond;

typedef struct {
    /* Twice the other constraint's index; plus one if a third closes a triangle with the two. */
    int32_t other;
    /* The shared atom's inverse mass; negative if it is at the same end of both. */
    float weight;
} hy_lincs_coupling;

/* The constraints of one work-group. */
typedef struct {
    int32_t first, end;
} hy_lincs_piece;

/* What one launch does. */
typedef struct {
    int32_t count; /* Of all constraints. */
    int32_t first_piece, first_phase, end_phase;
    int32_t order, terms, iterations;
    int32_t linear;      /* Keep the lengths that x has, to first order. */
    float inv_dt;        /* Times a correction, the change of velocity. */
    float virial_factor; /* Times mass and correction, the force; zero for no virial. */
} hy_lincs_job;

/* A solution is a sequence of phases, each of which needs the one before it to be complete for the
 * whole network: (1 + iterations) times a residual and `terms` expansions, then the result. */
HY_INLINE int hy_lincs_phases(int terms, int iterations)
{
    return (1 + iterations) * (1 + terms) + 1;
}

#endif
