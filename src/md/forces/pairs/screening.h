/* The screening polynomials of potential.h. Each function needs the cut-offs to be set. */
#ifndef HY_MD_SCREENING_H
#define HY_MD_SCREENING_H

#include "base/error.h"
#include "md/forces/pairs/potential.h"
#include "md/forces/prolate/splitting.h"

/* The beta for which erfc(beta cutoff) = tolerance. */
double hy_ewald_beta(double cutoff, double tolerance);

/* screen = erf(beta r) / r, with as few terms as keep its error near that of rounding. */
hy_status hy_screen_ewald(hy_pair_potential *p, double beta, hy_error *err);

/* screen = the mesh's part of a prolate splitting. This sets the Coulomb cut-off too. */
void hy_screen_prolate(hy_pair_potential *p, const hy_splitting *splitting);

/* screen = c - k r^2 */
void hy_screen_reaction_field(hy_pair_potential *p, double k, double c);

/* The beta at which LJ-PME leaves a fraction `tolerance` of r^-6 to the pair loop at the cut-off.
 */
double hy_dispersion_beta(double cutoff, double tolerance);

/* The polynomials and the shift of LJ-PME. */
hy_status hy_screen_dispersion(hy_pair_potential *p, double beta, bool shifted, hy_error *err);

#endif
