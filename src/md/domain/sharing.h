/* Small arrays that the domains of a simulation add up, or learn from their leader. Without domains
 * nothing is set up or launched. */
#ifndef HY_MD_SHARING_H
#define HY_MD_SHARING_H

#include "md/domain/atoms.h"
#include "md/domain/sharing_kind.h"

typedef struct {
    hy_mem *mem;
    size_t offset, bytes; /* Multiples of the size of a number. */
} hy_span;

static inline hy_span hy_span_of(hy_mem *mem)
{
    return (hy_span){mem, 0, hy_mem_bytes(mem)};
}

/* Of an array that is laid out as in sums.h. */
static inline hy_span hy_span_of_sums(hy_long_buffer sums, int first, int count)
{
    const size_t bytes = HY_SUM_WORDS * sizeof(int64_t);

    return (hy_span){sums.mem, first * bytes, count * bytes};
}

enum { HY_MAX_SPANS = 4 };

/* Starts from zeros, and needs no release. It is one channel; see comm/link.h for the rule on
 * those. */
typedef struct {
    const hy_atoms *atoms;
    hy_sharing_kind kind;
    hy_span span[HY_MAX_SPANS];
    const hy_channel *channel;
    hy_kernel *post, *take;
} hy_sharing;

/* Spans that are not used are zeros. */
hy_status hy_sharing_init(hy_sharing *sharing, const hy_atoms *atoms, hy_sharing_kind kind,
                          const hy_span spans[HY_MAX_SPANS], hy_error *err);
void hy_share(const hy_sharing *sharing, hy_stream *stream);

#endif
