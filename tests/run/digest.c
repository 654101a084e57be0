/* The comparison of inputs leaves out no member of any struct, and names what differs. */
#include "run/checkpoint/state.h"
#include "system/fields/fields.h"
#include "testing.h"

/* Only padding may lie between the listed members. One that is small enough to hide in it is found
 * by test_digest_members.py. */
static void check_coverage(const hy_member_table *table)
{
    char *covered = calloc(1, table->size);
    size_t gap = 0;

    assert_non_null(covered);
    for (const hy_member_info *m = table->members; m < table->members + table->count; m++) {
        for (size_t at = m->offset; at < m->offset + m->size; at++)
            if (covered[at]++)
                HY_TEST_FAIL("byte %zu of %s is listed twice", at, table->type);
        if (m->table)
            check_coverage(m->table);
    }
    for (size_t at = 0; at < table->size; at++) {
        gap = covered[at] ? 0 : gap + 1;
        if (gap == sizeof(double))
            HY_TEST_FAIL("byte %zu of %s is missing from src/system/fields/", at, table->type);
    }
    free(covered);
}

static void test_every_member_is_listed(void **state)
{
    (void)state;
    check_coverage(&hy_input_table);
}

typedef struct {
    const hy_member_info *first[HY_DIGEST_NAMES];
    int count;
} names;

static void check_names(const hy_member_table *table, bool inherits, names *seen)
{
    for (const hy_member_info *m = table->members; m < table->members + table->count; m++) {
        int i = 0;

        while (m->name && i < seen->count && strcmp(seen->first[i]->name, m->name) != 0)
            i++;
        assert_true(i < HY_DIGEST_NAMES);
        if (m->name && i == seen->count)
            seen->first[seen->count++] = m;
        if (m->name && (m->topic == 0 || m->topic != seen->first[i]->topic))
            HY_TEST_FAIL("%s needs one topic", m->name);
        if (!m->name && !inherits && !m->table && m->kind != HY_MEMBER_IGNORED)
            HY_TEST_FAIL("the member at byte %zu of %s needs a name", m->offset, table->type);
        if (m->table)
            check_names(m->table, m->name || inherits, seen);
    }
}

static void test_every_member_has_a_name_and_one_topic(void **state)
{
    (void)state;
    check_names(&hy_input_table, false, &(names){0});
}

/* Changes the first byte of the value, and changes it back. */
static void expect_named(hy_system *system, const hy_digest *before, void *value, const char *name)
{
    const hy_selection all = {.topics = ~0U}, others = {.topics = ~0U, .without = {name}};
    hy_digest after;
    char found[200];

    *(char *)value ^= 1;
    hy_digest_input(system, &after);
    *(char *)value ^= 1;
    assert_true(hy_digests_differ(before, &after, &all, found, sizeof found));
    assert_string_equal(found, name);
    assert_int_not_equal(hy_digest_hash(before, &all), hy_digest_hash(&after, &all));
    assert_false(hy_digests_differ(before, &after, &others, found, sizeof found));
}

/* Each is the last element of its array, so that a length that is too short shows. */
static void test_a_change_is_named(void **state)
{
    hy_system *system, *copy;
    hy_digest digest, again;

    (void)state;
    HY_EXPECT_OK(hy_read_run_input(INPUTS "/0.1.0/pull/md.tpr", NULL, &system, &err));
    HY_EXPECT_OK(hy_read_run_input(INPUTS "/0.1.0/pull/md.tpr", NULL, &copy, &err));
    hy_digest_input(system, &digest);
    hy_digest_input(copy, &again);
    assert_memory_equal(&digest, &again, sizeof digest);

    hy_topology *top = &system->topology;
    hy_molecule_type *chain = &top->molecule_types[1];
    hy_interaction_list *angles = &chain->lists[HY_F_ANGLES];
    hy_pull_group *pulled =
        &system->hamiltonian.pull.groups[system->hamiltonian.pull.group_count - 1];
    const int last = top->atom_count - 1;
    const struct {
        void *value;
        const char *name;
    } cases[] = {
        {&system->hamiltonian.walls.density[1], "wall-density"},
        {&system->protocol.thermostat.groups[1].tau_t, "tau-t"},
        {&system->hamiltonian.field[2].sigma, "electric-field"},
        {&system->hamiltonian.pull.coords[0].k, "pull-coord-k"},
        {&pulled->atoms[pulled->atom_count - 1], "pull groups"},
        {&chain->atoms[4].charge, "charges"},
        {&angles->entries[4 * angles->count - 1], "bonded terms, constraints or virtual sites"},
        {&chain->exclusions[chain->exclusion_start[5] - 1], "exclusions"},
        {&top->force_field.parameters[top->force_field.parameter_count - 1].p[11],
         "force-field parameters"},
        {&top->groups[HY_GROUPS_TEMPERATURE].of_atom[last], "tc-grps"},
        {&system->start.v[last][2], "velocities"},
    };

    for (size_t i = 0; i < HY_COUNT(cases); i++)
        expect_named(system, &digest, cases[i].value, cases[i].name);
    hy_system_free(system);
    hy_system_free(copy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_member_is_listed),
                                       cmocka_unit_test(test_every_member_has_a_name_and_one_topic),
                                       cmocka_unit_test(test_a_change_is_named)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
