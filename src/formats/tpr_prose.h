/* A run's settings in the sentences of a paper's methods section. */
#ifndef HY_FORMATS_TPR_PROSE_H
#define HY_FORMATS_TPR_PROSE_H

#include "formats/encoder.h"
#include "formats/tpr.h"

/* Leaves out what differs among the runs of one campaign: the system, the length, the temperature,
 * the lambda state and the umbrellas' centres. Each sentence has a space before it. */
void hy_tpr_put_prose(hy_encoder *out, const hy_tpr *tpr);

#endif
