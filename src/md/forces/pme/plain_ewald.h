/* The plain Ewald sum (coulombtype = Ewald), over the waves that the input names and no others.
 *
 * Summing each wave over the atoms would take time in proportion to both their numbers. Instead the
 * structure factors come from a mesh whose grid and order make them exact in single precision.
 */
#ifndef HY_MD_PME_PLAIN_EWALD_H
#define HY_MD_PME_PLAIN_EWALD_H

#include "md/forces/pme/pme.h"
#include "system/system.h"

/* The first option of this method that is not implemented, or NULL. */
const char *hy_plain_ewald_unsupported(const hy_system *system);

/* If the input asks for the plain sum, sets the grid, the order and the waves. Needs beta. */
void hy_plain_ewald_adapt(const hy_system *system, hy_pme_settings *settings);

#endif
