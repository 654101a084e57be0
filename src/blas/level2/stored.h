/* The matrix argument of a level 2 routine: checking it, and describing it as a band. */
#ifndef HY_BLAS_STORED_H
#define HY_BLAS_STORED_H

#include "blas/call.h"
#include "blas/level2/band.h"

/* How a caller stores one triangle. */
typedef struct {
    enum { HY_STORED_FULL, HY_STORED_BANDED, HY_STORED_PACKED } form;
    hy_layout layout;
    hy_triangle triangle;
    int64_t n, k;
    hy_matrix matrix;
} hy_triangle_storage;

static inline hy_triangle_storage hy_full_triangle(hy_layout layout, hy_triangle triangle,
                                                   int64_t n, hy_matrix a)
{
    return (hy_triangle_storage){HY_STORED_FULL, layout, triangle, n, 0, a};
}

static inline hy_triangle_storage hy_banded_triangle(hy_layout layout, hy_triangle triangle,
                                                     int64_t n, int64_t k, hy_matrix a)
{
    return (hy_triangle_storage){HY_STORED_BANDED, layout, triangle, n, k, a};
}

static inline hy_triangle_storage hy_packed_triangle(hy_layout layout, hy_triangle triangle,
                                                     int64_t n, hy_array ap)
{
    return (hy_triangle_storage){HY_STORED_PACKED,         layout, triangle, n, 0,
                                 {ap.memory, ap.offset, 0}};
}

typedef struct {
    hy_mem *mem;
    hy_band band;
    bool transposed; /* The matrix meant is the band's transpose. */
    bool upper;      /* For a triangle: which one the band is. */
} hy_stored;

/* These check flags and sizes too. */
hy_stored hy_take_general(hy_call *call, hy_layout layout, int64_t m, int64_t n, hy_matrix a);
hy_stored hy_take_banded(hy_call *call, hy_layout layout, int64_t m, int64_t n, int64_t kl,
                         int64_t ku, hy_matrix a);
hy_stored hy_take_triangle(hy_call *call, hy_triangle_storage storage);

/* As hy_check_output, where of A only the band counts. */
void hy_check_output_beside(hy_call *call, const hy_stored *a, hy_operand output);

/* op(A). */
hy_stored hy_stored_op(hy_call *call, hy_stored a, hy_transpose trans);
hy_stored hy_stored_without_diagonal(hy_stored triangle);

#endif
