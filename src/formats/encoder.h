/* Appends XDR values, or text, to a run of bytes. As in the decoder, the first failure sticks. */
#ifndef HY_FORMATS_ENCODER_H
#define HY_FORMATS_ENCODER_H

#include "formats/bytes.h"

#include <stdint.h>

typedef struct hy_encoder {
    hy_bytes *bytes;
    size_t start;
    hy_status status;
    hy_error *err;
} hy_encoder;

hy_encoder hy_encoder_begin(hy_bytes *bytes, hy_error *err);

/* Returns the status; after a failure, takes back all that was put. */
hy_status hy_encoder_end(hy_encoder *out);

/* Appends that many bytes for the caller to fill in, or returns NULL. */
unsigned char *hy_put_space(hy_encoder *out, size_t size);

static inline void hy_store_big_endian(unsigned char *bytes, uint32_t value)
{
    bytes[0] = (unsigned char)(value >> 24);
    bytes[1] = (unsigned char)(value >> 16);
    bytes[2] = (unsigned char)(value >> 8);
    bytes[3] = (unsigned char)value;
}

/* The low 32 bits. */
void hy_put_int(hy_encoder *out, int64_t value);
void hy_put_int64(hy_encoder *out, int64_t value);
void hy_put_float(hy_encoder *out, double value);
void hy_put_double(hy_encoder *out, double value);

/* From an array of floats of any shape. */
void hy_put_floats(hy_encoder *out, const void *values, size_t count);

/* Padded to four bytes, with its length before it. */
void hy_put_opaque(hy_encoder *out, const void *data, size_t size);
void hy_put_string(hy_encoder *out, const char *text);

/* For text files: what printf would print. */
void hy_put_printed(hy_encoder *out, const char *format, ...) HY_PRINTF(2);

#endif
