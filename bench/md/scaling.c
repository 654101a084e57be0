/* Tiles a run input in memory, and prints time and device memory per atom for each size, and then
 * the time of each kernel when it runs alone.
 *
 *   halyard-md-scaling TPR DEVICE SECONDS NXxNYxNZ[-mixed]...
 *
 * In a mixed system each molecule's copies trade tiles, as after long diffusion. The physics is the
 * same, but neighbours in the input are no longer near in space.
 *
 * Each size runs for the same time, of which the second half is timed, since a GPU's clock falls
 * under a lasting load. The input must have a rectangular box, whole molecules, and no groups or
 * position restraints.
 */
#include "base/alloc.h"
#include "base/clock.h"
#include "run/checkpoint/state.h"

#include <stdio.h>
#include <string.h>

enum { BATCH = 100 };

typedef struct {
    int tiles[3];
    bool mixed;
} tiling;

/* `molecule` is the index of the atom's molecule's first atom. */
static void place_atom(const hy_system *unit, tiling size, int copy, int molecule, int atom,
                       float *x)
{
    const uint32_t scattered = (uint32_t)molecule * 2654435761U >> 8;
    int place = copy + (size.mixed ? (int)scattered : 0);

    for (int d = 0; d < 3; d++) {
        x[d] = (float)(unit->start.x[atom][d] + place % size.tiles[d] * unit->start.box[d][d]);
        place /= size.tiles[d];
    }
}

static void place_copy(const hy_system *unit, tiling size, int copy, hy_system *tiled)
{
    const hy_topology *top = &unit->topology;
    const int first = copy * top->atom_count;

    for (int b = 0; b < top->block_count; b++) {
        hy_molecule_block block = top->blocks[b];
        const int atoms = top->molecule_types[block.type].atom_count;

        for (int i = 0; i < block.molecule_count * atoms; i++) {
            const int atom = block.first_atom + i;

            place_atom(unit, size, copy, atom - i % atoms, atom, tiled->start.x[first + atom]);
        }
        block.first_atom += first;
        tiled->topology.blocks[copy * top->block_count + b] = block;
    }
    memcpy(tiled->start.v + first, unit->start.v, top->atom_count * sizeof *unit->start.v);
}

/* `tiled` starts as a copy of `unit`. The caller frees its blocks, x and v, whatever happens. */
static hy_status tile_input(const hy_system *unit, tiling size, hy_system *tiled, hy_error *err)
{
    const int *tiles = size.tiles;
    const int copies = tiles[0] * tiles[1] * tiles[2];

    tiled->start.x = tiled->start.v = NULL;
    tiled->topology.atom_count *= copies;
    tiled->topology.block_count *= copies;
    HY_TRY(HY_NEW(&tiled->topology.blocks, tiled->topology.block_count, err));
    HY_TRY(HY_NEW(&tiled->start.x, tiled->topology.atom_count, err));
    HY_TRY(HY_NEW(&tiled->start.v, tiled->topology.atom_count, err));
    for (int copy = 0; copy < copies; copy++)
        place_copy(unit, size, copy, tiled);
    for (int d = 0; d < 3; d++) {
        tiled->start.box[d][d] *= tiles[d];
        tiled->hamiltonian.ewald.grid[d] *= tiles[d];
    }
    tiled->protocol.thermostat.groups->degrees_of_freedom *= copies;
    return HY_OK;
}

static hy_status keep_last(void *last, const hy_md_energies *energies, hy_error *err)
{
    (void)err;
    *(hy_md_energies *)last = *energies;
    return HY_OK;
}

static hy_status print_kernels(hy_device *dev, hy_md *md, int atoms, hy_error *err)
{
    enum { MAX_KERNELS = 64 };
    hy_profile_entry entries[MAX_KERNELS];

    hy_profile_enable(dev, true);
    HY_TRY(hy_md_advance(md, BATCH, 0, NULL, NULL, err));

    const int count = hy_profile_read(dev, entries, MAX_KERNELS);

    for (int i = 0; i < count; i++)
        printf("| %s | %.3f | | |\n", entries[i].name, 1e9 * entries[i].seconds / BATCH / atoms);
    return HY_OK;
}

static hy_status run_for(hy_md *md, double seconds, double *per_step, hy_error *err)
{
    const double start = hy_seconds();
    int steps = 0;

    do {
        HY_TRY(hy_md_advance(md, BATCH, 0, NULL, NULL, err));
        steps += BATCH;
    } while (hy_seconds() - start < seconds);
    *per_step = (hy_seconds() - start) / steps;
    return HY_OK;
}

/* The potential per atom at the first step is the same for every size, which checks the run. */
static hy_status time_steps(hy_device *dev, hy_md *md, int atoms, double seconds, hy_error *err)
{
    hy_md_energies first = {0};
    double per_step = 0;

    HY_TRY(hy_md_advance(md, 1, HY_MD_WANT_ENERGIES, keep_last, &first, err));
    HY_TRY(hy_md_advance(md, BATCH - 1, 0, NULL, NULL, err));
    HY_TRY(run_for(md, seconds / 2, &per_step, err));
    HY_TRY(run_for(md, seconds / 2, &per_step, err));
    printf("| %d | %.3f | %.0f | %.5f |\n", atoms, 1e9 * per_step / atoms,
           (double)hy_device_bytes_in_use(dev) / atoms, first.potential / atoms);
    fflush(stdout);
    return print_kernels(dev, md, atoms, err);
}

static hy_status parse_size(const char *text, double atoms, tiling *size, hy_error *err)
{
    for (int d = 0; d < 3; d++) {
        char *end = NULL;
        const long tiles = strtol(text, &end, 10);

        atoms *= (double)tiles;
        size->mixed = strcmp(end, "-mixed") == 0;
        if ((d < 2 ? *end != 'x' : *end && !size->mixed) || atoms < 1 || atoms > HY_MD_MAX_ATOMS)
            return hy_fail(err, HY_INVALID,
                           "a size is like 4x4x3 or 4x4x3-mixed, and has at most %d atoms",
                           HY_MD_MAX_ATOMS);
        size->tiles[d] = (int)tiles;
        text = end + 1;
    }
    return HY_OK;
}

static hy_status measure(const char *device, const hy_system *unit, const char *name,
                         double seconds, hy_error *err)
{
    hy_temperature_group bath = unit->protocol.thermostat.groups[0];
    hy_system tiled = *unit;
    hy_device *dev = NULL;
    hy_md *md = NULL;
    tiling size = {0};

    HY_TRY(parse_size(name, unit->topology.atom_count, &size, err));
    tiled.protocol.thermostat.groups = &bath;

    hy_status status = tile_input(unit, size, &tiled, err);

    if (status == HY_OK)
        status = hy_device_open(device, 0, &dev, err);
    if (status == HY_OK)
        status = hy_md_create(dev, &tiled, &md, err);
    if (status == HY_OK)
        status = time_steps(dev, md, tiled.topology.atom_count, seconds, err);
    hy_md_destroy(md);
    hy_device_close(dev);
    free(tiled.topology.blocks);
    free(tiled.start.x);
    free(tiled.start.v);
    return status;
}

static hy_status check_unit(const hy_system *unit, hy_error *err)
{
    bool simple = unit->protocol.thermostat.group_count == 1 && unit->start.box[1][0] == 0 &&
                  unit->start.box[2][0] == 0 && unit->start.box[2][1] == 0;

    for (int kind = 0; kind < HY_GROUP_KINDS; kind++)
        simple &= !unit->topology.groups[kind].of_atom;
    for (int b = 0; b < unit->topology.block_count; b++)
        simple &= !unit->topology.blocks[b].restraint_x;
    return simple ? HY_OK : hy_fail(err, HY_UNSUPPORTED, "this input cannot be tiled");
}

int main(int argc, char **argv)
{
    hy_error err = {HY_OK, ""};
    hy_system *unit = NULL;

    if (argc < 5) {
        fputs("usage: halyard-md-scaling TPR DEVICE SECONDS NXxNYxNZ[-mixed]...\n", stderr);
        return 1;
    }
    hy_status status = hy_read_run_input(argv[1], NULL, &unit, &err);

    if (status == HY_OK)
        status = check_unit(unit, &err);
    puts("| Atoms | ns a step and atom | Bytes an atom | Potential an atom |\n|---|---|---|---|");
    for (int i = 4; i < argc && status == HY_OK; i++)
        status = measure(argv[2], unit, argv[i], strtod(argv[3], NULL), &err);
    if (status != HY_OK)
        fprintf(stderr, "%s\n", err.message);
    hy_system_free(unit);
    return status != HY_OK;
}
