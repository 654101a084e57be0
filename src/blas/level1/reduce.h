#ifndef HY_BLAS_REDUCE_H
#define HY_BLAS_REDUCE_H

#include <halyard/blas.h>

/* As hy_blas_find, with a result of type uint32_t. Refuses an n whose indices do not fit. */
hy_status hy_blas_find32(hy_blas *blas, hy_precision precision, hy_extreme extreme, int64_t n,
                         hy_vector x, hy_array result, hy_error *err);

#endif
