/* A report on one run or a whole campaign, from the files that Halyard's or GROMACS's mdrun leaves.
 *
 * runs/ finds and reads each run, sets/ combines the runs that belong together, and both say what
 * they found as the sections of document.h. output/ writes those as a page or as a table. */
#ifndef HY_REPORT_REPORT_H
#define HY_REPORT_REPORT_H

#include "formats/bytes.h"

typedef struct hy_report hy_report;

typedef struct hy_report_request {
    const char *const *paths; /* Energy files, and folders to search for them. */
    int path_count;
    double begin, end; /* Only frames with these times count (ps; they may be infinite). */
} hy_report_request;

/* Fails if no run can be read. Trouble with only some runs is among the report's problems. */
hy_status hy_report_create(const hy_report_request *request, hy_report **out, hy_error *err);

/* Accepts NULL. */
void hy_report_free(hy_report *report);

typedef enum hy_report_format {
    HY_REPORT_HTML, /* One page, which has no scripts and refers to nothing outside itself. */
    HY_REPORT_CSV,
    HY_REPORT_BRIEF /* A few lines for a terminal, with no text from the files. */
} hy_report_format;

/* `out` must be empty; release out->data with free(), even after a failure. */
hy_status hy_report_write(const hy_report *report, hy_report_format format, hy_bytes *out,
                          hy_error *err);

#endif
