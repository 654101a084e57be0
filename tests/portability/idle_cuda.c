/* A stand-in for libcuda.so.1, with one GPU that has memory but runs no kernel. It logs those that
 * it is given.
 *
 * HY_AS_ARCH     The compute capability, as 90.
 * HY_AS_LOCAL    The most bytes of shared memory that a group can ask for.
 * HY_AS_CUDA     The driver's version, as 13000.
 */
#include "device/cuda/api.h"
#include "kernel_log.h"

typedef struct function {
    struct function *next; /* In its module. */
    const char *heading;
    char name[128];
} function;

typedef struct {
    function *functions;
    char heading[4096];
} module;

static char any_handle;

static int give_handle(void **handle)
{
    *handle = &any_handle;
    return 0;
}

static void *pointer(uint64_t address)
{
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

int cuDriverGetVersion(int *version)
{
    *version = (int)setting("HY_AS_CUDA", 13000);
    return 0;
}

int cuDeviceGetCount(int *count)
{
    *count = 1;
    return 0;
}

int cuDeviceGetName(char *name, int capacity, int device)
{
    snprintf(name, (size_t)capacity, "Idle GPU %d", device);
    return 0;
}

static long attribute_of_device(int attribute)
{
    switch (attribute) {
    case HY_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return 1024;
    case HY_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
        return 48 << 10;
    case HY_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
        return setting("HY_AS_LOCAL", 48 << 10);
    case HY_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        return 8; /* So few that small inputs take the paths for large ones too. */
    case HY_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return setting("HY_AS_ARCH", 90) / 10;
    case HY_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return setting("HY_AS_ARCH", 90) % 10;
    default:
        return 0;
    }
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    *value = (int)attribute_of_device(attribute);
    return device;
}

int cuDeviceTotalMem_v2(size_t *bytes, int device)
{
    *bytes = (size_t)8 << 30;
    return device;
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
    return give_handle(context) + device;
}

int cuStreamCreateWithPriority(void **stream, unsigned flags, int priority)
{
    (void)flags, (void)priority;
    return give_handle(stream);
}

int cuEventCreate(void **event, unsigned flags)
{
    (void)flags;
    return give_handle(event);
}

int cuMemHostAlloc(void **host, size_t bytes, unsigned flags)
{
    (void)flags;
    *host = calloc(bytes, 1);
    return *host ? 0 : HY_CUDA_ERROR_OUT_OF_MEMORY;
}

int cuMemFreeHost(void *host)
{
    free(host);
    return 0;
}

int cuMemAlloc_v2(uint64_t *address, size_t bytes)
{
    *address = (uintptr_t)calloc(bytes, 1);
    return *address ? 0 : HY_CUDA_ERROR_OUT_OF_MEMORY;
}

int cuMemFree_v2(uint64_t address)
{
    return cuMemFreeHost(pointer(address));
}

int cuMemcpyDtoHAsync_v2(void *to, uint64_t from, size_t bytes, void *stream)
{
    (void)stream;
    memmove(to, pointer(from), bytes);
    return 0;
}

int cuMemcpyHtoDAsync_v2(uint64_t to, const void *from, size_t bytes, void *stream)
{
    return cuMemcpyDtoHAsync_v2(pointer(to), (uintptr_t)from, bytes, stream);
}

int cuMemcpyDtoDAsync_v2(uint64_t to, uint64_t from, size_t bytes, void *stream)
{
    return cuMemcpyDtoHAsync_v2(pointer(to), from, bytes, stream);
}

int cuMemsetD8Async(uint64_t address, unsigned char value, size_t bytes, void *stream)
{
    (void)stream;
    memset(pointer(address), value, bytes);
    return 0;
}

/* From idle_nvrtc.c, an image is the first line of the program's text. */
int cuModuleLoadData(void **out, const void *image)
{
    module *m = calloc(1, sizeof *m);

    snprintf(m->heading, sizeof m->heading, "%s", (const char *)image);
    *out = m;
    return 0;
}

int cuModuleUnload(module *m)
{
    for (function *f = m->functions, *next; f; f = next) {
        next = f->next;
        free(f);
    }
    free(m);
    return 0;
}

int cuModuleGetFunction(function **out, module *m, const char *name)
{
    function *f = calloc(1, sizeof *f);

    *f = (function){.next = m->functions, .heading = m->heading};
    snprintf(f->name, sizeof f->name, "%s", name);
    log_kernel(f->heading, name, 0, 0);
    *out = m->functions = f;
    return 0;
}

int cuLaunchKernelEx(const hy_cuda_launch_config *c, const function *f, void **arguments,
                     void **extra)
{
    enum { INVALID_VALUE = 1, LONGEST_SIDE = 65535 };

    (void)arguments, (void)extra;
    log_kernel(f->heading, f->name, (size_t)c->size[0] * c->size[1] * c->size[2], c->shared_bytes);
    return c->groups[1] > LONGEST_SIDE || c->groups[2] > LONGEST_SIDE ? INVALID_VALUE : 0;
}

int cuLaunchKernel(const function *f, unsigned groups_x, unsigned groups_y, unsigned groups_z,
                   unsigned size_x, unsigned size_y, unsigned size_z, unsigned shared_bytes,
                   void *stream, void **arguments, void **extra)
{
    const hy_cuda_launch_config config = {.groups = {groups_x, groups_y, groups_z},
                                          .size = {size_x, size_y, size_z},
                                          .shared_bytes = shared_bytes,
                                          .stream = stream};

    return cuLaunchKernelEx(&config, f, arguments, extra);
}
