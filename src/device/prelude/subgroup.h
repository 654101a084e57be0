/* Subgroup operations built from a target's hy_shuffle_int, hy_shuffle_xor_int and hy_ballot. */

HY_INLINE float hy_shuffle(hy_subgroup sg, float value, int lane)
{
    return hy_bits_float(hy_shuffle_int(sg, hy_float_bits(value), lane));
}

HY_INLINE float hy_shuffle_xor(hy_subgroup sg, float value, int mask)
{
    return hy_bits_float(hy_shuffle_xor_int(sg, hy_float_bits(value), mask));
}

HY_INLINE bool hy_any(hy_subgroup sg, bool predicate)
{
    return hy_ballot(sg, predicate) != 0;
}

/* Both ways add in the same order, halving the distance between partners, and so agree bit for
 * bit. Through local memory one exchange does, which saves eight barriers. */
#if HY_NATIVE_SUBGROUPS
#define HY_DEFINE_SUM(name, type, shuffle_xor)                                                     \
    HY_INLINE type name(hy_subgroup sg, type value)                                                \
    {                                                                                              \
        HY_UNROLL                                                                                  \
        for (int mask = HY_LANES / 2; mask > 0; mask /= 2)                                         \
            value += shuffle_xor(sg, value, mask);                                                 \
        return value;                                                                              \
    }
#else
#define HY_SUM_4(v, i) (((v)[i] + (v)[(i) + 16]) + ((v)[(i) + 8] + (v)[(i) + 24]))
#define HY_SUM_8(v, i) (HY_SUM_4(v, i) + HY_SUM_4(v, (i) + 4))
#define HY_DEFINE_SUM(name, type, shuffle_xor)                                                     \
    HY_INLINE type name(hy_subgroup sg, type value)                                                \
    {                                                                                              \
        HY_LOCAL type *v = (HY_LOCAL type *)hy_subgroup_slots(sg);                                 \
        v[hy_lane()] = value;                                                                      \
        hy_slots_barrier();                                                                        \
        value = (HY_SUM_8(v, 0) + HY_SUM_8(v, 2)) + (HY_SUM_8(v, 1) + HY_SUM_8(v, 3));             \
        hy_slots_barrier();                                                                        \
        return value;                                                                              \
    }
#endif

HY_DEFINE_SUM(hy_subgroup_sum, float, hy_shuffle_xor)
HY_DEFINE_SUM(hy_subgroup_sum_int, int32_t, hy_shuffle_xor_int)

#if HY_HAS_DOUBLE
typedef union {
    double whole;
    int32_t part[2];
} hy_double_parts;

HY_INLINE double hy_shuffle_double(hy_subgroup sg, double value, int lane)
{
    hy_double_parts v = {value};
    v.part[0] = hy_shuffle_int(sg, v.part[0], lane);
    v.part[1] = hy_shuffle_int(sg, v.part[1], lane);
    return v.whole;
}

HY_INLINE double hy_shuffle_xor_double(hy_subgroup sg, double value, int mask)
{
    hy_double_parts v = {value};
    v.part[0] = hy_shuffle_xor_int(sg, v.part[0], mask);
    v.part[1] = hy_shuffle_xor_int(sg, v.part[1], mask);
    return v.whole;
}

HY_DEFINE_SUM(hy_subgroup_sum_double, double, hy_shuffle_xor_double)
#endif
