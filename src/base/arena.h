/* Many allocations that are released together: all the parts of one decoded file. */
#ifndef HY_BASE_ARENA_H
#define HY_BASE_ARENA_H

#include "base/error.h"

#include <stddef.h>

/* An empty arena is a NULL pointer. */
typedef struct hy_arena hy_arena;

/* As hy_allocate. */
void *hy_arena_allocate(hy_arena **arena, size_t count, size_t size, hy_error *err);
void hy_arena_free(hy_arena *arena);

#endif
