#include "md/domain/history.h"

#include "base/alloc.h"

#include <math.h>
#include <string.h>

static size_t size_of(const hy_history *h)
{
    return 1 + (size_t)h->averages;
}

static bool is_kept(const hy_history *h)
{
    return h && h->averages > 0;
}

hy_status hy_history_init(hy_history *h, hy_device *dev, int averages, double dt, double tau,
                          const char *option, hy_error *err)
{
    *h = (hy_history){.averages = averages, .memory = averages > 0 ? (float)exp(-dt / tau) : 0};
    if (!(h->memory < 1))
        return hy_fail(err, HY_INVALID, "%s is negative, or too long for single precision", option);
    HY_TRY(HY_ALLOC(dev, &h->past, size_of(h), err));
    HY_TRY(HY_ALLOC(dev, &h->next, size_of(h), err));
    HY_TRY(HY_ALLOC(dev, &h->snapshot, size_of(h), err));
    HY_TRY(HY_NEW(&h->saved, size_of(h), err));
    return hy_history_restore(h, NULL, err);
}

void hy_history_release(hy_history *h)
{
    HY_FREE(&h->past);
    HY_FREE(&h->next);
    HY_FREE(&h->snapshot);
    free(h->saved);
}

void hy_history_advance(hy_history *h, hy_stream *stream)
{
    if (is_kept(h))
        HY_COPY_ASYNC(stream, &h->past, &h->next, size_of(h));
}

void hy_history_snapshot(hy_history *h, hy_stream *stream, bool back)
{
    if (is_kept(h))
        HY_COPY_ASYNC(stream, back ? &h->past : &h->snapshot, back ? &h->snapshot : &h->past,
                      size_of(h));
}

hy_status hy_history_save(hy_history *h, const float **values, hy_error *err)
{
    *values = is_kept(h) ? h->saved : NULL;
    return is_kept(h) ? HY_DOWNLOAD(&h->past, h->saved, size_of(h), err) : HY_OK;
}

hy_status hy_history_restore(hy_history *h, const float *values, hy_error *err)
{
    if (!is_kept(h))
        return HY_OK;
    if (!values) {
        memset(h->saved, 0, size_of(h) * sizeof *h->saved);
        h->saved[0] = 1;
        values = h->saved;
    }
    return HY_UPLOAD(&h->past, values, size_of(h), err);
}
