/* The ranks that take the other domains of one simulation: threads of this process, or MPI ranks.
 * They open no file. */
#ifndef HY_RUN_CREW_H
#define HY_RUN_CREW_H

#include "md/engine/md.h"
#include "run/ensemble/placement.h"

typedef struct hy_run_crew hy_run_crew;

/* For the leader of that simulation. *out is NULL if it has one domain, and after a failure. */
hy_status hy_run_crew_start(const hy_ranks *ranks, hy_placement *placement, int simulation,
                            hy_run_crew **out, hy_error *err);
/* These two accept NULL. The crew's simulations must be destroyed before it ends. */
hy_crew *hy_run_crew_ranks(hy_run_crew *crew);
void hy_run_crew_end(hy_run_crew *crew);

/* For an MPI rank that does not lead. Returns when its leader has ended the crew. */
void hy_serve_leader(const hy_ranks *ranks, hy_placement *placement);

#endif
