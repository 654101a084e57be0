/* Listed energies in double precision, as the GROMACS reference manual defines them. */
#ifndef HY_TESTS_BONDED_TEXTBOOK_H
#define HY_TESTS_BONDED_TEXTBOOK_H

#include "bonded/rig.h"

/* The energy of one interaction whose atoms, in order, are at x; they are not wrapped. For CMAP it
 * is textbook_cmap. A pair's `charges` is the product of its atoms', scaled by fudgeQQ. */
double textbook_energy(const hy_parameters *parameters, const vec *x, double charges);

/* A smooth surface, and its derivatives as a run input holds them; angles in degrees. */
void textbook_cmap(double phi, double psi, double node[4]);

#endif
