/* How listed interactions are stored for the kernels.
 *
 * Each interaction is a chain of one to five atoms with one of the potentials below. Several types
 * of the input share a potential, and one interaction here may stand for several of the input's.
 * Interactions come in batches of one potential and one energy term:
 *     batches     [batches]
 *     chains      [batches][4][HY_BATCH]  the first four atoms
 *     parameters  [rows][HY_BATCH]        a batch has a row for each parameter of its potential;
 *                                         a fifth atom is parameter 0, as the bits of a float
 * Lanes past a batch's count repeat its last interaction.
 */
#ifndef HY_MD_BONDED_BATCH_H
#define HY_MD_BONDED_BATCH_H

#include "md/domain/box.h"

enum { HY_BATCH = 32, HY_MAX_CHAIN = 5, HY_MAX_ROWS = 11 };

/* X(name, function, atoms, parameters). The slowest come first, so that a GPU starts on them
 * first. */
#define HY_FOR_EACH_COMMON_POTENTIAL(X)                                                            \
    X(TORSION, hy_torsion, 4, 10)                                                                  \
    X(IMPROPER, hy_improper, 4, 3)                                                                 \
    X(UREY_BRADLEY, hy_urey_bradley, 3, 4)                                                         \
    X(ANGLE, hy_harmonic_angle, 3, 2)                                                              \
    X(COSINE_ANGLE, hy_cosine_angle, 3, 2)                                                         \
    X(PAIR, hy_listed_pair, 2, 3)                                                                  \
    X(BOND, hy_harmonic_bond, 2, 2)

#define HY_FOR_EACH_RARE_POTENTIAL(X)                                                              \
    X(CMAP, hy_cmap, 5, 3)                                                                         \
    X(POSITION, hy_position_restraint, 1, 9)                                                       \
    X(FLAT_BOTTOM, hy_flat_bottom_restraint, 1, 11)                                                \
    X(ANGLE_RESTRAINT, hy_angle_restraint, 4, 4)                                                   \
    X(ANGLE_Z_RESTRAINT, hy_angle_z_restraint, 2, 4)                                               \
    X(BOND_RESTRAINT, hy_bond_restraint, 2, 4)                                                     \
    X(PERIODIC, hy_periodic_dihedral, 4, 4)                                                        \
    X(RESTRICTED_DIHEDRAL, hy_restricted_dihedral, 4, 2)                                           \
    X(BENDING_TORSION, hy_bending_torsion, 4, 5)                                                   \
    X(RESTRICTED_ANGLE, hy_restricted_angle, 3, 2)                                                 \
    X(QUARTIC_ANGLE, hy_quartic_angle, 3, 6)                                                       \
    X(LINEAR_ANGLE, hy_linear_angle, 3, 2)                                                         \
    X(BOND_BOND, hy_bond_bond, 3, 3)                                                               \
    X(BOND_ANGLE, hy_bond_angle, 3, 4)                                                             \
    X(TABULATED_DIHEDRAL, hy_tabulated_dihedral, 4, 4)                                             \
    X(TABULATED_ANGLE, hy_tabulated_angle, 3, 4)                                                   \
    X(TABULATED_BOND, hy_tabulated_bond, 2, 4)                                                     \
    X(QUARTIC_BOND, hy_quartic_bond, 2, 2)                                                         \
    X(MORSE, hy_morse_bond, 2, 3)                                                                  \
    X(CUBIC_BOND, hy_cubic_bond, 2, 3)                                                             \
    X(FENE, hy_fene_bond, 2, 2)

#define HY_FOR_EACH_POTENTIAL(X) HY_FOR_EACH_RARE_POTENTIAL(X) HY_FOR_EACH_COMMON_POTENTIAL(X)

#define HY_POTENTIAL_ENUMERATOR(name, function, atoms, rows) HY_POTENTIAL_##name,
typedef enum { HY_FOR_EACH_POTENTIAL(HY_POTENTIAL_ENUMERATOR) HY_POTENTIALS } hy_potential;

/* Whether its parameters are those of hy_periodic. */
HY_INLINE bool hy_is_periodic(int potential)
{
    return potential == HY_POTENTIAL_PERIODIC || potential == HY_POTENTIAL_ANGLE_RESTRAINT ||
           potential == HY_POTENTIAL_ANGLE_Z_RESTRAINT;
}

typedef struct {
    HY_ALIGNED(16) int32_t potential;
    int32_t term; /* For pairs, that of their Lennard-Jones part. */
    int32_t count;
    int32_t first_row;
} hy_batch;

/* What a potential is given. */
typedef struct {
    hy_vec3 b0, b1, b2, b3;            /* From each atom to the next; of a lone atom, b0 is x. */
    HY_GLOBAL const float *parameters; /* The interaction's own, HY_BATCH apart. */
    HY_GLOBAL const hy_float4 *tables; /* See hy_upload_bonded_tables. */
    hy_box box;
} hy_chain;

/* What it returns. For a lone atom, g0 is dV/dx and g1 the diagonal of r (x) f. */
typedef struct {
    hy_vec3 g0, g1, g2, g3; /* dV/db */
    float energy;
    float lj, coulomb; /* Of a listed pair; not in `energy`. */
} hy_gradient;

HY_INLINE float hy_parameter(const hy_chain *chain, int row)
{
    return chain->parameters[row * HY_BATCH];
}

HY_INLINE hy_vec3 hy_parameter_vector(const hy_chain *chain, int row)
{
    return hy_v3(hy_parameter(chain, row), hy_parameter(chain, row + 1),
                 hy_parameter(chain, row + 2));
}

HY_INLINE hy_gradient hy_no_gradient(void)
{
    const hy_vec3 zero = hy_v3(0, 0, 0);
    const hy_gradient none = {zero, zero, zero, zero, 0, 0, 0};

    return none;
}

#endif
