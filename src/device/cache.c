/* An entry is the data, then a SHA-256 of the key and the data in hexadecimal. It is written under
 * a temporary name and renamed, so a reader sees all of it or none. */
#include "device/cache.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <unistd.h>

#include <sha2.h>

#define FORMAT "halyard cache 1"

enum { CHECKSUM_BYTES = 2 * SHA256_DIGEST_LENGTH, MAX_ENTRY_BYTES = 1 << 28 };

hy_cache_key hy_cache_key_of(const char *const parts[])
{
    hy_cache_key key;
    SHA2_CTX hash;

    SHA256Init(&hash);
    SHA256Update(&hash, (const uint8_t *)FORMAT, sizeof FORMAT);
    for (; *parts; parts++)
        SHA256Update(&hash, (const uint8_t *)*parts, strlen(*parts) + 1);
    SHA256End(&hash, key.hex);
    return key;
}

static hy_cache_key checksum(const hy_cache_key *key, hy_blob blob)
{
    hy_cache_key sum;
    SHA2_CTX hash;

    SHA256Init(&hash);
    SHA256Update(&hash, (const uint8_t *)key->hex, sizeof key->hex);
    SHA256Update(&hash, blob.data, blob.bytes);
    SHA256End(&hash, sum.hex);
    return sum;
}

static bool entry_path(const hy_cache_key *key, const char *suffix, char path[PATH_MAX])
{
    static const char *const places[][2] = {
        {"HALYARD_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/halyard"}, {"HOME", "/.cache/halyard"}};

    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *root = getenv(places[i][0]);

        if (root && *root)
            return snprintf(path, PATH_MAX, "%s%s/%s%s", root, places[i][1], key->hex, suffix) <
                   PATH_MAX;
    }
    return false;
}

bool hy_cache_read(const hy_cache_key *key, hy_blob *blob)
{
    char path[PATH_MAX];
    struct stat status;
    FILE *file = entry_path(key, "", path) ? fopen(path, "rbe") : NULL;
    bool intact = false;

    *blob = (hy_blob){0};
    if (!file)
        return false;
    if (fstat(fileno(file), &status) == 0 && status.st_size > CHECKSUM_BYTES &&
        status.st_size < MAX_ENTRY_BYTES) {
        char *data = malloc((size_t)status.st_size);

        *blob = (hy_blob){data, (size_t)status.st_size - CHECKSUM_BYTES};
        intact = data && fread(data, (size_t)status.st_size, 1, file) == 1 &&
                 memcmp(checksum(key, *blob).hex, data + blob->bytes, CHECKSUM_BYTES) == 0;
    }
    fclose(file);
    if (!intact) {
        free(blob->data);
        *blob = (hy_blob){0};
    }
    return intact;
}

static void make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

void hy_cache_write(const hy_cache_key *key, hy_blob blob)
{
    char path[PATH_MAX], temporary[PATH_MAX];

    if (!entry_path(key, "", path) || !entry_path(key, ".XXXXXX", temporary))
        return;
    make_parents(path);

    const int file = mkstemp(temporary);
    if (file < 0)
        return;
    const hy_cache_key sum = checksum(key, blob);
    const bool written = write(file, blob.data, blob.bytes) == (ssize_t)blob.bytes &&
                         write(file, sum.hex, CHECKSUM_BYTES) == CHECKSUM_BYTES;

    if (close(file) != 0 || !written || rename(temporary, path) != 0)
        unlink(temporary);
}
