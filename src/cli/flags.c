#include "cli/flags.h"

#include "base/alloc.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NAME = 31, HELP_INDENT = 26, HELP_WIDTH = 96 };

int hy_cli_fail(const char *format, ...)
{
    va_list args;

    fputs("halyard: error: ", stderr);
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    return 1;
}

/* Insertions, deletions, changes and swaps of neighbours, whatever the letter case. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};

    for (int i = 0; i <= a_length; i++)
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const int change = strncasecmp(&a[i - 1], &b[j - 1], 1) != 0;

            cost[i][j] = HY_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            cost[i][j] = HY_MIN(cost[i][j], cost[i - 1][j - 1] + change);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = HY_MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[a_length][b_length];
}

void hy_suggestion_consider(hy_suggestion *suggestion, const char *name)
{
    const int typed_length = (int)strnlen(suggestion->typed, LONGEST_NAME);
    const int distance =
        edit_distance(suggestion->typed, typed_length, name, (int)strnlen(name, LONGEST_NAME));

    if (distance <= (typed_length + 1) / 3 &&
        (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}

/* The name after one or two dashes, or NULL for a value such as "-1". */
static const char *flag_name(const char *word)
{
    if (word[0] != '-')
        return NULL;
    word += word[1] == '-' ? 2 : 1;
    return isalpha((unsigned char)word[0]) ? word : NULL;
}

bool hy_asks_for_help(const char *word)
{
    const char *name = flag_name(word);

    return name && (strcmp(name, "h") == 0 || strcmp(name, "help") == 0);
}

bool hy_asks_for_version(const char *word)
{
    const char *name = flag_name(word);

    return name && strcmp(name, "version") == 0;
}

void hy_print_version(void)
{
    puts("halyard " HY_VERSION);
}

static void print_help(const hy_command_line *line)
{
    int column = 0;

    printf("Usage: halyard %s\n", line->usage);
    for (const hy_flag *flag = line->flags; flag < line->flags + line->flag_count; flag++) {
        const bool name_only = !flag->help || flag->kind == HY_FLAG_REFUSED;

        if (column > 0 && (!name_only || column > HELP_WIDTH - 16)) {
            putchar('\n');
            column = 0;
        }
        if (flag->kind == HY_FLAG_HEADING) {
            printf("\n%s\n", flag->help);
        } else if (name_only) {
            column += printf("%s-%s", column ? " " : "  ", flag->name);
        } else {
            const int width = printf("  -%s%s %s", flag->kind == HY_FLAG_SWITCH ? "[no]" : "",
                                     flag->name, flag->argument ? flag->argument : "");

            printf("%*s%s\n", HY_MAX(HELP_INDENT - width, 1), "", flag->help);
        }
    }
    if (column > 0)
        putchar('\n');
}

static hy_flag *find_flag(const hy_command_line *line, const char *name)
{
    for (size_t i = 0; i < line->flag_count; i++)
        if (line->flags[i].name && strcmp(line->flags[i].name, name) == 0)
            return &line->flags[i];
    return NULL;
}

bool hy_flag_given(const hy_command_line *line, const char *name)
{
    const hy_flag *flag = find_flag(line, name);

    return flag && flag->given;
}

static int refuse_unknown(const hy_command_line *line, const char *command, const char *name)
{
    const char *equals = strchr(name, '=');
    hy_suggestion plain = {.typed = name};
    hy_suggestion negated = {.typed = strncmp(name, "no", 2) == 0 ? name + 2 : ""};

    if (equals)
        return hy_cli_fail("unknown option -%s; a value follows its option after a space: -%.*s %s",
                           name, (int)(equals - name), name, equals + 1);
    for (const hy_flag *flag = line->flags; flag < line->flags + line->flag_count; flag++) {
        if (flag->name)
            hy_suggestion_consider(&plain, flag->name);
        if (flag->name && flag->kind == HY_FLAG_SWITCH)
            hy_suggestion_consider(&negated, flag->name);
    }
    if (negated.best && (!plain.best || negated.distance <= plain.distance))
        return hy_cli_fail("unknown option -%s; did you mean -no%s?", name, negated.best);
    if (plain.best)
        return hy_cli_fail("unknown option -%s; did you mean -%s?", name, plain.best);
    return hy_cli_fail("unknown option -%s; 'halyard %s --help' lists the options", name, command);
}

/* The place of `word` in "one|two|three", or -1. */
static int find_choice(const char *choices, const char *word)
{
    for (int index = 0; *choices; index++) {
        const size_t length = strcspn(choices, "|");

        if (length == strlen(word) && strncasecmp(choices, word, length) == 0)
            return index;
        choices += length + (choices[length] == '|');
    }
    return -1;
}

static int set_switch(const hy_flag *flag, bool negated, const char *word)
{
    const int choice = word ? find_choice("no|yes|false|true|0|1", word) : !negated;

    if (choice < 0 || (word && negated))
        return hy_cli_fail("-%s%s is a switch, and cannot take the value '%s'", negated ? "no" : "",
                           flag->name, word);
    if (flag->value)
        *(bool *)flag->value = choice % 2;
    return 0;
}

static int set_integer(const hy_flag *flag, const char *word)
{
    char *end;

    errno = 0;
    const int64_t number = strtoll(word, &end, 10);

    if (end == word || *end)
        return hy_cli_fail("-%s takes a whole number, not '%s'", flag->name, word);
    if (errno || number < flag->least || number > flag->most)
        return hy_cli_fail("-%s takes a number from %" PRId64 " to %" PRId64 ", not %s", flag->name,
                           flag->least, flag->most, word);
    if (flag->value)
        *(int64_t *)flag->value = number;
    return 0;
}

static int set_real(const hy_flag *flag, const char *word)
{
    char *end;
    const double number = strtod(word, &end);

    if (end == word || *end || !isfinite(number))
        return hy_cli_fail("-%s takes a number, not '%s'", flag->name, word);
    if (flag->value)
        *(double *)flag->value = number;
    return 0;
}

static int set_choice(const hy_flag *flag, const char *word)
{
    const int choice = find_choice(flag->argument, word);

    if (choice < 0)
        return hy_cli_fail("-%s takes one of %s, not '%s'", flag->name, flag->argument, word);
    if (flag->value)
        *(int *)flag->value = choice;
    return 0;
}

static int set_flag(const hy_flag *flag, bool negated, hy_words values)
{
    const char *word = values.count > 0 ? values.words[0] : NULL;

    if (flag->kind == HY_FLAG_REFUSED)
        return hy_cli_fail("-%s is not supported: Halyard has no %s", flag->name, flag->help);
    if (values.count > 1 && flag->kind != HY_FLAG_WORDS)
        return hy_cli_fail("unexpected '%s' after -%s %s", values.words[1], flag->name, word);
    if (flag->kind == HY_FLAG_SWITCH)
        return set_switch(flag, negated, word);
    if (flag->kind != HY_FLAG_OPTIONAL_TEXT && (!word || !*word))
        return hy_cli_fail("-%s needs a value", flag->name);

    switch (flag->kind) {
    case HY_FLAG_INTEGER:
        return set_integer(flag, word);
    case HY_FLAG_REAL:
        return set_real(flag, word);
    case HY_FLAG_CHOICE:
        return set_choice(flag, word);
    case HY_FLAG_WORDS:
        if (flag->value)
            *(hy_words *)flag->value = values;
        return 0;
    default:
        if (flag->value)
            *(const char **)flag->value = word ? word : "";
        return 0;
    }
}

static int take_flag(const hy_command_line *line, const char *command, const char *name,
                     hy_words values)
{
    hy_flag *flag = find_flag(line, name);
    const bool negated = !flag && strncmp(name, "no", 2) == 0;

    if (negated)
        flag = find_flag(line, name + 2);
    if (!flag || (negated && flag->kind != HY_FLAG_SWITCH && flag->kind != HY_FLAG_REFUSED))
        return refuse_unknown(line, command, name);
    if (flag->given)
        return hy_cli_fail("-%s is given twice", flag->name);
    flag->given = true;
    return set_flag(flag, negated, values);
}

/* The words from argv[first] up to the next flag. */
static hy_words values_from(int first, int argc, char **argv)
{
    hy_words values = {.words = (const char *const *)argv + first};

    while (first + values.count < argc && !flag_name(argv[first + values.count]))
        values.count++;
    return values;
}

bool hy_parse_command_line(const hy_command_line *line, int argc, char **argv, int *exit_status)
{
    *exit_status = 0;
    for (int i = 1; i < argc; i++) {
        if (hy_asks_for_help(argv[i])) {
            print_help(line);
            return false;
        }
        if (hy_asks_for_version(argv[i])) {
            hy_print_version();
            return false;
        }
    }

    const hy_words operands = values_from(1, argc, argv);

    if (line->operands)
        *line->operands = operands;
    else if (operands.count > 0)
        *exit_status = hy_cli_fail("unexpected '%s'; 'halyard %s --help' lists the options",
                                   operands.words[0], argv[0]);
    for (int i = 1 + operands.count; i < argc && *exit_status == 0;) {
        const hy_words values = values_from(i + 1, argc, argv);

        *exit_status = take_flag(line, argv[0], flag_name(argv[i]), values);
        i += 1 + values.count;
    }
    return *exit_status == 0;
}
