/* Writing files so that neither a crash nor a second run loses anything. */
#ifndef HY_RUN_DISK_H
#define HY_RUN_DISK_H

#include "formats/bytes.h"
#include "run/disk/path.h"

#include <limits.h>

/* HY_IO, with "path: cannot `action`: " and errno's text. */
#define hy_fail_io(err, path, action) (hy_disk_error(err, path, action), HY_IO)
void hy_disk_error(hy_error *err, const char *path, const char *action);

bool hy_disk_exists(const char *path);

/* Which file a name leads to, through any links. It is zero for none, and for a device or the like.
 */
typedef struct {
    uint64_t device, inode;
} hy_file_id;

hy_file_id hy_disk_identify(const char *path);
bool hy_disk_is(const char *path, hy_file_id id);
bool hy_disk_same_file(const char *a, const char *b);
/* A hash of the absolute name, which is the same on every machine, and for a file that is yet to be
 * made. With `follow`, a symbolic link stands for its target. Zero for a device or the like. */
uint64_t hy_disk_place(const char *path, bool follow);
/* Whether writing to this name would also change what another name holds. */
bool hy_disk_is_shared(const char *path);

/* Whether a file of this name could be made, in place of nothing but a file or a link. */
hy_status hy_disk_check_writable(const char *path, hy_error *err);
hy_status hy_disk_sync(int descriptor, const char *path, hy_error *err);

/* The first free name of the form #name.1#; empty if there is no file to keep, or max_backups is 0.
 */
hy_status hy_disk_backup_name(const char *path, int max_backups, hy_path *backup, hy_error *err);

/* Keeps the file's bytes from `first` on under the first free name of that form. */
hy_status hy_disk_back_up_from(const char *path, int64_t first, hy_path *backup, hy_error *err);
/* If the file has other hard links, gives this name a copy of its own, and sets *replaced. */
hy_status hy_disk_unshare(const char *path, bool *replaced, hy_error *err);

/* For hy_disk_backup_name, once a run is under way: too many backups must not end it then. */
enum { HY_ANY_NUMBER_OF_BACKUPS = INT_MAX };

/* A file is replaced in two stages. The first puts the bytes on the disk under the draft's name,
 * and leaves nothing if it fails. */
hy_status hy_disk_draft_name(const char *path, hy_path *draft, hy_error *err);
hy_status hy_disk_write_draft(const char *path, const hy_bytes *bytes, hy_error *err);
/* The second gives path's draft the name `target`. What had that name takes `keep_as`, unless that
 * is NULL or empty. */
hy_status hy_disk_commit_draft(const char *path, const char *target, const char *keep_as,
                               hy_error *err);

#endif
