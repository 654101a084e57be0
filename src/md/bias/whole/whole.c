#include "md/bias/whole/whole.h"

#include "base/alloc.h"
#include "md/bias/whole/image.h"
#include "md/domain/group_sums.h"

#include <string.h>

HY_SOURCE(whole_atoms);

enum { GROUP_SIZE = 128 };

hy_status hy_whole_append(hy_whole *whole, const int *atoms, int count, hy_error *err)
{
    int *list;

    if (count > INT32_MAX / 4 - whole->count)
        return hy_fail(err, HY_UNSUPPORTED, "the groups have too many atoms");
    HY_TRY(HY_NEW(&list, whole->count + count, err));
    for (int i = 0; i < whole->count + count; i++)
        list[i] = i < whole->count ? whole->list[i] : atoms[i - whole->count];
    free(whole->list);
    whole->list = list;
    whole->count += count;
    return HY_OK;
}

hy_status hy_whole_init(hy_whole *whole, const hy_setup *setup, const char *name, hy_error *err)
{
    hy_device *dev = setup->atoms->dev;

    whole->system = setup->system;
    whole->atoms = setup->atoms;
    hy_register_atoms(setup->registry, whole->list, whole->count);
    HY_TRY(HY_ALLOC_FROM(dev, &whole->atom, whole->list, whole->count, err));
    HY_TRY(HY_ALLOC(dev, &whole->x, whole->count, err));
    whole->state = hy_register_state(setup->registry,
                                     (hy_array){name, HY_FLOATS, (size_t)3 * whole->count, NULL},
                                     whole->x.mem, HY_STATE_OF_POSITIONS);
    return hy_kernel_get(dev, &hy_source_whole_atoms, "hy_follow_atoms", NULL, &whole->follow, err);
}

void hy_whole_release(hy_whole *whole)
{
    free(whole->list);
    HY_FREE(&whole->atom);
    HY_FREE(&whole->x);
}

void hy_whole_follow(const hy_whole *whole, hy_stream *stream)
{
    const hy_atoms *a = whole->atoms;

    HY_LAUNCH(stream, whole->follow, hy_grid_for(a->dev, whole->count, GROUP_SIZE),
              HY_INT(whole->count), HY_BUF(whole->atom), HY_BUF(a->box), HY_BUF(a->x),
              HY_BUF(whole->x));
}

/* `all` has the whole system's positions, `stride` floats apart. */
static hy_status pick_from_molecules(const hy_system *system, hy_box box, const float *all,
                                     size_t stride, const int *atoms, int count, hy_vec3 *x,
                                     hy_error *err)
{
    const double edges[3][3] = {{box.ax, 0, 0}, {box.bx, box.by, 0}, {box.cx, box.cy, box.cz}};
    float(*joined)[3];

    HY_TRY(HY_NEW(&joined, system->topology.atom_count, err));
    for (int i = 0; i < system->topology.atom_count; i++)
        memcpy(joined[i], all + i * stride, sizeof joined[i]);

    const int periodic_axes = system->hamiltonian.periodic_molecules ? 0 : 3;
    const hy_status status =
        hy_make_molecules_whole(&system->topology, edges, periodic_axes, joined, err);

    for (int i = 0; i < count; i++)
        x[i] = hy_v3(joined[atoms[i]][0], joined[atoms[i]][1], joined[atoms[i]][2]);
    free(joined);
    return status;
}

hy_status hy_whole_at_start(const hy_system *system, const int *atoms, int count, hy_vec3 *x,
                            hy_error *err)
{
    return pick_from_molecules(system, hy_first_box(system), system->start.x[0], 3, atoms, count, x,
                               err);
}

static hy_status find_positions(hy_whole *whole, hy_box box, hy_float4 *all, hy_vec3 *x,
                                hy_error *err)
{
    HY_TRY(HY_DOWNLOAD(&whole->atoms->x, all, whole->atoms->layout.atoms, err));
    if (!whole->state->known) {
        HY_TRY(pick_from_molecules(whole->system, box, (const float *)all, 4, whole->list,
                                   whole->count, x, err));
        return HY_UPLOAD(&whole->x, x, whole->count, err);
    }
    HY_TRY(HY_DOWNLOAD(&whole->x, x, whole->count, err));
    for (int i = 0; i < whole->count; i++)
        x[i] = hy_image_near(box, hy_xyz(all[whole->list[i]]), x[i]);
    return HY_OK;
}

hy_status hy_whole_restore(hy_whole *whole, const hy_restored *state, hy_vec3 **x, hy_error *err)
{
    hy_float4 *all = NULL;

    *x = NULL;
    HY_TRY(hy_stream_wait(state->stream, err));
    HY_TRY(HY_NEW(x, whole->count, err));
    hy_status status = HY_NEW(&all, whole->atoms->layout.atoms, err);

    if (status == HY_OK)
        status = find_positions(whole, state->box, all, *x, err);
    free(all);
    return status;
}

hy_grid hy_summing_groups(int count)
{
    return (hy_grid){.groups = {count}, .group_size = {HY_SUMMING_GROUP}, .may_shrink = true};
}
