/* Device memory, pinned host memory, and the checks on every copy. */
#include "base/alloc.h"
#include "device/backend.h"

#include <string.h>

/* Drivers refuse empty buffers. */
enum { LEAST_BYTES = 16 };

static hy_status out_of_memory(const hy_device *dev, double bytes, hy_error *err)
{
    return hy_fail(err, HY_NO_MEMORY,
                   "out of memory on %s (%s): %.1f MB more needed, with %.1f MB in use here and "
                   "%.0f MB on the device",
                   dev->info.spec, dev->info.name, 1e-6 * bytes, 1e-6 * (double)dev->bytes_in_use,
                   1e-6 * (double)dev->info.global_bytes);
}

static hy_status allocate(hy_device *dev, hy_stream *stream, hy_mem **out, size_t count,
                          size_t size, hy_error *err)
{
    const double bytes = (double)count * (double)size;
    hy_mem *mem = NULL;

    *out = NULL;
    if (bytes + (double)dev->bytes_in_use > (double)dev->info.global_bytes)
        return out_of_memory(dev, bytes, err);
    HY_TRY(HY_NEW(&mem, 1, err));
    *mem = (hy_mem){.dev = dev, .bytes = count * size};

    const hy_status status = dev->ops.mem_alloc(mem, HY_MAX(mem->bytes, LEAST_BYTES), stream, err);
    if (status != HY_OK) {
        free(mem);
        return status == HY_NO_MEMORY ? out_of_memory(dev, bytes, err) : status;
    }
    dev->bytes_in_use += mem->bytes;
    *out = mem;
    return HY_OK;
}

hy_status hy_mem_alloc(hy_device *dev, hy_mem **mem, size_t count, size_t size, hy_error *err)
{
    hy_mem_free(*mem);
    HY_TRY(allocate(dev, NULL, mem, count, size, err));

    /* OpenCL takes the memory at its first use, so this is where it may run out. */
    const size_t bytes = HY_MAX(count * size, LEAST_BYTES);
    hy_status status = dev->ops.clear(dev->transfers, *mem, 0, bytes, err);
    if (status == HY_OK)
        status = dev->ops.stream_wait(dev->transfers, err);
    if (status != HY_OK) {
        hy_mem_free(*mem);
        *mem = NULL;
    }
    return status == HY_NO_MEMORY ? out_of_memory(dev, (double)bytes, err) : status;
}

hy_status hy_mem_reserve(hy_device *dev, hy_mem **mem, size_t count, size_t size, hy_error *err)
{
    if (*mem && count <= (*mem)->bytes / size)
        return HY_OK;
    if (count < SIZE_MAX / 2 && hy_mem_alloc(dev, mem, count + count / 4, size, NULL) == HY_OK)
        return HY_OK;
    return hy_mem_alloc(dev, mem, count, size, err);
}

hy_status hy_mem_from(hy_device *dev, hy_mem **mem, const void *host, size_t count, size_t size,
                      hy_error *err)
{
    HY_TRY(hy_mem_alloc(dev, mem, count, size, err));
    return hy_mem_write(*mem, 0, host, count, size, err);
}

hy_status hy_mem_alloc_async(hy_stream *stream, hy_mem **mem, size_t bytes, hy_error *err)
{
    return allocate(stream->dev, stream, mem, bytes, 1, err);
}

hy_status hy_mem_from_async(hy_stream *stream, hy_mem **mem, const void *host, size_t bytes,
                            hy_error *err)
{
    const hy_backend_ops *ops = &stream->dev->ops;

    HY_TRY(hy_mem_alloc_async(stream, mem, bytes, err));
    if (bytes == 0)
        return HY_OK;

    const hy_status status = ops->write_copy ? ops->write_copy(stream, *mem, host, bytes, err)
                                             : ops->write(stream, *mem, 0, host, bytes, err);
    if (status != HY_OK) {
        hy_mem_free_async(stream, *mem);
        *mem = NULL;
    }
    return status;
}

hy_status hy_mem_adopt(hy_device *dev, void *native, hy_mem **out, hy_error *err)
{
    hy_mem mem = {.dev = dev, .native = native, .bytes = PTRDIFF_MAX, .adopted = true};

    *out = NULL;
    if (!native)
        return hy_fail(err, HY_INVALID, "the buffer is null");
    if (dev->ops.mem_measure)
        HY_TRY(dev->ops.mem_measure(&mem, err));
    HY_TRY(HY_NEW(out, 1, err));
    **out = mem;
    return HY_OK;
}

void hy_mem_free_async(hy_stream *stream, hy_mem *mem)
{
    if (mem && !mem->adopted) {
        mem->dev->ops.mem_free(mem, stream);
        mem->dev->bytes_in_use -= mem->bytes;
    }
    free(mem);
}

void hy_mem_free(hy_mem *mem)
{
    hy_mem_free_async(NULL, mem);
}

size_t hy_mem_bytes(const hy_mem *mem)
{
    return mem ? mem->bytes : 0;
}

void *hy_mem_native(const hy_mem *mem)
{
    return mem ? mem->native : NULL;
}

hy_mem_place hy_mem_locate(const hy_mem *mem)
{
    if (mem->dev->info.backend != HY_BACKEND_OPENCL)
        return (hy_mem_place){NULL, (int64_t)(uintptr_t)mem->native};
    return mem->within.space ? mem->within : (hy_mem_place){mem->native, 0};
}

static hy_status check_range(const char *what, const hy_mem *mem, size_t offset, size_t count,
                             size_t size, hy_error *err)
{
    const size_t length = hy_mem_bytes(mem) / size;

    if (offset > length || count > length - offset)
        return hy_fail(err, HY_INVALID, "%s of %zu elements at %zu overruns a buffer of %zu", what,
                       count, offset, length);
    return HY_OK;
}

hy_status hy_mem_write_on(hy_stream *stream, hy_mem *mem, size_t offset, const void *host,
                          size_t count, size_t size, hy_error *err)
{
    if (count == 0)
        return HY_OK;
    HY_TRY(check_range("an upload", mem, offset, count, size, err));
    stream = stream ? stream : mem->dev->transfers;
    HY_TRY(hy_stream_status(stream, err));
    HY_TRY(mem->dev->ops.write(stream, mem, offset * size, host, count * size, err));
    return mem->dev->ops.stream_wait(stream, err);
}

hy_status hy_mem_read_on(hy_stream *stream, const hy_mem *mem, size_t offset, void *host,
                         size_t count, size_t size, hy_error *err)
{
    if (count == 0)
        return HY_OK;
    HY_TRY(check_range("a download", mem, offset, count, size, err));
    stream = stream ? stream : mem->dev->transfers;
    HY_TRY(hy_stream_status(stream, err));
    HY_TRY(mem->dev->ops.read(stream, mem, offset * size, host, count * size, err));
    return mem->dev->ops.stream_wait(stream, err);
}

hy_status hy_mem_write(hy_mem *mem, size_t offset, const void *host, size_t count, size_t size,
                       hy_error *err)
{
    return hy_mem_write_on(NULL, mem, offset, host, count, size, err);
}

hy_status hy_mem_read(const hy_mem *mem, size_t offset, void *host, size_t count, size_t size,
                      hy_error *err)
{
    return hy_mem_read_on(NULL, mem, offset, host, count, size, err);
}

/* Whether there is work to queue. Marks the stream if the range is bad. */
static bool may_queue(hy_stream *stream, const char *what, const hy_mem *mem, size_t offset,
                      size_t count, size_t size)
{
    return stream->error.status == HY_OK && count > 0 &&
           check_range(what, mem, offset, count, size, &stream->error) == HY_OK;
}

/* Marks the stream if the memory is not pinned. */
static bool is_pinned(hy_stream *stream, const char *what, const void *host, size_t bytes)
{
    bool found = false;

    pthread_mutex_lock(&stream->dev->lock);
    for (const hy_pinned *pinned = stream->dev->pinned; pinned && !found; pinned = pinned->next) {
        const uintptr_t offset = (uintptr_t)host - (uintptr_t)pinned->host;

        found = offset <= pinned->bytes && bytes <= pinned->bytes - offset;
    }
    pthread_mutex_unlock(&stream->dev->lock);
    if (!found)
        hy_error_set(&stream->error, HY_INVALID, "%s of %zu bytes is not within pinned memory",
                     what, bytes);
    return found;
}

void hy_mem_write_async(hy_stream *stream, hy_mem *mem, size_t offset, const void *host,
                        size_t count, size_t size)
{
    const char *what = "an asynchronous upload";

    if (may_queue(stream, what, mem, offset, count, size) &&
        is_pinned(stream, what, host, count * size))
        stream->dev->ops.write(stream, mem, offset * size, host, count * size, &stream->error);
}

void hy_mem_read_async(hy_stream *stream, const hy_mem *mem, size_t offset, void *host,
                       size_t count, size_t size)
{
    const char *what = "an asynchronous download";

    if (may_queue(stream, what, mem, offset, count, size) &&
        is_pinned(stream, what, host, count * size))
        stream->dev->ops.read(stream, mem, offset * size, host, count * size, &stream->error);
}

void hy_mem_copy_async(hy_stream *stream, hy_mem *to, size_t to_offset, const hy_mem *from,
                       size_t from_offset, size_t count, size_t size)
{
    if (!may_queue(stream, "a copy", to, to_offset, count, size) ||
        !may_queue(stream, "a copy", from, from_offset, count, size))
        return;
    if (to == from && to_offset < from_offset + count && from_offset < to_offset + count)
        hy_error_set(&stream->error, HY_INVALID, "a copy overlaps its source");
    else
        stream->dev->ops.copy(stream, to, to_offset * size, from, from_offset * size, count * size,
                              &stream->error);
}

void hy_mem_clear_async(hy_stream *stream, hy_mem *mem, size_t offset, size_t count, size_t size)
{
    if (may_queue(stream, "a clear", mem, offset, count, size))
        stream->dev->ops.clear(stream, mem, offset * size, count * size, &stream->error);
}

void *hy_pinned_alloc(hy_device *dev, size_t count, size_t size, hy_error *err)
{
    hy_pinned *pinned = hy_allocate(1, sizeof *pinned, err);
    hy_status status = HY_NO_MEMORY;

    if (!pinned)
        return NULL;
    if (size == 0 || count <= PTRDIFF_MAX / size) {
        pinned->bytes = HY_MAX(count * size, 1);
        status = dev->ops.pinned_alloc(dev, pinned, err);
    }
    if (status != HY_OK) {
        if (status == HY_NO_MEMORY)
            hy_error_set(err, status, "out of pinned host memory: %.1f MB more needed",
                         1e-6 * (double)count * (double)size);
        free(pinned);
        return NULL;
    }
    pthread_mutex_lock(&dev->lock);
    pinned->next = dev->pinned;
    dev->pinned = pinned;
    pthread_mutex_unlock(&dev->lock);
    return memset(pinned->host, 0, pinned->bytes);
}

void hy_pinned_free(hy_device *dev, void *host)
{
    if (!host)
        return;
    pthread_mutex_lock(&dev->lock);
    hy_pinned **link = &dev->pinned;
    while (*link && (*link)->host != host)
        link = &(*link)->next;
    hy_pinned *pinned = *link;
    if (pinned)
        *link = pinned->next;
    pthread_mutex_unlock(&dev->lock);

    if (pinned)
        dev->ops.pinned_free(dev, pinned);
    free(pinned);
}
