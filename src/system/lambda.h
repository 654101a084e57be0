/* The coupling parameters of a step, for kernels and host code alike. Each kind of interaction has
 * its own, which is 0 in state A and 1 in state B. */
#ifndef HY_SYSTEM_LAMBDA_H
#define HY_SYSTEM_LAMBDA_H

#include "device/dialect.h"

/* As hy_lambda_kind, which kernels cannot include. */
enum { HY_OF_MASSES = 1, HY_OF_COULOMB, HY_OF_VDW, HY_OF_BONDS, HY_OF_RESTRAINTS };

/* The input lists `states` values of each kind; there may be none. A run stays in one of those
 * states, or stays at `start`, or moves from `start` at `rate` a step. If it moves and there are
 * states, 0 stands for the first of them and 1 for the last. */
typedef struct {
    double start, rate;
    double end; /* Where it stops if it rises: 1, unless the input goes on beyond that. */
    int32_t states;
    int32_t state; /* -1 for none, or HY_MOVING_STATE. */
} hy_lambda_path;

enum { HY_MOVING_STATE = -2 };

/* On the device, a table of lambdas starts with the state of this step and that of the next, which
 * count if the path has HY_MOVING_STATE. The input's values follow, as [kind][state]. */
enum { HY_THIS_STATE, HY_NEXT_STATE, HY_LISTED_LAMBDAS };

/* `listed` has one kind's value in each state. */
HY_INLINE double hy_lambda_along(hy_lambda_path path, HY_GLOBAL const double *listed, int64_t step)
{
    if (path.rate == 0)
        return path.state >= 0 ? listed[path.state] : path.start;

    const double progress = fmin(fmax(path.start + (double)step * path.rate, 0.0), path.end);

    if (path.states == 0)
        return progress;

    const double place = progress * (path.states - 1);
    const int below = (int)place;
    const int above = hy_imin(below + 1, path.states - 1);

    return listed[below] + (place - below) * (listed[above] - listed[below]);
}

HY_INLINE HY_GLOBAL const double *hy_listed_lambdas(hy_lambda_path path,
                                                    HY_GLOBAL const double *table, int kind)
{
    return table + HY_LISTED_LAMBDAS + kind * path.states;
}

HY_INLINE double hy_lambda_now(hy_lambda_path path, HY_GLOBAL const double *table, int kind,
                               int64_t step)
{
    if (path.state == HY_MOVING_STATE)
        path.state = (int)table[HY_THIS_STATE];
    return hy_lambda_along(path, hy_listed_lambdas(path, table, kind), step);
}

/* The end state, 0 or 1, whose mesh energy gives dV/dlambda with the smaller rounding error. */
HY_INLINE int hy_further_end(double lambda)
{
    return lambda < 0.5;
}

#endif
