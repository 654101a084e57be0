/* NMR orientation restraints, without ensemble averaging. */
#ifndef HY_MD_ORIENTATION_H
#define HY_MD_ORIENTATION_H

#include "md/domain/history.h"
#include "system/system.h"

typedef struct hy_orientation hy_orientation;

/* The first option of this method that is not implemented, or NULL. */
const char *hy_orientation_unsupported(const hy_system *system);

/* Without restraints, *out is NULL, which the functions below accept. */
hy_status hy_orientation_create(const hy_system *system, hy_atoms *atoms, hy_orientation **out,
                                hy_error *err);
void hy_orientation_destroy(hy_orientation *orientation);

/* Reads x and the box; adds to the wide forces, the virial and the two HY_TERM_ORIENTATION sums. */
void hy_orientation_compute(hy_orientation *orientation, hy_stream *stream, hy_yield yield);

/* Five components for each restraint, in the frame of orire-fitgrp. */
hy_history *hy_orientation_history(hy_orientation *orientation);

#endif
