/* A series: a row of numbers every so many steps. The run writes it as an .xvg table, which it
 * flushes, cuts back and appends to like every other output. */
#ifndef HY_MD_SERIES_H
#define HY_MD_SERIES_H

#include "md/domain/energies.h"
#include "system/digest.h"

#include <stdio.h>

/* One pass over a series' columns counts them, and also writes their legends or takes their values.
 */
typedef struct {
    int count;
    FILE *legends;  /* Or NULL. */
    double *values; /* Or NULL. */
} hy_columns;

void hy_add_column(hy_columns *columns, double value, const char *legend, ...) HY_PRINTF(3);

/* The lines of an .xvg file that label a plot against time. */
void hy_write_labels(FILE *to, const char *title, const char *y_axis);

/* The step that a row is of. */
typedef struct {
    int age;                        /* Steps since its batch began. */
    const hy_md_energies *energies; /* NULL unless it computed them. */
    int64_t step;
} hy_row;

typedef struct {
    const char *name; /* The default name of its file, as in "pullx". */
    /* The option that names the file, as in "px". Without one, the rows wait for the next frame of
     * the energy file; see hy_module.add_energy_blocks. */
    const char *flag;
    const char *contents;  /* "pull coordinates" */
    bool adds_name;        /* Whether -deffnm gives NAME_pullx.xvg, or else NAME.xvg. */
    bool in_every_frame;   /* Of a rerun, whatever its step. */
    const char *format;    /* Of a value, with what goes before it. */
    const char *extension; /* NULL for ".xvg". Other files have their heading with -xvg none too. */

    /* What must stay the same for rows to be appended, in words and as fields of the system. */
    const char *depends_on;
    hy_selection fields;

    /* Steps from one row to the next; 0 if the system has no such series. */
    int (*interval)(const hy_system *system);
    /* Calls hy_write_labels, and returns whether legends follow. */
    bool (*write_heading)(const hy_system *system, FILE *to);
    /* Calls hy_add_column for each. `module` and `row` are NULL unless values are wanted. */
    void (*list_columns)(const hy_system *system, const void *module, const hy_row *row,
                         hy_columns *columns);
    /* In place of `format`, for a file that is not one line of columns for each row. */
    void (*write_row)(const hy_system *system, double time, const double *values, FILE *to);
} hy_series;

int hy_series_width(const hy_series *series, const hy_system *system);

static inline const char *hy_series_extension(const hy_series *series)
{
    return series->extension ? series->extension : ".xvg";
}

#endif
