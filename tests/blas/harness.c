#include "harness.h"

#include "blas/tuning/sample.h"

#include <float.h>

enum { GUARD = 16 };

int64_t pick(fixture *f, int64_t low, int64_t high)
{
    return low + (int64_t)(hy_test_random(&f->seed) % (uint64_t)(high - low + 1));
}

number round_to_storage(const fixture *f, number value)
{
    union {
        uint16_t h;
        float s[2];
        double d[2];
    } element = {.d = {0, 0}};

    hy_element_set(f->precision, &element, 0, value);
    return hy_element_get(f->precision, &element, 0);
}

number random_number(fixture *f)
{
    const double re = hy_test_uniform(&f->seed, -1, 1), im = hy_test_uniform(&f->seed, -1, 1);

    return round_to_storage(f, re + im * I);
}

number random_scalar(fixture *f)
{
    const int64_t kind = pick(f, 0, 7);

    return kind <= 1 ? (number)(double)kind : 2 * random_number(f);
}

hy_scalar scalar(number value)
{
    return (hy_scalar){creal(value), cimag(value)};
}

number *new_numbers(int64_t count)
{
    number *numbers = NULL;

    HY_EXPECT_OK(HY_NEW(&numbers, (size_t)count, &err));
    return numbers;
}

/* Rounding errors of a long sum grow as the root of its length; the oracle has its own. A half is
 * summed as a float and rounded once, to 11 bits or to a multiple of 2^-24. */
double allowed_error(const fixture *f, number value, int64_t terms, double magnitude)
{
    const double epsilon = hy_is_double(f->precision) ? DBL_EPSILON : FLT_EPSILON;
    const double storage = f->precision == HY_HALF ? 0x1p-11 * cabs(value) + 0x1p-25 : 0;

    return (4 + sqrt((double)terms)) * epsilon * magnitude + storage;
}

buffer new_buffer(fixture *f, role use, int64_t span, bool aligned)
{
    buffer b = {.offset = aligned ? GUARD : pick(f, 1, GUARD)};

    b.length = b.offset + span + GUARD;
    b.value = new_numbers(b.length);
    HY_EXPECT_OK(HY_NEW(&b.tolerance, (size_t)b.length, &err));
    for (int64_t i = 0; i < b.length; i++)
        b.value[i] = use == INPUT ? NAN : (double)(i % 7) + 2;
    HY_EXPECT_OK(hy_mem_alloc(f->blas->device->dev, &b.mem, (size_t)b.length,
                              hy_element_bytes(f->precision), &err));
    return b;
}

void put(buffer *b, int64_t i, number value, double tolerance)
{
    b->value[b->offset + i] = value;
    b->tolerance[b->offset + i] = tolerance;
}

void upload(fixture *f, buffer *b)
{
    void *elements = new_numbers(b->length);

    for (int64_t i = 0; i < b->length; i++)
        hy_element_set(f->precision, elements, (size_t)i, b->value[i]);
    HY_EXPECT_OK(
        hy_mem_write(b->mem, 0, elements, (size_t)b->length, hy_element_bytes(f->precision), &err));
    free(elements);
}

static number *download_from(fixture *f, const buffer *b, int64_t first)
{
    const int64_t count = b->length - first;
    void *elements = new_numbers(count);
    number *values = new_numbers(count);

    HY_EXPECT_OK(hy_stream_wait(f->blas->stream, &err));
    HY_EXPECT_OK(hy_mem_read(b->mem, (size_t)first, elements, (size_t)count,
                             hy_element_bytes(f->precision), &err));
    for (int64_t i = 0; i < count; i++)
        values[i] = hy_element_get(f->precision, elements, (size_t)i);
    free(elements);
    return values;
}

number *download(fixture *f, const buffer *b)
{
    return download_from(f, b, b->offset);
}

void verify(fixture *f, buffer *b)
{
    number *got = download_from(f, b, 0);

    for (int64_t i = 0; i < b->length; i++) {
        const number want = b->value[i];

        if (got[i] == want || (isnan(creal(want)) && isnan(creal(got[i]))) ||
            cabs(got[i] - want) <= b->tolerance[i])
            continue;
        HY_TEST_FAIL("%s: element %lld is %.17g%+.17gi, not %.17g%+.17gi within %.3g", f->label,
                     (long long)(i - b->offset), creal(got[i]), cimag(got[i]), creal(want),
                     cimag(want), b->tolerance[i]);
    }
    free(got);
    free(b->value);
    free(b->tolerance);
    hy_mem_free(b->mem);
}

hy_array array_of(const buffer *b)
{
    return (hy_array){hy_mem_native(b->mem), b->offset};
}

int64_t vector_place(const vector *v, int64_t i)
{
    return (v->inc > 0 ? i : i + 1 - v->n) * v->inc;
}

static vector make_vector(fixture *f, role use, const number *values, int64_t n, int64_t inc,
                          bool aligned)
{
    vector v = {new_buffer(f, use, n * llabs(inc), aligned), n, inc, new_numbers(n), {0}};

    for (int64_t i = 0; i < n; i++) {
        v.x[i] = values ? round_to_storage(f, values[i]) : random_number(f);
        expect_element(&v, i, v.x[i], 0);
    }
    upload(f, &v.buffer);
    v.argument = (hy_vector){hy_mem_native(v.buffer.mem), v.buffer.offset, inc};
    return v;
}

vector new_vector(fixture *f, role use, int64_t n, bool plain)
{
    static const int64_t increments[] = {1, 1, 2, 3, -1, -2};

    return make_vector(f, use, NULL, n, plain ? 1 : increments[pick(f, 0, 5)], plain);
}

vector vector_from(fixture *f, const number *values, int64_t n, int64_t inc)
{
    return make_vector(f, OUTPUT, values, n, inc, true);
}

void poison_vector(fixture *f, vector *v)
{
    for (int64_t i = 0; i < v->n; i++)
        expect_element(v, i, NAN, 0);
    upload(f, &v->buffer);
}

void expect_element(vector *v, int64_t i, number value, double tolerance)
{
    put(&v->buffer, vector_place(v, i), value, tolerance);
}

void verify_vector(fixture *f, vector *v)
{
    verify(f, &v->buffer);
    free(v->x);
}
