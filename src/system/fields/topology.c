/* The members of the structs in system/topology.h. */
#include "system/fields/tables.h"

#define OWNER hy_parameters
static const hy_member_info parameters[] = {
    VALUE(kind, NULL, INHERITED),
    VALUE(p, NULL, INHERITED),
};
static const hy_member_table parameters_table = TABLE(parameters);
#undef OWNER

#define OWNER hy_force_field
LENGTH(parameter_count, owner->parameter_count)
LENGTH(cmap_values, (size_t)4 * owner->cmap_count * owner->cmap_size * owner->cmap_size)
static const hy_member_info force_field[] = {
    VALUE(type_count, "atom types", FORCES),
    VALUE(parameter_count, NULL, INHERITED),
    STRUCTS(parameters, parameter_count, parameters_table, NULL, INHERITED),
    VALUE(repulsion_power, NULL, INHERITED),
    VALUE(fudge_qq, "fudgeQQ", FORCES),
    VALUE(cmap_count, "cmap", FORCES),
    VALUE(cmap_size, "cmap", FORCES),
    ARRAY(cmap, cmap_values, "cmap", FORCES),
};
static const hy_member_table force_field_table = TABLE(force_field);
#undef OWNER

#define OWNER hy_interaction_list
LENGTH(entry_numbers, (size_t)(1 + hy_interactions[place->index].atoms) * owner->count)
static const hy_member_info list[] = {
    VALUE(count, NULL, INHERITED),
    ARRAY(entries, entry_numbers, NULL, INHERITED),
};
static const hy_member_table list_table = TABLE(list);
#undef OWNER

#define OWNER hy_atom
static const hy_member_info atom[] = {
    VALUE(mass, "masses", FORCES),
    VALUE(charge, "charges", FORCES),
    VALUE(mass_b, "masses", FORCES),
    VALUE(charge_b, "charges", FORCES),
    VALUE(type, "atom types", FORCES),
    VALUE(type_b, "atom types", FORCES),
    VALUE(particle, "atom types", FORCES),
    VALUE(residue, "residues", LABEL),
    VALUE(atomic_number, "elements", LABEL),
    TEXT(name, "atom names", ATOMS),
    TEXT(type_name, "names of atom types", LABEL),
    TEXT(type_name_b, "names of atom types", LABEL),
};
static const hy_member_table atom_table = TABLE(atom);
#undef OWNER

#define OWNER hy_residue
static const hy_member_info residue[] = {
    TEXT(name, NULL, INHERITED),
    VALUE(number, NULL, INHERITED),
    VALUE(insertion_code, NULL, INHERITED),
};
static const hy_member_table residue_table = TABLE(residue);
#undef OWNER

#define OWNER hy_molecule_type
LENGTH(molecule_atoms, owner->atom_count)
LENGTH(molecule_residues, owner->residue_count)
LENGTH(exclusion_starts, owner->atom_count + 1)
LENGTH(exclusion_count, owner->exclusion_start[owner->atom_count])
static const hy_member_info molecule_type[] = {
    TEXT(name, "molecule names", LABEL),
    VALUE(atom_count, NULL, INHERITED),
    VALUE(residue_count, "residues", LABEL),
    STRUCTS(atoms, molecule_atoms, atom_table, NULL, INHERITED),
    STRUCTS(residues, molecule_residues, residue_table, "residues", LABEL),
    STRUCT(lists, list_table, "bonded terms, constraints or virtual sites", FORCES),
    ARRAY(exclusion_start, exclusion_starts, "exclusions", FORCES),
    ARRAY(exclusions, exclusion_count, "exclusions", FORCES),
};
static const hy_member_table molecule_type_table = TABLE(molecule_type);
#undef OWNER

#define OWNER hy_molecule_block
LENGTH(block_atoms, (size_t)top->molecule_types[owner->type].atom_count * owner->molecule_count)
static const hy_member_info block[] = {
    VALUE(type, NULL, INHERITED),
    VALUE(molecule_count, NULL, INHERITED),
    VALUE(first_atom, NULL, INHERITED),
    VALUE(first_residue_number, "residues", LABEL),
    ARRAY(restraint_x, block_atoms, "reference positions of restraints", FORCES),
    ARRAY(restraint_x_b, block_atoms, "reference positions of restraints", FORCES),
};
static const hy_member_table block_table = TABLE(block);
#undef OWNER

#define OWNER hy_groups
LENGTH(group_count, owner->count)
LENGTH(all_atoms, top->atom_count)
static const hy_member_info groups[] = {
    VALUE(count, NULL, INHERITED),
    TEXTS(names, group_count, "group names", LABEL),
    ARRAY(of_atom, all_atoms, NULL, INHERITED),
};
static const hy_member_table groups_table = TABLE(groups);
#undef OWNER

#define OWNER hy_topology
LENGTH(molecule_type_count, owner->molecule_type_count)
LENGTH(block_count, owner->block_count)
LENGTH(excluded_group_size, owner->excluded_group_size)
static const hy_member_info topology[] = {
    TEXT(name, "title", LABEL),
    VALUE(atom_count, "atoms", ATOMS),
    STRUCT(force_field, force_field_table, "force-field parameters", FORCES),
    VALUE(molecule_type_count, "molecules", ATOMS),
    VALUE(block_count, "molecules", ATOMS),
    STRUCTS(molecule_types, molecule_type_count, molecule_type_table, "molecules", ATOMS),
    STRUCTS(blocks, block_count, block_table, "molecules", ATOMS),
    STRUCT(intermolecular, list_table, "intermolecular_interactions", FORCES),
    VALUE(excluded_group_size, "exclusions", FORCES),
    ARRAY(excluded_group, excluded_group_size, "exclusions", FORCES),
    STRUCT(groups[HY_GROUPS_TEMPERATURE], groups_table, "tc-grps", MOTION),
    STRUCT(groups[HY_GROUPS_ENERGY], groups_table, "energygrps", OUTPUT),
    STRUCT(groups[HY_GROUPS_ACCELERATION], groups_table, "acc-grps", MOTION),
    STRUCT(groups[HY_GROUPS_FREEZE], groups_table, "freezegrps", MOTION),
    STRUCT(groups[HY_GROUPS_USER1], groups_table, "user1-grps", LABEL),
    STRUCT(groups[HY_GROUPS_USER2], groups_table, "user2-grps", LABEL),
    STRUCT(groups[HY_GROUPS_COM_REMOVAL], groups_table, "comm-grps", MOTION),
    STRUCT(groups[HY_GROUPS_COMPRESSED], groups_table, "compressed-x-grps", OUTPUT),
    STRUCT(groups[HY_GROUPS_ORIENTATION_FIT], groups_table, "orire-fitgrp", FORCES),
    STRUCT(groups[HY_GROUPS_QUANTUM], groups_table, "QMMM-grps", FORCES),
};
const hy_member_table hy_topology_members = TABLE(topology);
#undef OWNER
