/* Reciprocal-space Ewald sums in double precision, written for clarity alone. */
#ifndef HY_TESTS_PME_REFERENCE_H
#define HY_TESTS_PME_REFERENCE_H

#include "md/forces/pme/pme.h"

typedef struct {
    hy_pme_settings settings;
    hy_box box;
    int count;
    hy_float4 *x;
} charges;

typedef struct {
    double energy;
    double virial[9];
    double (*force)[3]; /* The caller frees it. */
} outcome;

/* Smooth PME with the settings' grid and order. */
outcome reference_mesh(const charges *system);
/* The sum that it approximates, over frequencies up to `reach`. */
outcome reference_ewald(const charges *system, int reach);

#endif
