#include "cli/mdrun_flags.h"

#include "base/alloc.h"
#include "cli/flags.h"
#include "comm/comm.h"
#include "run/outputs/series.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MAX_THREADS = 1024, DEFAULT_BACKUPS = 99, MOST_WORKING_FLAGS = 96 };

static const char usage[] =
    "mdrun [OPTION...]\n\n"
    "Runs a GROMACS run input, with the options of gmx mdrun, and writes the same files.\n"
    "For example: halyard mdrun -deffnm md -cpi -maxh 24";

static const char scheduling_heading[] =
    "Accepted with a note, as they only steer GROMACS's own scheduling:";

/* The values that hy_run_options holds in another form. */
typedef struct {
    const char *file[HY_FILES];
    const char *common_name;
    hy_words directories, solute, bonded_tables;
    bool append, backup;
    int nonbonded, pin, table_style;
    int64_t domains, threads, threads_each, pin_offset, pin_stride, random_exchanges, replicas;
} typed_values;

static const struct {
    const char *flag, *default_name;
    const char *extensions[6]; /* The first is added to a name that has none of them. */
    const char *refused[4];    /* Formats that GROMACS takes for this file. */
} files[HY_FILES] = {
    [HY_FILE_LOG] = {"g", "md", {".log"}, {0}},
    [HY_FILE_EDR] = {"e", "ener", {".edr"}, {0}},
    [HY_FILE_TRR] = {"o", "traj", {".trr"}, {".tng", ".cpt", ".h5md"}},
    [HY_FILE_XTC] = {"x", "traj_comp", {".xtc"}, {".tng", ".h5md"}},
    [HY_FILE_FINAL] = {"c", "confout", {".gro", ".g96", ".pdb", ".brk", ".ent"}, {".esp"}},
    [HY_FILE_CHECKPOINT] = {"cpo", "state", {".cpt"}, {0}},
    [HY_FILE_TPR] = {"s", "topol", {".tpr"}, {0}},
    [HY_FILE_RESTART] = {"cpi", "state", {".cpt"}, {0}},
    [HY_FILE_RERUN] = {"rerun",
                       "rerun",
                       {".xtc", ".trr", ".gro", ".g96", ".pdb"},
                       {".tng", ".cpt", ".h5md"}},
    [HY_FILE_EDI] = {"ei", "sam", {".edi"}, {0}},
    [HY_FILE_PLUMED] = {"plumed", "plumed", {".dat"}, {0}},
    [HY_FILE_INDEX] = {"n", "index", {".ndx"}, {0}},
};

static bool is_among(const char *extension, const char *const *list)
{
    while (*list && strcasecmp(extension, *list) != 0)
        list++;
    return *list != NULL;
}

static hy_status name_table(hy_path *path, const hy_series *series, const char *name,
                            const char *common_name, hy_error *err)
{
    const char *extension = hy_series_extension(series);

    if (name && *name)
        return hy_path_format(path, err, "%s%s", name,
                              strcasecmp(hy_path_extension(name), extension) == 0 ? "" : extension);
    if (common_name && series->adds_name)
        return hy_path_format(path, err, "%s_%s%s", common_name, series->name, extension);
    return hy_path_format(path, err, "%s%s", common_name ? common_name : series->name, extension);
}

static hy_status name_file(hy_path *path, hy_file_role role, const typed_values *typed,
                           hy_error *err)
{
    const char *name = typed->file[role];

    if (!name || !*name) {
        name = typed->common_name ? typed->common_name : files[role].default_name;
        return hy_path_format(path, err, "%s%s", name, files[role].extensions[0]);
    }
    const char *extension = hy_path_extension(name);

    if (is_among(extension, files[role].refused))
        return hy_fail(err, HY_UNSUPPORTED,
                       "-%s %s: %s files are not supported here; use %s, which GROMACS's tools "
                       "convert",
                       files[role].flag, name, extension, files[role].extensions[0]);
    return hy_path_format(path, err, "%s%s", name,
                          is_among(extension, files[role].extensions) ? ""
                                                                      : files[role].extensions[0]);
}

static hy_status name_files(hy_mdrun_request *request, const typed_values *typed, hy_error *err)
{
    for (hy_file_role role = 0; role < HY_FILES; role++) {
        const hy_series *series = hy_series_of_file(role);

        if (series)
            HY_TRY(name_table(&request->file[role], series, typed->file[role], typed->common_name,
                              err));
        else if (files[role].flag && (role < HY_FILE_RESTART || typed->file[role]))
            HY_TRY(name_file(&request->file[role], role, typed, err));
        else
            continue;
        request->options.file[role] = request->file[role].text;
    }
    return HY_OK;
}

static void add_note(hy_mdrun_request *request, const char *text, const char *more)
{
    const size_t used = strlen(request->notes);

    snprintf(request->notes + used, sizeof request->notes - used, "%s%s", text, more);
}

static void note_scheduling_flags(hy_mdrun_request *request, const hy_command_line *line)
{
    const char *heading = NULL;

    for (const hy_flag *flag = line->flags; flag < line->flags + line->flag_count; flag++) {
        if (flag->kind == HY_FLAG_HEADING)
            heading = flag->help;
        else if (heading == scheduling_heading && flag->given)
            add_note(request, request->notes[0] ? " -" : "Ignoring -", flag->name);
    }
    if (request->notes[0])
        add_note(request, ": that only steers GROMACS's own scheduling.", "\n");
}

static void note_idle_flags(hy_mdrun_request *request, const hy_command_line *line,
                            const typed_values *typed)
{
    note_scheduling_flags(request, line);
    if (!request->options.pin && (typed->pin_offset || typed->pin_stride))
        add_note(request, "Ignoring -pinoffset and -pinstride without -pin on.", "\n");
    if (!request->options.exchange_interval &&
        (hy_flag_given(line, "nex") || hy_flag_given(line, "reseed")))
        add_note(request, "Ignoring -nex and -reseed without -replex.", "\n");
}

static hy_status count_warned_steps(int *count, hy_error *err)
{
    const char *setting = getenv("GMX_MAXCONSTRWARN");
    char *end;

    *count = HY_MD_MOST_WARNED_STEPS;
    if (!setting || !*setting)
        return HY_OK;
    const long number = strtol(setting, &end, 10);

    if (*end || number > INT_MAX)
        return hy_fail(err, HY_INVALID, "GMX_MAXCONSTRWARN must be a whole number, not '%s'",
                       setting);
    *count = (int)HY_MAX(number, -1);
    return HY_OK;
}

static hy_status count_backups(const typed_values *typed, int *count, hy_error *err)
{
    const char *setting = getenv("GMX_MAXBACKUP");
    char *end;

    *count = typed->backup ? DEFAULT_BACKUPS : 0;
    if (!typed->backup || !setting || !*setting)
        return HY_OK;
    const long number = strtol(setting, &end, 10);

    if (*end || number > INT_MAX)
        return hy_fail(err, HY_INVALID, "GMX_MAXBACKUP must be a whole number, not '%s'", setting);
    *count = (int)HY_MAX(number, 0);
    return HY_OK;
}

static hy_status check_tempering(const typed_values *typed, const hy_run_options *options,
                                 hy_error *err)
{
    if (!typed->solute.count && (typed->replicas || options->solute_temperature != 0))
        return hy_fail(err, HY_INVALID, "-replicas and -tmax need -solute");
    if (!typed->solute.count && typed->file[HY_FILE_INDEX])
        return hy_fail(err, HY_INVALID, "-n has no use without -solute");
    if (!typed->solute.count)
        return HY_OK;
    if (typed->replicas ? typed->directories.count > 0 : typed->directories.count < 2)
        return hy_fail(
            err, HY_INVALID,
            "-solute needs either -replicas, or two directories or more after -multidir");
    if (options->solute_temperature == 0)
        return hy_fail(err, HY_INVALID, "-solute needs -tmax");
    if (!options->exchange_interval && !typed->file[HY_FILE_RERUN])
        return hy_fail(err, HY_INVALID, "-solute needs -replex, or -rerun");
    return HY_OK;
}

/* Their numbers are of one width, so that a shell lists them in order. */
static hy_words name_replicas(hy_mdrun_request *request, int count)
{
    const int width = count > 100 ? 3 : count > 10 ? 2 : 1;

    for (int i = 0; i < count; i++) {
        snprintf(request->replica[i], sizeof request->replica[i], "replica%0*d", width, i);
        request->replicas[i] = request->replica[i];
    }
    return (hy_words){request->replicas, count};
}

static hy_status check_combinations(const typed_values *typed, const hy_run_options *options,
                                    hy_error *err)
{
    if (typed->directories.count > HY_MAX_SIMULATIONS)
        return hy_fail(err, HY_UNSUPPORTED, "-multidir takes at most %d directories",
                       HY_MAX_SIMULATIONS);
    if (options->exchange_interval && typed->directories.count < 2)
        return hy_fail(err, HY_INVALID, "-replex needs at least two directories after -multidir");
    if (options->hamiltonian_exchange && !options->exchange_interval)
        return hy_fail(err, HY_INVALID, "-hrex needs -replex");
    if (options->profile && typed->directories.count > 1)
        return hy_fail(err, HY_INVALID, "-profile times one simulation; leave out -multidir");
    if (!typed->file[HY_FILE_RERUN])
        return HY_OK;
    if (options->exchange_interval || options->steps != HY_STEPS_OF_INPUT)
        return hy_fail(err, HY_INVALID, "-rerun cannot be combined with -nsteps or -replex");
    return HY_OK;
}

static hy_status interpret(hy_mdrun_request *request, const hy_command_line *line,
                           typed_values *typed, hy_error *err)
{
    hy_run_options *options = &request->options;

    HY_TRY(check_tempering(typed, options, err));
    if (typed->replicas)
        typed->directories = name_replicas(request, (int)typed->replicas);
    HY_TRY(check_combinations(typed, options, err));
    HY_TRY(name_files(request, typed, err));
    HY_TRY(count_backups(typed, &options->max_backups, err));
    HY_TRY(count_warned_steps(&options->most_warned_steps, err));
    options->cavity_masses = getenv("GMX_TPIC_MASSES");
    options->distance_ensemble = getenv("GMX_DISRE_ENSEMBLE_SIZE");
    options->checkpoint_is_named =
        typed->file[HY_FILE_CHECKPOINT] && *typed->file[HY_FILE_CHECKPOINT];
    options->restart_is_named = typed->file[HY_FILE_RESTART] && *typed->file[HY_FILE_RESTART];
    if (hy_flag_given(line, "append"))
        options->append = typed->append ? HY_APPEND_ALWAYS : HY_APPEND_NEVER;
    options->device_kind = (hy_device_kind)typed->nonbonded;
    options->domains = (int)typed->domains;
    options->threads = (int)typed->threads;
    options->threads_each = (int)typed->threads_each;
    options->pin = typed->pin == 1;
    options->bare_tables = typed->table_style == 2;
    options->pin_offset = (int)typed->pin_offset;
    options->pin_stride = (int)HY_MAX(typed->pin_stride, 1);
    options->inputs.bonded_tables = typed->bonded_tables.words;
    options->inputs.bonded_table_count = typed->bonded_tables.count;
    options->inputs.common_name = typed->common_name;
    options->directories = typed->directories.words;
    options->directory_count = typed->directories.count;
    options->solute = typed->solute.words;
    options->solute_count = typed->solute.count;
    options->shares_inputs = typed->replicas > 0;
    options->random_exchanges = (int)typed->random_exchanges;
    options->wants_field_table = hy_flag_given(line, "field");
    if (options->gpu_ids && !*options->gpu_ids) /* As from a script's empty variable. */
        options->gpu_ids = NULL;
    options->notes = request->notes;
    note_idle_flags(request, line, typed);
    return HY_OK;
}

#define FLAG(name_, kind_, value_, argument_, help_)                                               \
    {                                                                                              \
        .name = (name_), .kind = HY_FLAG_##kind_, .value = (value_), .argument = (argument_),      \
        .help = (help_)                                                                            \
    }
#define INTEGER(name_, value_, least_, most_, help_)                                               \
    {                                                                                              \
        .name = (name_), .kind = HY_FLAG_INTEGER, .value = (value_), .argument = "N",              \
        .help = (help_), .least = (least_), .most = (most_)                                        \
    }
#define HEADING(text) FLAG(NULL, HEADING, NULL, NULL, text)
#define SWITCH(name, value, help) FLAG(name, SWITCH, value, NULL, help)
#define FILE_NAME(name, role, help) FLAG(name, OPTIONAL_TEXT, &typed.file[role], "[FILE]", help)
#define DROPPED(name, kind, choices) FLAG(name, kind, NULL, choices, NULL)
#define REFUSED(name, feature) FLAG(name, REFUSED, NULL, NULL, feature)

static const hy_flag flags_without_effect[] = {
    HEADING(scheduling_heading),
    INTEGER("npme", NULL, -1, INT_MAX, NULL),
    INTEGER("ntomp_pme", NULL, 0, INT_MAX, NULL),
    INTEGER("nstlist", NULL, 0, INT_MAX, NULL),
    DROPPED("dd", WORDS, NULL),
    DROPPED("ddorder", CHOICE, "interleave|pp_pme|cartesian"),
    DROPPED("ddcheck", SWITCH, NULL),
    DROPPED("ddbondcomm", SWITCH, NULL),
    DROPPED("ddcsx", TEXT, NULL),
    DROPPED("ddcsy", TEXT, NULL),
    DROPPED("ddcsz", TEXT, NULL),
    DROPPED("rdd", REAL, NULL),
    DROPPED("rcon", REAL, NULL),
    DROPPED("dlb", CHOICE, "auto|no|yes"),
    DROPPED("dds", REAL, NULL),
    DROPPED("gputasks", OPTIONAL_TEXT, NULL),
    DROPPED("pme", CHOICE, "auto|cpu|gpu"),
    DROPPED("pmefft", CHOICE, "auto|cpu|gpu"),
    DROPPED("bonded", CHOICE, "auto|cpu|gpu"),
    DROPPED("update", CHOICE, "auto|cpu|gpu"),
    DROPPED("nbfe", CHOICE, "auto|cpu|gpu"),

    HEADING("Accepted while the input leaves their method off, so that there is nothing to write:"),
    DROPPED("mtx", OPTIONAL_TEXT, NULL),
    DROPPED("if", OPTIONAL_TEXT, NULL),

    HEADING("Not supported:"),
    REFUSED("tablep", "tabulated pair potentials"),
    REFUSED("membed", "membrane embedding"),
    REFUSED("mp", "membrane embedding"),
    REFUSED("mn", "membrane embedding"),
    REFUSED("imdport", "interactive MD"),
    REFUSED("imdwait", "interactive MD"),
    REFUSED("imdterm", "interactive MD"),
    REFUSED("imdpull", "interactive MD"),
};

/* A heading, and a flag for the file of each series. Returns their count. */
static int list_table_flags(typed_values *typed, char (*help)[128], hy_flag *flags)
{
    int count = 0;

    flags[count++] = (hy_flag)HEADING("Tables, for the methods that have them:");
    for (hy_file_role role = HY_FILE_SERIES; role < HY_GROWING_FILES; role++) {
        const hy_series *series = hy_series_of_file(role);

        if (!series)
            continue;
        snprintf(*help, sizeof *help, "Of %s (%s%s)", series->contents, series->name,
                 hy_series_extension(series));
        flags[count++] =
            (hy_flag)FLAG(series->flag, OPTIONAL_TEXT, &typed->file[role], "[FILE]", *help++);
    }
    return count;
}

/* Adds the flags of tables, and those without effect, and reads the command line. */
static bool parse(hy_mdrun_request *request, typed_values *typed, const hy_flag *working_flags,
                  int count, int argc, char **argv, int *exit_status)
{
    hy_flag flags[MOST_WORKING_FLAGS + 1 + HY_SERIES_FILES + HY_COUNT(flags_without_effect)];
    char table_help[HY_SERIES_FILES][128];
    const int working = count + list_table_flags(typed, table_help, flags + count);
    const hy_command_line line = {
        .usage = usage, .flags = flags, .flag_count = working + HY_COUNT(flags_without_effect)};
    hy_error err;

    memcpy(flags, working_flags, count * sizeof *flags);
    memcpy(flags + working, flags_without_effect, sizeof flags_without_effect);
    if (!hy_parse_command_line(&line, argc, argv, exit_status))
        return false;
    if (interpret(request, &line, typed, &err) != HY_OK)
        *exit_status = hy_cli_fail("%s", err.message);
    return *exit_status == 0;
}

bool hy_mdrun_parse(hy_mdrun_request *request, int argc, char **argv, int *exit_status)
{
    *request = (hy_mdrun_request){.options = {.write_final = true,
                                              .tune_pme = true,
                                              .checkpoint_minutes = 15,
                                              .steps = HY_STEPS_OF_INPUT,
                                              .reset_step = -1,
                                              .large_force = -1,
                                              .exchange_seed = -1}};
    hy_run_options *o = &request->options;
    typed_values typed = {.backup = true};
    const hy_flag working_flags[] = {
        HEADING("Files:"),
        FLAG("deffnm", TEXT, &typed.common_name, "NAME", "The default name of every file"),
        FILE_NAME("s", HY_FILE_TPR, "Run input (topol.tpr)"),
        FILE_NAME("o", HY_FILE_TRR, "Full-precision trajectory (traj.trr)"),
        FILE_NAME("x", HY_FILE_XTC, "Compressed trajectory (traj_comp.xtc)"),
        FILE_NAME("c", HY_FILE_FINAL, "Last configuration: .gro, .g96 or .pdb (confout.gro)"),
        FILE_NAME("e", HY_FILE_EDR, "Energies (ener.edr)"),
        FILE_NAME("g", HY_FILE_LOG, "Log (md.log)"),
        FLAG("xvg", CHOICE, &typed.table_style, "xmgrace|xmgr|none",
             "none: .xvg files without headers"),
        FILE_NAME("rerun", HY_FILE_RERUN,
                  "Compute the energies of this .xtc, .trr, .gro, .g96 or .pdb"),
        FLAG("tableb", WORDS, &typed.bonded_tables, "FILE...",
             "Tabulated bonded terms, named as in table_b0.xvg"),
        FLAG("table", OPTIONAL_TEXT, &o->inputs.table, "[FILE]",
             "Tabulated walls are this name with _GROUP_wall0 (table.xvg)"),
        FLAG("awh", OPTIONAL_TEXT, &o->inputs.awh, "[FILE]",
             "The first PMF and the target of awh-user-data (awhinit.xvg)"),
        SWITCH("rerunvsite", &o->rerun_places_sites, "Place virtual sites anew in a rerun (no)"),
        FILE_NAME("ei", HY_FILE_EDI, "Run essential dynamics or flooding (sam.edi)"),
        FILE_NAME("plumed", HY_FILE_PLUMED, "Run PLUMED, from PLUMED_KERNEL, with this input"),
        SWITCH("confout", &o->write_final, "Write the last configuration and checkpoint (yes)"),
        SWITCH("backup", &typed.backup, "Keep older outputs as #name.1# (yes)"),

        HEADING("Length and restarts:"),
        INTEGER("nsteps", &o->steps, HY_STEPS_OF_INPUT, INT64_MAX,
                "Take this many steps; -1 for no end (as in the input)"),
        FLAG("maxh", REAL, &o->max_hours, "HOURS", "Stop with a checkpoint at 99% of this time"),
        FILE_NAME("cpi", HY_FILE_RESTART, "Continue from this checkpoint if it exists (state.cpt)"),
        FILE_NAME("cpo", HY_FILE_CHECKPOINT, "Write checkpoints here (state.cpt)"),
        FLAG("cpt", REAL, &o->checkpoint_minutes, "MINUTES", "Time between checkpoints (15)"),
        SWITCH("cpnum", &o->number_checkpoints, "Keep every checkpoint, named by its step (no)"),
        SWITCH("append", &typed.append, "Continue the old outputs, or start .part0002 files (yes)"),

        HEADING("Hardware:"),
        FLAG("device", TEXT, &o->device, "NAME", "cpu, cuda[:N] or opencl[:N] (the best there is)"),
        FLAG("nb", CHOICE, &typed.nonbonded, "auto|cpu|gpu", "Where the whole step runs (auto)"),
        FLAG("gpu_id", OPTIONAL_TEXT, &o->gpu_ids, "LIST",
             "The GPUs that may be used, such as 0,2"),
        INTEGER("ntmpi", &typed.domains, 0, HY_MAX_RANKS,
                "Domains in this process, one for each GPU (1)"),
        INTEGER("nt", &typed.threads, 0, MAX_THREADS, "CPU threads in all (every core)"),
        INTEGER("ntomp", &typed.threads_each, 0, MAX_THREADS,
                "CPU threads for each simulation or domain"),
        FLAG("pin", CHOICE, &typed.pin, "auto|on|off", "on: keep each simulation to its own cores"),
        INTEGER("pinoffset", &typed.pin_offset, 0, INT_MAX, "The first of those cores (0)"),
        INTEGER("pinstride", &typed.pin_stride, 0, INT_MAX, "The distance between them (1)"),

        HEADING("Ensembles:"),
        FLAG("multidir", WORDS, &typed.directories, "DIR...",
             "Run one simulation in each of these"),
        INTEGER("replex", &o->exchange_interval, 0, INT_MAX,
                "Try to exchange configurations every N steps"),
        INTEGER("nex", &typed.random_exchanges, 0, INT_MAX,
                "Try N random pairs each time, not neighbours"),
        INTEGER("reseed", &o->exchange_seed, INT_MIN, INT64_MAX,
                "Seed of the exchanges (the first input's ld-seed)"),
        SWITCH("hrex", &o->hamiltonian_exchange,
               "Judge swaps in both systems; the default if the inputs differ"),

        HEADING("Solute tempering, with -replex:"),
        FLAG("solute", WORDS, &typed.solute, "NAME...",
             "Groups, molecule types, or atoms such as 1-22"),
        FILE_NAME("n", HY_FILE_INDEX, "Index file with those groups"),
        FLAG("tmax", REAL, &o->solute_temperature, "KELVIN", "The solute's in the last replica"),
        INTEGER("replicas", &typed.replicas, 2, HY_MAX_UNLIKE_REPLICAS,
                "Make N replicas of the input, in replica0 and so on"),

        HEADING("Reporting:"),
        SWITCH("v", &request->verbose, "Report progress more often (no)"),
        SWITCH("quiet", &request->quiet, "Print only notes and errors (no)"),
        INTEGER("stepout", &o->progress_steps, 0, INT64_MAX, "Report progress every N steps"),
        SWITCH("resethway", &o->reset_halfway, "Time only the second half of the run (no)"),
        INTEGER("resetstep", &o->reset_step, -1, INT64_MAX, "Time only what follows N steps"),
        FLAG("pforce", REAL, &o->large_force, "FORCE", "List forces from this on, in kJ/mol/nm"),
        SWITCH("tunepme", &o->tune_pme, "Split electrostatics a faster way, as accurately (yes)"),
        SWITCH("profile", &o->profile, "Tabulate the time of each kernel; slows the run (no)"),
        INTEGER("nice", &request->nice, -20, 19, "Change the priority of the process (0)"),

        HEADING("Accepted, with nothing to change (every run is repeatable):"),
        SWITCH("reprod", NULL, NULL),
        SWITCH("copyright", NULL, NULL),
    };

    _Static_assert(HY_COUNT(working_flags) <= MOST_WORKING_FLAGS, "parse has room for them");
    return parse(request, &typed, working_flags, HY_COUNT(working_flags), argc, argv, exit_status);
}
