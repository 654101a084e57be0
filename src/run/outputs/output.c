#include "run/outputs/output.h"

#include "run/disk/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

hy_status hy_output_open(hy_output *output, const char *path, bool create, hy_error *err)
{
    const int descriptor = open(path, O_RDWR | O_CLOEXEC | (create ? O_CREAT : 0), 0666);

    *output = (hy_output){.path = path, .frame_step = INT64_MIN};
    if (descriptor < 0)
        return hy_fail_io(err, path, "open");
    output->stream = fdopen(descriptor, "r+b");
    if (output->stream)
        return HY_OK;
    hy_disk_error(err, path, "open");
    close(descriptor);
    return HY_IO;
}

hy_status hy_output_verify(const hy_output *output, const hy_cpt_file *recorded, hy_error *err)
{
    hy_cpt_file found = {.name = output->path, .size = recorded->size};
    struct stat status;

    if (recorded->size < 0)
        return hy_fail(err, HY_INVALID, "the checkpoint does not say how long %s was",
                       output->path);
    if (fstat(fileno(output->stream), &status) != 0)
        return hy_fail_io(err, output->path, "read");
    if (status.st_size < recorded->size)
        return hy_fail(err, HY_INVALID,
                       "%s is shorter than the checkpoint says: it has %" PRId64
                       " bytes, and had %" PRId64,
                       output->path, (int64_t)status.st_size, recorded->size);
    if (recorded->checksum_size <= 0)
        return HY_OK;
    HY_TRY(hy_cpt_checksum_file(fileno(output->stream), &found, err));
    if (memcmp(found.checksum, recorded->checksum, sizeof found.checksum) != 0)
        return hy_fail(err, HY_INVALID,
                       "%s was changed or replaced after the checkpoint: its checksum differs",
                       output->path);
    return HY_OK;
}

int64_t hy_output_size(const hy_output *output)
{
    struct stat status;

    return fstat(fileno(output->stream), &status) == 0 ? status.st_size : 0;
}

hy_status hy_output_cut(hy_output *output, int64_t size, hy_error *err)
{
    /* EINVAL is for what has no size, such as /dev/null. */
    if (ftruncate(fileno(output->stream), size) != 0 && errno != EINVAL)
        return hy_fail_io(err, output->path, "truncate");
    if (fseeko(output->stream, size, SEEK_SET) != 0)
        return hy_fail_io(err, output->path, "seek");
    return HY_OK;
}

hy_status hy_output_write(hy_output *output, int64_t step, const hy_bytes *bytes, hy_error *err)
{
    output->frame_step = step;
    output->frame_offset = ftello(output->stream);
    if (fwrite(bytes->data, 1, bytes->size, output->stream) != bytes->size ||
        ferror(output->stream))
        return hy_fail_io(err, output->path, "write");
    return HY_OK;
}

hy_status hy_output_flush(hy_output *output, hy_error *err)
{
    if (!output->stream)
        return HY_OK;
    if (fflush(output->stream) != 0)
        return hy_fail_io(err, output->path, "write");
    if (ferror(output->stream))
        return hy_fail(err, HY_IO, "%s: cannot write: is the disk full?", output->path);
    return HY_OK;
}

hy_status hy_output_record(hy_output *output, int64_t step, hy_cpt_file *record, hy_error *err)
{
    struct stat status;

    HY_TRY(hy_output_flush(output, err));
    HY_TRY(hy_disk_sync(fileno(output->stream), output->path, err));
    if (fstat(fileno(output->stream), &status) != 0)
        return hy_fail_io(err, output->path, "read");
    if (output->frame_step > step) {
        record->size = record->checksum_size = -1;
        return HY_OK;
    }
    record->size = status.st_size;
    if (output->frame_step == step && output->frame_offset < record->size)
        record->size = output->frame_offset;
    return hy_cpt_checksum_file(fileno(output->stream), record, err);
}

hy_status hy_output_close(hy_output *output, hy_error *err)
{
    hy_status status = hy_output_flush(output, err);

    if (output->stream && fclose(output->stream) != 0 && status == HY_OK)
        status = hy_fail_io(err, output->path, "write");
    output->stream = NULL;
    return status;
}
