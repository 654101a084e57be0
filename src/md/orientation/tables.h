/* Orientation restraints, as their kernels read them. */
#ifndef HY_MD_ORIENTATION_TABLES_H
#define HY_MD_ORIENTATION_TABLES_H

#include "device/dialect.h"

/* A traceless symmetric tensor has five components. A restraint's row has those of its tensor, then
 * the observed value. */
enum {
    HY_ORDER_COMPONENTS = 5,
    HY_ORIENTATION_ROW = HY_ORDER_COMPONENTS + 1,
    HY_ORIENTATION_MOMENTS = HY_ORIENTATION_ROW * HY_ORIENTATION_ROW
};

typedef struct {
    int32_t first, second; /* Atoms. */
    int32_t experiment;    /* Among those that have restraints. */
    float power, factor, observed, weight;
} hy_orientation_restraint;

typedef struct {
    double total_weight;
    float force_constant;
    int32_t restraints, experiments;
} hy_orientation_settings;

#endif
