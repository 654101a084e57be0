/* A domain's share of the mesh (domain/domain.h).
 *
 * On a GPU, a domain spreads the atoms of its own columns; on the host, those that start in the
 * planes that it owns (handover.h). It transforms the planes that they touch along y and z.
 * Transforms are linear, so where several domains touch a plane, its spectrum is the sum of theirs.
 * Each then takes a share of the lines along x: it adds up all domains' parts of them, solves them,
 * and returns to each domain the planes that it needs. */
#ifndef HY_MD_PME_SHARE_H
#define HY_MD_PME_SHARE_H

#include "md/domain/atoms.h"
#include "md/forces/pme/own_part.h"
#include "md/forces/pme/plan.h"

/* Consecutive planes, or lines. Planes go on at 0 after the last. */
typedef struct {
    int first, count;
} hy_mesh_range;

/* Which of a range's planes that is, of `planes` in all; no less than their number if it is none.
 */
static inline int hy_row_in(hy_mesh_range range, int plane, int planes)
{
    return (plane - range.first + planes) % planes;
}

/* The spectrum is [planes][pitch] pairs of floats. It has `lines` in rows of `row`, which start
 * `row_pitch` lines apart, and a line takes `width` pairs of each plane. */
typedef struct {
    int pitch;
    int lines, row, row_pitch, width;
} hy_spectrum_shape;

static inline int hy_place_of_line(hy_spectrum_shape shape, int line)
{
    return (line / shape.row * shape.row_pitch + line % shape.row) * shape.width;
}

/* Starts from zeros. */
typedef struct hy_mesh_share {
    const hy_atoms *atoms;
    const hy_pme_plan *plan;
    hy_mem *spectrum;
    hy_spectrum_shape shape;
    HY_BUFFER(hy_int4) blocks; /* [ranks] See mesh_share.cl. */
    const hy_channel *to_solver, *from_solver;
    /* On a GPU. */
    hy_kernel *copy_waves;
    int layers;
    HY_BUFFER(hy_int2) places; /* See hy_solver_share. */
} hy_mesh_share;

/* Release it after a failure too. */
hy_status hy_mesh_share_init(hy_mesh_share *share, const hy_pme_plan *plan, hy_atoms *atoms,
                             hy_error *err);
void hy_mesh_share_release(hy_mesh_share *share);

/* Those that the atoms in a domain's columns may touch, and those that it owns on the host. */
hy_mesh_range hy_planes_of_slab(const hy_mesh_share *share, int rank);
hy_mesh_range hy_planes_of_owner(const hy_mesh_share *share, int rank);

/* These three take NULL for a mesh that is not shared. */
hy_mesh_range hy_own_planes(const hy_mesh_share *share, int planes);
hy_mesh_range hy_own_lines(const hy_mesh_share *share, int lines);
hy_own_part hy_own_part_of(const hy_mesh_share *share);

hy_status hy_mesh_share_connect(hy_mesh_share *share, hy_mem *spectrum, hy_spectrum_shape shape,
                                hy_error *err);

/* On a GPU, before and after the solver. */
void hy_mesh_share_to_solvers(hy_mesh_share *share, hy_stream *stream);
void hy_mesh_share_from_solvers(hy_mesh_share *share, hy_stream *stream);

/* On the host, in the order of a step. Between a post and a take comes the channel's pass. Threads
 * may call them at once, for different planes or lines. The spectrum holds only the domain's own
 * lines, and `waves` is a whole plane. */
void hy_post_plane(const hy_mesh_share *share, int plane, const hy_float2 *waves);
void hy_take_lines(const hy_mesh_share *share, hy_mesh_range lines);
void hy_post_lines(const hy_mesh_share *share, hy_mesh_range lines);
void hy_take_plane(const hy_mesh_share *share, int plane, hy_float2 *waves);

#endif
