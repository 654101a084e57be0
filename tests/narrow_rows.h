/* Turns a host's copy of the narrow force sums (md/domain/forces.h) between a device's layout and
 * the three rows that code on the host reads. */
#ifndef HY_TEST_NARROW_ROWS_H
#define HY_TEST_NARROW_ROWS_H

#include "md/domain/atoms.h"
#include "md/domain/forces.h"

#include <stdlib.h>
#include <string.h>

static inline void convert_narrow(const hy_atoms *atoms, int32_t *narrow, bool to_rows)
{
    const int slots = atoms->layout.slots;

    if (hy_device_describe(atoms->dev)->backend == HY_BACKEND_HOST)
        return;

    int64_t *xy = malloc(slots * sizeof *xy);

    memcpy(xy, narrow, slots * sizeof *xy);
    for (int slot = 0; slot < slots; slot++) {
        if (to_rows) {
            narrow[slot] = hy_split_xy(xy[slot]).x;
            narrow[slot + slots] = hy_split_xy(xy[slot]).y;
        } else {
            xy[slot] = hy_join_xy(narrow[slot], narrow[slot + slots]);
        }
    }
    if (!to_rows)
        memcpy(narrow, xy, slots * sizeof *xy);
    free(xy);
}

#endif
