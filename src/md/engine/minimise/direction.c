#include "md/engine/minimise/direction.h"

#include "base/alloc.h"

#include <math.h>

HY_SOURCE(per_atom);
HY_SOURCE(products);

enum { GROUP = 128, MOST_PARTS = 2048, MOST_CORRECTIONS = 1000 };

/* What L-BFGS remembers of a step. */
typedef struct {
    hy_float4_buffer move, gradient_change;
    double curvature; /* Their scalar product. */
    double weight;    /* Working space. */
} correction;

struct hy_direction {
    const hy_system *system;
    hy_coupling *coupling;
    hy_stream *stream;
    hy_kernel *combine, *multiply;
    int parts;
    HY_BUFFER(hy_double2) partial;
    hy_double2 *fetched; /* Pinned. */

    hy_float4_buffer vector;
    int turns; /* Since the restart. */
    int capacity;
    correction *corrections; /* Turn t has the element t % capacity. */
};

static hy_status set_up(hy_direction *d, hy_error *err)
{
    const hy_atoms *a = d->coupling->atoms;

    d->parts = HY_MIN(HY_CEIL_DIV(a->layout.atoms, 16), MOST_PARTS);
    if (d->system->protocol.integrator == HY_INTEGRATOR_LBFGS) {
        if (d->system->protocol.minimiser.corrections < 1 ||
            d->system->protocol.minimiser.corrections > MOST_CORRECTIONS)
            return hy_fail(err, HY_UNSUPPORTED, "nbfgscorr must be 1 to %d", MOST_CORRECTIONS);
        HY_TRY(HY_NEW(&d->corrections, d->system->protocol.minimiser.corrections, err));
        d->capacity = d->system->protocol.minimiser.corrections;
    }
    for (correction *c = d->corrections; d->capacity > 0 && c < d->corrections + d->capacity; c++) {
        HY_TRY(HY_ALLOC(a->dev, &c->move, a->layout.atoms, err));
        HY_TRY(HY_ALLOC(a->dev, &c->gradient_change, a->layout.atoms, err));
    }
    HY_TRY(HY_ALLOC(a->dev, &d->vector, a->layout.atoms, err));
    HY_TRY(HY_ALLOC(a->dev, &d->partial, d->parts, err));
    HY_TRY(HY_NEW_PINNED(a->dev, &d->fetched, d->parts, err));
    HY_TRY(hy_kernel_get(a->dev, &hy_source_per_atom, "hy_combine", NULL, &d->combine, err));
    return hy_kernel_get(a->dev, &hy_source_products, "hy_multiply_vectors", NULL, &d->multiply,
                         err);
}

hy_status hy_direction_create(const hy_system *system, hy_coupling *coupling, hy_stream *stream,
                              hy_direction **out, hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    **out = (hy_direction){.system = system, .coupling = coupling, .stream = stream};

    const hy_status status = set_up(*out, err);

    if (status != HY_OK) {
        hy_direction_destroy(*out);
        *out = NULL;
    }
    return status;
}

void hy_direction_destroy(hy_direction *d)
{
    if (!d)
        return;
    for (int i = 0; i < d->capacity; i++) {
        HY_FREE(&d->corrections[i].move);
        HY_FREE(&d->corrections[i].gradient_change);
    }
    HY_FREE(&d->vector);
    HY_FREE(&d->partial);
    hy_pinned_free(d->coupling->atoms->dev, d->fetched);
    free(d->corrections);
    free(d);
}

/* to = keep to + scale from */
static void combine(hy_direction *d, double keep, hy_float4_buffer to, double scale,
                    hy_float4_buffer from)
{
    const hy_atoms *a = d->coupling->atoms;

    HY_LAUNCH(d->stream, d->combine, hy_grid_for(a->dev, a->layout.atoms, GROUP),
              HY_INT(a->layout.atoms), HY_FLOAT((float)keep), HY_BUF(to), HY_FLOAT((float)scale),
              HY_BUF(from));
}

static hy_status dot(hy_direction *d, hy_float4_buffer p, hy_float4_buffer q, double *product,
                     hy_error *err)
{
    const hy_atoms *a = d->coupling->atoms;

    HY_LAUNCH(d->stream, d->multiply, hy_grid_for(a->dev, d->parts, GROUP), HY_INT(a->layout.atoms),
              HY_INT(d->parts), HY_BUF(d->coupling->groups), HY_BUF(p), HY_BUF(q),
              HY_BUF(d->partial));
    HY_DOWNLOAD_ASYNC(d->stream, &d->partial, 0, d->fetched, d->parts);
    HY_TRY(hy_stream_wait(d->stream, err));
    *product = 0;
    for (int part = 0; part < d->parts; part++)
        *product += d->fetched[part].x;
    return HY_OK;
}

hy_float4_buffer hy_direction_vector(const hy_direction *d)
{
    return d->vector;
}

bool hy_direction_is_steepest(const hy_direction *d)
{
    return d->turns == 0;
}

bool hy_direction_is_newtonian(const hy_direction *d)
{
    return d->turns > 0 && d->capacity > 0;
}

hy_status hy_direction_slope(hy_direction *d, hy_float4_buffer forces, double *slope,
                             double *longest, hy_error *err)
{
    double square = 0;

    HY_TRY(dot(d, forces, d->vector, slope, err));
    for (int part = 0; part < d->parts; part++)
        square = fmax(square, d->fetched[part].y);
    *slope = -*slope;
    *longest = sqrt(square);
    return HY_OK;
}

void hy_direction_restart(hy_direction *d, hy_float4_buffer forces)
{
    d->turns = 0;
    combine(d, 0, d->vector, 1, forces);
}

/* Polak and Ribiere, Rev. Fr. Inform. Rech. Oper. 3, 35; with a restart where their factor would be
 * negative. */
static hy_status conjugate(hy_direction *d, hy_float4_buffer before, hy_float4_buffer after,
                           hy_error *err)
{
    double old_square, new_square, mixed;

    HY_TRY(dot(d, before, before, &old_square, err));
    HY_TRY(dot(d, after, after, &new_square, err));
    HY_TRY(dot(d, before, after, &mixed, err));
    if (++d->turns == d->system->protocol.minimiser.restart_interval ||
        !(new_square > mixed && old_square > 0))
        hy_direction_restart(d, after);
    else
        combine(d, (new_square - mixed) / old_square, d->vector, 1, after);
    return HY_OK;
}

/* The forces times the inverse Hessian of the corrections: Nocedal, Math. Comput. 35, 773. */
static hy_status apply_corrections(hy_direction *d, hy_float4_buffer forces, hy_error *err)
{
    const int oldest = HY_MAX(d->turns - d->capacity, 0);
    const correction *latest = &d->corrections[(d->turns - 1) % d->capacity];
    double product;

    combine(d, 0, d->vector, 1, forces);
    for (int t = d->turns - 1; t >= oldest; t--) {
        correction *c = &d->corrections[t % d->capacity];

        HY_TRY(dot(d, c->move, d->vector, &product, err));
        c->weight = product / c->curvature;
        combine(d, 1, d->vector, -c->weight, c->gradient_change);
    }
    HY_TRY(dot(d, latest->gradient_change, latest->gradient_change, &product, err));
    combine(d, latest->curvature / product, d->vector, 0, forces);
    for (int t = oldest; t < d->turns; t++) {
        const correction *c = &d->corrections[t % d->capacity];

        HY_TRY(dot(d, c->gradient_change, d->vector, &product, err));
        combine(d, 1, d->vector, c->weight - product / c->curvature, c->move);
    }
    return HY_OK;
}

hy_status hy_direction_turn(hy_direction *d, double step, hy_float4_buffer before,
                            hy_float4_buffer after, hy_error *err)
{
    if (d->capacity == 0)
        return conjugate(d, before, after, err);

    correction *c = &d->corrections[d->turns++ % d->capacity];

    combine(d, 0, c->move, step, d->vector);
    combine(d, 0, c->gradient_change, 1, before);
    combine(d, 1, c->gradient_change, -1, after);
    HY_TRY(dot(d, c->move, c->gradient_change, &c->curvature, err));
    if (c->curvature > 0)
        return apply_corrections(d, after, err);
    hy_direction_restart(d, after);
    return HY_OK;
}
