/* The members of the structs in system/system.h. */
#include "system/fields/tables.h"

#define OWNER hy_start
LENGTH(all_atoms, top->atom_count)
static const hy_member_info start[] = {
    VALUE(box, "box", START),
    VALUE(box_relative, "box", START),
    VALUE(box_velocity, "box velocity", START),
    ARRAY(x, all_atoms, "positions", START),
    ARRAY(v, all_atoms, "velocities", START),
};
static const hy_member_table start_table = TABLE(start);
#undef OWNER

#define OWNER hy_origin
static const hy_member_info origin[] = {
    TEXT(program, NULL, INHERITED),
    VALUE(tpr_version, NULL, INHERITED),
    TEXT(parameters, NULL, INHERITED),
};
static const hy_member_table origin_table = TABLE(origin);
#undef OWNER

#define OWNER hy_system
static const hy_member_info whole[] = {
    STRUCT(topology, hy_topology_members, NULL, INHERITED),
    STRUCT(hamiltonian, hy_hamiltonian_members, NULL, INHERITED),
    STRUCT(protocol, hy_protocol_members, NULL, INHERITED),
    STRUCT(start, start_table, NULL, INHERITED),
    STRUCT(origin, origin_table, "origin", LABEL),
    IGNORED(arena),
};
const hy_member_table hy_input_table = TABLE(whole);
