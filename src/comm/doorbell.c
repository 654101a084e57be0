#include "comm/doorbell.h"

#include "base/clock.h"

#include <sched.h>
#include <stdbool.h>

/* Seconds before a rank sleeps, which outlast most waits within a step. Waking takes a tenth. */
static const double patience = 1e-3;

void hy_doorbell_init(hy_doorbell *bell)
{
    sem_init(&bell->rings, true, 0);
}

void hy_doorbell_ring(hy_doorbell *bell)
{
    sem_post(&bell->rings);
}

void hy_doorbell_await(hy_doorbell *bell, int rings)
{
    const double start = hy_seconds();

    while (rings > 0) {
        const bool sleeps = hy_seconds() - start > patience;

        /* A signal ends a sleep without a ring. */
        if ((sleeps ? sem_wait(&bell->rings) : sem_trywait(&bell->rings)) == 0)
            rings--;
        else
            sched_yield();
    }
}
