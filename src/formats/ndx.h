/* Reads groups of atoms from a GROMACS index file (.ndx). */
#ifndef HY_FORMATS_NDX_H
#define HY_FORMATS_NDX_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

/* Marks the atoms of the first group of that name, in any case, in `selected`, which has
 * `atom_count` elements. Sets *found if there is such a group. */
hy_status hy_ndx_select(const unsigned char *data, size_t size, const char *name, int atom_count,
                        bool *selected, bool *found, hy_error *err);

#endif
