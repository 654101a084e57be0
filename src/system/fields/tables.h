/* For writing the tables of fields.h. Each follows its struct, member by member, with OWNER as that
 * struct. */
#ifndef HY_SYSTEM_FIELDS_TABLES_H
#define HY_SYSTEM_FIELDS_TABLES_H

#include "base/alloc.h"
#include "system/fields/fields.h"

#include <stddef.h>

#define MEMBER(member) (((OWNER *)0)->member)
#define ENTRY(kind_, member, name_, topic_)                                                        \
    .name = (name_), .topic = HY_TOPIC_##topic_, .kind = HY_MEMBER_##kind_,                        \
    .offset = offsetof(OWNER, member), .size = sizeof MEMBER(member)

/* clang-format off */
#define VALUE(member, name, topic) {ENTRY(VALUE, member, name, topic)}
#define TEXT(member, name, topic) {ENTRY(TEXT, member, name, topic)}
#define TEXTS(member, length_, name, topic) {ENTRY(TEXTS, member, name, topic), .length = (length_)}
#define ARRAY(member, length_, name, topic)                                                        \
    {ENTRY(ARRAY, member, name, topic), .length = (length_), .element_size = sizeof *MEMBER(member)}
#define ARRAYS(member, length_, name, topic)                                                       \
    {ENTRY(ARRAY, member, name, topic), .length = (length_), .element_size = sizeof **MEMBER(member)}
#define STRUCT(member, table_, name, topic) {ENTRY(VALUE, member, name, topic), .table = &(table_)}
#define STRUCTS(member, length_, table_, name, topic)                                              \
    {ENTRY(ARRAY, member, name, topic), .length = (length_),                                       \
     .element_size = sizeof *MEMBER(member), .table = &(table_)}
#define IGNORED(member) {ENTRY(IGNORED, member, NULL, LABEL)}
/* clang-format on */

/* For a member that takes its name and its topic from what holds its struct. */
#define HY_TOPIC_INHERITED 0

#define QUOTE(text) #text
#define NAME_OF(type) QUOTE(type)
#define TABLE(members)                                                                             \
    {                                                                                              \
        NAME_OF(OWNER), sizeof(OWNER), members, HY_COUNT(members)                                  \
    }

/* Defines the length of an array, in terms of `owner`, `top` and `place`. */
#define LENGTH(name, expression)                                                                   \
    static size_t name(const hy_member_place *place)                                               \
    {                                                                                              \
        const OWNER *owner = place->owner;                                                         \
        const hy_topology *top = &place->system->topology;                                         \
                                                                                                   \
        (void)owner, (void)top;                                                                    \
        return (size_t)(expression);                                                               \
    }

/* Those that another file's table has as a member. */
extern const hy_member_table hy_topology_members, hy_protocol_members, hy_hamiltonian_members,
    hy_rotation_members, hy_essential_members, hy_swap_members;

#endif
