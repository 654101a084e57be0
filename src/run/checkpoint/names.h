/* The names of a run's checkpoints: md.cpt, md_prev.cpt, and numbered ones like md_step100.cpt. */
#ifndef HY_RUN_CHECKPOINT_NAMES_H
#define HY_RUN_CHECKPOINT_NAMES_H

#include "run/disk/path.h"

/* "md.gro" becomes "md_step100.gro". */
hy_status hy_path_at_step(hy_path *path, const char *name, int64_t step, hy_error *err);
hy_status hy_path_of_previous(hy_path *path, const char *name, hy_error *err);

typedef struct {
    int64_t *steps; /* The latest first. Release with free(), after a failure too. */
    size_t count;
} hy_numbered_files;

/* The steps for which hy_path_at_step(name) exists. */
hy_status hy_list_numbered_files(const char *name, hy_numbered_files *list, hy_error *err);

#endif
