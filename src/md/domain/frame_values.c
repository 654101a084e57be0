#include "md/domain/frame_values.h"

static int64_t least_common_multiple(int64_t a, int64_t b)
{
    int64_t divisor = a;

    for (int64_t rest = b; rest > 0;) {
        const int64_t next = divisor % rest;

        divisor = rest;
        rest = next;
    }
    return a / divisor * b;
}

hy_status hy_frame_values_init(hy_frame_values *v, const hy_setup *setup, int interval,
                               size_t count, hy_error *err)
{
    *v = (hy_frame_values){.dev = setup->atoms->dev};
    if (interval <= 0 || hy_is_minimiser(setup->system))
        return HY_OK;
    v->interval = interval;
    v->pause_interval =
        least_common_multiple(interval, setup->system->protocol.output.energy_interval);
    HY_TRY(HY_ALLOC(v->dev, &v->values, count, err));
    return HY_NEW_PINNED(v->dev, &v->fetched, count, err);
}

void hy_frame_values_release(hy_frame_values *v)
{
    HY_FREE(&v->values);
    if (v->fetched)
        hy_pinned_free(v->dev, v->fetched);
}

int64_t hy_frame_values_next_pause(const hy_frame_values *v, int64_t step)
{
    return hy_next_multiple(step, v->pause_interval);
}

void hy_frame_values_fetch(hy_frame_values *v, hy_stream *stream, int records)
{
    if (v->fetched && records > 0)
        HY_DOWNLOAD_ASYNC(stream, &v->values, 0, v->fetched, HY_LENGTH(&v->values));
}

const float *hy_frame_values_at(const hy_frame_values *v, int64_t step)
{
    return v->interval > 0 && step % v->interval == 0 ? v->fetched : NULL;
}
