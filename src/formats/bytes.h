/* A growing run of bytes, which encoders append to and whole files are read into. */
#ifndef HY_FORMATS_BYTES_H
#define HY_FORMATS_BYTES_H

#include "base/error.h"

#include <stddef.h>
#include <stdio.h>

/* Start from {0}. Set size to 0 to use it again. Release data with free(). */
typedef struct hy_bytes {
    unsigned char *data;
    size_t size, capacity;
} hy_bytes;

/* Makes room for that many more bytes. */
hy_status hy_bytes_reserve(hy_bytes *bytes, size_t more, hy_error *err);

/* Appends what the file has next: at least as much again as `bytes` holds, or up to its end. */
hy_status hy_bytes_read_more(hy_bytes *bytes, FILE *file, hy_error *err);

/* Bytes near the start by which a kind of file is known. */
typedef struct hy_signature {
    const char *kind; /* "run input (.tpr)" */
    size_t offset, size;
    const char *bytes;
} hy_signature;

/* Fails for an empty file, or one of another kind. One that ends before it can tell passes. */
hy_status hy_check_signature(const hy_signature *signature, const void *data, size_t size,
                             hy_error *err);

/* Reads a whole file into empty bytes, but gives up at once on one of another kind. The message
 * does not name the file. */
hy_status hy_read_file(const char *path, const hy_signature *signature, hy_bytes *bytes,
                       hy_error *err);

#endif
