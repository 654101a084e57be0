/* Vector registers of WIDTH reals, for kernels on a CPU behind OpenCL. */
#ifndef HY_BLAS_LANES_H
#define HY_BLAS_LANES_H

#include "blas/element.h"

#define PARTS (HY_IS_COMPLEX ? 2 : 1)

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#if HY_IS_DOUBLE
typedef JOIN(double, WIDTH) lanes;
#elif HY_IS_INT8
typedef JOIN(uint, WIDTH) lanes;
#else
typedef JOIN(float, WIDTH) lanes;
#endif

/* Starts to bring a line into the second-level cache. */
#ifdef __clang__
#define FETCH(pointer) __builtin_prefetch((const void *)(size_t)(pointer), 0, 2)
#else
#define FETCH(pointer)
#endif

/* Goes before a kernel. Unless told, clang cuts 512-bit vectors in two, and then runs out of
 * registers. */
#ifdef __clang__
#define WHOLE_REGISTERS __attribute__((min_vector_width(8 * sizeof(lanes))))
#else
#define WHOLE_REGISTERS
#endif

#endif
