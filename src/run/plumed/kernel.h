/* PLUMED's kernel, opened at run time from the library that PLUMED_KERNEL names. */
#ifndef HY_RUN_PLUMED_KERNEL_H
#define HY_RUN_PLUMED_KERNEL_H

#include "base/error.h"

/* One instance of PLUMED. Starts from zeros. */
typedef struct {
    const struct hy_plumed_symbols *symbols;
    void *instance;
    hy_error failure; /* Of the first command that failed; later ones do nothing. */
} hy_plumed_kernel;

hy_status hy_plumed_kernel_open(hy_plumed_kernel *kernel, hy_error *err);
/* Closes PLUMED's files. Does nothing to a kernel that is not open. */
void hy_plumed_kernel_close(hy_plumed_kernel *kernel);

/* The commands are those of PLUMED's developer manual, "How to add PLUMED to an MD code". */
void hy_plumed_command(hy_plumed_kernel *kernel, const char *name, const void *value);
/* For the commands that write their answer. */
void hy_plumed_query(hy_plumed_kernel *kernel, const char *name, void *answer);
hy_status hy_plumed_kernel_status(const hy_plumed_kernel *kernel, hy_error *err);

#endif
