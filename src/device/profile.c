/* Time spent in each kernel. */
#include "base/alloc.h"
#include "device/backend.h"

#include <string.h>

void hy_profile_enable(hy_device *dev, bool on)
{
    dev->profiling = on;
}

void hy_profile_add(hy_device *dev, const char *name, double seconds)
{
    int i = 0;

    if (!dev->profiling)
        return;
    pthread_mutex_lock(&dev->lock);
    while (i < dev->profile_count && strcmp(dev->profile[i].name, name) != 0)
        i++;
    if (i < HY_MAX_PROFILE_ENTRIES) {
        dev->profile_count = HY_MAX(dev->profile_count, i + 1);
        dev->profile[i].name = name;
        dev->profile[i].calls++;
        dev->profile[i].seconds += seconds;
    }
    pthread_mutex_unlock(&dev->lock);
}

int hy_profile_read(hy_device *dev, hy_profile_entry *entries, int capacity)
{
    pthread_mutex_lock(&dev->lock);
    const int count = HY_MIN(capacity, dev->profile_count);
    for (int i = 0; i < count; i++)
        entries[i] = dev->profile[i];
    pthread_mutex_unlock(&dev->lock);
    return count;
}

hy_status hy_profile_launch(hy_stream *stream, hy_kernel *kernel, const hy_grid *grid,
                            const hy_arg *args, int count, hy_error *err)
{
    hy_device *dev = stream->dev;
    hy_event events[2] = {{.dev = dev, .timed = true}, {.dev = dev, .timed = true}};
    double seconds = 0;

    hy_event_record(&events[0], stream);
    hy_status status = dev->ops.launch(stream, kernel, grid, args, count, err);
    hy_event_record(&events[1], stream);
    if (status == HY_OK)
        status = hy_event_seconds(&events[0], &events[1], &seconds, err);
    if (status == HY_OK)
        hy_profile_add(dev, kernel->name, seconds);
    for (size_t i = 0; i < HY_COUNT(events); i++)
        if (events[i].native)
            dev->ops.event_destroy(&events[i]);
    return status;
}
