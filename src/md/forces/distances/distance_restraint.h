/* A distance restraint, as its kernel reads it. */
#ifndef HY_MD_DISTANCE_RESTRAINT_H
#define HY_MD_DISTANCE_RESTRAINT_H

#include "device/dialect.h"

typedef struct {
    int32_t first, end;     /* Its pairs of atoms. */
    int32_t copies, stride; /* So many molecules have them, so many pairs apart. */
    float low, up1, up2, k;
    int32_t conservative; /* Else its pairs share the force equally. */
    int32_t averaged;     /* Whether it acts on averages over time, */
    int32_t shared;       /* and over simulations. */
} hy_distance_restraint;

typedef struct {
    float memory; /* exp(-dt / disre-tau); 0 without averaging */
    int32_t averaging, mixed;
    int32_t simulations;
} hy_distance_averaging;

#endif
