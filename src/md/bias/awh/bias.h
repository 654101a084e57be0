/* A bias, for its kernels and for the host. Energies are in kT.
 *
 * Each point has an estimate f of the free energy under its umbrella, and a share of the target.
 * Its bias g = f + ln(target) would give that distribution if f were exact. An update compares the
 * weights sampled since the last with the target, against a reference histogram, whose size says
 * how much f is trusted.
 */
#ifndef HY_MD_AWH_BIAS_H
#define HY_MD_AWH_BIAS_H

#include "md/bias/awh/grid.h"
#include "system/sampling_state.h"

/* As hy_awh_target, which kernels cannot include. */
enum { HY_TO_CONSTANT, HY_TO_CUTOFF, HY_TO_BOLTZMANN, HY_TO_LOCAL_BOLTZMANN };

/* A double holds the exponential of this, with a little room. */
#define HY_AWH_LARGEST_ENERGY 700.0
/* Of a point without a share of the target. */
#define HY_AWH_NO_BIAS (-10000.0)

typedef struct {
    hy_awh_grid grid;
    /* Where its part starts in the state, the shared sums, and the arrays that have an element for
     * each point, for each neighbour, and for each point of each axis. */
    int64_t first_state, first_sum, first_point, first_neighbour, first_mark;
    int64_t covering_interval; /* Steps from one test of covering to the next. */
    double update_weight;      /* The samples of all walkers in an update. */
    double local_scaling;      /* Of a sample's weight in the reference histogram. */
    double cutoff, beta_scaling, metric_limit, growth_factor, histogram_tolerance;
    double visit_weight; /* A point counts as visited once it has more. */
    int32_t target, scale_by_metric, walkers, tensor_elements;
} hy_bias;

/* What the kernels take by value. */
typedef struct {
    int64_t seed;
    double kt;             /* kJ/mol */
    double start_time, dt; /* ps */
    double sample_time;    /* ps */
    int32_t biases, coordinates;
    int32_t offset, module; /* See hy_progress. */
    int32_t term;           /* Of the energy, or -1 in a step that needs none. */
    int32_t convolved, draws, unused;
} hy_awh_job;

/* What a step leaves for its sample and its update. */
typedef struct {
    hy_awh_place place;
    double total_odds;   /* Of the neighbours. */
    double least_energy; /* Of any lambda state, against which those odds are taken. */
} hy_awh_latest;

/* The latest step at which each of these happened to a bias, for the log. */
enum { HY_AWH_COVERED, HY_AWH_EQUILIBRATED, HY_AWH_SETTLED, HY_AWH_OVERFLOWED, HY_AWH_EVENTS };

/* A step fails with the item (bias HY_AWH_FAULTS + fault). A fault below HY_AWH_AXES is an axis
 * along which the value is far off the grid. */
enum { HY_AWH_OFF_TARGET = HY_AWH_AXES, HY_AWH_FAULTS };

/* What walkers sum in an update: these for each point, and then for each point of each axis whether
 * it is covered. The friction, which has an entry for each tensor element, is times the weight. */
enum { HY_NEW_WEIGHT, HY_NEW_VISITS, HY_PMF_SUM, HY_OWN_WEIGHT, HY_FRICTION };

HY_INLINE int hy_awh_sums_per_point(HY_GLOBAL const hy_bias *b)
{
    return HY_FRICTION + (b->scale_by_metric ? b->tensor_elements : 0);
}

HY_INLINE int hy_awh_axis_points(HY_GLOBAL const hy_awh_grid *grid, int axes)
{
    int points = 0;

    for (int d = 0; d < axes; d++)
        points += grid->axis[d].points;
    return points;
}

HY_INLINE HY_GLOBAL hy_awh_summary *hy_awh_summary_of(HY_GLOBAL const hy_bias *b,
                                                      HY_GLOBAL double *state)
{
    return (HY_GLOBAL hy_awh_summary *)(state + b->first_state);
}

HY_INLINE HY_GLOBAL hy_awh_point *hy_awh_points_of(HY_GLOBAL const hy_bias *b,
                                                   HY_GLOBAL double *state)
{
    return (HY_GLOBAL hy_awh_point *)(hy_awh_summary_of(b, state) + 1);
}

/* A point's shortest blocks, one for each tensor element. The longer ones follow. */
HY_INLINE HY_GLOBAL hy_awh_block *hy_awh_blocks_of(HY_GLOBAL const hy_bias *b,
                                                   HY_GLOBAL double *state, int point)
{
    return (HY_GLOBAL hy_awh_block *)(hy_awh_points_of(b, state) + b->grid.points) +
           (size_t)point * HY_AWH_BLOCK_LENGTHS * b->tensor_elements;
}

/* The sum of exp(g - umbrella) over every `stride`th neighbour from `first` on, in the place's own
 * lambda state. Over all of them, it is exp(-potential) of the convolved bias. */
HY_INLINE double hy_awh_convolved_odds(HY_GLOBAL const hy_awh_grid *grid,
                                       HY_GLOBAL const hy_awh_point *points,
                                       const hy_awh_place *place, int first, int stride)
{
    double odds = 0;

    for (int n = first; n < grid->neighbours; n += stride) {
        const int point = hy_awh_neighbour(grid, place->nearest, n);

        if (point >= 0 && hy_awh_state_of(grid, point) == hy_awh_state_of(grid, place->nearest))
            odds += exp(points[point].bias - hy_awh_umbrella_energy(grid, point, place));
    }
    return odds;
}

/* Before it is normalised, and times the user's weight. */
HY_INLINE double hy_awh_target_weight(HY_GLOBAL const hy_bias *b, HY_GLOBAL const hy_awh_point *p,
                                      double least_free_energy)
{
    switch (b->target) {
    case HY_TO_CUTOFF:
        return 1 / (1 + exp(p->free_energy - least_free_energy - b->cutoff));
    case HY_TO_BOLTZMANN:
        return exp(-b->beta_scaling * (p->free_energy - least_free_energy));
    case HY_TO_LOCAL_BOLTZMANN:
        return p->reference_weight;
    default:
        return 1;
    }
}

HY_INLINE void hy_awh_set_bias(HY_GLOBAL hy_awh_point *p)
{
    p->bias = p->target > 0 ? p->free_energy + log(p->target) : HY_AWH_NO_BIAS;
}

/* The factors by which an update that changes the histogram's size scales the sums. */
typedef struct {
    double reference, log_pmf;
} hy_awh_scaling;

HY_INLINE hy_awh_scaling hy_awh_scaling_of(HY_GLOBAL const hy_bias *b, double size, double new_size)
{
    const hy_awh_scaling scaling = {new_size / (size + b->update_weight * b->local_scaling),
                                    log(new_size / (size + b->update_weight))};

    return scaling;
}

/* One update of a point in the target, which has been given that weight since the last. */
HY_INLINE void hy_awh_update_point(HY_GLOBAL const hy_bias *b, HY_GLOBAL hy_awh_point *p,
                                   double weight, hy_awh_scaling scaling)
{
    const double expected = b->update_weight * p->target;
    const double added = b->target == HY_TO_LOCAL_BOLTZMANN ? weight : expected;

    p->free_energy -= log((p->reference_weight + weight) / (p->reference_weight + expected));
    p->reference_weight = scaling.reference * (p->reference_weight + b->local_scaling * added);
    p->log_pmf_sum += scaling.log_pmf;
}

#endif
