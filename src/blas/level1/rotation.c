/* Making plane rotations. */
#include "blas/call.h"

HY_SOURCE(blas_rotation);

#define PLACE(view) HY_MEM((view).mem), HY_LONG((view).offset)

static const hy_grid one_work_item = {.groups = {1}, .group_size = {1}};

static hy_view take_scalar(hy_call *call, hy_array scalar)
{
    return hy_take_array(call, HY_OPERAND_SCALAR, scalar, 1);
}

hy_status hy_blas_rotg(hy_blas *blas, hy_precision precision, hy_array a, hy_array b, hy_array c,
                       hy_array s, hy_error *err)
{
    hy_call call = hy_call_begin(blas, "rotg", precision, err);
    const hy_view av = take_scalar(&call, a), bv = take_scalar(&call, b);
    const hy_view cv = take_scalar(&call, c), sv = take_scalar(&call, s);
    hy_kernel *kernel =
        hy_call_kernel(&call, &hy_source_blas_rotation, "hy_blas_rotg", "MODIFIED=0");

    HY_CALL_LAUNCH(&call, kernel, one_work_item, PLACE(av), PLACE(bv), PLACE(cv), PLACE(sv));
    return hy_call_end(&call);
}

hy_status hy_blas_rotmg(hy_blas *blas, hy_precision precision, hy_array d1, hy_array d2,
                        hy_array x1, hy_array y1, hy_array param, hy_error *err)
{
    hy_call call = hy_call_begin(blas, "rotmg", precision, err);

    hy_check_real(&call);
    const hy_view d1v = take_scalar(&call, d1), d2v = take_scalar(&call, d2);
    const hy_view x1v = take_scalar(&call, x1), y1v = take_scalar(&call, y1);
    const hy_view pv = hy_take_array(&call, HY_OPERAND_SCALAR, param, 5);
    hy_kernel *kernel =
        hy_call_kernel(&call, &hy_source_blas_rotation, "hy_blas_rotmg", "MODIFIED=1");

    HY_CALL_LAUNCH(&call, kernel, one_work_item, PLACE(d1v), PLACE(d2v), PLACE(x1v), PLACE(y1v),
                   PLACE(pv));
    return hy_call_end(&call);
}
