/* File names, held by value. */
#ifndef HY_RUN_PATH_H
#define HY_RUN_PATH_H

#include "base/error.h"
#include "formats/cpt.h"

/* No longer than a checkpoint can record. */
typedef struct {
    char text[HY_CPT_MAX_NAME + 1];
} hy_path;

hy_status hy_path_format(hy_path *path, hy_error *err, const char *format, ...) HY_PRINTF(3);

/* What follows the last slash. */
const char *hy_path_base(const char *name);
/* From the base's last dot on, or "". */
const char *hy_path_extension(const char *name);
hy_status hy_path_directory(hy_path *path, const char *name, hy_error *err);
/* "md.cpt" and "_prev" make "md_prev.cpt". */
hy_status hy_path_with_suffix(hy_path *path, const char *name, const char *suffix, hy_error *err);
/* An absolute name stays as it is. `directory` may be NULL. */
hy_status hy_path_join(hy_path *path, const char *directory, const char *name, hy_error *err);

#endif
