/* The engine's side of a simulation that is split into domains (domain/domain.h).
 *
 * Each domain is an hy_md, whose system is that of its home atoms. The leader's is the one that the
 * caller holds. When the division no longer serves, the leader collects the state, divides the
 * system anew, and all domains make their parts again. Both causes, a lack of room and uneven work,
 * are counted and never timed, so runs repeat. */
#ifndef HY_MD_DOMAINS_H
#define HY_MD_DOMAINS_H

#include "md/domain/sharing.h"
#include "md/engine/domains/division.h"
#include "md/engine/tasks.h"

#define HY_STATE_DIVISION "division into domains"

typedef struct hy_domains {
    hy_domain own;
    hy_regions regions;
    const hy_error *no_device; /* Why this rank has none. */
    bool is_assembled;
    char *part;     /* The bytes of its system. */
    int32_t *id_of; /* [home atoms] their numbers in the input */
    hy_sharing largest_force;
    double waited; /* Seconds */

    /* The rest is the leader's. */
    hy_crew *crew;
    int engine;
    hy_divider divider;
    hy_division *division;
    int32_t *saved;          /* A copy, as registered state. */
    int32_t *ids;            /* [atoms] every domain's id_of in turn */
    int32_t *local_of;       /* [atoms] the inverse of its own; -1 for the others' atoms */
    bool *named;             /* [molecules] by a host force */
    hy_error module_failure; /* In another domain, in the latest batch. */
    struct {
        int why; /* The present step cannot be taken with this division: bits of progress.h, or 0.
                  */
        float reach;
        int64_t step; /* At which that last happened, */
        int times;    /* and how often there. */
    } outgrown;
    int divisions, checks;
    double imbalance; /* Summed over the checks. */
} hy_domains;

/* assembly.c */

/* Makes md->domains and the parts of all domains. md->plan is not made yet. */
hy_status hy_domains_create(hy_md *md, hy_crew *crew, hy_error *err);
void hy_domains_destroy(hy_md *md);
/* Takes `division` over, and makes all parts again for it. The state must then be restored. */
hy_status hy_reassemble(hy_md *md, hy_division *division, hy_error *err);
hy_task_fn hy_task_greet, hy_task_assemble, hy_task_dismantle;

/* renewal.c */

/* The margin and the reach with which a system starts, nm. */
hy_wanted_division hy_first_wishes(const hy_md *md);
/* Takes up the division that a state has, if that is another and suits. */
hy_status hy_adopt_division(hy_md *md, const hy_md_state *state, hy_error *err);
/* Whether the latest batch met a step that needs a new division, before any failure. If so, notes
 * why. */
bool hy_note_outgrown(hy_md *md);
static inline bool hy_is_outgrown(const hy_domains *domains)
{
    return domains && domains->outgrown.why;
}
/* Divides the system anew at the present step, with these boundaries, or else the same ones. */
hy_status hy_divide_anew(hy_md *md, const int32_t *first_column, hy_error *err);

/* balance.c */

/* After steps, at the same ones in every run: moves the boundaries if the work is uneven. */
hy_status hy_balance(hy_md *md, hy_error *err);
hy_task_fn hy_task_count_work;

/* gather.c: between the leader and the others, inside tasks. */

/* `whole` is the leader's, by id, and `own` each domain's, by local index. */
hy_status hy_gather_vectors(const hy_md *md, float (*own)[3], float (*whole)[3], hy_error *err);
hy_status hy_scatter_vectors(const hy_md *md, float (*whole)[3], float (*own)[3], hy_error *err);
/* Gives the leader's progress the earliest trouble of any domain. */
void hy_gather_progress(hy_md *md, bool *overflowed);
/* Appends the others' notices to the leader's. */
hy_status hy_gather_notices(const hy_md *md, hy_notice **notices, int *count, hy_error *err);

#endif
