/* Solute tempering (REST2; Wang, Friesner and Berne, 2011): the solute is made to behave as if it
 * were hotter by 1 / factor, while the thermostat stays as it is.
 *
 * Each atom of the solute has the weight sqrt(factor), and every other atom the weight 1. A pair's
 * Coulomb and Lennard-Jones energy is multiplied by the weights of its two atoms, and a torsion's
 * or a CMAP term's by those of its first and last atom. Bonds, angles, improper dihedrals and
 * restraints stay as they are.
 */
#ifndef HY_SYSTEM_TEMPERING_H
#define HY_SYSTEM_TEMPERING_H

#include "system/system.h"

/* `in_solute` has an element for each atom of the valid system. A factor of 1 changes nothing.
 * Molecule types and atom types are split where only a part of them is solute. What is new goes in
 * the system's arena. */
hy_status hy_temper_solute(hy_system *system, const bool *in_solute, double factor, hy_error *err);

#endif
