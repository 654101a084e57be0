/* Hashes of the options that give the outputs their meaning, where the files do not show them:
 * which atoms a group has, say. A checkpoint has no place for these, so each part of a run puts
 * them in the log, whose checksum the checkpoint holds. */
#ifndef HY_RUN_FINGERPRINTS_H
#define HY_RUN_FINGERPRINTS_H

#include "run/run.h"

/* Writes the line to the log, and says if the interactions are not those of the part before. */
void hy_fingerprints_log(hy_run *run);

/* Compares with the last such line in the first `log_size` bytes of the open log, if there is one.
 * `extended` has the bit 1 << role for each file that is to be appended to. */
hy_status hy_fingerprints_check(hy_run *run, int64_t log_size, unsigned extended, hy_error *err);

#endif
