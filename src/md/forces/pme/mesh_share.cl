/* The kernels of share.h.
 *
 * Layout: blocks is [ranks]: a domain's first plane and their number (x, y), and where its lines
 *         start in a plane and how many pairs they take (z, w). A message is [planes][pairs]. mail
 * and routes as in comm/link.h. Launch: any grid. */
#include "md/domain/cells.h"
#include "md/domain/forces.h"
#include "md/domain/progress.h"

/* Copies the own columns' slots, and fills the rest of the room. An atom's fraction of edge a must
 * lie no more than `width` above `lowest`, or an image of that. */
HY_KERNEL void hy_take_mesh_atoms(hy_cells cells, int room, float lowest, float width, int offset,
                                  HY_GLOBAL const hy_box *HY_RESTRICT box,
                                  HY_GLOBAL const int32_t *HY_RESTRICT cell_start,
                                  HY_GLOBAL const hy_float4 *HY_RESTRICT sorted_x,
                                  HY_GLOBAL const int32_t *HY_RESTRICT atom_of,
                                  HY_GLOBAL hy_float4 *HY_RESTRICT own_x,
                                  HY_GLOBAL int32_t *HY_RESTRICT own_atom_of,
                                  HY_GLOBAL hy_progress *progress)
{
    hy_await_previous();

    const hy_int2 own = hy_own_slots(cells, cell_start);

    if (hy_global_id() == 0 && own.y - own.x > room)
        hy_report_outgrown(progress, offset, HY_OUTGREW_ROOM, 0);
    HY_FOR_EACH(i, room) {
        const bool is_own = own.x + i < own.y;
        const hy_float4 atom = is_own ? sorted_x[own.x + i] : hy_filler();
        const float beyond = hy_fractions(*box, hy_xyz(atom)).x - lowest;

        own_x[i] = atom;
        own_atom_of[i] = is_own ? atom_of[own.x + i] : -1;
        if (atom.w != 0 && beyond - hy_floor(beyond) > width)
            hy_report_outgrown(progress, offset, HY_OUTGREW_PLANES, 0);
    }
}

/* Moves the copies' narrow forces to the slots' own. */
HY_KERNEL void hy_return_mesh_forces(hy_cells cells, int room, int slots,
                                     HY_GLOBAL const int32_t *HY_RESTRICT cell_start,
                                     HY_GLOBAL int32_t *HY_RESTRICT own_narrow,
                                     HY_GLOBAL int32_t *HY_RESTRICT narrow)
{
    hy_await_previous();

    const hy_int2 own = hy_own_slots(cells, cell_start);

    for (int d = 0; d < 3; d++) {
        HY_FOR_EACH(i, hy_imin(own.y - own.x, room)) {
            const int32_t f = own_narrow[d * room + i];

            own_narrow[d * room + i] = 0;
            if (HY_ON_HOST)
                narrow[d * slots + own.x + i] += f;
            else
                hy_atomic_add_int(narrow + d * slots + own.x + i, f);
        }
    }
}

/* Between the spectrum and the messages to or from every other domain. They have this domain's
 * planes of the other's lines; or, with `own_lines`, the other's planes of this one's. Launch: any
 * grid in x and y, by a layer in z for each domain. */
HY_KERNEL void hy_copy_waves(int rank, int planes, int pitch, int own_lines, int takes,
                             HY_GLOBAL const hy_int4 *HY_RESTRICT blocks,
                             HY_GLOBAL const hy_int2 *HY_RESTRICT routes,
                             HY_GLOBAL hy_float2 *HY_RESTRICT spectrum,
                             HY_GLOBAL hy_float2 *HY_RESTRICT mail)
{
    const int other = hy_group_id_z();
    const hy_int4 rows = blocks[own_lines ? other : rank];
    const hy_int4 lines = blocks[own_lines ? rank : other];

    for (int row = hy_group_id_y(); row < rows.y && other != rank; row += hy_group_count_y()) {
        HY_GLOBAL hy_float2 *waves = spectrum + (rows.x + row) % planes * pitch + lines.z;
        HY_GLOBAL hy_float2 *sent =
            mail + 2 * (takes ? routes[other].y : routes[other].x) + row * lines.w;
        HY_GLOBAL hy_float2 *to = takes ? waves : sent;
        HY_GLOBAL const hy_float2 *from = takes ? sent : waves;

        HY_FOR_EACH(i, lines.w) {
            to[i] = from[i];
        }
    }
}

/* Adds the other domains' parts of this one's lines to its own, in the order of their ranks.
 * Launch: any grid in x, by a row in y for each plane. */
HY_KERNEL void hy_add_waves(int rank, int ranks, int planes, int pitch,
                            HY_GLOBAL const hy_int4 *HY_RESTRICT blocks,
                            HY_GLOBAL const hy_int2 *HY_RESTRICT routes,
                            HY_GLOBAL hy_float2 *HY_RESTRICT spectrum,
                            HY_GLOBAL const hy_float2 *HY_RESTRICT mail)
{
    const int plane = hy_group_id_y();
    const hy_int4 own = blocks[rank];
    HY_GLOBAL hy_float2 *waves = spectrum + plane * pitch + own.z;
    bool is_set = (plane - own.x + planes) % planes < own.y;

    for (int from = 0; from < ranks; from++) {
        const int row = (plane - blocks[from].x + planes) % planes;

        if (from == rank || row >= blocks[from].y)
            continue;

        HY_GLOBAL const hy_float2 *part = mail + 2 * routes[from].y + row * own.w;

        HY_FOR_EACH(i, own.w) {
            waves[i] =
                is_set ? hy_make_float2(waves[i].x + part[i].x, waves[i].y + part[i].y) : part[i];
        }
        is_set = true;
    }
    HY_FOR_EACH(i, is_set ? 0 : own.w) {
        waves[i] = hy_make_float2(0, 0);
    }
}
