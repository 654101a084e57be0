#include "md/domain/sharing.h"

#include "base/alloc.h"

#include <string.h>

HY_SOURCE(sharing);

enum { GROUP = 128 };

hy_status hy_sharing_init(hy_sharing *s, const hy_atoms *atoms, hy_sharing_kind kind,
                          const hy_span spans[HY_MAX_SPANS], hy_error *err)
{
    size_t bytes[HY_MAX_RANKS * HY_MAX_RANKS], total = 0;

    if (!atoms->domain)
        return HY_OK;

    const int ranks = atoms->domain->comm->count;

    *s = (hy_sharing){.atoms = atoms, .kind = kind};
    memcpy(s->span, spans, sizeof s->span);
    for (int i = 0; i < HY_MAX_SPANS; i++)
        total += spans[i].bytes;
    for (int i = 0; i < ranks * ranks; i++)
        bytes[i] = hy_tells(kind, i / ranks, i % ranks) ? total : 0;
    HY_TRY(hy_kernel_get(atoms->dev, &hy_source_sharing, "hy_post_words", NULL, &s->post, err));
    HY_TRY(hy_kernel_get(atoms->dev, &hy_source_sharing,
                         kind == HY_ADD_DOUBLES ? "hy_take_doubles" : "hy_take_words", NULL,
                         &s->take, err));
    return hy_link_add_channel(atoms->domain->link, bytes, &s->channel, err);
}

static void launch(const hy_sharing *s, hy_stream *stream, hy_kernel *kernel)
{
    const hy_comm *comm = s->atoms->domain->comm;
    hy_shared_words words = {.kind = s->kind, .rank = comm->rank, .ranks = comm->count};

    for (const hy_span *span = s->span; span < s->span + HY_MAX_SPANS; span++) {
        words.first = (int32_t)(span->offset / sizeof(int32_t));
        words.count = (int32_t)(span->bytes / sizeof(int32_t));
        if (words.count > 0)
            HY_LAUNCH(stream, kernel, hy_grid_for(s->atoms->dev, words.count, GROUP), HY_VAL(words),
                      HY_BUF(s->channel->routes), HY_MEM(span->mem), HY_MEM(s->channel->mail));
        words.at += words.count;
    }
}

void hy_share(const hy_sharing *s, hy_stream *stream)
{
    if (!s->channel)
        return;

    const bool leads = hy_leads(s->atoms->domain);

    if (s->kind != (leads ? HY_COLLECT : HY_ANNOUNCE))
        launch(s, stream, s->post);
    hy_channel_pass(s->channel, stream);
    if (s->kind != (leads ? HY_ANNOUNCE : HY_COLLECT))
        launch(s, stream, s->take);
}
