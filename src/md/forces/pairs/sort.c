#include "md/forces/pairs/sort.h"

#include "base/alloc.h"

#include <math.h>

HY_SOURCE(sort);

enum { GROUP = 128, ATOMS_IN_BIN = 2 };

struct hy_sort {
    hy_atoms *atoms;
    hy_kernel *count, *scan_bins, *scan_columns, *gather, *place;
    hy_int_buffer type, cell_count, local_start, column_start, arrival;
    HY_BUFFER(hy_int2) unsorted;
};

hy_cells hy_choose_cells(hy_box box, int atoms, double density, int cluster, double cube_atoms)
{
    const double most_columns = (double)atoms / cluster + 4096;
    const double width = fmax(cbrt(cube_atoms / density), sqrt(box.ax * box.by / most_columns));
    hy_cells cells = {.cluster = cluster};

    cells.columns_x = (int)fmin(fmax(rint(box.ax / width), 1), most_columns);
    cells.columns_y = (int)fmin(fmax(rint(box.by / width), 1), most_columns);

    const double most_bins = (4.0 * atoms + 65536) / cells.columns_x / cells.columns_y;

    cells.bins = (int)fmax(fmin(box.cz * width * width * density / ATOMS_IN_BIN, most_bins), 1);
    return cells;
}

static hy_status set_up(hy_sort *sort, const hy_pair_model *model, hy_error *err)
{
    const hy_atoms *atoms = sort->atoms;
    hy_device *dev = atoms->dev;
    const size_t columns = (size_t)atoms->cells.columns_x * atoms->cells.columns_y;

    HY_TRY(HY_ALLOC(dev, &sort->type, hy_local_count(atoms->layout), err));
    HY_TRY(HY_UPLOAD(&sort->type, model->type, model->atoms, err));
    HY_TRY(HY_ALLOC(dev, &sort->cell_count, HY_LENGTH(&atoms->cell_start), err));
    HY_TRY(HY_ALLOC(dev, &sort->local_start, HY_LENGTH(&atoms->cell_start), err));
    HY_TRY(HY_ALLOC(dev, &sort->column_start, columns, err));
    HY_TRY(HY_ALLOC(dev, &sort->arrival, hy_local_count(atoms->layout), err));
    HY_TRY(HY_ALLOC(dev, &sort->unsorted, atoms->layout.slots, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_sort, "hy_sort_count", NULL, &sort->count, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_sort, "hy_sort_scan_bins", NULL, &sort->scan_bins, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_sort, "hy_sort_scan_columns", NULL, &sort->scan_columns,
                         err));
    HY_TRY(hy_kernel_get(dev, &hy_source_sort, "hy_sort_gather", NULL, &sort->gather, err));
    return hy_kernel_get(dev, &hy_source_sort, "hy_sort_place", NULL, &sort->place, err);
}

hy_status hy_sort_create(const hy_pair_model *model, hy_atoms *atoms, hy_sort **out, hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    (*out)->atoms = atoms;

    const hy_status status = set_up(*out, model, err);

    if (status != HY_OK) {
        hy_sort_destroy(*out);
        *out = NULL;
    }
    return status;
}

void hy_sort_destroy(hy_sort *sort)
{
    if (!sort)
        return;
    HY_FREE(&sort->type);
    HY_FREE(&sort->cell_count);
    HY_FREE(&sort->local_start);
    HY_FREE(&sort->column_start);
    HY_FREE(&sort->arrival);
    HY_FREE(&sort->unsorted);
    free(sort);
}

hy_int_buffer hy_sort_types(const hy_sort *sort)
{
    return sort->type;
}

hy_status hy_sort_column_starts(const hy_sort *sort, int32_t *starts, hy_error *err)
{
    return HY_DOWNLOAD(&sort->column_start, starts, HY_LENGTH(&sort->column_start), err);
}

void hy_sort_run(hy_sort *sort, hy_stream *stream)
{
    const hy_atoms *a = sort->atoms;
    const size_t columns = (size_t)a->cells.columns_x * a->cells.columns_y;
    const hy_grid by_slot = hy_grid_for(a->dev, a->layout.slots, GROUP);
    const hy_grid by_column = hy_grid_for(a->dev, columns * HY_GPU_LANES, HY_GPU_LANES);
    const hy_grid one_group = hy_grid_for(a->dev, 1, HY_SCAN_GROUP);

    HY_LAUNCH(stream, sort->count, by_slot, HY_VAL(a->layout), HY_VAL(a->cells), HY_BUF(a->box),
              HY_BUF(a->x), HY_BUF(sort->cell_count), HY_BUF(sort->arrival));
    HY_LAUNCH(stream, sort->scan_bins, by_column, HY_VAL(a->cells), HY_BUF(sort->cell_count),
              HY_BUF(sort->local_start), HY_BUF(sort->column_start));
    HY_LAUNCH(stream, sort->scan_columns, one_group, HY_VAL(a->cells), HY_BUF(sort->column_start));
    HY_LAUNCH(stream, sort->gather, by_slot, HY_VAL(a->layout), HY_VAL(a->cells), HY_BUF(a->box),
              HY_BUF(a->x), HY_BUF(sort->arrival), HY_BUF(sort->local_start),
              HY_BUF(sort->column_start), HY_BUF(sort->unsorted), HY_BUF(a->sorted_x),
              HY_BUF(a->sorted_type), HY_BUF(a->atom_of));
    HY_LAUNCH(stream, sort->place, by_slot, HY_VAL(a->layout), HY_VAL(a->cells), HY_BUF(a->box),
              HY_BUF(a->x), HY_BUF(sort->type), HY_BUF(sort->local_start),
              HY_BUF(sort->column_start), HY_BUF(sort->unsorted), HY_BUF(a->sorted_x),
              HY_BUF(a->sorted_type), HY_BUF(a->atom_of), HY_BUF(a->slot_of),
              HY_BUF(a->cell_start));
}
