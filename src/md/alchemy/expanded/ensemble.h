/* An expanded ensemble as its kernel sees it. */
#ifndef HY_MD_EXPANDED_ENSEMBLE_H
#define HY_MD_EXPANDED_ENSEMBLE_H

#include "system/sampling_state.h"

/* As the choices of system/choices.h, which kernels cannot include. */
enum { HY_STAY, HY_METROPOLIS, HY_BARKER, HY_GIBBS, HY_METROPOLIZED_GIBBS };
enum { HY_NO_SCHEME, HY_BY_METROPOLIS, HY_BY_BARKER, HY_BY_MINVAR, HY_BY_WL, HY_BY_WEIGHTED_WL };
enum { HY_NEVER, HY_AT_ONCE, HY_AT_DELTA, HY_AT_VISITS, HY_AT_STEPS, HY_AT_SAMPLES, HY_AT_RATIO };

/* See hy_expanded_options. */
typedef struct {
    int64_t seed;
    double temperature;
    double wl_delta, wl_scale, wl_ratio;
    double end_limit; /* Of whatever `end` names. */
    int32_t states, tempered;
    int32_t move, repeats, gibbs_range, forced_samples;
    int32_t scheme, wl_one_over_t, c_range, minvar_samples;
    int32_t end;
    int32_t field_term; /* The sum of HY_FIELD_ENERGY, or -1. */
} hy_ensemble_settings;

typedef struct {
    hy_ensemble_settings s;
    HY_GLOBAL double *state;
    /* [states] each. The log of a state's chance is its weight less its reduced energy. */
    HY_GLOBAL const double *reduced_energy;
    HY_GLOBAL double *odds;
} hy_ensemble;

HY_INLINE HY_GLOBAL double *hy_part(const hy_ensemble *e, int part)
{
    return e->state + hy_expanded_start(part, e->s.states);
}

HY_INLINE bool hy_is_wang_landau(int scheme)
{
    return scheme == HY_BY_WL || scheme == HY_BY_WEIGHTED_WL;
}

HY_INLINE double hy_total(const hy_ensemble *e, int part)
{
    double total = 0;

    for (int i = 0; i < e->s.states; i++)
        total += hy_part(e, part)[i];
    return total;
}

HY_INLINE double hy_least(const hy_ensemble *e, int part)
{
    double least = hy_part(e, part)[0];

    for (int i = 1; i < e->s.states; i++)
        least = fmin(least, hy_part(e, part)[i]);
    return least;
}

#endif
