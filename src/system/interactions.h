/* The kinds of interaction and energy term that a topology can name, and their parameters. */
#ifndef HY_SYSTEM_INTERACTIONS_H
#define HY_SYSTEM_INTERACTIONS_H

#include <stdbool.h>

/* Numbered as in GROMACS 2026, which is also the order of terms in an .edr file. Beside each kind
 * is the order of its values in hy_parameters.p, as the .tpr stores them: nm, kJ/mol, and angles in
 * degrees unless stated. A and B are the two free-energy states. Whole numbers are held exactly. */
typedef enum hy_interaction {
    HY_F_BONDS,                /* b0A kA b0B kB */
    HY_F_G96_BONDS,            /* b0A^2 kA b0B^2 kB */
    HY_F_MORSE,                /* b0A depthA betaA b0B depthB betaB */
    HY_F_CUBIC_BONDS,          /* b0 k kcubic */
    HY_F_CONNECTIONS,          /* none */
    HY_F_HARMONIC,             /* b0A kA b0B kB */
    HY_F_FENE_BONDS,           /* bmax k */
    HY_F_TAB_BONDS,            /* kA table kB */
    HY_F_TAB_BONDS_NC,         /* kA table kB */
    HY_F_RESTRAINT_BONDS,      /* lowA up1A up2A kA lowB up1B up2B kB */
    HY_F_ANGLES,               /* thetaA kA thetaB kB */
    HY_F_G96_ANGLES,           /* cos(thetaA) kA cos(thetaB) kB */
    HY_F_RESTRICTED_ANGLES,    /* thetaA kA thetaB kB */
    HY_F_LINEAR_ANGLES,        /* kA aA kB aB */
    HY_F_CROSS_BOND_BOND,      /* r1 r2 k */
    HY_F_CROSS_BOND_ANGLE,     /* r1 r2 r3 k */
    HY_F_UREY_BRADLEY,         /* thetaA kA r13A kubA thetaB kB r13B kubB */
    HY_F_QUARTIC_ANGLES,       /* theta c0 c1 c2 c3 c4 */
    HY_F_TAB_ANGLES,           /* kA table kB */
    HY_F_PROPER_DIHEDRALS,     /* phiA kA phiB kB multiplicity */
    HY_F_RB_DIHEDRALS,         /* c0A .. c5A, c0B .. c5B */
    HY_F_RESTRICTED_DIHEDRALS, /* phiA kA phiB kB */
    HY_F_CBT_DIHEDRALS,        /* kA a0A .. a4A, kB a0B .. a4B */
    HY_F_FOURIER_DIHEDRALS,    /* as HY_F_RB_DIHEDRALS: grompp has converted them */
    HY_F_IMPROPERS,            /* xiA kA xiB kB */
    HY_F_PERIODIC_IMPROPERS,   /* phiA kA phiB kB multiplicity */
    HY_F_TAB_DIHEDRALS,        /* kA table kB */
    HY_F_CMAP,                 /* gridA gridB */
    HY_F_GB12,                 /* This and the next four are obsolete. */
    HY_F_GB13,
    HY_F_GB14,
    HY_F_GB_POLARIZATION,
    HY_F_NONPOLAR_SOLVATION,
    HY_F_LJ14, /* c6A c12A c6B c12B */
    HY_F_COULOMB14,
    HY_F_LJC14_Q,      /* fudgeQQ qi qj c6 c12 */
    HY_F_LJC_PAIRS_NB, /* qi qj c6 c12 */
    HY_F_LJ,           /* c6 c12 */
    HY_F_BUCKINGHAM,   /* a b c */
    HY_F_LJ_LR,
    HY_F_BUCKINGHAM_LR,
    HY_F_DISPERSION_CORRECTION,
    HY_F_COULOMB_SR,
    HY_F_COULOMB_LR,
    HY_F_RF_EXCLUSIONS,
    HY_F_COULOMB_RECIPROCAL,
    HY_F_LJ_RECIPROCAL,
    HY_F_DPD,
    HY_F_POLARIZATION,            /* alpha */
    HY_F_WATER_POLARIZATION,      /* alpha_x alpha_y alpha_z rOH rHH rOD */
    HY_F_THOLE_POLARIZATION,      /* a alpha1 alpha2 */
    HY_F_ANHARMONIC_POLARIZATION, /* alpha rcut khyp */
    HY_F_POSITION_RESTRAINTS,     /* xA[3] kA[3] xB[3] kB[3]; the real x are in hy_molecule_block */
    HY_F_FLAT_BOTTOM_RESTRAINTS,  /* hy_flat_bottom_shape x[3] r k; likewise */
    HY_F_DISTANCE_RESTRAINTS,     /* label type low up1 up2 kfactor */
    HY_F_DISTANCE_VIOLATIONS,
    HY_F_ORIENTATION_RESTRAINTS, /* experiment label power c observed kfactor */
    HY_F_ORIENTATION_DEVIATION,
    HY_F_ANGLE_RESTRAINTS,    /* thetaA kA thetaB kB multiplicity */
    HY_F_ANGLE_RESTRAINTS_Z,  /* thetaA kA thetaB kB multiplicity */
    HY_F_DIHEDRAL_RESTRAINTS, /* phiA dphiA kA phiB dphiB kB */
    HY_F_DIHEDRAL_VIOLATIONS,
    HY_F_CONSTRAINTS,    /* lengthA lengthB */
    HY_F_CONSTRAINTS_NC, /* lengthA lengthB */
    HY_F_SETTLE,         /* dOH dHH; the atoms are O, H, H */
    HY_F_VSITE1,         /* none. In every virtual-site list the site is the first atom. */
    HY_F_VSITE2,         /* a */
    HY_F_VSITE2FD,       /* a */
    HY_F_VSITE3,         /* a b */
    HY_F_VSITE3FD,       /* a b */
    HY_F_VSITE3FAD,      /* d cos(theta), d sin(theta) */
    HY_F_VSITE3OUT,      /* a b c */
    HY_F_VSITE4FD,       /* a b c */
    HY_F_VSITE4FDN,      /* a b c */
    HY_F_VSITEN,         /* n weight; n entries (site, atom) in a row make one site */
    HY_F_COM_PULL,
    HY_F_DENSITY_FITTING,
    HY_F_QUANTUM,
    HY_F_NEURAL_NETWORK,
    HY_F_POTENTIAL,
    HY_F_KINETIC,
    HY_F_TOTAL,
    HY_F_CONSERVED,
    HY_F_TEMPERATURE,
    HY_F_VIRIAL_TEMPERATURE,
    HY_F_PRESSURE_DC,
    HY_F_PRESSURE,
    HY_F_DHDL_CONSTRAINTS,
    HY_F_DVDL,
    HY_F_DKDL,
    HY_F_DVDL_COULOMB,
    HY_F_DVDL_VDW,
    HY_F_DVDL_BONDED,
    HY_F_DVDL_RESTRAINT,
    HY_F_DVDL_TEMPERATURE,
    HY_F_COUNT
} hy_interaction;

typedef enum hy_flat_bottom_shape {
    HY_FLAT_BOTTOM_SPHERE = 1,
    HY_FLAT_BOTTOM_CYLINDER, /* The old name of HY_FLAT_BOTTOM_CYLINDER_Z. */
    HY_FLAT_BOTTOM_X,
    HY_FLAT_BOTTOM_Y,
    HY_FLAT_BOTTOM_Z,
    HY_FLAT_BOTTOM_CYLINDER_X,
    HY_FLAT_BOTTOM_CYLINDER_Y,
    HY_FLAT_BOTTOM_CYLINDER_Z
} hy_flat_bottom_shape;

enum { HY_MAX_PARAMETERS = 12, HY_MAX_INTERACTION_ATOMS = 5 };

typedef struct hy_parameters {
    hy_interaction kind;
    double p[HY_MAX_PARAMETERS]; /* Zero past the kind's count. */
} hy_parameters;

typedef struct hy_interaction_info {
    const char *name;        /* For messages: "Urey-Bradley angles". */
    const char *energy_name; /* In .edr files: "U-B". */
    int atoms;               /* In each list entry; 0 for a kind that is only an energy term. */
    int parameters;          /* How many of hy_parameters.p it uses. */
    unsigned whole_numbers;  /* Bit i is set if p[i] is a whole number. */
    bool chemical_bond;      /* Whether it holds a molecule together. */
} hy_interaction_info;

typedef struct {
    bool has[HY_F_COUNT];
} hy_interaction_set;

extern const hy_interaction_info hy_interactions[HY_F_COUNT];

static inline bool hy_is_virtual_site(hy_interaction kind)
{
    return kind >= HY_F_VSITE1 && kind <= HY_F_VSITEN;
}

#endif
