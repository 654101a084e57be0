/* The springs that hold shell particles, and Thole's screened interaction between two dipoles. */
#ifndef HY_MD_POLARISATION_H
#define HY_MD_POLARISATION_H

#include "md/domain/module.h"

extern const hy_module hy_polarisation_module;

/* The force constant with which a charge has that polarisability (nm^3), in kJ/mol/nm^2. */
double hy_shell_stiffness(double charge, double polarisability);

#endif
