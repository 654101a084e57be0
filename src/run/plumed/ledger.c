#include "run/plumed/ledger.h"

#include "base/alloc.h"
#include "base/hash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK = 1 << 15 };

typedef struct {
    int64_t step, size;
    uint64_t hash;
    const char *name;
} entry;

/* Of the first and the last block of the first `size` bytes. It tells a file that has grown from
 * one that was written anew. */
static uint64_t hash_start(int descriptor, int64_t size)
{
    const int64_t length = HY_MIN(size, BLOCK);
    char block[BLOCK];
    uint64_t hash = 0;

    for (int last = 0; last < 2; last++) {
        const ssize_t got = pread(descriptor, block, length, last ? size - length : 0);

        hash = hy_hash_bytes(hash, block, HY_MAX(got, 0));
    }
    return hash;
}

/* A file of hills has their heights among the fields of its first line. */
static bool holds_hills(int descriptor)
{
    char start[BLOCK] = "";

    if (pread(descriptor, start, sizeof start - 1, 0) <= 0)
        return false;
    start[strcspn(start, "\n")] = '\0';
    return strstr(start, " height ") != NULL;
}

static hy_status cut_open_file(const hy_ledger *ledger, hy_run *run, int descriptor,
                               const char *path, const entry *e, hy_error *err)
{
    hy_path backup;

    if (lseek(descriptor, 0, SEEK_END) <= e->size || hash_start(descriptor, e->size) != e->hash)
        return HY_OK;
    if (ledger->shares_hills && holds_hills(descriptor)) {
        hy_run_say(run, HY_SAY_NEWS,
                   "%s keeps its hills from after step %" PRId64
                   ", as walkers of other commands may be reading it",
                   path, e->step);
        return HY_OK;
    }
    HY_TRY(hy_disk_back_up_from(path, e->size, &backup, err));
    if (ftruncate(descriptor, e->size) != 0)
        return hy_fail_io(err, path, "cut back");
    hy_run_say(run, HY_SAY_NEWS, "Moved what %s had after step %" PRId64 " to %s", path, e->step,
               backup.text);
    return HY_OK;
}

/* A file that is gone is for PLUMED to complain of. */
static hy_status cut(const hy_ledger *ledger, hy_run *run, const entry *e, hy_error *err)
{
    hy_path path;
    bool replaced;

    HY_TRY(hy_path_join(&path, ledger->directory, e->name, err));
    HY_TRY(hy_disk_unshare(path.text, &replaced, err));
    const int descriptor = open(path.text, O_RDWR | O_CLOEXEC);

    if (descriptor < 0)
        return errno == ENOENT ? HY_OK : hy_fail_io(err, path.text, "open");
    const hy_status status = cut_open_file(ledger, run, descriptor, path.text, e, err);

    close(descriptor);
    return status;
}

/* False for a line that a crash has cut short. */
static bool parse(char *line, entry *e)
{
    char *end = strchr(line, '\n');

    if (!end)
        return false;
    *end = '\0';
    e->step = strtoll(line, &line, 10);
    e->size = strtoll(line, &line, 10);
    e->hash = strtoull(line, &line, 16);
    e->name = line + 1;
    return *line == ' ' && e->size >= 0;
}

/* A step is listed again if a later part went back before it. Its last lines hold. */
static hy_status cut_back(const hy_ledger *ledger, hy_run *run, FILE *file, hy_error *err)
{
    char line[sizeof(hy_path) + 64];
    long start = -1;
    bool was_wanted = false;
    entry e;

    for (long at = 0; fgets(line, sizeof line, file); at = ftell(file)) {
        const bool is_wanted = parse(line, &e) && e.step == run->first_step;

        start = is_wanted && !was_wanted ? at : start;
        was_wanted = is_wanted;
    }
    if (start < 0 || fseek(file, start, SEEK_SET) != 0)
        return HY_OK;
    while (fgets(line, sizeof line, file) && parse(line, &e) && e.step == run->first_step)
        HY_TRY(cut(ledger, run, &e, err));
    return HY_OK;
}

hy_status hy_ledger_open(hy_ledger *ledger, hy_run *run, hy_error *err)
{
    hy_path directory;
    bool replaced;

    HY_TRY(hy_path_join(&directory, hy_run_directory(run), ".", err));
    ledger->directory = realpath(directory.text, NULL);
    if (!ledger->directory)
        return hy_fail_io(err, directory.text, "find");
    HY_TRY(hy_path_format(&ledger->path, err, "%s.plumed", run->path[HY_FILE_CHECKPOINT].text));
    HY_TRY(hy_disk_unshare(ledger->path.text, &replaced, err));

    FILE *file = run->continued ? fopen(ledger->path.text, "re") : NULL;
    const hy_status status = file ? cut_back(ledger, run, file, err) : HY_OK;

    if (file)
        (void)fclose(file);
    return status;
}

void hy_ledger_release(hy_ledger *ledger)
{
    free((char *)ledger->directory);
    free(ledger->files);
}

static bool has_file(const hy_ledger *ledger, const hy_path *name)
{
    for (int i = 0; i < ledger->count; i++)
        if (strcmp(ledger->files[i].text, name->text) == 0)
            return true;
    return false;
}

static bool may_be_plumeds(int descriptor)
{
    const int mode = fcntl(descriptor, F_GETFL);
    struct stat file;

    return mode >= 0 && (mode & O_ACCMODE) == O_WRONLY && fcntl(descriptor, F_GETFD) == 0 &&
           fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode);
}

hy_status hy_ledger_find_files(hy_ledger *ledger, const hy_ledger *others, hy_error *err)
{
    static const char folder[] = "/proc/self/fd";

    HY_TRY(HY_NEW(&ledger->files, HY_MAX_LEDGER_FILES, err));
    DIR *list = opendir(folder);

    if (!list)
        return hy_fail_io(err, folder, "list");
    for (const struct dirent *item;
         (item = readdir(list)) && ledger->count < HY_MAX_LEDGER_FILES;) {
        hy_path name = {""};

        if (readlinkat(dirfd(list), item->d_name, name.text, sizeof name.text - 1) > 0 &&
            may_be_plumeds((int)strtol(item->d_name, NULL, 10)) && !strchr(name.text, '\n') &&
            !has_file(others, &name))
            ledger->files[ledger->count++] = name;
    }
    closedir(list);
    return HY_OK;
}

hy_status hy_ledger_note_others(hy_ledger *others, hy_error *err)
{
    return hy_ledger_find_files(others, &(hy_ledger){0}, err);
}

/* So that a run can be moved. */
static const char *relative_name(const hy_ledger *ledger, const char *path)
{
    const size_t length = strlen(ledger->directory);

    return strncmp(path, ledger->directory, length) == 0 && path[length] == '/' ? path + length + 1
                                                                                : path;
}

static hy_status record_file(const hy_ledger *ledger, const char *path, int64_t step, FILE *to,
                             hy_error *err)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);

    if (descriptor < 0)
        return HY_OK;
    const int64_t size = lseek(descriptor, 0, SEEK_END);
    const hy_status status = hy_disk_sync(descriptor, path, err);

    fprintf(to, "%" PRId64 " %" PRId64 " %016" PRIx64 " %s\n", step, size,
            hash_start(descriptor, size), relative_name(ledger, path));
    close(descriptor);
    return status;
}

hy_status hy_ledger_record(const hy_ledger *ledger, int64_t step, hy_error *err)
{
    const char *path = ledger->path.text;
    hy_status status = HY_OK;

    if (ledger->count == 0)
        return HY_OK;
    FILE *file = fopen(path, "ae");

    if (!file)
        return hy_fail_io(err, path, "open");
    /* PLUMED flushes its files only in a step where it acts. */
    (void)fflush(NULL);
    fputc('\n', file);
    for (int i = 0; i < ledger->count && status == HY_OK; i++)
        status = record_file(ledger, ledger->files[i].text, step, file, err);
    if (status == HY_OK)
        status = fflush(file) == 0 ? hy_disk_sync(fileno(file), path, err)
                                   : hy_fail_io(err, path, "write");
    (void)fclose(file);
    return status;
}
