/* The disk cache: its files, its use by several processes, and kernels that come out of it. */
#include "device/cache.h"

#include "affine.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

static char folder[] = "cache-XXXXXX";

static glob_t list_entries(void)
{
    char pattern[64];
    glob_t found = {0};

    snprintf(pattern, sizeof pattern, "%s/*", folder);
    glob(pattern, 0, NULL, &found);
    return found;
}

static int empty_the_cache(void **state)
{
    glob_t entries = list_entries();

    (void)state;
    for (size_t i = 0; i < entries.gl_pathc; i++)
        unlink(entries.gl_pathv[i]);
    globfree(&entries);
    return 0;
}

static void flip_byte(const char *path, long offset)
{
    FILE *file = fopen(path, "r+b");

    assert_non_null(file);
    fseek(file, offset, SEEK_SET);
    const int byte = fgetc(file);
    fseek(file, offset, SEEK_SET);
    fputc(byte ^ 1, file);
    fclose(file);
}

static bool holds(const hy_cache_key *key, const char *text)
{
    hy_blob blob;
    const bool same = hy_cache_read(key, &blob) && blob.bytes == strlen(text) &&
                      memcmp(blob.data, text, blob.bytes) == 0;

    free(blob.data);
    return same;
}

static void test_any_damage_is_a_miss(void **state)
{
    const hy_cache_key key = hy_cache_key_of((const char *[]){"ab", "c", NULL});
    const hy_cache_key other = hy_cache_key_of((const char *[]){"a", "bc", NULL});
    char data[] = "binary";
    struct stat status;
    hy_blob blob;

    (void)state;
    hy_cache_write(&key, (hy_blob){data, strlen(data)});
    assert_false(hy_cache_read(&other, &blob));

    glob_t entries = list_entries();
    assert_int_equal(entries.gl_pathc, 1);
    assert_int_equal(stat(entries.gl_pathv[0], &status), 0);
    for (long i = 0; i < status.st_size; i++) {
        flip_byte(entries.gl_pathv[0], i);
        assert_false(hy_cache_read(&key, &blob));
        flip_byte(entries.gl_pathv[0], i);
        assert_true(holds(&key, data));
    }
    for (long length = status.st_size - 1; length >= 0; length--) {
        assert_int_equal(truncate(entries.gl_pathv[0], length), 0);
        assert_false(hy_cache_read(&key, &blob));
    }
    globfree(&entries);
}

static void test_an_unusable_folder_is_a_miss(void **state)
{
    const hy_cache_key key = hy_cache_key_of((const char *[]){"key", NULL});
    char data[] = "binary";

    (void)state;
    setenv("HALYARD_CACHE_DIR", "/dev/null/cache", 1);
    hy_cache_write(&key, (hy_blob){data, strlen(data)});
    assert_false(holds(&key, data));
    setenv("HALYARD_CACHE_DIR", folder, 1);
}

static hy_cache_key key_for(int number)
{
    char text[16];

    snprintf(text, sizeof text, "%d", number);
    return hy_cache_key_of((const char *[]){text, NULL});
}

/* Makes the file if there is none. */
static void date(const char *name, const char *suffix, time_t when)
{
    char path[512];

    snprintf(path, sizeof path, "%s/%s%s", folder, name, suffix);
    close(open(path, O_WRONLY | O_CREAT, 0600));
    assert_int_equal(utime(path, &(struct utimbuf){when, when}), 0);
}

static size_t count_entries(void)
{
    glob_t entries = list_entries();
    const size_t count = entries.gl_pathc;

    globfree(&entries);
    return count;
}

static void test_the_longest_unused_entries_make_room(void **state)
{
    static char data[300000]; /* Three fit in a megabyte. */
    hy_cache_key keys[4];

    (void)state;
    memset(data, 'x', sizeof data - 1);
    setenv("HALYARD_CACHE_MEGABYTES", "1", 1);
    date("the-user's-own", "", 1);
    for (int i = 0; i < 3; i++) {
        keys[i] = key_for(i);
        hy_cache_write(&keys[i], (hy_blob){data, strlen(data)});
        date(keys[i].hex, "", 1000 + i);
    }
    date(keys[2].hex, ".a1b2c3", 2); /* As a killed process leaves it. */
    assert_true(holds(&keys[0], data));
    keys[3] = key_for(3);
    hy_cache_write(&keys[3], (hy_blob){data, strlen(data)});
    unsetenv("HALYARD_CACHE_MEGABYTES");
    for (int i = 0; i < 4; i++)
        assert_int_equal(holds(&keys[i], data), i != 1);
    assert_int_equal(count_entries(), 3 + 1);
}

static void test_the_number_of_entries_is_limited(void **state)
{
    const hy_cache_key newest = key_for(-1);
    char data[] = "binary";

    (void)state;
    for (int i = 0; i < HY_CACHE_ENTRIES + 10; i++) {
        const hy_cache_key key = key_for(i);

        date(key.hex, "", 1000 + i);
    }
    hy_cache_write(&newest, (hy_blob){data, strlen(data)});
    assert_int_equal(count_entries(), HY_CACHE_ENTRIES);
    assert_true(holds(&newest, data));
}

/* Once written, the entry must be whole at every read. */
static bool write_and_read_often(void)
{
    static char data[50000];
    const hy_cache_key key = hy_cache_key_of((const char *[]){"shared", NULL});
    bool whole = true;

    memset(data, 'x', sizeof data - 1);
    for (int i = 0; i < 50 && whole; i++) {
        hy_cache_write(&key, (hy_blob){data, strlen(data)});
        whole = holds(&key, data);
    }
    return whole;
}

static void test_processes_share_an_entry(void **state)
{
    pid_t children[4];

    (void)state;
    for (size_t i = 0; i < HY_COUNT(children); i++) {
        children[i] = fork();
        if (children[i] == 0)
            _exit(!write_and_read_often());
    }
    for (size_t i = 0; i < HY_COUNT(children); i++) {
        int result = -1;

        waitpid(children[i], &result, 0);
        assert_int_equal(result, 0);
    }

    glob_t entries = list_entries();
    assert_int_equal(entries.gl_pathc, 1);
    globfree(&entries);
}

/* Runs a kernel on a new device. Returns the sum of the entries' inode numbers, which changes when
 * one is replaced. */
static ino_t run_from_cache(const char *spec)
{
    hy_device *dev = NULL;
    hy_stream *stream = NULL;
    hy_uint_buffer x = {0};
    ino_t sum = 0;

    HY_EXPECT_OK(hy_device_open(spec, 1, &dev, &err));
    HY_EXPECT_OK(hy_stream_create(dev, false, &stream, &err));
    HY_EXPECT_OK(HY_ALLOC(dev, &x, 1, &err));
    affine(stream, x.mem, 1, 2, 42);
    assert_int_equal(element(stream, x.mem, 0), 42);
    HY_FREE(&x);
    hy_stream_destroy(stream);
    hy_device_close(dev);

    glob_t entries = list_entries();
    for (size_t i = 0; i < entries.gl_pathc; i++) {
        struct stat status;

        assert_int_equal(stat(entries.gl_pathv[i], &status), 0);
        sum += status.st_ino;
    }
    globfree(&entries);
    return sum;
}

static void test_kernels_are_stored_and_rebuilt(void **state)
{
    const hy_test_device *t = *state;

    empty_the_cache(NULL);
    const ino_t cold = run_from_cache(t->spec);
    assert_int_equal(cold == 0, t->info->backend == HY_BACKEND_HOST);
    assert_int_equal(run_from_cache(t->spec), cold);

    glob_t entries = list_entries();
    for (size_t i = 0; i < entries.gl_pathc; i++)
        flip_byte(entries.gl_pathv[i], 10);
    run_from_cache(t->spec);
    for (size_t i = 0; i < entries.gl_pathc; i++) {
        hy_cache_key key;
        hy_blob blob;

        snprintf(key.hex, sizeof key.hex, "%s", entries.gl_pathv[i] + sizeof folder);
        assert_true(hy_cache_read(&key, &blob));
        free(blob.data);
    }
    globfree(&entries);
}

int main(void)
{
    const struct CMUnitTest file_tests[] = {
        cmocka_unit_test_setup(test_any_damage_is_a_miss, empty_the_cache),
        cmocka_unit_test_setup(test_an_unusable_folder_is_a_miss, empty_the_cache),
        cmocka_unit_test_setup(test_the_longest_unused_entries_make_room, empty_the_cache),
        cmocka_unit_test_setup(test_the_number_of_entries_is_limited, empty_the_cache),
        cmocka_unit_test_setup(test_processes_share_an_entry, empty_the_cache),
    };
    const struct CMUnitTest device_tests[] = {
        cmocka_unit_test(test_kernels_are_stored_and_rebuilt),
    };

    if (!mkdtemp(folder) || setenv("HALYARD_CACHE_DIR", folder, 1) != 0)
        return EXIT_FAILURE;
    int failures = cmocka_run_group_tests(file_tests, NULL, NULL);
    failures += hy_test_on_each_device(device_tests, HY_COUNT(device_tests));
    empty_the_cache(NULL);
    rmdir(folder);
    return failures != 0;
}
