/* Does nothing, but holds the next kernel of its stream back until the previous one has ended.
 *
 * Launch: one work-item.
 */
#include "device/dialect.h"

HY_KERNEL void hy_pause(int unused)
{
    hy_await_previous();
    hy_admit_next();
    (void)unused;
}
