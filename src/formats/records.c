#include "formats/records.h"

#include "base/alloc.h"

#include <errno.h>
#include <string.h>

static hy_status naming_file(const char *path, hy_status status, hy_error *err)
{
    if (status != HY_OK)
        hy_error_prefix(err, "%s", path);
    return status;
}

static hy_status open_file(hy_records *records, const char *path, const hy_signature *signature,
                           hy_error *err)
{
    HY_TRY(HY_NEW(&records->path, strlen(path) + 1, err));
    memcpy(records->path, path, strlen(path) + 1);
    records->file = fopen(path, "rbe");
    if (!records->file)
        return hy_fail(err, HY_IO, "cannot open: %s", strerror(errno));
    HY_TRY(hy_bytes_read_more(&records->buffer, records->file, err));
    return hy_check_signature(signature, records->buffer.data, records->buffer.size, err);
}

hy_status hy_records_open(hy_records *records, const char *path, const hy_signature *signature,
                          hy_error *err)
{
    return naming_file(path, open_file(records, path, signature, err), err);
}

static hy_status read_more(hy_records *records, hy_error *err)
{
    hy_bytes *buffer = &records->buffer;

    buffer->size -= records->used;
    memmove(buffer->data, buffer->data + records->used, buffer->size);
    records->offset += records->used;
    records->used = 0;
    return hy_bytes_read_more(buffer, records->file, err);
}

hy_status hy_records_next(hy_records *records, hy_record_reader *read, void *context, bool *found,
                          hy_error *err)
{
    for (;;) {
        hy_error cause;
        hy_decoder in = {.data = records->buffer.data,
                         .size = records->buffer.size,
                         .at = records->used,
                         .offset = records->offset,
                         .more_may_follow = !feof(records->file),
                         .part = "a frame",
                         .arena = &records->arena,
                         .err = &cause};

        hy_arena_free(records->arena);
        records->arena = NULL;
        read(&in, context);
        *found = hy_decoding(&in);
        if (*found) {
            records->used = in.at;
            return HY_OK;
        }
        if (!in.ran_out)
            return hy_fail(err, in.status, "%s: %s", records->path, cause.message);
        if (!in.more_may_follow) {
            records->cut_off = records->used < in.size;
            return HY_OK;
        }
        HY_TRY(naming_file(records->path, read_more(records, err), err));
    }
}

void hy_records_close(hy_records *records)
{
    if (records->file)
        (void)fclose(records->file);
    hy_arena_free(records->arena);
    free(records->buffer.data);
    free(records->path);
}
