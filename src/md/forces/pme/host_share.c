/* The messages of share.h on the host. Each thread copies the waves that it has just computed or is
 * about to, so they stay in its cache. For the layout, see mesh_share.cl. */
#include "md/forces/pme/share.h"

#include "base/prefetch.h"

#include <string.h>

static const hy_int4 *blocks_of(const hy_mesh_share *s)
{
    return HY_HOST(&s->blocks);
}

static int row_of(const hy_mesh_share *s, int rank, int plane)
{
    const hy_int4 block = blocks_of(s)[rank];

    return hy_row_in((hy_mesh_range){block.x, block.y}, plane, s->plan->settings.grid[0]);
}

static hy_float2 *in_spectrum(const hy_mesh_share *s, int plane, int place)
{
    return (hy_float2 *)hy_mem_native(s->spectrum) + (size_t)plane * s->shape.pitch + place;
}

static hy_float2 *outgoing(const hy_channel *channel, int to)
{
    return hy_outgoing_on_host(channel, to);
}

static hy_float2 *incoming(const hy_channel *channel, int from)
{
    return hy_incoming_on_host(channel, from);
}

void hy_post_plane(const hy_mesh_share *s, int plane, const hy_float2 *waves)
{
    const hy_comm *comm = s->atoms->domain->comm;
    const size_t row = row_of(s, comm->rank, plane);

    for (int to = 0; to < comm->count; to++) {
        const hy_int4 block = blocks_of(s)[to];

        memcpy(to == comm->rank ? in_spectrum(s, plane, block.z)
                                : outgoing(s->to_solver, to) + row * block.w,
               waves + block.z, block.w * sizeof *waves);
    }
}

void hy_take_plane(const hy_mesh_share *s, int plane, hy_float2 *waves)
{
    const hy_comm *comm = s->atoms->domain->comm;
    const size_t row = row_of(s, comm->rank, plane);

    for (int from = 0; from < comm->count; from++) {
        const hy_int4 block = blocks_of(s)[from];

        memcpy(waves + block.z,
               from == comm->rank ? in_spectrum(s, plane, block.z)
                                  : incoming(s->from_solver, from) + row * block.w,
               block.w * sizeof *waves);
    }
}

static void add(float *restrict sum, const float *restrict part, int count)
{
#pragma omp simd
    for (int i = 0; i < count; i++)
        sum[i] += part[i];
}

void hy_take_lines(const hy_mesh_share *s, hy_mesh_range lines)
{
    const hy_comm *comm = s->atoms->domain->comm;
    const hy_int4 own = blocks_of(s)[comm->rank];
    const int first = hy_place_of_line(s->shape, lines.first);
    const int count = hy_place_of_line(s->shape, lines.first + lines.count) - first;

    for (int plane = 0; plane < s->plan->settings.grid[0]; plane++) {
        hy_float2 *waves = in_spectrum(s, plane, first);

        if (row_of(s, comm->rank, plane) >= own.y)
            memset(waves, 0, count * sizeof *waves);
        for (int from = 0; from < comm->count; from++) {
            const ptrdiff_t row = row_of(s, from, plane);

            if (from != comm->rank && row < blocks_of(s)[from].y)
                add(&waves->x, &incoming(s->to_solver, from)[row * own.w + first - own.z].x,
                    2 * count);
        }
    }
}

void hy_post_lines(const hy_mesh_share *s, hy_mesh_range lines)
{
    const hy_comm *comm = s->atoms->domain->comm;
    const hy_int4 own = blocks_of(s)[comm->rank];
    const int first = hy_place_of_line(s->shape, lines.first);
    const int count = hy_place_of_line(s->shape, lines.first + lines.count) - first;

    for (int plane = 0; plane < s->plan->settings.grid[0]; plane++) {
        for (int to = 0; to < comm->count; to++) {
            const ptrdiff_t row = row_of(s, to, plane);

            if (to == comm->rank || row >= blocks_of(s)[to].y)
                continue;

            hy_float2 *sent = outgoing(s->from_solver, to) + row * own.w + first - own.z;

            if (row + 1 < blocks_of(s)[to].y)
                hy_prefetch_to_write(sent + own.w, count * sizeof *sent);
            memcpy(sent, in_spectrum(s, plane, first), count * sizeof *sent);
        }
    }
}
