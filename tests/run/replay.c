/* Finds what a module has not registered. For test_continuation.py, which has an input for every
 * method.
 *
 *   replay DEVICE TPR...
 *
 * State that is not registered leaves a trace of steps that were undone. Atoms that are not
 * registered are taken for others when like molecules are sorted, which only large systems do
 * unasked. Prints "differs TPR" for each input whose run changes in either way, and "unused MODULE"
 * for each module that no input has.
 */
#include "base/alloc.h"
#include "md/engine/simulation.h"
#include "run/checkpoint/state.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { UNDONE_STEPS = HY_LONGEST_BLOCK, STEPS = 60 };

typedef enum { PLAIN, AFTER_UNDOING, SORTED, VARIANTS } variant;

typedef struct {
    uint64_t hash;    /* Of all that the run gave. */
    double potential; /* At the last step that had it. */
    float (*x)[3];    /* [2][atoms] the last positions, and then velocities */
} outcome;

static void mix(uint64_t *hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *hash = (*hash ^ ((const unsigned char *)data)[i]) * 0x100000001b3U; /* FNV-1a */
}

static hy_status mix_energies(void *context, const hy_md_energies *energies, hy_error *err)
{
    outcome *out = context;

    (void)err;
    out->potential = energies->potential;
    mix(&out->hash, &out->potential, sizeof out->potential);
    return HY_OK;
}

static hy_status mix_row(void *hash, int series, int64_t step, const double *values, int count,
                         hy_error *err)
{
    (void)series, (void)step, (void)err;
    mix(hash, values, count * sizeof *values);
    return HY_OK;
}

static hy_status mix_state(hy_md *md, outcome *out, hy_error *err)
{
    const size_t atoms = (size_t)md->system->topology.atom_count;

    HY_TRY(HY_NEW(&out->x, 2 * atoms, err));

    hy_md_state state = {.x = out->x, .v = out->x + atoms};

    HY_TRY(hy_md_save(md, &state, err));
    mix(&out->hash, out->x, 2 * atoms * sizeof *out->x);
    for (int i = 0; i < state.method_count; i++)
        mix(&out->hash, state.methods[i].values, hy_array_bytes(&state.methods[i]));
    return HY_OK;
}

/* What the engine does for a large system. */
static hy_status allow_sorting(hy_md *md, hy_error *err)
{
    if (!hy_modules_follow_ids(&md->modules))
        return HY_OK;
    return hy_order_init(&md->order, &md->system->topology, &md->atoms, &md->registry, err);
}

/* Another order rounds sums differently. An atom taken for another is off by a thermal speed. */
static bool agree(const outcome *a, const outcome *b, int atoms)
{
    bool near = fabs(a->potential - b->potential) < 0.01 + 1e-4 * fabs(a->potential);

    for (int i = atoms; i < 2 * atoms; i++)
        for (int d = 0; d < 3; d++)
            near &= fabsf(a->x[i][d] - b->x[i][d]) < 0.01F;
    return near;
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

static hy_status run(hy_device *dev, const hy_system *system, variant how, outcome *out,
                     hy_error *err)
{
    hy_md *md = NULL;
    hy_status status = hy_md_create(dev, system, &md, err);

    if (status == HY_OK)
        status = hy_md_watch_series(md, mix_row, &out->hash, err);
    if (status == HY_OK && how == SORTED)
        status = allow_sorting(md, err);
    if (status == HY_OK && how == AFTER_UNDOING)
        status = take_steps_and_undo(md, err);
    if (status == HY_OK)
        status = hy_md_advance(md, STEPS, 0, mix_energies, out, err);
    if (status == HY_OK)
        status = mix_state(md, out, err);
    hy_md_destroy(md);
    return status;
}

static hy_status compare(hy_device *dev, const char *path, bool *used, hy_error *err)
{
    outcome out[VARIANTS] = {0};
    hy_system *system = NULL;
    hy_status status = hy_read_input_in_place(path, (hy_input_files){0}, &system, err);

    for (variant how = 0; how < VARIANTS && status == HY_OK; how++)
        status = run(dev, system, how, &out[how], err);
    for (int m = 0; status == HY_OK && hy_module_at(m); m++)
        used[m] |= hy_module_at(m)->is_used(system);
    if (status != HY_OK)
        hy_error_prefix(err, "%s", path);
    else if (out[PLAIN].hash != out[AFTER_UNDOING].hash)
        printf("differs %s after undoing steps\n", path);
    else if (!agree(&out[PLAIN], &out[SORTED], system->topology.atom_count))
        printf("differs %s when sorted\n", path);
    for (variant how = 0; how < VARIANTS; how++)
        free(out[how].x);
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
