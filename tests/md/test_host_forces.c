/* Forces computed on the host, on each device: what they see, and what becomes of their answers. */
#include "each_device.h"
#include "fluid.h"
#include "md/engine/simulation.h"

enum { MOST_STEPS = 64, PUSHED = 7 };

/* Pushes one atom along x, and notes what it sees. */
typedef struct {
    int32_t atom;
    float force;
    int every;
    bool needs_potential;
    double scale;
    int64_t fails_at, stops_at;

    int calls;
    int64_t step[MOST_STEPS];
    float x[MOST_STEPS];
    double potential[MOST_STEPS];
} pusher;

static hy_status request(void *context, int64_t step, hy_host_request *request, hy_error *err)
{
    const pusher *p = context;

    (void)err;
    *request = (hy_host_request){step % p->every == 0, 1, &p->atom, p->needs_potential};
    return HY_OK;
}

static hy_status push(void *context, hy_host_frame *frame, hy_error *err)
{
    pusher *p = context;

    if (frame->step == p->fails_at)
        return hy_fail(err, HY_INVALID, "the pusher gave up");
    assert_true(p->calls < MOST_STEPS);
    p->step[p->calls] = frame->step;
    p->potential[p->calls] = frame->potential;
    if (frame->device_x) {
        HY_TRY(hy_mem_read(frame->device_x, 0, &p->x[p->calls], 1, sizeof(float), err));
        HY_TRY(hy_mem_write(frame->device_f, 0, &p->force, 1, sizeof(float), err));
    } else {
        p->x[p->calls] = frame->x[0][0];
        frame->f[0][0] = p->force;
    }
    frame->energy = -p->force * p->x[p->calls++];
    frame->virial[0][1] = 3;
    frame->virial[1][1] = p->needs_potential ? 0 : 20;
    frame->scale = p->scale;
    frame->stop = frame->step == p->stops_at;
    return HY_OK;
}

static pusher new_pusher(int atom, float force)
{
    return (pusher){atom, force, .every = 1, .scale = 1, .fails_at = -1, .stops_at = -1};
}

/* The last two are served, on the CPU too. With the last, kernels give up at once. */
typedef enum { ON_HOST, ON_DEVICE, DETACHED, SERVED, SERVED_IMPATIENTLY, WAYS } way;

static hy_md *create(hy_device *dev, const fluid *f, pusher *p, way how)
{
    const hy_host_force force = {.name = "Push",
                                 .on_device = how == ON_DEVICE,
                                 .is_detached = how >= DETACHED,
                                 .context = p,
                                 .request = request,
                                 .compute = push};
    hy_md *md = NULL;

    HY_EXPECT_OK(hy_md_create(dev, &f->system, &md, &err));
    HY_EXPECT_OK(hy_md_add_host_force(md, &force, &err));
    if (hy_device_describe(dev)->backend != HY_BACKEND_OPENCL)
        md->host.patience = how == SERVED ? INT32_MAX : how == SERVED_IMPATIENTLY ? 2 : 0;
    return md;
}

/* Leap-frog with a constant force. */
static double flight(const fluid *f, const pusher *p, int steps)
{
    const double dt = f->system.protocol.dt;

    return f->x[p->atom][0] + steps * dt * f->v[p->atom][0] +
           p->force / f->atoms[0].mass * dt * dt * steps * (steps + 1) / 2;
}

static void expect_flight(hy_md *md, const fluid *f, const pusher *p, int steps, int calls)
{
    static float x[FLUID_MAX_ATOMS][3];
    hy_md_state end = {.x = x};

    HY_EXPECT_OK(hy_md_save(md, &end, &err));
    assert_int_equal(end.step, steps);
    assert_int_equal(p->calls, calls);
    for (int i = 0; i < calls; i++) {
        assert_int_equal(p->step[i], i);
        HY_EXPECT_NEAR("position seen", p->x[i], flight(f, p, i), 2e-5);
    }
    HY_EXPECT_NEAR("last position", x[p->atom][0], flight(f, p, steps), 2e-5);
}

/* A gas that flies to the middle of its box, so that its pair lists overflow again and again. */
static fluid *collapsing_gas(int steps)
{
    fluid *f = fluid_new(600, 1, 8);

    fluid_scatter(f, 6, 0);
    f->system.protocol.search.drift_tolerance = -1;
    for (int i = 0; i < 600; i++)
        for (int d = 0; d < 3; d++)
            f->v[i][d] = (float)(0.95 * (4 - f->x[i][d]) / (steps * f->system.protocol.dt));
    return f;
}

static void test_each_step_is_seen_once(void **state)
{
    const hy_test_device *t = *state;
    fluid *f = collapsing_gas(41);

    for (way how = 0; how < WAYS; how++) {
        pusher p = new_pusher(PUSHED, 500);
        hy_md *md = create(t->dev, f, &p, how);

        HY_EXPECT_OK(hy_md_advance(md, 23, 0, NULL, NULL, &err));
        HY_EXPECT_OK(hy_md_advance(md, 18, 0, NULL, NULL, &err));
        expect_flight(md, f, &p, 41, 41);
        hy_md_destroy(md);
    }
    free(f);
}

static hy_status expect_potential(void *context, const hy_md_energies *energies, hy_error *err)
{
    const pusher *p = context;
    const int64_t i = energies->step;

    (void)err;
    assert_true(p->potential[i] != 0);
    HY_EXPECT_NEAR("potential", p->potential[i] - p->force * p->x[i], energies->potential, 1e-6);
    return HY_OK;
}

/* The charges are so weak that the gas still collapses. */
static void test_potential_is_of_whole_lists(void **state)
{
    const hy_test_device *t = *state;
    fluid *f = collapsing_gas(41);
    pusher p = new_pusher(PUSHED, 500);

    f->atoms[0].charge = 0.01;
    f->system.protocol.output.sample_interval = 1000;
    p.needs_potential = true;

    hy_md *md = create(t->dev, f, &p, ON_HOST);

    HY_EXPECT_OK(hy_md_advance(md, 41, 0, expect_potential, &p, &err));
    assert_int_equal(p.calls, 41);
    hy_md_destroy(md);
    free(f);
}

static void test_answer_is_added(void **state)
{
    const hy_test_device *t = *state;
    fluid *f = fluid_new(2, 1, 5);
    pusher p = new_pusher(1, 40);
    float plain_force[2][3], force[2][3];
    hy_md_energies plain, e;
    hy_md *md = NULL;

    f->atoms[0].type = 1;
    f->x[1][0] = 0.3F;
    f->system.hamiltonian.vdw.correction = HY_DISPCORR_ENER_PRES;
    HY_EXPECT_OK(hy_md_create(t->dev, &f->system, &md, &err));
    HY_EXPECT_OK(hy_md_evaluate(md, &plain, &err));
    HY_EXPECT_OK(hy_md_forces(md, plain_force, &err));
    hy_md_destroy(md);

    p.needs_potential = true;
    p.scale = 0.25;
    md = create(t->dev, f, &p, ON_HOST);
    HY_EXPECT_OK(hy_md_evaluate(md, &e, &err));
    HY_EXPECT_OK(hy_md_forces(md, force, &err));
    assert_int_equal(p.calls, 1);
    HY_EXPECT_NEAR("potential seen", p.potential[0], plain.potential, 1e-9);
    HY_EXPECT_NEAR("term", hy_term_value(hy_md_describe(md)->registry, "Push", &e), -12, 1e-5);
    HY_EXPECT_NEAR("potential", e.potential, plain.potential - 12, 1e-5);
    HY_EXPECT_NEAR("scaled force", force[0][0], 0.25 * plain_force[0][0], 1e-4);
    HY_EXPECT_NEAR("pushed force", force[1][0], 0.25 * plain_force[1][0] + 40, 1e-4);
    HY_EXPECT_NEAR("scaled virial", e.virial[0][0], 0.25 * plain.virial[0][0], 1e-6);
    HY_EXPECT_NEAR("its dispersion", e.virial[2][2], 0.25 * plain.virial[2][2], 1e-6);
    HY_EXPECT_NEAR("own virial", e.virial[0][1], 3, 1e-6);
    hy_md_destroy(md);
    free(f);
}

/* For a force that another library computes on the same device. */
static void test_positions_are_copied_on_the_device(void **state)
{
    const hy_test_device *t = *state;
    fluid *f = fluid_new(2, 1, 5);
    float x[2][3];
    hy_mem *copy = NULL;
    hy_md *md = NULL;

    f->x[0][1] = 2;
    f->x[1][2] = 3;
    HY_EXPECT_OK(hy_md_create(t->dev, &f->system, &md, &err));
    HY_EXPECT_OK(hy_mem_alloc(t->dev, &copy, 2, sizeof x[0], &err));
    HY_EXPECT_OK(hy_md_copy_on_device(md, false, copy, &err));
    HY_EXPECT_OK(hy_mem_read(copy, 0, x, 2, sizeof x[0], &err));
    assert_memory_equal(x, f->x, sizeof x);
    hy_mem_free(copy);
    hy_md_destroy(md);
    free(f);
}

/* Two atoms close in by 0.4 nm a step, and are 0.05 nm apart at step 3. A third is pushed. */
static void blow_up(hy_device *dev, way how)
{
    fluid *f = fluid_new(3, 1, 9);
    pusher p = new_pusher(2, 500);

    f->atoms[0].type = 1;
    f->system.protocol.search.drift_tolerance = -1;
    f->system.protocol.search.radius = 1.5;
    f->x[0][0] = 1;
    f->x[1][0] = 2.25F;
    f->x[2][0] = f->x[2][1] = 4;
    f->v[0][0] = 200;

    hy_md *md = create(dev, f, &p, how);

    HY_EXPECT_ERROR(hy_md_advance(md, 10, 0, NULL, NULL, &err), "step 3: atom 2");
    expect_flight(md, f, &p, 3, 4);
    hy_md_destroy(md);
    free(f);
}

static void test_nothing_is_seen_after_a_blow_up(void **state)
{
    for (way how = 0; how < WAYS; how++)
        blow_up(((hy_test_device *)*state)->dev, how);
}

static void stop_and_fail(hy_device *dev, way how)
{
    fluid *f = fluid_new(1, 1, 5);
    pusher p = new_pusher(0, 500);

    f->system.protocol.search.drift_tolerance = -1;
    p.stops_at = 12;
    p.fails_at = 17;

    hy_md *md = create(dev, f, &p, how);

    HY_EXPECT_OK(hy_md_advance(md, 30, 0, NULL, NULL, &err));
    assert_true(hy_md_host_stopped(md));
    expect_flight(md, f, &p, 13, 13);
    HY_EXPECT_ERROR(hy_md_advance(md, 30, 0, NULL, NULL, &err), "the pusher gave up");
    expect_flight(md, f, &p, 17, 17);
    p.fails_at = -1;
    HY_EXPECT_OK(hy_md_advance(md, 5, 0, NULL, NULL, &err));
    assert_false(hy_md_host_stopped(md));
    expect_flight(md, f, &p, 22, 22);

    p.every = 10;
    HY_EXPECT_OK(hy_md_advance(md, 20, 0, NULL, NULL, &err));
    assert_int_equal(p.calls, 24);
    p.atom = 1;
    HY_EXPECT_ERROR(hy_md_advance(md, 20, 0, NULL, NULL, &err), "asks for atom 2 of 1");
    hy_md_destroy(md);
    free(f);
}

static void test_stop_and_failure(void **state)
{
    for (way how = 0; how < WAYS; how++)
        stop_and_fail(((hy_test_device *)*state)->dev, how);
}

/* With pressure coupling, so that the virial and the box count, and for long enough that blocks are
 * recorded and replayed. */
static void test_every_way_gives_the_same_bits(void **state)
{
    const hy_test_device *t = *state;
    fluid *f = fluid_new(50, 1, 3);
    float x[WAYS][50][3];

    fluid_scatter(f, 2, 1);
    f->system.protocol.output.sample_interval = 5;
    f->system.protocol.search.drift_tolerance = -1;
    f->system.protocol.barostat =
        (hy_barostat_options){.type = HY_PCOUPL_BERENDSEN,
                              .interval = 5,
                              .tau = 1,
                              .compressibility = {{1e-3}, {0, 1e-3}, {0, 0, 1e-3}}};
    for (way how = 0; how < WAYS; how++) {
        pusher p = new_pusher(PUSHED, 500);
        hy_md *md = create(t->dev, f, &p, how);

        HY_EXPECT_OK(hy_md_advance(md, 60, 0, NULL, NULL, &err));
        HY_EXPECT_OK(hy_md_save(md, &(hy_md_state){.x = x[how]}, &err));
        assert_memory_equal(x[how], x[0], sizeof x[0]);
        hy_md_destroy(md);
    }
    free(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_step_is_seen_once),
        cmocka_unit_test(test_potential_is_of_whole_lists),
        cmocka_unit_test(test_answer_is_added),
        cmocka_unit_test(test_positions_are_copied_on_the_device),
        cmocka_unit_test(test_nothing_is_seen_after_a_blow_up),
        cmocka_unit_test(test_every_way_gives_the_same_bits),
        cmocka_unit_test(test_stop_and_failure),
    };

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}
