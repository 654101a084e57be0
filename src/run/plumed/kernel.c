#include "run/plumed/kernel.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>

enum { OLDEST_API = 10 }; /* That of PLUMED 2.9. */

typedef struct {
    void *context;
    void (*receive)(void *context, int code, const char *message, const void *details);
} error_handler;

/* The start of the kernel's plumed_symbol_table, from its version 2 on. */
struct hy_plumed_symbols {
    int version;
    void *(*create)(void);
    void (*throwing_command)(void *instance, const char *name, const void *value);
    void (*finalize)(void *instance);
    void (*command)(void *instance, const char *name, const void *value, error_handler handler);
};

/* PLUMED's messages run over many lines. */
static void keep_failure(void *context, int code, const char *message, const void *details)
{
    hy_error *failure = context;
    char line[sizeof failure->message] = "";
    size_t length = 0;

    (void)code, (void)details;
    for (const char *c = message; c && *c && length + 1 < sizeof line; c++) {
        if (!isspace((unsigned char)*c))
            line[length++] = *c;
        else if (length > 0 && c[1] && !isspace((unsigned char)c[1]))
            line[length++] = ' ';
    }
    hy_error_set(failure, HY_INVALID, "PLUMED: %s", line);
}

void hy_plumed_command(hy_plumed_kernel *kernel, const char *name, const void *value)
{
    if (kernel->failure.status == HY_OK)
        kernel->symbols->command(kernel->instance, name, value,
                                 (error_handler){&kernel->failure, keep_failure});
}

void hy_plumed_query(hy_plumed_kernel *kernel, const char *name, void *answer)
{
    hy_plumed_command(kernel, name, answer);
}

hy_status hy_plumed_kernel_status(const hy_plumed_kernel *kernel, hy_error *err)
{
    if (kernel->failure.status != HY_OK && err)
        *err = kernel->failure;
    return kernel->failure.status;
}

/* The library is never closed. Its symbols are global, for the plug-ins of LOAD. */
hy_status hy_plumed_kernel_open(hy_plumed_kernel *kernel, hy_error *err)
{
    const char *path = getenv("PLUMED_KERNEL");
    int api = 0;

    if (!path || !*path)
        return hy_fail(err, HY_INVALID,
                       "-plumed needs PLUMED: set PLUMED_KERNEL to its libplumedKernel.so");
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);

    if (!library)
        return hy_fail(err, HY_INVALID, "cannot load PLUMED_KERNEL: %s", dlerror());
    kernel->symbols = dlsym(library, "plumed_symbol_table");
    if (kernel->symbols && kernel->symbols->version >= 2) {
        kernel->instance = kernel->symbols->create();
        hy_plumed_query(kernel, "getApiVersion", &api);
    }
    if (api < OLDEST_API)
        return hy_fail(err, HY_UNSUPPORTED,
                       "PLUMED_KERNEL names %s, which is not the kernel of PLUMED 2.9 or later",
                       path);
    return HY_OK;
}

void hy_plumed_kernel_close(hy_plumed_kernel *kernel)
{
    if (kernel->instance)
        kernel->symbols->finalize(kernel->instance);
    kernel->instance = NULL;
}
