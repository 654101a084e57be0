#include "device/library.h"

#include <dlfcn.h>
#include <string.h>

void *hy_library_load(const char *file, const hy_symbol *symbols, size_t count, void *table,
                      hy_error *err)
{
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);

    if (!library) {
        hy_error_set(err, HY_DEVICE, "%s", dlerror());
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);

        if (!address) {
            hy_error_set(err, HY_DEVICE, "%s is too old: it has no %s", file, symbols[i].name);
            return NULL;
        }
        memcpy((char *)table + symbols[i].offset, &address, sizeof address);
    }
    return library;
}
