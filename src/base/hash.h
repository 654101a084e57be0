/* A quick 64-bit hash, to tell data apart. It is no defence against collisions made on purpose. */
#ifndef HY_BASE_HASH_H
#define HY_BASE_HASH_H

#include <stdint.h>
#include <string.h>

/* Adds a word to a hash, by the mixing function of SplitMix64 (Steele, Lea and Flood, 2014). */
static inline uint64_t hy_hash_word(uint64_t hash, uint64_t word)
{
    uint64_t z = (hash ^ word) + 0x9e3779b97f4a7c15;

    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static inline uint64_t hy_hash_bytes(uint64_t hash, const void *data, size_t size)
{
    hash = hy_hash_word(hash, size);
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;

        memcpy(&word, (const char *)data + at, size - at < sizeof word ? size - at : sizeof word);
        hash = hy_hash_word(hash, word);
    }
    return hash;
}

#endif
