/* The mesh on the host's threads. */
#ifndef HY_MD_PME_HOST_MESH_H
#define HY_MD_PME_HOST_MESH_H

#include "md/forces/pme/share.h"

typedef struct hy_host_mesh hy_host_mesh;

/* The plan must outlive it. Destroy *out after a failure too. */
hy_status hy_host_mesh_create(const hy_pme_plan *plan, hy_atoms *atoms, hy_mesh_share *share,
                              hy_host_mesh **out, hy_error *err);
void hy_host_mesh_destroy(hy_host_mesh *mesh);
void hy_host_mesh_compute(hy_host_mesh *mesh, hy_stream *stream, hy_pme_stage stage, bool summing);
void hy_host_mesh_copy_potential(const hy_host_mesh *mesh, float *to);

#endif
