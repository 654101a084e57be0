/* The engine's state, and its place in a checkpoint. */
#ifndef HY_RUN_STATE_H
#define HY_RUN_STATE_H

#include "formats/cpt.h"
#include "md/md.h"

static inline double hy_time_of_step(const hy_mdp *mdp, int64_t step)
{
    return mdp->tinit + (double)step * mdp->dt;
}

/* `cpt` comes from hy_cpt_create for this input, and afterwards shares the state's x and v. */
void hy_state_to_cpt(const hy_md_state *state, const hy_mdp *mdp, hy_cpt *cpt);

/* Reads a checkpoint, and checks that it belongs to this input. On failure *out is NULL. */
hy_status hy_state_read_cpt(const char *path, const hy_tpr *tpr, hy_cpt **out, hy_error *err);
hy_status hy_state_restore_cpt(hy_md *md, const hy_cpt *cpt, hy_error *err);

#endif
