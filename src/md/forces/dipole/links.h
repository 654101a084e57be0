/* Makes the trees of link.h. */
#ifndef HY_MD_DIPOLE_LINKS_H
#define HY_MD_DIPOLE_LINKS_H

#include "md/forces/dipole/link.h"
#include "system/topology.h"

/* Fills in a zeroed link for each atom, with the charges of state A (0) or B (1). */
hy_status hy_link_molecules(const hy_topology *top, int state, bool takes_ions,
                            hy_dipole_link *links, hy_error *err);
/* The net charge in that state, in e, of the molecules that those links do not take to be neutral.
 */
float hy_charge_of_ions(const hy_topology *top, int state);

#endif
