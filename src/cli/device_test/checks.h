/* The checks of `halyard devices --test`. */
#ifndef HY_CLI_CHECKS_H
#define HY_CLI_CHECKS_H

#include "device/device.h"

/* What a check that passes has measured. */
typedef struct {
    char text[160];
} hy_finding;

typedef hy_status hy_device_check(hy_stream *stream, hy_finding *finding, hy_error *err);

hy_device_check hy_check_arithmetic, hy_check_groups;                /* dialect.c */
hy_device_check hy_check_blas;                                       /* blas.c */
hy_device_check hy_check_forces, hy_check_steps, hy_check_wide_mesh; /* dynamics.c */

/* device_test.c: runs them all, and prints a report. Returns the exit status. */
int hy_test_device(const char *spec);

#endif
