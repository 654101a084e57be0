/* An applied electric field: constant, oscillating or pulsed. */
#ifndef HY_MD_FIELD_H
#define HY_MD_FIELD_H

#include "md/domain/module.h"
#include "md/forces/field/wave.h"

extern const hy_module hy_field_module;

hy_wave hy_wave_of(hy_electric_field in);

#endif
