/* Streams, events and recorded sequences. A stream's error is sticky, and events pass it on. */
#include "base/alloc.h"
#include "device/backend.h"

struct hy_sequence {
    hy_device *dev;
    hy_record_fn *record;
    void *context;
    void *graph;
};

static hy_status report(const hy_error *kept, hy_error *err)
{
    if (kept->status != HY_OK && err)
        *err = *kept;
    return kept->status;
}

static hy_status keep_if_ok(hy_status status, hy_stream **stream)
{
    if (status != HY_OK) {
        free(*stream);
        *stream = NULL;
    }
    return status;
}

hy_status hy_stream_create(hy_device *dev, bool urgent, hy_stream **out, hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    (*out)->dev = dev;
    return keep_if_ok(dev->ops.stream_create(*out, urgent, err), out);
}

hy_status hy_stream_adopt(hy_device *dev, void *native, hy_stream **out, hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    (*out)->dev = dev;
    (*out)->native = native;
    (*out)->adopted = true;
    return keep_if_ok(dev->ops.stream_adopt ? dev->ops.stream_adopt(*out, err) : HY_OK, out);
}

void hy_stream_destroy(hy_stream *stream)
{
    if (stream)
        stream->dev->ops.stream_destroy(stream);
    free(stream);
}

hy_device *hy_stream_device(const hy_stream *stream)
{
    return stream->dev;
}

void *hy_stream_native(const hy_stream *stream)
{
    return stream->native;
}

hy_status hy_stream_status(const hy_stream *stream, hy_error *err)
{
    return report(&stream->error, err);
}

hy_status hy_stream_wait(hy_stream *stream, hy_error *err)
{
    /* A failed stream is waited for too: earlier work may still be using the caller's memory. */
    stream->dev->ops.stream_wait(stream, stream->error.status == HY_OK ? &stream->error : NULL);
    return report(&stream->error, err);
}

hy_status hy_event_create(hy_device *dev, bool timed, hy_event **out, hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    (*out)->dev = dev;
    (*out)->timed = timed;
    return HY_OK;
}

void hy_event_destroy(hy_event *event)
{
    if (event && event->native)
        event->dev->ops.event_destroy(event);
    free(event);
}

void hy_event_record(hy_event *event, hy_stream *stream)
{
    if (stream->error.status == HY_OK &&
        stream->dev->ops.event_record(event, stream, &stream->error) == HY_OK)
        event->recorded = true;
    event->error.status = report(&stream->error, &event->error);
}

void hy_stream_await(hy_stream *stream, hy_event *event)
{
    if (stream->error.status == HY_OK && report(&event->error, &stream->error) == HY_OK &&
        event->recorded)
        stream->dev->ops.stream_await(stream, event, &stream->error);
}

void hy_stream_fork(hy_stream *stream, hy_event *event)
{
    const hy_backend_ops *ops = &stream->dev->ops;

    if (ops->stream_detach && stream->error.status == HY_OK)
        ops->stream_detach(stream, &stream->error);
    hy_stream_await(stream, event);
}

hy_status hy_event_wait(hy_event *event, hy_error *err)
{
    HY_TRY(report(&event->error, err));
    return event->recorded ? event->dev->ops.event_wait(event, err) : HY_OK;
}

hy_status hy_event_seconds(hy_event *start, hy_event *end, double *seconds, hy_error *err)
{
    HY_TRY(hy_event_wait(start, err));
    HY_TRY(hy_event_wait(end, err));
    if (!start->timed || !end->timed || !start->recorded || !end->recorded)
        return hy_fail(err, HY_INVALID, "timing needs two timed events, both recorded");
    return end->dev->ops.event_seconds(start, end, seconds, err);
}

hy_status hy_sequence_create(hy_stream *stream, hy_record_fn *record, void *context,
                             hy_sequence **out, hy_error *err)
{
    hy_device *dev = stream->dev;
    hy_sequence *sequence = NULL;

    *out = NULL;
    HY_TRY(hy_stream_status(stream, err));
    HY_TRY(HY_NEW(&sequence, 1, err));
    *sequence = (hy_sequence){.dev = dev, .record = record, .context = context};
    if (dev->ops.graph_create) {
        const hy_status status =
            dev->ops.graph_create(stream, record, context, &sequence->graph, err);

        if (status != HY_OK) {
            hy_sequence_destroy(sequence);
            return status;
        }
    }
    *out = sequence;
    return HY_OK;
}

void hy_sequence_replay(hy_sequence *sequence, hy_stream *stream)
{
    if (stream->error.status != HY_OK)
        return;
    if (sequence->graph && !sequence->dev->profiling)
        sequence->dev->ops.graph_launch(stream, sequence->graph, &stream->error);
    else
        sequence->record(sequence->context);
}

void hy_sequence_destroy(hy_sequence *sequence)
{
    if (sequence && sequence->graph)
        sequence->dev->ops.graph_destroy(sequence->dev, sequence->graph);
    free(sequence);
}
