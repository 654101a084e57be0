#include "run/mdrun.h"
#include "base/alloc.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/flags.h"
#include "cli/mdrun_flags.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* A signal handler can reach nothing but a global. */
static atomic_int stop_requests;

static void request_stop(int number)
{
    /* Batch systems repeat their signals; only a second Ctrl-C means haste. */
    if (number == SIGINT)
        atomic_fetch_add(&stop_requests, 1);
    else
        atomic_compare_exchange_strong(&stop_requests, &(int){0}, 1);
}

static void catch_signals(void)
{
    static const int stopping[] = {SIGINT, SIGTERM, SIGHUP, SIGXCPU};
    const struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};

    for (size_t i = 0; i < HY_COUNT(stopping); i++) {
        struct sigaction before;

        sigaction(stopping[i], NULL, &before);
        if (stopping[i] != SIGHUP || before.sa_handler != SIG_IGN) /* nohup */
            sigaction(stopping[i], &action, NULL);
    }
    /* Job scripts send it to GROMACS, which only prints its progress. */
    signal(SIGUSR1, SIG_IGN);
}

/* As a shell would read it back. Release with free(); NULL without memory. */
static char *quote_command_line(int argc, char **argv)
{
    static const char harmless[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_+=.,:/@%";
    char *text = NULL;
    size_t size;
    FILE *to = open_memstream(&text, &size);

    if (!to)
        return NULL;
    fputs("halyard", to);
    for (int i = 0; i < argc; i++) {
        if (argv[i][0] && !argv[i][strspn(argv[i], harmless)]) {
            fprintf(to, " %s", argv[i]);
            continue;
        }
        fputs(" '", to);
        for (const char *c = argv[i]; *c; c++)
            fputs(*c == '\'' ? "'\\''" : (char[]){*c, '\0'}, to);
        fputc('\'', to);
    }
    fclose(to);
    return text;
}

/* Each simulation keeps several files open, and the usual soft limit is 1,024. */
static void allow_many_files(void)
{
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static void print_notes(const char *notes)
{
    for (const char *end; (end = strchr(notes, '\n')); notes = end + 1)
        fprintf(stderr, "Note: %.*s\n", (int)(end - notes), notes);
}

int hy_cli_mdrun(int argc, char **argv)
{
    hy_mdrun_request request;
    hy_console console;
    hy_error err;
    int exit_status;

    if (!hy_mdrun_parse(&request, argc, argv, &exit_status))
        return exit_status;
    catch_signals();
    allow_many_files();
    errno = 0;
    if (request.nice != 0 && nice((int)request.nice) == -1 && errno != 0)
        return hy_cli_fail("-nice: %s", strerror(errno));
    char *command_line = quote_command_line(argc, argv);

    if (!command_line)
        return hy_cli_fail("out of memory");
    request.options.command_line = command_line;
    request.options.stop_requests = &stop_requests;
    hy_console_attach(&console, &request.options, request.verbose, request.quiet);
    print_notes(request.notes);

    const hy_status status = hy_run_ensemble(&request.options, &err);

    hy_console_clear(&console);
    free(command_line);
    return status == HY_OK ? 0 : hy_cli_fail("%s", err.message);
}
