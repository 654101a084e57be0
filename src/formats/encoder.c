#include "formats/encoder.h"

#include <stdarg.h>
#include <string.h>

hy_encoder hy_encoder_begin(hy_bytes *bytes, hy_error *err)
{
    return (hy_encoder){.bytes = bytes, .start = bytes->size, .err = err};
}

hy_status hy_encoder_end(hy_encoder *out)
{
    if (out->status != HY_OK)
        out->bytes->size = out->start;
    return out->status;
}

unsigned char *hy_put_space(hy_encoder *out, size_t size)
{
    if (out->status == HY_OK)
        out->status = hy_bytes_reserve(out->bytes, size, out->err);
    if (out->status != HY_OK)
        return NULL;
    out->bytes->size += size;
    return out->bytes->data + out->bytes->size - size;
}

void hy_put_int(hy_encoder *out, int64_t value)
{
    unsigned char *bytes = hy_put_space(out, 4);

    if (bytes)
        hy_store_big_endian(bytes, (uint32_t)value);
}

void hy_put_int64(hy_encoder *out, int64_t value)
{
    hy_put_int(out, (int64_t)((uint64_t)value >> 32));
    hy_put_int(out, value);
}

void hy_put_float(hy_encoder *out, double value)
{
    const float single = (float)value;

    hy_put_floats(out, &single, 1);
}

void hy_put_double(hy_encoder *out, double value)
{
    int64_t bits;

    memcpy(&bits, &value, sizeof bits);
    hy_put_int64(out, bits);
}

void hy_put_floats(hy_encoder *out, const void *values, size_t count)
{
    unsigned char *bytes = hy_put_space(out, 4 * count);

    for (size_t i = 0; bytes && i < count; i++) {
        uint32_t bits;

        memcpy(&bits, (const char *)values + 4 * i, sizeof bits);
        hy_store_big_endian(bytes + 4 * i, bits);
    }
}

void hy_put_opaque(hy_encoder *out, const void *data, size_t size)
{
    const size_t padding = -size % 4;

    hy_put_int(out, (int64_t)size);
    unsigned char *bytes = hy_put_space(out, size + padding);

    if (bytes) {
        memcpy(bytes, data, size);
        memset(bytes + size, 0, padding);
    }
}

void hy_put_printed(hy_encoder *out, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    const size_t length = (size_t)vsnprintf(NULL, 0, format, args);
    char *text = (char *)hy_put_space(out, length + 1);

    va_end(args);
    if (!text)
        return;
    va_start(args, format);
    (void)vsnprintf(text, length + 1, format, args);
    va_end(args);
    out->bytes->size--; /* The terminating zero */
}

void hy_put_string(hy_encoder *out, const char *text)
{
    hy_put_opaque(out, text, strlen(text));
}
