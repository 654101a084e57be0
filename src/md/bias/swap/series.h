/* The table of ion swapping, with GROMACS's columns and remarks. */
#ifndef HY_MD_SWAP_SERIES_H
#define HY_MD_SWAP_SERIES_H

#include "md/domain/series.h"

extern const hy_series hy_swap_series;

/* What it is made from: the sample of tables.h, or NULL if the row's step counted nothing. */
const float *hy_swap_sample(const void *module, const hy_row *row);

#endif
