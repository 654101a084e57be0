#include "report/runs/samples.h"

#include "base/alloc.h"

#include <string.h>

hy_status hy_samples_add(hy_samples *s, const double *row, hy_error *err)
{
    const size_t columns = (size_t)s->columns;

    s->stride = HY_MAX(s->stride, 1);
    if (s->offered++ % s->stride != 0)
        return HY_OK;
    if (s->rows == s->most_rows) {
        s->rows /= 2;
        s->stride *= 2;
        for (int i = 1; i < s->rows; i++)
            memcpy(s->values + (size_t)i * columns, hy_samples_row(s, 2 * i),
                   columns * sizeof(float));
    }
    if (s->rows == s->room) {
        const int room = HY_MIN(s->room + s->room / 2 + 16, s->most_rows);
        float *values = realloc(s->values, (size_t)room * columns * sizeof *values);

        if (!values)
            return hy_fail(err, HY_NO_MEMORY, "out of host memory for a run's samples");
        s->values = values;
        s->room = room;
    }
    for (size_t i = 0; i < columns; i++)
        s->values[(size_t)s->rows * columns + i] = (float)row[i];
    s->rows++;
    return HY_OK;
}
