/* Spreading and gathering on the host, a vector of atoms at a time. */
#include "md/forces/pme/host_real.h"

#include "base/alloc.h"
#include "base/prefetch.h"
#include "md/forces/pme/host_work.h"
#include "md/forces/pme/spline.h"

enum { WIDTH = HY_SIMD_WIDTH, QUAD = 4 };

typedef struct {
    hy_vf charge;
    hy_vf rest[3];
    hy_vi point[3];
} located;

static hy_mesh_frame frame_of(const hy_host_mesh *mesh)
{
    const int *n = mesh->plan->settings.grid;

    return hy_make_mesh_frame(mesh->box, n[0], n[1], n[2]);
}

/* Not inlined: sorting and spreading must round alike, to agree on an atom's plane. */
static __attribute__((noinline)) void locate(const hy_host_mesh *mesh, const hy_float4 *x,
                                             hy_vi indices, located *out)
{
    int32_t offsets[WIDTH];
    hy_vf atom[4];
    hy_vf whole[3];

    hy_vstore_int(offsets, indices * (int)sizeof(hy_float4));
    hy_vgather4(x, offsets, atom);
    hy_mesh_locate(frame_of(mesh), atom[0], atom[1], atom[2], whole, out->rest);
    out->charge = atom[3];
    for (int d = 0; d < 3; d++) {
        const float n = (float)mesh->plan->settings.grid[d];
        const hy_vf point = whole[d] - n * hy_real_floor((whole[d] + 0.5f) * (1 / n));
        const hy_vmask valid = hy_vless(hy_vsplat(-0.5f), point) & hy_vless(point, hy_vsplat(n));

        out->point[d] = hy_vtruncate(hy_vkeep(valid, point));
    }
}

static void sort(const hy_host_mesh *mesh, const hy_host_part *part)
{
    const int nx = mesh->plan->axis[0].n;
    const hy_float4 *sorted_x = HY_HOST(&mesh->atoms->sorted_x);
    int32_t *start = mesh->sorted[part - mesh->parts].start;

    memset(start, 0, (nx + 2) * sizeof *start);
    for (int slot = part->first_slot; slot < part->end_slot; slot += WIDTH) {
        const hy_vi slots = slot + hy_vlanes();
        located atoms;

        locate(mesh, sorted_x, slots, &atoms);
        const hy_vi charged =
            (atoms.charge != 0) & (slots >= mesh->first_slot) & (slots < mesh->end_slot);
        const hy_vi plane = (atoms.point[0] & charged) | (nx & ~charged);
        for (int lane = 0; lane < WIDTH; lane++) {
            mesh->plane_of[slot + lane] = (uint16_t)plane[lane];
            start[plane[lane]]++;
        }
    }
    start[0] += part->first_slot;
    for (int x = 1; x < nx + 2; x++)
        start[x] += start[x - 1];
    for (int slot = part->end_slot - 1; slot >= part->first_slot; slot--)
        mesh->by_plane[--start[mesh->plane_of[slot]]] = slot;
}

HY_SIMD_INLINE void spread_batch(int order, const hy_host_mesh *mesh, const hy_float4 *x,
                                 hy_vi indices, int lanes, float *const *planes, int first, int end)
{
    const size_t pitch = mesh->pitch;
    const int quads = HY_CEIL_DIV(order, QUAD);
    hy_vf weight[3][HY_PME_MAX_ORDER];
    hy_vf slope[HY_PME_MAX_ORDER];
    located atoms;

    locate(mesh, x, indices, &atoms);
    for (int d = 0; d < 3; d++)
        hy_window_weights(&mesh->plan->window, order, atoms.rest[d], weight[d], slope);
    for (int k = 0; k < quads * QUAD; k++)
        weight[2][k] = k < order ? weight[2][k] * atoms.charge : hy_vsplat(0);
    for (int k = 0; k < quads * QUAD; k += QUAD)
        hy_vtranspose(&weight[2][k]);

    const hy_vi corner = atoms.point[1] * mesh->pitch + atoms.point[2];
    for (int lane = 0; lane < lanes; lane++) {
        for (int k = 0; k < quads * QUAD; k += QUAD) {
            const hy_quad along_z = ((const hy_quad *)&weight[2][k + lane % QUAD])[lane / QUAD];
            const size_t start = corner[lane] + k;
            hy_quad rows[HY_PME_MAX_ORDER];

            for (int j = 0; j < order; j++)
                rows[j] = weight[1][j][lane] * along_z;
            for (int i = first; i < end; i++) {
                const float along_x = weight[0][i][lane];
                float *point = planes[i] + start;

                for (int j = 0; j < order; j++)
                    *(hy_quad *)(point + j * pitch) += along_x * rows[j];
            }
        }
    }
}

/* Some of the charges in x: those of a list, or else the first. */
typedef struct {
    const hy_float4 *x;
    const int32_t *list;
    int count;
} charges;

/* A batch's atoms are taken from all over the list: a neighbour's rows would overlap in part, and
 * its loads would wait for the stores. */
HY_SIMD_INLINE void spread_list(int order, const hy_host_mesh *mesh, charges some,
                                float *const *planes, int first, int end)
{
    const int batches = HY_CEIL_DIV(some.count, WIDTH);

    for (int batch = 0; batch < batches; batch++) {
        hy_vi indices = {0};
        int lanes = 0;

        for (int i = batch; i < some.count; i += batches)
            indices[lanes++] = some.list ? some.list[i] : i;
        spread_batch(order, mesh, some.x, indices, lanes, planes, first, end);
    }
}

/* Those that start in a plane, of one part; or with domains, of one parcel. */
static charges charges_of(const hy_host_mesh *mesh, int source, int x)
{
    if (!mesh->handover) {
        const int32_t *start = mesh->sorted[source].start + x;

        return (charges){HY_HOST(&mesh->atoms->sorted_x), mesh->by_plane + start[0],
                         start[1] - start[0]};
    }

    const hy_parcel *parcel = &mesh->handover->in[source];
    const hy_mesh_range places = hy_charges_in_plane(parcel, x, mesh->plan->axis[0].n);

    return (charges){parcel->charge + places.first, NULL, places.count};
}

static void spread(const hy_host_mesh *mesh, int x, float *const *planes, int first, int end)
{
    const int order = mesh->plan->settings.order;
    const int sources = mesh->handover ? mesh->handover->ranks : mesh->part_count;

    for (int source = 0; source < sources; source++) {
        const charges some = charges_of(mesh, source, x);

        if (!some.list)
            hy_prefetch_to_read(some.x, some.count * sizeof *some.x);
        if (order == 4)
            spread_list(4, mesh, some, planes, first, end);
        else if (order == 5)
            spread_list(5, mesh, some, planes, first, end);
        else if (order == 6)
            spread_list(6, mesh, some, planes, first, end);
        else
            spread_list(order, mesh, some, planes, first, end);
    }
}

/* The potential's gradient at the atoms, in mesh coordinates. */
HY_SIMD_INLINE void interpolate(int order, const hy_host_mesh *mesh, const located *atoms,
                                hy_vf gradient[3])
{
    const size_t pitch = mesh->pitch;
    const hy_vf zero = hy_vsplat(0);
    hy_vf weight[3][HY_PME_MAX_ORDER];
    hy_vf slope[3][HY_PME_MAX_ORDER];
    int32_t corners[WIDTH];

    for (int d = 0; d < 3; d++) {
        hy_window_weights(&mesh->plan->window, order, atoms->rest[d], weight[d], slope[d]);
        gradient[d] = zero;
    }
    hy_vstore_int(corners, (atoms->point[0] * (int)mesh->plane_size +
                            atoms->point[1] * mesh->pitch + atoms->point[2]) *
                               (int)sizeof(float));
    for (int i = 0; i < order; i++) {
        hy_vf value = zero;
        hy_vf by_y = zero;
        hy_vf by_z = zero;

        for (int j = 0; j < order; j++) {
            const float *row = mesh->potential + i * mesh->plane_size + j * pitch;
            hy_vf points[HY_PME_MAX_ORDER];
            hy_vf row_value = zero;
            hy_vf row_by_z = zero;

            for (int k = 0; k < order; k += QUAD)
                hy_vgather4(row + k, corners, points + k);
            for (int k = 0; k < order; k++) {
                row_value += weight[2][k] * points[k];
                row_by_z += slope[2][k] * points[k];
            }
            value += weight[1][j] * row_value;
            by_y += slope[1][j] * row_value;
            by_z += weight[1][j] * row_by_z;
        }
        gradient[0] += slope[0][i] * value;
        gradient[1] += weight[0][i] * by_y;
        gradient[2] += weight[0][i] * by_z;
    }
}

static void find_forces(const hy_host_mesh *mesh, hy_mesh_frame frame, const located *atoms,
                        hy_vf f[3])
{
    const int order = mesh->plan->settings.order;
    hy_vf gradient[3];

    if (order == 4)
        interpolate(4, mesh, atoms, gradient);
    else if (order == 5)
        interpolate(5, mesh, atoms, gradient);
    else if (order == 6)
        interpolate(6, mesh, atoms, gradient);
    else
        interpolate(order, mesh, atoms, gradient);
    hy_mesh_force(frame, atoms->charge, gradient, f);
}

static void gather(const hy_host_mesh *mesh, const hy_host_part *part)
{
    const hy_mesh_frame frame = frame_of(mesh);
    const hy_layout layout = mesh->atoms->layout;
    int32_t *narrow = HY_HOST(&mesh->atoms->narrow_force);
    int64_t *wide = HY_HOST(&mesh->atoms->wide_force);
    const int32_t *atom_of = HY_HOST(&mesh->atoms->atom_of);

    for (int slot = part->first_slot; slot < part->end_slot; slot += WIDTH) {
        located atoms;
        hy_vf f[3];

        locate(mesh, HY_HOST(&mesh->atoms->sorted_x), slot + hy_vlanes(), &atoms);
        find_forces(mesh, frame, &atoms, f);

        const hy_vf size = (hy_vabs(f[0]) + hy_vabs(f[1]) + hy_vabs(f[2])) * layout.narrow_scale;
        const hy_vmask fits = hy_vless(size, hy_vsplat(HY_NARROW_LARGEST));
        for (int d = 0; d < 3; d++) {
            int32_t *sum = narrow + (size_t)d * layout.slots + slot;

            hy_vstore_int(sum, hy_vload_int(sum) +
                                   hy_vround(hy_vkeep(fits, f[d] * layout.narrow_scale)));
        }
        if (!hy_vany((hy_vmask)~fits))
            continue;
        for (int lane = 0; lane < WIDTH; lane++)
            if (atoms.charge[lane] != 0 && !(size[lane] < HY_NARROW_LARGEST))
                hy_add_wide_force(layout, wide, atom_of[slot + lane],
                                  hy_v3(f[0][lane], f[1][lane], f[2][lane]));
    }
}

static void answer(const hy_host_mesh *mesh, const hy_parcel *parcel, hy_mesh_range places)
{
    const hy_mesh_frame frame = frame_of(mesh);

    for (int done = 0; done < places.count; done += WIDTH) {
        const int first = places.first + done;
        const int lanes = HY_MIN(WIDTH, places.count - done);
        located atoms;
        hy_vf f[4] = {{0}};

        hy_prefetch_to_write(parcel->force + first, lanes * sizeof *parcel->force);
        locate(mesh, parcel->charge + first, hy_vlanes() & (hy_vlanes() < lanes), &atoms);
        find_forces(mesh, frame, &atoms, f);
        hy_vtranspose(f);
        for (int lane = 0; lane < lanes; lane++)
            *(hy_quad *)&parcel->force[first + lane] =
                ((const hy_quad *)&f[lane % QUAD])[lane / QUAD];
    }
}

const hy_host_atom_loops HY_SIMD_NAME(hy_host_atom_loops) = {WIDTH, sort, spread, gather, answer};
