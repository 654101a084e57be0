/* The tables of tables.h, made from a system. */
#ifndef HY_MD_ROTATION_PLAN_H
#define HY_MD_ROTATION_PLAN_H

#include "base/arena.h"
#include "md/bias/rotation/tables.h"
#include "system/system.h"

enum { HY_MOST_SLABS = 2000, HY_MOST_SCANNED_ENERGIES = 20000 }; /* Over all groups. */

typedef struct {
    int rotor_count, member_count, slab_count, scan_count;
    hy_rotor *rotors;
    hy_rotor_member *members;
    hy_slab *slabs;
    hy_arena *arena;
} hy_rotation_plan;

/* Free the plan's arena after a failure too. */
hy_status hy_rotation_plan_make(const hy_system *system, hy_rotation_plan *plan, hy_error *err);

bool hy_rotation_is_flexible(const hy_rotation_group *group);
/* The total that the atoms' shares are parts of: their mass, or their count. */
double hy_rotation_mass(const hy_system *system, const hy_rotation_group *group);
/* The point that the reference turns around: the pivot, or its centre. */
hy_vec3 hy_rotation_centre(const hy_system *system, const hy_rotation_group *group);

/* The slabs of a group: those that its reference reaches into, and some to move into. A count above
 * HY_MOST_SLABS stands for any such. */
typedef struct {
    int first_number, count;
} hy_slab_range;

hy_slab_range hy_slabs_of(const hy_system *system, const hy_rotation_group *group);
/* The reference's centre in the slab of that number, from the origin of the group's slabs. */
hy_vec3 hy_slab_reference(const hy_system *system, const hy_rotation_group *group, int number);

#endif
