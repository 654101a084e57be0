/* Marks the far pairs (far_pairs.h) in fresh lists, so that the pair loop skips them. */
#include "base/alloc.h"
#include "md/forces/pairs/host/lists.h"

#include <stdlib.h>

static int compare_pairs(const void *a, const void *b)
{
    const hy_int2 *first = a, *second = b;

    return first->x != second->x ? first->x - second->x : first->y - second->y;
}

static int atom_of_local(const hy_host_pairs *pairs, const hy_pair_part *part, int local)
{
    const hy_strip *strip = part->strips.at;

    for (size_t count = part->strips.count; count > 1; count -= count / 2)
        strip += strip[count / 2].first_local <= local ? count / 2 : 0;
    return HY_HOST(&pairs->atoms->atom_of)[strip->first_slot + local - strip->first_local];
}

typedef struct {
    const hy_int2 *sorted;
    size_t count;
    const uint8_t *has_far; /* [atoms] */
} far_set;

static void skip_in_part(const hy_host_pairs *pairs, hy_pair_part *part, far_set far)
{
    const size_t width = (size_t)part->width;
    const int32_t *list = part->lists.at + width;
    int32_t *details = part->details.at;

    for (size_t c = 0; c < part->clusters.count; c++) {
        const hy_cluster *cluster = &part->clusters.at[c];

        list += width * (cluster->outer_general + cluster->outer_common + cluster->common);
        details += width * cluster->outer_general;
        for (int i = 0; i < HY_CLUSTER && cluster->atom[i] >= HY_FIRST_LOCAL; i++) {
            const int atom = atom_of_local(pairs, part, cluster->atom[i]);

            for (size_t n = 0; far.has_far[atom] && n < width * cluster->general; n++) {
                if (!(details[n] & HY_DETAIL_EXCLUDED << i))
                    continue;
                const int other = atom_of_local(pairs, part, list[n] / (int)sizeof(hy_float4));
                const hy_int2 pair = {HY_MIN(atom, other), HY_MAX(atom, other)};

                if (bsearch(&pair, far.sorted, far.count, sizeof pair, compare_pairs))
                    details[n] |= HY_DETAIL_SKIPPED << i;
            }
        }
        list += width * (cluster->general + cluster->plain);
        details += width * cluster->general;
    }
}

hy_status hy_host_pairs_skip(hy_host_pairs *pairs, hy_int2 *far_list, int count, hy_error *err)
{
    uint8_t *has_far = NULL;

    if (count == 0)
        return HY_OK;
    HY_TRY(HY_NEW(&has_far, hy_local_count(pairs->atoms->layout), err));
    qsort(far_list, (size_t)count, sizeof *far_list, compare_pairs);
    for (int i = 0; i < count; i++)
        has_far[far_list[i].x] = has_far[far_list[i].y] = true;
#pragma omp parallel for schedule(static) num_threads(pairs->threads)
    for (int p = 0; p < pairs->parts; p++)
        skip_in_part(pairs, &pairs->part[p], (far_set){far_list, (size_t)count, has_far});
    free(has_far);
    return HY_OK;
}
