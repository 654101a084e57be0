#include "formats/decoder.h"

#include "base/alloc.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void hy_refuse(hy_decoder *in, hy_status status, const char *format, ...)
{
    char message[sizeof in->err->message];
    va_list args;

    if (!hy_decoding(in))
        return;
    va_start(args, format);
    (void)vsnprintf(message, sizeof message, format, args);
    va_end(args);
    in->status = hy_fail(in->err, status, "%s", message);
}

void hy_damaged(hy_decoder *in, const char *format, ...)
{
    char cause[sizeof in->err->message];
    va_list args;

    if (!hy_decoding(in))
        return;
    va_start(args, format);
    (void)vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    hy_refuse(in, HY_INVALID, "the file is damaged: %s (in %s, before byte %zu)", cause, in->part,
              in->offset + in->at);
}

bool hy_have(hy_decoder *in, size_t count, size_t size)
{
    size_t total;

    if (hy_decoding(in) &&
        (__builtin_mul_overflow(count, size, &total) || total > in->size - in->at)) {
        in->ran_out = true;
        hy_refuse(in, HY_INVALID, "the file is cut off or damaged: it ends in %s", in->part);
    }
    return hy_decoding(in);
}

const unsigned char *hy_skip(hy_decoder *in, size_t count, size_t size)
{
    if (!hy_have(in, count, size))
        return NULL;
    in->at += count * size;
    return in->data + in->at - count * size;
}

static uint64_t get_unsigned(hy_decoder *in, size_t size)
{
    const unsigned char *bytes = hy_skip(in, 1, size);
    uint64_t value = 0;

    for (size_t i = 0; bytes && i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

int hy_get_int(hy_decoder *in)
{
    return (int32_t)get_unsigned(in, 4);
}

int64_t hy_get_int64(hy_decoder *in)
{
    return (int64_t)get_unsigned(in, 8);
}

int hy_get_ushort(hy_decoder *in)
{
    return (uint16_t)get_unsigned(in, in->packed ? 2 : 4);
}

int hy_get_byte(hy_decoder *in)
{
    return (uint8_t)get_unsigned(in, hy_byte_size(in));
}

bool hy_get_bool(hy_decoder *in)
{
    return get_unsigned(in, hy_byte_size(in)) != 0;
}

static double checked(hy_decoder *in, double value)
{
    if (!in->finite_only || fabs(value) <= FLT_MAX)
        return value;
    hy_refuse(in, HY_INVALID, "a number in %s is %g, not a finite single-precision value", in->part,
              value);
    return 0;
}

double hy_get_float(hy_decoder *in)
{
    const union {
        uint32_t bits;
        float value;
    } number = {(uint32_t)get_unsigned(in, 4)};

    return checked(in, number.value);
}

double hy_get_double(hy_decoder *in)
{
    const union {
        uint64_t bits;
        double value;
    } number = {get_unsigned(in, 8)};

    return checked(in, number.value);
}

double hy_get_real(hy_decoder *in)
{
    return in->double_precision ? hy_get_double(in) : hy_get_float(in);
}

void hy_get_reals(hy_decoder *in, double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = hy_get_real(in);
}

void hy_get_matrix(hy_decoder *in, double matrix[3][3])
{
    for (int row = 0; row < 3; row++)
        hy_get_reals(in, matrix[row], 3);
}

void hy_get_vectors(hy_decoder *in, float (*vectors)[3], size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (int d = 0; d < 3; d++)
            vectors[i][d] = (float)hy_get_real(in);
}

int hy_get_count(hy_decoder *in, size_t item_size)
{
    const int count = hy_get_int(in);

    if (count < 0)
        hy_damaged(in, "a count is %d", count);
    return hy_have(in, (size_t)count, item_size) ? count : 0;
}

int hy_get_index(hy_decoder *in, int limit, const char *what)
{
    const int index = hy_get_int(in);

    if (index >= 0 && index < limit)
        return index;
    hy_damaged(in, "%s is %d, but must be from 0 to %d", what, index, limit - 1);
    return 0;
}

const char *hy_get_string(hy_decoder *in)
{
    const size_t length = get_unsigned(in, in->packed ? 8 : 4);
    const unsigned char *bytes = hy_skip(in, length, 1);
    char *text;

    if (!in->packed)
        hy_skip(in, -length % 4, 1);
    if (!bytes || !HY_MAKE(in, &text, length + 1))
        return "";
    return memcpy(text, bytes, length);
}

const char *hy_get_long_string(hy_decoder *in)
{
    if (!in->packed)
        hy_skip(in, 1, 4);
    return hy_get_string(in);
}

void *hy_decoder_allocate(hy_decoder *in, size_t count, size_t size)
{
    if (!hy_decoding(in))
        return NULL;
    void *memory = hy_arena_allocate(in->arena, count, size, in->err);

    if (!memory)
        in->status = HY_NO_MEMORY;
    return memory;
}

double *hy_get_new_reals(hy_decoder *in, size_t count)
{
    double *values = NULL;

    if (hy_have(in, count, hy_real_size(in)) && HY_MAKE(in, &values, count))
        hy_get_reals(in, values, count);
    return values;
}

int *hy_get_new_indices(hy_decoder *in, size_t count, int limit, const char *what)
{
    int *indices = NULL;

    if (hy_have(in, count, 4) && HY_MAKE(in, &indices, count))
        for (size_t i = 0; i < count; i++)
            indices[i] = hy_get_index(in, limit, what);
    return indices;
}

void hy_get_new_vectors(hy_decoder *in, float (**vectors)[3], size_t count)
{
    if (hy_have(in, count, 3 * hy_real_size(in)) && HY_MAKE(in, vectors, count))
        hy_get_vectors(in, *vectors, count);
}
