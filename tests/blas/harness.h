/* What the tests of levels 1 and 2 and the extras share: seeded operands with guards around them,
 * and their comparison with expected values. The host keeps all values as complex doubles. */
#ifndef HY_TESTS_BLAS_HARNESS_H
#define HY_TESTS_BLAS_HARNESS_H

#include "blas/call.h"
#include "testing.h"

#include <complex.h>
#include <stdio.h>

typedef double complex number;

/* What a test's *state points to. */
typedef struct {
    hy_blas *blas;
    hy_precision precision;
    uint64_t seed;
    bool small;      /* For a slow simulator: large problems are left out, or made smaller. */
    char label[160]; /* Names the case, for a failure. */
} fixture;

#define DESCRIBE(f, ...) (void)snprintf((f)->label, sizeof(f)->label, __VA_ARGS__)

/* Calls a routine that must succeed. */
#define RUN(f, routine, ...) HY_EXPECT_OK(routine((f)->blas, (f)->precision, __VA_ARGS__, &err))

/* From low to high, both included. */
int64_t pick(fixture *f, int64_t low, int64_t high);
number round_to_storage(const fixture *f, number value);
/* Each part lies within 1, and the precision stores it exactly. */
number random_number(fixture *f);
/* Often 0 or 1. */
number random_scalar(fixture *f);
hy_scalar scalar(number value);
number *new_numbers(int64_t count);

/* The error allowed in `value`, a sum of `terms` products whose magnitudes add up to `magnitude`.
 */
double allowed_error(const fixture *f, number value, int64_t terms, double magnitude);

/* Device memory, with what it is expected to hold. Until put, an input's elements are NaN, so that
 * reading one shows, and an output's are finite, so that adding to one shows. */
typedef struct {
    hy_mem *mem;
    int64_t length, offset; /* The operand starts at offset, with guards on both sides. */
    number *value;
    double *tolerance;
} buffer;

typedef enum { INPUT, OUTPUT } role;

/* With `aligned`, the offset allows the widest loads. */
buffer new_buffer(fixture *f, role use, int64_t span, bool aligned);
/* i counts from the offset. Sets a value to be uploaded, or to be expected. */
void put(buffer *b, int64_t i, number value, double tolerance);
void upload(fixture *f, buffer *b);
/* The elements from the offset on. The caller frees them. */
number *download(fixture *f, const buffer *b);
/* Compares every element, guards included, and releases the buffer. */
void verify(fixture *f, buffer *b);
hy_array array_of(const buffer *b);

typedef struct {
    buffer buffer;
    int64_t n, inc;
    number *x; /* Its first values, in order. */
    hy_vector argument;
} vector;

/* Random values, uploaded. With `plain`, contiguous and aligned; else of any increment and offset.
 */
vector new_vector(fixture *f, role use, int64_t n, bool plain);
vector vector_from(fixture *f, const number *values, int64_t n, int64_t inc);
int64_t vector_place(const vector *v, int64_t i);
/* Overwrites the elements on the device with NaN; v->x keeps its values. */
void poison_vector(fixture *f, vector *v);
void expect_element(vector *v, int64_t i, number value, double tolerance);
void verify_vector(fixture *f, vector *v);

typedef struct {
    const struct CMUnitTest *tests;
    size_t count;
} suite;

extern const suite level1_suite, level2_suite, extras_suite, edges_suite;

#endif
