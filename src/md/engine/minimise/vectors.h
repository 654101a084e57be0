/* A minimiser's vectors, by their numbers in tasks.h. They stay on the devices, and only their
 * scalar products come to the host. */
#ifndef HY_MD_MINIMISE_VECTORS_H
#define HY_MD_MINIMISE_VECTORS_H

#include "md/domain/atoms.h"
#include "md/engine/tasks.h"

/* Of a domain's own atoms. */
typedef struct {
    int count;
    hy_float4_buffer *all; /* From HY_TRIAL_FORCES on. */
    hy_kernel *combine, *multiply;
    HY_BUFFER(hy_double2) partial;
    hy_double2 *fetched; /* Pinned. */
} hy_minimiser_vectors;

/* How many steps L-BFGS remembers; zero for other minimisers. */
static inline int hy_correction_count(const hy_system *system)
{
    return system->protocol.integrator == HY_INTEGRATOR_LBFGS
               ? system->protocol.minimiser.corrections
               : 0;
}

/* It starts from zeros. Release it after a failure too. */
hy_status hy_minimiser_vectors_init(hy_minimiser_vectors *vectors, const hy_system *system,
                                    const hy_atoms *atoms, hy_error *err);
void hy_minimiser_vectors_release(hy_minimiser_vectors *vectors, hy_device *dev);

/* to = keep to + scale from */
void hy_combine_vectors(hy_md *md, double keep, int to, double scale, int from);

/* Over the axes that are not frozen. */
typedef struct {
    double product, largest_square; /* The latter is among the second's vectors. */
} hy_scalar_product;

hy_status hy_multiply_vectors(hy_md *md, int first, int second, hy_scalar_product *result,
                              hy_error *err);

hy_task_fn hy_task_combine, hy_task_multiply;

#endif
