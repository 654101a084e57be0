/* Sums over the whole system: energies and the virial.
 *
 * They are kept in fixed point, so that the order of additions does not matter. Each sum has a
 * coarse and a fine word, which together span 1e-7 to 1e21, in HY_SUM_COPIES copies, which keep
 * work-groups from queueing at one address. A word for the digits above those follows, and then a
 * count of the contributions that were no numbers below HY_SUM_LARGEST.
 * Layout: [sum][[copy][coarse, fine], huge, invalid].
 */
#ifndef HY_MD_SUMS_H
#define HY_MD_SUMS_H

#include "md/domain/energies.h"
#include "md/domain/vec3.h"

/* Sums below HY_MAX_TERMS are energies, in kJ/mol. */
enum {
    HY_SUM_VIRIAL = HY_MAX_TERMS,       /* [3][3], kJ/mol: -1/2 sum of r (x) f */
    HY_SUM_SQUARES = HY_SUM_VIRIAL + 9, /* Of forces, for a root mean square. */
    HY_SUM_CONSTRAINT_ERRORS,           /* The same of the constraints' errors. */
    HY_SUM_CONSTRAINT_SLOPE,            /* dH/dlambda of perturbed constraints, kJ/mol */
    HY_SUM_PULL_SLOPE,                  /* And of pull coordinates. */
    HY_SUM_WALL_SLOPE,                  /* And of walls. */
    HY_SUM_FIELD_SLOPE,                 /* And of an electric field. */
    HY_SUM_FURTHER_SLAB, /* The slab correction in the end state that is further from lambda. */
    HY_SUM_KINETIC,      /* [group][xx yy zz xy xz yz], kJ/mol */
    HY_SUM_MOMENTUM = HY_SUM_KINETIC + 6 * HY_MD_MAX_GROUPS, /* [group][3], u nm/ps */
    HY_SUMS = HY_SUM_MOMENTUM + 3 * HY_MD_MAX_GROUPS,
    HY_SUM_COPIES = 16,
    HY_SUM_HUGE_WORD = 2 * HY_SUM_COPIES,
    HY_SUM_INVALID_WORD,
    HY_SUM_WORDS
};

#define HY_SUM_COARSE_UNIT 65536.0
#define HY_SUM_FINE_UNIT (1.0 / 16777216.0)
#define HY_SUM_HUGE_UNIT 590295810358705651712.0 /* 2^69 */
#define HY_SUM_LARGEST 1e37

/* One work-item's addition. Reduce first: this is an atomic operation or two. */
HY_INLINE void hy_sum_add(HY_GLOBAL int64_t *sums, int sum, double value)
{
    HY_GLOBAL int64_t *words = sums + sum * HY_SUM_WORDS;

    if (!(fabs(value) < HY_SUM_HUGE_UNIT)) {
        const bool valid = fabs(value) < HY_SUM_LARGEST;
        const double huge = valid ? rint(value / HY_SUM_HUGE_UNIT) : 1;

        hy_atomic_add_long(words + (valid ? HY_SUM_HUGE_WORD : HY_SUM_INVALID_WORD), (int64_t)huge);
        value = valid ? value - huge * HY_SUM_HUGE_UNIT : 0;
    }
    words += 2 * (hy_group_id() % HY_SUM_COPIES);

    const double coarse = rint(value / HY_SUM_COARSE_UNIT);
    const double fine = rint((value - coarse * HY_SUM_COARSE_UNIT) / HY_SUM_FINE_UNIT);

    if (coarse != 0)
        hy_atomic_add_long(words, (int64_t)coarse);
    if (fine != 0)
        hy_atomic_add_long(words + 1, (int64_t)fine);
}

/* Adds every lane's value. */
HY_INLINE void hy_sum_add_lanes(hy_subgroup sg, HY_GLOBAL int64_t *sums, int sum, double value)
{
    value = hy_subgroup_sum_double(sg, value);
    if (hy_lane() == 0)
        hy_sum_add(sums, sum, value);
    hy_subgroup_barrier(sg); /* Without it, PoCL lets every lane add if the call is conditional. */
}

/* Returns a sum, which is infinite after an invalid contribution. */
HY_INLINE double hy_sum_value(HY_GLOBAL const int64_t *sums, int sum)
{
    HY_GLOBAL const int64_t *words = sums + sum * HY_SUM_WORDS;
    const double huge =
        words[HY_SUM_INVALID_WORD] != 0 ? INFINITY : (double)words[HY_SUM_HUGE_WORD];
    int64_t coarse = 0;
    int64_t fine = 0;

    HY_UNROLL
    for (int word = 0; word < HY_SUM_HUGE_WORD; word += 2) {
        coarse += words[word];
        fine += words[word + 1];
    }
    return (double)coarse * HY_SUM_COARSE_UNIT + (double)fine * HY_SUM_FINE_UNIT +
           huge * HY_SUM_HUGE_UNIT;
}

/* The same, and resets it. */
HY_INLINE double hy_sum_take(HY_GLOBAL int64_t *sums, int sum)
{
    const double value = hy_sum_value(sums, sum);

    HY_UNROLL
    for (int word = 0; word < HY_SUM_WORDS; word++)
        sums[sum * HY_SUM_WORDS + word] = 0;
    return value;
}

/* A work-item's running sum of outer products. A host thread adds up many, so it needs doubles. */
#if HY_ON_HOST
typedef double hy_partial;
#else
typedef float hy_partial;
#endif

typedef struct {
    hy_partial m[9];
} hy_tensor;

HY_INLINE void hy_tensor_add_outer(hy_tensor *t, hy_vec3 r, hy_vec3 f)
{
    t->m[0] += r.x * f.x;
    t->m[1] += r.x * f.y;
    t->m[2] += r.x * f.z;
    t->m[3] += r.y * f.x;
    t->m[4] += r.y * f.y;
    t->m[5] += r.y * f.z;
    t->m[6] += r.z * f.x;
    t->m[7] += r.z * f.y;
    t->m[8] += r.z * f.z;
}

/* Several sums over a subgroup cost little more than one, if each lane ends with one of them. That
 * keeps the code short too, and a small system's kernels wait mostly for their instructions. */

/* Lanes with the bit keep `high` and the others `low`, each adding that of its partner. */
HY_INLINE float hy_fold(hy_subgroup sg, float low, float high, int bit)
{
    const bool upper = (hy_lane() & bit) != 0;

    return (upper ? high : low) + hy_shuffle_xor(sg, upper ? low : high, bit);
}

/* With 32 lanes: each gets the sum of the value whose index is its own modulo eight. Spoils them.
 */
HY_INLINE float hy_sum_eight(hy_subgroup sg, float *value)
{
    HY_UNROLL
    for (int k = 0; k < 4; k++)
        value[k] = hy_fold(sg, value[k], value[k + 4], 4);
    value[0] = hy_fold(sg, value[0], value[2], 2);
    value[1] = hy_fold(sg, value[1], value[3], 2);
    value[0] = hy_fold(sg, value[0], value[1], 1);
    value[0] = hy_fold(sg, value[0], value[0], 8);
    return hy_fold(sg, value[0], value[0], 16);
}

/* With 32 lanes: each of the first nine gets the sum of the value with its index. */
HY_INLINE float hy_sum_nine(hy_subgroup sg, const hy_partial *value)
{
    float first[8];

    HY_UNROLL
    for (int i = 0; i < 8; i++)
        first[i] = (float)value[i];

    const hy_float2 sums =
        hy_make_float2(hy_sum_eight(sg, first), hy_subgroup_sum(sg, (float)value[8]));

    return hy_lane() < 8 ? sums.x : sums.y;
}

/* Adds every lane's sum of r (x) f to the virial. */
HY_INLINE void hy_virial_add_lanes(hy_subgroup sg, HY_GLOBAL int64_t *sums, const hy_tensor *r_f)
{
    const float total = HY_LANES > 1 ? hy_sum_nine(sg, r_f->m) : 0;

    HY_NO_UNROLL
    for (int i = hy_lane(); i < 9; i += HY_LANES)
        hy_sum_add(sums, HY_SUM_VIRIAL + i, -0.5 * (HY_LANES > 1 ? total : r_f->m[i]));
    hy_subgroup_barrier(sg);
}

#endif
