/* The strength of Coulomb's law in an input's medium. */
#ifndef HY_MD_DIELECTRIC_H
#define HY_MD_DIELECTRIC_H

#include "base/units.h"
#include "formats/mdp.h"

/* kJ/mol nm / e^2. An epsilon-r of zero stands for infinity. */
static inline double hy_coulomb_factor(const hy_mdp *mdp)
{
    return mdp->epsilon_r == 0 ? 0 : HY_COULOMB_CONSTANT / mdp->epsilon_r;
}

#endif
