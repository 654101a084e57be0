/* The values that callers give for the parameters of CLBlast's own kernels. */
#ifndef HY_CLBLAST_SETTINGS_H
#define HY_CLBLAST_SETTINGS_H

#include <clblast_c.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { HY_CLBLAST_MAX_SETTINGS = 16 };

typedef struct {
    size_t count;
    const char *const *names;
    size_t values[HY_CLBLAST_MAX_SETTINGS];
} hy_clblast_settings;

/* The kernel's latest values; zeros if it has none. Leaves *settings alone on failure. */
CLBlastStatusCode hy_clblast_retrieve(cl_device_id device, const char *kernel_name,
                                      CLBlastPrecision precision, hy_clblast_settings *settings);

#ifdef __cplusplus
}
#endif

#endif
