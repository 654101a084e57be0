#include "compat/clblast/settings.h"

#include "base/alloc.h"

#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#define DIRECT_GEMM_NAMES                                                                          \
    {                                                                                              \
        "KWID", "MDIMAD", "MDIMCD", "NDIMBD", "NDIMCD", "PADA", "PADB", "VWMD", "VWND", "WGD"      \
    }

static const struct {
    const char *kernel;
    const char *names[HY_CLBLAST_MAX_SETTINGS + 1];
} kernels[] = {
    {"Copy", {"COPY_DIMX", "COPY_DIMY", "COPY_VW", "COPY_WPT"}},
    {"GemmRoutine", {"XGEMM_MIN_INDIRECT_SIZE"}},
    {"Invert", {"INTERNAL_BLOCK_SIZE", "LOCALPAD", "TMMWGSX", "TMMWGSY"}},
    {"Pad", {"PAD_DIMX", "PAD_DIMY", "PAD_WPTX", "PAD_WPTY"}},
    {"Padtranspose", {"PADTRA_PAD", "PADTRA_TILE", "PADTRA_WPT"}},
    {"Transpose", {"TRA_DIM", "TRA_PAD", "TRA_SHUFFLE", "TRA_WPT"}},
    {"TrsvRoutine", {"TRSV_BLOCK_SIZE"}},
    {"Xaxpy", {"VW", "WGS", "WPT"}},
    {"Xconvgemm", DIRECT_GEMM_NAMES},
    {"Xdot", {"WGS1", "WGS2"}},
    {"Xgemm",
     {"GEMMK", "KREG", "KWG", "KWI", "MDIMA", "MDIMC", "MWG", "NDIMB", "NDIMC", "NWG", "SA", "SB",
      "STRM", "STRN", "VWM", "VWN"}},
    {"XgemmDirect", DIRECT_GEMM_NAMES},
    {"Xgemv", {"WGS1", "WPT1"}},
    {"XgemvFast", {"VW2", "WGS2", "WPT2"}},
    {"XgemvFastRot", {"VW3", "WGS3", "WPT3"}},
    {"Xger", {"WGS1", "WGS2", "WPT"}},
};

typedef struct override {
    cl_device_id device;
    CLBlastPrecision precision;
    hy_clblast_settings settings; /* The address of its names stands for the kernel. */
    struct override *next;
} override;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static override *overrides;

static bool is_precision(CLBlastPrecision precision)
{
    return precision == CLBlastPrecisionHalf || precision == CLBlastPrecisionSingle ||
           precision == CLBlastPrecisionDouble || precision == CLBlastPrecisionComplexSingle ||
           precision == CLBlastPrecisionComplexDouble;
}

/* Gives the kernel's names, with zeros for values. */
static CLBlastStatusCode look_up(cl_device_id device, const char *kernel_name,
                                 CLBlastPrecision precision, hy_clblast_settings *settings)
{
    cl_device_type type;
    const cl_int status = device ? clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL)
                                 : CL_INVALID_DEVICE;

    if (status != CL_SUCCESS)
        return (CLBlastStatusCode)status;
    for (size_t k = 0; kernel_name && is_precision(precision) && k < HY_COUNT(kernels); k++) {
        if (strcmp(kernels[k].kernel, kernel_name) != 0)
            continue;
        *settings = (hy_clblast_settings){.names = kernels[k].names};
        while (settings->names[settings->count])
            settings->count++;
        return CLBlastSuccess;
    }
    return CLBlastDatabaseError;
}

static override *find(cl_device_id device, CLBlastPrecision precision, const char *const *names)
{
    override *o = overrides;

    while (o && (o->device != device || o->precision != precision || o->settings.names != names))
        o = o->next;
    return o;
}

CLBlastStatusCode hy_clblast_retrieve(cl_device_id device, const char *kernel_name,
                                      CLBlastPrecision precision, hy_clblast_settings *settings)
{
    const CLBlastStatusCode status = look_up(device, kernel_name, precision, settings);

    if (status != CLBlastSuccess)
        return status;
    pthread_mutex_lock(&lock);
    const override *o = find(device, precision, settings->names);
    if (o)
        *settings = o->settings;
    pthread_mutex_unlock(&lock);
    return CLBlastSuccess;
}

static CLBlastStatusCode remember(cl_device_id device, CLBlastPrecision precision,
                                  const hy_clblast_settings *settings)
{
    pthread_mutex_lock(&lock);
    override *o = find(device, precision, settings->names);
    if (!o && HY_NEW(&o, 1, NULL) == HY_OK) {
        *o = (override){.device = device, .precision = precision, .next = overrides};
        overrides = o;
    }
    if (o)
        o->settings = *settings;
    pthread_mutex_unlock(&lock);
    return o ? CLBlastSuccess : CLBlastOpenCLOutOfHostMemory;
}

CLBlastStatusCode CLBlastOverrideParameters(cl_device_id device, const char *kernel_name,
                                            CLBlastPrecision precision, size_t num_parameters,
                                            const char **parameters_names,
                                            const size_t *parameters_values)
{
    const size_t given = parameters_names && parameters_values ? num_parameters : 0;
    hy_clblast_settings settings;
    const CLBlastStatusCode status = look_up(device, kernel_name, precision, &settings);

    if (status != CLBlastSuccess)
        return status;
    for (size_t i = 0; i < settings.count; i++) {
        size_t at = 0;

        while (at < given &&
               !(parameters_names[at] && strcmp(parameters_names[at], settings.names[i]) == 0))
            at++;
        if (at == given)
            return CLBlastMissingOverrideParameter;
        settings.values[i] = parameters_values[at];
    }
    return remember(device, precision, &settings);
}
