#include "formats/awh_table.h"

#include "base/alloc.h"
#include "formats/lines.h"
#include "formats/table.h"

#include <math.h>
#include <string.h>

/* Columns after the coordinates. */
enum { SHORT_ROW = 2, LONG_ROW = 5 };

static hy_status collect_rows(hy_decoder *in, int dimensions, hy_bytes *rows, hy_error *err)
{
    const size_t row_bytes = (dimensions + SHORT_ROW) * sizeof(double);
    int columns = 0;

    for (int number = 1; !hy_at_end_of_text(in); number++) {
        double values[HY_AWH_MAX_DIMENSIONS + LONG_ROW];
        double sum = 0;
        hy_line line;

        hy_get_line(in, &line, true);
        const int count = hy_table_parse_row(line.text, values, dimensions + LONG_ROW);

        if (count == 0)
            continue;
        if (count != dimensions + SHORT_ROW && count < dimensions + LONG_ROW)
            return hy_fail(err, HY_INVALID,
                           "line %d is not %d numbers, or at least %d, with blanks between them",
                           number, dimensions + SHORT_ROW, dimensions + LONG_ROW);
        if (columns > 0 && count != columns)
            return hy_fail(err, HY_INVALID, "line %d has %d numbers, and those before it %d",
                           number, count, columns);
        columns = count;
        values[dimensions + 1] = values[HY_MIN(count, dimensions + LONG_ROW) - 1];
        for (int i = 0; i < dimensions + SHORT_ROW; i++)
            sum += fabs(values[i]);
        if (!isfinite(sum))
            return hy_fail(err, HY_INVALID, "line %d has a value that is not finite", number);
        HY_TRY(hy_bytes_reserve(rows, row_bytes, err));
        memcpy(rows->data + rows->size, values, row_bytes);
        rows->size += row_bytes;
    }
    HY_TRY(in->status);
    return rows->size >= 2 * row_bytes ? HY_OK
                                       : hy_fail(err, HY_INVALID, "it has fewer than two rows");
}

hy_status hy_awh_table_decode(const void *data, size_t size, hy_arena **arena, hy_awh_bias *bias,
                              hy_error *err)
{
    hy_decoder in = {.data = data, .size = size, .part = "the table", .err = err};
    hy_bytes rows = {0};
    hy_status status = collect_rows(&in, bias->dimension_count, &rows, err);

    if (status == HY_OK && !(bias->user_data = hy_arena_allocate(arena, rows.size, 1, err)))
        status = HY_NO_MEMORY;
    if (status == HY_OK && rows.data) {
        memcpy(bias->user_data, rows.data, rows.size);
        bias->user_rows = (int)(rows.size / sizeof(double)) / (bias->dimension_count + SHORT_ROW);
    }
    free(rows.data);
    return status;
}

hy_status hy_awh_table_read(const char *path, hy_arena **arena, hy_awh_bias *bias, hy_error *err)
{
    hy_bytes text = {0};
    hy_status status = hy_table_read_text(path, &text, err);

    if (status == HY_OK)
        status = hy_awh_table_decode(text.data, text.size, arena, bias, err);
    if (status != HY_OK)
        hy_error_prefix(err, "%s", path);
    free(text.data);
    return status;
}
