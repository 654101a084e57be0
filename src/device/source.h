/* A kernel file as the build embeds it, and the text that a compiler gets for it. */
#ifndef HY_DEVICE_SOURCE_H
#define HY_DEVICE_SOURCE_H

#include "device/device.h"

enum { HY_MAX_ARGUMENTS = 64, HY_MAX_ARGUMENT_BYTES = 4096 };

/* Where a parameter lies in the struct of arguments that a host kernel's entry point takes. */
typedef struct {
    size_t offset, size;
    bool is_pointer;
} hy_host_parameter;

typedef void hy_host_entry(const void *arguments);

typedef struct {
    const char *name;
    hy_host_entry *baseline, *avx2;
    const hy_host_parameter *parameters;
    int parameter_count;
} hy_host_kernel;

struct hy_source {
    const char *name;
    const hy_host_kernel *host_kernels; /* Ends with a NULL name. NULL if not portable. */
    const char *text;
};

/* One string to free(): a comment that gives the file's name and `defines`, the device's macros,
 * the prelude, `defines` and the file's text. */
hy_status hy_source_assemble(const hy_device_info *info, const hy_source *source,
                             const char *defines, char **out, hy_error *err);

bool hy_source_keeps_denormals(const char *defines);

/* Whether the first statement of that kernel is hy_await_previous() or hy_await_later(). */
bool hy_source_awaits_previous(const char *text, const char *kernel);

/* The part of a compiler's log that starts at the line of its first error. */
const char *hy_first_error(const char *log);

#endif
