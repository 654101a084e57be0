/* The mean-field correction for what the cut-off, and any shift or switch, takes from the
 * Lennard-Jones potential. */
#ifndef HY_MD_DISPERSION_H
#define HY_MD_DISPERSION_H

#include "md/forces/pairs/model.h"
#include "system/system.h"

/* In a volume V (nm^3) the energy is energy + energy_volume / V, and each diagonal element of the
 * virial is virial_volume / V, in kJ/mol. */
typedef struct {
    double energy, energy_volume, virial_volume;
} hy_dispersion;

/* For one atom with these mean parameters towards the others: `energy` is its own, and the other
 * two are for each of the others. */
hy_dispersion hy_dispersion_of_pair(const hy_system *system, const hy_pair_potential *p, double c6,
                                    double c12);
hy_status hy_dispersion_correction(const hy_system *system, const hy_pair_model *model,
                                   hy_dispersion *out, hy_error *err);

#endif
