#include "run/checkpoint/names.h"

#include "base/alloc.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char step_label[] = "_step";

hy_status hy_path_at_step(hy_path *path, const char *name, int64_t step, hy_error *err)
{
    char suffix[32];

    snprintf(suffix, sizeof suffix, "%s%" PRId64, step_label, step);
    return hy_path_with_suffix(path, name, suffix, err);
}

hy_status hy_path_of_previous(hy_path *path, const char *name, hy_error *err)
{
    return hy_path_with_suffix(path, name, "_prev", err);
}

static bool is_numbered(const char *entry, const char *base, int64_t *step)
{
    const size_t number_at = (size_t)(hy_path_extension(base) - base) + strlen(step_label);
    hy_path expected;

    if (strlen(entry) <= number_at)
        return false;
    *step = strtoll(entry + number_at, NULL, 10);
    return hy_path_at_step(&expected, base, *step, NULL) == HY_OK &&
           strcmp(entry, expected.text) == 0;
}

static int latest_first(const void *a, const void *b)
{
    const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;

    return (first < second) - (first > second);
}

hy_status hy_list_numbered_files(const char *name, hy_numbered_files *list, hy_error *err)
{
    struct dirent **entries = NULL;
    hy_path directory;

    *list = (hy_numbered_files){0};
    HY_TRY(hy_path_directory(&directory, name, err));
    /* One may write to a directory that one may not read. */
    const int count = scandir(directory.text, &entries, NULL, NULL);
    const hy_status status = HY_NEW(&list->steps, HY_MAX(count, 0), err);

    for (int i = 0; i < count; i++) {
        if (list->steps)
            list->count +=
                is_numbered(entries[i]->d_name, hy_path_base(name), &list->steps[list->count]);
        free(entries[i]);
    }
    free(entries);
    if (list->steps)
        qsort(list->steps, list->count, sizeof *list->steps, latest_first);
    return status;
}
