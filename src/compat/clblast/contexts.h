/* The devices behind callers' contexts. CLBlast has no handles, so these are the process's. */
#ifndef HY_CLBLAST_CONTEXTS_H
#define HY_CLBLAST_CONTEXTS_H

#include "blas/handle.h"

#include <CL/cl.h>

/* Any thread may call these. Each device that is acquired must be released. */
hy_status hy_contexts_acquire(cl_context context, cl_device_id device, hy_blas_device **out,
                              hy_error *err);
void hy_contexts_release(hy_blas_device *device);
/* Forgets every context that no call is using. */
void hy_contexts_clear(void);

#endif
