#ifndef HY_MD_ALCHEMY_UNSUPPORTED_H
#define HY_MD_ALCHEMY_UNSUPPORTED_H

#include "system/system.h"

/* The first thing that the input asks of free energy and that is not implemented, or NULL. */
const char *hy_alchemy_unsupported(const hy_system *system);

#endif
