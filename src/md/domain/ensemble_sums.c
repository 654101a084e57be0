#include "md/domain/ensemble_sums.h"

#include "base/alloc.h"

enum { MOST_SUMS = 1 << 20 };

hy_status hy_ensemble_sums_init(hy_ensemble_sums *sums, hy_device *dev, size_t count, hy_error *err)
{
    if (count > MOST_SUMS)
        return hy_fail(err, HY_UNSUPPORTED, "more than %d sums over simulations", MOST_SUMS);
    sums->count = count;
    HY_TRY(HY_NEW(&sums->values, count, err));
    HY_TRY(HY_NEW(&sums->totals, count, err));
    HY_TRY(HY_ALLOC(dev, &sums->own, count, err));
    return HY_ALLOC(dev, &sums->others, HY_MAX_RECORDS * count, err);
}

void hy_ensemble_sums_release(hy_ensemble_sums *sums)
{
    HY_FREE(&sums->own);
    HY_FREE(&sums->others);
    free(sums->values);
    free(sums->totals);
}

hy_status hy_ensemble_sums_share(hy_ensemble_sums *sums, const hy_commit *next, hy_error *err)
{
    if (!next->walkers.sum)
        return HY_OK;
    HY_TRY(hy_stream_wait(next->stream, err));
    HY_TRY(HY_DOWNLOAD(&sums->own, sums->values, sums->count, err));
    for (size_t i = 0; i < sums->count; i++)
        sums->totals[i] = sums->values[i];
    HY_TRY(next->walkers.sum(next->walkers.context, 1, sums->totals, sums->count, err));
    for (size_t i = 0; i < sums->count; i++)
        sums->values[i] = (float)(sums->totals[i] - sums->values[i]);
    return hy_mem_write(sums->others.mem, hy_place_in_batch(next->first) * sums->count,
                        sums->values, sums->count, sizeof(float), err);
}
