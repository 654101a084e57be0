/* What a report says, before it takes the form of a page or a table. Every text here is plain, and
 * may hold anything that a file did: output/ escapes all of it. */
#ifndef HY_REPORT_DOCUMENT_H
#define HY_REPORT_DOCUMENT_H

#include "report/pool.h"

typedef struct hy_section hy_section;

/* In the order of the page: what spoils a result comes before what only calls for a look. */
typedef enum hy_problem_kind {
    HY_PROBLEM_FAILED,
    HY_PROBLEM_UNREADABLE,
    HY_PROBLEM_NEVER_RAN,
    HY_PROBLEM_STOPPED_EARLY,
    HY_PROBLEM_BAD_VALUES,
    HY_PROBLEM_MISSING_STATES,
    HY_PROBLEM_GAP,
    HY_PROBLEM_NO_EXCHANGE,
    HY_PROBLEM_NOT_CONVERGED,
    HY_PROBLEM_TEMPERATURE,
    HY_FIRST_CAUTION,
    HY_PROBLEM_LEFT_OUT = HY_FIRST_CAUTION,
    HY_PROBLEM_NOT_EQUILIBRATED,
    HY_PROBLEM_EARLY_FRAMES,
    HY_PROBLEM_SLOW_EXCHANGE,
    HY_PROBLEM_DRIFT,
    HY_PROBLEM_CONSTRAINTS,
    HY_PROBLEM_NOT_MINIMISED,
    HY_PROBLEM_TIME_GOES_BACK,
    HY_PROBLEM_NO_SETTINGS,
    HY_PROBLEM_KINDS
} hy_problem_kind;

typedef struct hy_problem_info {
    const char *title, *advice;
} hy_problem_info;

extern const hy_problem_info hy_problem_kinds[HY_PROBLEM_KINDS];

typedef struct hy_problem {
    hy_problem_kind kind;
    const char *text; /* Follows the name of its section. */
    struct hy_problem *next;
} hy_problem;

/* One result. */
typedef struct hy_fact {
    const char *name, *unit;
    double value, error; /* NaN for none. */
    const char *text;   /* If not NULL, the page shows this in place of the numbers and the unit. */
    const char *remark; /* Or NULL. */
    struct hy_fact *next;
} hy_fact;

enum { HY_COLOURS = 6 };

typedef struct hy_curve {
    const char *name;
    enum { HY_CURVE_LINE, HY_CURVE_POINTS, HY_CURVE_AREA, HY_CURVE_BARS, HY_CURVE_GUIDE } style;
    int colour;     /* Counts round HY_COLOURS. */
    double fading;  /* From 0 to 1. */
    bool in_legend; /* Any curve's name shows under the pointer. */
    int count;
    const double *x, *y;      /* The curve is broken where y is NaN. */
    const double *error;      /* Or NULL. Drawn as a band, */
    const double *low, *high; /* as are these, if not NULL. */
    struct hy_curve *next;
} hy_curve;

/* A range of x that is marked. */
typedef struct hy_span {
    double from, to;
    bool is_problem;
    struct hy_span *next;
} hy_span;

typedef struct hy_figure {
    const char *title, *unit, *x_label;
    const char *result, *note; /* Beside the title, and below the plot; or NULL. */
    bool wide, from_zero;
    bool whole_x, whole_y; /* Only whole numbers are marked on that axis. */
    double x_from, x_to;   /* Equal to take them from the curves. */
    const double *top;     /* If not NULL, higher values are cut off. */
    hy_curve *curves;
    hy_span *spans;
    /* In place of curves: [size][size] fractions, drawn as shades. */
    const double *matrix;
    int size;
    const char *y_label;
    struct hy_figure *next;
} hy_figure;

enum { HY_MOST_COLUMNS = 9 };

typedef struct hy_row {
    const char *cells[HY_MOST_COLUMNS];
    const hy_section *link; /* What the first cell leads to, or NULL. */
    bool is_problem;
    struct hy_row *next;
} hy_row;

/* On one run, or on a set of runs. Start from {0}. */
struct hy_section {
    hy_pool pool;        /* Owns all of it. */
    int number;          /* Unique in the report. */
    const char *name;    /* Of the run, or the pattern of a set's names. */
    const char *title;   /* "Umbrella sampling" */
    const char *summary; /* Or NULL. */
    const char *methods; /* A sentence for a paper, or NULL. */
    hy_problem *problems;
    hy_fact *facts;
    hy_figure *figures;
    const char *table_title, *table_note;
    hy_row *rows; /* The first has the headings. */
    /* The last of each list that can grow long. */
    hy_problem *last_problem;
    hy_row *last_row;
};

/* Each adds a copy at the end of its list. A figure is NULL after a failure, which the others
 * accept. */
void hy_add_problem(hy_section *section, hy_problem_kind kind, const char *text);
void hy_add_fact(hy_section *section, hy_fact fact);
void hy_add_row(hy_section *section, hy_row row);
hy_figure *hy_add_figure(hy_section *section, hy_figure figure);
void hy_add_curve(hy_section *section, hy_figure *figure, hy_curve curve);
void hy_add_span(hy_section *section, hy_figure *figure, hy_span span);
/* A dashed line between two points. */
void hy_add_guide(hy_section *section, hy_figure *figure, int colour, const double x[2],
                  const double y[2]);

bool hy_has_serious_problem(const hy_section *section);

#endif
