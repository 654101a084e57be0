/* A reciprocal-space sum in which perturbed atoms take part: Coulomb's, or one of LJ-PME's. It
 * takes the place of the simulation's own, and leaves out the background of a net charge. See
 * mesh_part.h. */
#ifndef HY_MD_ALCHEMY_MESHES_H
#define HY_MD_ALCHEMY_MESHES_H

#include "md/alchemy/context.h"
#include "md/alchemy/mesh_part.h"
#include "md/forces/pme/pme.h"

typedef struct {
    hy_atoms atoms; /* The system's, but for sorted_x; HY_MESH_END also has its own outputs. */
    hy_pme *pme;    /* NULL if this part is always zero. */
    hy_stream *stream;
    hy_event *done;
} hy_mesh_part;

typedef struct {
    const hy_alchemy_context *context;
    hy_lambda_kind kind;
    hy_float2_buffer charges; /* [atoms] in states A and B; for LJ-PME, the weights. */
    hy_kernel *charge;
    hy_mesh_part part[HY_MESH_PARTS];
} hy_meshes;

/* Each starts from zeros, which do nothing. Release after a failure too. `mesh` is below
 * HY_LJ_MESHES, and `length` is hy_lj_pme_length of the whole system. */
hy_status hy_meshes_init_coulomb(hy_meshes *m, const hy_alchemy_context *context, hy_error *err);
hy_status hy_meshes_init_lj(hy_meshes *m, const hy_alchemy_context *context, int mesh,
                            double length, hy_error *err);
void hy_meshes_release(hy_meshes *m);

/* The parts run side by side, from `fork` until `stream` joins them. */
void hy_meshes_start(hy_meshes *m, hy_event *fork, hy_quantities quantities, hy_alchemy_job job);
void hy_meshes_join(hy_meshes *m, hy_stream *stream, hy_quantities quantities);

#endif
