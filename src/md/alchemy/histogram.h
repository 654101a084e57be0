/* With dh-hist-size, the energy file has histograms in the place of free-energy samples. */
#ifndef HY_MD_ALCHEMY_HISTOGRAM_H
#define HY_MD_ALCHEMY_HISTOGRAM_H

#include "md/domain/module.h"

enum { HY_MOST_HISTOGRAM_BINS = 1000000 };

bool hy_wants_histograms(const hy_fep_options *fep);

/* Replaces a block of HY_EDR_LAMBDA_SAMPLES. Its arrays are then of the frame's arena. */
hy_status hy_make_histogram(const hy_fep_options *fep, hy_energy_blocks *frame, hy_edr_block *block,
                            hy_error *err);

#endif
