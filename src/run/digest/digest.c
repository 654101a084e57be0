#include "run/digest/digest.h"

#include "base/alloc.h"
#include "base/hash.h"
#include "run/digest/fields.h"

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
    const hy_tpr *tpr;
    name_list names;
    hy_digest *digest;
} walk;

static void add_structs(const walk *w, const hy_member_table *table, const char *structs,
                        size_t count, uint64_t *hash);

static void add_values(const walk *w, const hy_member_info *m, const char *values, size_t size,
                       uint64_t *hash)
{
    if (m->table)
        add_structs(w, m->table, values, size / m->table->size, hash);
    else
        *hash = hy_hash_bytes(*hash, values, size);
}

static void add_texts(const char *const *texts, size_t count, uint64_t *hash)
{
    for (size_t i = 0; texts && i < count; i++)
        *hash = hy_hash_bytes(*hash, texts[i], texts[i] ? strlen(texts[i]) : 0);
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
        add_texts((const char *const *)member, m->size / sizeof(char *), hash);
        break;
    case HY_MEMBER_TEXTS:
        add_texts(*(const char *const *const *)member, m->length(place), hash);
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
            add_member(w, m, &(hy_member_place){w->tpr, structs + i * table->size, i}, own);
    }
}

void hy_digest_input(const hy_tpr *tpr, hy_digest *digest)
{
    walk w = {.tpr = tpr, .digest = digest};

    *digest = (hy_digest){0};
    list_names(&hy_input_table, &w.names);
    add_structs(&w, &hy_input_table, (const char *)tpr, 1, digest->hash);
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
    for (int i = 0; i < names.count; i++)
        if (selected[i])
            hash = hy_hash_word(hash, digest->hash[i]);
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
