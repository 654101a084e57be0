/* What the two halves of hy_system_validate share. */
#ifndef HY_SYSTEM_VERDICT_H
#define HY_SYSTEM_VERDICT_H

#include "system/system.h"

/* Keeps the first fault that is found. */
typedef struct {
    hy_status status;
    hy_error *err;
} hy_verdict;

/* Returns whether all has held so far. */
static inline bool hy_require(hy_verdict *v, bool holds, const char *what, double value)
{
    if (!holds && v->status == HY_OK)
        v->status = hy_fail(v->err, HY_INVALID, "%s is %g, which is not valid", what, value);
    return v->status == HY_OK;
}

static inline bool hy_require_index(hy_verdict *v, int index, int count, const char *what)
{
    return hy_require(v, index >= 0 && index < count, what, index);
}

void hy_validate_topology(hy_verdict *v, const hy_topology *top);
void hy_validate_collective(hy_verdict *v, const hy_system *system);

#endif
