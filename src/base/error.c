#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void hy_error_set(hy_error *err, hy_status status, const char *format, ...)
{
    va_list args;

    if (!err)
        return;
    err->status = status;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
}

void hy_error_prefix(hy_error *err, const char *format, ...)
{
    va_list args;

    if (!err)
        return;
    const hy_error cause = *err;
    char context[sizeof err->message];

    va_start(args, format);
    vsnprintf(context, sizeof context, format, args);
    va_end(args);
    hy_error_set(err, cause.status, "%s: %s", context, cause.message);
}
