/* The members of the structs in system/collective.h. */
#include "system/fields/tables.h"

#define OWNER hy_rotation_group
LENGTH(rotation_atom_count, owner->atom_count)
static const hy_member_info rotation_group[] = {
    VALUE(type, "rot-type", FORCES),
    VALUE(mass_weighted, "rot-type", FORCES),
    VALUE(slab_distance, "rot-type", FORCES),
    VALUE(least_gaussian, "rot-type", FORCES),
    VALUE(atom_count, "rot-group", FORCES),
    ARRAY(atoms, rotation_atom_count, "rot-group", FORCES),
    ARRAY(reference, rotation_atom_count, "the reference of a rot-group", FORCES),
    VALUE(axis, "rot-vec, -pivot, -rate, -k or -eps", FORCES),
    VALUE(pivot, "rot-vec, -pivot, -rate, -k or -eps", FORCES),
    VALUE(rate, "rot-vec, -pivot, -rate, -k or -eps", FORCES),
    VALUE(k, "rot-vec, -pivot, -rate, -k or -eps", FORCES),
    VALUE(epsilon, "rot-vec, -pivot, -rate, -k or -eps", FORCES),
    VALUE(fit, "rot-fit-method", OUTPUT),
    VALUE(scan_count, "rot-fit-method", OUTPUT),
    VALUE(scan_step, "rot-fit-method", OUTPUT),
};
static const hy_member_table rotation_group_table = TABLE(rotation_group);
#undef OWNER

#define OWNER hy_rotation_options
LENGTH(rotation_group_count, owner->group_count)
static const hy_member_info rotation[] = {
    VALUE(group_count, "rot-group", FORCES),
    STRUCTS(groups, rotation_group_count, rotation_group_table, NULL, INHERITED),
    VALUE(interval, "rot-nstrout or -nstsout", OUTPUT),
    VALUE(slab_interval, "rot-nstrout or -nstsout", OUTPUT),
};
const hy_member_table hy_rotation_members = TABLE(rotation);
#undef OWNER

#define OWNER hy_structure
LENGTH(structure_size, owner->count)
static const hy_member_info structure[] = {
    VALUE(count, NULL, INHERITED),
    ARRAY(atoms, structure_size, NULL, INHERITED),
    ARRAY(x, structure_size, NULL, INHERITED),
};
static const hy_member_table structure_table = TABLE(structure);
#undef OWNER

#define OWNER hy_eigenvector
static const hy_member_info eigenvector[] = {
    VALUE(use, NULL, INHERITED),
    VALUE(number, NULL, INHERITED),
    VALUE(size, "the settings of -ei", FORCES),
    VALUE(centre, "the settings of -ei", FORCES),
    VALUE(centre_step, "the settings of -ei", FORCES),
};
static const hy_member_table eigenvector_table = TABLE(eigenvector);
#undef OWNER

#define OWNER hy_flooding_options
static const hy_member_info flooding[] = {
    VALUE(strength, NULL, INHERITED),
    VALUE(width_squared, NULL, INHERITED),
    VALUE(kt, NULL, INHERITED),
    VALUE(harmonic, NULL, INHERITED),
    VALUE(constant_force, NULL, INHERITED),
    VALUE(tau, NULL, INHERITED),
    VALUE(depth, NULL, INHERITED),
    VALUE(wanted_depth, NULL, INHERITED),
};
static const hy_member_table flooding_table = TABLE(flooding);
#undef OWNER

#define OWNER hy_essential_group
LENGTH(eigenvector_count, owner->vector_count)
LENGTH(component_count, (size_t)owner->vector_count * owner->average.count)
static const hy_member_info essential_group[] = {
    STRUCT(reference, structure_table, NULL, INHERITED),
    STRUCT(average, structure_table, NULL, INHERITED),
    STRUCT(target, structure_table, "the settings of -ei", FORCES),
    STRUCT(origin, structure_table, "the settings of -ei", FORCES),
    VALUE(mass_weighted_fit, NULL, INHERITED),
    VALUE(mass_weighted_analysis, NULL, INHERITED),
    VALUE(vector_count, NULL, INHERITED),
    STRUCTS(vectors, eigenvector_count, eigenvector_table, NULL, INHERITED),
    ARRAY(components, component_count, NULL, INHERITED),
    VALUE(free_steps, "the settings of -ei", FORCES),
    VALUE(cycle_steps, "the settings of -ei", FORCES),
    VALUE(least_growth, "the settings of -ei", FORCES),
    STRUCT(flooding, flooding_table, "the settings of -ei", FORCES),
};
static const hy_member_table essential_group_table = TABLE(essential_group);
#undef OWNER

#define OWNER hy_essential_options
LENGTH(essential_group_count, owner->group_count)
static const hy_member_info essential[] = {
    VALUE(group_count, NULL, INHERITED),
    STRUCTS(groups, essential_group_count, essential_group_table, NULL, INHERITED),
    VALUE(interval, "OUTFRQ of -ei", OUTPUT),
};
const hy_member_table hy_essential_members = TABLE(essential);
#undef OWNER

#define OWNER hy_swap_group
LENGTH(swap_atom_count, owner->atom_count)
static const hy_member_info swap_group[] = {
    TEXT(name, NULL, INHERITED),
    VALUE(atom_count, NULL, INHERITED),
    ARRAY(atoms, swap_atom_count, NULL, INHERITED),
    VALUE(requested, "swapcoords", MOTION),
};
static const hy_member_table swap_group_table = TABLE(swap_group);
#undef OWNER

#define OWNER hy_swap_channel
static const hy_member_info swap_channel[] = {
    VALUE(radius, NULL, INHERITED),
    VALUE(up, NULL, INHERITED),
    VALUE(down, NULL, INHERITED),
};
static const hy_member_table swap_channel_table = TABLE(swap_channel);
#undef OWNER

#define OWNER hy_swap_options
LENGTH(swap_group_count, owner->group_count)
static const hy_member_info swap[] = {
    VALUE(axis, NULL, INHERITED),
    VALUE(interval, NULL, INHERITED),
    VALUE(averaged, NULL, INHERITED),
    VALUE(threshold, NULL, INHERITED),
    VALUE(bulk_offset, NULL, INHERITED),
    VALUE(mass_weighted, NULL, INHERITED),
    STRUCT(channels, swap_channel_table, NULL, INHERITED),
    VALUE(group_count, "the groups of swapcoords", MOTION),
    STRUCTS(groups, swap_group_count, swap_group_table, "the groups of swapcoords", MOTION),
};
const hy_member_table hy_swap_members = TABLE(swap);
#undef OWNER
