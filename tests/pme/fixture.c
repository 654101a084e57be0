#include "pme/fixture.h"

#include "narrow_rows.h"
#include "testing.h"

enum { CLUSTER = 8, ATOMS_IN_BIN = 2 };

charges random_charges(hy_pme_settings settings, hy_box box, int count, uint64_t seed)
{
    const double bond = 0.1;
    charges system = {settings, box, count, calloc(count, sizeof *system.x)};

    for (int i = 0; i < count; i++) {
        const hy_float4 partner = system.x[i - i % 2];
        hy_vec3 x = hy_xyz(partner);
        double charge = hy_test_uniform(&seed, -1, 1);

        x.x += (float)hy_test_uniform(&seed, 0, i % 2 ? bond : box.ax);
        x.y += (float)hy_test_uniform(&seed, 0, i % 2 ? bond : box.by);
        x.z += (float)hy_test_uniform(&seed, 0, i % 2 ? bond : box.cz);
        if (i % 2)
            charge = 0.1 * charge - partner.w;
        system.x[i] = hy_with_w(hy_wrap(box, x), i / 2 % 7 == 6 ? 0 : (float)charge);
        system.settings.net_charge += system.x[i].w;
        system.settings.largest_charge = fmax(system.settings.largest_charge, fabs(charge));
    }
    return system;
}

typedef struct {
    int cell, atom;
    float z;
} entry;

static int by_cell_and_z(const void *first, const void *second)
{
    const entry *a = first;
    const entry *b = second;

    return a->cell != b->cell ? a->cell - b->cell : (a->z > b->z) - (a->z < b->z);
}

void load_atoms(hy_atoms *atoms, hy_device *dev, const charges *system, double column_width)
{
    const hy_box box = system->box;
    hy_cells cells = {.columns_x = (int)fmax(rint(box.ax / column_width), 1),
                      .columns_y = (int)fmax(rint(box.by / column_width), 1),
                      .cluster = CLUSTER};
    const int columns = cells.columns_x * cells.columns_y;
    entry *entries = calloc(system->count, sizeof *entries);

    cells.bins = HY_MAX(system->count / columns / ATOMS_IN_BIN, 1);
    for (int i = 0; i < system->count; i++) {
        const hy_float4 x = system->x[i];
        const int column = hy_cell_of(x.x * box.inv_ax, cells.columns_x) * cells.columns_y +
                           hy_cell_of(x.y * box.inv_by, cells.columns_y);

        entries[i] =
            (entry){column * (cells.bins + 1) + hy_cell_of(x.z * box.inv_cz, cells.bins), i, x.z};
    }
    qsort(entries, system->count, sizeof *entries, by_cell_and_z);
    HY_EXPECT_OK(hy_atoms_init(atoms, dev, NULL, system->count, cells, 0x1p16f, &err));

    const int cell_count = columns * (cells.bins + 1);
    int32_t *start = calloc(cell_count, sizeof *start);
    int32_t *atom_of = malloc(atoms->layout.slots * sizeof *atom_of);
    memset(atom_of, -1, atoms->layout.slots * sizeof *atom_of);
    for (int cell = 0, next = 0, slot = 0; cell < cell_count; cell++) {
        if (cell % (cells.bins + 1) == 0)
            slot = HY_ROUND_UP(slot, CLUSTER);
        start[cell] = slot;
        while (next < system->count && entries[next].cell == cell)
            atom_of[slot++] = entries[next++].atom;
    }
    HY_EXPECT_OK(HY_UPLOAD(&atoms->cell_start, start, cell_count, &err));
    HY_EXPECT_OK(HY_UPLOAD(&atoms->atom_of, atom_of, atoms->layout.slots, &err));
    move_atoms(atoms, system);
    free(entries);
    free(start);
    free(atom_of);
}

static void *download(const hy_mem *mem)
{
    void *copy = malloc(hy_mem_bytes(mem));

    HY_EXPECT_OK(hy_mem_read(mem, 0, copy, hy_mem_bytes(mem), 1, &err));
    return copy;
}

void move_atoms(hy_atoms *atoms, const charges *system)
{
    const float far = HY_FILLER_POSITION;
    int32_t *atom_of = download(atoms->atom_of.mem);
    hy_float4 *sorted = download(atoms->sorted_x.mem);

    for (int slot = 0; slot < atoms->layout.slots; slot++)
        sorted[slot] =
            atom_of[slot] < 0 ? hy_make_float4(far, far, far, 0) : system->x[atom_of[slot]];
    HY_EXPECT_OK(HY_UPLOAD(&atoms->sorted_x, sorted, atoms->layout.slots, &err));
    HY_EXPECT_OK(hy_atoms_set_box(atoms, system->box, &err));
    free(atom_of);
    free(sorted);
}

outcome take_outcome(hy_atoms *atoms, hy_stream *stream)
{
    HY_EXPECT_OK(hy_stream_wait(stream, &err));
    int32_t *atom_of = download(atoms->atom_of.mem);
    int32_t *narrow = download(atoms->narrow_force.mem);
    int64_t *wide = download(atoms->wide_force.mem);
    int64_t *sums = download(atoms->sums.mem);
    outcome out = {.energy = hy_sum_take(sums, HY_TERM_COULOMB_RECIPROCAL),
                   .force = calloc(atoms->layout.atoms, sizeof *out.force)};

    convert_narrow(atoms, narrow, true);
    for (int i = 0; i < 9; i++)
        out.virial[i] = hy_sum_take(sums, HY_SUM_VIRIAL + i);
    for (int slot = 0; slot < atoms->layout.slots; slot++) {
        const int atom = atom_of[slot];

        if (atom >= 0) {
            const hy_vec3 f = hy_total_force(atoms->layout, narrow, wide, atom, slot);

            memcpy(out.force[atom], (double[]){f.x, f.y, f.z}, sizeof *out.force);
        }
    }
    HY_CLEAR_ASYNC(stream, &atoms->narrow_force, 0, HY_LENGTH(&atoms->narrow_force));
    HY_CLEAR_ASYNC(stream, &atoms->wide_force, 0, HY_LENGTH(&atoms->wide_force));
    HY_CLEAR_ASYNC(stream, &atoms->sums, 0, HY_LENGTH(&atoms->sums));
    free(atom_of);
    free(narrow);
    free(wide);
    free(sums);
    return out;
}
