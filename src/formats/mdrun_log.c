#include "formats/mdrun_log.h"

#include "base/alloc.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    HEADER_LINES = 200,    /* GROMACS lists its authors first. */
    LONGEST_LINE = 1 << 16 /* A longer one is taken as several. -multidir makes long ones. */
};

typedef struct {
    hy_mdrun_log *log;
    enum { ELSEWHERE, IN_COMMAND_LINE, IN_LISTING, IN_FAILURE } place;
    hy_exchange_attempt attempt;
    char line[LONGEST_LINE];
} reader;

/* What follows that start of the line, or NULL. */
static const char *after(const char *line, const char *start)
{
    return line[0] == start[0] && strncmp(line, start, strlen(start)) == 0 ? line + strlen(start)
                                                                           : NULL;
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static void add_to_fingerprint(const char *line, size_t length, uint64_t *fingerprint)
{
    static const char *const keys[HY_FINGERPRINT_KEYS] = {
        "integrator=", "init=", "k=", "init-lambda=", "init-lambda-state=", "ref-t:"};
    const uint64_t fnv_prime = 0x100000001b3;
    char squeezed[256];
    size_t used = 0;

    for (size_t i = 0; i < length && used < sizeof squeezed - 1; i++)
        if (!isspace((unsigned char)line[i]))
            squeezed[used++] = line[i];
    squeezed[used] = '\0';
    for (int key = 0; key < HY_FINGERPRINT_KEYS; key++)
        for (size_t i = 0; after(squeezed, keys[key]) && i < used; i++)
            fingerprint[key] = (fingerprint[key] ^ (unsigned char)squeezed[i]) * fnv_prime;
}

void hy_fingerprint_of_listing(const char *listing, size_t size,
                               uint64_t fingerprint[HY_FINGERPRINT_KEYS])
{
    const char *end = listing + size;

    for (const char *next; (next = memchr(listing, '\n', (size_t)(end - listing)));
         listing = next + 1)
        add_to_fingerprint(listing, (size_t)(next - listing), fingerprint);
}

/* "Repl ex  0 x  1    2", or with -nex the numbers after "Accepted Exchanges:". Returns whether it
 * names each replica once. */
static bool parse_sources(const char *text, hy_exchange_attempt *attempt)
{
    bool named[HY_MOST_REPLICAS] = {false};

    for (int i = 0; i < attempt->count; i++) {
        const bool crossed = *(text = skip_blanks(text)) == 'x';
        char *end;
        const long source = strtol(text + crossed, &end, 10);

        if (end == text + crossed || source < 0 || source >= attempt->count || named[source] ||
            (crossed && i == 0))
            return false;
        named[source] = true;
        attempt->source[i] = crossed ? attempt->source[i - 1] : (int)source;
        if (crossed)
            attempt->source[i - 1] = (int)source;
        attempt->tried[i] = i > 0;
        text = end;
    }
    return true;
}

static void read_exchange(reader *r, const char *line)
{
    enum { PROBABILITY_WIDTH = 5 };
    hy_exchange_attempt *attempt = &r->attempt;
    const char *rest;
    char *end;

    if ((rest = after(line, "Replica exchange at step "))) {
        attempt->step = strtoll(rest, &end, 10);
        attempt->time = (rest = after(end, " time ")) ? strtod(rest, NULL) : 0;
        attempt->count = r->log->replica_count;
        attempt->source[0] = -1;
    } else if ((rest = after(line, "Repl ex "))) {
        if (!parse_sources(rest, attempt))
            attempt->count = 0;
    } else if ((rest = after(line, "Repl pr")) && attempt->count > 0 && attempt->source[0] >= 0) {
        const size_t length = strlen(rest);

        /* A pair that was not tried has blanks for its probability. */
        for (size_t i = 1; i < (size_t)attempt->count; i++)
            attempt->tried[i] =
                i * PROBABILITY_WIDTH < length && rest[i * PROBABILITY_WIDTH] != ' ';
        r->log->on_exchange(r->log->context, attempt);
        attempt->count = 0;
    } else if ((rest = after(line, "Accepted Exchanges:")) && attempt->count > 0) {
        if (parse_sources(rest, attempt))
            r->log->on_exchange(r->log->context, attempt);
        attempt->count = 0;
    }
}

static void name_program(hy_mdrun_log *log, const char *name, const char *version)
{
    version = skip_blanks(version);
    if (after(version, "VERSION "))
        version += strlen("VERSION ");
    (void)snprintf(log->program, sizeof log->program, "%s %.*s", name, (int)strcspn(version, " "),
                   version);
}

static void read_beginning(reader *r, const char *line)
{
    hy_mdrun_log *log = r->log;
    const char *rest;

    if ((rest = after(line, "Halyard ")) && isdigit((unsigned char)*rest)) {
        name_program(log, "Halyard", rest);
    } else if ((rest = after(line, "GROMACS version:"))) {
        name_program(log, "GROMACS", rest);
    } else if (after(line, "Command line:")) {
        r->place = IN_COMMAND_LINE;
        log->finished = log->stopped = false;
        log->failure[0] = '\0';
    } else if (after(line, "Input Parameters:")) {
        r->place = IN_LISTING;
        memset(log->fingerprint, 0, sizeof log->fingerprint);
    } else if ((rest = after(line, "Repl  There are "))) {
        const long count = strtol(rest, NULL, 10);

        log->replica_count = count >= 2 && count <= HY_MOST_REPLICAS ? (int)count : 0;
    }
}

static void read_ending(reader *r, const char *line)
{
    hy_mdrun_log *log = r->log;
    const char *rest;

    if (after(line, "Finished mdrun")) {
        log->finished = true;
    } else if (after(line, "Note: Stopped ") || after(line, "Received the ") ||
               (after(line, "Step ") && strstr(line, "Run time exceeded"))) {
        log->stopped = true;
    } else if (after(line, "Step ") && strstr(line, "LINCS WARNING")) {
        log->constraint_warnings++;
    } else if (after(line, "Fatal error:") || after(line, "Internal error (bug):")) {
        r->place = IN_FAILURE;
        log->failure[0] = '\0';
    } else if ((rest = after(line, "Maximum force     ="))) {
        log->has_largest_force = true;
        log->largest_force = strtod(rest, NULL);
    } else if ((rest = after(line, "Performance:"))) {
        log->ns_per_day = strtod(rest, NULL);
    }
}

static hy_status read_line(reader *r, const char *line, hy_error *err)
{
    hy_mdrun_log *log = r->log;

    if (r->place == IN_COMMAND_LINE) {
        r->place = ELSEWHERE;
        free(log->command_line);
        HY_TRY(HY_NEW(&log->command_line, strlen(line) + 1, err));
        memcpy(log->command_line, line, strlen(line) + 1);
    } else if (!*line) {
        r->place = ELSEWHERE;
    } else if (r->place == IN_LISTING) {
        add_to_fingerprint(line, strlen(line), log->fingerprint);
    } else if (r->place == IN_FAILURE) {
        const size_t used = strlen(log->failure);

        (void)snprintf(log->failure + used, sizeof log->failure - used, "%s%.300s", used ? " " : "",
                       line);
    } else if (*line != ' ') {
        read_beginning(r, line);
        read_ending(r, line);
        if (log->on_exchange)
            read_exchange(r, line);
    }
    return HY_OK;
}

hy_status hy_mdrun_log_read(const char *path, bool header_only, hy_mdrun_log *log, hy_error *err)
{
    FILE *file = fopen(path, "rbe");
    reader *r;

    if (!file)
        return hy_fail(err, HY_IO, "%s: cannot open: %s", path, strerror(errno));
    hy_status status = HY_NEW(&r, 1, err);

    for (int64_t count = 0; status == HY_OK && fgets(r->line, sizeof r->line, file); count++) {
        r->log = log;
        r->line[strcspn(r->line, "\r\n")] = '\0';
        status = read_line(r, r->line, err);
        if (header_only && (log->command_line || count > HEADER_LINES))
            break;
    }
    if (status == HY_OK && ferror(file))
        status = hy_fail(err, HY_IO, "%s: cannot read: %s", path, strerror(errno));
    (void)fclose(file);
    free(r);
    return status;
}
