#include "md/domain/tables.h"

#include "base/units.h"

size_t hy_count_cubics(const hy_system *system)
{
    size_t count = 0;

    for (int i = 0; i < system->hamiltonian.table_count; i++)
        count += system->hamiltonian.tables[i].rows - 1;
    return count;
}

void hy_fill_cubics(const hy_system *system, hy_float4 *cubics)
{
    for (int n = 0; n < system->hamiltonian.table_count; n++) {
        const hy_table *t = &system->hamiltonian.tables[n];
        const double spacing = (t->last - t->first) / (t->rows - 1);

        for (int i = 0; i + 1 < t->rows; i++) {
            const double rise = t->values[i + 1][0] - t->values[i][0];
            const double start = -spacing * t->values[i][1], end = -spacing * t->values[i + 1][1];

            *cubics++ = hy_make_float4((float)t->values[i][0], (float)start,
                                       (float)(3 * rise - 2 * start - end),
                                       (float)(start + end - 2 * rise));
        }
    }
}

hy_status hy_find_spline_table(const hy_system *system, hy_table_use use, int number,
                               hy_spline_table *table, hy_error *err)
{
    const bool angular = use == HY_TABLE_OF_ANGLES || use == HY_TABLE_OF_DIHEDRALS;

    table->first = 0;
    for (int n = 0; n < system->hamiltonian.table_count; n++) {
        const hy_table *t = &system->hamiltonian.tables[n];

        table->intervals = t->rows - 1;
        table->scale =
            (float)(table->intervals / (t->last - t->first) * (angular ? 180 / HY_PI : 1));
        if (t->use == use && t->number == number)
            return HY_OK;
        table->first += table->intervals;
    }
    return hy_fail(err, HY_INVALID,
                   "the system lacks table %d of its tabulated interactions or walls", number);
}
