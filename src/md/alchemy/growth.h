/* Masses and constraint lengths that follow a lambda which moves. The integrator starts with those
 * of the input's first step, and each step rewrites its tables. */
#ifndef HY_MD_ALCHEMY_GROWTH_H
#define HY_MD_ALCHEMY_GROWTH_H

#include "md/alchemy/context.h"
#include "md/motion/integrate/mover.h"

typedef struct {
    const hy_alchemy_context *context;
    hy_coupling *coupling;
    hy_constraint_tables tables;
    hy_mem *first_bonds; /* A copy of tables.bonds. */
    hy_float2_buffer masses;
    hy_int_buffer changing;
    HY_BUFFER(hy_double2) drift_masses;
    hy_kernel *grow; /* NULL if nothing grows. */
} hy_growth;

/* Starts from zeros. Release after a failure too. */
hy_status hy_growth_init(hy_growth *g, const hy_alchemy_context *context, hy_coupling *coupling,
                         hy_mover *mover, hy_error *err);
void hy_growth_release(hy_growth *g);

void hy_growth_apply(hy_growth *g, hy_stream *stream, hy_alchemy_job job);

#endif
