/* The engine's state, to and from files. */
#ifndef HY_RUN_STATE_H
#define HY_RUN_STATE_H

#include "formats/cpt.h"
#include "import/files.h"
#include "md/engine/md.h"

/* Reads a run input and the files that it needs, and checks that the engine can run it. `files` may
 * be NULL. On failure *out may still be set. */
hy_status hy_read_run_input(const char *path, const hy_input_files *files, hy_system **out,
                            hy_error *err);

/* The same, with the files that are beside the run input under their usual names. `named` may
 * give other names, which are relative to that directory too. */
hy_status hy_read_input_in_place(const char *path, hy_input_files named, hy_system **out,
                                 hy_error *err);

/* Checks the box, and makes its shape the one that pressure coupling preserves. */
hy_status hy_state_set_box(hy_md_state *state, const hy_system *system, const float box[3][3],
                           hy_error *err);

/* Makes the molecules whole, unless they are periodic. */
hy_status hy_state_make_whole(const hy_system *system, const float box[3][3], float (*x)[3],
                              hy_error *err);

/* What a checkpoint holds besides the state. */
typedef struct {
    int part;
    const hy_energy_sums *sums; /* May be NULL. */
    hy_cpt_file *files;
    int file_count;
    hy_array tuning;     /* See run/tuning.h; it may have no values. */
    bool before_failure; /* It is the last good state of a run that blew up. */
} hy_cpt_history;

bool hy_state_is_before_failure(const hy_cpt *cpt);

/* A checkpoint, as by hy_disk_write_draft. */
hy_status hy_state_write_draft(const hy_md_state *state, const hy_system *system,
                               const hy_cpt_history *history, const char *path, hy_error *err);

/* Reads a checkpoint, and checks that it belongs to this input. On failure *out is NULL. */
hy_status hy_state_read_cpt(const char *path, const hy_system *system, hy_cpt **out, hy_error *err);
hy_status hy_state_restore_cpt(hy_md *md, hy_cpt *cpt, hy_error *err);

#endif
