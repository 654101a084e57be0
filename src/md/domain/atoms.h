/* The system's state on the device: what every part of the step reads and adds to.
 *
 * Arrays of [atoms] go by local index (order.h). Pair and mesh forces work on a copy that is sorted
 * atom by atom, whose entries are called slots (cells.h). A search puts each atom in the box and
 * sorts the copy again, so molecules are not whole, and between searches atoms stray a little
 * outside the box.
 */
#ifndef HY_MD_ATOMS_H
#define HY_MD_ATOMS_H

#include "device/device.h"
#include "md/domain/box.h"
#include "md/domain/cells.h"
#include "md/domain/domain.h"
#include "md/domain/forces.h"
#include "md/domain/progress.h"
#include "md/domain/sums.h"
#include "system/system.h"

typedef HY_BUFFER(hy_float4) hy_float4_buffer;
typedef HY_BUFFER(hy_float2) hy_float2_buffer;
typedef HY_BUFFER(hy_int4) hy_int4_buffer;

/* What a force evaluation computes. Each level includes those before it, and more is allowed. */
typedef enum {
    HY_COMPUTE_FORCES,
    HY_COMPUTE_VIRIAL,
    HY_COMPUTE_ENERGIES,
    HY_QUANTITY_LEVELS
} hy_quantities;

enum { HY_GPU_LANES = 32 }; /* HY_LANES as GPU kernels see it. */

typedef struct {
    hy_device *dev;
    hy_domain *domain; /* NULL unless the simulation is split. x, slot_of and the wide forces then
                        * go on to the guests. */
    hy_layout layout;
    hy_cells cells;
    /* For copies of the state to and from the host: the main stream, or NULL; and pinned room. */
    hy_stream *stream;
    hy_float4 *staging; /* [atoms] */

    hy_float4_buffer x;    /* [atoms] position (nm), charge (e) */
    hy_float4_buffer v;    /* [atoms] velocity (nm/ps), 1 / mass (1/u; 0 for virtual sites) */
    hy_int_buffer slot_of; /* [atoms] */
    hy_int_buffer id_of;   /* [atoms] its number in the input */

    hy_float4_buffer sorted_x;           /* [slots] as x; whoever moves an atom writes both */
    hy_int_buffer sorted_type;           /* [slots] Lennard-Jones type (pairs/model.h) */
    hy_int_buffer atom_of;               /* [slots] */
    hy_int_buffer cell_start;            /* See cells.h. */
    HY_BUFFER(hy_list_radii) list_radii; /* [1] */

    hy_long_buffer wide_force; /* See forces.h. */
    hy_int_buffer narrow_force;
    hy_long_buffer sums; /* See sums.h. */

    HY_BUFFER(hy_box) box;           /* [1] */
    hy_float4_buffer images;         /* [HY_IMAGES + 1] hy_image_shift of that box */
    HY_BUFFER(hy_progress) progress; /* [1], and then its notices */
} hy_atoms;

/* Of all domains. */
static inline int hy_total_atoms(const hy_atoms *atoms)
{
    return atoms->domain ? atoms->domain->total_atoms : atoms->layout.atoms;
}

/* Allocates everything, zeroed. narrow_scale is as in forces.h. */
hy_status hy_atoms_init(hy_atoms *atoms, hy_device *dev, hy_domain *domain, int count,
                        hy_cells cells, float narrow_scale, hy_error *err);
void hy_atoms_release(hy_atoms *atoms);
/* Allocates a table from a value of `size` bytes for each atom, with room for the guests' too,
 * which then arrive with them. All domains make the same tables, in the same order, before their
 * halos. */
hy_status hy_atoms_add_trait(const hy_atoms *atoms, hy_mem **table, const void *values, size_t size,
                             hy_error *err);

hy_status hy_atoms_set_box(hy_atoms *atoms, hy_box box, hy_error *err);

/* The box of hy_first_edges. */
hy_box hy_first_box(const hy_system *system);

#endif
