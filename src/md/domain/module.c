#include "md/domain/module.h"

#include <string.h>

hy_edr_block *hy_more_energy_blocks(hy_energy_blocks *frame, int count, hy_error *err)
{
    hy_edr_block *all = hy_arena_allocate(&frame->arena, frame->count + count, sizeof *all, err);

    if (!all)
        return NULL;
    if (frame->count > 0)
        memcpy(all, frame->blocks, frame->count * sizeof *all);
    frame->blocks = all;
    frame->count += count;
    return all + frame->count - count;
}
