#include "run/disk/lease.h"

#include "base/alloc.h"
#include "run/disk/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <unistd.h>

enum {
    RENEWAL_SECONDS = 10,
    EXPIRY_SECONDS = 45, /* Of watching a lease that does not change. */
    AGE_SECONDS = 600, /* A lease this old needs no watching, even if the clocks differ a little. */
    MOST_LEASES = 16,
};

/* A lease's text: "PROCESS MACHINE\nRENEWALS\n". */
typedef struct {
    char text[512];
} record;

struct hy_leases {
    record owner, expired; /* This process, and the latest whose lease ran out. */
    pthread_t thread;
    const char *_Atomic lost; /* The path of one that another run has taken over. */
    pthread_mutex_t mutex;    /* For the rest. */
    pthread_cond_t ended;
    bool ending;
    long renewals;
    int count;
    struct {
        hy_path path;
        int descriptor;
    } held[MOST_LEASES];
};

bool hy_locks_are_local(int descriptor, const char *mounts)
{
    /* The options of NFS, Lustre and SMB that say so. */
    static const char *const options[] = {",nolock", ",local_lock=all", ",local_lock=posix",
                                          ",localflock", ",nobrl"};
    struct stat status;
    FILE *file = fstat(descriptor, &status) == 0 ? fopen(mounts, "re") : NULL;
    char device[32], *line = NULL;
    size_t capacity = 0;
    bool local = false;

    if (!file)
        return false;
    snprintf(device, sizeof device, " %u:%u ", major(status.st_dev), minor(status.st_dev));
    while (getline(&line, &capacity, file) > 0)
        for (size_t i = 0; i < HY_COUNT(options) && strstr(line, device); i++)
            local |= strstr(line, options[i]) != NULL;
    free(line);
    fclose(file);
    return local;
}

/* A network file system shows another machine's writes only to a fresh open. */
static record read_record(const char *path)
{
    record found = {""};
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);

    if (descriptor < 0)
        return found;
    if (read(descriptor, found.text, sizeof found.text - 1) < 0)
        found.text[0] = '\0';
    close(descriptor);
    return found;
}

/* Two processes name the same machine only if they see the same process numbers. */
static record this_process(void)
{
    const record boot = read_record("/proc/sys/kernel/random/boot_id");
    char host[256] = "";
    record owner;

    gethostname(host, sizeof host - 1);
    snprintf(owner.text, sizeof owner.text, "%d %s %.36s %llu\n", (int)getpid(), host, boot.text,
             (unsigned long long)hy_disk_identify("/proc/self/ns/pid").inode);
    return owner;
}

static bool same_line(const char *a, const char *b)
{
    return *a && strncmp(a, b, strcspn(a, "\n") + 1) == 0;
}

static bool is_abandoned(hy_leases *leases, const char *path, const record *found)
{
    char *machine = NULL;
    const long process = strtol(found->text, &machine, 10);
    struct stat status;

    if (process > 0 && same_line(machine, strchr(leases->owner.text, ' ')))
        return kill((pid_t)process, 0) != 0 && errno == ESRCH;
    if (same_line(found->text, leases->expired.text) ||
        (stat(path, &status) == 0 && status.st_mtime < time(NULL) - AGE_SECONDS))
        return true;
    for (int waited = 0; waited < EXPIRY_SECONDS; waited++) {
        sleep(1);
        if (strcmp(read_record(path).text, found->text) != 0)
            return !hy_disk_exists(path);
    }
    leases->expired = *found;
    return true;
}

/* Of several runs that find one lease abandoned, a late one must not remove the new owner's. */
static void remove_abandoned(const char *path, const record *found)
{
    hy_path aside;

    if (hy_path_format(&aside, NULL, "%s.%d", path, (int)gettid()) != HY_OK ||
        rename(path, aside.text) != 0)
        return;
    if (strcmp(read_record(aside.text).text, found->text) == 0)
        unlink(aside.text);
    else
        rename(aside.text, path);
}

static bool renew(const hy_leases *leases, int descriptor)
{
    return lseek(descriptor, 0, SEEK_SET) == 0 &&
           dprintf(descriptor, "%s%ld\n", leases->owner.text, leases->renewals) > 0 &&
           hy_disk_sync(descriptor, "", NULL) == HY_OK;
}

static void *keep_renewing(void *context)
{
    hy_leases *leases = context;

    pthread_mutex_lock(&leases->mutex);
    while (!leases->ending) {
        struct timespec next;

        leases->renewals++;
        for (int i = 0; i < leases->count; i++) {
            const record found = read_record(leases->held[i].path.text);

            /* One that cannot be read says nothing: the server may be busy, or the user tidy. */
            if (*found.text && !same_line(found.text, leases->owner.text))
                leases->lost = leases->held[i].path.text;
            renew(leases, leases->held[i].descriptor);
        }
        clock_gettime(CLOCK_REALTIME, &next);
        next.tv_sec += RENEWAL_SECONDS;
        pthread_cond_timedwait(&leases->ended, &leases->mutex, &next);
    }
    pthread_mutex_unlock(&leases->mutex);
    return NULL;
}

static hy_status start(hy_leases **out, hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    (*out)->owner = this_process();
    pthread_mutex_init(&(*out)->mutex, NULL);
    pthread_cond_init(&(*out)->ended, NULL);
    if (pthread_create(&(*out)->thread, NULL, keep_renewing, *out) == 0)
        return HY_OK;
    free(*out);
    *out = NULL;
    return hy_fail(err, HY_NO_MEMORY, "cannot start a thread");
}

static int create(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

hy_status hy_lease_take(hy_leases **leases, const char *path, hy_error *err)
{
    hy_path name;

    HY_TRY(hy_path_format(&name, err, "%s.lock", path));
    if (!*leases)
        HY_TRY(start(leases, err));
    hy_leases *own = *leases;

    for (int i = 0; i < own->count; i++)
        if (hy_disk_same_file(own->held[i].path.text, name.text))
            return HY_OK;
    if (own->count == MOST_LEASES)
        return hy_fail(err, HY_UNSUPPORTED, "%s: too many files to lock", path);

    int descriptor = create(name.text);
    if (descriptor < 0 && errno == EEXIST) {
        const record found = read_record(name.text);

        if (is_abandoned(own, name.text, &found))
            remove_abandoned(name.text, &found);
        descriptor = create(name.text);
    }
    if (descriptor < 0 && errno == EEXIST)
        return hy_fail(err, HY_IO,
                       "%s is locked: another run is already using these files. %s names its "
                       "process and machine",
                       path, name.text);
    if (descriptor < 0)
        return hy_fail_io(err, name.text, "write");

    pthread_mutex_lock(&own->mutex);
    own->held[own->count].path = name;
    own->held[own->count++].descriptor = descriptor;
    const hy_status status = renew(own, descriptor) ? HY_OK : hy_fail_io(err, name.text, "write");
    pthread_mutex_unlock(&own->mutex);
    if (status != HY_OK)
        unlink(name.text);
    return status;
}

hy_status hy_leases_check(const hy_leases *leases, hy_error *err)
{
    const char *lost = leases ? leases->lost : NULL;

    return lost ? hy_fail(err, HY_IO, "%s: another run has taken these files over", lost) : HY_OK;
}

void hy_leases_release(hy_leases *leases)
{
    if (!leases)
        return;
    pthread_mutex_lock(&leases->mutex);
    leases->ending = true;
    pthread_cond_signal(&leases->ended);
    pthread_mutex_unlock(&leases->mutex);
    pthread_join(leases->thread, NULL);
    for (int i = leases->count - 1; i >= 0; i--) {
        close(leases->held[i].descriptor);
        if (same_line(read_record(leases->held[i].path.text).text, leases->owner.text))
            unlink(leases->held[i].path.text);
    }
    pthread_cond_destroy(&leases->ended);
    pthread_mutex_destroy(&leases->mutex);
    free(leases);
}

hy_status hy_lock_file(int descriptor, const char *path, hy_leases **leases, hy_error *err)
{
    /* A byte past any end: it meets GROMACS's lock of the whole file, and keeps no reader out where
     * locks are mandatory. */
    struct flock byte = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = INT64_MAX / 2, .l_len = 1};
    struct stat opened, named;

    if (fstat(descriptor, &opened) != 0)
        return hy_fail_io(err, path, "lock");
    if (!S_ISREG(opened.st_mode))
        return HY_OK;
    const bool locked = fcntl(descriptor, F_OFD_SETLK, &byte) == 0;
    /* Any other failure is that of a file system without locks, as on many clusters. */
    const bool taken = !locked && (errno == EAGAIN || errno == EACCES);
    const bool replaced = stat(path, &named) != 0 || named.st_ino != opened.st_ino;

    if (taken || replaced)
        return hy_fail(err, HY_IO, "%s is locked: another run is already using these files", path);
    if (!locked || hy_locks_are_local(descriptor, "/proc/self/mountinfo"))
        return hy_lease_take(leases, path, err);
    return HY_OK;
}
