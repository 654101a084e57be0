#include "formats/bytes.h"

#include "base/alloc.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

hy_status hy_bytes_reserve(hy_bytes *bytes, size_t more, hy_error *err)
{
    if (bytes->data && more <= bytes->capacity - bytes->size)
        return HY_OK;
    const size_t capacity = HY_MAX(bytes->size + more, 2 * bytes->capacity) + 64;
    unsigned char *data = more < PTRDIFF_MAX / 2 ? realloc(bytes->data, capacity) : NULL;

    if (!data)
        return hy_fail(err, HY_NO_MEMORY, "out of host memory: %.0f MB needed",
                       1e-6 * ((double)bytes->size + (double)more));
    bytes->data = data;
    bytes->capacity = capacity;
    return HY_OK;
}

hy_status hy_bytes_read_more(hy_bytes *bytes, FILE *file, hy_error *err)
{
    HY_TRY(hy_bytes_reserve(bytes, HY_MAX(bytes->size, 1 << 16), err));
    bytes->size += fread(bytes->data + bytes->size, 1, bytes->capacity - bytes->size, file);
    return ferror(file) ? hy_fail(err, HY_IO, "cannot read: %s", strerror(errno)) : HY_OK;
}

hy_status hy_check_signature(const hy_signature *signature, const void *data, size_t size,
                             hy_error *err)
{
    if (size == 0)
        return hy_fail(err, HY_INVALID, "the file is empty");
    if (size > signature->offset && memcmp((const char *)data + signature->offset, signature->bytes,
                                           HY_MIN(signature->size, size - signature->offset)) != 0)
        return hy_fail(err, HY_INVALID, "not a GROMACS %s", signature->kind);
    return HY_OK;
}

hy_status hy_read_file(const char *path, const hy_signature *signature, hy_bytes *bytes,
                       hy_error *err)
{
    FILE *file = fopen(path, "rbe");

    if (!file)
        return hy_fail(err, HY_IO, "cannot open: %s", strerror(errno));
    hy_status status = HY_OK;

    while (status == HY_OK && !feof(file)) {
        status = hy_bytes_read_more(bytes, file, err);
        if (status == HY_OK)
            status = hy_check_signature(signature, bytes->data, bytes->size, err);
    }
    (void)fclose(file);
    return status;
}
