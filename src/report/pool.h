/* Memory and text that last as long as a report. As in the decoder, the first failure sticks, so an
 * analysis goes straight through, and its caller looks at `failed` once. */
#ifndef HY_REPORT_POOL_H
#define HY_REPORT_POOL_H

#include "base/arena.h"

#include <stdbool.h>

/* Start from {0}, and release with hy_arena_free. One thread uses it at a time. */
typedef struct hy_pool {
    hy_arena *arena;
    bool failed;
} hy_pool;

/* Zeroed memory, or NULL. */
void *hy_pool_take(hy_pool *pool, size_t count, size_t size);

/* Whether *pointer now points to count new elements. */
#define HY_TAKE(pool, pointer, count)                                                              \
    ((*(pointer) = hy_pool_take(pool, (size_t)(count), sizeof **(pointer))) != NULL)

/* These never return NULL. */
const char *hy_print(hy_pool *pool, const char *format, ...) HY_PRINTF(2);
/* Down to the second digit of `scale`; a dash if the value is not finite. */
const char *hy_print_number(hy_pool *pool, double value, double scale);
/* "1.23 ± 0.04", or the value alone if the error is NaN. */
const char *hy_print_estimate(hy_pool *pool, double value, double error);
/* "200 ps", "3.5 ns" */
const char *hy_print_time(hy_pool *pool, double ps);
/* "1 run", "2 runs" */
const char *hy_print_count(hy_pool *pool, double count, const char *noun);

#endif
