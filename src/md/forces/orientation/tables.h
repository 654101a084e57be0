/* Orientation restraints, as their kernels read them. */
#ifndef HY_MD_ORIENTATION_TABLES_H
#define HY_MD_ORIENTATION_TABLES_H

#include "md/domain/vec3.h"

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
    int32_t place;         /* In the input's order, which is the history's. */
    float power, factor, observed, weight;
} hy_orientation_restraint;

typedef struct {
    double total_weight;
    float force_constant;
    int32_t restraints, experiments;
    int32_t links; /* Of the frame, if one is needed. */
    int32_t averaging;
    float memory; /* exp(-dt / orire-tau); 0 without averaging */
    int32_t energy_term, deviation_term;
    int32_t simulations, unused;
} hy_orientation_settings;

/* With y the reference positions of orire-fitgrp about their centre, the mass-weighted mean of
 * x (x) y is the sum of (x_atom - x_parent) (x) moment over the molecule's tree of bonds. So the
 * molecule need not be whole. */
typedef struct {
    int32_t atom, parent;
    float mass;     /* The share of the group's that lies at the atom and beyond it. */
    hy_vec3 moment; /* The sum of that share times y. */
} hy_frame_link;

#endif
