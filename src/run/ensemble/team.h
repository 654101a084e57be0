/* How the simulations of an ensemble talk to each other, across threads and ranks alike. Replicas
 * and walkers are in step: all make the same calls in the same order, until one of them fails.
 * Independent simulations meet twice as they start, or with PLUMED three times, and go on whoever
 * has failed. */
#ifndef HY_RUN_TEAM_H
#define HY_RUN_TEAM_H

#include "comm/ranks.h"
#include "run/options.h"
#include "system/digest.h"

#include <stdint.h>

typedef struct hy_team hy_team;

typedef struct {
    bool stop, checkpoint;
    bool own_splitting; /* See run/tuning.h. */
} hy_wishes;

/* What a member tells the others before it starts. */
typedef struct {
    uint64_t places[HY_FILES]; /* Of its files; see outputs/clashes.h. */
    uint64_t trajectory;       /* A hash of all that decides it; zero unless it is dynamics. */

    int64_t first_step, last_step;

    /* For replica exchange. */
    hy_digest digest;
    int64_t seed;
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
    bool is_walker; /* If any member says so, the team is in step from then on. */
    union {
        hy_digest digest;
        struct {
            int group;
            size_t count;
        } sum;
        hy_introduction introduction;
        hy_exchange_offer offer;
        hy_wishes wishes;
        int64_t step;
        uint64_t packet_layout;
    };
} hy_team_report;

hy_status hy_team_create(const hy_ranks *ranks, const hy_run_options *options, hy_team **out,
                         hy_error *err);
void hy_team_destroy(hy_team *team);

/* *all has every member's report, until this member's next call. Fails if a replica has failed. */
hy_status hy_team_meet(hy_team *team, int member, const hy_team_report *mine,
                       const hy_team_report **all, hy_error *err);
/* Directly after a meeting: each member m receives the packet of source[m], unless that is m. */
void hy_team_pass(hy_team *team, int member, const int *source, void *outgoing, void *incoming,
                  size_t size);
/* A meeting at which the values become their sums over the members that name the same group, unless
 * that is 0. It fails unless all pass the same count. Every member of a group gets the same bits.
 */
hy_status hy_team_sum(hy_team *team, int member, int group, double *values, size_t count,
                      hy_error *err);
/* A meeting after which each wishes what any did. */
hy_status hy_team_agree(hy_team *team, int member, hy_wishes *wishes, hy_error *err);
/* Each member's last call, whatever became of it. */
void hy_team_leave(hy_team *team, int member, bool failed);

#endif
