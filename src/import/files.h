/* The files that a run input needs beside it: maps, tables and eigenvectors. */
#ifndef HY_IMPORT_FILES_H
#define HY_IMPORT_FILES_H

#include "system/system.h"

/* What the command line says of them. Zeros stand for the defaults. */
typedef struct {
    const char *directory;   /* That relative names start from; NULL for the working one. */
    const char *table;       /* -table, after which those of walls are named. */
    const char *common_name; /* Stands for that if it is missing; NULL for table.xvg. */
    const char *const *bonded_tables; /* -tableb. Each ends as in _b0.xvg, _a0.xvg or _d0.xvg. */
    int bonded_table_count;
    bool finds_bonded_tables; /* Whether one that is not listed is table_b0.xvg or the like. */
    const char *essential;    /* -ei; NULL for no essential dynamics. */
    const char *awh; /* -awh; NULL for awhinit.xvg. With several biases, awhinit0.xvg and so on. */
} hy_input_files;

/* Reads those that a valid system needs into it, with memory of its arena. On failure err names the
 * file and the cause. */
hy_status hy_import_files(hy_system *system, const hy_input_files *files, hy_error *err);

/* Of the files that are named and that the system has not read, returns the one with that index, or
 * NULL. */
const char *hy_unused_input_file(const hy_system *system, const hy_input_files *files, int index);

#endif
