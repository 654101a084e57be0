/* Each thread owns a run of planes. It spreads every atom that touches them, so that no two threads
 * write to one point, and transforms each plane while it is still in the cache. */
#include "base/alloc.h"
#include "md/forces/pme/check.h"
#include "md/forces/pme/host_work.h"
#include "md/forces/pme/spline.h"

#include <omp.h>
#include <string.h>

static hy_status init_parts(hy_host_mesh *mesh, hy_error *err)
{
    const hy_pme_settings *settings = &mesh->plan->settings;
    const int width = mesh->atom_loops->width;
    const int parts = hy_device_describe(mesh->atoms->dev)->compute_units;

    HY_TRY(HY_NEW(&mesh->parts, parts, err));
    HY_TRY(HY_NEW(&mesh->sorted, parts, err));
    mesh->part_count = parts;
    for (int p = 0; p < parts; p++) {
        hy_host_part *part = &mesh->parts[p];

        mesh->sorted[p].slots = mesh->by_plane;
        HY_TRY(HY_NEW(&mesh->sorted[p].start, settings->grid[0] + 2, err));
        HY_TRY(HY_NEW(&mesh->sorted[p].place, settings->grid[0], err));
        HY_TRY(HY_NEW(&part->ring, settings->order * mesh->plane_size, err));
        HY_TRY(HY_NEW(&part->waves, mesh->share ? mesh->spectrum_pitch * 2 * width : 0, err));
        HY_TRY(HY_NEW(&part->line, (size_t)3 * mesh->line_room * 2 * width, err));
    }
    return HY_OK;
}

static hy_status init_wave_lines(hy_host_mesh *mesh, hy_error *err)
{
    const size_t width = mesh->atom_loops->width;
    const size_t fields = sizeof(hy_wave_line) / sizeof(float);
    const int nz = mesh->plan->axis[2].n;

    HY_TRY(HY_NEW(&mesh->wave_lines, fields * width * mesh->y_vectors * nz, err));
    for (int y = 0; y < mesh->plan->axis[1].kept; y++) {
        for (int z = 0; z < nz; z++) {
            const hy_float4 line = hy_pme_wave_line(mesh->plan, y, z);
            float *lane = mesh->wave_lines + (y / width * nz + z) * fields * width + y % width;

            lane[0] = line.x;
            lane[width] = line.y;
            lane[2 * width] = line.z;
            lane[3 * width] = line.w;
        }
    }
    return HY_OK;
}

static hy_status take_share(hy_host_mesh *mesh, hy_error *err)
{
    const int *n = mesh->plan->settings.grid;
    const int width = mesh->atom_loops->width;
    const hy_spectrum_shape shape = {(int)mesh->spectrum_pitch * width, mesh->y_vectors * n[2],
                                     n[2], mesh->z_room, width};

    mesh->planes = hy_own_planes(mesh->share, n[0]);
    mesh->lines = hy_own_lines(mesh->share, shape.lines);
    if (!mesh->share)
        return HY_OK;
    HY_TRY(HY_NEW(&mesh->handover, 1, err));
    HY_TRY(hy_handover_init(mesh->handover, mesh->share, err));
    HY_TRY(hy_mem_adopt(mesh->atoms->dev, mesh->spectrum, &mesh->shared_spectrum, err));
    return hy_mesh_share_connect(mesh->share, mesh->shared_spectrum, shape, err);
}

hy_status hy_host_mesh_create(const hy_pme_plan *plan, hy_atoms *atoms, hy_mesh_share *share,
                              hy_host_mesh **out, hy_error *err)
{
    const int *n = plan->settings.grid;
    const int order = plan->settings.order;
    hy_simd_level level;

    HY_TRY(hy_simd_select(&level, err));
    HY_TRY(HY_NEW(out, 1, err));
    hy_host_mesh *mesh = *out;
    mesh->plan = plan;
    mesh->atoms = atoms;
    mesh->share = share;
    mesh->atom_loops = HY_SIMD_PICK(level, hy_host_atom_loops);
    mesh->wave_loops = HY_SIMD_PICK(level, hy_host_wave_loops);

    const int width = mesh->atom_loops->width;
    mesh->pitch = HY_ROUND_UP(n[2] + HY_ROUND_UP(order, 4) - 1, width);
    mesh->plane_size = (size_t)(n[1] + order - 1) * mesh->pitch;
    mesh->y_vectors = HY_CEIL_DIV(plan->axis[1].kept, width);
    mesh->z_room = HY_ROUND_UP(n[2], width);
    mesh->line_room = HY_ROUND_UP(HY_MAX(n[0], HY_MAX(n[1], n[2])), width);
    /* An odd pitch spreads a line along x over the cache's sets. */
    mesh->spectrum_pitch = (size_t)mesh->y_vectors * mesh->z_room + 1;

    HY_TRY(HY_NEW(&mesh->plane_of, atoms->layout.slots, err));
    HY_TRY(HY_NEW(&mesh->by_plane, atoms->layout.slots, err));
    HY_TRY(HY_NEW(&mesh->potential, (n[0] + order - 1) * mesh->plane_size, err));
    HY_TRY(HY_NEW(&mesh->spectrum, n[0] * mesh->spectrum_pitch * 2 * width, err));
    HY_TRY(init_wave_lines(mesh, err));
    HY_TRY(take_share(mesh, err));
    return init_parts(mesh, err);
}

void hy_host_mesh_destroy(hy_host_mesh *mesh)
{
    if (!mesh)
        return;
    for (int p = 0; p < mesh->part_count; p++) {
        free(mesh->sorted[p].start);
        free(mesh->sorted[p].place);
        free(mesh->parts[p].ring);
        free(mesh->parts[p].waves);
        free(mesh->parts[p].line);
    }
    free(mesh->parts);
    free(mesh->plane_of);
    free(mesh->by_plane);
    free(mesh->sorted);
    if (mesh->handover)
        hy_handover_release(mesh->handover);
    free(mesh->handover);
    free(mesh->potential);
    hy_mem_free(mesh->shared_spectrum);
    free(mesh->spectrum);
    free(mesh->wave_lines);
    free(mesh);
}

/* Adds the periodic copies to the points that they stand for. */
static void fold_copies(const hy_host_mesh *mesh, float *plane)
{
    const int *n = mesh->plan->settings.grid;
    const int copies = mesh->plan->settings.order - 1;
    const size_t pitch = mesh->pitch;

    for (int y = copies - 1; y >= 0; y--) {
#pragma omp simd
        for (size_t z = 0; z < pitch; z++)
            plane[y * pitch + z] += plane[(y + n[1]) * pitch + z];
    }
    for (int z = copies - 1; z >= 0; z--)
        for (int y = 0; y < n[1]; y++)
            plane[y * pitch + z] += plane[y * pitch + z + n[2]];
}

static void make_copies(const hy_host_mesh *mesh, int x)
{
    const int *n = mesh->plan->settings.grid;
    const int copies = mesh->plan->settings.order - 1;
    const size_t pitch = mesh->pitch;
    float *plane = mesh->potential + x * mesh->plane_size;

    for (int z = 0; z < copies; z++)
        for (int y = 0; y < n[1]; y++)
            plane[y * pitch + z + n[2]] = plane[y * pitch + z];
    for (int y = 0; y < copies; y++)
        memcpy(plane + (y + n[1]) * pitch, plane + y * pitch, pitch * sizeof *plane);
    for (int copy = x + n[0]; copy < n[0] + copies; copy += n[0])
        memcpy(mesh->potential + copy * mesh->plane_size, plane, mesh->plane_size * sizeof *plane);
}

static void spread_part(const hy_host_mesh *mesh, hy_host_part *part)
{
    const int nx = mesh->plan->axis[0].n;
    const int order = mesh->plan->settings.order;
    const int first = part->spread_planes.first;
    const int end = first + part->spread_planes.count;

    for (int x = first - (order - 1); x < end && first < end; x++) {
        float *planes[HY_PME_MAX_ORDER] = {0};

        for (int i = 0; i < order; i++)
            planes[i] = part->ring + (x + order + i) % order * mesh->plane_size;
        mesh->atom_loops->spread(mesh, (x + order * nx) % nx, planes, HY_MAX(first - x, 0),
                                 HY_MIN(end - x, order));
        if (x >= first) {
            float *complete = part->ring + x % order * mesh->plane_size;

            fold_copies(mesh, complete);
            mesh->wave_loops->forward(mesh, part, x % nx, complete);
            memset(complete, 0, mesh->plane_size * sizeof *complete);
            if (mesh->share)
                hy_post_plane(mesh->share, x % nx, (hy_float2 *)part->waves);
        }
    }
}

static void solve_part(const hy_host_mesh *mesh, hy_host_part *part, bool summing)
{
    memset(part->results, 0, sizeof part->results);
    if (mesh->share)
        hy_take_lines(mesh->share, part->lines);
    for (int i = 0; i < part->lines.count; i++)
        mesh->wave_loops->solve(mesh, part, part->lines.first + i, summing);
    if (mesh->share)
        hy_post_lines(mesh->share, part->lines);
}

static void transform_part_back(const hy_host_mesh *mesh, hy_host_part *part)
{
    for (int i = 0; i < part->back_planes.count; i++) {
        const int x = (part->back_planes.first + i) % mesh->plan->axis[0].n;

        if (mesh->share)
            hy_take_plane(mesh->share, x, (hy_float2 *)part->waves);
        mesh->wave_loops->backward(mesh, part, x, mesh->potential + x * mesh->plane_size);
        make_copies(mesh, x);
    }
}

static void answer_part(const hy_host_mesh *mesh, int p)
{
    const hy_handover *h = mesh->handover;

    for (const hy_parcel *parcel = h->in; parcel < h->in + h->ranks; parcel++)
        mesh->atom_loops->answer(
            mesh, parcel, hy_even_part(mesh, (hy_mesh_range){0, hy_parcel_count(parcel)}, p));
}

/* The last two are only for domains. */
typedef enum { SORT, SPREAD, SOLVE, TRANSFORM_BACK, GATHER, POST, TAKE, PHASES } phase;

static void run_phase(const hy_host_mesh *mesh, phase which, int p, bool summing)
{
    hy_host_part *part = &mesh->parts[p];

    if (which == SORT)
        mesh->atom_loops->sort(mesh, part);
    else if (which == SPREAD)
        spread_part(mesh, part);
    else if (which == SOLVE)
        solve_part(mesh, part, summing);
    else if (which == TRANSFORM_BACK)
        transform_part_back(mesh, part);
    else if (which == POST)
        hy_handover_post(mesh->handover, mesh->sorted[p]);
    else if (which == TAKE)
        hy_handover_take(mesh->handover, mesh->sorted[p]);
    else if (mesh->handover)
        answer_part(mesh, p);
    else
        mesh->atom_loops->gather(mesh, part);
}

static void run_phases(const hy_host_mesh *mesh, phase first, phase last, bool summing)
{
    static const char *const names[PHASES] = {
        "pme_sort",   "pme_spread_and_forward", "pme_solve",      "pme_backward",
        "pme_gather", "pme_post_charges",       "pme_take_forces"};
    double clock[PHASES + 1];

    clock[first] = omp_get_wtime();
#pragma omp parallel num_threads(mesh->part_count)
    for (phase which = first; which <= last; which++) {
        for (int p = omp_get_thread_num(); p < mesh->part_count; p += omp_get_num_threads())
            run_phase(mesh, which, p, summing);
        if (which != last) {
#pragma omp barrier
#pragma omp master
            clock[which + 1] = omp_get_wtime();
        }
    }
    clock[last + 1] = omp_get_wtime();
    for (phase which = first; which <= last; which++)
        hy_profile_add(mesh->atoms->dev, names[which], clock[which + 1] - clock[which]);
}

static void add_results(const hy_host_mesh *mesh)
{
    int64_t *sums = HY_HOST(&mesh->atoms->sums);

    for (int p = 0; p < mesh->part_count; p++)
        for (int i = 0; i < HY_WAVE_RESULTS; i++)
            hy_sum_add(sums, hy_wave_result_sum(mesh->plan->settings.dispersion, i),
                       mesh->parts[p].results[i]);
    hy_add_background(mesh->plan->ewald, mesh->box, sums);
}

static void begin(hy_host_mesh *mesh)
{
    const hy_atoms *atoms = mesh->atoms;

    if (hy_device_describe(atoms->dev)->debug)
        for (int slot = 0; slot < atoms->layout.slots; slot++)
            hy_count_if_not_finite(HY_HOST(&atoms->sorted_x)[slot], HY_HOST(&atoms->sums));
    mesh->box = *HY_HOST(&atoms->box);
    hy_deal_evenly(mesh);
}

static void compute_share(hy_host_mesh *mesh, hy_stream *stream, hy_pme_stage stage, bool summing)
{
    if (stage == HY_PME_BEGIN) {
        run_phases(mesh, SORT, SORT, summing);
        hy_handover_plan(mesh->handover, mesh->sorted, mesh->part_count);
        run_phases(mesh, POST, POST, summing);
        hy_handover_pass_charges(mesh->handover, stream);
        hy_deal_planes_by_work(mesh);
        run_phases(mesh, SPREAD, SPREAD, summing);
        hy_channel_send(mesh->share->to_solver);
    } else if (stage == HY_PME_RESUME) {
        hy_channel_receive(mesh->share->to_solver, stream);
        run_phases(mesh, SOLVE, SOLVE, summing);
        hy_channel_send(mesh->share->from_solver);
    } else {
        hy_channel_receive(mesh->share->from_solver, stream);
        run_phases(mesh, TRANSFORM_BACK, GATHER, summing);
        hy_handover_pass_forces(mesh->handover, stream);
        run_phases(mesh, TAKE, TAKE, summing);
    }
}

void hy_host_mesh_compute(hy_host_mesh *mesh, hy_stream *stream, hy_pme_stage stage, bool summing)
{
    if (stage == HY_PME_BEGIN)
        begin(mesh);
    if (mesh->share)
        compute_share(mesh, stream, stage, summing);
    else if (stage == HY_PME_BEGIN)
        run_phases(mesh, SORT, GATHER, summing);
    if (stage == HY_PME_FINISH && summing)
        add_results(mesh);
}

void hy_host_mesh_copy_potential(const hy_host_mesh *mesh, float *to)
{
    const int *n = mesh->plan->settings.grid;

    for (size_t x = 0; x < (size_t)n[0]; x++)
        for (size_t y = 0; y < (size_t)n[1]; y++, to += n[2])
            memcpy(to, mesh->potential + x * mesh->plane_size + y * mesh->pitch, n[2] * sizeof *to);
}
