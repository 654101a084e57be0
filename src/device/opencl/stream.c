/* Streams are command queues, and events are markers. Barriers keep a caller's out-of-order queue
 * in order. */
#include "device/opencl/opencl.h"

static const hy_opencl_api *api_of(const hy_device *dev)
{
    return &hy_opencl_of(dev)->api;
}

static hy_status keep_order(hy_stream *stream, hy_error *err)
{
    if (!stream->out_of_order)
        return HY_OK;
    return hy_opencl_check(
        api_of(stream->dev)->EnqueueBarrierWithWaitList(stream->native, 0, NULL, NULL),
        "clEnqueueBarrierWithWaitList", err);
}

static void forget_last_event(hy_stream *stream)
{
    if (stream->last_event)
        api_of(stream->dev)->ReleaseEvent(stream->last_event);
    stream->last_event = NULL;
}

void hy_stream_keep_opencl_events(hy_stream *stream)
{
    stream->keeps_events = true;
}

/* A caller gets the last command's own event, since it may ask that for the command's times. */
cl_event *hy_opencl_event_slot(hy_stream *stream)
{
    if (!stream->keeps_events)
        return NULL;
    forget_last_event(stream);
    return (cl_event *)&stream->last_event;
}

hy_status hy_opencl_queued(hy_stream *stream, cl_int code, const char *operation, hy_error *err)
{
    HY_TRY(hy_opencl_check(code, operation, err));
    return keep_order(stream, err);
}

static hy_status stream_create(hy_stream *stream, bool urgent, hy_error *err)
{
    const hy_opencl *cl = hy_opencl_of(stream->dev);
    cl_int code = CL_SUCCESS;

    (void)urgent;
    stream->native =
        cl->api.CreateCommandQueue(cl->context, cl->device, CL_QUEUE_PROFILING_ENABLE, &code);
    return hy_opencl_check(code, "clCreateCommandQueue", err);
}

static hy_status stream_adopt(hy_stream *stream, hy_error *err)
{
    const hy_opencl *cl = hy_opencl_of(stream->dev);
    cl_command_queue_properties properties = 0;
    void *context = NULL, *device = NULL;

    HY_TRY(hy_opencl_check(api_of(stream->dev)
                               ->GetCommandQueueInfo(stream->native, CL_QUEUE_PROPERTIES,
                                                     sizeof properties, &properties, NULL),
                           "clGetCommandQueueInfo", err));
    cl->api.GetCommandQueueInfo(stream->native, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    cl->api.GetCommandQueueInfo(stream->native, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    if (context != cl->context || device != cl->device)
        return hy_fail(err, HY_INVALID, "the queue belongs to another OpenCL context or device");
    stream->out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    return keep_order(stream, err);
}

static void stream_destroy(hy_stream *stream)
{
    forget_last_event(stream);
    if (!stream->adopted)
        api_of(stream->dev)->ReleaseCommandQueue(stream->native);
}

static hy_status stream_wait(hy_stream *stream, hy_error *err)
{
    return hy_opencl_check(api_of(stream->dev)->Finish(stream->native), "clFinish", err);
}

static hy_status stream_await(hy_stream *stream, hy_event *event, hy_error *err)
{
    cl_event awaited = event->native;

    return hy_opencl_check(
        api_of(stream->dev)
            ->EnqueueBarrierWithWaitList(stream->native, 1, &awaited, hy_opencl_event_slot(stream)),
        "clEnqueueBarrierWithWaitList", err);
}

static hy_status mark(hy_stream *stream, cl_event *marker, hy_error *err)
{
    return hy_opencl_check(
        api_of(stream->dev)->EnqueueMarkerWithWaitList(stream->native, 0, NULL, marker),
        "clEnqueueMarkerWithWaitList", err);
}

static void event_destroy(hy_event *event)
{
    api_of(event->dev)->ReleaseEvent(event->native);
}

static hy_status event_record(hy_event *event, hy_stream *stream, hy_error *err)
{
    cl_event marker = NULL;

    HY_TRY(mark(stream, &marker, err));
    if (event->native)
        event_destroy(event);
    event->native = marker;
    /* Another queue may wait only for what has been flushed. */
    return hy_opencl_check(api_of(stream->dev)->Flush(stream->native), "clFlush", err);
}

static hy_status event_wait(hy_event *event, hy_error *err)
{
    cl_event awaited = event->native;

    return hy_opencl_check(api_of(event->dev)->WaitForEvents(1, &awaited), "clWaitForEvents", err);
}

static hy_status event_time(const hy_event *event, cl_ulong *nanoseconds, hy_error *err)
{
    return hy_opencl_check(api_of(event->dev)
                               ->GetEventProfilingInfo(event->native, CL_PROFILING_COMMAND_END,
                                                       sizeof *nanoseconds, nanoseconds, NULL),
                           "clGetEventProfilingInfo", err);
}

static hy_status event_seconds(hy_event *start, hy_event *end, double *seconds, hy_error *err)
{
    cl_ulong from = 0, to = 0;

    HY_TRY(event_time(start, &from, err));
    HY_TRY(event_time(end, &to, err));
    *seconds = 1e-9 * (double)(int64_t)(to - from);
    return HY_OK;
}

hy_status hy_stream_opencl_event(hy_stream *stream, void **event, hy_error *err)
{
    cl_event last = stream->last_event;

    if (stream->dev->info.backend != HY_BACKEND_OPENCL)
        return hy_fail(err, HY_INVALID, "only an OpenCL stream has OpenCL events");
    HY_TRY(hy_stream_status(stream, err));
    HY_TRY(last ? hy_opencl_check(api_of(stream->dev)->RetainEvent(last), "clRetainEvent", err)
                : mark(stream, &last, err));
    *event = last;
    return HY_OK;
}

void hy_opencl_stream_ops(hy_backend_ops *ops)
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
}
