/* The molecules of a system that is being divided, for the files of this folder. */
#ifndef HY_MD_DIVISION_MOLECULES_H
#define HY_MD_DIVISION_MOLECULES_H

#include "md/engine/domains/division.h"

typedef struct {
    int block;
    const hy_molecule_type *type;
    int first_atom;
} hy_molecule;

/* `number` may have HY_NAMED. */
hy_molecule hy_find_molecule(const hy_divider *divider, int number);

static inline hy_vec3 hy_position(float (*x)[3], int atom)
{
    return hy_v3(x[atom][0], x[atom][1], x[atom][2]);
}

#endif
