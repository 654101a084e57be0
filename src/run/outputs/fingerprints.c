#include "run/outputs/fingerprints.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <string.h>

/* Raise the number whenever the same input would get other hashes: lines with another are passed
 * over. tests/run/test_appending.py notices. */
static const char heading[] = "Fingerprints for appending, form 1:";

enum {
    ATOMS,
    COMPRESSED,
    GROUPS,
    INTERACTIONS,
    OF_SERIES,
    FINGERPRINTS = OF_SERIES + HY_MAX_SERIES
};

typedef struct {
    const char *subject;
    unsigned files; /* Those that it must stay the same for, as bits 1 << role. */
    hy_selection fields;
} fingerprint_kind;

static const fingerprint_kind fingerprints[OF_SERIES] = {
    [ATOMS] = {"the atoms or their order",
               1U << HY_FILE_TRR | 1U << HY_FILE_XTC | 1U << HY_FILE_EDR,
               {.topics = HY_TOPIC_ATOMS}},
    [COMPRESSED] = {"compressed-x-grps or compressed-x-precision",
                    1U << HY_FILE_XTC,
                    {.with = {"compressed-x-grps", "compressed-x-precision"}}},
    [GROUPS] = {"the atoms of energygrps or tc-grps",
                1U << HY_FILE_EDR,
                {.with = {"energygrps", "tc-grps"}}},
    /* Protocols in stages change these on purpose, so it only gets a note. */
    [INTERACTIONS] = {"the interactions, ref-t or ref-p",
                      0,
                      {.topics = HY_TOPICS_HAMILTONIAN,
                       .with = {"ref-t", "ref-p"},
                       .without = {HY_FIELD_GRID}}},
};

/* Those of the series follow the others. A series without a file is in the energy file. */
static fingerprint_kind kind_of(int which)
{
    const hy_series *series = which < OF_SERIES ? NULL : hy_series_at(which - OF_SERIES);

    if (!series)
        return which < OF_SERIES ? fingerprints[which] : (fingerprint_kind){0};
    return (fingerprint_kind){
        series->depends_on, 1U << (series->flag ? HY_FILE_SERIES + which - OF_SERIES : HY_FILE_EDR),
        series->fields};
}

static uint64_t fingerprint(const hy_run *run, int which)
{
    const fingerprint_kind kind = kind_of(which);

    if (!kind.subject ||
        (which >= OF_SERIES && hy_series_at(which - OF_SERIES)->interval(run->system) == 0))
        return 0;
    return hy_digest_hash(&run->digest, &kind.fields);
}

void hy_fingerprints_log(hy_run *run)
{
    FILE *log = run->output[HY_FILE_LOG].stream;

    fputs(heading, log);
    for (int which = 0; kind_of(which).subject; which++)
        fprintf(log, " %" PRIx64, fingerprint(run, which));
    fputs("\n\n", log);
    if (run->interactions_changed)
        hy_run_say(run, HY_SAY_WARNING,
                   "%s differs from the input of the part before in %s. The files now hold both.",
                   run->path[HY_FILE_TPR].text, fingerprints[INTERACTIONS].subject);
}

static bool read_last(FILE *log, int64_t size, uint64_t earlier[FINGERPRINTS])
{
    char *line = NULL;
    size_t room = 0;
    bool found = false;

    rewind(log);
    for (ssize_t length; size > 0 && (length = getline(&line, &room, log)) > 0; size -= length) {
        if (strncmp(line, heading, strlen(heading)) != 0)
            continue;
        char *rest = line + strlen(heading);

        for (int which = 0; which < FINGERPRINTS; which++)
            earlier[which] = strtoull(rest, &rest, 16);
        found = true;
    }
    free(line);
    return found;
}

hy_status hy_fingerprints_check(hy_run *run, int64_t log_size, unsigned extended, hy_error *err)
{
    uint64_t earlier[FINGERPRINTS];

    if (!read_last(run->output[HY_FILE_LOG].stream, log_size, earlier))
        return HY_OK;
    for (int which = 0; which < FINGERPRINTS; which++) {
        const unsigned files = kind_of(which).files & extended;

        if (files && earlier[which] != fingerprint(run, which))
            return hy_fail(err, HY_INVALID, "%s differs from the input that wrote %s in %s",
                           run->path[HY_FILE_TPR].text, run->path[31 - __builtin_clz(files)].text,
                           kind_of(which).subject);
    }
    run->interactions_changed = earlier[INTERACTIONS] != fingerprint(run, INTERACTIONS);
    return HY_OK;
}
