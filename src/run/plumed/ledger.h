/* Keeps PLUMED's files in step with the checkpoints.
 *
 * PLUMED continues from its own files, such as HILLS. After a crash these run past the checkpoint,
 * and the steps that are taken again would add their hills a second time. So at each checkpoint a
 * ledger gets a line for each file, "step size hash name", and a restart cuts the files back.
 * A checkpoint cannot hold these lines: it is written before its step, and PLUMED, when it
 * continues, expects the hill of that step to be there.
 */
#ifndef HY_RUN_PLUMED_LEDGER_H
#define HY_RUN_PLUMED_LEDGER_H

#include "run/run.h"

enum { HY_MAX_LEDGER_FILES = 256 };

/* Starts from zeros. */
typedef struct {
    hy_path path;
    const char *directory; /* The simulation's, as an absolute name. */
    bool shares_hills; /* With walkers that may be running, whose place in a file would be lost. */
    int count;
    hy_path *files;
} hy_ledger;

/* Before PLUMED opens its files. A run that continues cuts them back to its first step, and keeps
 * what it cuts off as a backup. */
hy_status hy_ledger_open(hy_ledger *ledger, hy_run *run, hy_error *err);
void hy_ledger_release(hy_ledger *ledger);

/* PLUMED does not name its files. They are those that the process has open for writing at the
 * second of these calls, and not at the first; Halyard's own are close-on-exec, and are left out.
 */
hy_status hy_ledger_note_others(hy_ledger *others, hy_error *err);
hy_status hy_ledger_find_files(hy_ledger *ledger, const hy_ledger *others, hy_error *err);

/* After PLUMED has seen the step of a checkpoint. Puts the files on the disk too. */
hy_status hy_ledger_record(const hy_ledger *ledger, int64_t step, hy_error *err);

#endif
