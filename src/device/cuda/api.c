#include "device/cuda/api.h"

#include "base/alloc.h"
#include "device/library.h"

#include <dlfcn.h>

#define SYMBOL(name, suffix, ...) {"cu" #name #suffix, offsetof(hy_cuda_api, name)},

hy_status hy_cuda_load(hy_cuda_api *api, hy_error *err)
{
    static const hy_symbol symbols[] = {HY_CUDA_FUNCTIONS(SYMBOL)};
    void *library = hy_library_load("libcuda.so.1", symbols, HY_COUNT(symbols), api, err);

    if (!library)
        return HY_DEVICE;
    *(void **)&api->LaunchKernelEx = dlsym(library, "cuLaunchKernelEx");
    *(void **)&api->TensorMapEncodeTiled = dlsym(library, "cuTensorMapEncodeTiled");
    *(void **)&api->StreamUpdateCaptureDependencies =
        dlsym(library, "cuStreamUpdateCaptureDependencies");
    *(void **)&api->FuncGetParamInfo = dlsym(library, "cuFuncGetParamInfo");
    HY_TRY(HY_CUDA_CALL(api, err, Init, 0));
    return HY_CUDA_CALL(api, err, DriverGetVersion, &api->version);
}

hy_status hy_cuda_check(const hy_cuda_api *api, int result, const char *operation, hy_error *err)
{
    const char *text = NULL;

    if (result == 0)
        return HY_OK;
    api->GetErrorString(result, &text);
    return hy_fail(err, result == HY_CUDA_ERROR_OUT_OF_MEMORY ? HY_NO_MEMORY : HY_DEVICE,
                   "%s failed: %s (%d)", operation, text ? text : "unknown error", result);
}
