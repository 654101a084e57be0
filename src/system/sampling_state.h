/* What AWH and expanded ensembles learn in a run, for kernels, host code and checkpoints alike.
 * Each keeps one array of doubles, which holds its counts and flags too. Energies are in kT. */
#ifndef HY_SYSTEM_SAMPLING_STATE_H
#define HY_SYSTEM_SAMPLING_STATE_H

#include "device/dialect.h"

/* AWH's array starts with these. For each bias there follow a hy_awh_summary, its points, and its
 * blocks as [points][HY_AWH_BLOCK_LENGTHS][tensor elements]. */
enum {
    HY_AWH_BIAS_COUNT,
    HY_AWH_ENERGY_OFFSET, /* kJ/mol. It takes up the jumps of the potential. */
    HY_AWH_FIRST_BIAS
};

typedef struct {
    double points, tensor_elements;
    double in_initial_stage, awaits_flat_histogram;
    double histogram_size, updates;
    /* The logarithm of a new sample's weight against that of the first samples, and what that was
     * at the latest covering. */
    double log_sample_weight, log_weight_at_covering;
    double umbrella; /* The point at which it is. */
} hy_awh_summary;

/* A sample shares out a weight of 1 among the points, and visits the nearest. */
typedef struct {
    double target, free_energy, bias;
    double new_weight;      /* Since the latest update, */
    double covering_weight; /* since the latest covering, */
    double total_weight;    /* and of all walkers in the whole run. */
    double reference_weight;
    double updates;
    double log_pmf_sum; /* Minus the PMF. */
    double new_visits, total_visits;
    double own_weight; /* This walker's part of the total. */
} hy_awh_point;

/* Friction is found from block averages, of these many lengths that double. */
enum { HY_AWH_BLOCK_LENGTHS = 7 };

/* Of two forces x and y, whose samples have the weights w. */
typedef struct {
    double weight, square_weight, x, y; /* Sums of w, w^2, w x and w y in the open block. */
    /* Over the closed blocks: sums of weight^2, square_weight, weight x and weight y. */
    double weight_squared, square_weights, weighted_x, weighted_y;
    double length; /* ps */
    double index;  /* Of the open block, or -1. */
    double covariance;
} hy_awh_block;

HY_INLINE size_t hy_awh_bias_length(size_t points, size_t tensor_elements)
{
    const size_t blocks = HY_AWH_BLOCK_LENGTHS * tensor_elements * sizeof(hy_awh_block);

    return (sizeof(hy_awh_summary) + points * (sizeof(hy_awh_point) + blocks)) / sizeof(double);
}

/* The parts of an expanded ensemble's array, in their order there and in a checkpoint. */
typedef enum {
    HY_EQUILIBRATED,
    HY_SAMPLES, /* [states] */
    HY_VISITS,  /* The same, and init-lambda-counts. Both start again once equilibrated. */
    HY_WL_HISTOGRAM,
    HY_WL_DELTA,
    HY_WEIGHTS,
    HY_FREE_ENERGIES,
    HY_MINVAR_WEIGHTS,
    HY_FREE_ENERGY_ERRORS,
    /* [states][states]. Sums of the acceptance of a move up or down, and of its square, for each
     * offset of weight-c-range. */
    HY_UP_SUMS,
    HY_DOWN_SUMS,
    HY_UP_SQUARES,
    HY_DOWN_SQUARES,
    HY_TRANSITION_CHANCES,
    HY_TRANSITION_COUNTS,
    HY_EXPANDED_PARTS
} hy_expanded_part;

/* Where a part starts. That of HY_EXPANDED_PARTS is the length of the array. */
HY_INLINE int hy_expanded_start(int part, int states)
{
    const int scalars = (part > HY_EQUILIBRATED) + (part > HY_WL_DELTA);
    const int matrices = hy_imax(part - HY_UP_SUMS, 0);

    return scalars + (part - scalars - matrices) * states + matrices * states * states;
}

#endif
