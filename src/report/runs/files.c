/* Which log, input and tables belong to an energy file. The command line in the log names them, and
 * without a log they are taken to share the energy file's name. */
#include "base/alloc.h"
#include "report/runs/run.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

bool hy_file_exists(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

/* Copies the next word without its quotes, and returns what follows it. */
static const char *take_word(const char *text, char *word)
{
    bool quoted = false;

    for (text += strspn(text, " "); *text && (quoted || *text != ' '); text++) {
        if (!quoted && text[0] == '\\' && text[1] == '\'')
            *word++ = *++text;
        else if (*text == '\'')
            quoted = !quoted;
        else
            *word++ = *text;
    }
    *word = '\0';
    return text;
}

const char *hy_command_word(hy_pool *pool, const char *command_line, const char *flag, int place)
{
    char *word = command_line ? malloc(strlen(command_line) + 1) : NULL;
    const char *found = NULL;

    pool->failed |= command_line && !word;
    for (int since_flag = -1; word && *command_line && !found;) {
        command_line = take_word(command_line, word);
        if (word[0] == '-' && word[1] >= 'a')
            since_flag = strcmp(word, flag) == 0 ? 0 : -1;
        else if (since_flag >= 0)
            since_flag++;
        if (since_flag == place)
            found = hy_print(pool, "%s", word);
    }
    free(word);
    return found;
}

static const char *last_component(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static const char *without(hy_pool *pool, const char *text, const char *end)
{
    return ends_with(text, end) ? hy_print(pool, "%.*s", (int)(strlen(text) - strlen(end)), text)
                                : text;
}

static bool is_pull_table(const char *usual)
{
    return strncmp(usual, "pull", strlen("pull")) == 0;
}

/* The name, without its extension, that this command gives a file. */
static const char *name_by_command(hy_pool *pool, const char *command, const char *flag,
                                   const char *usual, const char *extension)
{
    const char *given = hy_command_word(pool, command, flag, 1);
    const char *common = hy_command_word(pool, command, "-deffnm", 1);

    if (given)
        return without(pool, given, extension);
    if (!common)
        return usual;
    return is_pull_table(usual) ? hy_print(pool, "%s_%s", common, usual) : common;
}

enum { CANDIDATES = 3 };

/* Where a file may be, the likeliest place first. The folders may have been moved since the run. */
static void list_candidates(hy_report_run *run, const char *flag, const char *usual,
                            const char *extension, const char *names[CANDIDATES])
{
    hy_pool *pool = &run->section.pool;
    const char *command = run->log.command_line;
    const char *named = name_by_command(pool, command, flag, usual, extension);
    const char *energies = name_by_command(pool, command, "-e", "ener", ".edr");
    const char *working_folder = run->folder;

    for (const char *c = energies; *c && *energies != '/'; c++)
        if (*c == '/' && c[-1] != '.')
            working_folder = hy_print(pool, "%s../", working_folder);
    const char *beside = hy_print(pool, "%s%s", run->folder, last_component(named));
    const char *alike =
        hy_print(pool, "%s%s%s%s", run->folder, run->stem, is_pull_table(usual) ? "_" : "",
                 is_pull_table(usual) ? usual : "");

    if (!command && strcmp(run->stem, "ener") != 0) {
        names[0] = names[1] = names[2] = alike;
        return;
    }
    names[0] = *named == '/' ? beside : hy_print(pool, "%s%s", working_folder, named);
    names[1] = *named == '/' ? named : beside;
    names[2] = alike;
}

const char *hy_find_table(hy_report_run *run, const char *flag, const char *usual)
{
    const char *names[CANDIDATES];

    list_candidates(run, flag, usual, ".xvg", names);
    for (int i = 0; i < CANDIDATES; i++)
        if (hy_file_exists(hy_print(&run->section.pool, "%s%s.xvg", names[i], run->parts->suffix)))
            return names[i];
    /* With -deffnm, GROMACS adds _pullx and _pullf only where the two names would otherwise clash.
     */
    const char *plain = hy_print(&run->section.pool, "%s%s", run->folder, run->stem);
    const bool is_only_table = run->input->writes_positions != run->input->writes_forces &&
                               (!run->input->alchemy.active || run->input->alchemy.in_edr);

    return is_only_table && strncmp(run->log.program, "GROMACS", strlen("GROMACS")) == 0 &&
                   hy_command_word(&run->section.pool, run->log.command_line, "-deffnm", 1) &&
                   hy_file_exists(
                       hy_print(&run->section.pool, "%s%s.xvg", plain, run->parts->suffix))
               ? plain
               : NULL;
}

/* Whether the command line in that log names the run's energy file. */
static bool is_log_of(const hy_report_run *run, hy_pool *pool, const char *path)
{
    hy_mdrun_log log = {0};
    const bool matches =
        hy_file_exists(path) && hy_mdrun_log_read(path, true, &log, NULL) == HY_OK &&
        log.command_line && strstr(log.command_line, "mdrun") &&
        strcmp(last_component(name_by_command(pool, log.command_line, "-e", "ener", ".edr")),
               run->stem) == 0;

    free(log.command_line);
    return matches;
}

static const char *find_log(hy_report_run *run)
{
    hy_pool *pool = &run->section.pool;
    const char *ending = hy_print(pool, "%s.log", run->parts->suffix);
    const char *found = hy_print(pool, "%s%s%s", run->folder, run->stem, ending);

    if (hy_file_exists(found))
        return without(pool, found, ending);
    DIR *folder = opendir(hy_print(pool, "%s.", run->folder));

    found = NULL;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (!ends_with(entry->d_name, ending) ||
            (!*run->parts->suffix && strstr(entry->d_name, ".part")))
            continue;
        const char *path = hy_print(pool, "%s%s", run->folder, entry->d_name);

        if (is_log_of(run, pool, path) && (!found || strcmp(path, found) < 0))
            found = path;
    }
    if (folder)
        closedir(folder);
    return found ? without(pool, found, ending) : NULL;
}

hy_status hy_read_logs(hy_report_run *run, hy_pool *pool, hy_mdrun_log *log, hy_error *err)
{
    for (const hy_run_part *part = run->parts; part && run->log_name; part = part->next) {
        const char *path = hy_print(pool, "%s%s.log", run->log_name, part->suffix);

        if (hy_file_exists(path))
            HY_TRY(hy_mdrun_log_read(path, false, log, err));
    }
    return HY_OK;
}

static bool agrees_with_log(const hy_outline *input, const hy_mdrun_log *log)
{
    for (int key = 0; key < HY_FINGERPRINT_KEYS; key++)
        if (log->fingerprint[key] != 0 && log->fingerprint[key] != input->fingerprint[key])
            return false;
    return true;
}

void hy_read_log_and_input(hy_report_run *run)
{
    hy_section *section = &run->section;
    const char *names[CANDIDATES], *trouble = NULL;
    hy_error err;

    run->log_name = find_log(run);
    if (hy_read_logs(run, &section->pool, &run->log, &err) != HY_OK)
        hy_add_problem(section, HY_PROBLEM_UNREADABLE,
                       hy_print(&section->pool, "%s.", err.message));
    list_candidates(run, "-s", "topol", ".tpr", names);
    for (int i = 0; i < CANDIDATES && !run->input; i++) {
        const char *path = hy_print(&section->pool, "%s.tpr", names[i]);

        if (!hy_file_exists(path))
            continue;
        if (hy_outline_read(path, &run->input, &err) != HY_OK) {
            trouble = hy_print(&section->pool, "%s.", err.message);
        } else if (!agrees_with_log(run->input, &run->log)) {
            trouble = hy_print(&section->pool,
                               "%s has other settings than the log lists, so it was replaced "
                               "after the run. It is not used.",
                               path);
            hy_outline_free(run->input);
            run->input = NULL;
        }
        run->input_path = path;
    }
    if (!run->input && trouble)
        hy_add_problem(section, HY_PROBLEM_UNREADABLE, trouble);
    else if (!run->input)
        hy_add_problem(section, HY_PROBLEM_NO_SETTINGS,
                       hy_print(&section->pool, "There is no %s.tpr.", last_component(names[0])));
}
