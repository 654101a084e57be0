/* Reports a link whose nearest image can no longer be trusted.
 *
 * Launch: any grid.
 */
#include "md/domain/progress.h"
#include "md/forces/images/link.h"

HY_KERNEL void hy_watch_images(int count, int offset, int module,
                               HY_GLOBAL const hy_long_link *links, HY_GLOBAL const hy_box *box,
                               HY_GLOBAL const hy_float4 *x, HY_GLOBAL hy_progress *progress)
{
    HY_FOR_EACH(n, count) {
        const hy_long_link link = links[n];
        const hy_vec3 d = hy_separation(*box, hy_xyz(x[link.to]), hy_xyz(x[link.from]));

        if (!hy_image_is_safe(*box, link, d))
            hy_report_failure(progress, offset, module, n);
    }
}
