/* dhdl.xvg, with GROMACS's header and columns, by which gmx bar and alchemlyb know the states. */
#ifndef HY_RUN_DHDL_H
#define HY_RUN_DHDL_H

#include "run/run.h"

/* Whether dynamics or a rerun of this input has the table. */
bool hy_dhdl_is_wanted(const hy_system *system);

/* The table's columns after the time: their count, and a line "@ s0 legend ..." for each. */
int hy_dhdl_width(const hy_system *system);
void hy_dhdl_put_legends(FILE *to, const hy_system *system);

/* A failed write shows when the file is flushed. */
void hy_dhdl_begin(hy_run *run);
/* Adds the energies in run->terms: as a row, or else to the samples of dhdl_blocks.h. */
hy_status hy_dhdl_add(hy_run *run, double time, hy_error *err);

#endif
