#include "blas3/operand.h"

#include "testing.h"

static int random_below(uint64_t *seed, int limit)
{
    return (int)(hy_test_random(seed) % (uint64_t)limit);
}

operand operand_create(hy_precision precision, hy_layout layout, int rows, int cols, int batches,
                       bool aligned, uint64_t *seed)
{
    const int length = layout == HY_COL_MAJOR ? rows : cols, lines = rows + cols - length;
    const int unit = aligned ? 8 : 1;
    const size_t bytes = hy_element_bytes(precision);
    operand x = {precision, layout, rows, cols, batches, .offset = unit * random_below(seed, 4)};

    x.ld = (HY_ROUND_UP(HY_MAX(length, 1), unit) + unit * random_below(seed, 3)) | !aligned;
    x.stride = x.ld * lines + unit * random_below(seed, 3) + unit;
    x.count = (size_t)x.offset + (size_t)x.stride * (size_t)batches + 64;
    x.stored = hy_allocate(x.count, bytes, NULL);
    assert_non_null(x.stored);
    HY_EXPECT_OK(HY_NEW(&x.used, x.count, &err));
    HY_EXPECT_OK(HY_NEW(&x.value, x.count, &err));
    HY_EXPECT_OK(HY_NEW(&x.size, x.count, &err));
    /* A NaN in every precision, and one that no arithmetic gives. */
    for (size_t i = 0; i < x.count * bytes / 2; i++)
        ((uint16_t *)x.stored)[i] = 0xfff5;
    return x;
}

void operand_destroy(operand *x)
{
    hy_mem_free(x->mem);
    free(x->stored);
    free(x->used);
    free(x->value);
    free(x->size);
}

size_t operand_index(const operand *x, int batch, int i, int j)
{
    const size_t inner = (size_t)(x->layout == HY_COL_MAJOR ? i : j);
    const size_t outer = (size_t)(x->layout == HY_COL_MAJOR ? j : i);

    return (size_t)x->offset + (size_t)batch * (size_t)x->stride + outer * (size_t)x->ld + inner;
}

void operand_set(operand *x, size_t index, double complex value)
{
    hy_element_set(x->precision, x->stored, index, value);
    x->used[index] = true;
    x->value[index] = isnan(creal(value)) ? 0 : hy_element_get(x->precision, x->stored, index);
    x->size[index] = fabs(creal(x->value[index])) + fabs(cimag(x->value[index]));
}

void operand_fill(operand *x, int lowest, int highest, double scale, uint64_t *seed)
{
    for (int batch = 0; batch < x->batches; batch++) {
        for (int j = 0; j < x->cols; j++) {
            for (int i = HY_MAX(0, j + lowest); i < x->rows && i - j <= highest; i++) {
                const double re = hy_test_uniform(seed, -1, 1), im = hy_test_uniform(seed, -1, 1);

                operand_set(x, operand_index(x, batch, i, j), scale * (re + I * im));
            }
        }
    }
}

hy_matrix operand_upload(operand *x, hy_device *dev)
{
    HY_EXPECT_OK(
        hy_mem_from(dev, &x->mem, x->stored, x->count, hy_element_bytes(x->precision), &err));
    return (hy_matrix){hy_mem_native(x->mem), x->offset, x->ld};
}

double complex *operand_download(const operand *x, const char *label)
{
    const size_t bytes = hy_element_bytes(x->precision);
    char *now = hy_allocate(x->count, bytes, NULL);
    double complex *values = NULL;

    HY_EXPECT_OK(HY_NEW(&values, x->count, &err));
    HY_EXPECT_OK(hy_mem_read(x->mem, 0, now, x->count, bytes, &err));
    for (size_t i = 0; i < x->count; i++) {
        if (x->used[i])
            values[i] = hy_element_get(x->precision, now, i);
        else if (memcmp(now + i * bytes, (char *)x->stored + i * bytes, bytes) != 0)
            HY_TEST_FAIL("%s: the guard at %zu was overwritten", label, i);
    }
    free(now);
    return values;
}
