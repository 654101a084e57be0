#ifndef HY_TESTS_SCRATCH_FOLDER_H
#define HY_TESTS_SCRATCH_FOLDER_H

#include <ftw.h>
#include <stdbool.h>
#include <stdio.h>

static inline int remove_entry(const char *path, const struct stat *status, int kind,
                               struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static inline bool remove_folder(const char *folder)
{
    enum { OPEN_FOLDERS = 8 };

    return nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0;
}

#endif
