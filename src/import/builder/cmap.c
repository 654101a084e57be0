/* Gives correction maps the slopes of periodic cubic splines through their energies. */
#include "base/alloc.h"
#include "import/builder/builder.h"

enum { LARGEST_MAP = 360, MOST_MAPS = 1000 };
enum { VALUE, BY_PHI, BY_PSI, BY_BOTH, NODE };

/* Solves d[i-1] + 4 d[i] + d[i+1] = 3 (y[i+1] - y[i-1]) / spacing, for values `stride` apart. Each
 * sweep at least halves the error. */
static void spline_slopes(const double *y, double *d, int size, size_t stride)
{
    const double spacing = 360.0 / size;

    for (int sweep = 0; sweep < 54; sweep++) {
        for (int i = 0; i < size; i++) {
            const size_t before = (i + size - 1) % size * stride, after = (i + 1) % size * stride;

            d[i * stride] = (3 * (y[after] - y[before]) / spacing - d[before] - d[after]) / 4;
        }
    }
}

static void fill_slopes(double *map, int size)
{
    const size_t row = (size_t)size * NODE;

    for (double *line = map; line < map + size * row; line += row)
        spline_slopes(line + VALUE, line + BY_PSI, size, NODE);
    for (double *line = map; line < map + row; line += NODE) {
        spline_slopes(line + VALUE, line + BY_PHI, size, row);
        spline_slopes(line + BY_PSI, line + BY_BOTH, size, row);
    }
}

hy_status hy_builder_set_maps(hy_builder *builder, int maps, int size, const double *energies,
                              hy_error *err)
{
    double *nodes;

    if (maps < 1 || maps > MOST_MAPS || size < 2 || size > LARGEST_MAP)
        return hy_fail(err, HY_UNSUPPORTED,
                       "%d CMAP grids of size %d; there may be 1 to %d, of a size from 2 to %d",
                       maps, size, MOST_MAPS, LARGEST_MAP);

    const size_t points = (size_t)size * size;

    HY_TRY(hy_check_all_finite(energies, maps * points, "CMAP energies", err));
    HY_TRY(HY_NEW(&nodes, maps * points * NODE, err));
    for (size_t i = 0; i < maps * points; i++)
        nodes[i * NODE + VALUE] = energies[i];
    for (int map = 0; map < maps; map++)
        fill_slopes(nodes + map * points * NODE, size);
    free(builder->maps);
    builder->maps = nodes;
    builder->map_count = maps;
    builder->map_size = size;
    return HY_OK;
}
