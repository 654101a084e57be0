/* Each library's way to make the benchmark's calls. The peers are opened at run time, so that the
 * benchmark builds without them and runs with whichever are there. */
#define CL_TARGET_OPENCL_VERSION 120
#include "bench.h"

#include <clblast_c.h>
#include <dlfcn.h>
#include <stdio.h>

static bool load(contender *self, const char *path, hy_error *err)
{
    self->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!self->library)
        hy_error_set(err, HY_IO, "%s", dlerror());
    return self->library;
}

static void *find(const contender *self, const char *name)
{
    void *function = dlsym(self->library, name);

    if (!function) {
        fprintf(stderr, "%s has no %s\n", self->name, name);
        exit(1);
    }
    return function;
}

/* The function of that name in the contender's library, with the type that `like` has. */
#define AS(like, name) ((__typeof__(like) *)find(self, name))
#define ITS(function) AS(function, #function)

static int lda_of(const bench_row *row)
{
    return row->trans_a ? row->k : row->m;
}

static int ldb_of(const bench_row *row)
{
    return row->trans_b ? row->n : row->k;
}

/* Halyard's own interface */

static hy_status queue_halyard(hy_blas *blas, const bench_row *row, bench_buffers x)
{
    const int64_t m = row->m, n = row->n, k = row->k;
    const hy_precision p = row->precision;
    const hy_layout col = HY_COL_MAJOR;
    const hy_transpose ta = row->trans_a ? HY_TRANS : HY_NO_TRANS;
    const hy_transpose tb = row->trans_b ? HY_TRANS : HY_NO_TRANS;
    const hy_scalar one = {1, 0}, zero = {0, 0};
    const hy_matrix a = {x.a, 0, row->routine == GEMM ? lda_of(row) : m};
    const hy_matrix b = {x.b, 0, ldb_of(row)}, c = {x.c, 0, m};
    const hy_vector av = {x.a, 0, 1}, bv = {x.b, 0, 1}, cv = {x.c, 0, 1};

    switch (row->routine) {
    case GEMM:
        return hy_blas_gemm(blas, p, col, ta, tb, m, n, k, one, a, b, zero, c, NULL);
    case BATCHED:
        return hy_blas_gemm_strided(blas, p, col, ta, tb, m, n, k, one, a, m * k, b, k * n, zero, c,
                                    m * n, row->batches, NULL);
    case SYRK:
        return hy_blas_syrk(blas, p, col, HY_LOWER, ta, n, k, one, a, zero, c, NULL);
    case SYMM:
        return hy_blas_symm(blas, p, col, HY_LEFT, HY_LOWER, m, n, one, a, b, zero, c, NULL);
    case TRMM:
    case TRSM:
        return (row->routine == TRMM ? hy_blas_trmm : hy_blas_trsm)(
            blas, p, col, HY_LEFT, HY_LOWER, ta, HY_NON_UNIT, m, n, one, a, c, NULL);
    case GEMV:
        return hy_blas_gemv(blas, p, col, ta, m, m, one, a, bv, zero, cv, NULL);
    case AXPY:
        return hy_blas_axpy(blas, p, m, one, av, cv, NULL);
    case DOT:
        return hy_blas_dot(blas, p, m, av, bv, (hy_array){x.c, 0}, NULL);
    case TRANSPOSE:
        return hy_blas_omatcopy(blas, p, col, HY_TRANS, m, m, one, a, c, NULL);
    case HAD:
        return hy_blas_had(blas, p, m, one, av, bv, zero, cv, NULL);
    case PADCOPY:
        return hy_blas_padcopy(blas, p, col, ta, HY_KEEP_ALL, m - 1, m - 1, one,
                               (hy_matrix){x.a, 0, m - 1}, m, m, c, NULL);
    default:
        return hy_blas_copy(blas, p, m, av, cv, NULL);
    }
}

static bool call_halyard(contender *self, const bench_row *row, bench_buffers x)
{
    return queue_halyard(self->handle, row, x) == HY_OK;
}

static void close_halyard(contender *self)
{
    hy_blas_destroy(self->handle);
}

bool open_halyard(contender *self, hy_error *err)
{
    hy_blas *blas = NULL;

    if (hy_blas_create_cuda(hy_stream_native(self->stream), &blas, err) != HY_OK)
        return false;
    self->handle = blas;
    self->call = call_halyard;
    self->close = close_halyard;
    return true;
}

/* CLBlast's interface */

static CLBlastStatusCode queue_clblast_gemm(contender *self, const bench_row *row, bench_buffers x,
                                            cl_command_queue *queue)
{
    const CLBlastTranspose ta = row->trans_a ? CLBlastTransposeYes : CLBlastTransposeNo;
    const CLBlastTranspose tb = row->trans_b ? CLBlastTransposeYes : CLBlastTransposeNo;
    const cl_float2 one = {{1, 0}}, zero = {{0, 0}};
    const cl_half half_one = 0x3c00;

#define GEMM_WITH(function, alpha, beta)                                                           \
    ITS(function)                                                                                  \
    (CLBlastLayoutColMajor, ta, tb, (size_t)row->m, (size_t)row->n, (size_t)row->k, alpha, x.a, 0, \
     (size_t)lda_of(row), x.b, 0, (size_t)ldb_of(row), beta, x.c, 0, (size_t)row->m, queue, NULL)
    switch (row->precision) {
    case HY_HALF:
        return GEMM_WITH(CLBlastHgemm, half_one, 0);
    case HY_SINGLE:
        return GEMM_WITH(CLBlastSgemm, 1, 0);
    case HY_DOUBLE:
        return GEMM_WITH(CLBlastDgemm, 1, 0);
    case HY_COMPLEX_SINGLE:
        return GEMM_WITH(CLBlastCgemm, one, zero);
    case HY_COMPLEX_DOUBLE:
        return GEMM_WITH(CLBlastZgemm, ((cl_double2){{1, 0}}), ((cl_double2){{0, 0}}));
    default:
        return CLBlastNotImplemented;
    }
}

static CLBlastStatusCode queue_clblast(contender *self, const bench_row *row, bench_buffers x)
{
    const size_t m = (size_t)row->m, n = (size_t)row->n, k = (size_t)row->k;
    const CLBlastLayout col = CLBlastLayoutColMajor;
    const CLBlastTranspose ta = row->trans_a ? CLBlastTransposeYes : CLBlastTransposeNo;
    const CLBlastTriangle lower = CLBlastTriangleLower;
    cl_command_queue queue = hy_stream_native(self->stream), *q = &queue;

    switch (row->routine) {
    case GEMM:
        return queue_clblast_gemm(self, row, x, q);
    case BATCHED:
        return ITS(CLBlastSgemmStridedBatched)(col, ta, ta, m, n, k, 1, x.a, 0, m, m * k, x.b, 0, k,
                                               k * n, 0, x.c, 0, m, m * n, (size_t)row->batches, q,
                                               NULL);
    case SYRK:
        return ITS(CLBlastSsyrk)(col, lower, ta, n, k, 1, x.a, 0, n, 0, x.c, 0, n, q, NULL);
    case SYMM:
        return ITS(CLBlastSsymm)(col, CLBlastSideLeft, lower, m, n, 1, x.a, 0, m, x.b, 0, m, 0, x.c,
                                 0, m, q, NULL);
    case TRMM:
    case TRSM:
        return AS(CLBlastStrmm, row->routine == TRMM ? "CLBlastStrmm" : "CLBlastStrsm")(
            col, CLBlastSideLeft, lower, ta, CLBlastDiagonalNonUnit, m, n, 1, x.a, 0, m, x.c, 0, m,
            q, NULL);
    case GEMV:
        return ITS(CLBlastSgemv)(col, ta, m, m, 1, x.a, 0, m, x.b, 0, 1, 0, x.c, 0, 1, q, NULL);
    case AXPY:
        return ITS(CLBlastSaxpy)(m, 1, x.a, 0, 1, x.c, 0, 1, q, NULL);
    case DOT:
        return ITS(CLBlastSdot)(m, x.c, 0, x.a, 0, 1, x.b, 0, 1, q, NULL);
    case TRANSPOSE:
        return ITS(CLBlastSomatcopy)(col, CLBlastTransposeYes, m, m, 1, x.a, 0, m, x.c, 0, m, q,
                                     NULL);
    case HAD:
        return ITS(CLBlastShad)(m, 1, x.a, 0, 1, x.b, 0, 1, 0, x.c, 0, 1, q, NULL);
    case COPY:
        return ITS(CLBlastScopy)(m, x.a, 0, 1, x.c, 0, 1, q, NULL);
    default:
        return CLBlastNotImplemented;
    }
}

static bool call_clblast(contender *self, const bench_row *row, bench_buffers x)
{
    return queue_clblast(self, row, x) == CLBlastSuccess;
}

/* Its cache holds OpenCL programs, which must go before the driver does. */
static void close_clblast(contender *self)
{
    ITS(CLBlastClearCache)();
}

bool open_clblast(contender *self, const char *path, hy_error *err)
{
    self->call = call_clblast;
    self->close = close_clblast;
    return load(self, path, err);
}

/* cuBLAS. Its enumerations are ints; 0 is "not transposed", "lower", "left" and "not unit". */

typedef int cublas_gemm(void *, int, int, int, int, int, const void *, const void *, int,
                        const void *, int, const void *, void *, int);
typedef int cublas_gemm_ex(void *, int, int, int, int, int, const void *, const void *, int, int,
                           const void *, int, int, const void *, void *, int, int, int, int);
typedef int cublas_batched(void *, int, int, int, int, int, const float *, const void *, int,
                           long long, const void *, int, long long, const float *, void *, int,
                           long long, int);
typedef int cublas_syrk(void *, int, int, int, int, const float *, const void *, int, const float *,
                        void *, int);
typedef int cublas_symm(void *, int, int, int, int, const float *, const void *, int, const void *,
                        int, const float *, void *, int);
typedef int cublas_trmm(void *, int, int, int, int, int, int, const float *, const void *, int,
                        const void *, int, void *, int);
typedef int cublas_trsm(void *, int, int, int, int, int, int, const float *, const void *, int,
                        void *, int);
typedef int cublas_gemv(void *, int, int, int, const float *, const void *, int, const void *, int,
                        const float *, void *, int);
typedef int cublas_axpy(void *, int, const float *, const void *, int, void *, int);
typedef int cublas_dot(void *, int, const void *, int, const void *, int, void *);
typedef int cublas_geam(void *, int, int, int, int, const float *, const void *, int, const float *,
                        const void *, int, void *, int);
typedef int cublas_set_mode(void *, int);
typedef int cublas_set_stream(void *, void *);
typedef int cublas_create(void **);
typedef int cublas_destroy(void *);

static int queue_cublas_gemm(contender *self, const bench_row *row, bench_buffers x)
{
    enum { CUDA_R_32F = 0, CUDA_R_16F = 2, CUDA_R_8I = 3, CUDA_R_32I = 10, CUDA_R_16BF = 14 };
    enum { CUBLAS_COMPUTE_32F = 68, CUBLAS_COMPUTE_32I = 72, CUBLAS_GEMM_DEFAULT = -1 };
    static const char *const names[] = {"cublasSgemm_v2", "cublasDgemm_v2", "cublasCgemm_v2",
                                        "cublasZgemm_v2"};
    const hy_precision p = row->precision;
    const hy_packed_scalar one = hy_pack_scalar(p, (hy_scalar){1, 0}), zero = {.d = {0, 0}};
    const bool int8 = p == HY_INT8_TO_INT32;
    const int factors = int8 ? CUDA_R_8I : p == HY_BFLOAT16_TO_SINGLE ? CUDA_R_16BF : CUDA_R_16F;
    const int result = int8 ? CUDA_R_32I : p == HY_HALF ? CUDA_R_16F : CUDA_R_32F;

    if (hy_is_narrow(p))
        return AS(cublas_gemm_ex, "cublasGemmEx")(
            self->handle, row->trans_a, row->trans_b, row->m, row->n, row->k, &one, x.a, factors,
            lda_of(row), x.b, factors, ldb_of(row), &zero, x.c, result, row->m,
            int8 ? CUBLAS_COMPUTE_32I : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    return AS(cublas_gemm, names[hy_is_double(p) + 2 * hy_is_complex(p)])(
        self->handle, row->trans_a, row->trans_b, row->m, row->n, row->k, &one, x.a, lda_of(row),
        x.b, ldb_of(row), &zero, x.c, row->m);
}

/* Like the others, it leaves the result on the device. */
static int queue_cublas_dot(contender *self, const bench_row *row, bench_buffers x)
{
    cublas_set_mode *set_on_device = AS(cublas_set_mode, "cublasSetPointerMode_v2");

    set_on_device(self->handle, 1);

    const int status = AS(cublas_dot, "cublasSdot_v2")(self->handle, row->m, x.a, 1, x.b, 1, x.c);

    set_on_device(self->handle, 0);
    return status;
}

/* The driver's own copy, which is faster than cublasScopy. */
static int queue_cuda_copy(contender *self, const bench_row *row, bench_buffers x)
{
    hy_device *dev = hy_stream_device(self->stream);
    hy_mem *from = NULL, *to = NULL;
    const bool adopted =
        hy_mem_adopt(dev, x.a, &from, NULL) == HY_OK && hy_mem_adopt(dev, x.c, &to, NULL) == HY_OK;

    if (adopted)
        hy_mem_copy_async(self->stream, to, 0, from, 0, (size_t)row->m, sizeof(float));
    hy_mem_free(from);
    hy_mem_free(to);
    return !adopted;
}

static int queue_cublas(contender *self, const bench_row *row, bench_buffers x)
{
    const int m = row->m, n = row->n, k = row->k;
    const float one = 1, zero = 0;
    void *h = self->handle;

    switch (row->routine) {
    case GEMM:
        return queue_cublas_gemm(self, row, x);
    case BATCHED:
        return AS(cublas_batched, "cublasSgemmStridedBatched")(
            h, 0, 0, m, n, k, &one, x.a, m, (long long)m * k, x.b, k, (long long)k * n, &zero, x.c,
            m, (long long)m * n, row->batches);
    case SYRK:
        return AS(cublas_syrk, "cublasSsyrk_v2")(h, 0, 0, n, k, &one, x.a, n, &zero, x.c, n);
    case SYMM:
        return AS(cublas_symm, "cublasSsymm_v2")(h, 0, 0, m, n, &one, x.a, m, x.b, m, &zero, x.c,
                                                 m);
    case TRMM:
        return AS(cublas_trmm, "cublasStrmm_v2")(h, 0, 0, 0, 0, m, n, &one, x.a, m, x.c, m, x.c, m);
    case TRSM:
        return AS(cublas_trsm, "cublasStrsm_v2")(h, 0, 0, 0, 0, m, n, &one, x.a, m, x.c, m);
    case GEMV:
        return AS(cublas_gemv, "cublasSgemv_v2")(h, row->trans_a, m, m, &one, x.a, m, x.b, 1, &zero,
                                                 x.c, 1);
    case AXPY:
        return AS(cublas_axpy, "cublasSaxpy_v2")(h, m, &one, x.a, 1, x.c, 1);
    case DOT:
        return queue_cublas_dot(self, row, x);
    case TRANSPOSE:
        return AS(cublas_geam, "cublasSgeam")(h, 1, 0, m, m, &one, x.a, m, &zero, x.c, m, x.c, m);
    case COPY:
        return queue_cuda_copy(self, row, x);
    default:
        return 1;
    }
}

static bool call_cublas(contender *self, const bench_row *row, bench_buffers x)
{
    return queue_cublas(self, row, x) == 0;
}

static void close_cublas(contender *self)
{
    AS(cublas_destroy, "cublasDestroy_v2")(self->handle);
}

/* Its default mode keeps single precision off the tensor cores. */
bool open_cublas(contender *self, hy_error *err)
{
    if (!load(self, "libcublas.so.13", err) && !load(self, "libcublas.so.12", NULL))
        return false;
    if (AS(cublas_create, "cublasCreate_v2")(&self->handle) != 0 ||
        AS(cublas_set_stream, "cublasSetStream_v2")(self->handle, hy_stream_native(self->stream))) {
        hy_error_set(err, HY_DEVICE, "cuBLAS does not start");
        return false;
    }
    self->call = call_cublas;
    self->close = close_cublas;
    return true;
}

/* OpenBLAS, through the Fortran interface, whose types are the same in every precision. */

typedef void fortran_gemm(const char *, const char *, const int *, const int *, const int *,
                          const void *, const void *, const int *, const void *, const int *,
                          const void *, void *, const int *);
typedef void fortran_syrk(const char *, const char *, const int *, const int *, const void *,
                          const void *, const int *, const void *, void *, const int *);
typedef void fortran_symm(const char *, const char *, const int *, const int *, const void *,
                          const void *, const int *, const void *, const int *, const void *,
                          void *, const int *);
typedef void fortran_trmm(const char *, const char *, const char *, const char *, const int *,
                          const int *, const void *, const void *, const int *, void *,
                          const int *);
typedef void fortran_gemv(const char *, const int *, const int *, const void *, const void *,
                          const int *, const void *, const int *, const void *, void *,
                          const int *);
typedef void fortran_axpy(const int *, const void *, const void *, const int *, void *,
                          const int *);
typedef float fortran_dot(const int *, const void *, const int *, const void *, const int *);
typedef char *openblas_text(void);

static bool call_openblas(contender *self, const bench_row *row, bench_buffers x)
{
    static const char *const gemms[] = {"sgemm_", "dgemm_", "cgemm_", "zgemm_"};
    const hy_precision p = row->precision;
    const hy_packed_scalar one = hy_pack_scalar(p, (hy_scalar){1, 0}), zero = {.d = {0, 0}};
    const int m = row->m, n = row->n, k = row->k, lda = lda_of(row), ldb = ldb_of(row), step = 1;
    const char *ta = row->trans_a ? "T" : "N", *tb = row->trans_b ? "T" : "N";
    fortran_gemm *gemm = AS(fortran_gemm, gemms[hy_is_double(p) + 2 * hy_is_complex(p)]);

    if (row->routine == GEMM && p != HY_HALF)
        gemm(ta, tb, &m, &n, &k, &one, x.a, &lda, x.b, &ldb, &zero, x.c, &m);
    else if (row->routine == SYRK)
        AS(fortran_syrk, "ssyrk_")("L", "N", &n, &k, &one, x.a, &n, &zero, x.c, &n);
    else if (row->routine == SYMM)
        AS(fortran_symm, "ssymm_")("L", "L", &m, &n, &one, x.a, &m, x.b, &m, &zero, x.c, &m);
    else if (row->routine == TRMM)
        AS(fortran_trmm, "strmm_")("L", "L", "N", "N", &m, &n, &one, x.a, &m, x.c, &m);
    else if (row->routine == TRSM)
        AS(fortran_trmm, "strsm_")("L", "L", "N", "N", &m, &n, &one, x.a, &m, x.c, &m);
    else if (row->routine == GEMV)
        AS(fortran_gemv, "sgemv_")(ta, &m, &m, &one, x.a, &m, x.b, &step, &zero, x.c, &step);
    else if (row->routine == AXPY)
        AS(fortran_axpy, "saxpy_")(&m, &one, x.a, &step, x.c, &step);
    else if (row->routine == DOT)
        *(float *)x.c = AS(fortran_dot, "sdot_")(&m, x.a, &step, x.b, &step);
    else
        return false;
    return true;
}

bool open_openblas(contender *self, hy_error *err)
{
    /* On a processor that is newer than itself, OpenBLAS falls back to a very old kernel. */
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        setenv("OPENBLAS_CORETYPE", __builtin_cpu_supports("avx512f") ? "SkylakeX" : "Haswell", 0);
#endif
    /* By default its idle threads spin for long enough to slow the next contender down. */
    setenv("OPENBLAS_THREAD_TIMEOUT", "18", 0);
    if (!load(self, "libopenblas.so.0", err))
        return false;
    printf("%s\n", AS(openblas_text, "openblas_get_config")());
    self->call = call_openblas;
    return true;
}
