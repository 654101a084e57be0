/* The kernel of share.h. The other side of its messages is in pme_solve.
 *
 * Layout: blocks is [ranks]: a domain's first plane and their number (x, y), and where its lines
 *         start in a plane and how many pairs they take (z, w). A message is [planes][pairs].
 *         For mail and routes, see comm/link.h.
 */
#include "device/dialect.h"

/* Between the spectrum and the messages to or from every other domain. They have this domain's
 * planes of the other's lines.
 * Launch: any grid in x and y, by a layer in z for each domain. */
HY_KERNEL void hy_copy_waves(int rank, int planes, int pitch, int takes,
                             HY_GLOBAL const hy_int4 *HY_RESTRICT blocks,
                             HY_GLOBAL const hy_int2 *HY_RESTRICT routes,
                             HY_GLOBAL hy_float2 *HY_RESTRICT spectrum,
                             HY_GLOBAL hy_float2 *HY_RESTRICT mail)
{
    const int other = hy_group_id_z();
    const hy_int4 rows = blocks[rank];
    const hy_int4 lines = blocks[other];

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
