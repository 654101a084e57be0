/* One run in a report: an energy file, or the parts of one, and the files that belong with it. */
#ifndef HY_REPORT_RUNS_RUN_H
#define HY_REPORT_RUNS_RUN_H

#include "formats/outline.h"
#include "report/document.h"
#include "report/runs/samples.h"
#include "report/runs/summary.h"

typedef struct hy_time_span {
    double begin, end; /* ps */
} hy_time_span;

/* A time is a step times dt, so it is seldom a round number. */
bool hy_span_holds(hy_time_span span, double time);

/* mdrun -noappend writes name.part0002.edr, and so on. */
typedef struct hy_run_part {
    const char *energy_file;
    const char *suffix; /* ".part0002", or empty. */
    struct hy_run_part *next;
} hy_run_part;

typedef struct hy_term_result {
    const char *name, *unit;
    hy_statistics statistics;
    double last;
} hy_term_result;

/* The arrays of AWH's data block, for all biases. A row of `history` is the time, and then their
 * values one after another. */
typedef struct hy_awh_data {
    int array_count;
    int *lengths;
    hy_samples history;
    double *latest; /* As such a row. */
} hy_awh_data;

typedef struct hy_report_run {
    hy_section section;

    /* Found by find.c and files.c. The names of outputs lack the part's suffix and the extension.
     */
    const char *folder; /* Empty, or with a slash at its end. */
    const char *stem;   /* The energy file's name within it. */
    hy_run_part *parts;
    const char *log_name;   /* Or NULL. */
    const char *input_path; /* Or NULL. */
    hy_mdrun_log log;
    hy_outline *input; /* Or NULL. */

    /* Read by read.c. With no frames, `failure` says why, and the rest is empty. */
    const char *failure;
    int64_t frames;
    bool is_minimisation;
    double earliest, latest;     /* Of the frames that count, in ps. */
    bool has_frames;             /* Whether or not they count. */
    double start_time, end_time; /* Of all frames. */
    int64_t end_step;
    bool is_cut_off;
    int term_count;
    hy_term_result *terms;
    hy_samples positions; /* A column for each pull coordinate. */
    hy_samples alchemy;   /* The slopes, then the differences. */
    hy_awh_data awh;

    /* Worked out by checks.c. */
    const char *ending; /* "finished", "stopped", ... */
    double settled; /* The time from which it is equilibrated; infinite if never, NaN if unknown. */
    double drift;   /* kJ/mol/ps per atom, or NaN. */
} hy_report_run;

/* What a run's files say over time. Only needed until the run is described. */
typedef struct hy_run_series {
    hy_summary energies, positions, slopes;
} hy_run_series;

/* read.c: reads, checks and describes the run. A minimisation's steps are no times, so `span` holds
 * for one only if it is `alone` in the report. */
void hy_read_run(hy_report_run *run, hy_time_span span, bool alone, bool in_detail);
void hy_release_run(hy_report_run *run);
/* The index of a term, or -1. */
int hy_run_term(const hy_report_run *run, const char *name);
/* That of the temperature of one of the input's groups. */
int hy_group_term(const hy_report_run *run, int group);
/* The conserved energy's; or without a heat bath or a barostat, the total's. */
int hy_conserved_term(const hy_report_run *run);

/* files.c: finds and reads the log and the input. */
void hy_read_log_and_input(hy_report_run *run);
/* Reads the log of each part. */
hy_status hy_read_logs(hy_report_run *run, hy_pool *pool, hy_mdrun_log *log, hy_error *err);
/* The table that mdrun writes for that flag, whose default name is `usual`; NULL if it is not
 * there. */
const char *hy_find_table(hy_report_run *run, const char *flag, const char *usual);
/* The word that many places after `flag` in the command line; NULL if there is none, or a flag. */
const char *hy_command_word(hy_pool *pool, const char *command_line, const char *flag, int place);
bool hy_file_exists(const char *path);

/* checks.c */
void hy_check_run(hy_report_run *run, const hy_run_series *series);

/* describe.c */
void hy_describe_run(hy_report_run *run, const hy_run_series *series, bool in_detail);
extern const hy_row hy_run_headings;
hy_row hy_row_of_run(hy_pool *pool, const hy_report_run *run);

#endif
