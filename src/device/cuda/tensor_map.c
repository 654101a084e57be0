#include "device/tensor_map.h"

#include "device/cuda/cuda.h"

hy_status hy_tensor_map_half(const hy_mem *mem, size_t byte_offset, const uint64_t extent[3],
                             const uint64_t stride_bytes[2], const uint32_t box[3],
                             hy_tensor_map *out, hy_error *err)
{
    const uint32_t element_strides[3] = {1, 1, 1};
    const hy_cuda *cuda = hy_cuda_of(mem->dev);

    if (mem->dev->info.backend != HY_BACKEND_CUDA || !cuda->api.TensorMapEncodeTiled)
        return hy_fail(err, HY_UNSUPPORTED, "tensor maps need CUDA 12 or later");
    return HY_CUDA(cuda, err, TensorMapEncodeTiled, out, HY_CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 3,
                   (char *)mem->native + byte_offset, extent, stride_bytes, box, element_strides,
                   HY_CU_TENSOR_MAP_INTERLEAVE_NONE, HY_CU_TENSOR_MAP_SWIZZLE_128B,
                   HY_CU_TENSOR_MAP_L2_PROMOTION_L2_128B, HY_CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
}
