#include "blas/level2/stored.h"

hy_stored hy_take_general(hy_call *call, hy_layout layout, int64_t m, int64_t n, hy_matrix a)
{
    const bool transposed = layout == HY_ROW_MAJOR;
    const int64_t rows = transposed ? n : m, cols = transposed ? m : n;

    hy_check_layout(call, layout);
    hy_check_size(call, "m", m);
    hy_check_size(call, "n", n);
    const hy_view view = hy_take_matrix(call, HY_OPERAND_A, a, layout, m, n);
    const hy_band band = {.offset = a.offset,
                          .ld = a.ld,
                          .below = rows,
                          .above = cols,
                          .rows = {0, rows},
                          .cols = {0, cols}};

    return (hy_stored){view.mem, band, transposed, false};
}

hy_stored hy_take_banded(hy_call *call, hy_layout layout, int64_t m, int64_t n, int64_t kl,
                         int64_t ku, hy_matrix a)
{
    const bool transposed = layout == HY_ROW_MAJOR;
    const int64_t rows = transposed ? n : m, cols = transposed ? m : n;
    hy_band band = {.below = transposed ? ku : kl,
                    .above = transposed ? kl : ku,
                    .rows = {0, rows},
                    .cols = {0, cols}};

    hy_check_layout(call, layout);
    hy_check_size(call, "m", m);
    hy_check_size(call, "n", n);
    hy_check_size(call, "the band's width", HY_MIN(kl, ku));
    const hy_view view = hy_take_matrix(call, HY_OPERAND_A, a, HY_COL_MAJOR,
                                        hy_size_sum(hy_size_sum(kl, ku), 1), rows > 0 ? cols : 0);

    /* Each column is stored one row higher than the last, with the diagonal in row `above`. */
    if (hy_call_ok(call) && view.mem) {
        band.offset = a.offset + band.above;
        band.ld = a.ld - 1;
    }
    return (hy_stored){view.mem, band, transposed, false};
}

static hy_stored take_packed(hy_call *call, hy_triangle_storage storage, bool upper)
{
    const int64_t n = storage.n;
    const hy_array array = {storage.matrix.memory, storage.matrix.offset};
    const hy_band band = {.offset = array.offset,
                          .ld = upper ? 0 : n,
                          .curve = upper ? 1 : -1,
                          .below = n,
                          .above = n,
                          .rows = {0, n},
                          .cols = {0, n}};

    hy_check_layout(call, storage.layout);
    const hy_view view =
        hy_take_array(call, HY_OPERAND_A, array, hy_size_product(n, hy_size_sum(n, 1)) / 2);

    return (hy_stored){view.mem, band, storage.layout == HY_ROW_MAJOR, upper};
}

hy_stored hy_take_triangle(hy_call *call, hy_triangle_storage storage)
{
    const bool upper = (storage.triangle == HY_UPPER) == (storage.layout == HY_COL_MAJOR);
    const int64_t n = storage.n, ku = storage.triangle == HY_UPPER ? storage.k : 0;
    hy_stored a;

    hy_check_triangle(call, storage.triangle);
    hy_check_size(call, "n", n);
    if (storage.form == HY_STORED_FULL)
        a = hy_take_general(call, storage.layout, n, n, storage.matrix);
    else if (storage.form == HY_STORED_BANDED)
        a = hy_take_banded(call, storage.layout, n, n, storage.k - ku, ku, storage.matrix);
    else
        a = take_packed(call, storage, upper);
    a.upper = upper;
    if (upper)
        a.band.below = 0;
    else
        a.band.above = 0;
    return a;
}

void hy_check_output_beside(hy_call *call, const hy_stored *a, hy_operand output)
{
    hy_footprint *f = hy_footprint_of(call, HY_OPERAND_A);

    if (f && a->band.curve == 0) {
        f->offset = a->band.offset;
        f->step = a->band.ld;
        f->length = a->band.rows.end;
        f->below = a->band.below;
        f->above = a->band.above;
    }
    hy_check_output(call, output);
}

hy_stored hy_stored_op(hy_call *call, hy_stored a, hy_transpose trans)
{
    hy_check_transpose(call, trans);
    a.transposed ^= trans != HY_NO_TRANS;
    a.band.conjugate ^= trans == HY_CONJ_TRANS;
    return a;
}

hy_stored hy_stored_without_diagonal(hy_stored triangle)
{
    if (triangle.upper)
        triangle.band.below = -1;
    else
        triangle.band.above = -1;
    triangle.band.real_diagonal = false;
    return triangle;
}
