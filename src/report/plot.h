/* Draws one term against time, as SVG. No text from the file goes into it. */
#ifndef HY_REPORT_PLOT_H
#define HY_REPORT_PLOT_H

#include "report/summary.h"

#include <stdio.h>

/* The unit in which a summary's times read best. */
typedef struct hy_time_unit {
    const char *name;
    double size; /* In the file's own unit. */
} hy_time_unit;

hy_time_unit hy_plot_time_unit(const hy_summary *summary);

/* The term must have at least one finite value. Its guide line is the fitted one if `show_fit`, and
 * otherwise the mean. The page styles the classes grid, band, line and guide. */
void hy_plot(FILE *page, const hy_summary *summary, int term, bool show_fit);

#endif
