/* The stand-ins for drivers tell the sweeps which kernels a program uses, through the file that
 * HY_KERNEL_LOG names. sweep.py reads it. */
#ifndef HY_TESTS_KERNEL_LOG_H
#define HY_TESTS_KERNEL_LOG_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The first line of `text` gives the kernel's file and defines. A kernel that is made, and not yet
 * launched, has a group of 0. */
static inline void log_kernel(const char *text, const char *kernel, size_t group,
                              size_t dynamic_bytes)
{
    const char *path = getenv("HY_KERNEL_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;

    if (!log)
        return;
    fprintf(log, "%.*s\t%s\t%zu\t%zu\n", (int)strcspn(text, "\n"), text, kernel, group,
            dynamic_bytes);
    fclose(log);
}

static inline long setting(const char *name, long otherwise)
{
    const char *text = getenv(name);

    return text && *text ? strtol(text, NULL, 10) : otherwise;
}

#endif
