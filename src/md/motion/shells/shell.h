/* What the host and the kernels of shell particles share. Units are nm and kJ/mol. */
#ifndef HY_MD_SHELL_H
#define HY_MD_SHELL_H

#include "md/domain/vec3.h"

typedef struct {
    int32_t atom;
    int32_t carrier; /* An atom that it moves along with. */
    float stiffness; /* Of its springs together. */
} hy_shell;

/* What a shell keeps from one trial to the next. */
typedef struct {
    hy_vec3 move, force; /* The latest move, and the force before it. */
    hy_vec3 best;        /* Its position in the trial with the smallest forces. */
} hy_shell_trial;

/* The sums over all shells, as in sums.h: of f^2, k move^2, and move . (force before - f). The last
 * is no sum, but the step's age in its batch. */
enum { HY_SHELL_FORCES, HY_SHELL_STRAIN, HY_SHELL_WORK, HY_SHELL_AGE, HY_SHELL_SUMS };

#endif
