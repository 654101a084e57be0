/* How the mesh's work is cut into groups on a CUDA or OpenCL device. */
#ifndef HY_MD_PME_GPU_SHAPE_H
#define HY_MD_PME_GPU_SHAPE_H

#include "md/forces/pme/plan.h"

/* The kernels for one axis. Each of their groups takes `lines` lines of the mesh. Along y and z,
 * the grid is that of one plane. */
typedef struct {
    int lines;
    hy_grid grid;
} hy_mesh_pass;

/* See bins.h, stages.h and the kernel files. */
typedef struct {
    hy_mesh_pass pass[3]; /* The lines along y make a strip; those along z are ROWS. */
    int strips, parts;
    int slab; /* Planes that are transformed along y and z before the next are begun. */
    int capacity;
    int count_pitch;
    int slow_radix;
    int gather_lanes;
    bool leads;     /* See hy_mesh_leads. Its groups then wait on the device for their turn. */
    bool is_shared; /* Among domains. */
    int slots;      /* The most that are spread. */
    hy_grid bin_grid, gather_grid;
} hy_mesh_shape;

hy_mesh_shape hy_choose_mesh_shape(const hy_device_info *info, const hy_pme_plan *plan,
                                   const hy_atoms *atoms, hy_box box);

/* The defines of both kernel files. */
void hy_mesh_defines(const hy_mesh_shape *shape, const hy_pme_plan *plan, char *text, size_t size);

#endif
