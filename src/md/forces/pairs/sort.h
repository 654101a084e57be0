/* Renews the spatial order of the atoms, on the device. */
#ifndef HY_MD_SORT_H
#define HY_MD_SORT_H

#include "md/domain/atoms.h"
#include "md/forces/pairs/model.h"

typedef struct hy_sort hy_sort;

/* Cells for columns as wide as a cube of `cube_atoms` at the given density (1/nm^3). Their number
 * is in proportion to that of the atoms, however empty the box. */
hy_cells hy_choose_cells(hy_box box, int atoms, double density, int cluster, double cube_atoms);

hy_status hy_sort_create(const hy_pair_model *model, hy_atoms *atoms, hy_sort **out, hy_error *err);
void hy_sort_destroy(hy_sort *sort);

/* Of each atom, with room for guests. */
hy_int_buffer hy_sort_types(const hy_sort *sort);
/* Fills in the first slot of each column. The device must be idle. */
hy_status hy_sort_column_starts(const hy_sort *sort, int32_t *starts, hy_error *err);

/* Wraps x, and sets everything that goes by slot. The forces must be zero. */
void hy_sort_run(hy_sort *sort, hy_stream *stream);

#endif
