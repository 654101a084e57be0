#include "md/alchemy/pair_model.h"

#include "md/forces/pairs/dielectric.h"

#include <math.h>
#include <stdio.h>

HY_SOURCE(alchemy_pairs);

hy_soft_cores hy_soft_cores_of(const hy_system *system)
{
    const hy_fep_options *fep = &system->hamiltonian.fep;
    hy_soft_cores cores = {.gapsys = fep->sc_function == HY_SOFT_CORE_GAPSYS,
                           .power = fep->sc_power,
                           .coulomb_cutoff = (float)system->hamiltonian.coulomb.cutoff,
                           .coulomb_cutoff2 = (float)pow(system->hamiltonian.coulomb.cutoff, 2),
                           .coulomb_factor = (float)hy_coulomb_factor(system)};

    if (cores.gapsys) {
        cores.coulomb_scale = (float)fep->sc_gapsys_scale_linpoint_q;
        cores.lj_scale = (float)fep->sc_gapsys_scale_linpoint_lj;
        cores.default_sigma6 = (float)pow(fep->sc_gapsys_sigma_lj, 6);
    } else {
        cores.lj_scale = (float)fep->sc_alpha;
        cores.default_sigma6 = (float)pow(fep->sc_sigma, 6);
        cores.coulomb_scale = fep->sc_coul ? cores.lj_scale : 0;
        cores.least_sigma6 = fep->sc_coul ? cores.default_sigma6 : 0;
    }
    return cores;
}

hy_status hy_get_pair_kernel(hy_device *dev, const hy_pair_potential *potential, const char *name,
                             hy_kernel **out, hy_error *err)
{
    char defines[128];

    snprintf(defines, sizeof defines,
             "FORCE_TERMS=%d ENERGY_TERMS=%d GRID_FORCE_TERMS=%d GRID_ENERGY_TERMS=%d",
             potential->force_terms, potential->energy_terms, potential->grid_force_terms,
             potential->grid_energy_terms);
    return hy_kernel_get(dev, &hy_source_alchemy_pairs, name, defines, out, err);
}
