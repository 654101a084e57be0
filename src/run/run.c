#include "run/run.h"

#include "base/clock.h"

#include <stdarg.h>

void hy_run_say(hy_run *run, hy_importance importance, const char *format, ...)
{
    const hy_listener *listener = &run->options->listener;
    FILE *log = run->output[HY_FILE_LOG].stream;
    char text[2 * sizeof(hy_path) + 256];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    listener->say(listener->context, run->member.index, importance, text);
    if (log && importance != HY_SAY_DETAIL)
        fprintf(log, "%s%s\n", importance == HY_SAY_WARNING ? "Note: " : "", text);
}

void hy_run_report(const hy_run *run, const hy_run_progress *progress)
{
    const hy_listener *listener = &run->options->listener;

    listener->progress(listener->context, run->member.index, progress);
}

const char *hy_run_reason_to_stop(const hy_run *run)
{
    const double limit = 0.99 * 3600 * run->options->max_hours;

    if (*run->options->stop_requests > 0)
        return "a signal was received";
    if (run->plumed_stops)
        return "PLUMED asked for it";
    if (limit > 0 && hy_seconds() - run->member.start_time >= limit)
        return "the time given by -maxh is up";
    return NULL;
}

hy_status hy_run_await_replicas(const hy_run *run, hy_error *err)
{
    const hy_team_report *all;

    if (!hy_run_is_in_step(run))
        return HY_OK;
    return hy_team_meet(run->member.team, run->member.index, &(hy_team_report){0}, &all, err);
}

hy_status hy_run_flush(hy_run *run, hy_error *err)
{
    HY_TRY(hy_leases_check(run->leases, err));
    HY_TRY(hy_output_flush(&run->output[HY_FILE_EDR], err));
    for (hy_file_role role = HY_FILE_SERIES; role < HY_GROWING_FILES; role++)
        HY_TRY(hy_output_flush(&run->output[role], err));
    return hy_output_flush(&run->output[HY_FILE_LOG], err);
}
