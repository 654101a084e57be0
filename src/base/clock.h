#ifndef HY_BASE_CLOCK_H
#define HY_BASE_CLOCK_H

#include <time.h>

static inline double hy_clock_seconds(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Wall time since an arbitrary moment. */
static inline double hy_seconds(void)
{
    return hy_clock_seconds(CLOCK_MONOTONIC);
}

typedef struct {
    char text[32];
} hy_date;

static inline hy_date hy_date_now(void)
{
    const time_t now = time(NULL);
    struct tm local;
    hy_date date = {""};

    if (localtime_r(&now, &local))
        strftime(date.text, sizeof date.text, "%a %b %e %H:%M:%S %Y", &local);
    return date;
}

#endif
