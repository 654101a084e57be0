/* How replicas talk to each other, across threads and ranks alike. Every member makes the same
 * calls in the same order, until one of them fails. */
#ifndef HY_RUN_TEAM_H
#define HY_RUN_TEAM_H

#include "run/ensemble/ranks.h"

#include <stdint.h>

typedef struct hy_team hy_team;

typedef struct {
    bool stop, checkpoint;
} hy_wishes;

enum { HY_MAX_LAMBDA_REPLICAS = 128 };

/* All that a member ever tells the others. Meetings are of one kind, so that a member which failed
 * can say so at whichever the others come to next. */
typedef struct {
    bool failed;
    hy_wishes wishes;
    int64_t step, last_step, seed;
    uint64_t system, protocol; /* Digests of what must be the same for all. */
    double temperature, pressure, potential, volume;
    int lambda_state;
    double foreign[HY_MAX_LAMBDA_REPLICAS]; /* See hy_swaps. */
} hy_team_report;

hy_status hy_team_create(const hy_ranks *ranks, hy_team **out, hy_error *err);
void hy_team_destroy(hy_team *team);

/* *all has every member's report, until this member's next call. Fails if another has failed. */
hy_status hy_team_meet(hy_team *team, int member, const hy_team_report *mine,
                       const hy_team_report **all, hy_error *err);
/* Directly after a meeting: each member m receives the packet of source[m], unless that is m. */
void hy_team_pass(hy_team *team, int member, const int *source, void *outgoing, void *incoming,
                  size_t size);
/* Each member's last call, whatever became of it. */
void hy_team_leave(hy_team *team, int member, bool failed);

#endif
