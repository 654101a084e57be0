/* The subcommands. Each takes the arguments from its own name on, and returns the exit status. */
#ifndef HY_CLI_COMMANDS_H
#define HY_CLI_COMMANDS_H

int hy_cli_mdrun(int argc, char **argv);
int hy_cli_check(int argc, char **argv);
int hy_cli_devices(int argc, char **argv);
int hy_cli_tune(int argc, char **argv);
int hy_cli_report(int argc, char **argv);

#endif
