/* No file may be two outputs, or an output and an input, within a simulation or among several. */
#ifndef HY_RUN_CLASHES_H
#define HY_RUN_CLASHES_H

#include "run/run.h"

/* The hy_disk_place of each file that the run reads or writes, by role; zero for the others. */
void hy_clashes_list_places(const hy_run *run, uint64_t places[HY_FILES]);

hy_status hy_clashes_check_own(const hy_run *run, hy_error *err);
/* Against the places of the simulation in another directory. */
hy_status hy_clashes_check_other(const hy_run *run, const uint64_t own[HY_FILES],
                                 const uint64_t other[HY_FILES], const char *directory,
                                 hy_error *err);

#endif
