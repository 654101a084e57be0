#include "base/alloc.h"

#include <stdint.h>
#include <string.h>

void *hy_allocate(size_t count, size_t size, hy_error *err)
{
    void *memory = NULL;

    if ((size > 0 && count > PTRDIFF_MAX / size) ||
        posix_memalign(&memory, HY_CACHE_LINE, HY_MAX(count * size, 1)) != 0) {
        hy_error_set(err, HY_NO_MEMORY, "out of host memory: %.0f MB needed",
                     1e-6 * (double)count * (double)size);
        return NULL;
    }
    return memset(memory, 0, count * size);
}
