/* In a file of its own, so that no call is inlined past a program's replacement. */
#include "compat/cblas/xerbla.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int RowMajorStrg;

void cblas_xerbla(int position, const char *routine, const char *format, ...)
{
    va_list args;

    if (position > 0)
        (void)fprintf(stderr, "%s: argument %d is not valid\n", routine, position);
    va_start(args, format);
    (void)vfprintf(stderr, format, args);
    va_end(args);
    exit(EXIT_FAILURE);
}
