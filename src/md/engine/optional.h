/* The force methods that only some inputs ask for, and every point at which they join a simulation.
 * A new one needs a field here, calls in optional.c, and its refusals in check.c. */
#ifndef HY_MD_OPTIONAL_H
#define HY_MD_OPTIONAL_H

#include "md/bias/pull/pull.h"
#include "md/engine/md.h"
#include "md/forces/alchemy/alchemy.h"
#include "md/forces/dipole/dipole.h"
#include "md/forces/energy_groups/energy_groups.h"
#include "md/forces/field/field.h"
#include "md/forces/images/image_watch.h"
#include "md/forces/lj_pme/lj_pme.h"
#include "md/forces/orientation/orientation.h"
#include "md/forces/slab/slab.h"

/* Each is NULL unless the input asks for it, and then queues nothing. */
typedef struct {
    hy_field field;
    hy_image_watch *images;
    hy_slab *slab;
    hy_lj_pme *lj_pme;
    hy_dipole *dipole;
    hy_orientation *orientation;
    hy_history *history[HY_HISTORIES]; /* Within the two kinds of restraints. */
    hy_energy_groups *energy_groups;
    hy_alchemy *alchemy;
    hy_pull *pull;
    hy_md_pull_observer *pull_observer;
    void *pull_context;
    int first_group_row; /* Of the latest batch, in the table of energy groups. */
} hy_optional;

/* After all other parts of the simulation. */
hy_status hy_optional_create(hy_md *md, hy_error *err);
void hy_optional_release(hy_optional *optional);
/* Corrects the input's positions, or else its velocities. */
void hy_optional_constrain_start(hy_md *md, bool velocities);

/* A step, in this order. An evaluation without a move has only the forces and the record. */

void hy_optional_begin_step(hy_md *md, int offset);
/* On the side stream, and on streams of their own from the fork until the join. */
void hy_optional_add_forces(hy_md *md, hy_yield yield, int flags, int offset);
void hy_optional_join_forces(hy_md *md, hy_yield yield, int flags);
/* Returns the flags for the move. */
int hy_optional_before_move(hy_md *md, int flags);
void hy_optional_after_move(hy_md *md, int flags, int offset);
/* Only where there are energies. */
void hy_optional_record(hy_md *md);

/* The end of a batch, in this order. */

/* Queues copies of their results to the host. */
void hy_optional_fetch(hy_md *md, int records);
/* Once the device is idle. Sets *void_work if a list overflowed. */
hy_status hy_optional_verify(hy_md *md, int records, bool *void_work, hy_error *err);
/* Makes the results in hy_md_info those of one of md->records. */
void hy_optional_select(hy_md *md, int record);
/* Tells their observers of the steps from `first` on. */
void hy_optional_report(hy_md *md, int64_t first);

/* Their state. */

/* Copies it aside on the device, or back. */
void hy_optional_snapshot(hy_md *md, bool back);
hy_status hy_optional_save(hy_md *md, hy_md_state *state, hy_error *err);
/* After the positions and virtual sites. */
hy_status hy_optional_restore(hy_md *md, const hy_md_state *state, hy_error *err);

#endif
