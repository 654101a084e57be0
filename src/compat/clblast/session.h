/* One call of a CLBlast routine: a handle on the caller's queue, and the status that results. */
#ifndef HY_CLBLAST_SESSION_H
#define HY_CLBLAST_SESSION_H

#include "blas/handle.h"

#include <clblast_c.h>

typedef struct {
    hy_blas blas;
    cl_event *event;           /* The caller's; may be NULL. */
    CLBlastStatusCode refusal; /* Why the routine must not be called. */
    hy_status result;          /* Of the routine. */
    hy_error error;
    hy_scalar *scalars[2];
    int scalar_arrays;
} hy_clblast_session;

/* Checks the queue, the precision and then `refusal`, and says whether to call the routine. */
bool hy_clblast_begin(hy_clblast_session *session, const cl_command_queue *queue, cl_event *event,
                      hy_precision precision, CLBlastStatusCode refusal);
/* Follows every begin. On success, sets the event. */
CLBlastStatusCode hy_clblast_end(hy_clblast_session *session);

/* Element i of an array of the precision's own type. */
hy_scalar hy_clblast_scalar(hy_precision precision, const void *array, size_t i);
/* The whole array, until the session ends. NULL if it is NULL, or on failure. */
const hy_scalar *hy_clblast_scalars(hy_clblast_session *session, hy_precision precision,
                                    const void *array, size_t count);

#endif
