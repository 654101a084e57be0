/* Whether the parts of a .tpr agree, so that one can be indexed by another. Whether its values make
 * sense is for hy_system_validate to say. */
#include "formats/tpr_parts.h"

void hy_tpr_check(hy_decoder *in, const hy_tpr *tpr)
{
    const hy_mdp *mdp = &tpr->mdp;
    const hy_fep_options *fep = &mdp->fep;
    const hy_groups *groups = tpr->topology.groups;

    if (mdp->tc_group_count != groups[HY_GROUPS_TEMPERATURE].count ||
        mdp->energy_group_count != groups[HY_GROUPS_ENERGY].count ||
        mdp->acceleration_group_count != groups[HY_GROUPS_ACCELERATION].count ||
        mdp->freeze_group_count != groups[HY_GROUPS_FREEZE].count)
        hy_refuse(in, HY_INVALID, "the run parameters and the topology have different groups");
    if (mdp->free_energy != HY_FREE_ENERGY_NO && fep->init_lambda < 0 &&
        (fep->init_lambda_state < 0 || fep->init_lambda_state >= fep->lambda_count))
        hy_refuse(in, HY_INVALID, "init-lambda-state is %d, which is not valid",
                  fep->init_lambda_state);
}
