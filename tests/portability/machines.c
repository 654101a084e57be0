/* Reading CPU quotas and mount options, from files laid out as the kernel documents them. */
#include "base/cores.h"
#include "run/disk/lease.h"
#include "scratch_folder.h"
#include "testing.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static void write_file(const char *path, const char *format, ...) HY_PRINTF(2);

static void write_file(const char *path, const char *format, ...)
{
    char folder[PATH_MAX];
    va_list args;

    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    va_start(args, format);
    vfprintf(file, format, args);
    va_end(args);
    fclose(file);
}

static void test_version_2_takes_the_tightest_group_above(void **state)
{
    (void)state;
    write_file("two/mountinfo", "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                                "30 22 0:26 / two/fs rw,nosuid shared:4 - cgroup2 cgroup2 rw\n");
    write_file("two/cgroup", "0::/pods/pod/main\n");
    write_file("two/fs/pods/pod/main/cpu.max", "max 100000\n");
    assert_int_equal(hy_core_quota("two"), INT_MAX);
    write_file("two/fs/pods/pod/main/cpu.max", "800000 100000\n");
    assert_int_equal(hy_core_quota("two"), 8);
    write_file("two/fs/pods/cpu.max", "125000 50000\n");
    write_file("two/fs/pods/other/cpu.max", "1000 100000\n");
    assert_int_equal(hy_core_quota("two"), 3);

    /* A container with a namespace of its own sees its group as the root. */
    write_file("two/cgroup", "0::/\n");
    write_file("two/fs/cpu.max", "50000 100000\n");
    assert_int_equal(hy_core_quota("two"), 1);
}

static void test_version_1_as_docker_mounts_it(void **state)
{
    (void)state;
    write_file("one/mountinfo",
               "31 30 0:27 /docker/abc one/cpuset ro - cgroup cgroup rw,cpuset\n"
               "32 30 0:28 /docker/abc one/cpu ro master:9 - cgroup cgroup rw,cpuacct,cpu\n");
    write_file("one/cgroup", "5:cpuset:/elsewhere\n4:cpuacct,cpu:/docker/abc\n0::/\n");
    write_file("one/cpu/cpu.cfs_period_us", "100000\n");
    write_file("one/cpu/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(hy_core_quota("one"), INT_MAX);
    write_file("one/cpu/cpu.cfs_quota_us", "400000\n");
    assert_int_equal(hy_core_quota("one"), 4);
}

static void test_missing_and_damaged_files_mean_no_quota(void **state)
{
    (void)state;
    assert_int_equal(hy_core_quota("absent"), INT_MAX);
    write_file("bad/mountinfo",
               " - cgroup\n1 2 3 4 5 - cgroup\n1 2 3 / bad - cgroup2\n1 - cgroup2 a b");
    write_file("bad/cgroup", "\n:\n0::/");
    write_file("bad/cpu.max", "100000");
    assert_int_equal(hy_core_quota("bad"), INT_MAX);
}

static void test_mounts_whose_locks_stay_on_one_machine(void **state)
{
    static const struct {
        const char *mount;
        bool local;
    } cases[] = {{"nfs s:/home rw,vers=3,nolock,local_lock=all", true},
                 {"nfs4 s:/home rw,vers=4.2,local_lock=none", false},
                 {"lustre m@o2ib:/fs rw,checksum,localflock", true},
                 {"lustre m@o2ib:/fs rw,checksum,flock", false}};
    FILE *file = tmpfile();
    struct stat status;

    (void)state;
    assert_int_equal(fstat(fileno(file), &status), 0);
    for (size_t i = 0; i < HY_COUNT(cases); i++) {
        write_file(
            "mounts",
            "40 22 999:1 / /other rw - nfs s:/other rw,nolock\n41 22 %u:%u / /home rw - %s\n",
            major(status.st_dev), minor(status.st_dev), cases[i].mount);
        assert_int_equal(hy_locks_are_local(fileno(file), "mounts"), cases[i].local);
    }
    fclose(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_version_2_takes_the_tightest_group_above),
        cmocka_unit_test(test_version_1_as_docker_mounts_it),
        cmocka_unit_test(test_missing_and_damaged_files_mean_no_quota),
        cmocka_unit_test(test_mounts_whose_locks_stay_on_one_machine),
    };
    char folder[] = "machines-XXXXXX";

    if (!mkdtemp(folder) || chdir(folder) != 0)
        return EXIT_FAILURE;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);

    return chdir("..") != 0 || !remove_folder(folder) || failures;
}
