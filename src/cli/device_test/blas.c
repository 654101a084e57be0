/* One routine of each level of the BLAS. The elements are -1, 0 and 1, so every precision and every
 * order of additions must give the exact result. */
#include "base/alloc.h"
#include "base/hash.h"
#include "blas/call.h"
#include "cli/device_test/checks.h"

#include <math.h>
#include <stdio.h>

enum { A, B, C, OPERANDS };
enum {
    /* Sides that are no multiple of a tile. A half holds whole numbers up to 2048. */
    LARGE_SIDE = 2040,
    SMALL_SIDE = 136,
    MANY_UNITS = 8,
    HALF_ONE = 0x3c00,
    HALF_SIGN = 0x8000,
};

typedef struct {
    hy_blas *blas;
    hy_precision precision;
    size_t n; /* Each operand has room for n by n. */
    hy_mem *mem[OPERANDS];
    void *host;
    double *products; /* [n] */
} trial;

static int element(int operand, size_t index)
{
    return (int)(hy_hash_word(index, (uint64_t)operand << 40) % 3) - 1;
}

static void put(const trial *t, size_t index, int value)
{
    if (t->precision == HY_HALF)
        ((uint16_t *)t->host)[index] = value == 0 ? 0 : value < 0 ? HALF_SIGN | HALF_ONE : HALF_ONE;
    else if (t->precision == HY_SINGLE)
        ((float *)t->host)[index] = (float)value;
    else
        ((double *)t->host)[index] = value;
}

static double get(const trial *t, size_t index)
{
    if (t->precision != HY_HALF)
        return t->precision == HY_SINGLE ? ((float *)t->host)[index] : ((double *)t->host)[index];
    const int bits = ((uint16_t *)t->host)[index], exponent = bits >> 10 & 31;
    const double size = ldexp((bits & 1023) + (exponent ? 1024 : 0), HY_MAX(exponent, 1) - 25);

    return bits & HALF_SIGN ? -size : size;
}

static hy_matrix matrix(const trial *t, int operand)
{
    return (hy_matrix){hy_mem_native(t->mem[operand]), 0, (int64_t)t->n};
}

static hy_vector vector(const trial *t, int operand)
{
    return (hy_vector){hy_mem_native(t->mem[operand]), 0, 1};
}

static hy_status fetch_result(const trial *t, size_t count, hy_error *err)
{
    HY_TRY(hy_stream_wait(t->blas->stream, err));
    return hy_mem_read(t->mem[C], 0, t->host, count, hy_element_bytes(t->precision), err);
}

static hy_status wrong(const trial *t, const char *routine, size_t row, hy_error *err)
{
    return hy_fail(err, HY_DEVICE, "%s of size %zu, with %d-bit numbers, is wrong in row %zu",
                   routine, t->n, (int)t->precision, row);
}

/* Compares C w with A (B w) for one vector w, which takes far less time than A B would. */
static hy_status check_gemm(const trial *t, hy_error *err)
{
    const size_t n = t->n;
    const int64_t size = (int64_t)n;

    HY_TRY(hy_blas_gemm(t->blas, t->precision, HY_ROW_MAJOR, HY_NO_TRANS, HY_NO_TRANS, size, size,
                        size, (hy_scalar){1, 0}, matrix(t, A), matrix(t, B), (hy_scalar){0, 0},
                        matrix(t, C), err));
    HY_TRY(fetch_result(t, n * n, err));
    for (size_t l = 0; l < n; l++) {
        t->products[l] = 0;
        for (size_t j = 0; j < n; j++)
            t->products[l] += element(B, l * n + j) * (double)(j + 1);
    }
    for (size_t i = 0; i < n; i++) {
        double difference = 0;

        for (size_t j = 0; j < n; j++)
            difference +=
                get(t, i * n + j) * (double)(j + 1) - element(A, i * n + j) * t->products[j];
        if (difference != 0)
            return wrong(t, "GEMM", i, err);
    }
    return HY_OK;
}

/* Of a row of A with the first of B. */
static int dot(const trial *t, size_t row)
{
    int sum = 0;

    for (size_t j = 0; j < t->n; j++)
        sum += element(A, row * t->n + j) * element(B, j);
    return sum;
}

static hy_status check_gemv_and_dot(const trial *t, hy_error *err)
{
    const int64_t size = (int64_t)t->n;

    HY_TRY(hy_blas_gemv(t->blas, t->precision, HY_ROW_MAJOR, HY_NO_TRANS, size, size,
                        (hy_scalar){1, 0}, matrix(t, A), vector(t, B), (hy_scalar){0, 0},
                        vector(t, C), err));
    HY_TRY(hy_blas_dot(t->blas, t->precision, size, vector(t, A), vector(t, B),
                       (hy_array){hy_mem_native(t->mem[C]), size}, err));
    HY_TRY(fetch_result(t, t->n + 1, err));
    for (size_t i = 0; i < t->n; i++)
        if (get(t, i) != dot(t, i))
            return wrong(t, "GEMV", i, err);
    return get(t, t->n) == dot(t, 0) ? HY_OK : wrong(t, "DOT", 0, err);
}

static hy_status run(trial *t, hy_error *err)
{
    for (int operand = 0; operand < OPERANDS; operand++) {
        for (size_t i = 0; i < t->n * t->n; i++)
            put(t, i, element(operand, i));
        HY_TRY(hy_mem_from(t->blas->device->dev, &t->mem[operand], t->host, t->n * t->n,
                           hy_element_bytes(t->precision), err));
    }
    HY_TRY(check_gemm(t, err));
    return check_gemv_and_dot(t, err);
}

hy_status hy_check_blas(hy_stream *stream, hy_finding *finding, hy_error *err)
{
    static const hy_precision precisions[] = {HY_SINGLE, HY_HALF, HY_DOUBLE};
    hy_error fault, all = {0}; /* A report tells more if it has every precision that fails. */
    hy_blas_device device;
    hy_blas blas = {.device = &device, .stream = stream};

    hy_blas_device_init(&device, hy_stream_device(stream));
    const bool large = device.info.is_gpu && device.info.compute_units >= MANY_UNITS;
    trial t = {.blas = &blas, .n = large ? LARGE_SIDE : SMALL_SIDE};
    hy_status status = HY_NEW(&t.products, t.n, err);

    t.host = hy_allocate(t.n * t.n, sizeof(double), err);
    status = t.host ? status : HY_NO_MEMORY;
    for (size_t i = 0; i < HY_COUNT(precisions) && t.host && t.products; i++) {
        t.precision = precisions[i];
        if ((t.precision != HY_DOUBLE || device.info.has_double) && run(&t, &fault) != HY_OK) {
            const hy_error earlier = all;

            hy_error_set(&all, fault.status, "%s%s%s", earlier.message,
                         *earlier.message ? "; " : "", fault.message);
            status = hy_fail(err, all.status, "%s", all.message);
        }
    }
    snprintf(finding->text, sizeof finding->text,
             "GEMM, GEMV and DOT of size %zu are exact in %s precision", t.n,
             device.info.has_double ? "half, single and double" : "half and single");
    for (int operand = 0; operand < OPERANDS; operand++)
        hy_mem_free(t.mem[operand]);
    free(t.host);
    free(t.products);
    hy_blas_device_release(&device);
    return status;
}
