/* Reading trajectories in tests, and comparing what they hold. */
#ifndef HY_TESTS_FORMATS_FRAMES_H
#define HY_TESTS_FORMATS_FRAMES_H

#include "fixtures.h"
#include "formats/trajectory.h"

static inline hy_trajectory *open_trajectory(const char *path)
{
    hy_trajectory *trajectory;

    HY_EXPECT_OK(hy_trajectory_open(path, &trajectory, &err));
    return trajectory;
}

static inline const hy_frame *next_frame(hy_trajectory *trajectory)
{
    const hy_frame *frame;

    HY_EXPECT_OK(hy_trajectory_next(trajectory, &frame, &err));
    return frame;
}

static inline const hy_frame *expect_frame(hy_trajectory *trajectory)
{
    const hy_frame *frame = next_frame(trajectory);

    if (!frame)
        HY_TEST_FAIL("a frame is missing");
    return frame;
}

static inline hy_trajectory *open_bytes(const char *extension, const void *data, size_t size)
{
    const scratch_file file = save_scratch(extension, data, size);
    hy_trajectory *trajectory = open_trajectory(file.path);

    unlink(file.path);
    return trajectory;
}

static inline void expect_vectors(float (*got)[3], float (*expected)[3], int count,
                                  double tolerance)
{
    for (int i = 0; i < count; i++)
        for (int d = 0; d < 3; d++)
            HY_EXPECT_NEAR("component", got[i][d], expected[i][d],
                           tolerance + 3e-7 * fabsf(expected[i][d]));
}

static inline void expect_same_bytes(const hy_bytes *got, const char *path)
{
    hy_bytes expected = load_bytes(path);

    assert_int_equal(got->size, expected.size);
    assert_memory_equal(got->data, expected.data, expected.size);
    free(expected.data);
}

#endif
