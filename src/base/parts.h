#ifndef HY_BASE_PARTS_H
#define HY_BASE_PARTS_H

#include <stdint.h>

/* Where one of so many even `parts` of `count` things starts. The next one's start is its end. */
static inline int hy_part_start(int count, int part, int parts)
{
    return (int)((int64_t)count * part / parts);
}

#endif
