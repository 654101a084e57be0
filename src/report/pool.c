#include "report/pool.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void *hy_pool_take(hy_pool *pool, size_t count, size_t size)
{
    void *memory = pool->failed ? NULL : hy_arena_allocate(&pool->arena, count, size, NULL);

    pool->failed = !memory;
    return memory;
}

const char *hy_print(hy_pool *pool, const char *format, ...)
{
    va_list args;
    char *text;

    va_start(args, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;

    va_end(args);
    if (!HY_TAKE(pool, &text, size))
        return "";
    va_start(args, format);
    (void)vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

const char *hy_print_number(hy_pool *pool, double value, double scale)
{
    const double finest = fmax(fabs(scale), 1e-6 * fabs(value));

    if (!isfinite(value))
        return "–";
    if (value == 0 || !isfinite(finest) || finest == 0)
        return hy_print(pool, "%g", value);
    if (fabs(value) < 1e9 && finest >= 1e-5)
        return hy_print(pool, "%.*f", (int)fmax(1 - floor(log10(finest)), 0), value);
    return hy_print(pool, "%.*e",
                    (int)fmax(floor(log10(fabs(value))) - floor(log10(finest)) + 1, 1), value);
}

const char *hy_print_estimate(hy_pool *pool, double value, double error)
{
    const char *text = hy_print_number(pool, value, error > 0 ? error : 1e-4 * value);

    return isfinite(value + error)
               ? hy_print(pool, "%s ± %s", text, hy_print_number(pool, error, error))
               : text;
}

const char *hy_print_time(hy_pool *pool, double ps)
{
    return fabs(ps) >= 2e6   ? hy_print(pool, "%.4g µs", ps / 1e6)
           : fabs(ps) >= 2e3 ? hy_print(pool, "%.4g ns", ps / 1e3)
                             : hy_print(pool, "%.4g ps", ps);
}

const char *hy_print_count(hy_pool *pool, double count, const char *noun)
{
    return hy_print(pool, "%.0f %s%s", count, noun, count == 1 ? "" : "s");
}
