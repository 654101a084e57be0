/* Reads the expression of a transformation coordinate, in the language of muParser, which GROMACS
 * uses: docs/pulling.md lists it. */
#ifndef HY_MD_VARIABLES_EXPRESSION_H
#define HY_MD_VARIABLES_EXPRESSION_H

#include "base/error.h"
#include "md/bias/variables/operations.h"

/* Appends at most one operation for each character, and adds their number to *count. Each result is
 * read once. The variables are t, and x1 up to that of `coordinates`. */
hy_status hy_compile_expression(const char *text, int coordinates, hy_operation *operations,
                                int *count, hy_error *err);

#endif
