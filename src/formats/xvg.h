/* Reads the rows of the tables that a run writes (.xvg), one at a time. */
#ifndef HY_FORMATS_XVG_H
#define HY_FORMATS_XVG_H

#include "base/error.h"

/* The values need not be finite. */
typedef hy_status hy_xvg_visitor(void *context, const double *row, hy_error *err);

/* Each row must have from `least` to `most` numbers; the visitor gets the first `least`. A last
 * line that lacks its end is left out, as the run may be writing it. Errors name the file. */
hy_status hy_xvg_read(const char *path, int least, int most, hy_xvg_visitor *visit, void *context,
                      hy_error *err);

#endif
