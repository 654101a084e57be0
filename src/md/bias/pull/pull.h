/* Potentials and constraints on distances, directions and angles between the centres of mass of
 * groups. */
#ifndef HY_MD_PULL_H
#define HY_MD_PULL_H

#include "md/domain/module.h"

extern const hy_module hy_pull_module;

#endif
