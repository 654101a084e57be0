#include "base/alloc.h"
#include "md/engine/simulation.h"

#include <math.h>

enum { BEFORE = HY_KEPT_FORCES, AFTER = HY_TRIAL_FORCES };

hy_status hy_direction_begin(hy_direction *d, hy_md *md, hy_error *err)
{
    *d = (hy_direction){md, .capacity = hy_correction_count(md->whole)};
    HY_TRY(HY_NEW(&d->corrections, d->capacity, err));
    for (int i = 0; i < d->capacity; i++)
        d->corrections[i] = (hy_bfgs_correction){.move = HY_CORRECTIONS + 2 * i,
                                                 .gradient_change = HY_CORRECTIONS + 2 * i + 1};
    hy_direction_restart(d, HY_TRIAL_FORCES);
    return HY_OK;
}

static hy_status dot(hy_direction *d, int first, int second, double *product, hy_error *err)
{
    hy_scalar_product result;

    HY_TRY(hy_multiply_vectors(d->md, first, second, &result, err));
    *product = result.product;
    return HY_OK;
}

bool hy_direction_is_steepest(const hy_direction *d)
{
    return d->turns == 0;
}

bool hy_direction_is_newtonian(const hy_direction *d)
{
    return d->turns > 0 && d->capacity > 0;
}

hy_status hy_direction_slope(hy_md *md, int forces, double *slope, double *longest, hy_error *err)
{
    hy_scalar_product result;

    HY_TRY(hy_multiply_vectors(md, forces, HY_DIRECTION, &result, err));
    *slope = -result.product;
    *longest = sqrt(result.largest_square);
    return HY_OK;
}

void hy_direction_restart(hy_direction *d, int forces)
{
    d->turns = 0;
    hy_combine_vectors(d->md, 0, HY_DIRECTION, 1, forces);
}

/* Polak and Ribiere, Rev. Fr. Inform. Rech. Oper. 3, 35; with a restart where their factor would be
 * negative. */
static hy_status conjugate(hy_direction *d, hy_error *err)
{
    double old_square, new_square, mixed;

    HY_TRY(dot(d, BEFORE, BEFORE, &old_square, err));
    HY_TRY(dot(d, AFTER, AFTER, &new_square, err));
    HY_TRY(dot(d, BEFORE, AFTER, &mixed, err));
    if (++d->turns == d->md->whole->protocol.minimiser.restart_interval ||
        !(new_square > mixed && old_square > 0))
        hy_direction_restart(d, AFTER);
    else
        hy_combine_vectors(d->md, (new_square - mixed) / old_square, HY_DIRECTION, 1, AFTER);
    return HY_OK;
}

/* The forces times the inverse Hessian of the corrections: Nocedal, Math. Comput. 35, 773. */
static hy_status apply_corrections(hy_direction *d, hy_error *err)
{
    const int oldest = HY_MAX(d->turns - d->capacity, 0);
    const hy_bfgs_correction *latest = &d->corrections[(d->turns - 1) % d->capacity];
    double product;

    hy_combine_vectors(d->md, 0, HY_DIRECTION, 1, AFTER);
    for (int t = d->turns - 1; t >= oldest; t--) {
        hy_bfgs_correction *c = &d->corrections[t % d->capacity];

        HY_TRY(dot(d, c->move, HY_DIRECTION, &product, err));
        c->weight = product / c->curvature;
        hy_combine_vectors(d->md, 1, HY_DIRECTION, -c->weight, c->gradient_change);
    }
    HY_TRY(dot(d, latest->gradient_change, latest->gradient_change, &product, err));
    hy_combine_vectors(d->md, latest->curvature / product, HY_DIRECTION, 0, AFTER);
    for (int t = oldest; t < d->turns; t++) {
        const hy_bfgs_correction *c = &d->corrections[t % d->capacity];

        HY_TRY(dot(d, c->gradient_change, HY_DIRECTION, &product, err));
        hy_combine_vectors(d->md, 1, HY_DIRECTION, c->weight - product / c->curvature, c->move);
    }
    return HY_OK;
}

hy_status hy_direction_turn(hy_direction *d, double step, hy_error *err)
{
    if (d->capacity == 0)
        return conjugate(d, err);

    hy_bfgs_correction *c = &d->corrections[d->turns++ % d->capacity];

    hy_combine_vectors(d->md, 0, c->move, step, HY_DIRECTION);
    hy_combine_vectors(d->md, 0, c->gradient_change, 1, BEFORE);
    hy_combine_vectors(d->md, 1, c->gradient_change, -1, AFTER);
    HY_TRY(dot(d, c->move, c->gradient_change, &c->curvature, err));
    if (c->curvature > 0)
        return apply_corrections(d, err);
    hy_direction_restart(d, AFTER);
    return HY_OK;
}
