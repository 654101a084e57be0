/* Collects what an input asks for that is not implemented, so that one message names it all. */
#ifndef HY_SYSTEM_REFUSALS_H
#define HY_SYSTEM_REFUSALS_H

#include "base/error.h"

#include <stdbool.h>

/* Starts from zeros. */
typedef struct {
    char text[800];
} hy_refusals;

/* If `asked`, adds "option = value", or with a NULL value the option alone. */
void hy_refuse_if(hy_refusals *refusals, bool asked, const char *option, const char *value);

/* Fails if anything was refused. */
hy_status hy_refusals_status(const hy_refusals *refusals, hy_error *err);

#endif
