/* OpenCL buffers and copies. Buffers freed on a stream are kept and used again, so that calls
 * queued without waiting share their temporary memory. */
#include "base/alloc.h"
#include "device/opencl/opencl.h"

#include <string.h>

/* An idle spare that is larger than this is not kept for smaller requests. */
enum { LARGE_SPARE_BYTES = 256 << 20 };

static void release_spare(hy_opencl *cl, hy_opencl_spare *spare)
{
    if (spare->mem)
        cl->api.ReleaseMemObject(spare->mem);
    if (spare->idle)
        cl->api.ReleaseEvent(spare->idle);
    *spare = (hy_opencl_spare){0};
}

void hy_opencl_release_spares(hy_opencl *cl)
{
    for (size_t i = 0; i < HY_COUNT(cl->spares); i++)
        release_spare(cl, &cl->spares[i]);
}

int hy_device_trim_opencl(hy_device *dev)
{
    int objects = 1; /* The queue for transfers. */

    hy_opencl_release_spares(hy_opencl_of(dev));
    for (const hy_program *program = dev->programs; program; program = program->next)
        objects += program->native != NULL;
    return objects;
}

static bool is_idle(const hy_opencl *cl, const hy_opencl_spare *spare)
{
    cl_int state = CL_QUEUED;

    cl->api.GetEventInfo(spare->idle, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                         NULL);
    return state == CL_COMPLETE;
}

/* The smallest spare that the queue may use, or NULL, in which case idle ones are released to make
 * room. Under the device's lock. */
static cl_mem take_spare(hy_opencl *cl, cl_command_queue queue, size_t bytes)
{
    hy_opencl_spare *best = NULL;

    for (size_t i = 0; i < HY_COUNT(cl->spares); i++) {
        hy_opencl_spare *spare = &cl->spares[i];

        if (spare->bytes > LARGE_SPARE_BYTES && spare->bytes > 2 * bytes && is_idle(cl, spare))
            release_spare(cl, spare);
        if (spare->bytes >= bytes && (!best || spare->bytes < best->bytes) &&
            (spare->queue == queue || is_idle(cl, spare)))
            best = spare;
    }
    if (!best) {
        for (size_t i = 0; i < HY_COUNT(cl->spares); i++)
            if (cl->spares[i].mem && is_idle(cl, &cl->spares[i]))
                release_spare(cl, &cl->spares[i]);
        return NULL;
    }

    cl_mem mem = best->mem;
    best->mem = NULL;
    release_spare(cl, best);
    return mem;
}

/* Takes an empty slot, or that of the smallest spare. Under the device's lock. */
static void keep_spare(hy_opencl *cl, hy_opencl_spare spare)
{
    hy_opencl_spare *slot = &cl->spares[0];

    for (size_t i = 1; i < HY_COUNT(cl->spares); i++)
        if (cl->spares[i].bytes < slot->bytes)
            slot = &cl->spares[i];
    release_spare(cl, slot);
    *slot = spare;
}

/* Up to 4, 5, 6 or 7 times a power of two, so that growing requests make few buffers. */
static size_t size_class(size_t bytes)
{
    size_t step = 256;

    while (8 * step <= bytes)
        step *= 2;
    return HY_ROUND_UP(bytes, step);
}

static hy_status mem_alloc(hy_mem *mem, size_t bytes, hy_stream *stream, hy_error *err)
{
    hy_opencl *cl = hy_opencl_of(mem->dev);
    cl_int code = CL_SUCCESS;

    if (stream) {
        bytes = size_class(bytes);
        pthread_mutex_lock(&mem->dev->lock);
        mem->native = take_spare(cl, stream->native, bytes);
        pthread_mutex_unlock(&mem->dev->lock);
    }
    if (!mem->native)
        mem->native = cl->api.CreateBuffer(cl->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    return hy_opencl_check(code, "clCreateBuffer", err);
}

static hy_status measure(const hy_opencl *cl, cl_mem mem, size_t *bytes, hy_error *err)
{
    return hy_opencl_check(cl->api.GetMemObjectInfo(mem, CL_MEM_SIZE, sizeof *bytes, bytes, NULL),
                           "clGetMemObjectInfo", err);
}

static hy_status mem_measure(hy_mem *mem, hy_error *err)
{
    const hy_opencl *cl = hy_opencl_of(mem->dev);
    cl_mem_object_type type = 0;
    void *context = NULL, *parent = NULL;
    size_t offset = 0;

    cl->api.GetMemObjectInfo(mem->native, CL_MEM_TYPE, sizeof type, &type, NULL);
    if (type != CL_MEM_OBJECT_BUFFER)
        return hy_fail(err, HY_INVALID, "the memory object is not an OpenCL buffer");
    cl->api.GetMemObjectInfo(mem->native, CL_MEM_CONTEXT, sizeof context, &context, NULL);
    if (context != cl->context)
        return hy_fail(err, HY_INVALID, "the buffer belongs to another OpenCL context");
    cl->api.GetMemObjectInfo(mem->native, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof parent, &parent,
                             NULL);
    if (parent)
        cl->api.GetMemObjectInfo(mem->native, CL_MEM_OFFSET, sizeof offset, &offset, NULL);
    mem->within = (hy_mem_place){parent, (int64_t)offset};
    return measure(cl, mem->native, &mem->bytes, err);
}

static void CL_CALLBACK free_copy(cl_event event, cl_int state, void *copy)
{
    (void)event, (void)state;
    free(copy);
}

/* A write reads the host's memory when it runs, so it gets a copy that lives until then. */
static hy_status write_copy(hy_stream *stream, hy_mem *mem, const void *host, size_t bytes,
                            hy_error *err)
{
    const hy_opencl *cl = hy_opencl_of(stream->dev);
    void *copy = hy_allocate(bytes, 1, err);
    cl_event written = NULL;

    if (!copy)
        return HY_NO_MEMORY;
    const cl_int code = cl->api.EnqueueWriteBuffer(stream->native, mem->native, CL_FALSE, 0, bytes,
                                                   memcpy(copy, host, bytes), 0, NULL, &written);
    if (code != CL_SUCCESS) {
        free(copy);
    } else {
        if (cl->api.SetEventCallback(written, CL_COMPLETE, free_copy, copy) != CL_SUCCESS) {
            cl->api.WaitForEvents(1, &written);
            free(copy);
        }
        cl->api.ReleaseEvent(written);
    }
    return hy_opencl_queued(stream, code, "clEnqueueWriteBuffer", err);
}

static void mem_free(hy_mem *mem, hy_stream *stream)
{
    hy_opencl *cl = hy_opencl_of(mem->dev);
    hy_opencl_spare spare = {.mem = mem->native};

    if (!stream || measure(cl, spare.mem, &spare.bytes, NULL) != HY_OK ||
        cl->api.EnqueueMarkerWithWaitList(stream->native, 0, NULL, &spare.idle) != CL_SUCCESS) {
        release_spare(cl, &spare); /* OpenCL keeps it while queued commands need it. */
        return;
    }
    spare.queue = stream->native;
    pthread_mutex_lock(&mem->dev->lock);
    keep_spare(cl, spare);
    pthread_mutex_unlock(&mem->dev->lock);
}

static hy_status write_mem(hy_stream *stream, hy_mem *mem, size_t offset, const void *host,
                           size_t bytes, hy_error *err)
{
    const hy_opencl *cl = hy_opencl_of(stream->dev);
    const cl_int code =
        cl->api.EnqueueWriteBuffer(stream->native, mem->native, CL_FALSE, offset, bytes, host, 0,
                                   NULL, hy_opencl_event_slot(stream));

    return hy_opencl_queued(stream, code, "clEnqueueWriteBuffer", err);
}

static hy_status read_mem(hy_stream *stream, const hy_mem *mem, size_t offset, void *host,
                          size_t bytes, hy_error *err)
{
    const hy_opencl *cl = hy_opencl_of(stream->dev);
    const cl_int code =
        cl->api.EnqueueReadBuffer(stream->native, mem->native, CL_FALSE, offset, bytes, host, 0,
                                  NULL, hy_opencl_event_slot(stream));

    return hy_opencl_queued(stream, code, "clEnqueueReadBuffer", err);
}

static hy_status copy_mem(hy_stream *stream, hy_mem *to, size_t to_offset, const hy_mem *from,
                          size_t from_offset, size_t bytes, hy_error *err)
{
    const hy_opencl *cl = hy_opencl_of(stream->dev);
    const cl_int code =
        cl->api.EnqueueCopyBuffer(stream->native, from->native, to->native, from_offset, to_offset,
                                  bytes, 0, NULL, hy_opencl_event_slot(stream));

    return hy_opencl_queued(stream, code, "clEnqueueCopyBuffer", err);
}

static hy_status clear_mem(hy_stream *stream, hy_mem *mem, size_t offset, size_t bytes,
                           hy_error *err)
{
    const hy_opencl *cl = hy_opencl_of(stream->dev);
    const uint32_t zero = 0;
    const size_t width = (offset | bytes) % sizeof zero == 0 ? sizeof zero : 1;
    const cl_int code = cl->api.EnqueueFillBuffer(stream->native, mem->native, &zero, width, offset,
                                                  bytes, 0, NULL, hy_opencl_event_slot(stream));

    return hy_opencl_queued(stream, code, "clEnqueueFillBuffer", err);
}

/* Drivers pin a buffer that they allocate on the host, and copy from its mapping directly. */
static hy_status pinned_alloc(hy_device *dev, hy_pinned *pinned, hy_error *err)
{
    const hy_opencl *cl = hy_opencl_of(dev);
    cl_int code = CL_SUCCESS;

    pinned->native = cl->api.CreateBuffer(cl->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                          pinned->bytes, NULL, &code);
    HY_TRY(hy_opencl_check(code, "clCreateBuffer", err));
    pinned->host = cl->api.EnqueueMapBuffer(dev->transfers->native, pinned->native, CL_TRUE,
                                            CL_MAP_READ | CL_MAP_WRITE, 0, pinned->bytes, 0, NULL,
                                            NULL, &code);
    if (code != CL_SUCCESS)
        cl->api.ReleaseMemObject(pinned->native);
    return hy_opencl_check(code, "clEnqueueMapBuffer", err);
}

static void pinned_free(hy_device *dev, hy_pinned *pinned)
{
    const hy_opencl *cl = hy_opencl_of(dev);

    cl->api.EnqueueUnmapMemObject(dev->transfers->native, pinned->native, pinned->host, 0, NULL,
                                  NULL);
    cl->api.Finish(dev->transfers->native);
    cl->api.ReleaseMemObject(pinned->native);
}

void hy_opencl_memory_ops(hy_backend_ops *ops)
{
    ops->mem_alloc = mem_alloc;
    ops->mem_free = mem_free;
    ops->mem_measure = mem_measure;
    ops->write = write_mem;
    ops->write_copy = write_copy;
    ops->read = read_mem;
    ops->copy = copy_mem;
    ops->clear = clear_mem;
    ops->pinned_alloc = pinned_alloc;
    ops->pinned_free = pinned_free;
}
