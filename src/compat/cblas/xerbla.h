/* How CBLAS reports errors. */
#ifndef HY_CBLAS_XERBLA_H
#define HY_CBLAS_XERBLA_H

#include <halyard/error.h>

/* The reference CBLAS sets this while the positions that it reports are those of a transposed call,
 * and programs that replace cblas_xerbla read it. Ours are always the caller's own. */
HY_API extern int RowMajorStrg;

/* Prints and exits, as routines have no way to return an error. A program may define its own. */
HY_API void cblas_xerbla(int position, const char *routine, const char *format, ...);

#endif
