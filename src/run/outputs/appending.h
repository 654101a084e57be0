/* Whether a run may go on in the files of a checkpoint's run: they must be as it left them, and
 * what is added must mean the same as what they hold. */
#ifndef HY_RUN_APPENDING_H
#define HY_RUN_APPENDING_H

#include "run/run.h"

/* Finds the file of each of the checkpoint's entries, opens it and checks it, and takes over the
 * energy sums. `recorded` gets the entry of each role that has one. No file is changed. */
hy_status hy_appending_check(hy_run *run, const hy_cpt_file *recorded[HY_GROWING_FILES],
                             hy_error *err);

/* Whether the open log tells of a checkpoint after the first `log_size` bytes. */
bool hy_appending_goes_back(const hy_run *run, int64_t log_size);

#endif
