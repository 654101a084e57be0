/* Tabulated potentials, as GROMACS's -tableb and -table take them: rows of a coordinate and then,
 * for each function, its value and minus its derivative. */
#ifndef HY_FORMATS_TABLE_H
#define HY_FORMATS_TABLE_H

#include "base/arena.h"
#include "formats/bytes.h"
#include "system/hamiltonian.h"

#include <stddef.h>

enum { HY_MAX_TABLE_ROWS = 1000000, HY_MAX_TABLE_BYTES = 256 << 20 };

/* Reads the function that table->use names, with memory of the arena. A wall's file has three, of
 * which the first, Coulomb's, is not used. Forces that are all zero are derived from the potential.
 * On failure err names the file and the cause. */
hy_status hy_table_read(const char *path, hy_arena **arena, hy_table *table, hy_error *err);

/* The same from memory. The message does not name the file. */
hy_status hy_table_decode(const void *data, size_t size, hy_arena **arena, hy_table *table,
                          hy_error *err);

/* For readers of other tables. */

/* Into empty bytes. The message does not name the file. */
hy_status hy_table_read_text(const char *path, hy_bytes *text, hy_error *err);
/* Returns how many numbers, between blanks, make up the line, and keeps the first `most`. That is 0
 * for a comment, and -1 for anything else. */
int hy_table_parse_row(const char *text, double *values, int most);

#endif
