#include "run/mdrun.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "run/disk/disk.h"
#include "run/member.h"

#include <errno.h>
#include <pthread.h>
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

static hy_status run_side_by_side(const hy_member *common, const hy_ranks *ranks, hy_error *err)
{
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
    if (!start.all_started)
        return hy_fail(err, HY_NO_MEMORY, "cannot start a thread for each of %d simulations",
                       ranks->count);
    /* A launcher ends the whole job as soon as one rank exits with a failure. */
    hy_ranks_finish(ranks);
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
    if (options->threads > 0 && options->threads_each * ranks->count > options->threads)
        return hy_fail(err, HY_INVALID, "-ntomp %d for %d simulation%s is more than -nt %d",
                       options->threads_each, ranks->count, ranks->count == 1 ? "" : "s",
                       options->threads);
    return HY_OK;
}

static hy_status run_all(const hy_run_options *options, hy_error *err)
{
    const bool several = options->directory_count > 0;
    pthread_mutex_t directory_lock = PTHREAD_MUTEX_INITIALIZER;
    hy_member member = {
        .options = options, .start_time = hy_seconds(), .directory_lock = &directory_lock};
    hy_ranks ranks;

    HY_TRY(check_directories(options, err));
    HY_TRY(hy_ranks_start(&ranks, HY_MAX(options->directory_count, 1), several, err));
    HY_TRY(check_threads(options, &ranks, err));
    hy_status status = hy_placement_create(options, &ranks, &member.placement, err);

    if (status == HY_OK && several)
        status = hy_team_create(&ranks, options, &member.team, err);
    if (status == HY_OK)
        status = several ? run_side_by_side(&member, &ranks, err) : hy_run_member(&member, err);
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
