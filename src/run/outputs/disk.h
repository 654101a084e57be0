/* Writing files so that neither a crash nor a second run loses anything. */
#ifndef HY_RUN_DISK_H
#define HY_RUN_DISK_H

#include "formats/bytes.h"
#include "run/outputs/path.h"

/* HY_IO, with "path: cannot `action`: " and errno's text. */
#define hy_fail_io(err, path, action) (hy_disk_error(err, path, action), HY_IO)
void hy_disk_error(hy_error *err, const char *path, const char *action);

bool hy_disk_exists(const char *path);
bool hy_disk_same_file(const char *a, const char *b);
/* Whether a file of this name could be made, in place of nothing but a file or a link. */
hy_status hy_disk_check_writable(const char *path, hy_error *err);
hy_status hy_disk_sync(int descriptor, const char *path, hy_error *err);

/* The first free name of the form #name.1#; empty if there is no file to keep, or max_backups is 0.
 */
hy_status hy_disk_backup_name(const char *path, int max_backups, hy_path *backup, hy_error *err);

/* Locks the file until the descriptor is closed, against Halyard and GROMACS alike. */
hy_status hy_disk_lock(int descriptor, const char *path, hy_error *err);

/* A file is replaced in two stages. The first puts the bytes on the disk under the draft's name,
 * and leaves nothing if it fails. */
hy_status hy_disk_draft_name(const char *path, hy_path *draft, hy_error *err);
hy_status hy_disk_write_draft(const char *path, const hy_bytes *bytes, hy_error *err);
/* The second gives path's draft the name `target`. What had that name takes `keep_as`, unless that
 * is NULL or empty. */
hy_status hy_disk_commit_draft(const char *path, const char *target, const char *keep_as,
                               hy_error *err);

#endif
