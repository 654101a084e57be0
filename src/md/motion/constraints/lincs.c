#include "md/motion/constraints/lincs.h"

#include "base/alloc.h"
#include "md/motion/constraints/lincs_plan.h"

#include <stdio.h>

HY_SOURCE(lincs);

enum { MAX_ORDER = 1000, MAX_ITERATIONS = 1000, SUBGROUP = 32 };

struct hy_lincs {
    hy_atoms *atoms;
    int count, order, terms, iterations, depth;
    float warning_cosine;
    hy_mem *progress;
    hy_grid grid;
    hy_kernel *solve;
    HY_BUFFER(hy_lincs_piece) pieces;
    HY_BUFFER(hy_lincs_bond) bonds;
    HY_BUFFER(hy_lincs_coupling) couplings;
    hy_float2_buffer state; /* [2][count], read and written in turn. */
};

static int room_in_piece(const hy_device *dev)
{
    int bonds = HY_PIECE_BONDS;

    while (bonds > HY_LEAST_PIECE_BONDS &&
           (size_t)HY_PIECE_BYTES(bonds) > hy_device_describe(dev)->local_bytes)
        bonds /= 2;
    return bonds;
}

static hy_status upload(hy_lincs *lincs, const hy_lincs_plan *plan, hy_error *err)
{
    hy_device *dev = lincs->atoms->dev;
    char defines[32];

    snprintf(defines, sizeof defines, "PIECE_BONDS=%d", room_in_piece(dev));
    lincs->terms = plan->terms;
    lincs->depth = plan->depth;
    lincs->grid = (hy_grid){.groups = {plan->piece_count},
                            .group_size = {HY_ROUND_UP(plan->largest, SUBGROUP)},
                            .may_shrink = true};
    HY_TRY(HY_ALLOC_FROM(dev, &lincs->pieces, plan->pieces, plan->piece_count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &lincs->bonds, plan->bonds, plan->bond_count, err));
    HY_TRY(HY_ALLOC_FROM(dev, &lincs->couplings, plan->couplings, plan->coupling_count, err));
    HY_TRY(HY_ALLOC(dev, &lincs->state, plan->depth > 0 ? (size_t)2 * lincs->count : 0, err));
    return hy_kernel_get(dev, &hy_source_lincs, "hy_lincs_solve", defines, &lincs->solve, err);
}

hy_status hy_lincs_create(const hy_lincs_settings *settings, hy_atoms *atoms, hy_lincs **out,
                          hy_error *err)
{
    hy_lincs_plan plan;

    *out = NULL;
    if (settings->order < 0 || settings->order > MAX_ORDER || settings->iterations < 0 ||
        settings->iterations > MAX_ITERATIONS)
        return hy_fail(err, HY_UNSUPPORTED, "lincs-order must be 0 to %d, and lincs-iter 0 to %d",
                       MAX_ORDER, MAX_ITERATIONS);
    HY_TRY(HY_NEW(out, 1, err));
    **out = (hy_lincs){.atoms = atoms,
                       .count = settings->count,
                       .order = settings->order,
                       .iterations = settings->iterations,
                       .warning_cosine = settings->warning_cosine,
                       .progress = settings->progress};

    hy_status status =
        hy_lincs_plan_make(settings, atoms->layout.atoms, room_in_piece(atoms->dev), &plan, err);
    if (status == HY_OK)
        status = upload(*out, &plan, err);
    hy_lincs_plan_release(&plan);
    if (status != HY_OK) {
        hy_lincs_destroy(*out);
        *out = NULL;
    }
    return status;
}

hy_constraint_tables hy_lincs_tables(const hy_lincs *lincs)
{
    return (hy_constraint_tables){.piece_count = (int)HY_LENGTH(&lincs->pieces),
                                  .pieces = lincs->pieces.mem,
                                  .bonds = lincs->bonds.mem,
                                  .couplings = lincs->couplings.mem};
}

void hy_lincs_destroy(hy_lincs *lincs)
{
    if (!lincs)
        return;
    HY_FREE(&lincs->pieces);
    HY_FREE(&lincs->bonds);
    HY_FREE(&lincs->couplings);
    HY_FREE(&lincs->state);
    free(lincs);
}

/* Where pieces have copies, the last phase has a launch to itself: it changes the moves that the
 * others read. */
static void solve(hy_lincs *lincs, hy_stream *stream, hy_float4_buffer move, hy_lincs_job job)
{
    const hy_atoms *atoms = lincs->atoms;
    const int last = hy_lincs_last_phase(lincs->terms, job.iterations);
    const float virial_factor = job.virial_factor;

    job.order = lincs->order;
    job.terms = lincs->terms;
    for (job.first_phase = 0; job.first_phase <= last; job.first_phase = job.end_phase) {
        const bool ends = lincs->depth == 0 || job.first_phase == last;

        job.end_phase = ends ? last + 1 : HY_MIN(job.first_phase + lincs->depth, last);
        job.virial_factor = ends ? virial_factor : 0;
        job.read_state = job.write_state;
        job.write_state = lincs->count - job.read_state;
        HY_LAUNCH(stream, lincs->solve, lincs->grid, HY_VAL(job), HY_BUF(lincs->pieces),
                  HY_BUF(lincs->bonds), HY_BUF(lincs->couplings), HY_BUF(atoms->box),
                  HY_BUF(atoms->x), HY_BUF(lincs->state), HY_BUF(move), HY_BUF(atoms->v),
                  HY_BUF(atoms->sums), HY_MEM(lincs->progress));
    }
}

void hy_lincs_correct(hy_lincs *lincs, hy_stream *stream, hy_float4_buffer move, hy_correction how,
                      int offset)
{
    solve(lincs, stream, move,
          (hy_lincs_job){.iterations = how.linear ? 0 : lincs->iterations,
                         .linear = how.linear,
                         .inv_dt = how.inv_dt,
                         .virial_factor = how.virial_factor,
                         .offset = offset,
                         .warning_cosine = how.inv_dt > 0 ? lincs->warning_cosine : 0});
}
