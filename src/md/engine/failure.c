/* Says why a run could not go on, and what usually lies behind that. */
#include "md/engine/domains/domains.h"
#include "md/engine/simulation.h"

#include <stdio.h>

enum { EARLY_STEPS = 100 };

static const char *likely_cause(const hy_md *md, int64_t step)
{
    const hy_topology *top = &md->whole->topology;

    if (hy_topology_count(top, HY_F_TAB_BONDS) + hy_topology_count(top, HY_F_TAB_BONDS_NC) > 0)
        return "A tabulated bond that grows longer than its table does that too";
    if (step - md->whole->protocol.first_step < EARLY_STEPS)
        return "So early in a run, the likely cause is overlapping atoms or a faulty topology: "
               "minimise the energy first, and look at the starting structure";
    return "The likely cause is a time step too long for this model, or coupling that is too tight";
}

static hy_status explain_move(const hy_md *md, int atom, long long step, hy_error *err)
{
    const hy_atom_info info = hy_topology_atom(&md->whole->topology, atom);

    return hy_fail(err, HY_UNSTABLE,
                   "the simulation blew up at step %lld: atom %d (%s in residue %s %d of %s) moved "
                   "more than half the cut-off, or its constraints could not be met. %s",
                   step, atom + 1, info.atom->name, info.residue_name, info.residue_number,
                   info.molecule_type->name, likely_cause(md, step));
}

hy_status hy_explain_module_failure(const hy_md *md, hy_error *err)
{
    const hy_error *found = md->domains ? &md->domains->module_failure : NULL;

    if (!found)
        return hy_modules_explain_failure(&md->modules, &md->progress[1], err);
    return found->status == HY_OK ? HY_OK : hy_fail(err, found->status, "%s", found->message);
}

hy_status hy_explain_failure(const hy_md *md, const hy_progress *progress, int64_t step,
                             hy_error *err)
{
    const long long at = step;

    if (hy_explain_module_failure(md, err) != HY_OK) {
        hy_error_prefix(err, "at step %lld", at);
        return HY_UNSTABLE;
    }
    if (progress->failed_atom >= 0)
        return explain_move(md, progress->failed_atom, at, err);
    switch (progress->failure) {
    case HY_FAILED_SMALL_BOX:
        return hy_fail(
            err, HY_UNSTABLE,
            "at step %lld the box shrank to a width of %.4f nm, less than twice the cut-off "
            "of %.4g nm. Use a larger system",
            at, progress->limiting_width, md->coupling.settings.cutoff);
    case HY_FAILED_SKEWED_BOX:
        return hy_fail(
            err, HY_UNSTABLE,
            "at step %lld the box became too thin or too skewed for a pair list of %.3f nm", at,
            md->info.list_radius);
    case HY_FAILED_LIST:
        return hy_fail(err, HY_UNSTABLE,
                       "the simulation blew up at step %lld, or became so hot or shrank so fast "
                       "that no pair list would last %d steps. %s. If it is meant to, set "
                       "nstlist = 1",
                       at, md->info.search_interval, likely_cause(md, step));
    case HY_FAILED_SCALING:
        return hy_fail(
            err, HY_UNSTABLE,
            "the simulation blew up at step %lld: the barostat would change the volume by "
            "30%% or more at once. Equilibrate at constant volume first, or raise tau-p",
            at);
    default:
        return hy_fail(err, HY_UNSTABLE,
                       "the simulation blew up at step %lld: the energy is not finite. %s", at,
                       likely_cause(md, step));
    }
}
