/* NVRTC, CUDA's run-time compiler. It is a large library, so it is loaded only to compile. */
#ifndef HY_DEVICE_CUDA_COMPILER_H
#define HY_DEVICE_CUDA_COMPILER_H

#include "base/error.h"
#include "device/cache.h"

#include <limits.h>

typedef struct {
    char path[PATH_MAX];
} hy_nvrtc;

/* Finds an NVRTC that knows the architecture and is no newer than the driver's major version. The
 * answer is kept in the disk cache. */
hy_status hy_nvrtc_find(int driver_major, int arch, hy_nvrtc *nvrtc, hy_error *err);

typedef struct {
    int arch;
    bool keep_denormals;
    bool report; /* Also return the PTX, and ptxas's use of registers in the log. */
} hy_nvrtc_options;

typedef struct {
    hy_blob cubin, ptx, log; /* Text ends with a zero byte. */
} hy_nvrtc_output;

/* Free the output after a failure too. */
hy_status hy_nvrtc_compile(const hy_nvrtc *nvrtc, const char *text, hy_nvrtc_options options,
                           hy_nvrtc_output *output, hy_error *err);
void hy_nvrtc_output_free(hy_nvrtc_output *output);

#endif
