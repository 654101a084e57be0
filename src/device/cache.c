/* An entry is the data, then a SHA-256 of the key and the data in hexadecimal. It is written under
 * a temporary name and renamed, so a reader sees all of it or none. Its modification time is that
 * of its last use, to the hour. */
#include "device/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <time.h>
#include <unistd.h>

#include <sha2.h>

#define FORMAT "halyard cache 1"
#define TEMPORARY ".XXXXXX"

enum { CHECKSUM_BYTES = 2 * SHA256_DIGEST_LENGTH, MAX_ENTRY_BYTES = 1 << 28, HOUR = 3600 };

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
    if (intact && status.st_mtime < time(NULL) - HOUR)
        futimens(fileno(file), NULL);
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

typedef struct {
    char name[sizeof(hy_cache_key) + sizeof TEMPORARY];
    struct timespec used;
    off_t bytes;
} entry;

/* The folder may be the user's own, so only names such as ours count. A temporary file may be one
 * that a killed process left. */
static int is_entry(const struct dirent *file)
{
    const char *suffix = file->d_name + strspn(file->d_name, "0123456789abcdef");

    return suffix == file->d_name + CHECKSUM_BYTES &&
           (!*suffix || (*suffix == '.' && strlen(suffix) == strlen(TEMPORARY)));
}

static int newest_first(const void *a, const void *b)
{
    const struct timespec x = ((const entry *)a)->used, y = ((const entry *)b)->used;

    if (x.tv_sec != y.tv_sec)
        return x.tv_sec < y.tv_sec ? 1 : -1;
    return (x.tv_nsec < y.tv_nsec) - (x.tv_nsec > y.tv_nsec);
}

/* Returns an array to free(), newest first. */
static entry *list_entries(int folder, int *count)
{
    struct dirent **files = NULL;
    const int found = scandirat(folder, ".", &files, is_entry, NULL);
    entry *entries = found > 0 ? calloc((size_t)found, sizeof *entries) : NULL;

    *count = 0;
    for (int i = 0; i < found; i++) {
        struct stat status;

        if (entries && fstatat(folder, files[i]->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
            entry *e = &entries[(*count)++];

            *e = (entry){.used = status.st_mtim, .bytes = status.st_size};
            memcpy(e->name, files[i]->d_name, strlen(files[i]->d_name));
        }
        free(files[i]);
    }
    free(files);
    if (entries)
        qsort(entries, (size_t)*count, sizeof *entries, newest_first);
    return entries;
}

static void prune(const char *path)
{
    const char *setting = getenv("HALYARD_CACHE_MEGABYTES");
    const double limit = 1e6 * (setting && *setting ? strtod(setting, NULL) : HY_CACHE_MEGABYTES);
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    double bytes = 0;
    int count = 0;

    if (folder < 0)
        return;
    entry *entries = list_entries(folder, &count);
    for (int i = 0; i < count; i++) {
        bytes += (double)entries[i].bytes;
        if (bytes > limit || i >= HY_CACHE_ENTRIES)
            unlinkat(folder, entries[i].name, 0);
    }
    free(entries);
    close(folder);
}

void hy_cache_write(const hy_cache_key *key, hy_blob blob)
{
    char path[PATH_MAX], temporary[PATH_MAX];

    if (!entry_path(key, "", path) || !entry_path(key, TEMPORARY, temporary))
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
    *strrchr(path, '/') = '\0';
    prune(path);
}
