#include "run/outputs/series.h"

#include "base/alloc.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

_Static_assert((int)HY_MAX_SERIES == (int)HY_SERIES_FILES, "each series has a role");

const hy_series *hy_series_of_file(hy_file_role role)
{
    const bool in_range = role >= HY_FILE_SERIES && role < HY_GROWING_FILES;
    const hy_series *series = in_range ? hy_series_at((int)role - HY_FILE_SERIES) : NULL;

    return series && series->flag ? series : NULL;
}

void hy_series_write_header(hy_run *run, hy_file_role role)
{
    const hy_series *series = hy_series_of_file(role);
    FILE *to = run->output[role].stream;

    if (run->options->bare_tables && !series->extension)
        return;
    fputs("# Written by Halyard " HY_VERSION "\n", to);
    if (series->write_heading(run->system, to)) {
        fputs("@ legend on\n", to);
        series->list_columns(run->system, NULL, NULL, &(hy_columns){.legends = to});
    }
}

void hy_series_end_line(hy_run *run, hy_file_role role, int64_t size)
{
    FILE *to = run->output[role].stream;
    char last;

    if (size > 0 && pread(fileno(to), &last, 1, size - 1) == 1 && last != '\n')
        fputc('\n', to);
}

static int count_words(const char *text)
{
    int count = 0;

    for (const char *c = text; *c; c++)
        count += !isspace((unsigned char)*c) && (c == text || isspace((unsigned char)c[-1]));
    return count;
}

/* Reads a table up to its first row. `legends` has every legend that it may have. A negative
 * width allows any. */
static hy_status check_columns(const hy_output *table, int64_t size, int width, const char *legends,
                               hy_error *err)
{
    hy_status status = HY_OK;
    char *line = NULL;
    size_t room = 0;

    rewind(table->stream);
    while (status == HY_OK && ftello(table->stream) < size &&
           getline(&line, &room, table->stream) > 0) {
        const bool is_legend = strncmp(line, "@ s", 3) == 0 && isdigit((unsigned char)line[3]);

        if (is_legend && !strstr(legends, line))
            status = hy_fail(err, HY_INVALID, "%s has a column that this input lacks: %.*s",
                             table->path, (int)strcspn(line, "\n"), line);
        if (strchr("#@\n", line[0]))
            continue;
        if (width >= 0 && count_words(line) != 1 + width)
            status = hy_fail(err, HY_INVALID, "%s has %d columns, and this input would write %d",
                             table->path, count_words(line), 1 + width);
        break;
    }
    free(line);
    return status;
}

hy_status hy_series_check_columns(const hy_run *run, hy_file_role role, int64_t size, hy_error *err)
{
    const hy_series *series = hy_series_of_file(role);
    char *legends = NULL;
    size_t length;
    hy_columns columns = {.legends = open_memstream(&legends, &length)};

    if (columns.legends)
        series->list_columns(run->system, NULL, NULL, &columns);

    const hy_status status =
        columns.legends && fclose(columns.legends) == 0
            ? check_columns(&run->output[role], size, series->write_row ? -1 : columns.count,
                            legends, err)
            : hy_fail(err, HY_NO_MEMORY, "out of memory");

    free(legends);
    return status;
}

/* Makes `to` the last `count` samples of `from`, with room for more. They may be the same. */
static hy_status copy_samples(hy_waiting_samples *to, hy_waiting_samples from, int count,
                              hy_error *err)
{
    if (count > INT_MAX / 4)
        return hy_fail(err, HY_UNSUPPORTED, "too many samples for one energy frame");

    const size_t room = 2 * (size_t)count + 16;
    float *values = NULL;

    HY_TRY(HY_NEW(&values, from.lists * room, err));
    for (size_t l = 0; l < (size_t)from.lists && count > 0; l++)
        memcpy(values + l * room, from.values + l * from.room + from.count - count,
               count * sizeof *values);
    free(to->values);
    *to = (hy_waiting_samples){from.lists,        count, (int)room, from.start_time,
                               from.start_lambda, values};
    return HY_OK;
}

/* How many rows the run took since the last frame before the checkpoint. */
static int64_t rows_due(const hy_run *run, int interval, const hy_energy_sums *saved)
{
    const int64_t last = run->first_step - 1;

    if (interval <= 0 || last < 0)
        return 0;

    const int64_t since_row = last % interval;

    return since_row < saved->steps ? (saved->steps - 1 - since_row) / interval + 1 : 0;
}

/* GROMACS's checkpoints repeat the rows of its earlier ones, so only the last are taken. */
hy_status hy_series_restore(hy_run *run, const hy_energy_sums *saved, hy_error *err)
{
    const hy_series *series;

    for (int i = 0; (series = hy_series_at(i)); i++) {
        const int64_t due = series->flag ? 0 : rows_due(run, series->interval(run->system), saved);

        if (due == 0)
            continue;
        if (saved->waiting.count < due ||
            saved->waiting.lists != hy_series_width(series, run->system))
            return hy_fail(err, HY_INVALID,
                           "it lacks samples of %s that the next energy frame needs",
                           series->contents);
        HY_TRY(copy_samples(&run->sums.waiting, saved->waiting, (int)due, err));
    }
    return HY_OK;
}

static hy_status keep_row(hy_run *run, double time, const double *values, int count, hy_error *err)
{
    hy_waiting_samples *waiting = &run->sums.waiting;

    waiting->lists = count;
    waiting->start_lambda = run->system->hamiltonian.fep.init_lambda;
    if (waiting->count == 0)
        waiting->start_time = time;
    if (waiting->count == waiting->room)
        HY_TRY(copy_samples(waiting, *waiting, waiting->count, err));
    for (int i = 0; i < count; i++)
        waiting->values[(size_t)i * waiting->room + waiting->count] = (float)values[i];
    waiting->count++;
    return HY_OK;
}

hy_status hy_series_add_row(void *context, int series, int64_t step, const double *values,
                            int count, hy_error *err)
{
    hy_run *run = context;
    const double time =
        hy_run_is_rerun(run) ? run->rerun.frame.time : hy_time_of_step(run->system, step);
    const char *format = hy_series_at(series)->format;
    FILE *to = run->output[HY_FILE_SERIES + series].stream;

    if (!hy_series_at(series)->flag)
        return keep_row(run, time, values, count, err);
    if (hy_series_at(series)->write_row) {
        hy_series_at(series)->write_row(run->system, time, values, to);
        return HY_OK;
    }
    fprintf(to, "%.4f", time);
    for (int i = 0; i < count; i++)
        fprintf(to, format, values[i]);
    fputc('\n', to);
    return HY_OK;
}

hy_status hy_series_encode_frame(hy_run *run, int64_t step, double time, double dt, hy_error *err)
{
    hy_energy_blocks frame = {.step = step, .rows = &run->sums.waiting};
    hy_status status = hy_md_add_energy_blocks(run->md, &frame, err);

    if (status == HY_OK)
        status = hy_edr_encode_frame_and_blocks(&run->sums, step, time, dt, run->terms.value,
                                                frame.blocks, frame.count, &run->energy_bytes, err);
    run->sums.waiting.count = 0;
    hy_arena_free(frame.arena);
    return status;
}
