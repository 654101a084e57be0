/* Shows a run's messages and progress on the standard error. */
#ifndef HY_CLI_CONSOLE_H
#define HY_CLI_CONSOLE_H

#include "run/options.h"

typedef struct {
    const hy_run_options *options;
    hy_importance least; /* Less important messages are dropped. */
    bool live;           /* Progress is one line, which is rewritten. */
    bool line_is_open;
    double interval;                        /* Seconds between two reports of progress. */
    double next_report[HY_MAX_SIMULATIONS]; /* By hy_seconds; 0 before the first step. */
} hy_console;

/* `options` must be complete but for its listener, which this sets. */
void hy_console_attach(hy_console *console, hy_run_options *options, bool verbose, bool quiet);
/* Removes the live line. */
void hy_console_clear(hy_console *console);

#endif
