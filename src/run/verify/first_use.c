#include "run/verify/first_use.h"

#include "device/trust.h"
#include "run/verify/sample.h"

#include <stdlib.h>
#include <string.h>

/* One core takes 0.1 s for DHFR's 24,000 atoms, and the time grows in proportion. */
enum { MOST_ATOMS = 250000, MOST_MESH_POINTS = 1 << 23 };

static bool is_too_large(const hy_system *system)
{
    const int *grid = system->hamiltonian.ewald.grid;

    return system->topology.atom_count > MOST_ATOMS ||
           (double)grid[0] * grid[1] * grid[2] > MOST_MESH_POINTS;
}

static hy_status distrust(const hy_device_info *info, const hy_error *cause, hy_error *err)
{
    return hy_fail(
        err, HY_DEVICE,
        "%s, %s (%s), gives wrong results: %s. Run with -device cpu, or on another device "
        "that 'halyard devices' lists, and please report this with the output of "
        "'halyard devices --test'",
        info->spec, info->name, info->driver, cause->message);
}

/* A comparison uses *md up, so that is made anew. */
static hy_status verify(hy_device *dev, const hy_system *system, bool is_split, hy_md **md,
                        hy_error *err)
{
    const hy_cache_key kernels = hy_kernel_set_of(dev);
    const bool takes_sample = is_split || is_too_large(system);
    hy_agreement agreement = {0};
    hy_error cause;

    if (hy_kernel_set_is_trusted(&kernels))
        return HY_OK;
    const hy_status status = takes_sample
                                 ? hy_compare_sample_with_cpu(dev, true, &agreement, &cause)
                                 : hy_compare_with_cpu(*md, system, &agreement, &cause);

    if (status != HY_OK)
        return agreement.compared ? distrust(hy_device_describe(dev), &cause, err)
                                  : hy_fail(err, status, "%s", cause.message);
    if (agreement.compared)
        hy_kernel_set_trust(&kernels);
    if (takes_sample)
        return HY_OK;
    hy_md_destroy(*md);
    return hy_md_create(dev, system, md, err);
}

hy_status hy_md_create_verified(hy_device *dev, hy_crew *crew, const hy_system *system, hy_md **out,
                                hy_error *err)
{
    const char *wanted = getenv("HALYARD_CHECK_FORCES");

    HY_TRY(hy_md_create_split(dev, crew, system, out, err));
    if (hy_device_describe(dev)->backend == HY_BACKEND_HOST || (wanted && strcmp(wanted, "0") == 0))
        return HY_OK;
    const hy_status status = verify(dev, system, crew != NULL, out, err);

    if (status != HY_OK) {
        hy_md_destroy(*out);
        *out = NULL;
    }
    return status;
}
