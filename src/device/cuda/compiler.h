/* NVRTC, CUDA's run-time compiler. It is a large library, so it is loaded only to compile. */
#ifndef HY_DEVICE_CUDA_COMPILER_H
#define HY_DEVICE_CUDA_COMPILER_H

#include "base/error.h"
#include "device/cache.h"

#include <limits.h>

typedef struct {
    int major, minor;
    char path[PATH_MAX];
} hy_nvrtc;

/* Takes the NVRTC in that file, if it can compile a trivial kernel for the architecture. */
hy_status hy_nvrtc_try(const char *file, int arch, hy_nvrtc *nvrtc, hy_error *err);
/* Finds such an NVRTC that is no newer than the driver's major version. The answer is kept in the
 * disk cache. */
hy_status hy_nvrtc_find(int driver_major, int arch, hy_nvrtc *nvrtc, hy_error *err);

/* Hopper's warp-group instructions need the target sm_90a, which came with CUDA 12. */
static inline bool hy_nvrtc_has_wgmma(const hy_nvrtc *nvrtc, int arch)
{
    return arch == 90 && nvrtc->major >= 12;
}

typedef struct {
    int arch;
    bool keep_denormals;
    bool report; /* Also return the PTX, and from CUDA 12 on the use of registers in the log. */
} hy_nvrtc_options;

typedef struct {
    hy_blob cubin, ptx, log; /* Text ends with a zero byte. */
} hy_nvrtc_output;

/* Free the output after a failure too. */
hy_status hy_nvrtc_compile(const hy_nvrtc *nvrtc, const char *text, hy_nvrtc_options options,
                           hy_nvrtc_output *output, hy_error *err);
void hy_nvrtc_output_free(hy_nvrtc_output *output);

#endif
