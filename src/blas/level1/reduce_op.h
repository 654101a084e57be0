/* The reductions; shared by reduce.c and its kernel. */
#ifndef HY_BLAS_REDUCE_OP_H
#define HY_BLAS_REDUCE_OP_H

#define HY_REDUCE_DOT 0
#define HY_REDUCE_SUM 1
#define HY_REDUCE_NRM2 2
#define HY_REDUCE_FIND 3

/* Options, as bits. */
#define HY_REDUCE_CONJUGATE 1 /* DOT: conjugate x. */
#define HY_REDUCE_ABSOLUTE 2  /* SUM, FIND: take |re| + |im|. */
#define HY_REDUCE_LEAST 4     /* FIND: the least, not the greatest. */
#define HY_REDUCE_INDEX32 8   /* FIND: write a uint32_t, not an int64_t. */

/* No partial result is larger. */
#define HY_REDUCE_STATE_BYTES 24

#endif
