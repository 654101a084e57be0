/* The table of essential dynamics, with GROMACS's columns. */
#ifndef HY_MD_ESSENTIAL_SERIES_H
#define HY_MD_ESSENTIAL_SERIES_H

#include "md/domain/series.h"

extern const hy_series hy_essential_series;

/* What it is made from: the sample of tables.h. */
const float *hy_essential_sample(const void *module, const hy_row *row);

#endif
