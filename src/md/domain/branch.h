/* A stream of a module's own, for forces that are a chain of short kernels. On the side stream they
 * would hold up the bonded terms. */
#ifndef HY_MD_BRANCH_H
#define HY_MD_BRANCH_H

#include "md/domain/module.h"

typedef struct {
    hy_stream *stream;
    hy_event *done;
} hy_branch;

static inline hy_status hy_branch_init(hy_branch *branch, hy_device *dev, hy_error *err)
{
    HY_TRY(hy_stream_create(dev, true, &branch->stream, err));
    return hy_event_create(dev, false, &branch->done, err);
}

static inline void hy_branch_release(hy_branch *branch)
{
    hy_event_destroy(branch->done);
    hy_stream_destroy(branch->stream);
}

/* In HY_PHASE_FORCES. Returns the stream. */
static inline hy_stream *hy_branch_fork(const hy_branch *branch, const hy_step *step)
{
    hy_stream_fork(branch->stream, step->fork);
    return branch->stream;
}

/* In HY_PHASE_JOIN. */
static inline void hy_branch_join(const hy_branch *branch, const hy_step *step)
{
    hy_event_record(branch->done, branch->stream);
    hy_stream_await(step->stream, branch->done);
}

#endif
