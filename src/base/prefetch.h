/* Asks early for memory that another core has used. A CPU takes scattered stores one at a time, at
 * some 100 ns for each line that it does not own, but many of these requests at once. */
#ifndef HY_BASE_PREFETCH_H
#define HY_BASE_PREFETCH_H

#include "base/alloc.h"

static inline void hy_prefetch_to_read(const void *start, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += HY_CACHE_LINE)
        __builtin_prefetch((const char *)start + at, 0, 2);
}

static inline void hy_prefetch_to_write(const void *start, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += HY_CACHE_LINE)
        __builtin_prefetch((const char *)start + at, 1);
}

#endif
