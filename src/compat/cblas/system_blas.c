#include "compat/cblas/system_blas.h"

#include "base/alloc.h"

#include <dlfcn.h>
#include <pthread.h>

/* Both are set while the process has no other thread in this library. */
static bool forked, device_takes_all;

static void note_fork(void)
{
    forked = true;
}

__attribute__((constructor)) static void start(void)
{
    const char *all = getenv("HALYARD_CBLAS_ALL");

    device_takes_all = all && *all && *all != '0';
    pthread_atfork(NULL, NULL, note_fork);
}

/* This library may itself be installed under the name of the system's BLAS. */
static void *unless_ours(void *address)
{
    Dl_info theirs, ours;

    return address && dladdr(address, &theirs) && dladdr(&forked, &ours) &&
                   theirs.dli_fbase != ours.dli_fbase
               ? address
               : NULL;
}

/* First the routine that a preload has hidden. Python loads a BLAS where RTLD_NEXT does not look,
 * and a program that is linked with this library may have loaded none. */
static void *look_up(const char *name)
{
    static const char *const files[] = {"libcblas.so.3", "libblas.so.3"};
    void *address = unless_ours(dlsym(RTLD_NEXT, name));

    for (size_t i = 0; i < HY_COUNT(files) && !address; i++) {
        void *library = dlopen(files[i], RTLD_LAZY | RTLD_LOCAL);

        address = library ? unless_ours(dlsym(library, name)) : NULL;
    }
    return address;
}

void *hy_system_blas_takes(hy_system_routine *routine, bool worth_copying)
{
    if (!forked && (worth_copying || device_takes_all))
        return NULL;
    if (!routine->looked_up) {
        routine->address = look_up(routine->name);
        routine->looked_up = true;
    }
    return routine->address;
}
