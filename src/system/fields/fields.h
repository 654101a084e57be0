/* A description of every member of a system, by which digest.c walks through one.
 * The tests run_digest and run_digest_members fail if a struct has a member that its table lacks.
 */
#ifndef HY_SYSTEM_FIELDS_H
#define HY_SYSTEM_FIELDS_H

#include "system/digest.h"

typedef struct hy_member_table hy_member_table;

/* Where a pointer was found, from which the length of its array follows. */
typedef struct {
    const hy_system *system;
    const void *owner; /* The struct that has the pointer. */
    size_t index;      /* Of that struct in its own array. */
} hy_member_place;

typedef enum {
    HY_MEMBER_VALUE,  /* Numbers, or structs, that lie in the member itself. */
    HY_MEMBER_ARRAY,  /* A pointer to those, or a row of such pointers. It may be NULL. */
    HY_MEMBER_TEXT,   /* A string, or a row of strings. */
    HY_MEMBER_TEXTS,  /* A pointer to strings. */
    HY_MEMBER_IGNORED /* Not data. */
} hy_member_kind;

typedef struct {
    /* Members may share a name. Without one, a member counts as part of what holds its struct. */
    const char *name;
    hy_topic topic;
    hy_member_kind kind;
    size_t offset, size;
    const hy_member_table *table;                   /* For structs; otherwise NULL. */
    size_t element_size;                            /* Of an array, */
    size_t (*length)(const hy_member_place *place); /* and its length in elements. */
} hy_member_info;

struct hy_member_table {
    const char *type;
    size_t size;
    const hy_member_info *members;
    size_t count;
};

extern const hy_member_table hy_input_table; /* Of hy_system. */

#endif
