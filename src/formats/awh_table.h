/* The table of -awh: a first estimate of a bias's PMF, and the weights of its target. A row has the
 * coordinates and then those two; or, as `gmx awh -more -kt` writes it, the PMF and three other
 * columns before the weight, and any after it. */
#ifndef HY_FORMATS_AWH_TABLE_H
#define HY_FORMATS_AWH_TABLE_H

#include "base/arena.h"
#include "system/hamiltonian.h"

/* Sets the bias's user_rows and user_data, with memory of the arena. The first names the file in
 * its messages. */
hy_status hy_awh_table_read(const char *path, hy_arena **arena, hy_awh_bias *bias, hy_error *err);
hy_status hy_awh_table_decode(const void *data, size_t size, hy_arena **arena, hy_awh_bias *bias,
                              hy_error *err);

#endif
