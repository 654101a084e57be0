/* Finds outputs that overlap other operands. Only an element that both use counts, so blocks of one
 * matrix and interleaved vectors pass. The search is bounded, and may miss an overlap far from
 * where two operands with different steps first meet. */
#include "blas/call.h"

/* Under a microsecond, and spent only on operands whose spans cross. */
enum { MOST_TURNS = 128 };

hy_footprint *hy_footprint_of(hy_call *call, hy_operand operand)
{
    for (int i = 0; i < call->adopted_count && hy_call_ok(call); i++) {
        if (call->adopted[i].operand == operand)
            return &call->adopted[i];
    }
    return NULL;
}

void hy_narrow_to_triangle(hy_call *call, hy_operand operand, hy_layout layout,
                           hy_triangle triangle, hy_diagonal diagonal)
{
    hy_footprint *f = hy_footprint_of(call, operand);

    if (f)
        *((triangle == HY_UPPER) == (layout == HY_COL_MAJOR) ? &f->below : &f->above) =
            diagonal == HY_UNIT ? -1 : 0;
}

typedef struct {
    int64_t begin, end;
} byte_range;

/* A later line never begins or ends before an earlier one. A line of a band may be empty. */
static byte_range line_of(const hy_footprint *f, int64_t line)
{
    const int64_t first = f->offset + line * f->step, start = hy_mem_locate(f->mem).start;
    const int64_t begin = HY_MAX(0, line - f->above),
                  end = HY_MIN(f->length, hy_size_sum(line + 1, f->below));

    return (byte_range){start + (first + begin) * f->element_bytes,
                        start + (first + end) * f->element_bytes};
}

/* A line after `line`, such that all before it end at `byte` or earlier. */
static int64_t skip_to(const hy_footprint *f, int64_t line, int64_t byte)
{
    const int64_t element = (byte - hy_mem_locate(f->mem).start) / f->element_bytes;

    return HY_MAX(line + 1, (element - f->offset - f->length) / HY_MAX(f->step, 1));
}

static bool overlap(const hy_footprint *x, const hy_footprint *y)
{
    int64_t i = 0, j = 0;

    if (hy_mem_locate(x->mem).space != hy_mem_locate(y->mem).space)
        return false;
    for (int turn = 0; turn < MOST_TURNS && i < x->lines && j < y->lines; turn++) {
        const byte_range in_x = line_of(x, i), in_y = line_of(y, j);

        if (in_x.end <= HY_MAX(in_x.begin, in_y.begin))
            i = skip_to(x, i, in_y.begin);
        else if (in_y.end <= HY_MAX(in_y.begin, in_x.begin))
            j = skip_to(y, j, in_x.begin);
        else
            return true;
    }
    return false;
}

static bool coincide(const hy_footprint *x, const hy_footprint *y)
{
    return hy_mem_locate(x->mem).start + x->offset * x->element_bytes ==
               hy_mem_locate(y->mem).start + y->offset * y->element_bytes &&
           x->length == y->length && x->lines == y->lines &&
           (x->lines == 1 || x->step == y->step) && x->reversed == y->reversed;
}

static void refuse(hy_call *call, hy_operand output, const char *other)
{
    call->blas->faulty_operand = output;
    hy_call_reject(call, HY_FAULT_OVERLAP, "%s is written, and overlaps %s",
                   hy_operand_name(output), other);
}

static void check(hy_call *call, hy_operand output, bool may_coincide)
{
    const hy_footprint *out = hy_footprint_of(call, output);

    for (int i = 0; out && i < call->adopted_count && hy_call_ok(call); i++) {
        const hy_footprint *other = &call->adopted[i];

        if (other != out && overlap(out, other) && !(may_coincide && coincide(out, other)))
            refuse(call, output, hy_operand_name(other->operand));
    }
}

void hy_check_output(hy_call *call, hy_operand output)
{
    check(call, output, false);
}

void hy_check_elementwise_output(hy_call *call, hy_operand output)
{
    check(call, output, true);
}

void hy_check_output_stride(hy_call *call, hy_operand output, int64_t stride)
{
    const hy_footprint *first = hy_footprint_of(call, output);

    if (!first)
        return;

    hy_footprint second = *first;

    second.offset += stride;
    if (overlap(first, &second))
        refuse(call, output, "the next in its batch");
}
