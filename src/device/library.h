/* Shared libraries opened at run time. */
#ifndef HY_DEVICE_LIBRARY_H
#define HY_DEVICE_LIBRARY_H

#include "base/error.h"

#include <stddef.h>

/* A function, and where its address goes in a struct of function pointers. */
typedef struct {
    const char *name;
    size_t offset;
} hy_symbol;

/* Fills in `table`. The library is never closed: drivers keep threads and exit handlers running.
 * Returns its handle, or NULL with err set. */
void *hy_library_load(const char *file, const hy_symbol *symbols, size_t count, void *table,
                      hy_error *err);

#endif
