/* Puts charges on a device in spatial order, and reads back what the mesh makes of them. */
#ifndef HY_TESTS_PME_FIXTURE_H
#define HY_TESTS_PME_FIXTURE_H

#include "pme/reference.h"

/* Charges in the box's brick; the caller frees x. They come in close pairs that nearly cancel, as
 * in matter, and every seventh pair has no charge. */
charges random_charges(hy_pme_settings settings, hy_box box, int count, uint64_t seed);

/* Sorts the charges into columns of this width (nm). Release the atoms with hy_atoms_release. */
void load_atoms(hy_atoms *atoms, hy_device *dev, const charges *system, double column_width);
/* Uploads new positions and a new box, and keeps the order. */
void move_atoms(hy_atoms *atoms, const charges *system);

/* Also clears the forces and the sums. The energy is not a number if any sum was invalid. */
outcome take_outcome(hy_atoms *atoms, hy_stream *stream);

#endif
