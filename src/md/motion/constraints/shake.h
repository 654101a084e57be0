/* SHAKE (Ryckaert et al., J. Comput. Phys. 23, 327), and RATTLE for velocities. */
#ifndef HY_MD_SHAKE_H
#define HY_MD_SHAKE_H

#include "md/motion/constraints/lincs.h"

typedef struct hy_shake hy_shake;

typedef struct {
    const hy_constraint *constraints;
    int count;
    const float *inv_mass; /* [atoms] 1/u */
    double tolerance;      /* Relative, of a length. */
    hy_mem *progress;      /* An hy_progress, to which it reports a failure to converge. */
} hy_shake_settings;

/* `atoms` must outlive it. */
hy_status hy_shake_create(const hy_shake_settings *settings, hy_atoms *atoms, hy_shake **out,
                          hy_error *err);
void hy_shake_destroy(hy_shake *shake);

/* As hy_lincs_correct. The moves are lengths, also for a linear correction. */
void hy_shake_correct(hy_shake *shake, hy_stream *stream, hy_float4_buffer move, hy_correction how,
                      int offset);

#endif
