/* Constraints as the SHAKE kernel reads them. A work-group solves a piece, which is one or more
 * whole networks. Constraints of one colour share no atom, so they can be corrected at once. */
#ifndef HY_MD_SHAKE_PIECE_H
#define HY_MD_SHAKE_PIECE_H

#include "md/domain/vec3.h"

typedef struct {
    int32_t i, j;
    float length, growth; /* As in hy_constraint. */
    float inv_mass_i, inv_mass_j;
    int32_t colour;
    int32_t network; /* One of its atoms. */
    int32_t index;   /* In the input. */
} hy_shake_bond;

typedef struct {
    int32_t first, end; /* Its bonds. */
    int32_t colours;
} hy_shake_piece;

#endif
