/* The two sides of sharing.h.
 *
 * Layout: mail and routes as in comm/link.h.
 * Launch: any grid. */
#include "md/domain/sharing_kind.h"

HY_KERNEL void hy_post_words(hy_shared_words s, HY_GLOBAL const hy_int2 *routes,
                             HY_GLOBAL int32_t *words, HY_GLOBAL int32_t *mail)
{
    HY_FOR_EACH(i, s.count) {
        const int32_t word = words[s.first + i];

        for (int to = 0; to < s.ranks; to++)
            if (hy_tells(s.kind, s.rank, to))
                mail[4 * routes[to].x + s.at + i] = word;
        if (s.kind == HY_COLLECT)
            words[s.first + i] = 0;
    }
}

HY_KERNEL void hy_take_doubles(hy_shared_words s, HY_GLOBAL const hy_int2 *routes,
                               HY_GLOBAL double *values, HY_GLOBAL const double *mail)
{
    HY_GLOBAL double *own = values + s.first / 2;

    HY_FOR_EACH(i, s.count / 2) {
        double sum = 0;

        for (int from = 0; from < s.ranks; from++)
            sum += from == s.rank ? own[i] : mail[2 * routes[from].y + s.at / 2 + i];
        own[i] = sum;
    }
}

HY_KERNEL void hy_take_words(hy_shared_words s, HY_GLOBAL const hy_int2 *routes,
                             HY_GLOBAL int32_t *words, HY_GLOBAL const int32_t *mail)
{
    const bool adds = s.kind == HY_COLLECT || s.kind == HY_ADD_UP;
    HY_GLOBAL int32_t *own = words + s.first;

    HY_FOR_EACH(i, adds ? s.count / 2 : s.count) {
        for (int from = 0; from < s.ranks; from++) {
            HY_GLOBAL const int32_t *theirs = mail + 4 * routes[from].y + s.at;

            if (!hy_tells(s.kind, from, s.rank))
                continue;
            if (adds)
                ((HY_GLOBAL uint64_t *)own)[i] += ((HY_GLOBAL const uint64_t *)theirs)[i];
            else
                own[i] = s.kind == HY_TAKE_MAX ? hy_imax(own[i], theirs[i]) : theirs[i];
        }
    }
}
