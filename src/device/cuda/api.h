/* The part of CUDA's driver API (11.4 and later) that we use, declared here so that building needs
 * no toolkit. Handles are void *, and results, enumerations and devices are int. */
#ifndef HY_DEVICE_CUDA_API_H
#define HY_DEVICE_CUDA_API_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* cuda.h's values, under its names. */
enum {
    HY_CUDA_ERROR_OUT_OF_MEMORY = 2,
    HY_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
    HY_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = 8,
    HY_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    HY_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
    HY_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
    HY_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
    HY_CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED = 115,
    HY_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
    HY_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
    HY_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
    HY_CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT = 9,
    HY_CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION = 6,
    HY_CU_STREAM_NON_BLOCKING = 1,
    HY_CU_STREAM_SET_CAPTURE_DEPENDENCIES = 1,
    HY_CU_STREAM_CAPTURE_MODE_THREAD_LOCAL = 1,
    HY_CU_EVENT_DISABLE_TIMING = 2,
    HY_CU_MEM_ALLOCATION_TYPE_PINNED = 1,
    HY_CU_MEM_LOCATION_TYPE_DEVICE = 1,
    HY_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11,
    HY_CU_POINTER_ATTRIBUTE_RANGE_SIZE = 12,
    HY_CU_MEMPOOL_ATTR_RELEASE_THRESHOLD = 4,
    HY_CU_TENSOR_MAP_DATA_TYPE_FLOAT16 = 6,
    HY_CU_TENSOR_MAP_INTERLEAVE_NONE = 0,
    HY_CU_TENSOR_MAP_SWIZZLE_128B = 3,
    HY_CU_TENSOR_MAP_L2_PROMOTION_L2_128B = 2,
    HY_CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE = 0,
    HY_CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY = 8
};

/* CUmemPoolProps */
typedef struct {
    int allocation_type, handle_types, location_type, location_id;
    void *reserved[9];
} hy_cuda_pool_properties;

/* CUlaunchAttribute */
typedef struct {
    int id;
    _Alignas(8) int value[16];
} hy_cuda_launch_attribute;

/* CUlaunchConfig */
typedef struct {
    unsigned groups[3], size[3], shared_bytes;
    void *stream;
    const hy_cuda_launch_attribute *attributes;
    unsigned attribute_count;
} hy_cuda_launch_config;

/* X(name, the suffix of its symbol, parameters) */
/* clang-format off */
#define HY_CUDA_FUNCTIONS(X)                                                                       \
    X(Init, , unsigned flags)                                                                      \
    X(DriverGetVersion, , int *version)                                                            \
    X(GetErrorString, , int result, const char **text)                                             \
    X(DeviceGetCount, , int *count)                                                                \
    X(DeviceGet, , int *device, int index)                                                         \
    X(DeviceGetName, , char *name, int capacity, int device)                                       \
    X(DeviceGetAttribute, , int *value, int attribute, int device)                                 \
    X(DeviceTotalMem, _v2, size_t *bytes, int device)                                              \
    X(DevicePrimaryCtxRetain, , void **context, int device)                                        \
    X(DevicePrimaryCtxRelease, _v2, int device)                                                    \
    X(CtxGetCurrent, , void **context)                                                             \
    X(CtxGetDevice, , int *device)                                                                 \
    X(CtxSetCurrent, , void *context) \
    X(CtxPushCurrent, _v2, void *context)                                                          \
    X(CtxPopCurrent, _v2, void **context)                                                          \
    X(CtxEnablePeerAccess, , void *peer, unsigned flags)                                           \
    X(CtxGetStreamPriorityRange, , int *least, int *greatest)                                      \
    X(StreamCreateWithPriority, , void **stream, unsigned flags, int priority)                     \
    X(StreamDestroy, _v2, void *stream)                                                            \
    X(StreamGetCtx, , void *stream, void **context) \
    X(StreamSynchronize, , void *stream)                                                           \
    X(StreamWaitEvent, , void *stream, void *event, unsigned flags)                                \
    X(StreamBeginCapture, _v2, void *stream, int mode)                                             \
    X(StreamEndCapture, , void *stream, void **graph)                                              \
    X(StreamIsCapturing, , void *stream, int *state)                                               \
    X(EventCreate, , void **event, unsigned flags)                                                 \
    X(EventDestroy, _v2, void *event)                                                              \
    X(EventRecord, , void *event, void *stream)                                                    \
    X(EventSynchronize, , void *event)                                                             \
    X(EventElapsedTime, , float *milliseconds, void *start, void *end)                             \
    X(GraphInstantiateWithFlags, , void **executable, void *graph, unsigned long long flags)       \
    X(GraphUpload, , void *executable, void *stream)                                               \
    X(GraphLaunch, , void *executable, void *stream)                                               \
    X(GraphDestroy, , void *graph)                                                                 \
    X(GraphExecDestroy, , void *executable)                                                        \
    X(MemAlloc, _v2, uint64_t *address, size_t bytes)                                              \
    X(MemFree, _v2, uint64_t address)                                                              \
    X(PointerGetAttributes, , unsigned count, int *attributes, void **values, uint64_t address)    \
    X(MemPoolCreate, , void **pool, const hy_cuda_pool_properties *properties)                     \
    X(MemPoolSetAttribute, , void *pool, int attribute, void *value)                               \
    X(MemPoolDestroy, , void *pool)                                                                \
    X(MemAllocFromPoolAsync, , uint64_t *address, size_t bytes, void *pool, void *stream)          \
    X(MemFreeAsync, , uint64_t address, void *stream)                                              \
    X(MemHostAlloc, , void **host, size_t bytes, unsigned flags)                                   \
    X(MemFreeHost, , void *host)                                                                   \
    X(MemcpyHtoDAsync, _v2, uint64_t to, const void *from, size_t bytes, void *stream)             \
    X(MemcpyDtoHAsync, _v2, void *to, uint64_t from, size_t bytes, void *stream)                   \
    X(MemcpyDtoDAsync, _v2, uint64_t to, uint64_t from, size_t bytes, void *stream)                \
    X(MemcpyPeerAsync, , uint64_t to, void *to_context, uint64_t from, void *from_context,         \
      size_t bytes, void *stream)                                                                  \
    X(MemsetD8Async, , uint64_t address, unsigned char value, size_t bytes, void *stream)          \
    X(ModuleLoadData, , void **module, const void *image)                                          \
    X(ModuleUnload, , void *module)                                                                \
    X(ModuleGetFunction, , void **function, void *module, const char *name)                        \
    X(FuncGetAttribute, , int *value, int attribute, void *function)                               \
    X(FuncSetAttribute, , void *function, int attribute, int value)                                \
    X(LaunchKernel, , void *function, unsigned groups_x, unsigned groups_y, unsigned groups_z,     \
      unsigned size_x, unsigned size_y, unsigned size_z, unsigned shared_bytes, void *stream,      \
      void **arguments, void **extra)
/* clang-format on */

typedef struct {
#define HY_DECLARE(name, suffix, ...) int (*(name))(__VA_ARGS__);
    HY_CUDA_FUNCTIONS(HY_DECLARE)
#undef HY_DECLARE
    /* These two may be NULL before CUDA 12.0. */
    int (*LaunchKernelEx)(const hy_cuda_launch_config *config, void *function, void **arguments,
                          void **extra);
    int (*TensorMapEncodeTiled)(void *map, int type, uint32_t rank, void *address,
                                const uint64_t *extent, const uint64_t *strides,
                                const uint32_t *box, const uint32_t *element_strides,
                                int interleave, int swizzle, int promotion, int fill);
    /* NULL before CUDA 11.3. */
    int (*StreamUpdateCaptureDependencies)(void *stream, void **nodes, size_t count,
                                           unsigned flags);
    /* NULL before CUDA 12.4. */
    int (*FuncGetParamInfo)(void *function, size_t index, size_t *offset, size_t *bytes);
    int version; /* 12040 for 12.4 */
} hy_cuda_api;

/* Opens and initialises the driver. */
hy_status hy_cuda_load(hy_cuda_api *api, hy_error *err);
hy_status hy_cuda_check(const hy_cuda_api *api, int result, const char *operation, hy_error *err);

/* Calls a function that needs no context. */
#define HY_CUDA_CALL(api, err, name, ...)                                                          \
    hy_cuda_check(api, (api)->name(__VA_ARGS__), "cu" #name, err)

#endif
