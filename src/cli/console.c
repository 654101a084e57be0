#include "cli/console.h"

#include "base/alloc.h"
#include "base/clock.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

void hy_console_clear(hy_console *console)
{
    if (!console->line_is_open)
        return;
    fputs("\r\033[K", stderr);
    console->line_is_open = false;
}

static void say(void *context, int simulation, hy_importance importance, const char *text)
{
    static const char *const labels[] = {"", "", "Note: ", "", "halyard: error: "};
    hy_console *console = context;
    const bool several = console->options->directory_count > 0;

    if (importance < console->least)
        return;
    flockfile(stderr);
    hy_console_clear(console);
    fprintf(stderr, "%s%s%s%s\n", labels[importance],
            several ? console->options->directories[simulation] : "", several ? ": " : "", text);
    funlockfile(stderr);
}

static void describe_dynamics(const hy_run_progress *progress, FILE *to)
{
    fprintf(to, "step %" PRId64, progress->step);
    if (progress->last_step != INT64_MAX)
        fprintf(to, " of %" PRId64, progress->last_step);
    fprintf(to, ", %.1f ns/day", progress->ns_per_day);
    if (progress->temperature > 0)
        fprintf(to, ", %.1f K", progress->temperature);
    if (progress->seconds_left >= 0) {
        const double seconds = ceil(progress->seconds_left);

        fprintf(to, ", %.0f:%02.0f:%02.0f left", floor(seconds / 3600),
                fmod(floor(seconds / 60), 60), fmod(seconds, 60));
    }
}

static void describe(const hy_run_progress *progress, char *line, size_t size)
{
    FILE *to = fmemopen(line, size, "w");

    if (!to)
        return;
    if (progress->kind == HY_PROGRESS_DYNAMICS)
        describe_dynamics(progress, to);
    else
        fprintf(to, "step %" PRId64 ", potential %.5e kJ/mol", progress->step, progress->potential);
    if (progress->kind == HY_PROGRESS_MINIMISATION)
        fprintf(to, ", largest force %.3e kJ/mol/nm", progress->largest_force);
    fclose(to);
}

static void show_progress(void *context, int simulation, const hy_run_progress *progress)
{
    hy_console *console = context;
    const int64_t every = console->options->progress_steps;
    const double now = hy_seconds();
    char line[160] = "";
    struct winsize window;

    if (console->next_report[simulation] == 0) /* The first steps say little about the speed. */
        console->next_report[simulation] = now + fmin(console->interval, 1);
    if (every > 0 ? progress->step % every != 0 : now < console->next_report[simulation])
        return;
    console->next_report[simulation] = now + console->interval;
    describe(progress, line, sizeof line);
    if (!console->live) {
        say(console, simulation, HY_SAY_NEWS, line);
        return;
    }
    /* A line that wrapped could not be rewritten. */
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0)
        line[HY_MIN(window.ws_col, sizeof line) - 1] = '\0';
    fprintf(stderr, "\r%s\033[K", line);
    console->line_is_open = true;
}

void hy_console_attach(hy_console *console, hy_run_options *options, bool verbose, bool quiet)
{
    const char *terminal = getenv("TERM");
    const bool on_terminal = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);

    *console = (hy_console){.options = options, .least = quiet ? HY_SAY_WARNING : HY_SAY_NEWS};
    if (verbose)
        console->least = HY_SAY_DETAIL;
    console->live = on_terminal && options->directory_count == 0 && console->least <= HY_SAY_NEWS;
    if (console->live)
        console->interval = 0.1;
    else
        console->interval = verbose || on_terminal ? 5 : 60;
    options->listener = (hy_listener){.context = console, .say = say, .progress = show_progress};
}
