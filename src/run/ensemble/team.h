/* How the simulations of an ensemble talk to each other, across threads and ranks alike. Replicas
 * all make the same calls in the same order, until one of them fails. Independent simulations meet
 * once, and go on whoever has failed. */
#ifndef HY_RUN_TEAM_H
#define HY_RUN_TEAM_H

#include "comm/ranks.h"
#include "run/options.h"
#include "system/digest.h"

#include <stdint.h>

typedef struct hy_team hy_team;

typedef struct {
    bool stop, checkpoint;
    bool new_splitting; /* See run/tuning.h. */
} hy_wishes;

/* What a member tells the others before it starts. */
typedef struct {
    uint64_t places[HY_FILES]; /* Of its files; see outputs/clashes.h. */
    uint64_t trajectory;       /* A hash of all that decides it; zero unless it is dynamics. */

    /* For replica exchange. */
    hy_digest digest;
    int64_t first_step, last_step, seed;
    double temperature, pressure, tension; /* K, bar, bar nm */
    int lambda_state;
    float box[3][3];
    uint64_t frozen; /* A hash of the coordinates that are. */
    /* Hashes that do not depend on how the topology is divided into molecules. */
    uint64_t atoms, masses, constraints;
    bool pulls_by_constraint, pulls_from_previous_centres;
    hy_ewald_tuning input_pme; /* The grid and the box that it would be tuned for, or zeros. */
} hy_introduction;

/* What a replica tells the others about its configuration; see hy_swaps. */
typedef struct {
    double potential, volume, area;
    /* [j] is its energy in replica j's lambda state, less its own. Between Hamiltonians it is the
     * energy of replica j's configuration here. */
    double foreign[HY_MAX_UNLIKE_REPLICAS];
} hy_exchange_offer;

/* All that a member ever tells the others. Meetings are of one kind, so that a member which failed
 * can say so at whichever the others come to next. */
typedef struct {
    bool failed;
    union {
        hy_introduction introduction;
        hy_exchange_offer offer;
        hy_wishes wishes;
        int64_t step;
        uint64_t packet_layout;
    };
} hy_team_report;

hy_status hy_team_create(const hy_ranks *ranks, bool of_replicas, hy_team **out, hy_error *err);
void hy_team_destroy(hy_team *team);

/* *all has every member's report, until this member's next call. Fails if a replica has failed. */
hy_status hy_team_meet(hy_team *team, int member, const hy_team_report *mine,
                       const hy_team_report **all, hy_error *err);
/* Directly after a meeting: each member m receives the packet of source[m], unless that is m. */
void hy_team_pass(hy_team *team, int member, const int *source, void *outgoing, void *incoming,
                  size_t size);
/* Each member's last call, whatever became of it. */
void hy_team_leave(hy_team *team, int member, bool failed);

#endif
