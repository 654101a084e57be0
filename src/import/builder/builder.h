/* A system that a program puts together through halyard/md.h.
 *
 * The builder keeps flat lists, with atom indices of the whole system. hy_builder_finish finds the
 * molecules in them.
 */
#ifndef HY_IMPORT_BUILDER_H
#define HY_IMPORT_BUILDER_H

#include <halyard/md.h>

#include "base/arena.h"
#include "formats/bytes.h"
#include "system/system.h"

enum { HY_LISTED_KINDS = HY_LISTED_SITE_3FD + 1, HY_LONGEST_NAME = 15 };

typedef struct {
    double mass, charge;
    int type, atomic_number, residue_number;
    char name[HY_LONGEST_NAME + 1], residue_name[HY_LONGEST_NAME + 1];
} hy_built_atom;

/* Interactions of one kind, as they were given. */
typedef struct {
    int count;
    hy_bytes atoms;      /* Of int32_t. */
    hy_bytes parameters; /* Of double. */
} hy_built_list;

typedef struct {
    hy_hamiltonian hamiltonian;
    hy_protocol protocol;
    hy_temperature_group bath; /* There is one, for all atoms. */
} hy_built_options;

struct hy_builder {
    int atom_count;
    hy_built_atom *atoms;
    int type_count;
    double (*lennard_jones)[2]; /* [type_count][type_count] c6 and c12 */
    int map_count, map_size;
    double *maps; /* As hy_force_field.cmap. */
    hy_built_list lists[HY_LISTED_KINDS];
    hy_built_options options;
};

/* The system owns all that it points to. It has not been validated. */
hy_status hy_builder_finish(const hy_builder *builder, const float *positions,
                            const float *velocities, const float *box, hy_system **out,
                            hy_error *err);

/* The rest is for the files of this folder. */

#define HY_NEW_IN(system, pointer, count, err)                                                     \
    ((*(pointer) = hy_arena_allocate(&(system)->arena, count, sizeof **(pointer), err))            \
         ? HY_OK                                                                                   \
         : HY_NO_MEMORY)

hy_status hy_check_all_finite(const double *values, size_t count, const char *what, hy_error *err);

/* listed.c */

typedef struct {
    const char *name;
    int atoms, parameters;
    hy_interaction interaction; /* HY_F_COUNT for exclusions. */
} hy_listed_form;

extern const hy_listed_form hy_listed_forms[HY_LISTED_KINDS];

static inline const int32_t *hy_built_atoms(const hy_builder *b, hy_listed_kind kind, int index)
{
    return (const int32_t *)b->lists[kind].atoms.data + (size_t)index * hy_listed_forms[kind].atoms;
}

static inline const double *hy_built_parameters(const hy_builder *b, hy_listed_kind kind, int index)
{
    return hy_listed_forms[kind].parameters == 0
               ? NULL
               : (const double *)b->lists[kind].parameters.data +
                     (size_t)index * hy_listed_forms[kind].parameters;
}

/* Fills in the force field, and lists[HY_F_COUNT] for the whole system. Constraints that make a
 * rigid water become a SETTLE. */
hy_status hy_list_interactions(const hy_builder *builder, hy_system *system,
                               hy_interaction_list *lists, hy_error *err);

/* molecules.c: fills in the topology's molecule types and blocks from those lists. */
hy_status hy_find_molecules(const hy_builder *builder, const hy_interaction_list *lists,
                            hy_system *system, hy_error *err);

/* options.c */

hy_built_options hy_default_options(void);
/* Fills in the Hamiltonian, the protocol and the groups, given the topology and the box. */
hy_status hy_apply_options(const hy_built_options *options, hy_system *system, hy_error *err);

#endif
