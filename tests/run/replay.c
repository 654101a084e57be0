/* Steps that were undone must leave no trace. They do if a module has state that it has not
 * registered. For test_continuation.py, which has an input for every method.
 *
 *   replay DEVICE TPR...
 *
 * Prints "unused MODULE" for each module that no input has, and "differs TPR" for each input whose
 * run changes when other steps were taken and undone before it.
 */
#include "base/alloc.h"
#include "md/engine/simulation.h"
#include "run/checkpoint/state.h"

#include <stdio.h>
#include <string.h>

enum { UNDONE_STEPS = HY_LONGEST_BLOCK, STEPS = 60 };

static void mix(uint64_t *hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *hash = (*hash ^ ((const unsigned char *)data)[i]) * 0x100000001b3U; /* FNV-1a */
}

static hy_status mix_energies(void *hash, const hy_md_energies *energies, hy_error *err)
{
    (void)err;
    mix(hash, &energies->potential, sizeof energies->potential);
    return HY_OK;
}

static hy_status mix_row(void *hash, int series, int64_t step, const double *values, int count,
                         hy_error *err)
{
    (void)series, (void)step, (void)err;
    mix(hash, values, count * sizeof *values);
    return HY_OK;
}

static hy_status mix_state(hy_md *md, uint64_t *hash, hy_error *err)
{
    const size_t atoms = (size_t)md->system->topology.atom_count;
    hy_md_state state = {0};

    HY_TRY(HY_NEW(&state.x, 2 * atoms, err));
    state.v = state.x + atoms;

    const hy_status status = hy_md_save(md, &state, err);

    mix(hash, state.x, 2 * atoms * sizeof *state.x);
    for (int i = 0; i < state.method_count; i++)
        mix(hash, state.methods[i].values, hy_array_bytes(&state.methods[i]));
    free(state.x);
    return status;
}

/* What the engine does with a batch in which a pair list overflowed. */
static hy_status take_steps_and_undo(hy_md *md, hy_error *err)
{
    hy_step_block block = {.md = md};
    bool overflowed = false;

    hy_snapshot_take(md);
    hy_begin_batch(md);
    while (block.steps < UNDONE_STEPS)
        block.flags[block.steps++] = hy_step_flags(md, md->step++, 0);
    hy_queue_block(&block);
    HY_TRY(hy_end_batch(md, 0, &overflowed, err));
    hy_snapshot_return(md);
    return HY_OK;
}

static hy_status run(hy_device *dev, const hy_system *system, bool undo, uint64_t *hash,
                     hy_error *err)
{
    hy_md *md = NULL;
    hy_status status = hy_md_create(dev, system, &md, err);

    if (status == HY_OK)
        status = hy_md_watch_series(md, mix_row, hash, err);
    if (status == HY_OK && undo)
        status = take_steps_and_undo(md, err);
    if (status == HY_OK)
        status = hy_md_advance(md, STEPS, 0, mix_energies, hash, err);
    if (status == HY_OK)
        status = mix_state(md, hash, err);
    hy_md_destroy(md);
    return status;
}

static hy_status compare(hy_device *dev, const char *path, bool *used, hy_error *err)
{
    uint64_t hash[2] = {0};
    hy_system *system = NULL;
    hy_status status = hy_read_input_in_place(path, &system, err);

    for (int undo = 0; undo < 2 && status == HY_OK; undo++)
        status = run(dev, system, undo, &hash[undo], err);
    for (int m = 0; status == HY_OK && hy_module_at(m); m++)
        used[m] |= hy_module_at(m)->is_used(system);
    if (status != HY_OK)
        hy_error_prefix(err, "%s", path);
    else if (hash[0] != hash[1])
        printf("differs %s\n", path);
    hy_system_free(system);
    return status;
}

int main(int argc, char **argv)
{
    bool used[HY_MAX_MODULES] = {false};
    hy_error err = {HY_OK, "usage: replay DEVICE TPR..."};
    hy_device *dev = NULL;
    hy_status status = argc > 2 ? hy_device_open(argv[1], 1, &dev, &err) : HY_INVALID;

    for (int i = 2; i < argc && status == HY_OK; i++)
        status = compare(dev, argv[i], used, &err);
    for (int m = 0; status == HY_OK && hy_module_at(m); m++)
        if (!used[m])
            printf("unused %s\n", hy_module_at(m)->name);
    if (status != HY_OK)
        fprintf(stderr, "%s\n", err.message);
    hy_device_close(dev);
    return status != HY_OK;
}
