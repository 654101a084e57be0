/* Fills WORDS of local memory with values of this group's own, and adds to `right` how many of them
 * other work-items read back. Plain OpenCL C, without the dialect. */
__kernel void prove_local_memory(__global uint *right)
{
    __local volatile uint words[WORDS] __attribute__((aligned(128)));
    const uint first = get_group_id(0) * WORDS;
    uint count = 0;

    for (uint i = get_local_id(0); i < WORDS; i += get_local_size(0))
        words[i] = first + i;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_local_id(0); i < WORDS; i += get_local_size(0))
        count += words[WORDS - 1 - i] == first + WORDS - 1 - i;
    atomic_add(right, count);
}
