/* The system's own BLAS, which takes the calls that a device should not or cannot. */
#ifndef HY_CBLAS_SYSTEM_BLAS_H
#define HY_CBLAS_SYSTEM_BLAS_H

#include <stdatomic.h>
#include <stdbool.h>

/* One routine of the system's BLAS, looked up on first use. Any thread may use it. */
typedef struct {
    const char *name;
    void *_Atomic address;
    atomic_bool looked_up;
} hy_system_routine;

/* The routine to pass a call to, or NULL if the call is for the device. `worth_copying` says that
 * the call has enough arithmetic to pay for copying its operands. A forked child passes on every
 * call, as drivers do not survive a fork. */
void *hy_system_blas_takes(hy_system_routine *routine, bool worth_copying);

#endif
