#include "md/forces/pme/share.h"

#include "base/alloc.h"

#include <math.h>
#include <string.h>

HY_SOURCE(mesh_share);

enum {
    GROUP = 256,
    WAVES_AN_ITEM = 2,
    LINE_RUN = 16 /* Lines that a GPU's solver takes together. */
};

hy_status hy_mesh_share_init(hy_mesh_share *s, const hy_pme_plan *plan, hy_atoms *atoms,
                             hy_error *err)
{
    hy_device *dev = atoms->dev;

    *s = (hy_mesh_share){.atoms = atoms, .plan = plan};
    if (hy_device_describe(dev)->backend == HY_BACKEND_HOST)
        return HY_OK;
    return hy_kernel_get(dev, &hy_source_mesh_share, "hy_copy_waves", NULL, &s->copy_waves, err);
}

void hy_mesh_share_release(hy_mesh_share *s)
{
    HY_FREE(&s->blocks);
    HY_FREE(&s->places);
}

/* Any `first` will do. */
static hy_mesh_range planes_from(const hy_mesh_share *s, int first, int count)
{
    const int planes = s->plan->settings.grid[0];

    if (count >= planes)
        return (hy_mesh_range){0, planes};
    return (hy_mesh_range){(first % planes + planes) % planes, count};
}

hy_mesh_range hy_planes_of_slab(const hy_mesh_share *s, int rank)
{
    const double rounding = 0.01;
    const hy_region region = s->atoms->domain->regions->region[rank];
    const int planes = s->plan->settings.grid[0];
    const int first = (int)floor((double)region.lowest * planes - rounding);
    const int last = (int)floor((double)region.highest * planes + rounding);

    return planes_from(s, first, last - first + s->plan->settings.order);
}

/* As large a share of the planes as of the columns, around the middle of its slab. */
hy_mesh_range hy_planes_of_owner(const hy_mesh_share *s, int rank)
{
    const hy_domain *domain = s->atoms->domain;
    const hy_region *all = domain->regions->region, *last = all + domain->comm->count - 1;
    const int64_t planes = s->plan->settings.grid[0];
    const int skew = (int)lround(((double)all->lowest + last->highest - 1) / 2 * (double)planes);
    const int first =
        (int)((all[rank].first_column * planes + last->end_column / 2) / last->end_column);
    const int end =
        (int)((all[rank].end_column * planes + last->end_column / 2) / last->end_column);

    return planes_from(s, first + skew, end - first);
}

/* That a domain transforms. */
static hy_mesh_range planes_of(const hy_mesh_share *s, int rank)
{
    if (hy_device_describe(s->atoms->dev)->backend != HY_BACKEND_HOST)
        return hy_planes_of_slab(s, rank);

    const hy_mesh_range owned = hy_planes_of_owner(s, rank);

    return planes_from(s, owned.first,
                       owned.count > 0 ? owned.count + s->plan->settings.order - 1 : 0);
}

hy_mesh_range hy_own_planes(const hy_mesh_share *s, int planes)
{
    return s ? planes_of(s, s->atoms->domain->comm->rank) : (hy_mesh_range){0, planes};
}

/* The leader's share is never empty, as it adds the background of a net charge. */
static int first_line(const hy_comm *comm, int rank, int lines)
{
    const int runs = HY_CEIL_DIV(lines, LINE_RUN);

    return HY_MIN(HY_CEIL_DIV(runs * rank, comm->count) * LINE_RUN, lines);
}

hy_mesh_range hy_own_lines(const hy_mesh_share *s, int lines)
{
    if (!s)
        return (hy_mesh_range){0, lines};

    const hy_comm *comm = s->atoms->domain->comm;
    const int first = first_line(comm, comm->rank, lines);

    return (hy_mesh_range){first, first_line(comm, comm->rank + 1, lines) - first};
}

static hy_status upload_places(hy_mesh_share *s, const hy_int4 *blocks, hy_error *err)
{
    enum { PAIRS_IN_UNIT = HY_MAIL_UNIT / sizeof(hy_float2) };
    const hy_comm *comm = s->atoms->domain->comm;
    const int planes = s->plan->settings.grid[0];
    hy_int2 there[HY_MAX_RANKS], back[HY_MAX_RANKS];
    int holders[HY_PME_MAX_SIDE] = {0};
    hy_int2 *places;

    HY_TRY(HY_DOWNLOAD(&s->to_solver->routes, there, comm->count, err));
    HY_TRY(HY_DOWNLOAD(&s->from_solver->routes, back, comm->count, err));
    HY_TRY(HY_NEW(&places, (size_t)comm->count * planes, err));
    memset(places, -1, (size_t)comm->count * planes * sizeof *places);
    for (int other = 0; other < comm->count; other++) {
        for (int row = 0; row < blocks[other].y && other != comm->rank; row++) {
            const int plane = (blocks[other].x + row) % planes;
            const int start = row * blocks[comm->rank].w;

            places[holders[plane]++ * planes + plane] = (hy_int2){
                PAIRS_IN_UNIT * there[other].y + start, PAIRS_IN_UNIT * back[other].x + start};
            s->layers = HY_MAX(s->layers, holders[plane]);
        }
    }

    const hy_status status =
        HY_ALLOC_FROM(s->atoms->dev, &s->places, places, (size_t)s->layers * planes, err);

    free(places);
    return status;
}

hy_status hy_mesh_share_connect(hy_mesh_share *s, hy_mem *spectrum, hy_spectrum_shape shape,
                                hy_error *err)
{
    const hy_domain *domain = s->atoms->domain;
    const int ranks = domain->comm->count;
    size_t there[HY_MAX_RANKS * HY_MAX_RANKS], back[HY_MAX_RANKS * HY_MAX_RANKS];
    hy_int4 blocks[HY_MAX_RANKS] = {{0}};

    s->spectrum = spectrum;
    s->shape = shape;
    for (int rank = 0; rank < ranks; rank++) {
        const hy_mesh_range planes = planes_of(s, rank);
        const int first = hy_place_of_line(shape, first_line(domain->comm, rank, shape.lines));
        const int end = hy_place_of_line(shape, first_line(domain->comm, rank + 1, shape.lines));

        blocks[rank] = (hy_int4){planes.first, planes.count, first, end - first};
    }
    for (int from = 0; from < ranks; from++)
        for (int solver = 0; solver < ranks; solver++)
            there[from * ranks + solver] = back[solver * ranks + from] =
                sizeof(hy_float2) * blocks[from].y * blocks[solver].w;
    HY_TRY(HY_ALLOC_FROM(s->atoms->dev, &s->blocks, blocks, ranks, err));
    HY_TRY(hy_link_add_channel(domain->link, there, &s->to_solver, err));
    HY_TRY(hy_link_add_channel(domain->link, back, &s->from_solver, err));
    return s->copy_waves ? upload_places(s, blocks, err) : HY_OK;
}

hy_own_part hy_own_part_of(const hy_mesh_share *s)
{
    if (!s)
        return (hy_own_part){0};

    const int all = s->plan->settings.grid[0];
    const hy_mesh_range planes = hy_own_planes(s, all);

    return (hy_own_part){.cells = s->atoms->cells,
                         .room = hy_own_region(s->atoms->domain).slots,
                         .first_plane = planes.first,
                         .starts =
                             planes.count - (planes.count < all ? s->plan->settings.order - 1 : 0),
                         .offset = s->atoms->domain->offset};
}

static void copy_waves(hy_mesh_share *s, hy_stream *stream, const hy_channel *channel)
{
    const hy_comm *comm = s->atoms->domain->comm;
    const int planes = s->plan->settings.grid[0];
    hy_grid grid =
        hy_grid_for(s->atoms->dev, 1 + s->shape.pitch / comm->count / WAVES_AN_ITEM, GROUP);

    grid.groups[1] = hy_own_planes(s, planes).count;
    grid.groups[2] = comm->count;
    HY_LAUNCH(stream, s->copy_waves, grid, HY_INT(comm->rank), HY_INT(planes),
              HY_INT(s->shape.pitch), HY_INT(channel == s->from_solver), HY_BUF(s->blocks),
              HY_BUF(channel->routes), HY_MEM(s->spectrum), HY_MEM(channel->mail));
}

void hy_mesh_share_to_solvers(hy_mesh_share *s, hy_stream *stream)
{
    copy_waves(s, stream, s->to_solver);
    hy_channel_pass(s->to_solver, stream);
}

void hy_mesh_share_from_solvers(hy_mesh_share *s, hy_stream *stream)
{
    hy_channel_pass(s->from_solver, stream);
    copy_waves(s, stream, s->from_solver);
}
