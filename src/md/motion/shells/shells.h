/* Shell particles: charges without mass, on springs. Before the forces of each step count, the
 * shells are moved to where their own forces vanish. */
#ifndef HY_MD_SHELLS_H
#define HY_MD_SHELLS_H

#include "md/domain/module.h"

extern const hy_module hy_shells_module;

#endif
