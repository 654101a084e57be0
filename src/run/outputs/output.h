/* A file that grows during a run. */
#ifndef HY_RUN_OUTPUT_H
#define HY_RUN_OUTPUT_H

#include "formats/cpt.h"
#include "run/disk/path.h"

#include <stdio.h>

typedef struct {
    FILE *stream;       /* NULL while it is closed. */
    const char *path;   /* The caller's. */
    int64_t frame_step; /* Of the latest frame, or INT64_MIN. */
    int64_t frame_offset;
} hy_output;

/* Opens the file without changing it, and makes it if that is allowed. */
hy_status hy_output_open(hy_output *output, const char *path, bool create, hy_error *err);
/* Whether the file begins with what it held at a checkpoint. */
hy_status hy_output_verify(const hy_output *output, const hy_cpt_file *recorded, hy_error *err);
/* On the disk; 0 for a device or the like. */
int64_t hy_output_size(const hy_output *output);
/* Drops what lies past `size`, and goes on writing there. */
hy_status hy_output_cut(hy_output *output, int64_t size, hy_error *err);

/* These two, and the next, also report a failure of any earlier write to the stream. */
hy_status hy_output_write(hy_output *output, int64_t step, const hy_bytes *bytes, hy_error *err);
hy_status hy_output_flush(hy_output *output, hy_error *err);

/* Puts the file on the disk, and describes the part of it from before `step`, given record->name.
 * The size is -1 if frames of later steps hide it. */
hy_status hy_output_record(hy_output *output, int64_t step, hy_cpt_file *record, hy_error *err);

/* Accepts one that is closed. */
hy_status hy_output_close(hy_output *output, hy_error *err);

#endif
