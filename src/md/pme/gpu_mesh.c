#include "md/pme/gpu_mesh.h"

#include "base/alloc.h"
#include "md/pme/gpu_waves.h"

#include <math.h>
#include <stdio.h>

HY_SOURCE(pme_atoms);

enum { GROUP = 128 };

struct hy_gpu_mesh {
    hy_atoms *atoms;
    hy_gpu_waves waves;
    hy_kernel *spread, *gather;
    hy_grid spread_grid, gather_grid;
    float scale;           /* Units of `charges` in one e; a power of two. */
    hy_int_buffer charges; /* Zero between steps. */
    hy_float_buffer potential;
};

/* A point may hold the largest charge this many times over: sums wrap only if that many atoms of
 * one sign meet there, which is far more than fit. */
static float charge_scale(const hy_pme_settings *settings, int atoms, hy_box box)
{
    const double densest = 200; /* Atoms in 1 nm^3; water has 100. */
    const double spare_atoms = 16;
    const double points = (double)settings->grid[0] * settings->grid[1] * settings->grid[2];
    const double cell_atoms = fmax(densest * hy_box_volume(box), atoms) / points;
    const double room = fmin(spare_atoms + cell_atoms, atoms + 1);
    const double smallest_charge = 1e-20;
    int exponent;

    frexp(room * fmax(settings->largest_charge, smallest_charge), &exponent);
    return ldexpf(1, 31 - exponent);
}

hy_status hy_gpu_mesh_create(const hy_pme_plan *plan, hy_atoms *atoms, hy_gpu_mesh **out,
                             hy_error *err)
{
    hy_device *dev = atoms->dev;
    const int *n = plan->settings.grid;
    const int order = plan->settings.order;
    const size_t points = (size_t)n[0] * n[1] * n[2];
    const size_t slots = atoms->layout.slots;
    const int group = HY_MIN(GROUP, hy_device_describe(dev)->max_group_size);
    char defines[256];
    hy_box box;

    HY_TRY(HY_DOWNLOAD(&atoms->box, &box, 1, err));
    HY_TRY(HY_NEW(out, 1, err));
    hy_gpu_mesh *mesh = *out;
    mesh->atoms = atoms;
    mesh->scale = charge_scale(&plan->settings, atoms->layout.atoms, box);
    mesh->spread_grid = (hy_grid){{HY_CEIL_DIV(slots * order, group)}, {group}, 0};
    mesh->gather_grid = (hy_grid){{HY_CEIL_DIV(slots, group)}, {group}, 0};
    HY_TRY(HY_ALLOC(dev, &mesh->charges, points, err));
    HY_TRY(HY_ALLOC(dev, &mesh->potential, points, err));

    snprintf(defines, sizeof defines, "NX=%d NY=%d NZ=%d ORDER=%d GROUP=%d", n[0], n[1], n[2],
             order, group);
    HY_TRY(hy_kernel_get(dev, &hy_source_pme_atoms, "pme_spread", defines, &mesh->spread, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_pme_atoms, "pme_gather", defines, &mesh->gather, err));
    return hy_gpu_waves_init(&mesh->waves, dev, plan, err);
}

void hy_gpu_mesh_destroy(hy_gpu_mesh *mesh)
{
    if (!mesh)
        return;
    hy_gpu_waves_release(&mesh->waves);
    HY_FREE(&mesh->charges);
    HY_FREE(&mesh->potential);
    free(mesh);
}

void hy_gpu_mesh_compute(hy_gpu_mesh *mesh, hy_stream *stream, bool summing)
{
    const hy_atoms *atoms = mesh->atoms;

    HY_LAUNCH(stream, mesh->spread, mesh->spread_grid, HY_VAL(atoms->layout.slots),
              HY_BUF(atoms->sorted_x), HY_BUF(atoms->box), HY_VAL(mesh->scale),
              HY_BUF(mesh->charges));
    hy_gpu_waves_solve(&mesh->waves, stream, atoms, mesh->charges, 1 / mesh->scale, mesh->potential,
                       summing);
    HY_LAUNCH(stream, mesh->gather, mesh->gather_grid, HY_VAL(atoms->layout),
              HY_BUF(atoms->sorted_x), HY_BUF(atoms->box), HY_BUF(mesh->potential),
              HY_BUF(atoms->atom_of), HY_BUF(atoms->narrow_force), HY_BUF(atoms->wide_force));
}
