/* The dialect means the same on every device. */
#include "dialect_probes.h"
#include "each_device.h"

HY_SOURCE(dialect_probes);

static hy_kernel *probe(const hy_test_device *t, const char *name)
{
    hy_kernel *kernel = NULL;

    HY_EXPECT_OK(hy_kernel_get(t->dev, &hy_source_dialect_probes, name, "SCALE=3", &kernel, &err));
    return kernel;
}

/* Waits, downloads the whole buffer and frees it. */
#define COLLECT(t, buf, host)                                                                      \
    do {                                                                                           \
        HY_EXPECT_OK(hy_stream_wait((t)->stream, &err));                                           \
        HY_EXPECT_OK(HY_DOWNLOAD(buf, host, HY_LENGTH(buf), &err));                                \
        HY_FREE(buf);                                                                              \
    } while (0)

static int group_size(const hy_test_device *t, int asked)
{
    return t->info->backend == HY_BACKEND_HOST ? 1 : asked;
}

static void test_for_each_visits_each_item_once(void **state)
{
    enum { N = 1001 };
    const hy_test_device *t = *state;
    const hy_grid grids[] = {hy_grid_for(t->dev, N, 64),
                             {.groups = {1}, .group_size = {64}},
                             {.groups = {2000}, .group_size = {64}}};
    const int primes[] = {2, 3, 5, 7};
    hy_int_buffer buffer = {0};
    int32_t visits[N + 1];

    HY_EXPECT_OK(HY_ALLOC(t->dev, &buffer, N + 1, &err));
    for (size_t g = 0; g < HY_COUNT(grids); g++)
        HY_LAUNCH(t->stream, probe(t, "probe_for_each"), grids[g], HY_INT(N), HY_BUF(buffer));
    HY_LAUNCH(t->stream, probe(t, "probe_for_each"), hy_grid_for(t->dev, 0, 64), HY_INT(N),
              HY_BUF(buffer));
    COLLECT(t, &buffer, visits);
    for (int i = 0; i < N; i++)
        assert_int_equal(visits[i], HY_COUNT(grids) * primes[i % 4]);
    assert_int_equal(visits[N], 0);
}

static void test_position_in_three_dimensions(void **state)
{
    const hy_test_device *t = *state;
    const hy_grid grid = {.groups = {2, 3, 4}, .group_size = {8, 2}};
    const int size = group_size(t, 8);
    HY_BUFFER(hy_int4) buffer = {0};
    hy_int4 seen[24];

    HY_EXPECT_OK(HY_ALLOC(t->dev, &buffer, 24, &err));
    HY_LAUNCH(t->stream, probe(t, "probe_position"), grid, HY_BUF(buffer));
    COLLECT(t, &buffer, seen);
    for (int g = 0; g < 24; g++) {
        assert_int_equal(seen[g].x, g % 2 * size + size - 1);
        assert_int_equal(seen[g].y, g / 2 % 3);
        assert_int_equal(seen[g].z, g / 6);
        assert_int_equal(seen[g].w, 2 * size);
    }
}

static void test_structs_and_null_buffers_as_arguments(void **state)
{
    const hy_test_device *t = *state;
    probe_options options = {.scale = 3,
                             .vector = {0, 0, 0, 0.5f},
                             .byte = 200,
                             .large = (1LL << 40) + 10000,
                             .pair = {0, 20000}};
    hy_float_buffer buffer = {0};
    float out[HY_COUNT(options.table)];

    for (size_t i = 0; i < HY_COUNT(out); i++)
        options.table[i] = (float)i;
    HY_EXPECT_OK(HY_ALLOC(t->dev, &buffer, HY_COUNT(out), &err));
    HY_LAUNCH(t->stream, probe(t, "probe_arguments"), hy_grid_for(t->dev, HY_COUNT(out), 64),
              HY_VAL(options), HY_MEM(NULL), HY_LONG(1LL << 40), HY_BUF(buffer));
    COLLECT(t, &buffer, out);
    for (size_t i = 0; i < HY_COUNT(out); i++)
        HY_EXPECT_NEAR("sum of the fields", out[i], 3.0 * (double)i + 30200.5, 0);
}

static void test_atomics(void **state)
{
    enum { N = 50000, SUM = N / 2 * (N - 1) };
    const hy_test_device *t = *state;
    HY_BUFFER(probe_counters) buffer = {0};
    hy_int_buffer ticket_buffer = {0};
    probe_counters counters;
    static int32_t tickets[N];

    HY_EXPECT_OK(HY_ALLOC(t->dev, &buffer, 1, &err));
    HY_EXPECT_OK(HY_ALLOC(t->dev, &ticket_buffer, N, &err));
    HY_LAUNCH(t->stream, probe(t, "probe_atomics"), hy_grid_for(t->dev, N, 64), HY_INT(N),
              HY_BUF(buffer), HY_BUF(ticket_buffer));
    COLLECT(t, &buffer, &counters);
    COLLECT(t, &ticket_buffer, tickets);
    assert_int_equal(counters.sum, SUM);
    assert_int_equal(counters.long_sum, -((int64_t)SUM << 32));
    assert_int_equal(counters.most, N - 6);
    assert_int_equal(counters.least, 6 - N);
    assert_int_equal(counters.bits, (1 << 20) - 1);
    assert_int_equal(counters.local_sum, 2 * N);
    for (int i = 0; i < N; i++)
        assert_int_equal(tickets[i], 1);
}

static void test_fence_publishes_writes(void **state)
{
    enum { GROUPS = 1000 };
    const hy_test_device *t = *state;
    const hy_grid grid = {.groups = {GROUPS}, .group_size = {32}};
    hy_int_buffer parts = {0}, buffer = {0};
    int32_t done_and_sum[2];

    HY_EXPECT_OK(HY_ALLOC(t->dev, &parts, GROUPS, &err));
    HY_EXPECT_OK(HY_ALLOC(t->dev, &buffer, 2, &err));
    HY_LAUNCH(t->stream, probe(t, "probe_fence"), grid, HY_BUF(parts), HY_BUF(buffer));
    COLLECT(t, &buffer, done_and_sum);
    HY_FREE(&parts);
    assert_int_equal(done_and_sum[1], GROUPS * (GROUPS - 1) / 2);
}

/* On CUDA, well past the 48 KB that a kernel gets unasked. */
static void test_most_dynamic_local_memory(void **state)
{
    enum { GROUPS = 3, MOST = 56000 };
    const hy_test_device *t = *state;
    const int n = (int)HY_MIN(t->info->dynamic_local_bytes / sizeof(int32_t) - 16, MOST);
    const hy_grid grid = {
        .groups = {GROUPS}, .group_size = {64}, .local_bytes = n * sizeof(int32_t)};
    hy_int_buffer buffer = {0};
    static int32_t values[GROUPS * MOST];

    for (int i = 0; i < GROUPS * n; i++)
        values[i] = i;
    HY_EXPECT_OK(HY_ALLOC_FROM(t->dev, &buffer, values, (size_t)GROUPS * n, &err));
    HY_LAUNCH(t->stream, probe(t, "probe_dynamic_shared"), grid, HY_INT(n), HY_BUF(buffer));
    COLLECT(t, &buffer, values);
    for (int i = 0; i < GROUPS * n; i++)
        assert_int_equal(values[i], i / n * n + n - 1 - i % n);
}

#define EXPECT_ULPS(field, expected, ulps)                                                         \
    HY_EXPECT_NEAR(#field, got->field, expected, FLT_EPSILON *fabs(expected) * (ulps))

/* The bounds are those of the OpenCL specification, which are the loosest. */
static void check_real_functions(const probe_maths *got, double x, double y)
{
    EXPECT_ULPS(sqrt, sqrt(x), 3);
    EXPECT_ULPS(rsqrt, 1 / sqrt(x), 2);
    EXPECT_ULPS(exp, exp(y), 3);
    EXPECT_ULPS(log, log(x), 3);
    EXPECT_ULPS(sin, sin(y), 4);
    EXPECT_ULPS(cos, cos(y), 4);
    EXPECT_ULPS(acos, acos(y / 4), 4);
    EXPECT_ULPS(atan2, atan2(y, x), 6);
    EXPECT_ULPS(pow, pow(x, y), 16);
    EXPECT_ULPS(erf, erf(y), 16);
    EXPECT_ULPS(erfc, erfc(y), 16);
    EXPECT_ULPS(abs, fabs(y), 0);
    EXPECT_ULPS(min, fmin(x, y), 0);
    EXPECT_ULPS(max, fmax(x, y), 0);
    EXPECT_ULPS(floor, floor(y), 0);
    EXPECT_ULPS(rint, rint(y), 0);
    EXPECT_ULPS(fma, x * y - x, 0.5);
    EXPECT_ULPS(fast_rsqrt, 1 / sqrt(x), 2);
    EXPECT_ULPS(fast_recip, 1 / x, 2);
    EXPECT_ULPS(quotient, y / x, 2.5);
    EXPECT_ULPS(from_bits, -y, 0);
}

static void check_integer_functions(const probe_maths *got, int i, float y)
{
    uint32_t bits = 0;

    memcpy(&bits, &y, sizeof bits);
    assert_int_equal((uint32_t)got->bits, bits);
    assert_int_equal(got->popcount, __builtin_popcount(bits));
    assert_int_equal(got->ctz, i == 0 ? 32 : __builtin_ctz(i));
    assert_int_equal(got->rounded, lrintf(y));
    assert_int_equal(got->rounded_long, llrint(ldexp(y, 40)));
    assert_int_equal(got->finite, 1);
    assert_int_equal(got->imin, HY_MIN(i, 7));
    assert_int_equal(got->imax, HY_MAX(i, 7));
    assert_int_equal(got->mul_hi, (uint64_t)bits * 0xD2511F53U >> 32);
}

static void test_maths(void **state)
{
    enum { N = 500 };
    const hy_test_device *t = *state;
    HY_BUFFER(hy_float2) in_buffer = {0};
    HY_BUFFER(probe_maths) buffer = {0};
    hy_float2 in[N] = {{1, 0.5f}, {2, 1.5f}, {3, -2.5f}}; /* Ties round to even. */
    probe_maths out[N];
    uint64_t seed = 1;

    for (int i = 3; i < N; i++) {
        in[i].x = (float)hy_test_uniform(&seed, 0.01, 10);
        in[i].y = (float)hy_test_uniform(&seed, -4, 4);
    }
    HY_EXPECT_OK(HY_ALLOC_FROM(t->dev, &in_buffer, in, N, &err));
    HY_EXPECT_OK(HY_ALLOC(t->dev, &buffer, N, &err));
    HY_LAUNCH(t->stream, probe(t, "probe_functions"), hy_grid_for(t->dev, N, 64), HY_INT(N),
              HY_BUF(in_buffer), HY_BUF(buffer));
    COLLECT(t, &buffer, out);
    HY_FREE(&in_buffer);
    for (int i = 0; i < N; i++) {
        check_real_functions(&out[i], in[i].x, in[i].y);
        check_integer_functions(&out[i], i, in[i].y);
    }
}

/* In the order that the dialect fixes. */
static float tree_sum(const float *values, int lanes)
{
    float sums[32] = {0};

    memcpy(sums, values, lanes * sizeof *values);
    for (int half = lanes / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            sums[i] += sums[i + half];
    return sums[0];
}

static void check_lane(const probe_lane *got, const float *in, int i, int lanes)
{
    const int lane = i % lanes, first = i - lane, sum = lanes * first + lanes * (lanes - 1) / 2;
    uint32_t ballot = 0;

    for (int l = 0; l < lanes; l++)
        ballot |= (uint32_t)((first + l) % 3 == 0) << l;
    assert_int_equal(got->lane, lane);
    assert_int_equal(got->from_third, first + 3 % lanes);
    assert_int_equal(got->from_partner, i ^ (5 % lanes));
    assert_int_equal(got->int_sum, sum);
    assert_int_equal(got->any_seventh, first <= 7 && 7 < first + lanes);
    assert_int_equal(got->ballot, ballot);
    assert_int_equal(got->neighbour, i ^ (1 % lanes));
    HY_EXPECT_NEAR("shuffle", got->shuffled, in[first + (lane + 1) % lanes], 0);
    HY_EXPECT_NEAR("shuffle_xor", got->crossed, in[i ^ (lanes / 2)], 0);
    HY_EXPECT_NEAR("sum", got->sum, tree_sum(in + first, lanes), 0);
    HY_EXPECT_NEAR("double", got->wide_shuffled, 1 + 1e-9 * (first + lanes - 1), DBL_EPSILON);
    HY_EXPECT_NEAR("double xor", got->wide_crossed, 1 + 1e-9 * (i ^ (1 % lanes)), DBL_EPSILON);
    HY_EXPECT_NEAR("double sum", got->wide_sum, lanes + 1e-9 * sum, 4 * lanes * DBL_EPSILON);
}

static void test_subgroups(void **state)
{
    enum { N = 192 };
    const hy_test_device *t = *state;
    const hy_grid grid = {.groups = {N / group_size(t, 64)}, .group_size = {64}};
    hy_float_buffer in_buffer = {0};
    HY_BUFFER(probe_lane) buffer = {0};
    float in[N];
    probe_lane out[N];
    uint64_t seed = 2;

    for (int i = 0; i < N; i++)
        in[i] = (float)hy_test_uniform(&seed, -1, 1);
    HY_EXPECT_OK(HY_ALLOC_FROM(t->dev, &in_buffer, in, N, &err));
    HY_EXPECT_OK(HY_ALLOC(t->dev, &buffer, N, &err));
    HY_LAUNCH(t->stream, probe(t, "probe_subgroups"), grid, HY_BUF(in_buffer), HY_BUF(buffer));
    COLLECT(t, &buffer, out);
    HY_FREE(&in_buffer);
    for (int i = 0; i < N; i++)
        check_lane(&out[i], in, i, group_size(t, 32));
}

static void test_subgroups_under_conditions(void **state)
{
    enum { N = 192, SUM = N * (N - 1) / 2 };
    const hy_test_device *t = *state;
    const hy_grid grid = {.groups = {N / group_size(t, 64)}, .group_size = {64}};
    hy_int_buffer buffer = {0};
    int32_t totals[2];

    for (int rounds = 0; rounds < 4; rounds++) {
        HY_EXPECT_OK(HY_ALLOC(t->dev, &buffer, 2, &err));
        HY_LAUNCH(t->stream, probe(t, "probe_conditional_sums"), grid, HY_INT(rounds),
                  HY_BUF(buffer));
        COLLECT(t, &buffer, totals);
        assert_int_equal(totals[0], rounds * SUM);
        assert_int_equal(totals[1], rounds % 2 * SUM);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_for_each_visits_each_item_once),
        cmocka_unit_test(test_position_in_three_dimensions),
        cmocka_unit_test(test_structs_and_null_buffers_as_arguments),
        cmocka_unit_test(test_atomics),
        cmocka_unit_test(test_fence_publishes_writes),
        cmocka_unit_test(test_most_dynamic_local_memory),
        cmocka_unit_test(test_maths),
        cmocka_unit_test(test_subgroups),
        cmocka_unit_test(test_subgroups_under_conditions),
    };

    return hy_test_on_each_device(tests, HY_COUNT(tests));
}
