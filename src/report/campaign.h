/* A report's runs and sets. Only the report layer includes this. */
#ifndef HY_REPORT_CAMPAIGN_H
#define HY_REPORT_CAMPAIGN_H

#include "report/report.h"
#include "report/runs/run.h"

enum { HY_MOST_RUNS = 4096 };

/* Runs that are analysed together. */
typedef struct hy_run_set {
    hy_section section;
    void (*analyse)(struct hy_run_set *set);
    hy_time_span span;
    int count;
    hy_report_run **runs;
    struct hy_run_set *next;
} hy_run_set;

struct hy_report {
    hy_section whole; /* Its title, a table of the runs, and the problems of no run or set. */
    hy_time_span span;
    int run_count;
    hy_report_run *runs;
    hy_run_set *sets;
    int input_count;
    const char **inputs;  /* Every .tpr in the folders that were searched. */
    size_t common_length; /* Of the folder that all paths start with, which names leave out. */
};

/* runs/find.c: fills in the runs' names and energy files, and the inputs. */
hy_status hy_find_runs(hy_report *report, const hy_report_request *request, hy_error *err);
/* Once the runs are read: notes each input that none of them used. */
void hy_note_unused_inputs(hy_report *report);

/* A set with a copy of that list, at the end of the report's. `analyse` fills in its section later.
 */
void hy_add_set(hy_report *report, hy_report_run *const *runs, int count,
                void (*analyse)(hy_run_set *));

/* sets/: each adds the sets of its kind. */
void hy_find_umbrella_sets(hy_report *report);
void hy_find_lambda_sets(hy_report *report);
void hy_find_exchange_sets(hy_report *report);
void hy_find_awh_sets(hy_report *report);

/* Visits the whole, then the sets, then the runs. */
typedef void hy_section_visitor(void *context, const hy_section *section);
void hy_visit_sections(const hy_report *report, hy_section_visitor *visit, void *context);

#endif
