/* How much of the machine's processors a container or a service manager lets this process use. */
#ifndef HY_BASE_CORES_H
#define HY_BASE_CORES_H

/* The tightest CPU quota of the process's control group and of those above it, in cores, rounded
 * up; INT_MAX if there is none. `process` is a folder like /proc/self. */
int hy_core_quota(const char *process);

/* The threads for one of `teams` that share the quota: OMP_NUM_THREADS if that is set, and
 * otherwise `cores`, or the team's part of the quota if that is less. At least 1. */
int hy_default_threads(int cores, int teams);

#endif
