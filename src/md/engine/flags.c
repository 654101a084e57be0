/* What each step does besides computing forces and moving the atoms, given its number. */
#include "md/engine/simulation.h"
#include "md/motion/integrate/methods.h"

static bool every(int64_t step, int interval)
{
    return interval > 0 && step % interval == 0;
}

/* The flags that every run of this input has at this step. */
static int scheduled_flags(const hy_md *md, int64_t step)
{
    const hy_system *system = md->system;
    const hy_coupling_settings *coupling = &md->coupling.settings;
    int flags = hy_mts_flags(md->mts, step);

    if (every(step, md->info.search_interval))
        flags |= HY_STEP_SEARCH;
    if (every(step, system->protocol.output.sample_interval))
        flags |= HY_STEP_ENERGIES | HY_STEP_PRESSURE | HY_STEP_KINETIC;
    if (coupling->drift_groups > 0 && every(step, system->protocol.com_removal.interval))
        flags |= HY_STEP_STOP_DRIFT | HY_STEP_KINETIC |
                 (hy_undoes_drift(system) ? HY_STEP_UNDO_DRIFT : 0);

    /* A thermostat, or the Parrinello-Rahman barostat, acts in the step after its measurement. */
    if (coupling->thermostat == HY_LANGEVIN) {
        for (int g = 0; g < coupling->baths; g++)
            flags |= coupling->bath[g].points > 0 ? HY_STEP_THERMOSTAT : 0;
    } else if (coupling->thermostat != HY_NO_THERMOSTAT) {
        flags |= every(step, system->protocol.thermostat.interval) ? HY_STEP_KINETIC : 0;
        flags |= every(step - 1, system->protocol.thermostat.interval) ? HY_STEP_THERMOSTAT : 0;
    }
    if (coupling->barostat != HY_NO_BAROSTAT) {
        if (every(step, system->protocol.barostat.interval))
            flags |= HY_STEP_PRESSURE | HY_STEP_KEEP_PRESSURE | HY_STEP_KINETIC;
        if (every(step - (coupling->barostat == HY_PARRINELLO_RAHMAN),
                  system->protocol.barostat.interval))
            flags |= HY_STEP_BAROSTAT;
    }
    if (coupling->unskews && every(step + 1, md->info.search_interval))
        flags |= HY_STEP_UNSKEW;
    return flags;
}

bool hy_step_measures_kinetic(const hy_md *md, int64_t step)
{
    return (scheduled_flags(md, step) & HY_STEP_KINETIC) &&
           (step >= md->start_step || md->start_kinetic);
}

int hy_step_flags(const hy_md *md, int64_t step, unsigned wants)
{
    int flags = scheduled_flags(md, step);

    if (wants & HY_MD_WANT_ENERGIES)
        flags |= HY_STEP_ENERGIES | HY_STEP_PRESSURE | HY_STEP_KINETIC;
    if (wants & HY_MD_WANT_FORCES)
        flags |= HY_STEP_KEEP_FORCES;
    flags = hy_modules_add_flags(&md->modules, step, flags);
    if ((flags & (HY_STEP_PRESSURE | HY_STEP_THERMOSTAT)) &&
        !hy_step_measures_kinetic(md, step - 1))
        flags |= HY_STEP_OLD_KINETIC;
    if (step == md->start_step)
        flags |= HY_STEP_SEARCH |
                 (md->coupling.settings.thermostat == HY_LANGEVIN ? HY_STEP_THERMOSTAT : 0);
    return hy_verlet_flags(md->verlet, step, flags);
}
