/* Descriptors for the tensor copy engine of NVIDIA GPUs of compute capability 9.0 and later. */
#ifndef HY_DEVICE_TENSOR_MAP_H
#define HY_DEVICE_TENSOR_MAP_H

#include "device/device.h"

/* CUtensorMap. A kernel takes it by value, as a __grid_constant__ parameter. */
typedef struct {
    _Alignas(128) unsigned char bytes[128];
} hy_tensor_map;

/* A three-dimensional array of halves, copied a box at a time with the 128-byte swizzle, and with
 * zeros past its edges. HY_UNSUPPORTED except on CUDA 12 and later. */
hy_status hy_tensor_map_half(const hy_mem *mem, size_t byte_offset, const uint64_t extent[3],
                             const uint64_t stride_bytes[2], const uint32_t box[3],
                             hy_tensor_map *out, hy_error *err);

#endif
