/* dH/dlambda and the energies in other states: as dhdl.xvg, with GROMACS's header and columns, by
 * which gmx bar and alchemlyb know the states; or with separate-dhdl-file = no, in the energy file.
 */
#ifndef HY_MD_ALCHEMY_SERIES_H
#define HY_MD_ALCHEMY_SERIES_H

#include "md/domain/module.h"

extern const hy_series hy_dhdl_series, hy_dhdl_block_series;

/* The blocks of the second. */
hy_status hy_add_lambda_blocks(const hy_system *system, hy_energy_blocks *frame, hy_error *err);

#endif
