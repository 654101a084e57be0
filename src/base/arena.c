#include "base/arena.h"

#include "base/alloc.h"

struct hy_arena {
    hy_arena *older;
    void *memory;
};

void *hy_arena_allocate(hy_arena **arena, size_t count, size_t size, hy_error *err)
{
    hy_arena *link;

    if (HY_NEW(&link, 1, err) != HY_OK)
        return NULL;
    link->older = *arena;
    link->memory = hy_allocate(count, size, err);
    *arena = link;
    return link->memory;
}

void hy_arena_free(hy_arena *arena)
{
    while (arena) {
        hy_arena *older = arena->older;

        free(arena->memory);
        free(arena);
        arena = older;
    }
}
