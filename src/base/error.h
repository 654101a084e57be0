/* Making and passing on errors. */
#ifndef HY_BASE_ERROR_H
#define HY_BASE_ERROR_H

#include <halyard/error.h>

#define HY_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

void hy_error_set(hy_error *err, hy_status status, const char *format, ...) HY_PRINTF(3);

/* Fills in err and evaluates to status. A macro, so that analysers see the value. */
#define hy_fail(err, status, ...) (hy_error_set(err, status, __VA_ARGS__), (status))

/* Puts "context: " before the message. */
void hy_error_prefix(hy_error *err, const char *format, ...) HY_PRINTF(2);

/* Returns from the calling function if the call fails. For functions with nothing to release. */
#define HY_TRY(call)                                                                               \
    do {                                                                                           \
        hy_status hy_tried = (call);                                                               \
        if (hy_tried != HY_OK)                                                                     \
            return hy_tried;                                                                       \
    } while (0)

#endif
