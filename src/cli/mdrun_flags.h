/* From the command line of `halyard mdrun` to a run's options. */
#ifndef HY_CLI_MDRUN_FLAGS_H
#define HY_CLI_MDRUN_FLAGS_H

#include "run/disk/path.h"
#include "run/options.h"

typedef struct {
    hy_run_options options; /* Points into this struct, and into argv. */
    bool verbose, quiet;
    int64_t nice;
    hy_path file[HY_FILES];
    char replica[HY_MAX_UNLIKE_REPLICAS][24]; /* The directories of -replicas. */
    const char *replicas[HY_MAX_UNLIKE_REPLICAS];
    char notes[1024];
} hy_mdrun_request;

/* As hy_parse_command_line. */
bool hy_mdrun_parse(hy_mdrun_request *request, int argc, char **argv, int *exit_status);

#endif
