/* LINCS (Hess et al., J. Comput. Chem. 18, 1463) for networks of constraints of any size. */
#ifndef HY_MD_LINCS_H
#define HY_MD_LINCS_H

#include "md/state/atoms.h"

typedef struct hy_lincs hy_lincs;

typedef struct {
    int32_t atom[2];
    float length; /* nm */
    float growth; /* Of the length with lambda; with a virial it adds to HY_SUM_CONSTRAINT_SLOPE. */
} hy_constraint;

typedef struct {
    const hy_constraint *constraints;
    int count;
    const float *inv_mass; /* [atoms] 1/u */
    int order;             /* Terms of the matrix expansion. */
    int iterations;        /* Corrections for rotation. */
} hy_lincs_settings;

/* `atoms` must outlive it. */
hy_status hy_lincs_create(const hy_lincs_settings *settings, hy_atoms *atoms, hy_lincs **out,
                          hy_error *err);
void hy_lincs_destroy(hy_lincs *lincs);

/* Corrects the constrained atoms' `move` ([atoms], nm; w is kept), along the bonds of x, so that
 * x + move has the constraint lengths. Adds inv_dt times the correction to v, unless inv_dt is
 * zero. With `virial`, adds that of the forces mass * correction * inv_dt^2. */
void hy_lincs_apply(hy_lincs *lincs, hy_stream *stream, hy_float4_buffer move, float inv_dt,
                    bool virial);

/* The linear part alone: removes from `move` what would change a length, with one expansion and no
 * correction for rotation. With `virial`, adds that of the forces mass * correction. */
void hy_lincs_project(hy_lincs *lincs, hy_stream *stream, hy_float4_buffer move, bool virial);

#endif
