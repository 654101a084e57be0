#include "run/plumed/input.h"

#include "base/alloc.h"
#include "run/disk/disk.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum { MOST_BYTES = 64 << 20, MOST_FILES = 1000, DEEPEST_INCLUDE = 20 };

typedef struct {
    const hy_plumed_place *place;
    hy_plumed_input *input;
    int files;
    bool continues; /* A statement goes on between two lines with "...". */
    bool is_bias;   /* Of the present statement. */
} reader;

typedef struct {
    const char *start;
    size_t length;
} span;

static hy_status append(hy_bytes *to, span text, hy_error *err)
{
    if (to->size + text.length > MOST_BYTES)
        return hy_fail(err, HY_UNSUPPORTED, "the input is larger than %d MB", MOST_BYTES >> 20);
    HY_TRY(hy_bytes_reserve(to, text.length + 1, err));
    memcpy(to->data + to->size, text.start, text.length);
    to->size += text.length;
    to->data[to->size] = '\0';
    return HY_OK;
}

/* PLUMED takes its keywords in any case. */
static bool starts_with(span text, const char *prefix)
{
    return text.length >= strlen(prefix) && strncasecmp(text.start, prefix, strlen(prefix)) == 0;
}

static bool is(span text, const char *word)
{
    return text.length == strlen(word) && starts_with(text, word);
}

static bool is_among(span text, const char *const *words)
{
    while (*words && !is(text, *words))
        words++;
    return *words != NULL;
}

/* Takes the next word off `rest`. Blanks, and commas if asked, end it outside braces. */
static span next_word(span *rest, bool commas)
{
    const char *end = rest->start + rest->length, *c = rest->start;
    int depth = 0;

    while (c < end && (isspace((unsigned char)*c) || (commas && *c == ',')))
        c++;
    const char *start = c;

    for (; c < end && (depth > 0 || !(isspace((unsigned char)*c) || (commas && *c == ','))); c++) {
        depth += (*c == '{') - (*c == '}');
        if (depth < 0)
            break;
    }
    *rest = (span){c, (size_t)(end - c)};
    return (span){start, (size_t)(c - start)};
}

static span without_braces(span word)
{
    const bool braced =
        word.length >= 2 && *word.start == '{' && word.start[word.length - 1] == '}';

    return braced ? (span){word.start + 1, word.length - 2} : word;
}

/* Leaves out comments, carriage returns and a byte-order mark. */
static hy_status read_text(const char *path, hy_bytes *text, hy_error *err)
{
    FILE *file = fopen(path, "re");
    bool in_comment = false;
    size_t count = 0;

    if (!file)
        return hy_fail_io(err, path, "open");
    hy_status status = append(text, (span){"", 0}, err);

    for (int c; status == HY_OK && (c = getc(file)) != EOF;) {
        in_comment = c != '\n' && (in_comment || c == '#');
        if (c == '\0' || ++count > MOST_BYTES)
            status = hy_fail(err, HY_INVALID, "%s is not a text of at most %d MB", path,
                             MOST_BYTES >> 20);
        else if (!in_comment && c != '\r')
            status = append(text, (span){&(char){(char)c}, 1}, err);
        if (status == HY_OK && count == 3 && strcmp((char *)text->data, "\xef\xbb\xbf") == 0)
            text->data[text->size = 0] = '\0';
    }
    if (status == HY_OK && ferror(file))
        status = hy_fail_io(err, path, "read");
    (void)fclose(file);
    return status;
}

/* A list is written KEY=@replicas:a,b or KEY=@replicas:{a b} or KEY={@replicas:a b}. */
static hy_status choose_replica(const char *text, int replica, hy_bytes *chosen, hy_error *err)
{
    static const char mark[] = "@replicas:";
    const char *end = text + strlen(text);

    for (const char *found; (found = strstr(text, mark));) {
        const bool in_braces = found > text && found[-1] == '{';
        const char *start = in_braces ? found - 1 : found + strlen(mark);
        span rest = {start, (size_t)(end - start)};
        span list = without_braces(next_word(&rest, false));
        span element = {start, 0};

        if (in_braces && !starts_with(list, mark))
            return hy_fail(err, HY_INVALID, "a list of @replicas: has no closing brace");
        if (in_braces)
            list = (span){list.start + strlen(mark), list.length - strlen(mark)};
        for (int i = 0; i <= replica; i++)
            element = next_word(&list, true);
        if (element.length == 0)
            return hy_fail(err, HY_INVALID, "a list of @replicas: has no element for replica %d",
                           replica);
        HY_TRY(append(chosen, (span){text, (size_t)(found - in_braces - text)}, err));
        HY_TRY(append(chosen, element, err));
        text = rest.start;
    }
    return append(chosen, (span){text, (size_t)(end - text)}, err);
}

/* PLUMED is not told that it evaluates another replica's configuration, so it must be due to renew
 * its neighbour lists and to compute every bias in such a step. */
static hy_status check_for_exchange(const reader *r, span word, hy_error *err)
{
    const int64_t interval = r->place->exchange_interval;

    if (is(word, "ADAPTIVE=DIFF") || starts_with(word, "NEIGH_SIZE="))
        return hy_fail(err, HY_UNSUPPORTED, "%.*s cannot be used with -replex", (int)word.length,
                       word.start);
    if (!starts_with(word, "NL_STRIDE=") && !(r->is_bias && starts_with(word, "STRIDE=")))
        return HY_OK;
    const long long stride = strtoll(strchr(word.start, '=') + 1, NULL, 10);

    if (stride <= 0 || interval % stride != 0)
        return hy_fail(err, HY_INVALID, "-replex %" PRId64 " must be a multiple of %.*s", interval,
                       (int)word.length, word.start);
    return HY_OK;
}

static hy_status check_word(reader *r, span word, hy_error *err)
{
    static const char *const biases[] = {
        "ABMD",    "BIASVALUE",       "EXTENDED_LAGRANGIAN", "EXTERNAL",   "LOWER_WALLS",
        "METAD",   "MOVINGRESTRAINT", "OPES_EXPANDED",       "OPES_METAD", "OPES_METAD_EXPLORE",
        "PBMETAD", "RESTRAINT",       "UPPER_WALLS",         "MAXENT",     "VES_LINEAR_EXPANSION",
        NULL};
    static const char *const over_mpi[] = {"WALKERS_MPI",
                                           "MULTIPLE_WALKERS",
                                           "RANDOM_EXCHANGES",
                                           "ENSEMBLE",
                                           "METAINFERENCE",
                                           "DOSCORE",
                                           "CALIBER",
                                           "EMMI",
                                           "EMMIVOX",
                                           "MAXENT",
                                           "RESCALE",
                                           "WHAM_WEIGHTS",
                                           "GATHER_REPLICAS",
                                           "LOGMFD",
                                           NULL};

    /* LOAD may add any action. */
    static const char *const attached[] = {"ENERGY",  "LOAD",       "GPU",       "PYTORCH_MODEL",
                                           "EMMIVOX", "METATENSOR", "METATOMIC", "INCLUDE",
                                           "PLUMED",  NULL};

    r->input->is_attached |= is_among(word, attached);
    r->is_bias |= is_among(word, biases);
    if (starts_with(word, "WALKERS_N=")) {
        const long walkers = strtol(word.start + strlen("WALKERS_N="), NULL, 10);

        r->input->walkers = HY_MAX(r->input->walkers, walkers);
    }
    if (r->place->replicas > 1 && (is_among(word, over_mpi) || starts_with(word, "RECT=")))
        return hy_fail(err, HY_UNSUPPORTED,
                       "not implemented: %.*s with -multidir, as PLUMED would need MPI for it. "
                       "Walkers can share hills with WALKERS_N, WALKERS_ID and WALKERS_DIR",
                       (int)word.length, word.start);
    return r->place->exchange_interval > 0 ? check_for_exchange(r, word, err) : HY_OK;
}

static hy_status check_line(reader *r, span line, hy_error *err)
{
    const bool continued = r->continues;
    int count = 0;

    r->is_bias &= continued;
    for (span word; (word = next_word(&line, false)).length > 0; count++) {
        if (is(word, "..."))
            r->continues = !continued || count > 0;
        HY_TRY(check_word(r, word, err));
    }
    return HY_OK;
}

static hy_status read_file(reader *r, span name, int depth, hy_error *err);

static hy_status read_lines(reader *r, const char *text, int depth, hy_error *err)
{
    while (*text) {
        const span line = {text, strcspn(text, "\n")};
        span rest = line;
        const span first = next_word(&rest, false), second = next_word(&rest, false);

        text += line.length + (text[line.length] == '\n');
        if (!r->continues && is(first, "ENDPLUMED"))
            break;
        if (!r->continues && is(first, "INCLUDE") && starts_with(second, "FILE=")) {
            const span name = {second.start + strlen("FILE="), second.length - strlen("FILE=")};

            HY_TRY(read_file(r, without_braces(name), depth + 1, err));
            continue;
        }
        if (r->place->replicas > 1 && is(first, "INCLUDE"))
            return hy_fail(err, HY_UNSUPPORTED,
                           "with -multidir, write INCLUDE FILE=name on one line");
        HY_TRY(check_line(r, line, err));
        HY_TRY(append(&r->input->text, line, err));
        HY_TRY(append(&r->input->text, (span){"\n", 1}, err));
    }
    return HY_OK;
}

/* As PLUMED does, replica 2 prefers plumed.2.dat to plumed.dat. */
static hy_status locate(const hy_plumed_place *place, span name, hy_path *path, hy_error *err)
{
    hy_path relative, own;
    char suffix[16];

    snprintf(suffix, sizeof suffix, ".%d", place->replica);
    HY_TRY(hy_path_format(&relative, err, "%.*s", (int)name.length, name.start));
    HY_TRY(hy_path_join(path, place->directory, relative.text, err));
    HY_TRY(hy_path_with_suffix(&own, path->text, suffix, err));
    if (place->replicas > 1 && hy_disk_exists(own.text))
        *path = own;
    return HY_OK;
}

static hy_status read_file(reader *r, span name, int depth, hy_error *err)
{
    hy_bytes text = {0}, chosen = {0};
    hy_path path;

    if (depth > DEEPEST_INCLUDE || ++r->files > MOST_FILES)
        return hy_fail(err, HY_INVALID, "INCLUDE reaches more than %d files, or a depth over %d",
                       MOST_FILES, DEEPEST_INCLUDE);
    HY_TRY(locate(r->place, name, &path, err));
    hy_status status = read_text(path.text, &text, err);

    if (status == HY_OK) {
        status = choose_replica((char *)text.data, r->place->replica, &chosen, err);
        if (status == HY_OK)
            status = read_lines(r, (char *)chosen.data, depth, err);
        if (status != HY_OK && depth <= 1)
            hy_error_prefix(err, "%s", path.text);
    }
    free(text.data);
    free(chosen.data);
    return status;
}

hy_status hy_plumed_read_input(const char *name, const hy_plumed_place *place,
                               hy_plumed_input *input, hy_error *err)
{
    reader r = {.place = place, .input = input};
    char first_line[32] = "";

    /* With this, replica 2 writes COLVAR.2, as it does under GROMACS with PLUMED's patch. */
    if (place->replicas > 1)
        snprintf(first_line, sizeof first_line, "_SET_SUFFIX .%d\n", place->replica);
    HY_TRY(append(&input->text, (span){first_line, strlen(first_line)}, err));
    return read_file(&r, (span){name, strlen(name)}, 0, err);
}
