/* Kernels that use each part of the dialect and report what they saw. */
#include "dialect_probes.h"

HY_CONSTANT int32_t primes[4] = {2, 3, 5, 7};

HY_KERNEL void probe_for_each(int n, HY_GLOBAL int32_t *HY_RESTRICT visits)
{
    HY_FOR_EACH(i, n) {
        visits[i] += primes[i % 4];
    }
}

HY_KERNEL void probe_position(HY_GLOBAL hy_int4 *out)
{
    const int group =
        (hy_group_id_z() * hy_group_count_y() + hy_group_id_y()) * hy_group_count() + hy_group_id();

    if (hy_local_id() == hy_local_size() - 1 && hy_local_id_y() == 0)
        out[group] =
            hy_make_int4(hy_global_id(), hy_group_id_y(), hy_group_id_z(), hy_global_size());
}

HY_KERNEL void probe_arguments(probe_options options, HY_GLOBAL const float *absent, int64_t large,
                               HY_GLOBAL float *out)
{
    const int scale = HY_FIXED(SCALE, options.scale);

    HY_FOR_EACH(i, 230) {
        out[i] = options.table[i] * (float)scale + options.vector.w + (float)options.byte +
                 (float)(options.large - large) + (float)options.pair.y + (absent ? 1e6f : 0.0f);
    }
}

HY_KERNEL void probe_atomics(int n, HY_GLOBAL probe_counters *counters, HY_GLOBAL int32_t *tickets)
{
    HY_SHARED int32_t local_sum;

    if (hy_local_id() == 0)
        local_sum = 0;
    hy_barrier();
    HY_FOR_EACH(i, n) {
        hy_atomic_add_int(&counters->sum, i);
        hy_atomic_add_long(&counters->long_sum, -((int64_t)i << 32));
        hy_atomic_max_int(&counters->most, i - 5);
        hy_atomic_min_int(&counters->least, 5 - i);
        hy_atomic_or_int(&counters->bits, 1 << (i % 20));
        hy_local_atomic_add_int(&local_sum, 2);
        tickets[hy_atomic_add_uint(&counters->tickets, 1)] = 1;
    }
    hy_barrier();
    if (hy_local_id() == 0)
        hy_atomic_add_int(&counters->local_sum, local_sum);
}

/* The group that finishes last adds up what all have written. */
HY_KERNEL void probe_fence(HY_GLOBAL volatile int32_t *parts, HY_GLOBAL int32_t *done_and_sum)
{
    if (hy_local_id() != 0)
        return;
    parts[hy_group_id()] = hy_group_id();
    hy_fence();
    if (hy_atomic_add_int(&done_and_sum[0], 1) == hy_group_count() - 1) {
        hy_fence();
        for (int g = 0; g < hy_group_count(); g++)
            done_and_sum[1] += parts[g];
    }
}

/* Reverses n values through local memory. */
HY_KERNEL
HY_OCCUPANCY(64, 1)
void probe_dynamic_shared(int n, HY_GLOBAL int32_t *values HY_DYNAMIC_SHARED_PARAM)
{
    HY_DYNAMIC_SHARED(int32_t, tile);
    HY_GLOBAL int32_t *mine = values + hy_group_id() * n;

    for (int i = hy_local_id(); i < n; i += hy_local_size())
        tile[i] = mine[i];
    hy_barrier();
    HY_NO_UNROLL
    for (int i = hy_local_id(); i < n; i += hy_local_size())
        mine[i] = tile[n - 1 - i];
}

HY_KERNEL void probe_functions(int n, HY_GLOBAL const hy_float2 *in, HY_GLOBAL probe_maths *out)
{
    HY_FOR_EACH(i, n) {
        const float x = in[i].x, y = in[i].y;
        const int32_t bits = hy_float_bits(y);

        out[i].sqrt = hy_sqrt(x);
        out[i].rsqrt = hy_rsqrt(x);
        out[i].exp = hy_exp(y);
        out[i].log = hy_log(x);
        out[i].sin = hy_sin(y);
        out[i].cos = hy_cos(y);
        out[i].acos = hy_acos(0.25f * y);
        out[i].atan2 = hy_atan2(y, x);
        out[i].pow = hy_pow(x, y);
        out[i].erf = hy_erf(y);
        out[i].erfc = hy_erfc(y);
        out[i].abs = hy_abs(y);
        out[i].min = hy_min(x, y);
        out[i].max = hy_max(x, y);
        out[i].floor = hy_floor(y);
        out[i].rint = hy_rint(y);
        out[i].fma = hy_fma(x, y, -x);
        out[i].fast_rsqrt = hy_fast_rsqrt(x);
        out[i].fast_recip = hy_fast_recip(x);
        out[i].quotient = y / x;
        out[i].from_bits = hy_bits_float(bits ^ INT32_MIN);
        out[i].popcount = hy_popcount((uint32_t)bits);
        out[i].ctz = hy_ctz((uint32_t)i);
        out[i].rounded = hy_round_to_int(y);
        out[i].bits = bits;
        out[i].finite =
            hy_is_finite(y) + 2 * hy_is_finite(hy_exp(100.0f + x)) + 4 * hy_is_finite(hy_sqrt(-x));
        out[i].imin = hy_imin(i, 7);
        out[i].imax = hy_imax(i, 7);
        out[i].mul_hi = hy_mul_hi((uint32_t)bits, 0xD2511F53U);
        out[i].rounded_long = hy_round_to_long(y * 1099511627776.0f);
    }
}

HY_KERNEL HY_GROUP_SIZE(64, 1, 1) void probe_subgroups(HY_GLOBAL const float *in,
                                                       HY_GLOBAL probe_lane *out)
{
    HY_SHARED int32_t board[64];
    HY_SUBGROUP(sg);
    const int i = hy_global_id();
    const double wide = 1e-9 * i + 1;
    probe_lane seen;

    seen.lane = hy_lane();
    seen.from_third = hy_shuffle_int(sg, i, 3 % HY_LANES);
    seen.from_partner = hy_shuffle_xor_int(sg, i, 5 % HY_LANES);
    seen.int_sum = hy_subgroup_sum_int(sg, i);
    seen.any_seventh = hy_any(sg, i == 7);
    seen.ballot = hy_ballot(sg, i % 3 == 0);
    seen.shuffled = hy_shuffle(sg, in[i], (hy_lane() + 1) % HY_LANES);
    seen.crossed = hy_shuffle_xor(sg, in[i], HY_LANES / 2);
    seen.sum = hy_subgroup_sum(sg, in[i]);
    seen.wide_shuffled = hy_shuffle_double(sg, wide, HY_LANES - 1);
    seen.wide_crossed = hy_shuffle_xor_double(sg, wide, 1 % HY_LANES);
    seen.wide_sum = hy_subgroup_sum_double(sg, wide);
    board[hy_local_id()] = i;
    hy_subgroup_barrier(sg);
    seen.neighbour = board[hy_local_id() ^ (1 % HY_LANES)];
    out[i] = seen;
}

/* One lane acts on a sum that is taken under a condition, or in a loop. */
HY_KERNEL void probe_conditional_sums(int rounds, HY_GLOBAL int32_t *totals)
{
    HY_SUBGROUP(sg);

    for (int round = 0; round < rounds; round++) {
        const int32_t sum = hy_subgroup_sum_int(sg, hy_global_id());

        if (hy_lane() == 0)
            hy_atomic_add_int(&totals[0], sum);
    }
    if (rounds % 2 == 1) {
        const int32_t sum = hy_subgroup_sum_int(sg, hy_global_id());

        if (hy_lane() == 0)
            hy_atomic_add_int(&totals[1], sum);
        hy_subgroup_barrier(sg); /* See dialect.h. */
    }
}
