/* The terms of the potential energy, in the order of an .edr file. */
#ifndef HY_MD_TERMS_H
#define HY_MD_TERMS_H

#define HY_FOR_EACH_TERM(X)                                                                        \
    X(BONDS, "Bond")                                                                               \
    X(G96_BONDS, "G96Bond")                                                                        \
    X(MORSE, "Morse")                                                                              \
    X(CUBIC_BONDS, "Cubic Bonds")                                                                  \
    X(CONNECTIONS, "Connect Bonds")                                                                \
    X(HARMONIC, "Harmonic Pot.")                                                                   \
    X(FENE, "FENE Bonds")                                                                          \
    X(RESTRAINT_BONDS, "Restraint Pot.")                                                           \
    X(ANGLES, "Angle")                                                                             \
    X(G96_ANGLES, "G96Angle")                                                                      \
    X(RESTRICTED_ANGLES, "Restr. Angles")                                                          \
    X(LINEAR_ANGLES, "Lin. Angle")                                                                 \
    X(BOND_CROSS, "Bond-Cross")                                                                    \
    X(BOND_ANGLE_CROSS, "BA-Cross")                                                                \
    X(UREY_BRADLEY, "U-B")                                                                         \
    X(QUARTIC_ANGLES, "Quartic Angles")                                                            \
    X(PROPER_DIHEDRALS, "Proper Dih.")                                                             \
    X(RB_DIHEDRALS, "Ryckaert-Bell.")                                                              \
    X(RESTRICTED_DIHEDRALS, "Restr. Dih.")                                                         \
    X(CBT_DIHEDRALS, "CBT Dih.")                                                                   \
    X(FOURIER_DIHEDRALS, "Fourier Dih.")                                                           \
    X(IMPROPER_DIHEDRALS, "Improper Dih.")                                                         \
    X(PERIODIC_IMPROPERS, "Per. Imp. Dih.")                                                        \
    X(CMAP, "CMAP Dih.")                                                                           \
    X(LJ_14, "LJ-14")                                                                              \
    X(COULOMB_14, "Coulomb-14")                                                                    \
    X(LJ, "LJ (SR)")                                                                               \
    X(DISPERSION_CORRECTION, "Disper. corr.")                                                      \
    X(COULOMB, "Coulomb (SR)")                                                                     \
    X(COULOMB_RECIPROCAL, "Coul. recip.")                                                          \
    X(LJ_RECIPROCAL, "LJ recip.")                                                                  \
    X(POSITION_RESTRAINTS, "Position Rest.")                                                       \
    X(FLAT_BOTTOM_RESTRAINTS, "Flat-b. P-R.")                                                      \
    X(DISTANCE_RESTRAINTS, "Dis. Rest.")                                                           \
    X(DISTANCE_VIOLATIONS, "D.R.Viol. (nm)")                                                       \
    X(ORIENTATION_RESTRAINTS, "Orient. Rest.")                                                     \
    X(ORIENTATION_DEVIATION, "Ori. R. RMSD")                                                       \
    X(ANGLE_RESTRAINTS, "Angle Rest.")                                                             \
    X(ANGLE_Z_RESTRAINTS, "Angle Rest. Z")                                                         \
    X(DIHEDRAL_RESTRAINTS, "Dih. Rest.")                                                           \
    X(PULL, "COM Pull En.")                                                                        \
    X(LOWER_WALL, "Lower wall")                                                                    \
    X(UPPER_WALL, "Upper wall")                                                                    \
    X(DIPOLE_X, "Mu-X")                                                                            \
    X(DIPOLE_Y, "Mu-Y")                                                                            \
    X(DIPOLE_Z, "Mu-Z")

#define HY_TERM_ENUMERATOR(id, name) HY_TERM_##id,
typedef enum { HY_FOR_EACH_TERM(HY_TERM_ENUMERATOR) HY_TERMS } hy_term;

/* Violations, deviations and the dipole (in Debye) are no energies, and the walls' energies are
 * also part of HY_TERM_LJ.
 */
#define HY_ADDS_TO_POTENTIAL(term)                                                                 \
    ((term) != HY_TERM_DISTANCE_VIOLATIONS && (term) != HY_TERM_ORIENTATION_DEVIATION &&           \
     (term) < HY_TERM_LOWER_WALL)

#endif
