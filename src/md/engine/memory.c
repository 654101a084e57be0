/* The device memory that a simulation needs, found without a device: the engine's own code sets the
 * simulation up on a dry one. Only the pair list, which its first search sizes, is estimated. */
#include "md/engine/simulation.h"
#include "md/forces/pairs/gpu/gpu_pairs.h"

hy_status hy_md_device_bytes(const hy_system *system, size_t *bytes, hy_error *err)
{
    hy_device *dry;
    hy_md *md;

    HY_TRY(hy_device_open_dry(&dry, err));

    const hy_status status = hy_md_create(dry, system, &md, err);

    if (status == HY_OK)
        *bytes = hy_device_bytes_in_use(dry) +
                 hy_gpu_pairs_expected_bytes(md->atoms.layout.slots,
                                             md->info.gpu_list_entries / md->atoms.layout.atoms);
    hy_md_destroy(md);
    hy_device_close(dry);
    return status;
}
