/* A simulation that is split into domains must agree with the whole one, atom by atom. */
#include "comm/threads.h"
#include "each_device.h"
#include "gas.h"
#include "md/engine/domains/domains.h"
#include "md/engine/simulation.h"

#include <pthread.h>

typedef struct {
    hy_crew crew;
    hy_device *dev;
    pthread_t thread;
} hand;

/* Threads that serve the test's own, which is the first. On the CPU each has its own device. */
typedef struct {
    hy_thread_ranks *ranks;
    int count;
    bool on_cpu;
    hand hands[HY_MAX_RANKS];
} team;

static void *serve(void *context)
{
    hand *self = context;

    hy_crew_serve(&self->crew, self->dev, NULL);
    return NULL;
}

/* `alter` may change each rank's means of communication, or is NULL. */
static team *team_new(void **state, int count, void (*alter)(hy_comm *comm))
{
    const hy_test_device *device = *state;
    team *t = NULL;

    HY_EXPECT_OK(HY_NEW(&t, 1, &err));
    HY_EXPECT_OK(hy_thread_ranks_create(count, &t->ranks, &err));
    t->count = count;
    t->on_cpu = device->info->backend == HY_BACKEND_HOST;
    for (int rank = 0; rank < count; rank++) {
        hand *h = &t->hands[rank];

        *h = (hand){.crew.comm = hy_thread_comm(t->ranks, rank), .dev = device->dev};
        if (alter)
            alter(&h->crew.comm);
        if (rank > 0 && t->on_cpu)
            HY_EXPECT_OK(hy_device_open(device->spec, 1, &h->dev, &err));
        if (rank > 0)
            assert_int_equal(pthread_create(&h->thread, NULL, serve, h), 0);
    }
    return t;
}

static hy_crew *crew_of(team *t)
{
    return &t->hands[0].crew;
}

static void team_free(team *t)
{
    hy_crew_dismiss(crew_of(t));
    for (int rank = 1; rank < t->count; rank++) {
        pthread_join(t->hands[rank].thread, NULL);
        if (t->on_cpu)
            hy_device_close(t->hands[rank].dev);
    }
    hy_thread_ranks_destroy(t->ranks);
    free(t);
}

static hy_domain_report report_of(const run *r)
{
    hy_domain_report report;

    HY_EXPECT_OK(hy_md_report_domains(r->md, &report, &err));
    return report;
}

static void use_pme(gas *g)
{
    hy_hamiltonian *h = &g->f->system.hamiltonian;

    h->coulomb.type = HY_COULOMB_PME;
    h->ewald = (hy_ewald_options){.grid = {48, 40, 42}, .order = 4, .tolerance = 1e-5};
}

static void compare(void **state, const gas *g, int domains, bool pushes)
{
    team *t = team_new(state, domains, NULL);
    run *runs[2] = {run_new(state, NULL, g), run_new(state, crew_of(t), g)};

    for (int i = 0; i < 2; i++) {
        if (pushes)
            HY_EXPECT_OK(
                hy_md_add_host_force(runs[i]->md, &(hy_host_force){.compute = push}, &err));
        run_for(runs[i], 11);
        run_for(runs[i], 1);
    }
    expect_alike(runs[0], runs[1]);
    run_free(runs[0]);
    run_free(runs[1]);
    team_free(t);
}

/* With 27, a domain is thinner than the cut-off. */
static void test_any_number_agrees_with_one(void **state)
{
    static const int counts[] = {2, 8, 27};
    gas *g = gas_new();

    use_pme(g);
    add_pull(g, 20, 60);
    g->f->system.protocol.integrator = HY_INTEGRATOR_SD;
    for (size_t i = 0; i < HY_COUNT(counts); i++)
        compare(state, g, counts[i], false);
    compare(state, g, 3, true);
    gas_free(g);
}

/* With these a GPU computes while the halo's messages travel, and leaves part of the mesh for that.
 */
static void test_slower_transports_agree_too(void **state)
{
    hy_mts_level levels[] = {{0, 1}, {HY_MTS_LONGRANGE_NONBONDED, 2}};
    gas *g = gas_new();

    use_pme(g);
    setenv("HALYARD_TRANSPORT", "peer", true);
    compare(state, g, 3, false);
    g->f->system.protocol.mts = (hy_mts_options){HY_COUNT(levels), levels};
    setenv("HALYARD_TRANSPORT", "host", true);
    compare(state, g, 3, false);
    unsetenv("HALYARD_TRANSPORT");
    gas_free(g);
}

/* A GPU's lists then reach beyond twice the cut-off, which is otherwise taken for a blow-up. */
static void test_lists_grow_for_a_fast_shear(void **state)
{
    gas *g = gas_new();

    use_pme(g);
    g->f->system.protocol.flow.box_rate[1][0] = 5;
    compare(state, g, 2, false);
    gas_free(g);
}

/* All atoms fly along x, by 0.1 nm in a step, so the molecules soon leave their homes. */
static gas *wind_new(void)
{
    gas *g = gas_new();

    use_pme(g);
    g->f->system.protocol.search =
        (hy_pair_list_options){.interval = 2, .radius = 1, .drift_tolerance = -1};
    for (int atom = 0; atom < ATOMS; atom++)
        g->v[atom][0] += 50;
    return g;
}

static void test_a_continued_run_divides_at_the_same_steps(void **state)
{
    gas *g = wind_new();
    team *t = team_new(state, 4, NULL);
    run *whole = run_new(state, crew_of(t), g);
    run *continued = run_new(state, crew_of(t), g);

    run_for(whole, 30);

    const int divisions = report_of(whole).divisions;

    HY_EXPECT_OK(hy_md_restore(continued->md, &whole->state, &err));
    run_for(whole, 30);
    run_for(continued, 30);
    assert_true(divisions > 1 && report_of(whole).divisions > divisions);
    assert_memory_equal(whole->x, continued->x, sizeof whole->x);
    assert_memory_equal(whole->v, continued->v, sizeof whole->v);
    run_free(whole);
    run_free(continued);
    team_free(t);
    gas_free(g);
}

/* With three domains. The second is left without atoms. */
static void move_boundaries(run *r)
{
    const int columns = r->md->domains->division->columns;

    HY_EXPECT_OK(hy_divide_anew(r->md, (int32_t[]){0, columns / 5, columns / 5, columns}, &err));
}

static void use_verlet(hy_system *system)
{
    system->protocol.integrator = HY_INTEGRATOR_MD_VV;
    system->protocol.thermostat.type = HY_TCOUPL_NOSE_HOOVER;
    system->protocol.thermostat.interval = system->protocol.thermostat.chain_length = 2;
    system->hamiltonian.ewald.epsilon_surface = 1;
}

/* Both runs must put atoms back in the box at the same steps, as its edges leave the lattice. */
static void use_shear(hy_system *system)
{
    system->protocol.search =
        (hy_pair_list_options){.interval = 5, .radius = 1.1, .drift_tolerance = -1};
    system->protocol.flow.box_rate[1][0] = 5;
}

static void use_cosine(hy_system *system)
{
    system->protocol.flow.cosine_acceleration = 100;
    system->protocol.thermostat.type = HY_TCOUPL_BERENDSEN;
    system->protocol.thermostat.interval = 1;
    system->hamiltonian.ewald.geometry = HY_EWALD_3DC;
}

static void test_methods_outlast_a_new_division(void **state)
{
    void (*const uses[])(hy_system * system) = {use_verlet, use_shear, use_cosine};
    team *t = team_new(state, 3, NULL);

    for (size_t u = 0; u < HY_COUNT(uses); u++) {
        gas *g = gas_new();

        use_pme(g);
        uses[u](&g->f->system);

        run *runs[2] = {run_new(state, NULL, g), run_new(state, crew_of(t), g)};

        for (int i = 0; i < 2; i++)
            run_for(runs[i], 5);
        move_boundaries(runs[1]);
        for (int i = 0; i < 2 && uses[u] == use_verlet; i++)
            HY_EXPECT_OK(hy_md_full_step_velocities(runs[i]->md, &runs[i]->state, &err));
        expect_alike(runs[0], runs[1]);
        for (int i = 0; i < 2; i++)
            run_for(runs[i], 6);
        expect_alike(runs[0], runs[1]);
        run_free(runs[0]);
        run_free(runs[1]);
        gas_free(g);
    }
    team_free(t);
}

/* Each line search depends on all before it. */
static void test_minimisers_remember_across_a_new_division(void **state)
{
    static const hy_integrator integrators[] = {HY_INTEGRATOR_CG, HY_INTEGRATOR_LBFGS};
    team *t = team_new(state, 3, NULL);
    gas *g = gas_new();

    use_pme(g);
    g->f->molecule.lists[HY_F_CONSTRAINTS].count = 0;
    fluid_list(g->f, (hy_parameters){HY_F_BONDS, {0.1, 1000, 0.1, 1000}}, (int[]){0, 1});
    g->f->system.protocol.minimiser =
        (hy_minimiser_options){.first_step = 0.01, .corrections = 2, .restart_interval = 100};
    for (size_t k = 0; k < HY_COUNT(integrators); k++) {
        g->f->system.protocol.integrator = integrators[k];

        run *runs[2] = {run_new(state, NULL, g), run_new(state, crew_of(t), g)};
        hy_md_energies energies[2];
        hy_minimise_outcome outcome;

        for (int step = 0; step < 5; step++) {
            if (step == 3)
                move_boundaries(runs[1]);
            for (int i = 0; i < 2; i++) {
                HY_EXPECT_OK(hy_md_minimise(runs[i]->md, &energies[i], &outcome, &err));
                assert_int_equal(outcome, HY_MINIMISE_ACCEPTED);
            }
        }
        for (int i = 0; i < 2; i++) {
            HY_EXPECT_OK(hy_md_save(runs[i]->md, &runs[i]->state, &err));
            HY_EXPECT_OK(hy_md_forces(runs[i]->md, runs[i]->force, &err));
        }
        expect_alike(runs[0], runs[1]);
        run_free(runs[0]);
        run_free(runs[1]);
    }
    team_free(t);
    gas_free(g);
}

/* A state that is squeezed along x. Its lists overflow, its guests outgrow their
 * room, and some domains are left without atoms. */
static void test_crowded_domains_get_room_and_new_boundaries(void **state)
{
    gas *g = gas_new();
    team *t = team_new(state, 5, NULL);
    run *runs[2];

    use_pme(g);
    g->f->atoms[0].type = 0;
    g->f->system.protocol.first_step = 497; /* The work is counted at step 500. */
    for (int i = 0; i < 2; i++) {
        run *r = runs[i] = run_new(state, i ? crew_of(t) : NULL, g);

        run_for(r, 1);
        for (int atom = 0; atom < ATOMS; atom++)
            for (int d = 0; d < 3; d++)
                r->x[atom][d] = g->x[atom][d] + (d ? 0 : 8 - 0.7F * g->x[atom & ~1][0]);
        r->state.method_count = 0;
        HY_EXPECT_OK(hy_md_restore(r->md, &r->state, &err));
        run_for(r, 1);
    }
    expect_alike(runs[0], runs[1]);
    assert_true(report_of(runs[1]).divisions > 1 && report_of(runs[1]).imbalance > 1);
    for (int i = 0; i < 2; i++) {
        run_for(runs[i], 1);
        run_for(runs[i], 1);
    }
    expect_alike(runs[0], runs[1]);
    (void)report_of(runs[1]);
    assert_true(report_of(runs[1]).imbalance < 0.3);
    run_free(runs[0]);
    run_free(runs[1]);
    team_free(t);
    gas_free(g);
}

/* These atoms are at home in several domains. */
static void test_messages_name_atoms_of_any_domain(void **state)
{
    static const int atoms[] = {0, 1234, 4320, 8190};
    gas *g = gas_new();
    team *t = team_new(state, 4, NULL);

    g->f->system.protocol.constraints.warning_angle = 30;
    for (size_t i = 0; i < HY_COUNT(atoms); i++) {
        run *r = run_new(state, crew_of(t), g);
        float *v = r->v[atoms[i]];
        char warning[256] = "", words[32];

        HY_EXPECT_OK(hy_md_set_warnings(r->md, (hy_md_warnings){keep_line, warning, -1, -1}, &err));
        run_for(r, 1);
        v[0] = v[1] = v[2] = 25;
        HY_EXPECT_OK(hy_md_restore(r->md, &r->state, &err));
        run_for(r, 1);
        snprintf(words, sizeof words, "atoms %d ", atoms[i] + 1);
        assert_non_null(strstr(warning, words));
        v[0] = r->v[atoms[i] + 1][0] = 1000;
        HY_EXPECT_OK(hy_md_restore(r->md, &r->state, &err));
        snprintf(words, sizeof words, "atom %d ", atoms[i] + 2);
        HY_EXPECT_ERROR(hy_md_advance(r->md, 1, 0, NULL, NULL, &err), words);
        run_free(r);
    }
    team_free(t);
    gas_free(g);
}

static void (*true_exchange)(const hy_comm *comm, const hy_message *out, const hy_message *in);

/* Flips one bit at the end of each long message to the last rank. */
static void exchange_badly(const hy_comm *comm, const hy_message *out, const hy_message *in)
{
    true_exchange(comm, out, in);
    for (int rank = 0; rank < comm->count && comm->rank == comm->count - 1; rank++)
        if (in[rank].bytes > 500000)
            ((char *)in[rank].data)[in[rank].bytes - 1] ^= 1;
}

static void damage(hy_comm *comm)
{
    if (comm->rank == 0)
        true_exchange = comm->exchange;
    comm->exchange = exchange_badly;
    comm->meet = NULL;
    comm->on_one_machine = false;
}

static void test_a_faulty_transport_is_caught(void **state)
{
    gas *g = gas_new();
    team *t = team_new(state, 3, damage);
    hy_md *md;

    HY_EXPECT_ERROR(hy_md_create_split(t->hands[0].dev, crew_of(t), &g->f->system, &md, &err),
                    "from domain 1 to domain 2 arrived with wrong data");
    team_free(t);
    gas_free(g);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_number_agrees_with_one),
        cmocka_unit_test(test_slower_transports_agree_too),
        cmocka_unit_test(test_lists_grow_for_a_fast_shear),
        cmocka_unit_test(test_a_continued_run_divides_at_the_same_steps),
        cmocka_unit_test(test_methods_outlast_a_new_division),
        cmocka_unit_test(test_minimisers_remember_across_a_new_division),
        cmocka_unit_test(test_crowded_domains_get_room_and_new_boundaries),
        cmocka_unit_test(test_messages_name_atoms_of_any_domain),
        cmocka_unit_test(test_a_faulty_transport_is_caught),
    };

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}
