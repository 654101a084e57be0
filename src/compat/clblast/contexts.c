/* An entry retains its context, so no other context can take its address: entries never go stale.
 *
 * OpenCL does not say when a caller has finished with a context, and our own programs and buffers
 * hide that in its reference count. So whenever a new context appears, idle entries are closed.
 * Those that then hold the last references are dropped; the rest reopen, from the kernel cache on
 * disk, when they are next used. Nothing is done at exit, when the driver may already be gone.
 */
#include "compat/clblast/contexts.h"

#include "base/alloc.h"

typedef struct entry {
    hy_blas_device
        device; /* First, so that a pointer to it is one to the entry. Closed if dev is NULL. */
    cl_context context;
    cl_device_id id;
    int users;
    struct entry *next;
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static entry *entries;

static void close_idle(void)
{
    for (entry *e = entries; e; e = e->next) {
        if (e->users == 0 && e->device.dev) {
            hy_blas_device_release(&e->device);
            hy_device_close(e->device.dev);
            e->device.dev = NULL;
        }
    }
}

static bool is_abandoned(cl_context context)
{
    cl_uint references = 0, ours = 0;

    for (const entry *e = entries; e; e = e->next)
        ours += e->context == context;
    clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof references, &references, NULL);
    return references <= ours;
}

static void sweep(bool drop_all)
{
    close_idle();
    for (entry **link = &entries; *link;) {
        entry *e = *link;

        if (e->users == 0 && (drop_all || is_abandoned(e->context))) {
            *link = e->next;
            clReleaseContext(e->context);
            free(e);
        } else {
            link = &e->next;
        }
    }
}

static hy_status acquire(cl_context context, cl_device_id id, hy_blas_device **out, hy_error *err)
{
    entry *e = entries;

    while (e && (e->context != context || e->id != id))
        e = e->next;
    if (!e) {
        sweep(false);
        HY_TRY(HY_NEW(&e, 1, err));
        *e = (entry){.context = context, .id = id, .next = entries};
        clRetainContext(context);
        entries = e;
    }
    if (!e->device.dev) {
        hy_device *dev = NULL;

        HY_TRY(hy_device_adopt_opencl(context, id, &dev, err));
        hy_blas_device_init(&e->device, dev);
    }
    e->users++;
    *out = &e->device;
    return HY_OK;
}

hy_status hy_contexts_acquire(cl_context context, cl_device_id device, hy_blas_device **out,
                              hy_error *err)
{
    pthread_mutex_lock(&lock);
    const hy_status status = acquire(context, device, out, err);
    pthread_mutex_unlock(&lock);
    return status;
}

void hy_contexts_release(hy_blas_device *device)
{
    pthread_mutex_lock(&lock);
    ((entry *)device)->users--;
    pthread_mutex_unlock(&lock);
}

void hy_contexts_clear(void)
{
    pthread_mutex_lock(&lock);
    sweep(true);
    pthread_mutex_unlock(&lock);
}
