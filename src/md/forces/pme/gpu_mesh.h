/* The mesh on CUDA and OpenCL devices. */
#ifndef HY_MD_PME_GPU_MESH_H
#define HY_MD_PME_GPU_MESH_H

#include "md/forces/pme/share.h"

typedef struct hy_gpu_mesh hy_gpu_mesh;

/* The plan must outlive it. Destroy *out after a failure too. */
hy_status hy_gpu_mesh_create(const hy_pme_plan *plan, hy_atoms *atoms, hy_mesh_share *share,
                             hy_gpu_mesh **out, hy_error *err);
void hy_gpu_mesh_destroy(hy_gpu_mesh *mesh);
void hy_gpu_mesh_compute(hy_gpu_mesh *mesh, hy_stream *stream, hy_pme_stage stage, bool summing);
void hy_gpu_mesh_copy_potential(const hy_gpu_mesh *mesh, hy_stream *stream, hy_float_buffer *to);

#endif
