/* Which GEMM variant a device uses for each precision and shape of product. */
#ifndef HY_BLAS_TUNING_H
#define HY_BLAS_TUNING_H

#include "blas/tuning/variant.h"

/* level3/choose.c says which products each serves. A CPU uses only the first. */
typedef enum {
    HY_SHAPE_LARGE,
    HY_SHAPE_MEDIUM,
    HY_SHAPE_SMALL,
    HY_SHAPE_DEEP,
    HY_SHAPE_TALL,
    HY_SHAPE_WIDE,
    HY_SHAPE_TINY
} hy_gemm_shape;

enum { HY_SHAPES = HY_SHAPE_TINY + 1, HY_PRECISIONS = 5 };

/* How far the search for one variant has come. */
typedef struct {
    double gflops; /* 0 if the variant is a default, which was never measured here. */
    int tried;     /* Of its neighbours. */
    bool finished;
} hy_search_state;

/* When single-precision products are made from bfloat16 pieces; see level3/bf16x3/pieces.h. */
typedef enum {
    HY_PIECES_NEVER,
    HY_PIECES_WHERE_FASTER,
    HY_PIECES_ALWAYS /* For tests. */
} hy_pieces_use;

typedef struct {
    hy_gemm_variant gemm[HY_PRECISIONS][HY_SHAPES];
    hy_search_state search[HY_PRECISIONS][HY_SHAPES];
    int64_t packing_limit; /* Most bytes of one packed factor, or of sums kept in a wider type. */
    hy_pieces_use pieces;
} hy_tuning;

int hy_precision_index(hy_precision precision);
hy_precision hy_precision_at(int index);
const char *hy_precision_name(int index);
const char *hy_shape_name(hy_gemm_shape shape);

/* The shipped results for the device, or else for its kind. */
void hy_tuning_defaults(const hy_device_info *info, hy_tuning *tuning);

/* The defaults, overlaid with the device's file if there is one. Read on first use; a damaged file
 * fails the call, and gives NULL. */
const hy_tuning *hy_tuning_of(hy_call *call);

/* Makes the device use one variant for every product of a precision. Not while calls are made. */
hy_status hy_tuning_impose(hy_blas_device *device, hy_precision precision,
                           const hy_gemm_variant *variant, hy_error *err);

#endif
