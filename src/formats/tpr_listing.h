/* All run parameters as text, with the names, order and layout of "Input Parameters" in the log of
 * GROMACS 2026, which other programs parse. */
#ifndef HY_FORMATS_TPR_LISTING_H
#define HY_FORMATS_TPR_LISTING_H

#include "formats/bytes.h"
#include "formats/tpr.h"

/* Appends whole lines to `out`. A method in hy_mdp.other_methods shows as on, without its settings.
 */
hy_status hy_tpr_list_parameters(const hy_tpr *tpr, hy_bytes *out, hy_error *err);

#endif
