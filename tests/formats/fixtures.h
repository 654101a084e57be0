/* The files in data/, which GROMACS made from the inputs beside them, and scratch files. */
#ifndef HY_TESTS_FORMATS_FIXTURES_H
#define HY_TESTS_FORMATS_FIXTURES_H

#include "formats/bytes.h"
#include "formats/tpr.h"
#include "testing.h"

#include <stdio.h>
#include <unistd.h>

#define FIXTURE(name) HY_FIXTURES "/" name

enum { FIXTURE_ATOMS = 17 };

static inline hy_bytes load_bytes(const char *path)
{
    static const hy_signature any = {"file", 0, 0, ""};
    hy_bytes bytes = {0};

    HY_EXPECT_OK(hy_read_file(path, &any, &bytes, &err));
    return bytes;
}

static inline hy_tpr *load_tpr(const char *path)
{
    hy_tpr *tpr;

    HY_EXPECT_OK(hy_tpr_read(path, &tpr, &err));
    return tpr;
}

/* The caller unlinks it. */
typedef struct {
    char path[64];
} scratch_file;

static inline scratch_file save_scratch(const char *extension, const void *data, size_t size)
{
    scratch_file file;

    (void)snprintf(file.path, sizeof file.path, "/tmp/halyard-test-XXXXXX%s", extension);
    const int descriptor = mkstemps(file.path, (int)strlen(extension));

    assert_true(descriptor >= 0);
    assert_int_equal(write(descriptor, data, size), size);
    assert_int_equal(close(descriptor), 0);
    return file;
}

/* Where a run of bytes first stands in a file. */
static inline unsigned char *find_bytes(const hy_bytes *bytes, const void *wanted, size_t size)
{
    unsigned char *found = memmem(bytes->data, bytes->size, wanted, size);

    if (!found)
        HY_TEST_FAIL("the fixture lacks the bytes that this test changes");
    return found;
}

#endif
