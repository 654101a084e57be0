/* How every Halyard function reports failure: a status, and a message for people. */
#ifndef HALYARD_ERROR_H
#define HALYARD_ERROR_H

#if defined(__GNUC__)
#define HY_API __attribute__((visibility("default")))
#else
#define HY_API
#endif

typedef enum hy_status {
    HY_OK = 0,
    HY_INVALID = 1,     /* A bad argument, or a malformed input. */
    HY_UNSUPPORTED = 2, /* A valid request that is not implemented, or is past a limit. */
    HY_NO_MEMORY = 3,   /* On the host or on the device. */
    HY_IO = 4,          /* A file could not be opened, read or written. */
    HY_DEVICE = 5,      /* A driver or a kernel compiler failed. */
    HY_UNSTABLE = 6     /* A simulation cannot go on: it blew up, or its box collapsed. */
} hy_status;

/* Filled in on failure only. Functions accept NULL in its place. */
typedef struct hy_error {
    hy_status status;
    char message[1020];
} hy_error;

#endif
