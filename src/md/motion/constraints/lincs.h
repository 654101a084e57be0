/* LINCS (Hess et al., J. Comput. Chem. 18, 1463) for networks of constraints of any size. */
#ifndef HY_MD_LINCS_H
#define HY_MD_LINCS_H

#include "md/domain/atoms.h"

typedef struct hy_lincs hy_lincs;

typedef struct {
    int32_t atom[2];
    float length; /* nm */
    float growth; /* Of the length with lambda; with a virial it adds to HY_SUM_CONSTRAINT_SLOPE. */
} hy_constraint;

/* How a solver corrects moves. */
typedef struct {
    /* Removes only what would change a length to first order, as for velocities and forces. LINCS
     * then has one expansion, and no correction for rotation. */
    bool linear;
    float inv_dt;        /* Times a correction, the change of velocity; zero for none. */
    float virial_factor; /* Times mass and correction, the force in the virial; zero for none. */
} hy_correction;

typedef struct {
    const hy_constraint *constraints;
    int count;
    const float *inv_mass; /* [atoms] 1/u */
    int order;             /* Terms of the matrix expansion. */
    int iterations;        /* Corrections for rotation. */
    float warning_cosine;  /* Of lincs-warnangle; zero for no reports. */
    hy_mem *progress;      /* Takes those. */
} hy_lincs_settings;

/* The device's tables (lincs_piece.h), for changing lengths and masses in place. `measured` is the
 * list of hy_measure_constraints. */
typedef struct {
    int piece_count;
    hy_mem *pieces, *bonds, *couplings, *measured;
} hy_constraint_tables;

hy_constraint_tables hy_lincs_tables(const hy_lincs *lincs);

/* `atoms` must outlive it. */
hy_status hy_lincs_create(const hy_lincs_settings *settings, hy_atoms *atoms, hy_lincs **out,
                          hy_error *err);
void hy_lincs_destroy(hy_lincs *lincs);

/* Corrects the constrained atoms' `move` ([atoms], nm; w is kept), along the bonds of x, so that
 * x + move has the constraint lengths. `offset` is that of the step (domain/progress.h). */
void hy_lincs_correct(hy_lincs *lincs, hy_stream *stream, hy_float4_buffer move, hy_correction how,
                      int offset);

#endif
