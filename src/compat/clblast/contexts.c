/* An entry's device retains its context, so no other context can take its address: entries never go
 * stale.
 *
 * OpenCL does not say when a caller has finished with a context. So whenever a new context appears,
 * each idle entry counts the references that are its own, and is dropped if there are no others.
 * Nothing is done at exit, when the driver may already be gone.
 */
#include "compat/clblast/contexts.h"

#include "base/alloc.h"

typedef struct entry {
    hy_blas_device device; /* First, so that a pointer to it is one to the entry. */
    cl_context context;
    cl_device_id id;
    int users;
    struct entry *next;
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static entry *entries;

static cl_uint references_to(cl_context context)
{
    cl_uint count = 0;

    clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL);
    return count;
}

/* In some drivers each object of a context adds to its reference count, and in others none does. */
static bool counts_objects(cl_context context)
{
    const cl_uint before = references_to(context);
    cl_program probe = clCreateProgramWithSource(context, 1, (const char *[]){" "}, NULL, NULL);
    const bool counts = references_to(context) > before;

    if (probe)
        clReleaseProgram(probe);
    return counts;
}

/* A wrong answer, as when another thread changes the count meanwhile, costs only time or memory. */
static bool is_abandoned(cl_context context)
{
    cl_uint retained = 0, objects = 0;

    for (const entry *e = entries; e; e = e->next) {
        if (e->context != context)
            continue;
        if (e->users > 0)
            return false;
        retained++;
        objects += (cl_uint)hy_device_trim_opencl(e->device.dev);
    }
    return references_to(context) <= retained + (counts_objects(context) ? objects : 0);
}

static void sweep(bool drop_all)
{
    for (entry **link = &entries; *link;) {
        entry *e = *link;

        if (e->users == 0 && (drop_all || is_abandoned(e->context))) {
            *link = e->next;
            hy_blas_device_release(&e->device);
            hy_device_close(e->device.dev);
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
        hy_device *dev = NULL;

        sweep(false);
        HY_TRY(hy_device_adopt_opencl(context, id, &dev, err));
        if (HY_NEW(&e, 1, err) != HY_OK) {
            hy_device_close(dev);
            return HY_NO_MEMORY;
        }
        *e = (entry){.context = context, .id = id, .next = entries};
        hy_blas_device_init(&e->device, dev);
        entries = e;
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
