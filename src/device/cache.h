/* The disk cache of compiled kernels: one file for each key, in HALYARD_CACHE_DIR, else in
 * $XDG_CACHE_HOME/halyard, else in ~/.cache/halyard. Processes may share it. It only ever saves
 * time, so a failure to read or write it is a miss, not an error. Each write ends by
 * removing the entries that have gone unused longest, if the cache has outgrown its limits. */
#ifndef HY_DEVICE_CACHE_H
#define HY_DEVICE_CACHE_H

#include <stdbool.h>
#include <stddef.h>

enum {
    HY_CACHE_MEGABYTES = 256, /* Unless HALYARD_CACHE_MEGABYTES says otherwise. */
    HY_CACHE_ENTRIES = 4000   /* Quotas count files too. */
};

typedef struct {
    void *data; /* To free(). */
    size_t bytes;
} hy_blob;

typedef struct {
    char hex[65];
} hy_cache_key;

/* A hash of strings; the list ends with NULL. */
hy_cache_key hy_cache_key_of(const char *const parts[]);

/* False if the entry is missing or damaged. */
bool hy_cache_read(const hy_cache_key *key, hy_blob *blob);
void hy_cache_write(const hy_cache_key *key, hy_blob blob);

#endif
