/* Energy files (.edr): a list of terms, then frames. Besides its own values, a frame has sums over
 * every sample since the frame before, from which `gmx energy` takes its averages. */
#ifndef HY_FORMATS_EDR_H
#define HY_FORMATS_EDR_H

#include "formats/bytes.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct hy_edr_term {
    const char *name; /* "Potential" */
    const char *unit; /* "kJ/mol" */
} hy_edr_term;

/* Free-energy samples that wait for the next frame, with separate-dhdl-file = no. */
typedef struct hy_waiting_samples {
    int lists, count, room;
    double start_time, start_lambda;
    float *values; /* [lists][room] */
} hy_waiting_samples;

/* The running sums of a run. A checkpoint holds them, so that averages go on across a restart. */
typedef struct hy_energy_sums {
    int term_count;
    int64_t next_step;                  /* The first that is not yet counted. */
    int64_t steps, samples;             /* Since the last frame. */
    int64_t total_steps, total_samples; /* In the whole run. */
    double *sum;                        /* [term_count], since the last frame. */
    double *squared_deviation;          /* From the mean of those samples, summed. */
    double *total_sum;                  /* In the whole run. */
    hy_waiting_samples waiting; /* The caller's to fill and empty. Released with the sums. */
} hy_energy_sums;

/* Starts from nothing at first_step. */
hy_status hy_energy_sums_init(hy_energy_sums *sums, int term_count, int64_t first_step,
                              hy_error *err);
/* Accepts {0}. Not for the sums inside a hy_cpt that was read. */
void hy_energy_sums_release(hy_energy_sums *sums);

/* Goes on from a checkpoint's sums. If those are of other terms, it goes on from nothing at their
 * step, and returns false. */
bool hy_energy_sums_restore(hy_energy_sums *sums, const hy_energy_sums *saved);

/* Adds one sample. Call it every nstcalcenergy steps, before encoding that step's frame. */
void hy_energy_sums_add(hy_energy_sums *sums, int64_t step, const double *values);

/* The encoders append to `out`, and on failure leave it as it was. */
hy_status hy_edr_encode_header(const hy_edr_term *terms, int term_count, hy_bytes *out,
                               hy_error *err);

/* Encodes one value for each term, and the sums, which then start again for the next frame. */
hy_status hy_edr_encode_frame(hy_energy_sums *sums, int64_t step, double time, double dt,
                              const double *values, hy_bytes *out, hy_error *err);

/* The same, with data blocks after the values. Types and ids are numbered as in the file. */
enum {
    HY_EDR_ORIENTATIONS,
    HY_EDR_PRESENT_ORIENTATIONS,
    HY_EDR_ORDER_TENSORS,
    HY_EDR_DISTANCES,
    HY_EDR_LAMBDA_HEADER,
    HY_EDR_LAMBDA_HISTOGRAM,
    HY_EDR_LAMBDA_SAMPLES,
    HY_EDR_AWH
};

typedef struct {
    enum { HY_EDR_INTS, HY_EDR_FLOATS, HY_EDR_DOUBLES, HY_EDR_INT64S } type;
    int length;
    const void *values;
} hy_edr_values;

typedef struct hy_edr_block {
    int id;
    int array_count;
    hy_edr_values array[3];
    const hy_edr_values *long_list; /* In their place, if there are more; else NULL. */
} hy_edr_block;

hy_status hy_edr_encode_frame_and_blocks(hy_energy_sums *sums, int64_t step, double time, double dt,
                                         const double *values, const hy_edr_block *blocks,
                                         int block_count, hy_bytes *out, hy_error *err);

/* Reading: files of GROMACS 4.5 and later, in either precision. */
typedef struct hy_edr hy_edr;

/* One array of a data block, as it lies in the file. */
typedef struct hy_edr_array {
    int block; /* The block's id. */
    int place; /* Within the block. */
    int type;
    int length; /* 0 if it holds no ints, floats or doubles. */
    const unsigned char *data;
} hy_edr_array;

double hy_edr_array_value(const hy_edr_array *array, int index);

typedef struct hy_edr_frame {
    int64_t step;
    double time;    /* ps */
    int64_t steps;  /* Since the frame before. */
    int samples;    /* In the sums. 1 for a frame without sums, whose values stand in for them. */
    double *values; /* One for each term, as are the sums. They need not be finite. */
    double *sum, *squared_deviation;
    int array_count; /* Of all data blocks, one after another. */
    hy_edr_array *arrays;
} hy_edr_frame;

/* Every error names the file. */
hy_status hy_edr_open(const char *path, hy_edr **out, hy_error *err);
const hy_edr_term *hy_edr_terms(const hy_edr *edr, int *count);

/* *frame is NULL after the last whole frame, and otherwise lasts until the next call. Frames
 * that hold only data blocks are passed over. */
hy_status hy_edr_next(hy_edr *edr, const hy_edr_frame **frame, hy_error *err);

/* After the last whole frame: whether part of another follows it, as while a run writes. */
bool hy_edr_is_cut_off(const hy_edr *edr);

/* Accepts NULL. */
void hy_edr_close(hy_edr *edr);

#endif
