#include "formats/ndx.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const unsigned char *at, *end;
    size_t line;
} cursor;

/* Passes over blanks and comments. Returns whether more follows. */
static bool skip_blanks(cursor *c)
{
    for (bool in_comment = false; c->at < c->end; c->at++) {
        in_comment = *c->at != '\n' && (in_comment || *c->at == ';');
        if (!in_comment && !isspace(*c->at))
            return true;
        c->line += *c->at == '\n';
    }
    return false;
}

/* Reads "[ name ]". */
static hy_status read_heading(cursor *c, const char *name, bool *matches, hy_error *err)
{
    const unsigned char *start = ++c->at;

    while (c->at < c->end && *c->at != ']' && *c->at != '\n')
        c->at++;
    if (c->at == c->end || *c->at != ']')
        return hy_fail(err, HY_INVALID, "line %zu: a group's name lacks its ]", c->line);
    const unsigned char *end = c->at++;

    while (start < end && isspace(*start))
        start++;
    while (end > start && isspace(end[-1]))
        end--;
    *matches = (size_t)(end - start) == strlen(name) &&
               strncasecmp((const char *)start, name, strlen(name)) == 0;
    return HY_OK;
}

/* Any number above `most` may come out smaller, but stays above it. */
static int64_t read_number(cursor *c, int most)
{
    int64_t number = 0;

    for (; c->at < c->end && isdigit(*c->at); c->at++)
        number = number > most ? number : 10 * number + (*c->at - '0');
    return number;
}

hy_status hy_ndx_select(const unsigned char *data, size_t size, const char *name, int atom_count,
                        bool *selected, bool *found, hy_error *err)
{
    const bool has_mark = size >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0;
    cursor c = {has_mark ? data + 3 : data, data + size, 1};

    *found = false;
    while (skip_blanks(&c) && !(*found && *c.at == '[')) {
        if (*c.at == '[') {
            HY_TRY(read_heading(&c, name, found, err));
            continue;
        }
        if (!isdigit(*c.at))
            return hy_fail(err, HY_INVALID, "line %zu is neither a [ name ] nor numbers of atoms",
                           c.line);
        const int64_t atom = read_number(&c, atom_count);

        if (*found && (atom < 1 || atom > atom_count))
            return hy_fail(err, HY_INVALID, "line %zu: the system's atoms are 1 to %d", c.line,
                           atom_count);
        if (*found)
            selected[atom - 1] = true;
    }
    return HY_OK;
}
