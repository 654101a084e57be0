/* The kernels of share.h.
 *
 * Layout: blocks is [ranks]: a domain's first plane and their number (x, y), and where its lines
 *         start in a plane and how many pairs they take (z, w). A message is [planes][pairs].
 *         For mail and routes, see comm/link.h.
 */
#include "device/dialect.h"

/* Between the spectrum and the messages to or from every other domain. They have this domain's
 * planes of the other's lines; or, with `own_lines`, the other's planes of this one's.
 * Launch: any grid in x and y, by a layer in z for each domain. */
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
