/* Updates of rank one and two. */
#include "blas/level2/stored.h"
#include "blas/patch_grid.h"

HY_SOURCE(blas_rank);

typedef struct {
    hy_stored a;
    hy_scalar alpha;
    hy_view x, y;
    bool conjugate; /* A += alpha x y^H, not alpha x y^T. */
    bool both;      /* Also adds that term's transpose, conjugated likewise. */
} update;

static hy_status run(hy_call *call, const update *u)
{
    if (!hy_call_ok(call) || !u->a.mem || hy_scalar_is(call->precision, u->alpha, 0))
        return hy_call_end(call);
    hy_check_output_beside(call, &u->a, HY_OPERAND_A);

    int group = hy_call_group_size(call, HY_PATCH_GROUP, 0);
    hy_kernel *kernel =
        hy_call_group_kernel(call, &group, &hy_source_blas_rank, "hy_blas_rank", NULL);
    const hy_patch_grid patches =
        hy_patch_grid_for(call, group, u->a.band.rows.end, u->a.band.cols.end);

    HY_CALL_LAUNCH(call, kernel, patches.grid, HY_VAL(patches.shape), HY_VAL(u->a.band),
                   HY_INT(u->a.transposed), HY_INT(u->conjugate), HY_INT(u->both),
                   HY_SCALAR(call, u->alpha), HY_VIEW(u->x), HY_VIEW(u->y), HY_MEM(u->a.mem));
    return hy_call_end(call);
}

static hy_status general(hy_call call, hy_layout layout, int64_t m, int64_t n, bool conjugate,
                         hy_scalar alpha, hy_vector x, hy_vector y, hy_matrix a)
{
    update u = {
        .a = hy_take_general(&call, layout, m, n, a), .alpha = alpha, .conjugate = conjugate};

    u.x = hy_take_vector(&call, HY_OPERAND_X, x, m);
    u.y = hy_take_vector(&call, HY_OPERAND_Y, y, n);
    return run(&call, &u);
}

/* y is NULL for an update of rank one. */
static hy_status mirrored(hy_call call, hy_triangle_storage storage, bool hermitian,
                          hy_scalar alpha, hy_vector x, const hy_vector *y)
{
    update u = {.a = hy_take_triangle(&call, storage),
                .alpha = alpha,
                .conjugate = hermitian,
                .both = y != NULL};

    u.a.band.real_diagonal = hermitian;
    u.x = hy_take_vector(&call, HY_OPERAND_X, x, storage.n);
    u.y = y ? hy_take_vector(&call, HY_OPERAND_Y, *y, storage.n) : u.x;
    return run(&call, &u);
}

hy_status hy_blas_ger(hy_blas *blas, hy_precision precision, hy_layout layout, int64_t m, int64_t n,
                      hy_scalar alpha, hy_vector x, hy_vector y, hy_matrix a, hy_error *err)
{
    return general(hy_call_begin(blas, "ger", precision, err), layout, m, n, false, alpha, x, y, a);
}

hy_status hy_blas_gerc(hy_blas *blas, hy_precision precision, hy_layout layout, int64_t m,
                       int64_t n, hy_scalar alpha, hy_vector x, hy_vector y, hy_matrix a,
                       hy_error *err)
{
    return general(hy_call_begin(blas, "gerc", precision, err), layout, m, n, true, alpha, x, y, a);
}

hy_status hy_blas_syr(hy_blas *blas, hy_precision precision, hy_layout layout, hy_triangle triangle,
                      int64_t n, hy_scalar alpha, hy_vector x, hy_matrix a, hy_error *err)
{
    return mirrored(hy_call_begin(blas, "syr", precision, err),
                    hy_full_triangle(layout, triangle, n, a), false, alpha, x, NULL);
}

hy_status hy_blas_spr(hy_blas *blas, hy_precision precision, hy_layout layout, hy_triangle triangle,
                      int64_t n, hy_scalar alpha, hy_vector x, hy_array ap, hy_error *err)
{
    return mirrored(hy_call_begin(blas, "spr", precision, err),
                    hy_packed_triangle(layout, triangle, n, ap), false, alpha, x, NULL);
}

hy_status hy_blas_her(hy_blas *blas, hy_precision precision, hy_layout layout, hy_triangle triangle,
                      int64_t n, double alpha, hy_vector x, hy_matrix a, hy_error *err)
{
    return mirrored(hy_call_begin(blas, "her", precision, err),
                    hy_full_triangle(layout, triangle, n, a), true, (hy_scalar){alpha, 0}, x, NULL);
}

hy_status hy_blas_hpr(hy_blas *blas, hy_precision precision, hy_layout layout, hy_triangle triangle,
                      int64_t n, double alpha, hy_vector x, hy_array ap, hy_error *err)
{
    return mirrored(hy_call_begin(blas, "hpr", precision, err),
                    hy_packed_triangle(layout, triangle, n, ap), true, (hy_scalar){alpha, 0}, x,
                    NULL);
}

hy_status hy_blas_syr2(hy_blas *blas, hy_precision precision, hy_layout layout,
                       hy_triangle triangle, int64_t n, hy_scalar alpha, hy_vector x, hy_vector y,
                       hy_matrix a, hy_error *err)
{
    return mirrored(hy_call_begin(blas, "syr2", precision, err),
                    hy_full_triangle(layout, triangle, n, a), false, alpha, x, &y);
}

hy_status hy_blas_spr2(hy_blas *blas, hy_precision precision, hy_layout layout,
                       hy_triangle triangle, int64_t n, hy_scalar alpha, hy_vector x, hy_vector y,
                       hy_array ap, hy_error *err)
{
    return mirrored(hy_call_begin(blas, "spr2", precision, err),
                    hy_packed_triangle(layout, triangle, n, ap), false, alpha, x, &y);
}

hy_status hy_blas_her2(hy_blas *blas, hy_precision precision, hy_layout layout,
                       hy_triangle triangle, int64_t n, hy_scalar alpha, hy_vector x, hy_vector y,
                       hy_matrix a, hy_error *err)
{
    return mirrored(hy_call_begin(blas, "her2", precision, err),
                    hy_full_triangle(layout, triangle, n, a), true, alpha, x, &y);
}

hy_status hy_blas_hpr2(hy_blas *blas, hy_precision precision, hy_layout layout,
                       hy_triangle triangle, int64_t n, hy_scalar alpha, hy_vector x, hy_vector y,
                       hy_array ap, hy_error *err)
{
    return mirrored(hy_call_begin(blas, "hpr2", precision, err),
                    hy_packed_triangle(layout, triangle, n, ap), true, alpha, x, &y);
}
