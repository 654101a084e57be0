#include "run/mdrun.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/hash.h"
#include "run/disk/disk.h"
#include "run/member.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Holds the threads back until it is known that all exist, as replicas wait for each other. */
typedef struct {
    pthread_mutex_t mutex;
    bool all_started;
} gate;

typedef struct {
    hy_member member;
    gate *gate;
    pthread_t thread;
    bool failed;
} worker;

static void *work(void *context)
{
    worker *self = context;
    const hy_member *member = &self->member;
    const hy_listener *listener = &member->options->listener;
    hy_error err;

    pthread_mutex_lock(&self->gate->mutex);
    const bool go = self->gate->all_started;

    pthread_mutex_unlock(&self->gate->mutex);
    if (!go)
        return NULL;
    self->failed = hy_run_member(member, &err) != HY_OK;
    if (self->failed)
        listener->say(listener->context, member->index, HY_SAY_ERROR, err.message);
    hy_team_leave(member->team, member->index, self->failed);
    return NULL;
}

static hy_status run_side_by_side(const hy_member *common, bool *began, hy_error *err)
{
    const hy_ranks *ranks = common->ranks;
    gate start = {.mutex = PTHREAD_MUTEX_INITIALIZER};
    worker *workers;
    int started = 0, failures = 0;

    HY_TRY(HY_NEW(&workers, ranks->count, err));
    pthread_mutex_lock(&start.mutex);
    for (; started < ranks->count; started++) {
        worker *next = &workers[started];

        *next = (worker){.member = *common, .gate = &start};
        next->member.index = ranks->first + started;
        if (pthread_create(&next->thread, NULL, work, next) != 0)
            break;
    }
    start.all_started = started == ranks->count;
    pthread_mutex_unlock(&start.mutex);
    for (int i = 0; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
        failures += workers[i].failed;
    }
    free(workers);
    *began = start.all_started;
    if (!start.all_started)
        return hy_fail(err, HY_NO_MEMORY, "cannot start a thread for each of %d simulations",
                       ranks->count);
    if (failures > 0)
        return hy_fail(err, HY_INVALID, "%d of %d simulations%s failed", failures, ranks->count,
                       ranks->mpi ? " of this rank" : "");
    return HY_OK;
}

/* One that is missing fails by itself, later. */
static hy_status check_directories(const hy_run_options *options, hy_error *err)
{
    struct stat *seen;
    hy_status status = HY_OK;

    for (hy_file_role role = 0; role <= HY_FILE_CHECKPOINT; role++)
        if (options->directory_count > 1 && options->file[role] && options->file[role][0] == '/')
            return hy_fail(err, HY_INVALID,
                           "%s would be written by every simulation; with -multidir, name outputs "
                           "relative to the directories",
                           options->file[role]);
    HY_TRY(HY_NEW(&seen, options->directory_count, err));
    for (int i = 0; i < options->directory_count && status == HY_OK; i++) {
        if (stat(options->directories[i], &seen[i]) != 0)
            continue;
        for (int j = 0; j < i; j++)
            if (seen[j].st_dev == seen[i].st_dev && seen[j].st_ino == seen[i].st_ino)
                status = hy_fail(err, HY_INVALID, "-multidir names one directory twice: %s and %s",
                                 options->directories[j], options->directories[i]);
    }
    free(seen);
    return status;
}

static hy_status check_threads(const hy_run_options *options, const hy_ranks *ranks, hy_error *err)
{
    const int seats = hy_ranks_seats(ranks);
    const char *what = ranks->threads > 1 ? "domain" : "simulation";

    if (seats > HY_MAX_SIMULATIONS)
        return hy_fail(err, HY_UNSUPPORTED, "%d domains in one process; the limit is %d", seats,
                       HY_MAX_SIMULATIONS);
    if (options->threads > 0 && options->threads_each * seats > options->threads)
        return hy_fail(err, HY_INVALID, "-ntomp %d for %d %s%s is more than -nt %d",
                       options->threads_each, seats, what, seats == 1 ? "" : "s", options->threads);
    return HY_OK;
}

/* Scripts that a launcher starts side by side, each for a run of its own, must not be joined. */
static uint64_t hash_purpose(const hy_run_options *options)
{
    const hy_file_role roles[] = {HY_FILE_TPR, HY_FILE_LOG};
    hy_path here = {""};
    uint64_t hash =
        getcwd(here.text, sizeof here.text) ? hy_hash_bytes(0, here.text, strlen(here.text)) : 0;

    for (size_t i = 0; i < HY_COUNT(roles); i++)
        hash = hy_hash_bytes(hash, options->file[roles[i]], strlen(options->file[roles[i]]));
    return hash;
}

static hy_status run_share(hy_member *member, bool *began, hy_error *err)
{
    const hy_run_options *options = member->options;
    const hy_ranks *ranks = member->ranks;

    HY_TRY(check_threads(options, ranks, err));
    HY_TRY(hy_placement_create(options, ranks, &member->placement, err));
    if (ranks->split.rank > 0) {
        hy_serve_leader(ranks, member->placement);
        return HY_OK;
    }
    if (options->directory_count == 0) {
        *began = true;
        return hy_run_member(member, err);
    }
    HY_TRY(hy_team_create(ranks, options, &member->team, err));
    return run_side_by_side(member, began, err);
}

static hy_status run_all(const hy_run_options *options, hy_error *err)
{
    pthread_mutex_t directory_lock = PTHREAD_MUTEX_INITIALIZER;
    hy_ranks ranks;
    bool began = false;
    hy_member member = {.options = options,
                        .start_time = hy_seconds(),
                        .ranks = &ranks,
                        .directory_lock = &directory_lock};

    HY_TRY(check_directories(options, err));
    HY_TRY(hy_ranks_start(&ranks, HY_MAX(options->directory_count, 1), options->domains,
                          hash_purpose(options), err));

    const hy_status status = run_share(&member, &began, err);

    /* A launcher ends the whole job as soon as one rank exits with a failure. One that failed
     * before its simulations began does so at once, since others would wait for it. */
    if (status == HY_OK || began)
        hy_ranks_finish(&ranks);
    hy_team_destroy(member.team);
    hy_placement_destroy(member.placement);
    return status;
}

/* Options whose relative names were made absolute. */
typedef struct {
    hy_run_options options;
    hy_path here, file[HY_FILES], directory[HY_MAX_SIMULATIONS];
    const char *directories[HY_MAX_SIMULATIONS];
} located;

/* Shared inputs must be found from each directory. PLUMED changes the working directory. */
static hy_status locate(const hy_run_options *options, located *to, hy_error *err)
{
    const char *here = to->here.text;

    if (!getcwd(to->here.text, sizeof to->here.text))
        return hy_fail_io(err, "the working directory", "find");
    to->options = *options;
    to->options.inputs.directory = here;
    for (hy_file_role role = HY_FILE_TPR; role < HY_FILES && options->shares_inputs; role++) {
        if (!options->file[role] || role == HY_FILE_RESTART)
            continue;
        HY_TRY(hy_path_join(&to->file[role], here, options->file[role], err));
        to->options.file[role] = to->file[role].text;
    }
    for (int i = 0; i < options->directory_count && options->file[HY_FILE_PLUMED]; i++) {
        HY_TRY(hy_path_join(&to->directory[i], here, options->directories[i], err));
        to->directories[i] = to->directory[i].text;
        to->options.directories = to->directories;
    }
    return HY_OK;
}

/* Those that a failure leaves empty are removed again. */
static hy_status run_in_new_directories(const hy_run_options *options, hy_error *err)
{
    hy_status status = HY_OK;

    for (int i = 0; i < options->directory_count && status == HY_OK; i++)
        if (mkdir(options->directories[i], 0777) != 0 && errno != EEXIST)
            status = hy_fail_io(err, options->directories[i], "create");
    if (status == HY_OK)
        status = run_all(options, err);
    for (int i = 0; i < options->directory_count && status != HY_OK; i++)
        (void)rmdir(options->directories[i]);
    return status;
}

hy_status hy_run_ensemble(const hy_run_options *options, hy_error *err)
{
    located *absolute;

    if (options->directory_count == 0 || !(options->shares_inputs || options->file[HY_FILE_PLUMED]))
        return run_all(options, err);
    HY_TRY(HY_NEW(&absolute, 1, err));
    hy_status status = locate(options, absolute, err);

    if (status == HY_OK)
        status = options->shares_inputs ? run_in_new_directories(&absolute->options, err)
                                        : run_all(&absolute->options, err);
    free(absolute);
    return status;
}
