#include "formats/table.h"

#include "base/alloc.h"
#include "formats/bytes.h"
#include "formats/lines.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { MOST_COLUMNS = 7, FEWEST_ROWS = 4 };

static const double largest_value = 1e36; /* Leaves a float room for the spline's terms. */

typedef struct {
    double x, potential, force;
    int line;
} row;

int hy_table_parse_row(const char *text, double *values, int most)
{
    int count = 0;

    text += strspn(text, " \t");
    if (*text == '@' || *text == '&')
        return 0;
    for (char *end; *(text += strspn(text, " \t")) && !strchr("#;", *text); text = end) {
        const double value = strtod(text, &end);

        if (end == text || (*end && !strchr(" \t#;", *end)))
            return -1;
        if (count < most)
            values[count] = value;
        count++;
    }
    return count;
}

/* Appends to `rows`, which holds elements of the type `row`. */
static hy_status collect_rows(hy_decoder *in, hy_table_use use, hy_bytes *rows, hy_error *err)
{
    const int columns = use >= HY_TABLE_OF_WALL_DISPERSION ? MOST_COLUMNS : 3;
    const int first = use == HY_TABLE_OF_WALL_DISPERSION ? 3 : columns - 2;

    for (int number = 1; !hy_at_end_of_text(in); number++) {
        double values[MOST_COLUMNS];
        hy_line line;

        hy_get_line(in, &line, true);
        const int count = hy_table_parse_row(line.text, values, MOST_COLUMNS);

        if (count == 0)
            continue;
        if (count != columns)
            return hy_fail(err, HY_INVALID, "line %d is not %d numbers with blanks between them",
                           number, columns);
        const row next = {values[0], values[first], values[first + 1], number};

        if (!(fabs(next.x) + fabs(next.potential) + fabs(next.force) < largest_value))
            return hy_fail(err, HY_INVALID, "line %d has a value that is not a number below %g",
                           number, largest_value);
        if (rows->size / sizeof next == HY_MAX_TABLE_ROWS)
            return hy_fail(err, HY_UNSUPPORTED, "the table has more than %d rows",
                           HY_MAX_TABLE_ROWS);
        HY_TRY(hy_bytes_reserve(rows, sizeof next, err));
        memcpy(rows->data + rows->size, &next, sizeof next);
        rows->size += sizeof next;
    }
    return in->status;
}

static hy_status check_coordinates(const row *rows, const hy_table *t, hy_error *err)
{
    const bool angular = t->use == HY_TABLE_OF_ANGLES || t->use == HY_TABLE_OF_DIHEDRALS;
    const double start = t->use == HY_TABLE_OF_DIHEDRALS ? -180 : 0;
    const double spacing = (t->last - t->first) / (t->rows - 1);

    if (angular && (t->first != start || t->last != 180))
        return hy_fail(err, HY_INVALID, "the angles go from %g to %g, not from %g to 180 degrees",
                       t->first, t->last, start);
    if (t->first != start || !(spacing > 1e-9))
        return hy_fail(err, HY_INVALID, "the distances go from %g to %g, not upwards from 0",
                       t->first, t->last);
    for (int i = 1; i < t->rows; i++)
        if (fabs(rows[i].x - rows[i - 1].x - spacing) > 0.25 * spacing)
            return hy_fail(err, HY_INVALID, "line %d goes from %g to %g, where the spacing is %g",
                           rows[i].line, rows[i - 1].x, rows[i].x, spacing);
    for (int i = 1; i < t->rows; i++)
        if (fabs(rows[i].x - t->first - i * spacing) > 0.02 * spacing)
            return hy_fail(err, HY_INVALID, "line %d is at %g, where even spacing gives %g",
                           rows[i].line, rows[i].x, t->first + i * spacing);
    return HY_OK;
}

/* Splines through values and forces that contradict each other swing between the rows. A few may
 * differ, as at a kink. */
static hy_status check_forces(const row *rows, int count, double spacing, hy_error *err)
{
    int compared = 0, differing = 0, example = 0;

    for (int i = 1; i + 1 < count; i++) {
        const double expected = (rows[i - 1].potential - rows[i + 1].potential) / (2 * spacing);

        if (expected == 0)
            continue;
        compared++;
        if (fabs(rows[i].force - expected) > 0.4 * fmax(fabs(expected), fabs(rows[i].force)) &&
            differing++ == 0)
            example = i;
    }
    if (2 * differing <= compared)
        return HY_OK;
    return hy_fail(err, HY_INVALID,
                   "most forces are not minus the derivative of the potential, per nm or degree: "
                   "line %d has %g for %g. Make them all zero to have them derived",
                   rows[example].line, rows[example].force,
                   (rows[example - 1].potential - rows[example + 1].potential) / (2 * spacing));
}

/* That of the cubic through four rows, at the first of them. */
static double force_at_end(const row *end, ptrdiff_t inwards, double spacing)
{
    return (11 * end[0].potential - 18 * end[inwards].potential + 9 * end[2 * inwards].potential -
            2 * end[3 * inwards].potential) /
           (6 * spacing * (double)inwards);
}

/* The forces of the cubic spline: f[i - 1] + 4 f[i] + f[i + 1] = 3 (V[i - 1] - V[i + 1]) / spacing.
 * Each sweep leaves at most a third of the error. Zeros that stand in for a steep start are passed
 * over. */
static void derive_forces(row *rows, int count, double spacing, bool periodic)
{
    enum { SWEEPS = 40 };

    while (!periodic && count > FEWEST_ROWS && rows[0].potential == 0)
        rows++, count--;
    row *last = rows + count - 1;

    rows->force = force_at_end(rows, 1, spacing);
    last->force = force_at_end(last, -1, spacing);
    if (periodic)
        rows->force = last->force = 0.5 * (rows->force + last->force);
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (row *r = rows + 1; r < last; r++)
            r->force = 0.25 * (3 * (r[-1].potential - r[1].potential) / spacing - r[-1].force -
                               r[1].force);
}

static hy_status make_table(row *rows, int count, hy_arena **arena, hy_table *t, hy_error *err)
{
    bool has_forces = false;

    if (count < FEWEST_ROWS)
        return hy_fail(err, HY_INVALID, "the table has %d rows, and needs %d", count, FEWEST_ROWS);
    t->rows = count;
    t->first = rows[0].x;
    t->last = rows[count - 1].x;
    HY_TRY(check_coordinates(rows, t, err));
    const double spacing = (t->last - t->first) / (count - 1);

    for (int i = 0; i < count; i++)
        has_forces |= rows[i].force != 0;
    if (has_forces)
        HY_TRY(check_forces(rows, count, spacing, err));
    else
        derive_forces(rows, count, spacing, t->use == HY_TABLE_OF_DIHEDRALS);
    t->values = hy_arena_allocate(arena, count, sizeof *t->values, err);
    for (int i = 0; i < count && t->values; i++) {
        t->values[i][0] = rows[i].potential;
        t->values[i][1] = rows[i].force;
    }
    return t->values ? HY_OK : HY_NO_MEMORY;
}

hy_status hy_table_decode(const void *data, size_t size, hy_arena **arena, hy_table *table,
                          hy_error *err)
{
    hy_decoder in = {.data = data, .size = size, .part = "the table", .err = err};
    hy_bytes rows = {0};
    hy_status status = collect_rows(&in, table->use, &rows, err);

    if (status == HY_OK)
        status = make_table((row *)rows.data, (int)(rows.size / sizeof(row)), arena, table, err);
    free(rows.data);
    return status;
}

hy_status hy_table_read_text(const char *path, hy_bytes *text, hy_error *err)
{
    FILE *file = fopen(path, "rbe");
    hy_status status = HY_OK;

    if (!file)
        return hy_fail(err, HY_IO, "cannot open: %s", strerror(errno));
    while (status == HY_OK && !feof(file) && text->size <= HY_MAX_TABLE_BYTES)
        status = hy_bytes_read_more(text, file, err);
    if (status == HY_OK && text->size > HY_MAX_TABLE_BYTES)
        status = hy_fail(err, HY_UNSUPPORTED, "a table may have %d MiB", HY_MAX_TABLE_BYTES >> 20);
    (void)fclose(file);
    return status;
}

hy_status hy_table_read(const char *path, hy_arena **arena, hy_table *table, hy_error *err)
{
    hy_bytes text = {0};
    hy_status status = hy_table_read_text(path, &text, err);

    if (status == HY_OK)
        status = hy_table_decode(text.data, text.size, arena, table, err);
    if (status != HY_OK)
        hy_error_prefix(err, "%s", path);
    free(text.data);
    return status;
}
