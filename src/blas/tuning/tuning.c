#include "blas/tuning/tuning.h"

#include "blas/tuning/file.h"

static const hy_precision precisions[HY_PRECISIONS] = {HY_SINGLE, HY_DOUBLE, HY_HALF,
                                                       HY_COMPLEX_SINGLE, HY_COMPLEX_DOUBLE};

int hy_precision_index(hy_precision precision)
{
    int index = 0;

    while (index + 1 < HY_PRECISIONS && precisions[index] != hy_tuned_precision(precision))
        index++;
    return index;
}

hy_precision hy_precision_at(int index)
{
    return precisions[index];
}

const char *hy_precision_name(int index)
{
    static const char *const names[HY_PRECISIONS] = {"single", "double", "half", "complex",
                                                     "double-complex"};

    return names[index];
}

const char *hy_shape_name(hy_gemm_shape shape)
{
    static const char *const names[HY_SHAPES] = {"large", "medium", "small", "deep",
                                                 "tall",  "wide",   "tiny"};

    return names[shape];
}

static hy_status load(hy_blas_device *device, hy_error *err)
{
    hy_tuning *tuning;
    char path[PATH_MAX];
    hy_status status = HY_OK;

    HY_TRY(HY_NEW(&tuning, 1, err));
    hy_tuning_defaults(&device->info, tuning);
    if (hy_tuning_path(&device->info, path))
        status = hy_tuning_read(path, &device->info, tuning, err);
    if (status == HY_OK)
        device->tuning = tuning;
    else
        free(tuning);
    return status;
}

const hy_tuning *hy_tuning_of(hy_call *call)
{
    hy_blas_device *device = call->blas->device;

    pthread_mutex_lock(&device->lock);
    if (!device->tuning)
        call->status = load(device, call->err);

    const hy_tuning *tuning = device->tuning;

    pthread_mutex_unlock(&device->lock);
    return tuning;
}

hy_status hy_tuning_impose(hy_blas_device *device, hy_precision precision,
                           const hy_gemm_variant *variant, hy_error *err)
{
    const char *fault = hy_gemm_variant_fault(variant, precision, &device->info);
    hy_tuning *tuning = device->tuning;

    if (fault)
        return hy_fail(err, HY_UNSUPPORTED, "%s", fault);
    if (!tuning) {
        HY_TRY(HY_NEW(&tuning, 1, err));
        hy_tuning_defaults(&device->info, tuning);
        device->tuning = tuning;
    }
    tuning->pieces = HY_PIECES_NEVER;
    for (int shape = 0; shape < HY_SHAPES; shape++)
        tuning->gemm[hy_precision_index(precision)][shape] = *variant;
    return HY_OK;
}
