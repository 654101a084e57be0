/* From a system's tabulated potentials to those of spline_table.h. */
#ifndef HY_MD_TABLES_H
#define HY_MD_TABLES_H

#include "md/domain/spline_table.h"
#include "system/system.h"

/* The cubics of all the system's tables, one after another. */
size_t hy_count_cubics(const hy_system *system);
void hy_fill_cubics(const hy_system *system, hy_float4 *cubics);

/* Fails if the system lacks it. */
hy_status hy_find_spline_table(const hy_system *system, hy_table_use use, int number,
                               hy_spline_table *table, hy_error *err);

#endif
