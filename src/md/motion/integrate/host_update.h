/* hy_update of update.cl, shaped for a CPU: a vector of units at a time, and each thread takes the
 * units in its own share of the slots, whose forces are in its cache. */
#ifndef HY_MD_HOST_UPDATE_H
#define HY_MD_HOST_UPDATE_H

#include "base/simd_level.h"
#include "md/domain/atoms.h"
#include "md/motion/integrate/shared.h"

/* The vector code has GROMACS's default settings of LINCS built in. */
enum { HY_HOST_LINCS_ORDER = 4, HY_HOST_LINCS_ITERATIONS = 1 };

static inline bool hy_host_update_serves(hy_update_settings s)
{
    return s.units.free_end == s.units.end &&
           (s.units.clusters_end == 0 || (s.lincs_order == HY_HOST_LINCS_ORDER &&
                                          s.lincs_iterations == HY_HOST_LINCS_ITERATIONS));
}

enum { HY_UNIT_KINDS = 3 };

typedef struct {
    _Alignas(64) int32_t count[HY_UNIT_KINDS];
    double r_f[9];
} hy_update_part;

/* Pointers are to the host device's buffers, as update.cl takes them. */
typedef struct {
    hy_update_settings settings;
    const hy_atoms *atoms;
    const hy_int4 *unit_atoms;
    const hy_float4 *shapes;
    const hy_atom_groups *groups;
    const hy_coupling_factors *factors;
    hy_progress *progress;

    int parts;
    int32_t *unit_of; /* [atoms] The unit that starts with this atom, or -1. */
    /* Renewed at each search: a part's units, kind after kind, from the place of its first slot. */
    int32_t *order;       /* [slots] */
    hy_update_part *part; /* [parts] */
} hy_host_update;

typedef void hy_host_update_fn(const hy_host_update *update, int flags, int offset);
HY_SIMD_DECLARE(hy_host_update_fn, hy_host_update_step);

#endif
