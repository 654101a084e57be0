/* Checked host allocation. Release everything here with free(). */
#ifndef HY_BASE_ALLOC_H
#define HY_BASE_ALLOC_H

#include "base/error.h"

#include <stddef.h>
#include <stdlib.h>

enum { HY_CACHE_LINE = 64 }; /* Bytes. */

#define HY_COUNT(array) (sizeof(array) / sizeof *(array))
#define HY_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HY_MAX(a, b) ((a) > (b) ? (a) : (b))
#define HY_CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define HY_ROUND_UP(a, b) (HY_CEIL_DIV(a, b) * (b))

/* Zeroed and aligned to 64 bytes. A count of zero succeeds. NULL on failure, with err set. */
void *hy_allocate(size_t count, size_t size, hy_error *err);

/* HY_TRY(HY_NEW(&array, count, err)): the element size comes from the type. */
#define HY_NEW(pointer, count, err)                                                                \
    ((*(pointer) = hy_allocate(count, sizeof **(pointer), err)) ? HY_OK : HY_NO_MEMORY)

#endif
