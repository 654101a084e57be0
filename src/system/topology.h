/* A system's atoms, molecules and force field, molecule type by molecule type. Every index counts
 * from 0. hy_system_validate checks that each lies in range. */
#ifndef HY_SYSTEM_TOPOLOGY_H
#define HY_SYSTEM_TOPOLOGY_H

#include "base/error.h"
#include "system/interactions.h"

#include <stddef.h>

typedef struct hy_force_field {
    int type_count; /* Of non-bonded atom types. */
    int parameter_count;
    /* The first type_count^2 records are the matrix of non-bonded pairs, all HY_F_LJ or all
     * HY_F_BUCKINGHAM. See hy_pair_parameters. The .tpr reader adds a last one, for all
     * connections. */
    hy_parameters *parameters;
    double repulsion_power; /* 12 for Lennard-Jones. */
    double fudge_qq;        /* Scales the Coulomb part of HY_F_LJ14. */
    int cmap_count;
    int cmap_size; /* Points along each angle, from -180 degrees. */
    /* [cmap_count][phi][psi][4]: V, dV/dphi, dV/dpsi and d2V/dphi dpsi, per degree. */
    double *cmap;
} hy_force_field;

/* For HY_F_LJ, p[0] is c6 and p[1] is c12. */
static inline const hy_parameters *hy_pair_parameters(const hy_force_field *ff, int a, int b)
{
    return &ff->parameters[a * ff->type_count + b];
}

/* Each entry is 1 + hy_interactions[kind].atoms numbers: an index into the force field's
 * parameters, whose kind is the list's own, and then the atoms. */
typedef struct hy_interaction_list {
    int count; /* Of entries. */
    int *entries;
} hy_interaction_list;

typedef enum hy_particle {
    HY_PARTICLE_ATOM,
    HY_PARTICLE_NUCLEUS,
    HY_PARTICLE_SHELL,
    HY_PARTICLE_BOND,
    HY_PARTICLE_VSITE
} hy_particle;

typedef struct hy_atom {
    double mass, charge; /* u, e */
    double mass_b, charge_b;
    int type, type_b;
    hy_particle particle;
    int residue;       /* Index into the molecule type's residues. */
    int atomic_number; /* Not positive if unknown. */
    const char *name, *type_name, *type_name_b;
} hy_atom;

typedef struct hy_residue {
    const char *name;
    int number;
    char insertion_code;
} hy_residue;

/* Atom indices here are within the molecule. */
typedef struct hy_molecule_type {
    const char *name;
    int atom_count, residue_count;
    hy_atom *atoms;
    hy_residue *residues;
    hy_interaction_list lists[HY_F_COUNT];
    /* Atom i is excluded from exclusions[exclusion_start[i] .. exclusion_start[i + 1]). grompp
     * lists a pair under both of its atoms, and each atom under itself. */
    int *exclusion_start;
    int *exclusions;
} hy_molecule_type;

/* Copies of one molecule type, one after another. */
typedef struct hy_molecule_block {
    int type;
    int molecule_count;
    int first_atom;
    int first_residue_number; /* Where renumbering of one-residue molecules goes on from. */
    /* Reference positions of both kinds of position restraint, for every atom of the block; NULL
     * only if it has no such restraints. restraint_x_b repeats restraint_x if the file has none. */
    float (*restraint_x)[3];
    float (*restraint_x_b)[3];
} hy_molecule_block;

typedef enum hy_group_kind {
    HY_GROUPS_TEMPERATURE, /* tc-grps */
    HY_GROUPS_ENERGY,      /* energygrps */
    HY_GROUPS_ACCELERATION,
    HY_GROUPS_FREEZE,
    HY_GROUPS_USER1,
    HY_GROUPS_USER2,
    HY_GROUPS_COM_REMOVAL, /* comm-grps */
    HY_GROUPS_COMPRESSED,  /* compressed-x-grps: atoms of group 0 go to the .xtc */
    HY_GROUPS_ORIENTATION_FIT,
    HY_GROUPS_QUANTUM,
    HY_GROUP_KINDS
} hy_group_kind;

/* An atom's group is below count for temperature, energy, acceleration and freeze groups. For the
 * other kinds it may equal count, which means that the atom is in none. */
typedef struct hy_groups {
    int count;
    const char **names;
    unsigned char *of_atom; /* NULL if every atom is in group 0. */
} hy_groups;

typedef struct hy_topology {
    const char *name;
    int atom_count;
    hy_force_field force_field;
    int molecule_type_count, block_count;
    hy_molecule_type *molecule_types;
    hy_molecule_block *blocks;
    hy_interaction_list intermolecular[HY_F_COUNT]; /* With atom indices of the whole system. */
    int excluded_group_size; /* Atoms with no non-bonded interactions among them (QM/MM). */
    int *excluded_group;
    hy_groups groups[HY_GROUP_KINDS];
} hy_topology;

static inline int hy_atom_group(const hy_topology *top, hy_group_kind kind, int atom)
{
    return top->groups[kind].of_atom ? top->groups[kind].of_atom[atom] : 0;
}

/* Sets each block's first_residue_number, for a topology built by hand. */
void hy_topology_number_residues(hy_topology *top);

typedef struct hy_atom_info {
    const hy_atom *atom;
    const char *residue_name;
    int residue_number; /* As GROMACS numbers it in a .gro, before wrapping. */
    const hy_molecule_block *block;
    const hy_molecule_type *molecule_type;
    int molecule_first_atom;
} hy_atom_info;

/* Looks up an atom of the whole system, by bisection over the blocks. */
hy_atom_info hy_topology_atom(const hy_topology *top, int atom);

/* Entries of one kind in the whole system, intermolecular ones included. */
size_t hy_topology_count(const hy_topology *top, hy_interaction kind);
/* Whether there are position restraints, harmonic or flat-bottomed. */
bool hy_topology_restrains_positions(const hy_topology *top);

/* The entries of one kind with atom indices of the whole system, molecule by molecule, and the
 * intermolecular ones last. Release list->entries with free(). */
hy_status hy_topology_flatten(const hy_topology *top, hy_interaction kind,
                              hy_interaction_list *list, hy_error *err);

/* The tree of links that hy_make_molecules_whole follows. Both arrays have an element for each
 * atom. In `order`, an atom comes after its parent; the first atom of a connected piece is its own.
 */
hy_status hy_molecule_tree(const hy_molecule_type *mol, int *order, int *parent, hy_error *err);

/* Moves x to its periodic image nearest to the anchor. The last two arguments are as below. */
void hy_move_near(float x[3], const float anchor[3], const double box[3][3], int dimensions);

/* Moves atoms by box vectors so that no chemical bond, constraint, SETTLE or virtual site spans the
 * boundary; pieces of a molecule that none of these join are joined by its other interactions.
 * The first atom of each connected piece stays. The rows of box are its vectors; only the
 * first periodic_dimensions (0, 2 or 3) are used. */
hy_status hy_make_molecules_whole(const hy_topology *top, const double (*box)[3],
                                  int periodic_dimensions, float (*x)[3], hy_error *err);

#endif
