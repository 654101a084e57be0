/* Keeping other runs from a file where the file system's own locks do not.
 *
 * A lease is a file beside it, NAME.lock, that names its owner. The owner rewrites that every few
 * seconds, and removes it at the end. One left by a killed run is taken over.
 */
#ifndef HY_RUN_LEASE_H
#define HY_RUN_LEASE_H

#include "base/error.h"

#include <stdbool.h>

/* Those of one run. NULL is none. */
typedef struct hy_leases hy_leases;

/* Whether the file lies on a mount whose locks other machines do not see, given a file like
 * /proc/self/mountinfo. */
bool hy_locks_are_local(int descriptor, const char *mounts);

/* Does nothing if the run has that lease already. It may take a minute to tell that the owner of an
 * existing one, on another machine, is gone. */
hy_status hy_lease_take(hy_leases **leases, const char *path, hy_error *err);
/* Fails if another run has taken one over, as it may while this one is suspended. */
hy_status hy_leases_check(const hy_leases *leases, hy_error *err);
void hy_leases_release(hy_leases *leases);

/* Locks the file until the descriptor is closed, against Halyard and GROMACS alike. Where the file
 * system cannot do that for all machines, it adds a lease to `leases`. */
hy_status hy_lock_file(int descriptor, const char *path, hy_leases **leases, hy_error *err);

#endif
