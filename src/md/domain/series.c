#include "md/domain/series.h"

#include <stdarg.h>

void hy_add_column(hy_columns *columns, double value, const char *legend, ...)
{
    va_list args;

    if (columns->values)
        columns->values[columns->count] = value;
    if (columns->legends) {
        va_start(args, legend);
        fprintf(columns->legends, "@ s%d legend \"", columns->count);
        vfprintf(columns->legends, legend, args);
        fputs("\"\n", columns->legends);
        va_end(args);
    }
    columns->count++;
}

void hy_write_labels(FILE *to, const char *title, const char *y_axis)
{
    fprintf(
        to,
        "@    title \"%s\"\n@    xaxis  label \"Time (ps)\"\n@    yaxis  label \"%s\"\n@TYPE xy\n",
        title, y_axis);
}

int hy_series_width(const hy_series *series, const hy_system *system)
{
    hy_columns columns = {0};

    series->list_columns(system, NULL, NULL, &columns);
    return columns.count;
}
