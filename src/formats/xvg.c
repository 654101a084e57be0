#include "formats/xvg.h"

#include "base/alloc.h"

#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

/* As strtod. A campaign's tables hold 10^8 numbers and more, on which strtod would spend most of a
 * report's time, so plain decimals are read here. Both the digits and the power of ten are exact in
 * a double, and their quotient is then rounded correctly. */
static double parse_number(const char *text, char **end)
{
    static const double powers[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *first = text + (*text == '-'), *at = first;
    uint64_t digits = 0;

    for (; *at >= '0' && *at <= '9'; at++)
        digits = 10 * digits + (uint64_t)(*at - '0');
    const char *point = at;

    if (*point == '.')
        for (at++; *at >= '0' && *at <= '9'; at++)
            digits = 10 * digits + (uint64_t)(*at - '0');
    if (point == first || at - first > 15 || !(is_blank(*at) || *at == '\n'))
        return strtod(text, end);
    const double value = (double)digits / powers[at > point ? at - point - 1 : 0];

    *end = (char *)at;
    return first > text ? -value : value;
}

/* Returns how many numbers the line has, up to `most` + 1, or -1 if it has anything else. */
static int parse_row(const char *line, double *row, int most)
{
    for (int count = 0;; count++) {
        char *end;

        while (is_blank(*line))
            line++;
        if (*line == '\n' || count > most)
            return count;
        row[count] = parse_number(line, &end);
        if (end == line)
            return -1;
        line = end;
    }
}

hy_status hy_xvg_read(const char *path, int least, int most, hy_xvg_visitor *visit, void *context,
                      hy_error *err)
{
    FILE *file = fopen(path, "rbe");
    char *line = NULL;
    size_t room = 0;
    double *row;

    if (!file)
        return hy_fail(err, HY_IO, "%s: cannot open: %s", path, strerror(errno));
    hy_status status = HY_NEW(&row, (size_t)most + 1, err);

    for (int64_t number = 1; status == HY_OK; number++) {
        const ssize_t length = getline(&line, &room, file);

        if (length <= 0 || line[length - 1] != '\n')
            break;
        const int count =
            *line == '#' || *line == '@' || *line == '&' ? 0 : parse_row(line, row, most);

        if (count >= least && count <= most)
            status = visit(context, row, err);
        else if (count != 0)
            status =
                hy_fail(err, HY_INVALID,
                        "%s: line %" PRId64 " is not the %d numbers that the run's input asks for",
                        path, number, least);
    }
    if (status == HY_OK && !feof(file))
        status = hy_fail(err, HY_IO, "%s: cannot read: %s", path, strerror(errno));
    (void)fclose(file);
    free(line);
    free(row);
    return status;
}
