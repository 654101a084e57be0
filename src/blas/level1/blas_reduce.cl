/* Reductions of one or two vectors; the define OP is one of reduce_op.h. Each defines a `state`,
 * and how to start one, add an element to it, merge two, and write the result. The order of the
 * sums is fixed by the launch, so results repeat.
 *
 * Launch: groups of GROUP, each taking `chunk` elements, a multiple of TILE. A single group writes
 * the result. Several write one state each to `partials`, and a second launch of one group, with n
 * = 0, merges those `partial_count` states.
 */
#include "blas/level1/reduce_op.h"
#include "blas/packet.h"

HY_INLINE hy_real magnitude(hy_number x)
{
    return HY_IS_COMPLEX ? fabs(num_re(x)) + fabs(num_im(x)) : fabs(num_re(x));
}

HY_INLINE void store_real_part(HY_GLOBAL hy_element *to, hy_real value)
{
#if HY_IS_COMPLEX
    *(HY_GLOBAL hy_real *)to = value;
#else
    num_store(to, value);
#endif
}

#if OP == HY_REDUCE_DOT || OP == HY_REDUCE_SUM
typedef hy_number state;

HY_INLINE state start(void)
{
    return num_zero();
}

HY_INLINE state add(state s, hy_number x, hy_number y, int64_t index, int options)
{
    if (OP == HY_REDUCE_DOT)
        return num_mad(num_conj_if(options & HY_REDUCE_CONJUGATE, x), y, s);
    return num_add(s, options & HY_REDUCE_ABSOLUTE ? num_make(magnitude(x), 0) : x);
}

HY_INLINE state merge(state a, state b)
{
    return num_add(a, b);
}

HY_INLINE void finish(state s, HY_GLOBAL hy_element *result, int64_t offset, int options)
{
    if (options & HY_REDUCE_ABSOLUTE)
        store_real_part(result + offset, num_re(s));
    else
        num_store(result + offset, s);
}

#elif OP == HY_REDUCE_NRM2
/* Blue's method: squares that could overflow or underflow are summed apart, scaled by a power of 2.
 */
#if HY_IS_DOUBLE
#define SMALL 0x1p-511
#define LARGE 0x1p486
#define SCALE 0x1p563
#else
#define SMALL 0x1p-63f
#define LARGE 0x1p40f
#define SCALE 0x1p90f
#endif

typedef struct {
    hy_real small, medium, large;
} state;

HY_INLINE state start(void)
{
    const state s = {0, 0, 0};

    return s;
}

HY_INLINE state add_square(state s, hy_real x)
{
    const hy_real size = fabs(x);
    const hy_real small = size < SMALL ? size * SCALE : 0;
    const hy_real large = size > LARGE ? size * (1 / SCALE) : 0;
    const hy_real medium = size < SMALL || size > LARGE ? 0 : size; /* A NaN goes here. */

    s.small += small * small;
    s.medium += medium * medium;
    s.large += large * large;
    return s;
}

HY_INLINE state add(state s, hy_number x, hy_number y, int64_t index, int options)
{
    s = add_square(s, num_re(x));
    return HY_IS_COMPLEX ? add_square(s, num_im(x)) : s;
}

HY_INLINE state merge(state a, state b)
{
    const state s = {a.small + b.small, a.medium + b.medium, a.large + b.large};

    return s;
}

HY_INLINE void finish(state s, HY_GLOBAL hy_element *result, int64_t offset, int options)
{
    const hy_real rest = hypot(sqrt(s.medium), sqrt(s.small) * (1 / SCALE));

    store_real_part(result + offset, isnan(rest) ? rest : hypot(sqrt(s.large) * SCALE, rest));
}

#else
typedef struct {
    int64_t index;
    hy_real rank;
} state;

#define NOWHERE 0x7fffffffffffffff

HY_INLINE state start(void)
{
    const state s = {NOWHERE, -INFINITY};

    return s;
}

HY_INLINE state merge(state a, state b)
{
    return b.rank > a.rank || (b.rank == a.rank && b.index < a.index) ? b : a;
}

/* As in a scan that keeps the first element until a later one beats it, a NaN wins only in front.
 */
HY_INLINE state add(state s, hy_number x, hy_number y, int64_t index, int options)
{
    const hy_real value = HY_IS_COMPLEX || options & HY_REDUCE_ABSOLUTE ? magnitude(x) : num_re(x);
    state candidate = {index, options & HY_REDUCE_LEAST ? -value : value};

    if (index == 0 && isnan(value))
        candidate.rank = INFINITY;
    return merge(s, candidate);
}

HY_INLINE void finish(state s, HY_GLOBAL hy_element *result, int64_t offset, int options)
{
    const int64_t index = s.index == NOWHERE ? 0 : s.index;

    if (options & HY_REDUCE_INDEX32)
        ((HY_GLOBAL uint32_t *)result)[offset] = (uint32_t)index;
    else
        ((HY_GLOBAL int64_t *)result)[offset] = index;
}
#endif

/* One state for each element of a packet keeps the sums independent. */
HY_INLINE void add_tile(state *s, tile t, packet x, packet y, int options)
{
    HY_UNROLL
    for (int k = 0; k < PACKET; k++)
        if (tile_has(t, k))
            s[k] = add(s[k], num_from_element(x.element[k]), num_from_element(y.element[k]),
                       tile_index(t, k), options);
}

/* Whole tiles that a work-item loads before it uses the first. */
#define DEPTH (HY_ON_GPU ? 4 : 1)

HY_KERNEL HY_GROUP_SIZE(GROUP, 1,
                        1) void hy_blas_reduce(int64_t n, int64_t chunk, int aligned, int options,
                                               HY_GLOBAL const hy_element *x, int64_t x_offset,
                                               int64_t x_inc, HY_GLOBAL const hy_element *y,
                                               int64_t y_offset, int64_t y_inc,
                                               HY_GLOBAL state *partials, int partial_count,
                                               HY_GLOBAL hy_element *result, int64_t result_offset)
{
    HY_SHARED state shared[GROUP];
    const int id = hy_local_id();
    int64_t i = hy_group_id() * chunk;
    const int64_t end = i + chunk < n ? i + chunk : n;
    state s[PACKET];

    x += x_offset;
    y += y_offset;
    HY_UNROLL
    for (int k = 0; k < PACKET; k++)
        s[k] = start();
    HY_NO_UNROLL
    for (; aligned && i + DEPTH * TILE <= end; i += DEPTH * TILE) {
        packet xp[DEPTH], yp[DEPTH];

        HY_UNROLL
        for (int d = 0; d < DEPTH; d++) {
            xp[d] = load_packet(x, 1, make_tile(i + d * TILE, end, true));
            yp[d] =
                OP == HY_REDUCE_DOT ? load_packet(y, 1, make_tile(i + d * TILE, end, true)) : xp[d];
        }
        HY_UNROLL
        for (int d = 0; d < DEPTH; d++)
            add_tile(s, make_tile(i + d * TILE, end, true), xp[d], yp[d], options);
    }
    HY_NO_UNROLL
    for (; i < end; i += TILE) {
        const tile t = make_tile(i, end, false);
        const packet xp = load_packet(x, x_inc, t);

        add_tile(s, t, xp, OP == HY_REDUCE_DOT ? load_packet(y, y_inc, t) : xp, options);
    }
    for (int p = id; p < partial_count; p += GROUP)
        s[0] = merge(s[0], partials[p]);
    HY_UNROLL
    for (int k = 1; k < PACKET; k++)
        s[0] = merge(s[0], s[k]);

    shared[id] = s[0];
    for (int distance = GROUP / 2; distance > 0; distance /= 2) {
        hy_barrier();
        if (id < distance)
            shared[id] = merge(shared[id], shared[id + distance]);
    }
    /* Without it, Intel's compiler for CPUs gets the tail wrong unless it makes vectors of it. */
    if (!HY_NVIDIA_ARCH)
        hy_barrier();
    if (id == 0 && hy_group_count() == 1)
        finish(shared[0], result, result_offset, options);
    else if (id == 0)
        partials[hy_group_id()] = shared[0];
}
