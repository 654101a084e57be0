/* Gathers the rows of the modules' series. */
#include "base/alloc.h"
#include "md/engine/simulation.h"

hy_status hy_md_watch_series(hy_md *md, hy_md_series_observer *observer, void *context,
                             hy_error *err)
{
    int widest = 0;

    for (int i = 0; hy_series_at(i); i++)
        if (hy_series_at(i)->interval(md->whole) > 0)
            widest = HY_MAX(widest, hy_series_width(hy_series_at(i), md->whole));
    free(md->series.values);
    md->series.observer = widest > 0 ? observer : NULL;
    md->series.context = context;
    return HY_NEW(&md->series.values, widest, err);
}

static hy_status deliver(hy_md *md, int64_t step, hy_row row, bool of_rerun, hy_error *err)
{
    const hy_series *series;

    for (int i = 0; md->series.observer && (series = hy_series_at(i)); i++) {
        const int interval = series->interval(md->whole);
        hy_columns columns = {.values = md->series.values};

        if (interval <= 0 || (step % interval != 0 && !(of_rerun && series->in_every_frame)))
            continue;
        if (!row.energies && (hy_step_flags(md, step, 0) & HY_STEP_ENERGIES))
            return hy_fail(err, HY_DEVICE, "%s did not compute the energies of step %lld",
                           hy_device_describe(md->dev)->name, (long long)step);
        series->list_columns(md->whole, hy_modules_find_series(&md->modules, series), &row,
                             &columns);
        HY_TRY(
            md->series.observer(md->series.context, i, step, columns.values, columns.count, err));
    }
    return HY_OK;
}

hy_status hy_deliver_rows(hy_md *md, int64_t step, const hy_md_energies *energies, hy_error *err)
{
    return deliver(md, step, (hy_row){(int)(step - md->progress[1].first_step), energies, step},
                   false, err);
}

hy_status hy_md_report_frame(hy_md *md, hy_error *err)
{
    return deliver(md, md->step, (hy_row){0, &md->records[0], md->step}, true, err);
}

hy_status hy_md_add_energy_blocks(const hy_md *md, hy_energy_blocks *frame, hy_error *err)
{
    return hy_modules_add_energy_blocks(&md->modules, frame, err);
}

void hy_md_set_log(hy_md *md, FILE *log)
{
    md->log = log;
}

void hy_md_log_step(const hy_md *md, int64_t step)
{
    if (md->log)
        hy_modules_write_log(&md->modules, step, md->log);
}

void hy_md_set_walkers(hy_md *md, hy_walkers walkers)
{
    md->walkers = walkers;
}
