/* Density maps in the MRC and CCP4 formats (.mrc, .map, .ccp4), as EMDB and ChimeraX write them. */
#ifndef HY_FORMATS_MRC_H
#define HY_FORMATS_MRC_H

#include "base/arena.h"
#include "system/hamiltonian.h"

#include <stdio.h>

/* Takes either byte order, any order of the axes, and modes 0, 1, 2, 6 and 12. The values are
 * allocated in the arena. On failure err names the file and the cause. */
hy_status hy_mrc_read(const char *path, hy_arena **arena, hy_map *map, hy_error *err);

/* The same from the start of a file that can seek. The message does not name it. */
hy_status hy_mrc_decode(FILE *file, hy_arena **arena, hy_map *map, hy_error *err);

#endif
