/* dH/dlambda and the energies in other states: as dhdl.xvg, or as blocks of the energy file. */
#ifndef HY_MD_ALCHEMY_SERIES_H
#define HY_MD_ALCHEMY_SERIES_H

#include "md/domain/module.h"

extern const hy_module hy_dhdl_module;

#endif
