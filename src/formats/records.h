/* Reads a file of records whose sizes show only as they are decoded, holding little more than one
 * record in memory. A record that runs past the bytes at hand is decoded again with more of them.
 */
#ifndef HY_FORMATS_RECORDS_H
#define HY_FORMATS_RECORDS_H

#include "formats/bytes.h"
#include "formats/decoder.h"

typedef struct hy_records {
    FILE *file;
    char *path;
    hy_bytes buffer;
    size_t used;     /* Of the buffer, by records already read. */
    size_t offset;   /* Of the buffer in the file. */
    hy_arena *arena; /* What the latest record allocated. */
    bool cut_off;    /* The file ended inside a record. */
} hy_records;

typedef void hy_record_reader(hy_decoder *in, void *context);

/* `records` must be {0}, and must be closed even if this fails. Every error names the file. */
hy_status hy_records_open(hy_records *records, const char *path, const hy_signature *signature,
                          hy_error *err);

/* *found is false at the end of the file. */
hy_status hy_records_next(hy_records *records, hy_record_reader *read, void *context, bool *found,
                          hy_error *err);
void hy_records_close(hy_records *records);

#endif
