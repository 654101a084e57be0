/* Deals a step's slots, planes and lines to the parts of the host's mesh. */
#include "base/alloc.h"
#include "base/parts.h"
#include "md/forces/pme/host_work.h"

hy_mesh_range hy_even_part(const hy_host_mesh *mesh, hy_mesh_range all, int p)
{
    const int first = hy_part_start(all.count, p, mesh->part_count);
    const int end = hy_part_start(all.count, p + 1, mesh->part_count);

    return (hy_mesh_range){all.first + first, end - first};
}

void hy_deal_evenly(hy_host_mesh *mesh)
{
    const hy_atoms *atoms = mesh->atoms;
    const int width = mesh->atom_loops->width;
    const hy_int2 own = mesh->share ? hy_own_slots(atoms->cells, HY_HOST(&atoms->cell_start))
                                    : (hy_int2){0, atoms->layout.slots};
    const hy_mesh_range vectors = {own.x / width, HY_CEIL_DIV(own.y, width) - own.x / width};

    mesh->first_slot = own.x;
    mesh->end_slot = own.y;
    for (int p = 0; p < mesh->part_count; p++) {
        const hy_mesh_range slots = hy_even_part(mesh, vectors, p);
        hy_host_part *part = &mesh->parts[p];

        part->first_slot = slots.first * width;
        part->end_slot = (slots.first + slots.count) * width;
        part->spread_planes = part->back_planes = hy_even_part(mesh, mesh->planes, p);
        part->lines = hy_even_part(mesh, mesh->lines, p);
    }
}

/* Of spreading on a plane and transforming it, in points of the mesh. */
static int64_t work_of_plane(const hy_host_mesh *mesh, int x)
{
    enum { POINTS_A_CHARGE = 20 };
    const int *n = mesh->plan->settings.grid;
    const int order = mesh->plan->settings.order;
    const hy_handover *h = mesh->handover;
    int64_t charges = 0;

    for (const hy_parcel *p = h->in; p < h->in + h->ranks; p++)
        for (int i = 0; i < order; i++)
            charges += hy_charges_in_plane(p, (x + order * n[0] - i) % n[0], n[0]).count;
    return (int64_t)n[1] * n[2] + POINTS_A_CHARGE * charges / order;
}

void hy_deal_planes_by_work(hy_host_mesh *mesh)
{
    const hy_mesh_range own = mesh->planes;
    int64_t work[HY_PME_MAX_SIDE], all = 0, before = 0;

    for (int i = 0; i < own.count; i++)
        all += work[i] = work_of_plane(mesh, own.first + i);
    for (int p = 0, i = 0; p < mesh->part_count; p++) {
        const int first = i;

        while (i < own.count && before + work[i] / 2 < all * (p + 1) / mesh->part_count)
            before += work[i++];
        mesh->parts[p].spread_planes = (hy_mesh_range){own.first + first, i - first};
    }
}
