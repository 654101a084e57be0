/* Products of a stored matrix and a vector: the core of level 2. */
#ifndef HY_BLAS_PRODUCT_H
#define HY_BLAS_PRODUCT_H

#include "blas/level2/stored.h"

/* y = alpha (the sum of terms[t] x) + beta y, for one or two terms with the same outputs. With
 * `in_place`, y may be x. */
void hy_product(hy_call *call, const hy_stored *terms, int count, hy_view x, hy_scalar alpha,
                hy_scalar beta, hy_view y, bool in_place);

/* Leaves A x as the sum of the lines of `partials`, which holds max_lines lines of hy_number, one
 * for each output. Returns the number of lines used. */
int hy_product_partials(hy_call *call, const hy_stored *a, hy_view x, hy_mem *partials,
                        int max_lines);

#endif
