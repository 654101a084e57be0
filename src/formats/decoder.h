/* Reads the big-endian values that GROMACS's binary files are made of.
 *
 * The first failure sticks: after it every value is 0, every string is empty and every allocation
 * fails. A reader therefore goes straight through a record, and looks at the status at the end. */
#ifndef HY_FORMATS_DECODER_H
#define HY_FORMATS_DECODER_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct hy_decoder {
    const unsigned char *data;
    size_t size, at;
    size_t offset;         /* Of the data in its file, for messages. */
    bool more_may_follow;  /* The data is not known to reach the end of the file. */
    bool double_precision; /* Whether a real takes eight bytes. */
    bool packed;           /* Not XDR: small values and strings are not padded to four bytes. */
    bool finite_only;      /* Refuse a real that is not finite in single precision. */
    const char *part;      /* For messages: "the topology". */
    hy_arena **arena;      /* Owns strings and arrays. */
    hy_status status;
    bool ran_out; /* The failure is that the data ended. */
    hy_error *err;
} hy_decoder;

static inline bool hy_decoding(const hy_decoder *in)
{
    return in->status == HY_OK;
}

static inline size_t hy_real_size(const hy_decoder *in)
{
    return in->double_precision ? 8 : 4;
}

/* Of a bool or a char. */
static inline size_t hy_byte_size(const hy_decoder *in)
{
    return in->packed ? 1 : 4;
}

/* Fails with this message, unless it has already failed. */
void hy_refuse(hy_decoder *in, hy_status status, const char *format, ...) HY_PRINTF(3);

/* Fails, saying that the file is damaged and where. */
void hy_damaged(hy_decoder *in, const char *format, ...) HY_PRINTF(2);

/* Whether count items of that size remain; it fails if not. */
bool hy_have(hy_decoder *in, size_t count, size_t size);

/* Passes over count items, and returns the first, or NULL. */
const unsigned char *hy_skip(hy_decoder *in, size_t count, size_t size);

int hy_get_int(hy_decoder *in);
int64_t hy_get_int64(hy_decoder *in);
int hy_get_ushort(hy_decoder *in);
int hy_get_byte(hy_decoder *in);
bool hy_get_bool(hy_decoder *in);
double hy_get_float(hy_decoder *in);
double hy_get_double(hy_decoder *in);
double hy_get_real(hy_decoder *in);
void hy_get_reals(hy_decoder *in, double *values, size_t count);
void hy_get_matrix(hy_decoder *in, double matrix[3][3]);
void hy_get_vectors(hy_decoder *in, float (*vectors)[3], size_t count);

/* A count of items that each take at least that many of the bytes that remain. */
int hy_get_count(hy_decoder *in, size_t item_size);

/* A number from 0 to limit - 1. */
int hy_get_index(hy_decoder *in, int limit, const char *what);

/* A string with one length before it. It lives in the arena. */
const char *hy_get_string(hy_decoder *in);

/* As .tpr and .trr files hold a string: in XDR, with two lengths. */
const char *hy_get_long_string(hy_decoder *in);

/* Zeroed memory from the arena, or NULL. */
void *hy_decoder_allocate(hy_decoder *in, size_t count, size_t size);

/* Whether *pointer now points to count new elements. */
#define HY_MAKE(in, pointer, count)                                                                \
    ((*(pointer) = hy_decoder_allocate(in, count, sizeof **(pointer))) != NULL)

/* New arrays in the arena, or NULL. */
double *hy_get_new_reals(hy_decoder *in, size_t count);
int *hy_get_new_indices(hy_decoder *in, size_t count, int limit, const char *what);
void hy_get_new_vectors(hy_decoder *in, float (**vectors)[3], size_t count);

#endif
