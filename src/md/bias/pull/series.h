/* pullx.xvg and pullf.xvg, with GROMACS's columns. */
#ifndef HY_MD_PULL_SERIES_H
#define HY_MD_PULL_SERIES_H

#include "md/bias/variables/sample.h"
#include "md/domain/series.h"

extern const hy_series hy_pull_position_series, hy_pull_force_series;

/* A sample of each coordinate, `age` steps into the latest batch. `module` is that of pulling. */
const hy_pull_sample *hy_pull_samples(const void *module, int age);

#endif
