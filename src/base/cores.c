/* The formats are those of the kernel's cgroup-v2.rst, sched-bwc.rst and proc.rst. */
#include "base/cores.h"

#include "base/alloc.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];

    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

/* The number in that place of the file's first line; 0 if there is none, as for "max". */
static double read_number(const char *folder, const char *name, int place)
{
    FILE *file = open_in(folder, name);
    char line[64] = "", *rest = line;

    if (!file)
        return 0;
    if (!fgets(line, sizeof line, file))
        line[0] = '\0';
    fclose(file);
    while (place-- > 0)
        strsep(&rest, " ");
    return rest ? strtod(rest, NULL) : 0;
}

static double quota_of_group(const char *folder, bool version_2)
{
    const double time = read_number(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    const double period =
        version_2 ? read_number(folder, "cpu.max", 1) : read_number(folder, "cpu.cfs_period_us", 0);

    return time > 0 && period > 0 ? time / period : INFINITY;
}

static bool names_cpu(char *list)
{
    while (list)
        if (strcmp(strsep(&list, ","), "cpu") == 0)
            return true;
    return false;
}

/* Finds the process's group in the lines "ID:CONTROLLERS:GROUP". Version 2 lists no controllers. */
static bool find_group(const char *process, bool version_2, char group[PATH_MAX])
{
    FILE *file = open_in(process, "cgroup");
    char line[PATH_MAX];
    bool found = false;

    while (file && !found && fgets(line, sizeof line, file)) {
        char *rest = line;

        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        found = rest && (version_2 ? !*controllers : names_cpu(controllers));
        if (found)
            snprintf(group, PATH_MAX, "%s", strsep(&rest, "\n"));
    }
    if (file)
        fclose(file);
    return found;
}

/* The hierarchy below the group `root` is mounted at `mount`. */
static double quota_under_mount(const char *process, const char *root, const char *mount,
                                bool version_2)
{
    const size_t hidden = strcmp(root, "/") == 0 ? 0 : strlen(root);
    char group[PATH_MAX], folder[2 * PATH_MAX];
    double quota = INFINITY;

    if (!find_group(process, version_2, group) || strncmp(group, root, hidden) != 0)
        return INFINITY;
    snprintf(folder, sizeof folder, "%s%s/", mount, group + hidden);
    for (char *slash; (slash = strrchr(folder, '/')) && slash >= folder + strlen(mount);) {
        *slash = '\0';
        quota = fmin(quota, quota_of_group(folder, version_2));
    }
    return quota;
}

/* The line is "ID PARENT DEVICE ROOT MOUNT ... - TYPE SOURCE OPTIONS". */
static double quota_of_mount(const char *process, char *line)
{
    char *tail = strstr(line, " - cgroup"), *head[5];

    if (!tail)
        return INFINITY;
    tail += strlen(" - ");
    const bool version_2 = strcmp(strsep(&tail, " "), "cgroup2") == 0;
    strsep(&tail, " ");
    for (size_t i = 0; i < HY_COUNT(head); i++)
        head[i] = strsep(&line, " ");
    if (!head[4] || !(version_2 || names_cpu(strsep(&tail, "\n"))))
        return INFINITY;
    return quota_under_mount(process, head[3], head[4], version_2);
}

int hy_core_quota(const char *process)
{
    FILE *mounts = open_in(process, "mountinfo");
    char *line = NULL;
    size_t capacity = 0;
    double quota = INT_MAX;

    if (!mounts)
        return INT_MAX;
    while (getline(&line, &capacity, mounts) > 0)
        quota = fmin(quota, quota_of_mount(process, line));
    free(line);
    fclose(mounts);
    return (int)ceil(quota);
}

int hy_default_threads(int cores, int teams)
{
    const char *asked = getenv("OMP_NUM_THREADS");
    const long threads = asked ? strtol(asked, NULL, 10) : 0;
    const int quota = hy_core_quota("/proc/self") / teams;

    return threads > 0 ? (int)HY_MIN(threads, INT_MAX) : HY_MAX(HY_MIN(cores, quota), 1);
}
