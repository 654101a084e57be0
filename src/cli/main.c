#include "base/alloc.h"
#include "cli/commands.h"
#include "cli/flags.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"mdrun", hy_cli_mdrun, "Run a GROMACS .tpr: dynamics, minimisation or a rerun"},
    {"check", hy_cli_check, "Say whether run inputs will run, and their device memory"},
    {"devices", hy_cli_devices, "List the devices that Halyard can use"},
    {"tune", hy_cli_tune, "Find the fastest BLAS kernels for a device"},
    {"report", hy_cli_report,
     "Make one page on the runs in a folder: problems, free energies, plots"},
};

static void print_usage(FILE *to)
{
    fputs("Usage: halyard COMMAND [OPTION...]\n"
          "       halyard COMMAND --help\n"
          "       halyard --version\n\n"
          "Commands:\n",
          to);
    for (size_t i = 0; i < HY_COUNT(commands); i++)
        fprintf(to, "  %-9s %s\n", commands[i].name, commands[i].summary);
}

static int run_command(int argc, char **argv)
{
    hy_suggestion suggestion = {.typed = argv[0]};

    for (size_t i = 0; i < HY_COUNT(commands); i++) {
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc, argv);
        hy_suggestion_consider(&suggestion, commands[i].name);
    }
    if (suggestion.best)
        return hy_cli_fail("unknown command '%s'; did you mean '%s'?", argv[0], suggestion.best);
    return hy_cli_fail("unknown command '%s'; 'halyard --help' lists the commands", argv[0]);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return 1;
    }
    if (strcmp(argv[1], "help") == 0 && argc > 2)
        return run_command(2, (char *[]){argv[2], "--help", NULL});
    if (strcmp(argv[1], "help") == 0 || hy_asks_for_help(argv[1])) {
        print_usage(stdout);
        return 0;
    }
    if (hy_asks_for_version(argv[1])) {
        hy_print_version();
        return 0;
    }
    return run_command(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    /* A closed pipe or a file past its size limit then fails the write, like a full disk. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* Otherwise an output file would take a closed stream's place, and get its messages. */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDWR);

    const int status = dispatch(argc, argv);

    if (fflush(stdout) != 0 || ferror(stdout))
        return hy_cli_fail("cannot write to the standard output");
    return status;
}
