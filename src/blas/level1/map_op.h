/* The element-wise operations; shared by map.c and its kernel. */
#ifndef HY_BLAS_MAP_OP_H
#define HY_BLAS_MAP_OP_H

#define HY_MAP_SWAP 0       /* x, y = y, x */
#define HY_MAP_COPY 1       /* y = x */
#define HY_MAP_SCAL 2       /* x = beta x */
#define HY_MAP_AXPY 3       /* y = alpha x + y */
#define HY_MAP_HAD 4        /* z = alpha x y + beta z */
#define HY_MAP_ROT 5        /* x, y = alpha x + beta y, alpha y - beta x */
#define HY_MAP_ROTM 6       /* x, y = H (x, y), with H and its flag in z */
#define HY_MAP_AXPY_BATCH 7 /* AXPY for each hy_axpy_entry in z */

typedef struct {
    int64_t x_offset, y_offset;
    int64_t alpha[2]; /* The bytes of an hy_number. */
} hy_axpy_entry;

#endif
