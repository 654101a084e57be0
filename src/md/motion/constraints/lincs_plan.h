/* Constraints cut into the pieces of lincs_piece.h, in host memory. */
#ifndef HY_MD_LINCS_PLAN_H
#define HY_MD_LINCS_PLAN_H

#include "md/motion/constraints/lincs.h"
#include "md/motion/constraints/lincs_piece.h"

typedef struct {
    int terms;   /* The order; twice that if there are triangles. */
    int depth;   /* Zero if no piece has copies. */
    int largest; /* Constraints in a piece. */
    size_t piece_count, bond_count, coupling_count;
    hy_lincs_piece *pieces;
    hy_lincs_bond *bonds;
    hy_lincs_coupling *couplings;
} hy_lincs_plan;

/* A piece has `room` for that many constraints. Release on failure too. */
hy_status hy_lincs_plan_make(const hy_lincs_settings *settings, int atom_count, int room,
                             hy_lincs_plan *plan, hy_error *err);
void hy_lincs_plan_release(hy_lincs_plan *plan);

#endif
