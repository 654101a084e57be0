/* What the free-energy kernels share: how they find their lambdas, and the sums that they keep.
 *
 * A kernel runs once for each view, which is hy_group_id_y(). View 0 is the run's own lambdas, and
 * gives forces. Steps with energies also have a view for each of the input's states, which gives
 * only the energy there, and for AWH its slopes.
 */
#ifndef HY_MD_ALCHEMY_LAMBDA_SUMS_H
#define HY_MD_ALCHEMY_LAMBDA_SUMS_H

#include "md/domain/sums.h"
#include "md/motion/integrate/shared.h"
#include "system/lambda.h"

/* The lambda sums are a second array of sums. It starts like the first, so that a mesh can add to
 * it. A step's record has those from HY_FIRST_LAMBDA_SUM on. All are in kJ/mol. */
enum {
    HY_FIRST_LAMBDA_SUM = HY_SUMS,
    HY_LAMBDA_SUM_MESH =
        HY_FIRST_LAMBDA_SUM,   /* The mesh's energy in the end state further from lambda. */
    HY_LAMBDA_SUM_LJ_MESH,     /* And LJ-PME's. */
    HY_LAMBDA_SUM_CONSTRAINTS, /* Their dH/dlambda. */
    HY_LAMBDA_SUM_PULL,        /* And the pull coordinates'. */
    HY_LAMBDA_SUM_WALLS,       /* And the walls'. */
    HY_LAMBDA_SUM_FIELD,       /* And an electric field's. */
    HY_LAMBDA_SUM_SLOPE,       /* [kind] dH/dlambda */
    HY_LAMBDA_SUM_ENERGY = HY_LAMBDA_SUM_SLOPE + HY_OF_RESTRAINTS + 1 /* [view] */
};

/* The slopes of the input's states follow, as [state][kind], and are not recorded. */
HY_INLINE int hy_slope_tally(int states, int view, int kind)
{
    return view == 0
               ? HY_LAMBDA_SUM_SLOPE + kind
               : HY_LAMBDA_SUM_ENERGY + 1 + states + (view - 1) * (HY_OF_RESTRAINTS + 1) + kind;
}

typedef struct {
    hy_lambda_path path;
    int32_t offset;           /* See hy_progress. */
    int32_t virial;           /* Whether to add to the sums, */
    int32_t energies;         /* and to the lambda sums. */
    int32_t group_energies;   /* And to those of energy groups. */
    int32_t module;           /* For hy_report_failure. */
    int32_t all_slopes;       /* Whether every view gives dH/dlambda. */
    uint64_t restraint_terms; /* A bit for each sum whose interactions follow HY_OF_RESTRAINTS. */
} hy_alchemy_job;

/* A parameter in states A and B. */
typedef struct {
    HY_ALIGNED(16) float charge[2];
    int32_t type[2]; /* The input's. */
} hy_atom_ends;

/* What the pair loops leave to whole-system formulas, in one end state; see pairs/dispersion.h and
 * pme/influence.h. */
typedef struct {
    double self_energy, lj_self_energy, background;
    double dispersion_energy, dispersion_energy_volume, dispersion_virial_volume;
    int32_t background_virial, unused;
} hy_bulk_terms;

/* `lambdas` is the table of system/lambda.h. */
HY_INLINE double hy_lambda_in_view(hy_alchemy_job job, HY_GLOBAL const double *lambdas,
                                   HY_GLOBAL const hy_progress *progress, int kind)
{
    if (hy_group_id_y() > 0)
        return hy_listed_lambdas(job.path, lambdas, kind)[hy_group_id_y() - 1];
    return hy_lambda_now(job.path, lambdas, kind, hy_step_at(progress, job.offset));
}

HY_INLINE bool hy_view_has_slopes(hy_alchemy_job job)
{
    return job.energies && (hy_group_id_y() == 0 || job.all_slopes);
}

/* Atoms that overlap here may have hard cores in another state. Its energy is then merely huge. */
HY_INLINE void hy_lambda_sum_add_lanes(hy_subgroup sg, HY_GLOBAL int64_t *lambda_sums,
                                       int lambda_sum, double value)
{
    hy_sum_add_lanes(sg, lambda_sums, lambda_sum, fmax(fmin(value, 1e35), -1e35));
}

#endif
