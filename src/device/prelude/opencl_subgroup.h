/* Shuffles and votes on OpenCL: inline PTX, the Khronos extensions, or local memory. */

#if HY_NATIVE_SUBGROUPS
typedef int hy_subgroup;
#define HY_SUBGROUP(sg) const hy_subgroup sg = 0
#endif

#if HY_NVIDIA_ARCH

HY_INLINE int32_t hy_shuffle_int(hy_subgroup sg, int32_t value, int lane)
{
    int32_t got;
    asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(got) : "r"(value), "r"(lane));
    return got;
}

HY_INLINE int32_t hy_shuffle_xor_int(hy_subgroup sg, int32_t value, int mask)
{
    int32_t got;
    asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=r"(got) : "r"(value), "r"(mask));
    return got;
}

HY_INLINE uint32_t hy_ballot(hy_subgroup sg, bool predicate)
{
    uint32_t votes;
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                 : "=r"(votes)
                 : "r"((int)predicate));
    return votes;
}

#define hy_subgroup_barrier(sg) asm volatile("bar.warp.sync -1;" ::: "memory")

#elif HY_NATIVE_SUBGROUPS

#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define hy_lane() ((int)get_sub_group_local_id())
#define hy_shuffle_int(sg, value, lane) sub_group_shuffle((int32_t)(value), (uint)(lane) % HY_LANES)
#define hy_shuffle_xor_int(sg, value, mask) sub_group_shuffle_xor((int32_t)(value), (uint)(mask))
#define hy_ballot(sg, predicate) (sub_group_ballot((bool)(predicate)).x)
#define hy_subgroup_barrier(sg) sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#else

/* A slot for each work-item. Every exchange ends with a barrier, which frees the slots again. */
typedef __local uint64_t *hy_subgroup;
#define HY_SUBGROUP(sg)                                                                            \
    __local uint64_t sg##_slots[HY_MAX_GROUP_SIZE];                                                \
    const hy_subgroup sg = sg##_slots
#define hy_subgroup_barrier(sg) hy_barrier()
#define hy_slots_barrier() barrier(CLK_LOCAL_MEM_FENCE)

HY_INLINE uint32_t hy_index_in_group(void)
{
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
           get_local_id(0);
}

HY_INLINE int hy_lane(void)
{
    return hy_index_in_group() % HY_LANES;
}

HY_INLINE __local uint64_t *hy_subgroup_slots(hy_subgroup sg)
{
    return sg + hy_index_in_group() / HY_LANES * HY_LANES;
}

HY_INLINE int32_t hy_shuffle_int(hy_subgroup sg, int32_t value, int lane)
{
    __local int32_t *slots = (__local int32_t *)hy_subgroup_slots(sg);

    slots[hy_lane()] = value;
    hy_slots_barrier();
    value = slots[lane & (HY_LANES - 1)];
    hy_slots_barrier();
    return value;
}

HY_INLINE int32_t hy_shuffle_xor_int(hy_subgroup sg, int32_t value, int mask)
{
    return hy_shuffle_int(sg, value, hy_lane() ^ mask);
}

HY_INLINE uint32_t hy_ballot(hy_subgroup sg, bool predicate)
{
    __local uint32_t *slots = (__local uint32_t *)hy_subgroup_slots(sg);

    slots[hy_lane()] = (uint32_t)predicate << hy_lane();
    hy_slots_barrier();
    const uint16 v16 = vload16(0, slots) | vload16(1, slots);
    const uint4 v4 = v16.lo.lo | v16.lo.hi | v16.hi.lo | v16.hi.hi;
    const uint32_t votes = v4.x | v4.y | v4.z | v4.w;
    hy_slots_barrier();
    return votes;
}

#endif
