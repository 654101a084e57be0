/* Times Halyard's BLAS and its peers on the same random data, in turns, in one process.
 *
 *     halyard-blas-bench [WORD...]
 *
 * runs the rows whose names contain any of the words, or all. docs/performance.md has the
 * method. HALYARD_BENCH_OURS and HALYARD_BENCH_CLBLAST override the paths of the two libclblast.
 */
#include "base/clock.h"
#include "bench.h"
#include "blas/tuning/sample.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_CONTENDERS = 4, ROUNDS = 7, COMPARED = 32 };

/* clang-format off */
#define CUBE(routine, precision, size) routine, precision, .m = (size), .n = (size), .k = (size)
#define SINGLE(routine, ...) routine, HY_SINGLE, __VA_ARGS__

static const bench_row gpu_rows[] = {
    {"SGEMM 4096^3", CUBE(GEMM, HY_SINGLE, 4096)},
    {"SGEMM 4096^3 NT", CUBE(GEMM, HY_SINGLE, 4096), .trans_b = true},
    {"SGEMM 4096^3 TN", CUBE(GEMM, HY_SINGLE, 4096), .trans_a = true},
    {"SGEMM 4096^3 TT", CUBE(GEMM, HY_SINGLE, 4096), .trans_a = true, .trans_b = true},
    {"SGEMM 4097x4095x4099", SINGLE(GEMM, .m = 4097, .n = 4095, .k = 4099)},
    {"SGEMM 2048^3", CUBE(GEMM, HY_SINGLE, 2048)},
    {"SGEMM 1024^3", CUBE(GEMM, HY_SINGLE, 1024)},
    {"SGEMM 8192x32x8192", SINGLE(GEMM, .m = 8192, .n = 32, .k = 8192)},
    {"SGEMM 64x64x262144", SINGLE(GEMM, .m = 64, .n = 64, .k = 262144)},
    {"SGEMM 4096 batches of 32^3", CUBE(BATCHED, HY_SINGLE, 32), .batches = 4096},
    {"SSYRK 4096", CUBE(SYRK, HY_SINGLE, 4096)},
    {"SSYMM 4096", CUBE(SYMM, HY_SINGLE, 4096)},
    {"STRMM 4096", CUBE(TRMM, HY_SINGLE, 4096)},
    {"STRSM 4096", CUBE(TRSM, HY_SINGLE, 4096)},
    {"DGEMM 4096^3", CUBE(GEMM, HY_DOUBLE, 4096)},
    {"HGEMM 4096^3", CUBE(GEMM, HY_HALF, 4096)},
    {"Half to single GEMM 4096^3", CUBE(GEMM, HY_HALF_TO_SINGLE, 4096)},
    {"bfloat16 GEMM 4096^3", CUBE(GEMM, HY_BFLOAT16_TO_SINGLE, 4096)},
    {"bfloat16 GEMM 4096^3 TN", CUBE(GEMM, HY_BFLOAT16_TO_SINGLE, 4096), .trans_a = true},
    {"int8 GEMM 4096^3", CUBE(GEMM, HY_INT8_TO_INT32, 4096)},
    {"int8 GEMM 4096^3 TN", CUBE(GEMM, HY_INT8_TO_INT32, 4096), .trans_a = true},
    {"CGEMM 2048^3", CUBE(GEMM, HY_COMPLEX_SINGLE, 2048)},
    {"ZGEMM 2048^3", CUBE(GEMM, HY_COMPLEX_DOUBLE, 2048)},
    {"SGEMV 8192^2", SINGLE(GEMV, .m = 8192)},
    {"SGEMV 8192^2 T", SINGLE(GEMV, .m = 8192, .trans_a = true)},
    {"SAXPY 2^26", SINGLE(AXPY, .m = 1 << 26)},
    {"SDOT 2^26", SINGLE(DOT, .m = 1 << 26)},
    {"Transposing copy 8192^2", SINGLE(TRANSPOSE, .m = 8192)},
    {"Plain copy 2^26", SINGLE(COPY, .m = 1 << 26)},
    {"SHAD 2^26", SINGLE(HAD, .m = 1 << 26)},
    {"Padding copy 8191^2", SINGLE(PADCOPY, .m = 8192)},
};

static const bench_row cpu_rows[] = {
    {"SGEMM 1024^3", CUBE(GEMM, HY_SINGLE, 1024)},
    {"SGEMM 1024^3 NT", CUBE(GEMM, HY_SINGLE, 1024), .trans_b = true},
    {"SGEMM 1024^3 TN", CUBE(GEMM, HY_SINGLE, 1024), .trans_a = true},
    {"DGEMM 1024^3", CUBE(GEMM, HY_DOUBLE, 1024)},
    {"HGEMM 1024^3", CUBE(GEMM, HY_HALF, 1024)},
    {"CGEMM 512^3", CUBE(GEMM, HY_COMPLEX_SINGLE, 512)},
    {"ZGEMM 512^3", CUBE(GEMM, HY_COMPLEX_DOUBLE, 512)},
    {"SGEMM 4096 batches of 32^3", CUBE(BATCHED, HY_SINGLE, 32), .batches = 4096},
    {"SSYRK 1024", CUBE(SYRK, HY_SINGLE, 1024)},
    {"SSYMM 1024", CUBE(SYMM, HY_SINGLE, 1024)},
    {"STRMM 1024", CUBE(TRMM, HY_SINGLE, 1024)},
    {"STRSM 1024", CUBE(TRSM, HY_SINGLE, 1024)},
    {"SGEMV 4096^2", SINGLE(GEMV, .m = 4096)},
    {"SGEMV 4096^2 T", SINGLE(GEMV, .m = 4096, .trans_a = true)},
    {"SAXPY 2^24", SINGLE(AXPY, .m = 1 << 24)},
    {"SDOT 2^24", SINGLE(DOT, .m = 1 << 24)},
    {"Transposing copy 4096^2", SINGLE(TRANSPOSE, .m = 4096)},
    {"SHAD 2^24", SINGLE(HAD, .m = 1 << 24)},
};

static const bench_row small_rows[] = {
    {"Small SGEMM 32^3", CUBE(GEMM, HY_SINGLE, 32)},
    {"Small SGEMM 256^3", CUBE(GEMM, HY_SINGLE, 256)},
    {"Small DGEMM 256^3", CUBE(GEMM, HY_DOUBLE, 256)},
    {"Small SSYRK 256", CUBE(SYRK, HY_SINGLE, 256)},
    {"Small STRSM 256", CUBE(TRSM, HY_SINGLE, 256)},
    {"Small SGEMV 256^2", SINGLE(GEMV, .m = 256)},
    {"Small SAXPY 4096", SINGLE(AXPY, .m = 4096)},
    {"Small SDOT 4096", SINGLE(DOT, .m = 4096)},
};
/* clang-format on */

static void require(hy_status status, const hy_error *err)
{
    if (status != HY_OK) {
        fprintf(stderr, "halyard-blas-bench: %s\n", err->message);
        exit(1);
    }
}

/* Elements of each operand, and the floating-point operations or, without a k, the bytes moved. */
typedef struct {
    size_t a, b, c;
    double work;
} row_sizes;

static row_sizes sizes_of(const bench_row *row)
{
    const size_t m = (size_t)row->m, n = (size_t)row->n, k = (size_t)row->k;
    const size_t batches = (size_t)HY_MAX(1, row->batches);
    const double flop = (hy_is_complex(row->precision) ? 8.0 : 2.0) * (double)(m * n * k * batches);

    switch (row->routine) {
    case GEMM:
    case BATCHED:
    case SYMM:
        return (row_sizes){m * k * batches, k * n * batches, m * n * batches, flop};
    case SYRK:
    case TRMM:
    case TRSM:
        return (row_sizes){m * k, 1, m * n, flop / 2};
    case GEMV:
        return (row_sizes){m * m, m, m, 4.0 * (double)(m * m)};
    case TRANSPOSE:
    case PADCOPY:
        return (row_sizes){m * m, 1, m * m, 8.0 * (double)(m * m)};
    case DOT:
        return (row_sizes){m, m, 1, 8.0 * (double)m};
    default:
        return (row_sizes){m, m, m, (row->routine == COPY ? 8.0 : 12.0) * (double)m};
    }
}

/* Integer results start as floats, which are as large and are never read. */
static hy_precision result_precision(const bench_row *row)
{
    return hy_is_mixed(row->precision) ? HY_SINGLE : row->precision;
}

/* One contender's part in one row. */
typedef struct {
    contender *who;
    hy_mem *a, *b, *c;
    bench_buffers used; /* These, or another contender's. */
    bool runs;
    double first_seconds, seconds[ROUNDS];
    int calls; /* In a round. */
    double complex result[COMPARED];
} entry;

/* So close to the identity that applying it over and over neither overflows nor dies away. */
static void make_near_identity(hy_mem *a, size_t size)
{
    hy_error err;
    float *values;

    require(HY_NEW(&values, size * size, &err), &err);
    require(hy_mem_read(a, 0, values, size * size, sizeof *values, &err), &err);
    for (size_t i = 0; i < size * size; i++)
        values[i] = i % (size + 1) == 0 ? 1 : values[i] / (float)size / 16;
    require(hy_mem_write(a, 0, values, size * size, sizeof *values, &err), &err);
    free(values);
}

static void make_operands(entry *e, const bench_row *row, const hy_sample samples[3])
{
    hy_device *dev = hy_stream_device(e->who->stream);
    const row_sizes sizes = sizes_of(row);
    hy_error err;

    require(hy_sample_upload(&samples[0], dev, sizes.a, &e->a, &err), &err);
    require(hy_sample_upload(&samples[1], dev, sizes.b, &e->b, &err), &err);
    require(hy_sample_upload(&samples[2], dev, sizes.c, &e->c, &err), &err);
    if (row->routine == TRMM || row->routine == TRSM)
        make_near_identity(e->a, (size_t)row->m);
    e->used = (bench_buffers){hy_mem_native(e->a), hy_mem_native(e->b), hy_mem_native(e->c)};
}

/* Contenders on one device are timed on the same buffers, so that none has better placed ones. */
static void share_operands(entry *entries, int count)
{
    for (entry *e = entries + 1; e < entries + count; e++) {
        if (hy_stream_device(e->who->stream) == hy_stream_device(e[-1].who->stream))
            e->used = e[-1].used;
    }
}

/* Wall time for one of `calls` calls back to back, with the wait for the last. */
static double time_calls(entry *e, const bench_row *row, int calls)
{
    const double start = hy_seconds();
    hy_error err;

    for (int i = 0; i < calls && e->runs; i++)
        e->runs = e->who->call(e->who, row, e->used);
    require(hy_stream_wait(e->who->stream, &err), &err);
    return (hy_seconds() - start) / calls;
}

/* Makes the first call, keeps some of its result, and finds how many calls fill 10 ms. */
static void warm_up(entry *e, const bench_row *row)
{
    const size_t count = sizes_of(row).c;
    hy_error err;

    e->runs = true;
    e->first_seconds = time_calls(e, row, 1);
    for (size_t i = 0; i < COMPARED; i++) {
        union {
            double complex number;
            int32_t integer;
        } stored;

        require(hy_mem_read(e->c, count - 1 - i * 15485863 % count, &stored, 1,
                            hy_result_bytes(row->precision), &err),
                &err);
        e->result[i] = row->precision == HY_INT8_TO_INT32
                           ? stored.integer
                           : hy_element_get(result_precision(row), &stored, 0);
    }
    e->calls = (int)ceil(0.002 / HY_MAX(time_calls(e, row, 1), 1e-6));
    e->calls = (int)ceil(0.01 / HY_MAX(time_calls(e, row, e->calls), 1e-6));
}

/* Loose enough for any order of summation, and far too tight for another result. */
static bool agree(const entry *x, const entry *y)
{
    double difference = 0, size = 0;

    for (int i = 0; i < COMPARED; i++) {
        difference += cabs(x->result[i] - y->result[i]);
        size += cabs(y->result[i]);
    }
    return difference <= 2e-3 * size;
}

static int by_value(const void *x, const void *y)
{
    return (*(const double *)x > *(const double *)y) - (*(const double *)x < *(const double *)y);
}

static double median_seconds(entry *e)
{
    qsort(e->seconds, ROUNDS, sizeof *e->seconds, by_value);
    return e->seconds[ROUNDS / 2];
}

/* The first contender is the yardstick. Returns whether all results agree. */
static bool print_row(const bench_row *row, entry *entries, int count)
{
    const entry *reference = NULL;
    bool agreed = true;

    printf("%-27s %-7s", row->name, row->k ? "GFLOP/s" : "GB/s");
    for (entry *e = entries; e < entries + count; e++) {
        if (!e->runs) {
            printf(" %10s %7s", "-", "");
            continue;
        }
        printf(" %10.1f", sizes_of(row).work / median_seconds(e) * 1e-9);
        if (e > entries && entries->runs)
            printf(" (%5.2f)", median_seconds(entries) / median_seconds(e));
        else
            printf(" %7s", "");
        reference = reference ? reference : e;
        if (!agree(e, reference)) {
            printf(" DIFFERS");
            agreed = false;
        }
    }
    putchar('\n');
    return agreed;
}

static bool run_row(const bench_row *row, contender *contenders, int count, bool is_first)
{
    entry entries[MAX_CONTENDERS] = {0};
    hy_sample samples[3];
    hy_error err;

    for (int i = 0; i < 3; i++)
        require(hy_sample_create(i == 2 ? result_precision(row) : row->precision, (uint64_t)i,
                                 &samples[i], &err),
                &err);
    for (int i = 0; i < count; i++) {
        entries[i].who = &contenders[i];
        make_operands(&entries[i], row, samples);
        warm_up(&entries[i], row);
    }
    share_operands(entries, count);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < count; i++) {
            /* Untimed, since the GPU may first have to change between CUDA and OpenCL. */
            time_calls(&entries[i], row, 1);
            entries[i].seconds[round] = time_calls(&entries[i], row, entries[i].calls);
        }
    }
    if (is_first) {
        printf("%-27s %-7s", "First call", "ms");
        for (int i = 0; i < count; i++)
            printf(" %10.1f %7s", 1e3 * entries[i].first_seconds, "");
        putchar('\n');
    }
    const bool agreed = print_row(row, entries, count);

    for (int i = 0; i < count; i++) {
        hy_mem_free(entries[i].a);
        hy_mem_free(entries[i].b);
        hy_mem_free(entries[i].c);
    }
    for (int i = 0; i < 3; i++)
        hy_sample_destroy(&samples[i]);
    return agreed;
}

typedef struct {
    hy_device *opencl, *native; /* `native` is CUDA beside a GPU, and the host beside a CPU. */
    contender contenders[MAX_CONTENDERS];
    int count;
    char **words;
    int rows_run;
    bool agreed;
} benchmark;

static const char *path_of(const char *variable, const char *otherwise)
{
    const char *path = getenv(variable);

    return path ? path : otherwise;
}

static contender *next_contender(benchmark *bench, const char *name, hy_device *dev)
{
    contender *next = &bench->contenders[bench->count];
    hy_error err;

    *next = (contender){.name = name};
    require(hy_stream_create(dev, false, &next->stream, &err), &err);
    return next;
}

static void admit(benchmark *bench, bool opened, const hy_error *err)
{
    if (opened) {
        bench->count++;
        return;
    }
    printf("Without %s: %s\n", bench->contenders[bench->count].name, err->message);
    hy_stream_destroy(bench->contenders[bench->count].stream);
}

static void open_contenders(benchmark *bench)
{
    const char *ours = path_of("HALYARD_BENCH_OURS", OUR_CLBLAST);
    const char *theirs = path_of("HALYARD_BENCH_CLBLAST", THEIR_CLBLAST);
    hy_error err;

    require(hy_device_open("opencl", 0, &bench->opencl, &err), &err);

    const hy_device_info *info = hy_device_describe(bench->opencl);

    printf("%s, %d compute units\n", info->name, info->compute_units);
    if (!info->is_gpu) {
        require(hy_device_open("cpu", 1, &bench->native, &err), &err);
        admit(bench, open_openblas(next_contender(bench, "OpenBLAS", bench->native), &err), &err);
    } else if (hy_device_open("cuda", 0, &bench->native, &err) == HY_OK) {
        admit(bench, open_cublas(next_contender(bench, "cuBLAS", bench->native), &err), &err);
        admit(bench, open_halyard(next_contender(bench, "Halyard CUDA", bench->native), &err),
              &err);
    }
    admit(bench, open_clblast(next_contender(bench, "Halyard OpenCL", bench->opencl), ours, &err),
          &err);
    admit(bench, open_clblast(next_contender(bench, "CLBlast", bench->opencl), theirs, &err), &err);
}

static void run_rows(benchmark *bench, const bench_row *rows, size_t count)
{
    for (const bench_row *row = rows; row < rows + count; row++) {
        bool wanted = !bench->words[0];

        for (char **word = bench->words; *word; word++)
            wanted |= strstr(row->name, *word) != NULL;
        if (wanted)
            bench->agreed &= run_row(row, bench->contenders, bench->count, bench->rows_run++ == 0);
        fflush(stdout);
    }
}

int main(int argc, char **argv)
{
    benchmark bench = {.words = argv + HY_MIN(argc, 1), .agreed = true};

    open_contenders(&bench);
    printf("%-35s", "");
    for (int i = 0; i < bench.count; i++)
        printf(" %14s    ", bench.contenders[i].name);
    putchar('\n');
    if (hy_device_describe(bench.opencl)->is_gpu)
        run_rows(&bench, gpu_rows, HY_COUNT(gpu_rows));
    else
        run_rows(&bench, cpu_rows, HY_COUNT(cpu_rows));
    run_rows(&bench, small_rows, HY_COUNT(small_rows));
    for (contender *c = bench.contenders; c < bench.contenders + bench.count; c++) {
        if (c->close)
            c->close(c);
        hy_stream_destroy(c->stream);
    }
    hy_device_close(bench.opencl);
    hy_device_close(bench.native);
    if (bench.rows_run == 0)
        fputs("halyard-blas-bench: no row's name contains any of these words\n", stderr);
    return bench.agreed && bench.rows_run > 0 ? 0 : 1;
}
