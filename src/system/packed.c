/* The struct comes first, and then whatever its pointers lead to, depth first. In the place of each
 * pointer stands the offset of its array. */
#include "system/packed.h"

#include "base/alloc.h"
#include "system/fields/fields.h"

#include <stdint.h>
#include <string.h>

enum { ALIGNMENT = 16 };

typedef struct {
    const hy_system *system;
    char *bytes; /* NULL while they are only counted. */
    size_t size;
} packer;

/* Appends an array, and puts its offset in the pointer at `at`. Returns that offset. */
static size_t append(packer *p, size_t at, const void *array, size_t size)
{
    const uintptr_t offset = array ? HY_ROUND_UP(p->size, ALIGNMENT) : 0;

    if (p->bytes)
        memcpy(p->bytes + at, &offset, sizeof offset);
    if (p->bytes && array)
        memcpy(p->bytes + offset, array, size);
    if (array)
        p->size = offset + size;
    return offset;
}

static void append_texts(packer *p, size_t at, const char *const *texts, size_t count)
{
    for (size_t i = 0; texts && i < count; i++)
        append(p, at + i * sizeof *texts, texts[i], texts[i] ? strlen(texts[i]) + 1 : 0);
}

static void pack_structs(packer *p, const hy_member_table *table, const char *structs, size_t size,
                         size_t at);

/* The member has been copied to `at`. */
static void pack_member(packer *p, const hy_member_info *m, const hy_member_place *place, size_t at)
{
    const char *member = (const char *)place->owner + m->offset;
    const char *const *pointers = (const char *const *)member;

    if (m->kind == HY_MEMBER_VALUE && m->table)
        pack_structs(p, m->table, member, m->size, at);
    if (m->kind == HY_MEMBER_TEXT)
        append_texts(p, at, pointers, m->size / sizeof *pointers);
    if (m->kind == HY_MEMBER_IGNORED && p->bytes)
        memset(p->bytes + at, 0, m->size);
    if (m->kind != HY_MEMBER_ARRAY && m->kind != HY_MEMBER_TEXTS)
        return;
    for (size_t i = 0; i < m->size / sizeof *pointers; i++) {
        const size_t length = pointers[i] ? m->length(place) : 0;
        const size_t size =
            length * (m->kind == HY_MEMBER_TEXTS ? sizeof(char *) : m->element_size);
        const size_t offset = append(p, at + i * sizeof *pointers, pointers[i], size);

        if (m->kind == HY_MEMBER_TEXTS)
            append_texts(p, offset, (const char *const *)pointers[i], length);
        else if (m->table)
            pack_structs(p, m->table, pointers[i], size, offset);
    }
}

static void pack_structs(packer *p, const hy_member_table *table, const char *structs, size_t size,
                         size_t at)
{
    for (size_t i = 0; i < size / table->size; i++)
        for (const hy_member_info *m = table->members; m < table->members + table->count; m++)
            pack_member(p, m, &(hy_member_place){p->system, structs + i * table->size, i},
                        at + i * table->size + m->offset);
}

static size_t pack(const hy_system *system, char *bytes)
{
    packer p = {system, bytes, sizeof *system};

    if (bytes)
        memcpy(bytes, system, sizeof *system);
    pack_structs(&p, &hy_input_table, (const char *)system, sizeof *system, 0);
    return p.size;
}

hy_status hy_system_pack(const hy_system *system, char **bytes, size_t *size, hy_error *err)
{
    HY_TRY(HY_NEW(bytes, pack(system, NULL), err));
    *size = pack(system, *bytes);
    return HY_OK;
}

/* Turns the offset at `at` into a pointer, and returns that. */
static char *locate(char *bytes, char *at)
{
    uintptr_t offset;

    memcpy(&offset, at, sizeof offset);

    char *pointer = offset ? bytes + offset : NULL;

    memcpy(at, (void *)&pointer, sizeof pointer);
    return pointer;
}

static void locate_texts(char *bytes, char *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        locate(bytes, texts + i * sizeof(char *));
}

static void unpack_structs(char *bytes, const hy_member_table *table, char *structs, size_t size);

/* The length of an array of structs or texts follows from members that come before it. */
static void unpack_member(char *bytes, const hy_member_info *m, const hy_member_place *place,
                          char *member)
{
    if (m->kind == HY_MEMBER_VALUE && m->table)
        unpack_structs(bytes, m->table, member, m->size);
    if (m->kind == HY_MEMBER_TEXT)
        locate_texts(bytes, member, m->size / sizeof(char *));
    if (m->kind != HY_MEMBER_ARRAY && m->kind != HY_MEMBER_TEXTS)
        return;
    for (size_t at = 0; at < m->size; at += sizeof(char *)) {
        char *array = locate(bytes, member + at);

        if (array && m->kind == HY_MEMBER_TEXTS)
            locate_texts(bytes, array, m->length(place));
        else if (array && m->table)
            unpack_structs(bytes, m->table, array, m->length(place) * m->element_size);
    }
}

static void unpack_structs(char *bytes, const hy_member_table *table, char *structs, size_t size)
{
    for (size_t i = 0; i < size / table->size; i++) {
        char *owner = structs + i * table->size;

        for (const hy_member_info *m = table->members; m < table->members + table->count; m++)
            unpack_member(bytes, m, &(hy_member_place){(hy_system *)bytes, owner, i},
                          owner + m->offset);
    }
}

hy_system *hy_system_unpack(char *bytes)
{
    unpack_structs(bytes, &hy_input_table, bytes, sizeof(hy_system));
    return (hy_system *)bytes;
}
