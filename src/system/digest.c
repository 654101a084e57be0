#include "system/digest.h"

#include "base/alloc.h"
#include "base/hash.h"
#include "system/fields/fields.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

/* The first member of each name, in the order of a digest's hashes. */
typedef struct {
    const hy_member_info *member[HY_DIGEST_NAMES];
    int count;
} name_list;

static int find_name(const name_list *names, const char *name)
{
    int i = 0;

    while (i < names->count && strcmp(names->member[i]->name, name) != 0)
        i++;
    return i;
}

static void list_names(const hy_member_table *table, name_list *names)
{
    for (const hy_member_info *m = table->members; m < table->members + table->count; m++) {
        if (m->name && find_name(names, m->name) == names->count) {
            assert(names->count < HY_DIGEST_NAMES);
            names->member[names->count++] = m;
        }
        if (m->table)
            list_names(m->table, names);
    }
}

typedef struct {
    const hy_system *system;
    name_list names;
    hy_digest *digest;
    bool *is_set; /* For each name: whether any of its bytes is not zero. */
} walk;

static void add_structs(const walk *w, const hy_member_table *table, const char *structs,
                        size_t count, uint64_t *hash);

static void add_bytes(const walk *w, const char *bytes, size_t size, uint64_t *hash)
{
    bool *is_set = &w->is_set[hash - w->digest->hash];

    for (size_t i = 0; i < size && !*is_set; i++)
        *is_set = bytes[i] != 0;
    *hash = hy_hash_bytes(*hash, bytes, size);
}

static void add_values(const walk *w, const hy_member_info *m, const char *values, size_t size,
                       uint64_t *hash)
{
    if (m->table)
        add_structs(w, m->table, values, size / m->table->size, hash);
    else
        add_bytes(w, values, size, hash);
}

static void add_texts(const walk *w, const char *const *texts, size_t count, uint64_t *hash)
{
    for (size_t i = 0; texts && i < count; i++)
        add_bytes(w, texts[i], texts[i] ? strlen(texts[i]) : 0, hash);
}

static void add_member(const walk *w, const hy_member_info *m, const hy_member_place *place,
                       uint64_t *hash)
{
    const char *member = (const char *)place->owner + m->offset;

    switch (m->kind) {
    case HY_MEMBER_VALUE:
        add_values(w, m, member, m->size, hash);
        break;
    case HY_MEMBER_ARRAY:
        for (size_t at = 0; at < m->size; at += sizeof(void *)) {
            const char *array;

            memcpy(&array, member + at, sizeof array);
            add_values(w, m, array, array ? m->length(place) * m->element_size : 0, hash);
        }
        break;
    case HY_MEMBER_TEXT:
        add_texts(w, (const char *const *)member, m->size / sizeof(char *), hash);
        break;
    case HY_MEMBER_TEXTS:
        add_texts(w, *(const char *const *const *)member, m->length(place), hash);
        break;
    case HY_MEMBER_IGNORED:
        break;
    }
}

/* Members without a name of their own go into `hash`. */
static void add_structs(const walk *w, const hy_member_table *table, const char *structs,
                        size_t count, uint64_t *hash)
{
    for (const hy_member_info *m = table->members; m < table->members + table->count; m++) {
        uint64_t *own = m->name ? &w->digest->hash[find_name(&w->names, m->name)] : hash;

        for (size_t i = 0; i < count; i++)
            add_member(w, m, &(hy_member_place){w->system, structs + i * table->size, i}, own);
    }
}

void hy_digest_input(const hy_system *system, hy_digest *digest)
{
    bool is_set[HY_DIGEST_NAMES] = {0};
    walk w = {.system = system, .digest = digest, .is_set = is_set};

    *digest = (hy_digest){0};
    list_names(&hy_input_table, &w.names);
    add_structs(&w, &hy_input_table, (const char *)system, 1, digest->hash);
    for (int i = 0; i < w.names.count; i++)
        digest->hash[i] = is_set[i] ? digest->hash[i] : 0;
}

static void mark_named(const name_list *names, const char *const chosen[HY_SELECTION_NAMES],
                       bool value, bool *selected)
{
    for (int i = 0; i < HY_SELECTION_NAMES && chosen[i]; i++) {
        const int found = find_name(names, chosen[i]);

        assert(found < names->count);
        selected[found] = value;
    }
}

static void select_names(const hy_selection *selection, name_list *names, bool *selected)
{
    list_names(&hy_input_table, names);
    for (int i = 0; i < names->count; i++)
        selected[i] = names->member[i]->topic & selection->topics;
    mark_named(names, selection->with, true, selected);
    mark_named(names, selection->without, false, selected);
}

uint64_t hy_digest_hash(const hy_digest *digest, const hy_selection *selection)
{
    name_list names = {0};
    bool selected[HY_DIGEST_NAMES] = {0};
    uint64_t hash = 0;

    select_names(selection, &names, selected);
    /* A sum over the settings in use stays the same when hy_system gains members or reorders them.
     */
    for (int i = 0; i < names.count; i++)
        if (selected[i] && digest->hash[i] != 0)
            hash += hy_hash_bytes(digest->hash[i], names.member[i]->name,
                                  strlen(names.member[i]->name));
    return hash;
}

bool hy_digests_differ(const hy_digest *a, const hy_digest *b, const hy_selection *selection,
                       char *names, size_t size)
{
    enum { MOST_NAMED = 8 };
    name_list all = {0};
    bool selected[HY_DIGEST_NAMES] = {0};
    int found = 0;

    select_names(selection, &all, selected);
    names[0] = '\0';
    for (int i = 0; i < all.count && found <= MOST_NAMED; i++) {
        const size_t used = strlen(names);

        if (!selected[i] || a->hash[i] == b->hash[i])
            continue;
        snprintf(names + used, size - used, "%s%s", found ? ", " : "",
                 found < MOST_NAMED ? all.member[i]->name : "and more");
        found++;
    }
    return found > 0;
}
