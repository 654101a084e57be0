/* The strength of Coulomb's law in an input's medium. */
#ifndef HY_MD_DIELECTRIC_H
#define HY_MD_DIELECTRIC_H

#include "base/units.h"
#include "system/system.h"

/* kJ/mol nm / e^2. An epsilon-r of zero stands for infinity. */
static inline double hy_coulomb_factor(const hy_system *system)
{
    return system->hamiltonian.coulomb.epsilon_r == 0
               ? 0
               : HY_COULOMB_CONSTANT / system->hamiltonian.coulomb.epsilon_r;
}

#endif
