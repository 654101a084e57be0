/* From the mesh's charges to its potential, on CUDA and OpenCL devices. */
#ifndef HY_MD_PME_GPU_WAVES_H
#define HY_MD_PME_GPU_WAVES_H

#include "md/pme/plan.h"

/* A kernel's groups each take `lines` lines of the mesh. */
typedef struct {
    int lines;
    hy_grid grid;
} hy_wave_pass;

typedef struct {
    hy_ewald ewald;
    bool whole_planes; /* Then the kernels for y do z too. */
    hy_wave_pass pass[3];
    hy_kernel *forward_y, *forward_z, *solve, *backward_z, *backward_y;
    hy_float2_buffer roots; /* Of x, y and z in turn. */
    hy_float4_buffer wave_lines;
    HY_BUFFER(hy_wave_x) waves_x;
    hy_float2_buffer spectrum;
} hy_gpu_waves;

/* Takes zeroed memory. Release it after a failure too. */
hy_status hy_gpu_waves_init(hy_gpu_waves *waves, hy_device *dev, const hy_pme_plan *plan,
                            hy_error *err);
void hy_gpu_waves_release(hy_gpu_waves *waves);

/* Leaves the charges zero. One of their units is charge_unit e. */
void hy_gpu_waves_solve(const hy_gpu_waves *waves, hy_stream *stream, const hy_atoms *atoms,
                        hy_int_buffer charges, float charge_unit, hy_float_buffer potential,
                        bool summing);

#endif
