/* What the host and the kernels of sharing.h share. */
#ifndef HY_MD_SHARING_KIND_H
#define HY_MD_SHARING_KIND_H

#include "device/dialect.h"

typedef enum {
    HY_COLLECT,     /* 64-bit integers move to the leader's, which becomes their sum. */
    HY_ADD_UP,      /* Every domain's become that sum. */
    HY_ADD_DOUBLES, /* The same of doubles, which all add in one order. */
    HY_TAKE_MAX,    /* Every domain's 32-bit integers become the largest. */
    HY_ANNOUNCE     /* Every domain gets the leader's words. */
} hy_sharing_kind;

HY_INLINE bool hy_tells(int kind, int from, int to)
{
    return from != to && (kind != HY_COLLECT || to == 0) && (kind != HY_ANNOUNCE || from == 0);
}

/* One span, in words of 32 bits. */
typedef struct {
    int32_t kind, rank, ranks;
    int32_t first, count;
    int32_t at; /* In each message. */
} hy_shared_words;

#endif
