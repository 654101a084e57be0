/* CUDA memory and copies. */
#include "device/cuda/cuda.h"

static uint64_t address_of(const hy_mem *mem, size_t offset)
{
    return (uintptr_t)mem->native + offset;
}

static hy_status mem_alloc(hy_mem *mem, size_t bytes, hy_stream *stream, hy_error *err)
{
    const hy_cuda *cuda = hy_cuda_of(mem->dev);
    uint64_t address = 0;

    mem->pooled = stream && cuda->pool;
    if (mem->pooled)
        HY_TRY(
            HY_CUDA(cuda, err, MemAllocFromPoolAsync, &address, bytes, cuda->pool, stream->native));
    else
        HY_TRY(HY_CUDA(cuda, err, MemAlloc, &address, bytes));
    mem->native = (void *)(uintptr_t)address;
    return HY_OK;
}

static void mem_free(hy_mem *mem, hy_stream *stream)
{
    const hy_cuda *cuda = hy_cuda_of(mem->dev);

    if (stream && mem->pooled)
        HY_CUDA(cuda, NULL, MemFreeAsync, address_of(mem, 0), stream->native);
    else
        HY_CUDA(cuda, NULL, MemFree, address_of(mem, 0)); /* Waits for the device. */
}

/* To the end of the range of addresses that holds it. Memory that the driver does not know, which
 * some systems let kernels reach, keeps its unlimited size. */
static hy_status mem_measure(hy_mem *mem, hy_error *err)
{
    int attributes[] = {HY_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                        HY_CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    uint64_t start = 0;
    size_t bytes = 0;
    void *values[] = {&start, &bytes};

    HY_TRY(HY_CUDA(hy_cuda_of(mem->dev), err, PointerGetAttributes, 2, attributes, values,
                   address_of(mem, 0)));
    if (start != 0 && bytes != 0)
        mem->bytes = start + bytes - address_of(mem, 0);
    return HY_OK;
}

static hy_status write_mem(hy_stream *stream, hy_mem *mem, size_t offset, const void *host,
                           size_t bytes, hy_error *err)
{
    return HY_CUDA(hy_cuda_of(stream->dev), err, MemcpyHtoDAsync, address_of(mem, offset), host,
                   bytes, stream->native);
}

static hy_status read_mem(hy_stream *stream, const hy_mem *mem, size_t offset, void *host,
                          size_t bytes, hy_error *err)
{
    return HY_CUDA(hy_cuda_of(stream->dev), err, MemcpyDtoHAsync, host, address_of(mem, offset),
                   bytes, stream->native);
}

static hy_status copy_mem(hy_stream *stream, hy_mem *to, size_t to_offset, const hy_mem *from,
                          size_t from_offset, size_t bytes, hy_error *err)
{
    const hy_cuda *here = hy_cuda_of(to->dev), *there = hy_cuda_of(from->dev);

    if (here->context != there->context)
        return HY_CUDA(hy_cuda_of(stream->dev), err, MemcpyPeerAsync, address_of(to, to_offset),
                       here->context, address_of(from, from_offset), there->context, bytes,
                       stream->native);
    return HY_CUDA(hy_cuda_of(stream->dev), err, MemcpyDtoDAsync, address_of(to, to_offset),
                   address_of(from, from_offset), bytes, stream->native);
}

static hy_status clear_mem(hy_stream *stream, hy_mem *mem, size_t offset, size_t bytes,
                           hy_error *err)
{
    return HY_CUDA(hy_cuda_of(stream->dev), err, MemsetD8Async, address_of(mem, offset), 0, bytes,
                   stream->native);
}

static hy_status pinned_alloc(hy_device *dev, hy_pinned *pinned, hy_error *err)
{
    return HY_CUDA(hy_cuda_of(dev), err, MemHostAlloc, &pinned->host, pinned->bytes, 0);
}

static void pinned_free(hy_device *dev, hy_pinned *pinned)
{
    HY_CUDA(hy_cuda_of(dev), NULL, MemFreeHost, pinned->host);
}

/* It fails if that is so already, or cannot be; the driver then copies through the host. */
static void reach_peer(hy_device *dev, hy_device *peer)
{
    if (hy_cuda_of(dev)->context != hy_cuda_of(peer)->context)
        HY_CUDA(hy_cuda_of(dev), NULL, CtxEnablePeerAccess, hy_cuda_of(peer)->context, 0);
}

static void make_current(hy_device *dev)
{
    hy_cuda_of(dev)->api.CtxSetCurrent(hy_cuda_of(dev)->context);
}

void hy_cuda_memory_ops(hy_backend_ops *ops)
{
    ops->make_current = make_current;
    ops->reach_peer = reach_peer;
    ops->mem_alloc = mem_alloc;
    ops->mem_free = mem_free;
    ops->mem_measure = mem_measure;
    ops->write = write_mem;
    ops->read = read_mem;
    ops->copy = copy_mem;
    ops->clear = clear_mem;
    ops->pinned_alloc = pinned_alloc;
    ops->pinned_free = pinned_free;
}
