#include "device/trust.h"

#include "base/hash.h"
#include "device/backend.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t hash_of(const hy_program *program)
{
    const uint64_t defines = hy_hash_bytes(0, program->defines, strlen(program->defines));

    return hy_hash_bytes(defines, program->source->text, strlen(program->source->text));
}

hy_cache_key hy_kernel_set_of(hy_device *dev)
{
    uint64_t sum = 0; /* Threads that share the device ask for programs in any order. */
    char programs[32], *prelude = NULL;

    pthread_mutex_lock(&dev->lock);
    for (const hy_program *program = dev->programs; program; program = program->next)
        sum += hash_of(program);
    pthread_mutex_unlock(&dev->lock);
    snprintf(programs, sizeof programs, "%" PRIx64, sum);
    hy_source_assemble(&dev->info, &(hy_source){.name = "", .text = ""}, "", &prelude, NULL);

    const hy_cache_key set =
        hy_cache_key_of((const char *[]){"trusted", HY_VERSION, dev->info.name, dev->info.driver,
                                         dev->compiler, programs, prelude, NULL});
    free(prelude);
    return set;
}

bool hy_kernel_set_is_trusted(const hy_cache_key *set)
{
    hy_blob record;
    const bool found = hy_cache_read(set, &record);

    free(record.data);
    return found;
}

void hy_kernel_set_trust(const hy_cache_key *set)
{
    char record[] = "trusted";

    hy_cache_write(set, (hy_blob){record, sizeof record});
}
