#include "md/forces/pme/gpu_mesh.h"

#include "base/alloc.h"
#include "md/forces/pme/gpu_shape.h"

#include <math.h>

HY_SOURCE(pme_atoms);
HY_SOURCE(pme_reciprocal);

struct hy_gpu_mesh {
    const hy_pme_plan *plan;
    hy_atoms *atoms;
    hy_mesh_share *share;   /* NULL without domains. */
    bool has_served_guests; /* And not yet the home atoms. */
    hy_mesh_shape shape;
    float scale; /* The mesh's fixed-point units in one e; a power of two. */
    hy_kernel *bin, *spread, *forward_z, *solve, *backward_z, *backward, *gather;

    hy_float2_buffer roots; /* Of x, y and z in turn. */
    hy_float4_buffer wave_lines, splitting;
    HY_BUFFER(hy_wave_x) waves_x;

    hy_int_buffer counts, overflow_bins; /* See bins.h. */
    hy_int4_buffer entries;
    hy_float2_buffer spectrum;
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

static hy_status allocate(hy_gpu_mesh *mesh, hy_error *err)
{
    hy_device *dev = mesh->atoms->dev;
    const hy_mesh_shape *shape = &mesh->shape;
    const int *n = mesh->plan->settings.grid;
    const size_t bins = (size_t)n[0] * shape->strips * shape->parts;
    /* The last strip may be a narrow one. */
    const int strips_touched =
        HY_CEIL_DIV(mesh->plan->settings.order - 2, shape->pass[1].lines) + 2;
    const size_t overflow = (size_t)(mesh->share ? shape->slots : mesh->atoms->layout.atoms) *
                            HY_MIN(strips_touched, shape->strips);

    HY_TRY(HY_ALLOC(dev, &mesh->counts, (bins + 1) * shape->count_pitch, err));
    HY_TRY(HY_ALLOC(dev, &mesh->overflow_bins, overflow, err));
    HY_TRY(HY_ALLOC(dev, &mesh->entries, bins * shape->capacity + overflow, err));
    HY_TRY(HY_ALLOC(dev, &mesh->spectrum,
                    (size_t)shape->parts * n[0] * mesh->plan->axis[1].kept * n[2], err));
    return HY_ALLOC(dev, &mesh->potential, (size_t)n[0] * n[1] * n[2], err);
}

/* In the spectrum's order: see pme_reciprocal.cl. */
static hy_status upload_wave_lines(hy_gpu_mesh *mesh, hy_error *err)
{
    const int kept = mesh->plan->axis[1].kept;
    const hy_axis z = mesh->plan->axis[2];
    const int rows = mesh->shape.pass[2].lines;
    hy_float4 *lines;
    size_t count = 0;

    HY_TRY(HY_NEW(&lines, (size_t)kept * z.n, err));
    for (int first_row = 0; first_row < kept; first_row += rows)
        for (int k = 0; k < z.last; k++)
            for (int start = 0; start < z.n; start += z.last)
                for (int y = first_row; y < HY_MIN(first_row + rows, kept); y++)
                    lines[count++] = hy_pme_wave_line(mesh->plan, y, start + k);

    const hy_status status = HY_ALLOC_FROM(mesh->atoms->dev, &mesh->wave_lines, lines, count, err);
    free(lines);
    return status;
}

static hy_status upload_tables(hy_gpu_mesh *mesh, hy_error *err)
{
    hy_device *dev = mesh->atoms->dev;
    const hy_pme_plan *plan = mesh->plan;
    const int *n = plan->settings.grid;

    HY_TRY(HY_ALLOC(dev, &mesh->roots, n[0] + n[1] + n[2], err));
    for (int d = 0, offset = 0; d < 3; offset += n[d++])
        HY_TRY(hy_mem_write(mesh->roots.mem, offset, plan->roots[d], n[d], sizeof(hy_float2), err));
    HY_TRY(HY_ALLOC_FROM(dev, &mesh->waves_x, plan->waves_x, n[0], err));
    HY_TRY(HY_ALLOC_FROM(dev, &mesh->splitting, plan->splitting, HY_COUNT(plan->splitting), err));
    return upload_wave_lines(mesh, err);
}

static hy_status get_kernels(hy_gpu_mesh *mesh, hy_error *err)
{
    hy_device *dev = mesh->atoms->dev;
    const hy_source *by_atom = &hy_source_pme_atoms;
    const hy_source *by_line = &hy_source_pme_reciprocal;
    char defines[1600];

    hy_mesh_defines(&mesh->shape, mesh->plan, defines, sizeof defines);
    HY_TRY(hy_kernel_get(dev, by_atom, "pme_bin", defines, &mesh->bin, err));
    HY_TRY(hy_kernel_get(dev, by_atom, "pme_gather", defines, &mesh->gather, err));
    HY_TRY(hy_kernel_get(dev, by_line, "pme_spread", defines, &mesh->spread, err));
    HY_TRY(hy_kernel_get(dev, by_line, "pme_solve", defines, &mesh->solve, err));
    HY_TRY(hy_kernel_get(dev, by_line, "pme_backward", defines, &mesh->backward, err));
    if (mesh->shape.strips == 1)
        return HY_OK;
    HY_TRY(hy_kernel_get(dev, by_line, "pme_forward_z", defines, &mesh->forward_z, err));
    return hy_kernel_get(dev, by_line, "pme_backward_z", defines, &mesh->backward_z, err);
}

/* Whether each kernel allows the groups that the shape gives it. */
static bool kernels_allow_shape(const hy_gpu_mesh *mesh)
{
    const hy_mesh_shape *shape = &mesh->shape;
    const struct {
        const hy_kernel *kernel;
        hy_grid grid;
    } launches[] = {{mesh->bin, shape->bin_grid},           {mesh->gather, shape->gather_grid},
                    {mesh->spread, shape->pass[1].grid},    {mesh->backward, shape->pass[1].grid},
                    {mesh->forward_z, shape->pass[2].grid}, {mesh->backward_z, shape->pass[2].grid},
                    {mesh->solve, shape->pass[0].grid}};

    for (size_t i = 0; i < HY_COUNT(launches); i++)
        if (launches[i].kernel &&
            launches[i].grid.group_size[0] > hy_kernel_max_group_size(launches[i].kernel))
            return false;
    return true;
}

static hy_status choose_shape_and_kernels(hy_gpu_mesh *mesh, hy_box box, hy_error *err)
{
    hy_device_info limits = *hy_device_describe(mesh->atoms->dev);

    do {
        mesh->shape = hy_choose_mesh_shape(&limits, mesh->plan, mesh->atoms, box);
        HY_TRY(get_kernels(mesh, err));
        limits.max_group_size = limits.max_group_size / 2 / HY_GPU_LANES * HY_GPU_LANES;
    } while (!kernels_allow_shape(mesh) && limits.max_group_size > 0);
    return HY_OK;
}

hy_status hy_gpu_mesh_create(const hy_pme_plan *plan, hy_atoms *atoms, hy_mesh_share *share,
                             hy_gpu_mesh **out, hy_error *err)
{
    const int lines = plan->axis[1].kept * plan->axis[2].n;
    hy_box box;

    HY_TRY(HY_DOWNLOAD(&atoms->box, &box, 1, err));
    HY_TRY(HY_NEW(out, 1, err));
    hy_gpu_mesh *mesh = *out;
    mesh->plan = plan;
    mesh->atoms = atoms;
    mesh->share = share;
    mesh->scale = charge_scale(&plan->settings, hy_total_atoms(atoms), box);
    HY_TRY(choose_shape_and_kernels(mesh, box, err));
    HY_TRY(allocate(mesh, err));
    if (share)
        HY_TRY(hy_mesh_share_connect(share, mesh->spectrum.mem,
                                     (hy_spectrum_shape){lines, lines, lines, lines, 1}, err));
    return upload_tables(mesh, err);
}

void hy_gpu_mesh_destroy(hy_gpu_mesh *mesh)
{
    if (!mesh)
        return;
    HY_FREE(&mesh->roots);
    HY_FREE(&mesh->wave_lines);
    HY_FREE(&mesh->waves_x);
    HY_FREE(&mesh->splitting);
    HY_FREE(&mesh->counts);
    HY_FREE(&mesh->overflow_bins);
    HY_FREE(&mesh->entries);
    HY_FREE(&mesh->spectrum);
    HY_FREE(&mesh->potential);
    free(mesh);
}

static hy_grid over_planes(hy_mesh_pass pass, int planes)
{
    pass.grid.groups[1] = (size_t)planes;
    return pass.grid;
}

static void forward_slab(hy_gpu_mesh *mesh, hy_stream *stream, int first, int planes)
{
    const hy_mesh_pass *pass = mesh->shape.pass;

    hy_grid by_part = over_planes(pass[1], planes);

    by_part.groups[0] *= (size_t)mesh->shape.parts;
    HY_LAUNCH(stream, mesh->spread, by_part, HY_BUF(mesh->roots), HY_BUF(mesh->spectrum),
              HY_BUF(mesh->counts), HY_BUF(mesh->entries), HY_BUF(mesh->overflow_bins),
              HY_FLOAT(1 / mesh->scale), HY_INT(first));
    if (mesh->forward_z)
        HY_LAUNCH(stream, mesh->forward_z, over_planes(pass[2], planes), HY_BUF(mesh->roots),
                  HY_BUF(mesh->spectrum), HY_INT(first));
}

static void backward_slab(hy_gpu_mesh *mesh, hy_stream *stream, int first, int planes)
{
    const hy_mesh_pass *pass = mesh->shape.pass;

    if (mesh->backward_z)
        HY_LAUNCH(stream, mesh->backward_z, over_planes(pass[2], planes), HY_BUF(mesh->roots),
                  HY_BUF(mesh->spectrum), HY_INT(first));
    HY_LAUNCH(stream, mesh->backward, over_planes(pass[1], planes), HY_BUF(mesh->roots),
              HY_BUF(mesh->spectrum), HY_BUF(mesh->potential), HY_INT(first));
}

/* Over the planes that it takes. */
static void slab_by_slab(hy_gpu_mesh *mesh, hy_stream *stream,
                         void (*transform)(hy_gpu_mesh *, hy_stream *, int first, int planes))
{
    const int planes = mesh->plan->settings.grid[0];
    const int slab = hy_device_interleaves(mesh->atoms->dev) ? mesh->shape.slab : planes;
    const hy_mesh_range own = hy_own_planes(mesh->share, planes);

    for (int done = 0, count; done < own.count; done += count) {
        const int first = (own.first + done) % planes;

        count = HY_MIN(slab, HY_MIN(own.count - done, planes - first));
        transform(mesh, stream, first, count);
    }
}

static void solve(hy_gpu_mesh *mesh, hy_stream *stream, bool summing)
{
    const hy_atoms *atoms = mesh->atoms;
    hy_mesh_share *s = mesh->share;
    const hy_mesh_range lines = hy_own_lines(s, (int)HY_LENGTH(&mesh->wave_lines));
    const hy_mesh_range planes = hy_own_planes(s, mesh->plan->settings.grid[0]);
    const hy_solver_share share = {lines.first, planes.first, planes.count, s ? s->layers : 0};
    hy_grid grid = mesh->shape.pass[0].grid;

    grid.groups[0] = HY_CEIL_DIV(lines.count, mesh->shape.pass[0].lines);
    if (s)
        hy_mesh_share_to_solvers(s, stream);
    HY_LAUNCH(stream, mesh->solve, grid, HY_BUF(mesh->roots), HY_BUF(mesh->spectrum),
              HY_BUF(mesh->wave_lines), HY_BUF(mesh->waves_x), HY_BUF(mesh->splitting),
              HY_BUF(atoms->box), HY_VAL(mesh->plan->ewald), HY_INT(summing), HY_BUF(atoms->sums),
              HY_VAL(share), HY_MEM(s ? s->places.mem : NULL),
              HY_MEM(s ? s->to_solver->mail : NULL), HY_MEM(s ? s->from_solver->mail : NULL));
    if (s)
        hy_mesh_share_from_solvers(s, stream);
}

static void spread(hy_gpu_mesh *mesh, hy_stream *stream)
{
    const hy_atoms *atoms = mesh->atoms;
    const hy_own_part part = hy_own_part_of(mesh->share);

    HY_LAUNCH(stream, mesh->bin, mesh->shape.bin_grid, HY_VAL(atoms->layout.slots),
              HY_BUF(atoms->sorted_x), HY_BUF(atoms->box), HY_VAL(mesh->scale),
              HY_BUF(mesh->counts), HY_BUF(mesh->entries), HY_BUF(mesh->overflow_bins),
              HY_BUF(atoms->sums), HY_VAL(part), HY_BUF(atoms->cell_start),
              HY_BUF(atoms->progress));
    slab_by_slab(mesh, stream, forward_slab);
}

static void gather(hy_gpu_mesh *mesh, hy_stream *stream, int whose)
{
    const hy_atoms *atoms = mesh->atoms;
    const hy_own_part part = hy_own_part_of(mesh->share);
    hy_grid grid = mesh->shape.gather_grid;

    if (whose == HY_GATHER_GUESTS)
        grid.groups[0] = HY_CEIL_DIV((size_t)atoms->layout.guests * mesh->shape.gather_lanes,
                                     grid.group_size[0]);
    HY_LAUNCH(stream, mesh->gather, grid, HY_VAL(atoms->layout), HY_BUF(atoms->sorted_x),
              HY_BUF(atoms->box), HY_BUF(mesh->potential), HY_BUF(atoms->atom_of),
              HY_BUF(atoms->narrow_force), HY_BUF(atoms->wide_force), HY_BUF(mesh->counts),
              HY_VAL(part), HY_BUF(atoms->cell_start), HY_INT(whose), HY_BUF(atoms->slot_of));
    mesh->has_served_guests = whose == HY_GATHER_GUESTS;
}

/* Messages may hold up the host, so they come when all else is queued. */
void hy_gpu_mesh_compute(hy_gpu_mesh *mesh, hy_stream *stream, hy_pme_stage stage, bool summing)
{
    if (stage == HY_PME_BEGIN)
        spread(mesh, stream);
    if (mesh->has_served_guests) {
        gather(mesh, stream, HY_GATHER_HOME);
    } else if (mesh->share ? stage > HY_PME_RESUME : stage == HY_PME_BEGIN) {
        solve(mesh, stream, summing);
        slab_by_slab(mesh, stream, backward_slab);
        gather(mesh, stream, stage == HY_PME_SERVE_GUESTS ? HY_GATHER_GUESTS : HY_GATHER_ALL);
    }
}

void hy_gpu_mesh_copy_potential(const hy_gpu_mesh *mesh, hy_stream *stream, hy_float_buffer *to)
{
    const int *n = mesh->plan->settings.grid;

    HY_COPY_ASYNC(stream, to, &mesh->potential, (size_t)n[0] * n[1] * n[2]);
}
