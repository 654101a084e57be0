#include "device/cuda/compiler.h"

#include "base/alloc.h"
#include "device/library.h"
#include "device/source.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef int size_getter(void *program, size_t *bytes);
typedef int data_getter(void *program, char *data);

typedef struct {
    int (*Version)(int *major, int *minor);
    int (*GetNumSupportedArchs)(int *count);
    int (*GetSupportedArchs)(int *archs);
    const char *(*GetErrorString)(int result);
    int (*CreateProgram)(void **program, const char *text, const char *name, int header_count,
                         const char *const *headers, const char *const *header_names);
    int (*CompileProgram)(void *program, int count, const char *const *options);
    int (*DestroyProgram)(void **program);
    size_getter *GetProgramLogSize, *GetCUBINSize, *GetPTXSize;
    data_getter *GetProgramLog, *GetCUBIN, *GetPTX;
} nvrtc_api;

#define SYMBOL(name) {"nvrtc" #name, offsetof(nvrtc_api, name)},
/* clang-format off */
static const hy_symbol symbols[] = {
    SYMBOL(Version) SYMBOL(GetNumSupportedArchs) SYMBOL(GetSupportedArchs) SYMBOL(GetErrorString)
    SYMBOL(CreateProgram) SYMBOL(CompileProgram) SYMBOL(DestroyProgram)
    SYMBOL(GetProgramLogSize) SYMBOL(GetCUBINSize) SYMBOL(GetPTXSize)
    SYMBOL(GetProgramLog) SYMBOL(GetCUBIN) SYMBOL(GetPTX)};
/* clang-format on */

static bool knows_arch(const nvrtc_api *api, int arch)
{
    int archs[256], count = 0;

    if (api->GetNumSupportedArchs(&count) != 0 || count > (int)HY_COUNT(archs) ||
        api->GetSupportedArchs(archs) != 0)
        return false;
    for (int i = 0; i < count; i++)
        if (archs[i] == arch)
            return true;
    return false;
}

/* NVRTC opens its builtins by their bare name, which some builds find only on the library path. The
 * name also matches a library that is open already. */
static void load_builtins(const nvrtc_api *api, const char *path)
{
    char builtins[PATH_MAX + 64];
    int major = 0, minor = 0;

    api->Version(&major, &minor);
    snprintf(builtins, sizeof builtins, "%.*s/libnvrtc-builtins.so.%d.%d",
             (int)(strrchr(path, '/') - path), path, major, minor);
    dlopen(builtins, RTLD_LAZY | RTLD_LOCAL);
}

hy_status hy_nvrtc_try(const char *file, int arch, hy_nvrtc *nvrtc, hy_error *err)
{
    nvrtc_api api;
    hy_nvrtc_output output;
    struct link_map *map = NULL;
    void *library = hy_library_load(file, symbols, HY_COUNT(symbols), &api, err);

    if (!library)
        return HY_IO;
    if (dlinfo(library, RTLD_DI_LINKMAP, &map) != 0 || !realpath(map->l_name, nvrtc->path))
        return hy_fail(err, HY_IO, "cannot tell where %s is", file);
    api.Version(&nvrtc->major, &nvrtc->minor);
    if (!knows_arch(&api, arch))
        return hy_fail(err, HY_UNSUPPORTED, "%s, version %d.%d, does not know the architecture",
                       nvrtc->path, nvrtc->major, nvrtc->minor);

    const hy_status status = hy_nvrtc_compile(nvrtc, "__global__ void nothing() {}",
                                              (hy_nvrtc_options){.arch = arch}, &output, err);
    hy_nvrtc_output_free(&output);
    if (status != HY_OK)
        hy_error_prefix(err, "%s", nvrtc->path);
    return status;
}

static const char *variable(const char *name, const char *otherwise)
{
    const char *value = getenv(name);

    return value ? value : otherwise;
}

/* `fault` tells of the first NVRTC that is there, but is of no use. */
static bool search(const char *toolkit, int driver_major, int arch, hy_nvrtc *nvrtc,
                   hy_error *fault)
{
    /* The library path, NVIDIA's layout of a toolkit, and that of conda and pip. */
    static const char *const folders[] = {NULL, "/lib64/", "/lib/"};

    for (int major = driver_major; major >= 11; major--) {
        for (size_t f = 0; f < HY_COUNT(folders); f++) {
            char file[PATH_MAX];
            hy_error why;

            snprintf(file, sizeof file, "%s%slibnvrtc.so.%d%s", folders[f] ? toolkit : "",
                     folders[f] ? folders[f] : "", major, major == 11 ? ".2" : "");
            if (hy_nvrtc_try(file, arch, nvrtc, &why) == HY_OK)
                return true;
            if (why.status != HY_IO && fault->status == HY_OK)
                *fault = why;
        }
    }
    return false;
}

hy_status hy_nvrtc_find(int driver_major, int arch, hy_nvrtc *nvrtc, hy_error *err)
{
    const char *toolkit = variable("CUDA_HOME", "/usr/local/cuda");
    hy_error fault = {0};
    char question[64];
    hy_blob answer;

    snprintf(question, sizeof question, "A working NVRTC up to %d for %d", driver_major, arch);
    const hy_cache_key key =
        hy_cache_key_of((const char *[]){question, toolkit, variable("LD_LIBRARY_PATH", ""), NULL});
    *nvrtc = (hy_nvrtc){0};
    if (hy_cache_read(&key, &answer)) {
        memcpy(nvrtc, answer.data, HY_MIN(answer.bytes, sizeof *nvrtc - 1));
        free(answer.data);
        if (access(nvrtc->path, R_OK) == 0)
            return HY_OK;
    }
    if (strlen(toolkit) > PATH_MAX / 2 || !search(toolkit, driver_major, arch, nvrtc, &fault))
        return hy_fail(err, HY_DEVICE,
                       "no working NVRTC (libnvrtc.so.%d or older) for compute capability %d.%d is "
                       "on the library path or in %s%s%s",
                       driver_major, arch / 10, arch % 10, toolkit,
                       fault.status == HY_OK ? "" : ": ", fault.message);
    hy_cache_write(&key, (hy_blob){nvrtc, offsetof(hy_nvrtc, path) + strlen(nvrtc->path)});
    return HY_OK;
}

static hy_status fetch(void *program, size_getter *get_size, data_getter *get_data, hy_blob *blob,
                       hy_error *err)
{
    if (get_size(program, &blob->bytes) == 0) {
        blob->data = hy_allocate(blob->bytes + 1, 1, err);
        if (!blob->data)
            return HY_NO_MEMORY;
        if (get_data(program, blob->data) == 0)
            return HY_OK;
    }
    return hy_fail(err, HY_DEVICE, "NVRTC does not return its output");
}

static hy_status compile(const hy_nvrtc *nvrtc, const nvrtc_api *api, void *program,
                         hy_nvrtc_options options, hy_nvrtc_output *output, hy_error *err)
{
    char target[32];

    snprintf(target, sizeof target, "-arch=sm_%d%s", options.arch,
             hy_nvrtc_has_wgmma(nvrtc, options.arch) ? "a" : "");
    const char *flags[] = {target,
                           "-std=c++17",
                           "-default-device",
                           options.keep_denormals ? "-ftz=false" : "-ftz=true",
                           "-prec-div=true",
                           "-prec-sqrt=true",
                           options.report && nvrtc->major >= 12 ? "--ptxas-options=-v" : "-w"};
    const int result = api->CompileProgram(program, HY_COUNT(flags), flags);

    HY_TRY(fetch(program, api->GetProgramLogSize, api->GetProgramLog, &output->log, err));
    if (result != 0)
        return hy_fail(err, HY_DEVICE, "NVRTC cannot compile it (%s):\n%s",
                       api->GetErrorString(result), hy_first_error(output->log.data));
    if (options.report)
        HY_TRY(fetch(program, api->GetPTXSize, api->GetPTX, &output->ptx, err));
    return fetch(program, api->GetCUBINSize, api->GetCUBIN, &output->cubin, err);
}

hy_status hy_nvrtc_compile(const hy_nvrtc *nvrtc, const char *text, hy_nvrtc_options options,
                           hy_nvrtc_output *output, hy_error *err)
{
    nvrtc_api api;
    void *program = NULL;

    *output = (hy_nvrtc_output){0};
    if (!hy_library_load(nvrtc->path, symbols, HY_COUNT(symbols), &api, err))
        return HY_DEVICE;
    load_builtins(&api, nvrtc->path);
    const int result = api.CreateProgram(&program, text, "kernel.cu", 0, NULL, NULL);
    if (result != 0)
        return hy_fail(err, HY_DEVICE, "nvrtcCreateProgram failed: %s", api.GetErrorString(result));

    const hy_status status = compile(nvrtc, &api, program, options, output, err);
    api.DestroyProgram(&program);
    return status;
}

void hy_nvrtc_output_free(hy_nvrtc_output *output)
{
    free(output->cubin.data);
    free(output->ptx.data);
    free(output->log.data);
}
