/* Command lines in GROMACS's style, from a table: -name VALUE, -name and -noname. */
#ifndef HY_CLI_FLAGS_H
#define HY_CLI_FLAGS_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *const *words;
    int count;
} hy_words;

/* Beside each kind is what hy_flag.value points to. */
typedef enum {
    HY_FLAG_HEADING,       /* Only a line of the help. */
    HY_FLAG_SWITCH,        /* bool */
    HY_FLAG_INTEGER,       /* int64_t, from `least` to `most` */
    HY_FLAG_REAL,          /* double */
    HY_FLAG_TEXT,          /* const char * */
    HY_FLAG_OPTIONAL_TEXT, /* const char *, which is "" if no value follows */
    HY_FLAG_CHOICE,        /* int: an index into `argument`, which is "one|two|three" */
    HY_FLAG_WORDS,         /* hy_words; at least one */
    HY_FLAG_REFUSED        /* Nothing. `help` names the missing feature. */
} hy_flag_kind;

typedef struct {
    const char *name; /* Without the dash. */
    hy_flag_kind kind;
    void *value;          /* NULL to check the value and drop it. */
    const char *argument; /* Stands for the value in the help. */
    const char *help;     /* Flags without it are listed by name only. */
    int64_t least, most;
    bool given; /* Set by the parser. */
} hy_flag;

typedef struct {
    const char *usage; /* Follows "Usage: halyard ". */
    hy_flag *flags;
    size_t flag_count;
    hy_words *operands; /* Receives the words before the first flag; NULL if there may be none. */
} hy_command_line;

/* True if the command should go on. If not, the help, the version or an error has been printed, and
 * *exit_status is set. */
bool hy_parse_command_line(const hy_command_line *line, int argc, char **argv, int *exit_status);
bool hy_flag_given(const hy_command_line *line, const char *name);

bool hy_asks_for_help(const char *word);
bool hy_asks_for_version(const char *word);
void hy_print_version(void);

/* Prints the message as an error, and returns the exit status for that. */
int hy_cli_fail(const char *format, ...) HY_PRINTF(1);

/* Set `typed`, then offer every known name. `best` stays NULL if none is close. */
typedef struct {
    const char *typed;
    const char *best;
    int distance;
} hy_suggestion;

void hy_suggestion_consider(hy_suggestion *suggestion, const char *name);

#endif
