#include "run/disk/disk.h"

#include "base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

void hy_disk_error(hy_error *err, const char *path, const char *action)
{
    char buffer[128];

    hy_error_set(err, HY_IO, "%s: cannot %s: %s", path, action,
                 strerror_r(errno, buffer, sizeof buffer));
}

bool hy_disk_exists(const char *path)
{
    return access(path, F_OK) == 0 || errno != ENOENT;
}

hy_file_id hy_disk_identify(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return (hy_file_id){0};
    return (hy_file_id){status.st_dev, status.st_ino};
}

bool hy_disk_is(const char *path, hy_file_id id)
{
    const hy_file_id found = hy_disk_identify(path);

    return id.inode != 0 && found.device == id.device && found.inode == id.inode;
}

bool hy_disk_same_file(const char *a, const char *b)
{
    return hy_disk_is(a, hy_disk_identify(b));
}

uint64_t hy_disk_place(const char *path, bool follow)
{
    enum { MOST_LINKS = 40 }; /* As in Linux. */
    char text[PATH_MAX];
    hy_path name, directory;
    struct stat status;

    if ((follow && stat(path, &status) == 0 && !S_ISREG(status.st_mode)) ||
        hy_path_format(&name, NULL, "%s", path) != HY_OK)
        return 0;
    for (int links = 0; hy_path_directory(&directory, name.text, NULL) == HY_OK; links++) {
        const ssize_t length =
            follow && links < MOST_LINKS ? readlink(name.text, text, sizeof text - 1) : -1;

        if (length < 0)
            break;
        text[length] = '\0';
        if (hy_path_join(&name, directory.text, text, NULL) != HY_OK)
            return 0;
    }
    if (!realpath(directory.text, text))
        return 0;
    const char *base = hy_path_base(name.text);

    return hy_hash_bytes(hy_hash_bytes(0, text, strlen(text)), base, strlen(base));
}

bool hy_disk_is_shared(const char *path)
{
    struct stat name, file;

    return lstat(path, &name) == 0 && stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
           file.st_size > 0 && (S_ISLNK(name.st_mode) || file.st_nlink > 1);
}

hy_status hy_disk_check_writable(const char *path, hy_error *err)
{
    hy_path directory;
    struct stat status;

    HY_TRY(hy_path_directory(&directory, path, err));
    if (access(directory.text, W_OK | X_OK) != 0)
        return hy_fail_io(err, path, "write");
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
        return hy_fail(err, HY_IO, "%s: cannot write: it is not an ordinary file", path);
    return HY_OK;
}

hy_status hy_disk_sync(int descriptor, const char *path, hy_error *err)
{
    /* EINVAL is for what cannot be synchronised at all, such as /dev/null. */
    if (fsync(descriptor) != 0 && errno != EINVAL)
        return hy_fail_io(err, path, "write");
    return HY_OK;
}

hy_status hy_disk_backup_name(const char *path, int max_backups, hy_path *backup, hy_error *err)
{
    const char *base = hy_path_base(path);
    struct stat status;

    backup->text[0] = '\0';
    if (max_backups == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return HY_OK;
    for (int made = 0; made < max_backups; made++) {
        HY_TRY(
            hy_path_format(backup, err, "%.*s#%s.%d#", (int)(base - path), path, base, made + 1));
        if (!hy_disk_exists(backup->text))
            return HY_OK;
    }
    return hy_fail(err, HY_IO,
                   "%s already has %d backups; remove some, raise GMX_MAXBACKUP, or overwrite it "
                   "with -nobackup",
                   path, max_backups);
}

hy_status hy_disk_draft_name(const char *path, hy_path *draft, hy_error *err)
{
    return hy_path_format(draft, err, "%s.tmp", path);
}

hy_status hy_disk_write_draft(const char *path, const hy_bytes *bytes, hy_error *err)
{
    hy_path draft;
    hy_status status;

    HY_TRY(hy_disk_draft_name(path, &draft, err));
    if (hy_disk_is_shared(draft.text))
        unlink(draft.text);
    FILE *file = fopen(draft.text, "wbe");

    if (!file)
        return hy_fail_io(err, path, "write");
    if (fwrite(bytes->data, 1, bytes->size, file) != bytes->size || fflush(file) != 0)
        status = hy_fail_io(err, path, "write");
    else
        status = hy_disk_sync(fileno(file), path, err);
    if (fclose(file) != 0 && status == HY_OK)
        status = hy_fail_io(err, path, "write");
    if (status != HY_OK)
        unlink(draft.text);
    return status;
}

static hy_status sync_directory(const char *path, hy_error *err)
{
    hy_path directory;

    HY_TRY(hy_path_directory(&directory, path, err));
    const int descriptor = open(directory.text, O_RDONLY | O_CLOEXEC);

    if (descriptor < 0)
        return HY_OK; /* One may write to a directory that one may not read. */
    const hy_status status = hy_disk_sync(descriptor, path, err);

    close(descriptor);
    return status;
}

hy_status hy_disk_commit_draft(const char *path, const char *target, const char *keep_as,
                               hy_error *err)
{
    hy_path draft;

    HY_TRY(hy_disk_draft_name(path, &draft, err));
    if (keep_as && *keep_as && hy_disk_exists(target)) {
        /* With a link, there is no moment without a file of the target's name. */
        unlink(keep_as);
        if (link(target, keep_as) != 0 && rename(target, keep_as) != 0)
            return hy_fail_io(err, keep_as, "write");
    }
    if (rename(draft.text, target) != 0)
        return hy_fail_io(err, target, "write");
    return sync_directory(target, err);
}

static hy_status copy_open_file(int from, off_t first, const char *path, hy_error *err)
{
    struct stat source;
    ssize_t sent;

    if (fstat(from, &source) != 0)
        return hy_fail_io(err, path, "write");
    const int to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, source.st_mode & 0777);

    if (to < 0)
        return hy_fail_io(err, path, "create");
    while ((sent = sendfile(to, from, &first, 1 << 30)) > 0 || (sent < 0 && errno == EINTR))
        continue;
    const hy_status status =
        sent < 0 ? hy_fail_io(err, path, "write") : hy_disk_sync(to, path, err);

    close(to);
    if (status != HY_OK)
        unlink(path);
    return status;
}

/* Makes a file of the bytes from `first` on, and leaves nothing if it fails. */
static hy_status copy_file(const char *from, int64_t first, const char *to, hy_error *err)
{
    const int descriptor = open(from, O_RDONLY | O_CLOEXEC);

    if (descriptor < 0)
        return hy_fail_io(err, from, "read");
    const hy_status status = copy_open_file(descriptor, first, to, err);

    close(descriptor);
    return status;
}

hy_status hy_disk_back_up_from(const char *path, int64_t first, hy_path *backup, hy_error *err)
{
    HY_TRY(hy_disk_backup_name(path, HY_ANY_NUMBER_OF_BACKUPS, backup, err));
    HY_TRY(copy_file(path, first, backup->text, err));
    return sync_directory(path, err);
}

hy_status hy_disk_unshare(const char *path, bool *replaced, hy_error *err)
{
    char target[PATH_MAX]; /* A symbolic link goes on pointing to it. */
    struct stat file;
    hy_path draft;

    *replaced = stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_nlink > 1;
    if (!*replaced)
        return HY_OK;
    if (!realpath(path, target))
        return hy_fail_io(err, path, "find");
    HY_TRY(hy_disk_draft_name(target, &draft, err));
    unlink(draft.text);
    HY_TRY(copy_file(target, 0, draft.text, err));
    return hy_disk_commit_draft(target, target, NULL, err);
}
