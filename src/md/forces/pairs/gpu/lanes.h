/* With the define ONE_LANE, a subgroup is a single work-item, as on the host.
 *
 * That is for OpenCL on CPUs, where every exchange between lanes costs two barriers, and where PoCL
 * takes minutes to compile, or mistranslates, the search's barriers in nested loops.
 *
 * Include this before any other header, so that their functions see one lane too.
 */
#ifndef HY_MD_GPU_LANES_H
#define HY_MD_GPU_LANES_H

#if ONE_LANE
#undef HY_LANES
#undef hy_subgroup_barrier
#define HY_LANES 1
#define hy_lane() 0
#define hy_subgroup_barrier(sg)
#define hy_ballot(sg, predicate) ((uint32_t)(predicate))
#define hy_shuffle(sg, value, lane) (value)
#define hy_shuffle_int(sg, value, lane) (value)
#define hy_subgroup_sum_double(sg, value) (value)
#endif

/* This subgroup's cluster, which may be past the last. The grid is [groups][rows][bands]. */
HY_INLINE int hy_own_cluster(void)
{
    const int band = hy_group_id_y() * hy_group_count_z() + hy_group_id_z();

    return (int)((uint32_t)(band * hy_global_size() + hy_global_id()) / HY_LANES);
}

#endif
