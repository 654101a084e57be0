/* Which runs are the windows of one free-energy calculation, and what the two kinds have in common.
 */
#ifndef HY_REPORT_SETS_WINDOWS_H
#define HY_REPORT_SETS_WINDOWS_H

#include "report/campaign.h"

enum { HY_MOST_WINDOWS = 500 };

/* Less overlap than this between neighbours is a gap: the usual threshold for MBAR's overlap
 * matrix. */
#define HY_LEAST_OVERLAP 0.03

typedef struct hy_window_kind {
    /* The same text for runs that could be in one set; NULL for a run that is no such window. */
    const char *(*family)(hy_pool *pool, const hy_report_run *run);
    /* 0 for two runs in one state, and up to 1 for states that are nearly the same. */
    double (*distance)(const hy_report_run *a, const hy_report_run *b);
    void (*analyse)(hy_run_set *set);
} hy_window_kind;

/* Runs of one family are one set, unless their names show them to be repeats, legs or stages of
 * each other, each with much the same states. Within a set, runs in one state are pooled. */
void hy_find_window_sets(hy_report *report, const hy_window_kind *kind);

/* A set's runs that have enough samples, in the order of their states. */
typedef struct hy_windows {
    int run_count, state_count;
    hy_report_run **runs;
    int *state_of_run;
    hy_report_run **first_run; /* Of each state. */
    double thermal_energy;     /* kT, in kJ/mol */
} hy_windows;

/* As for qsort, with 0 for one state. */
typedef int hy_state_order(const hy_report_run *a, const hy_report_run *b, int argument);

/* Notes the problems of runs that are left out or
 * not equilibrated. Returns false if no free energy can be computed. */
bool hy_arrange_windows(hy_run_set *set, const hy_samples *(*samples)(const hy_report_run *),
                        hy_state_order *compare, int argument, hy_windows *windows);

/* A bar for each pair of neighbours, with the threshold. */
void hy_plot_overlaps(hy_section *section, int pairs, const double *x, const double *percent,
                      const char *x_label, bool whole_x, const char *note);

#endif
