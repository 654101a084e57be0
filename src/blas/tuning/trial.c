#include "blas/tuning/trial.h"

#include "base/clock.h"
#include "blas/tuning/tuning.h"

#include <math.h>

enum { CHECKED_TERMS = 1 << 18, MOST_CHECKED = 48 };

static int64_t leading(int64_t rows)
{
    return HY_ROUND_UP(rows, 8);
}

hy_status hy_trial_create(hy_device *dev, hy_trial_size size, const hy_sample *a_values,
                          const hy_sample *b_values, hy_trial *out, hy_error *err)
{
    const int64_t m = leading(size.m) * size.batches, k = leading(size.k) * size.batches;

    *out = (hy_trial){.dev = dev, .size = size, .a_values = a_values, .b_values = b_values};
    HY_TRY(hy_sample_upload(a_values, dev, (size_t)(m * size.k), &out->a, err));
    HY_TRY(hy_sample_upload(b_values, dev, (size_t)(k * size.n), &out->b, err));
    return hy_mem_alloc(dev, &out->c, (size_t)(m * size.n), hy_element_bytes(a_values->precision),
                        err);
}

void hy_trial_destroy(hy_trial *trial)
{
    hy_mem_free(trial->a);
    hy_mem_free(trial->b);
    hy_mem_free(trial->c);
    *trial = (hy_trial){0};
}

/* Makes `calls` calls back to back, and gives the time of one. */
static hy_status multiply(const hy_trial *trial, hy_blas *blas, int calls, double *seconds,
                          hy_error *err)
{
    const hy_trial_size s = trial->size;
    const hy_matrix a = {hy_mem_native(trial->a), 0, leading(s.m)};
    const hy_matrix b = {hy_mem_native(trial->b), 0, leading(s.k)};
    const hy_matrix c = {hy_mem_native(trial->c), 0, leading(s.m)};
    const double start = hy_seconds();

    for (int i = 0; i < calls; i++)
        HY_TRY(hy_blas_gemm_strided(blas, trial->a_values->precision, HY_COL_MAJOR, HY_NO_TRANS,
                                    HY_NO_TRANS, s.m, s.n, s.k, (hy_scalar){1, 0}, a, a.ld * s.k, b,
                                    b.ld * s.n, (hy_scalar){0, 0}, c, c.ld * s.n, s.batches, err));
    HY_TRY(hy_stream_wait(blas->stream, err));
    *seconds = (hy_seconds() - start) / calls;
    return HY_OK;
}

static hy_status check_element(const hy_trial *trial, int64_t batch, int64_t i, int64_t j,
                               hy_error *err)
{
    const hy_trial_size s = trial->size;
    const hy_precision precision = trial->a_values->precision;
    double complex expected = 0, stored;
    double size = 0;

    for (int64_t l = 0; l < s.k; l++) {
        const double complex term =
            hy_sample_at(trial->a_values, (size_t)((batch * s.k + l) * leading(s.m) + i)) *
            hy_sample_at(trial->b_values, (size_t)((batch * s.n + j) * leading(s.k) + l));

        expected += term;
        size += fabs(creal(term)) + fabs(cimag(term));
    }
    HY_TRY(hy_mem_read(trial->c, (size_t)((batch * s.n + j) * leading(s.m) + i), &stored, 1,
                       hy_element_bytes(precision), err));

    const double error = cabs(hy_element_get(precision, &stored, 0) - expected);
    /* Random errors mostly cancel; the worst case would let anything pass when k is large. */
    const int64_t terms = HY_MIN(s.k, 8 * lrint(sqrt((double)s.k)));

    if (!(error <= hy_product_error(precision, terms) * size))
        return hy_fail(err, HY_DEVICE, "its result is wrong by %.3g in row %ld, column %ld", error,
                       (long)i, (long)j);
    return HY_OK;
}

/* The last element, and others scattered from there. */
static hy_status check_result(const hy_trial *trial, hy_error *err)
{
    const hy_trial_size s = trial->size;
    const int64_t count = HY_MAX(1, HY_MIN(MOST_CHECKED, CHECKED_TERMS / s.k));

    for (int64_t e = 0; e < count; e++)
        HY_TRY(check_element(trial, s.batches - 1 - e * 7919 % s.batches,
                             s.m - 1 - e * 104729 % s.m, s.n - 1 - e * 1299709 % s.n, err));
    return HY_OK;
}

/* The best of three rounds, each long enough to hide the wait at its end. */
static hy_status time_calls(const hy_trial *trial, hy_blas *blas, double *gflops, hy_error *err)
{
    const hy_trial_size s = trial->size;
    const double flop = (hy_is_complex(trial->a_values->precision) ? 8.0 : 2.0) *
                        (double)(s.m * s.n) * (double)(s.k * s.batches);
    double best, seconds;

    HY_TRY(multiply(trial, blas, 1, &best, err));
    for (int round = 0; round < 3; round++) {
        HY_TRY(multiply(trial, blas, (int)ceil(0.002 / best), &seconds, err));
        best = HY_MIN(best, seconds);
    }
    *gflops = flop / best * 1e-9;
    return HY_OK;
}

static hy_status run_on(const hy_trial *trial, hy_blas *blas, const hy_gemm_variant *variant,
                        double *gflops, hy_error *err)
{
    double seconds;

    HY_TRY(hy_tuning_impose(blas->device, trial->a_values->precision, variant, err));
    HY_TRY(hy_stream_create(trial->dev, false, &blas->stream, err));
    hy_mem_clear_async(blas->stream, trial->c, 0, hy_mem_bytes(trial->c), 1);
    HY_TRY(multiply(trial, blas, 1, &seconds, err));
    HY_TRY(check_result(trial, err));
    return gflops ? time_calls(trial, blas, gflops, err) : HY_OK;
}

/* Each run has a stream of its own, because a failure marks the stream for good. */
hy_status hy_trial_run(const hy_trial *trial, const hy_gemm_variant *variant, double *gflops,
                       hy_error *err)
{
    hy_blas_device device;
    hy_blas blas = {.device = &device};

    hy_blas_device_init(&device, trial->dev);

    const hy_status status = run_on(trial, &blas, variant, gflops, err);

    hy_stream_destroy(blas.stream);
    hy_blas_device_release(&device);
    return status;
}
