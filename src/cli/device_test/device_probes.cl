/* Kernels that try what all others take for granted. */
#include "cli/device_test/device_probes.h"

#define STORE(name, on_device, exactly, ulps) values[i + n * function++] = (on_device);

/* Layout: values is [function][n]. */
HY_KERNEL void hy_probe_functions(int n, HY_GLOBAL const float *arguments, HY_GLOBAL float *values)
{
    HY_FOR_EACH(i, n) {
        const float x = arguments[i];
        int function = 0;

        HY_FOR_EACH_PROBED_FUNCTION(STORE)
    }
}

/* Launch: groups of whole subgroups, with `words` of local memory. */
HY_KERNEL void hy_probe_groups(int words, HY_GLOBAL hy_probe_faults *faults HY_DYNAMIC_SHARED_PARAM)
{
    HY_SUBGROUP(sg);
    HY_DYNAMIC_SHARED(int32_t, board);
    const int id = hy_global_id();
    const int first = id - id % HY_LANES;
    const int from_last = hy_shuffle_int(sg, id, HY_LANES - 1);
    const int from_partner = hy_shuffle_xor_int(sg, id, HY_LANES / 2);
    const uint32_t even = hy_ballot(sg, (id - first) % 2 == 0);
    const int sum = hy_subgroup_sum_int(sg, id);
    bool misread = false;

    for (int i = hy_local_id(); i < words; i += hy_local_size())
        board[i] = hy_group_id() * words + i;
    hy_barrier();
    for (int i = hy_local_id(); i < words; i += hy_local_size())
        misread = misread || board[words - 1 - i] != (hy_group_id() + 1) * words - 1 - i;

    hy_atomic_add_int(&faults->lanes, hy_lane() != id - first);
    hy_atomic_add_int(&faults->shuffles,
                      from_last != first + HY_LANES - 1 || from_partner != (id ^ (HY_LANES / 2)));
    hy_atomic_add_int(&faults->ballots, even != (HY_LANES > 1 ? 0x55555555U : 1U));
    hy_atomic_add_int(&faults->sums, sum != HY_LANES * first + HY_LANES * (HY_LANES - 1) / 2);
    hy_atomic_add_int(&faults->local_memory, misread);
    hy_atomic_add_int(&faults->items, 1);
}
