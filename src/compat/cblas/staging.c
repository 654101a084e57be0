#include "compat/cblas/staging.h"

#include "compat/cblas/xerbla.h"

#include <string.h>
#include <unistd.h>

/* CBLAS has no handles: the process has one device, and calls take turns at it. */
static struct {
    /* The process that has used the device, or 0. The driver's threads, and whichever thread held
     * the lock, do not live on in a forked child. */
    _Atomic pid_t opener;
    pthread_mutex_t lock;
    hy_blas_device device;
    hy_blas blas;
    hy_mem *memory[HY_CBLAS_MAX_OPERANDS];
} shared = {.lock = PTHREAD_MUTEX_INITIALIZER};

static hy_status open_best_device(hy_device **dev, hy_error *err)
{
    hy_device_list *list = NULL;
    int i = 0;

    HY_TRY(HY_NEW(&list, 1, err));
    hy_device_enumerate(list);
    while (i < list->count && list->device[i].backend == HY_BACKEND_HOST)
        i++;
    const hy_status status =
        i < list->count
            ? hy_device_open(list->device[i].spec, 0, dev, err)
            : hy_fail(err, HY_DEVICE, "no CUDA or OpenCL device works. %s", list->notes);
    free(list);
    return status;
}

static hy_status open_shared(hy_error *err)
{
    const char *spec = getenv("HALYARD_DEVICE");
    hy_device *dev = NULL;

    HY_TRY(spec && *spec ? hy_device_open(spec, 0, &dev, err) : open_best_device(&dev, err));
    const hy_status status =
        hy_device_describe(dev)->backend == HY_BACKEND_HOST
            ? hy_fail(err, HY_UNSUPPORTED, "HALYARD_DEVICE must name a CUDA or OpenCL device")
            : hy_stream_create(dev, false, &shared.blas.stream, err);
    if (status != HY_OK) {
        hy_device_close(dev);
        return status;
    }
    hy_blas_device_init(&shared.device, dev);
    shared.blas.device = &shared.device;
    return HY_OK;
}

static bool start(hy_cblas *c, bool has_work, bool worth_copying)
{
    const char *name = c->routine->name;

    if (c->bad_argument != 0) {
        RowMajorStrg = 0;
        cblas_xerbla(c->bad_argument, name, "");
        return false;
    }
    if (!has_work)
        return false;
    c->passed_to = hy_system_blas_takes(c->routine, worth_copying);
    if (c->passed_to)
        return false;
    if (shared.opener != 0 && shared.opener != getpid()) {
        cblas_xerbla(0, name,
                     "%s: a forked process cannot use its parent's device, and there is no "
                     "libblas.so.3 to take the call\n",
                     name);
        return false;
    }
    shared.opener = getpid();
    pthread_mutex_lock(&shared.lock);
    c->blas = &shared.blas;
    c->count = 0;
    c->status = shared.blas.device ? HY_OK : open_shared(&c->error);
    if (c->status == HY_OK)
        return true;
    hy_cblas_finish(c, c->status);
    return false;
}

bool hy_cblas_start(hy_cblas *c, bool has_work)
{
    return start(c, has_work, false);
}

/* A processor does some 50 multiply-adds while the bus moves one element, and 2^27 of them, a cube
 * of 512, in the millisecond that the copies and the wait cost at least. */
bool hy_cblas_start_product(hy_cblas *c, int m, int n, int k)
{
    const double terms = (double)m * n * k, copied = (double)m * n + ((double)m + n) * k;

    return start(c, m > 0 && n > 0, terms >= 0x1p27 && terms >= 50 * copied);
}

/* Copies between the caller's operand and its packed form. */
static void repack(const hy_staged *s, char *packed, size_t size, bool to_packed)
{
    for (int64_t line = 0; line < s->lines; line++) {
        const int64_t begin = s->mask == HY_KEEP_LOWER ? line : 0;
        const int64_t end = s->mask == HY_KEEP_UPPER ? line + 1 : s->length;
        char *theirs = s->host + (line * s->step + begin) * (int64_t)size;
        char *ours = packed + (line * s->length + begin) * (int64_t)size;

        memcpy(to_packed ? ours : theirs, to_packed ? theirs : ours, (size_t)(end - begin) * size);
    }
}

static hy_status transfer(hy_cblas *c, int slot, bool to_device)
{
    const hy_staged *s = &c->operands[slot];
    const size_t count = (size_t)(s->lines * s->length), size = hy_element_bytes(c->precision);
    const bool tight = s->mask == HY_KEEP_ALL && (s->lines == 1 || s->step == s->length);
    hy_mem *memory = shared.memory[slot];

    if (count == 0)
        return HY_OK;
    char *packed = tight ? s->host : hy_allocate(count, size, &c->error);
    if (!packed)
        return tight ? hy_fail(&c->error, HY_INVALID, "an array is NULL") : HY_NO_MEMORY;
    if (!tight && to_device)
        repack(s, packed, size, true);
    const hy_status status = to_device ? hy_mem_write(memory, 0, packed, count, size, &c->error)
                                       : hy_mem_read(memory, 0, packed, count, size, &c->error);
    if (!tight && !to_device && status == HY_OK)
        repack(s, packed, size, false);
    if (!tight)
        free(packed);
    return status;
}

static void *stage(hy_cblas *c, hy_staged operand)
{
    const int slot = c->count++;
    const size_t count = (size_t)(operand.lines * operand.length);

    c->operands[slot] = operand;
    if (c->status == HY_OK)
        c->status = hy_mem_reserve(shared.device.dev, &shared.memory[slot], count,
                                   hy_element_bytes(c->precision), &c->error);
    if (c->status == HY_OK && operand.access != HY_OUT)
        c->status = transfer(c, slot, true);
    return c->status == HY_OK ? hy_mem_native(shared.memory[slot]) : NULL;
}

hy_vector hy_stage_vector(hy_cblas *c, hy_access access, const void *x, int n, int inc)
{
    const int64_t first = inc < 0 && n > 0 ? (1 - (int64_t)n) * inc : 0;
    char *host = (char *)x + (size_t)first * hy_element_bytes(c->precision);

    return (hy_vector){stage(c, (hy_staged){host, n, 1, inc, access, HY_KEEP_ALL}), 0, 1};
}

hy_array hy_stage_array(hy_cblas *c, hy_access access, const void *x, int64_t n)
{
    return (hy_array){stage(c, (hy_staged){(char *)x, 1, n, n, access, HY_KEEP_ALL}), 0};
}

hy_matrix hy_stage_matrix(hy_cblas *c, hy_access access, const void *a, hy_layout layout, int rows,
                          int cols, int ld)
{
    const int length = layout == HY_COL_MAJOR ? rows : cols,
              lines = layout == HY_COL_MAJOR ? cols : rows;

    return (hy_matrix){stage(c, (hy_staged){(char *)a, lines, length, ld, access, HY_KEEP_ALL}), 0,
                       length};
}

hy_matrix hy_stage_triangle(hy_cblas *c, void *a, hy_layout layout, hy_triangle triangle, int n,
                            int ld)
{
    const hy_mask mask =
        (triangle == HY_UPPER) == (layout == HY_COL_MAJOR) ? HY_KEEP_UPPER : HY_KEEP_LOWER;

    return (hy_matrix){stage(c, (hy_staged){a, n, n, ld, HY_IN_OUT, mask}), 0, n};
}

void hy_cblas_finish(hy_cblas *c, hy_status status)
{
    if (c->status == HY_OK && status != HY_OK) {
        c->status = status;
        c->error = c->routine_error;
    }
    if (c->status == HY_OK)
        c->status = hy_stream_wait(shared.blas.stream, &c->error);
    for (int slot = 0; slot < c->count && c->status == HY_OK; slot++)
        if (c->operands[slot].access != HY_IN)
            c->status = transfer(c, slot, false);
    pthread_mutex_unlock(&shared.lock);
    if (c->status != HY_OK)
        cblas_xerbla(0, c->routine->name, "%s: %s\n", c->routine->name, c->error.message);
}
