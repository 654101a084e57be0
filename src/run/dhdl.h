/* dhdl.xvg, with GROMACS's header and columns, by which gmx bar and alchemlyb know the states. */
#ifndef HY_RUN_DHDL_H
#define HY_RUN_DHDL_H

#include "run/run.h"

/* Whether dynamics or a rerun of this input has the table. */
bool hy_dhdl_is_wanted(const hy_mdp *mdp);

/* A failed write shows when the file is flushed. */
void hy_dhdl_begin(hy_run *run);
/* Adds a row, if the table is open, for the energies in run->terms. */
void hy_dhdl_add(hy_run *run, double time);

#endif
