/* Hands a struct to a kernel's compiler. As constants in the instructions, its numbers take no
 * registers. The kernel reads them through a union with an array of int32_t. */
#ifndef HY_MD_DEFINE_WORDS_H
#define HY_MD_DEFINE_WORDS_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* Appends " NAME=word,word,..." to `defines`, which needs up to 12 characters for each word. */
static inline void hy_define_words(char *defines, size_t size, const char *name, const void *data,
                                   size_t bytes)
{
    size_t used = strlen(defines);

    used += (size_t)snprintf(defines + used, size - used, " %s", name);
    for (size_t at = 0; at < bytes && used < size; at += sizeof(int32_t)) {
        int32_t word;

        memcpy(&word, (const char *)data + at, sizeof word);
        used += (size_t)snprintf(defines + used, size - used, "%c%d", at == 0 ? '=' : ',', word);
    }
}

#endif
