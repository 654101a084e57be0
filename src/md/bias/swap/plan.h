/* The tables of tables.h, made from a system. */
#ifndef HY_MD_SWAP_PLAN_H
#define HY_MD_SWAP_PLAN_H

#include "base/arena.h"
#include "md/bias/swap/tables.h"
#include "system/system.h"

typedef struct {
    hy_swap_settings settings;
    hy_species *species; /* [kinds + 1] */
    int molecule_count, atom_count;
    int32_t *atom;
    float *share;
    int32_t *split_atom;
    float *split_share;
    int32_t *first_counts; /* For the system's first positions. */
    hy_arena *arena;
} hy_swap_plan;

/* It fails if the groups or the requested numbers do not make sense. Free the plan's arena even
 * so. */
hy_status hy_swap_plan_make(const hy_system *system, hy_swap_plan *plan, hy_error *err);

hy_swap_settings hy_swap_settings_of(const hy_system *system);
/* The group of a kind of ion; after the last kind, that of the solvent. */
const hy_swap_group *hy_swap_group_of(const hy_system *system, int kind);
/* Of the group's first molecule, in atoms. */
int hy_swap_molecule_size(const hy_system *system, const hy_swap_group *group);

#endif
