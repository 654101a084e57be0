/* A run's energies as one HTML page, which has no scripts and refers to nothing outside itself. */
#ifndef HY_REPORT_REPORT_H
#define HY_REPORT_REPORT_H

#include "formats/bytes.h"

/* Reports on the frames of an .edr file with times from `begin` to `end` (ps; they may be
 * infinite). `page` must be empty; release page->data with free(), even after a failure. */
hy_status hy_report(const char *edr_path, double begin, double end, hy_bytes *page, hy_error *err);

#endif
