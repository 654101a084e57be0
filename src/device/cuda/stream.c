/* CUDA streams, events and graphs. */
#include "device/cuda/cuda.h"

static hy_status stream_create(hy_stream *stream, bool urgent, hy_error *err)
{
    const hy_cuda *cuda = hy_cuda_of(stream->dev);
    int least = 0, greatest = 0;

    HY_TRY(HY_CUDA(cuda, err, CtxGetStreamPriorityRange, &least, &greatest));
    return HY_CUDA(cuda, err, StreamCreateWithPriority, &stream->native, HY_CU_STREAM_NON_BLOCKING,
                   urgent ? greatest : least);
}

/* The default streams belong to whichever context is current, which is then the device's. */
static hy_status stream_adopt(hy_stream *stream, hy_error *err)
{
    const hy_cuda *cuda = hy_cuda_of(stream->dev);
    void *context = NULL;

    HY_TRY(HY_CUDA(cuda, err, StreamGetCtx, stream->native, &context));
    if (context != cuda->context)
        return hy_fail(err, HY_INVALID, "the stream belongs to another CUDA context");
    return HY_OK;
}

static void stream_destroy(hy_stream *stream)
{
    if (!stream->adopted)
        HY_CUDA(hy_cuda_of(stream->dev), NULL, StreamDestroy, stream->native);
}

static hy_status stream_wait(hy_stream *stream, hy_error *err)
{
    return HY_CUDA(hy_cuda_of(stream->dev), err, StreamSynchronize, stream->native);
}

static hy_status stream_await(hy_stream *stream, hy_event *event, hy_error *err)
{
    return HY_CUDA(hy_cuda_of(stream->dev), err, StreamWaitEvent, stream->native, event->native, 0);
}

static hy_status event_record(hy_event *event, hy_stream *stream, hy_error *err)
{
    const hy_cuda *cuda = hy_cuda_of(stream->dev);

    if (!event->native)
        HY_TRY(HY_CUDA(cuda, err, EventCreate, &event->native,
                       event->timed ? 0 : HY_CU_EVENT_DISABLE_TIMING));
    return HY_CUDA(cuda, err, EventRecord, event->native, stream->native);
}

static hy_status event_wait(hy_event *event, hy_error *err)
{
    return HY_CUDA(hy_cuda_of(event->dev), err, EventSynchronize, event->native);
}

static hy_status event_seconds(hy_event *start, hy_event *end, double *seconds, hy_error *err)
{
    float milliseconds = 0;

    HY_TRY(HY_CUDA(hy_cuda_of(end->dev), err, EventElapsedTime, &milliseconds, start->native,
                   end->native));
    *seconds = 1e-3 * milliseconds;
    return HY_OK;
}

static void event_destroy(hy_event *event)
{
    HY_CUDA(hy_cuda_of(event->dev), NULL, EventDestroy, event->native);
}

/* Capture gives each kernel its stream's priority; the flag makes the graph honour those. */
static hy_status graph_create(hy_stream *stream, hy_record_fn *record, void *context,
                              void **executable, hy_error *err)
{
    const hy_cuda *cuda = hy_cuda_of(stream->dev);
    const unsigned flags =
        cuda->api.version >= 11070 ? HY_CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY : 0;
    void *graph = NULL;

    HY_TRY(HY_CUDA(cuda, err, StreamBeginCapture, stream->native,
                   HY_CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
    record(context);
    hy_status status = HY_CUDA(cuda, err, StreamEndCapture, stream->native, &graph);
    if (stream->error.status != HY_OK)
        status = hy_stream_status(stream, err);
    if (status == HY_OK)
        status = HY_CUDA(cuda, err, GraphInstantiateWithFlags, executable, graph, flags);
    if (status == HY_OK)
        status = HY_CUDA(cuda, err, GraphUpload, *executable, stream->native);
    if (graph)
        HY_CUDA(cuda, NULL, GraphDestroy, graph);
    return status;
}

static hy_status graph_launch(hy_stream *stream, void *executable, hy_error *err)
{
    return HY_CUDA(hy_cuda_of(stream->dev), err, GraphLaunch, executable, stream->native);
}

static void graph_destroy(hy_device *dev, void *executable)
{
    HY_CUDA(hy_cuda_of(dev), NULL, GraphExecDestroy, executable);
}

static bool is_recording(hy_stream *stream)
{
    int state = 0;

    HY_CUDA(hy_cuda_of(stream->dev), NULL, StreamIsCapturing, stream->native, &state);
    return state != 0;
}

/* A kernel that follows both the fork and its own stream's last kernel starts 1.5 us later than one
 * that follows the fork alone, though the driver could see that they are the same. */
static hy_status stream_detach(hy_stream *stream, hy_error *err)
{
    if (!stream->dev->info.early_starts || !is_recording(stream))
        return HY_OK;
    return HY_CUDA(hy_cuda_of(stream->dev), err, StreamUpdateCaptureDependencies, stream->native,
                   NULL, 0, HY_CU_STREAM_SET_CAPTURE_DEPENDENCIES);
}

void hy_cuda_stream_ops(hy_backend_ops *ops)
{
    ops->stream_create = stream_create;
    ops->stream_adopt = stream_adopt;
    ops->stream_destroy = stream_destroy;
    ops->stream_wait = stream_wait;
    ops->stream_await = stream_await;
    ops->event_record = event_record;
    ops->event_wait = event_wait;
    ops->event_seconds = event_seconds;
    ops->event_destroy = event_destroy;
    ops->graph_create = graph_create;
    ops->graph_launch = graph_launch;
    ops->graph_destroy = graph_destroy;
    ops->is_recording = is_recording;
    ops->stream_detach = stream_detach;
}
