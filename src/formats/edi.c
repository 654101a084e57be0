/* An .edi file is items in a fixed order. Each is a line with # and its label, a line with its
 * value, and as many lines of numbers as that value says. */
#include "formats/edi.h"

#include "base/alloc.h"
#include "formats/bytes.h"
#include "formats/lines.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum {
    OLDEST_MAGIC = 669,
    WITH_CONSTANT_FORCE = 670,
    SHORTEST_VECTOR = 6 /* The bytes of "0 0 0\n". */
};

typedef struct {
    hy_decoder in;
    hy_line line;
    int line_number;
    int atom_count;
} reader;

static void reject(reader *r, const char *expected, const char *of)
{
    char shown[61];

    snprintf(shown, sizeof shown, "%.60s", r->line.text);
    for (char *c = shown; *c; c++)
        *c = isprint((unsigned char)*c) ? *c : '?';
    hy_refuse(&r->in, HY_INVALID, "line %d should have %s%s, but is '%s'", r->line_number, expected,
              of, shown);
}

static void next_line(reader *r, const char *of)
{
    do {
        if (hy_decoding(&r->in) && r->in.at == r->in.size)
            hy_refuse(&r->in, HY_INVALID, "the file ends after line %d, before the end of %s",
                      r->line_number, of);
        hy_get_line(&r->in, &r->line, true);
        r->line_number += hy_decoding(&r->in);
    } while (r->line.length == 0 && hy_decoding(&r->in));
}

/* Reads a line of `fewest` to `most` numbers, and returns how many it has. */
static int get_numbers(reader *r, double *values, int fewest, int most, const char *expected,
                       const char *of)
{
    const char *text = r->line.text;
    int count = 0;

    next_line(r, of);
    memset(values, 0, (size_t)most * sizeof *values);
    for (char *end; count < most; text = end) {
        const double value = strtod(text, &end);

        if (end == text || !(fabs(value) < 1e30) ||
            (*end && *end != '-' && !isspace((unsigned char)*end)))
            break;
        values[count++] = value;
    }
    if (count < fewest || *text)
        reject(r, expected, of);
    return count;
}

static bool is_whole(double value, double least, double most)
{
    return value >= least && value <= most && value == floor(value);
}

static double get_real(reader *r, const char *label)
{
    double value;

    next_line(r, label);
    if (r->line.text[strspn(r->line.text, " \t")] != '#' || !strcasestr(r->line.text, label))
        reject(r, "the label #", label);
    get_numbers(r, &value, 1, 1, "a number, for ", label);
    return value;
}

static int get_whole(reader *r, const char *label, double least, double most)
{
    const double value = get_real(r, label);
    char expected[96];

    if (is_whole(value, least, most))
        return (int)value;
    snprintf(expected, sizeof expected, "a whole number from %.0f to %.0f, for ", least, most);
    reject(r, expected, label);
    return 0;
}

static bool get_switch(reader *r, const char *label)
{
    return get_whole(r, label, 0, 1) != 0;
}

/* A count of things that take that many lines of vectors each. */
static int get_count(reader *r, const char *label, int least, size_t lines)
{
    const int count = get_whole(r, label, least, INT_MAX);

    if ((size_t)count * lines > (r->in.size - r->in.at) / SHORTEST_VECTOR)
        hy_refuse(&r->in, HY_INVALID, "line %d gives %s as %d, but the file ends before so many",
                  r->line_number, label, count);
    return hy_decoding(&r->in) ? count : 0;
}

static void get_structure(reader *r, const char *label, int least, hy_structure *structure)
{
    const int count = get_count(r, label, least, 1);

    if (!HY_MAKE(&r->in, &structure->atoms, (size_t)count) ||
        !HY_MAKE(&r->in, &structure->x, (size_t)count))
        return;
    structure->count = count;
    for (int i = 0; i < count && hy_decoding(&r->in); i++) {
        double values[4];

        get_numbers(r, values, 4, 4, "an atom's number and position, for ", label);
        if (is_whole(values[0], 1, r->atom_count))
            structure->atoms[i] = (int)values[0] - 1;
        else
            reject(r, "the number of one of the system's atoms, for ", label);
        for (int d = 0; d < 3; d++)
            structure->x[i][d] = (float)values[1 + d];
    }
}

/* Makes room for more elements after those of an array in the arena. */
static void *extend(reader *r, const void *array, size_t count, size_t more, size_t size)
{
    void *longer = hy_decoder_allocate(&r->in, count + more, size);

    return longer && count > 0 ? memcpy(longer, array, count * size) : longer;
}

/* Returns whether any vector came with a centre. */
static bool get_vectors(reader *r, hy_essential_use use, hy_essential_group *group)
{
    const char *label = "NUMBER OF EIGENVECTORS";
    const size_t atoms = (size_t)group->average.count, before = (size_t)group->vector_count;
    const size_t count = (size_t)get_count(r, label, 0, atoms);
    const bool may_have_centre = use == HY_ESSENTIAL_FLOOD && group->flooding.harmonic;
    bool has_centre = false;

    if (count == 0)
        return false;
    group->vectors = extend(r, group->vectors, before, count, sizeof *group->vectors);
    group->components =
        extend(r, group->components, before * atoms, count * atoms, sizeof *group->components);
    for (size_t k = 0; k < count && hy_decoding(&r->in); k++) {
        double values[4] = {0};

        has_centre |= get_numbers(r, values, 2, may_have_centre ? 4 : 2,
                                  "the number and the step size of ", "an eigenvector") > 2;
        if (is_whole(values[0], 0, INT_MAX))
            group->vectors[group->vector_count++] =
                (hy_eigenvector){use, (int)values[0], values[1], values[2], values[3]};
        else
            reject(r, "the number of ", "an eigenvector");
    }
    for (size_t i = before * atoms; i < (before + count) * atoms && hy_decoding(&r->in); i++) {
        double values[3];

        get_numbers(r, values, 3, 3, "three components of ", "an eigenvector");
        for (int d = 0; d < 3; d++)
            group->components[i][d] = (float)values[d];
    }
    return has_centre;
}

/* Returns its interval between outputs. */
static int get_group(reader *r, hy_essential_group *group)
{
    hy_flooding_options *flooding = &group->flooding;
    const int magic = get_whole(r, "MAGIC", OLDEST_MAGIC, WITH_CONSTANT_FORCE);
    const int atom_count = get_whole(r, "NINI", 1, INT_MAX);
    bool has_centres = false;

    if (atom_count != r->atom_count)
        hy_refuse(&r->in, HY_INVALID, "it is for a system of %d atoms, and the run input has %d",
                  atom_count, r->atom_count);
    group->mass_weighted_fit = get_switch(r, "FITMAS");
    group->mass_weighted_analysis = get_switch(r, "ANALYSIS_MAS");

    const int interval = get_whole(r, "OUTFRQ", 0, INT_MAX);

    group->cycle_steps = get_whole(r, "MAXLEN", 0, INT_MAX);
    group->least_growth = get_real(r, "SLOPECRIT");
    group->free_steps = get_whole(r, "PRESTEPS", INT_MIN, INT_MAX);
    flooding->wanted_depth = get_real(r, "DELTA_F0");
    flooding->depth = get_real(r, "INIT_DELTA_F");
    flooding->tau = get_real(r, "TAU");
    flooding->strength = get_real(r, "EFL_NULL");
    flooding->width_squared = get_real(r, "ALPHA2");
    flooding->kt = get_real(r, "KT");
    flooding->harmonic = get_switch(r, "HARMONIC");
    flooding->constant_force =
        magic >= WITH_CONSTANT_FORCE && get_switch(r, "CONST_FORCE_FLOODING");
    get_structure(r, "NREF", 1, &group->reference);
    get_structure(r, "NAV", 1, &group->average);
    for (hy_essential_use use = 0; use < HY_ESSENTIAL_USES; use++)
        has_centres |= get_vectors(r, use, group);
    get_structure(r, "NTARGET", 0, &group->target);
    get_structure(r, "NORIGIN", 0, &group->origin);
    if (has_centres && group->origin.count > 0)
        hy_refuse(&r->in, HY_INVALID,
                  "the group that ends at line %d has both an origin and centres for its "
                  "eigenvectors; give one of them",
                  r->line_number);
    return interval;
}

hy_status hy_edi_decode(const void *data, size_t size, int atom_count, hy_arena **arena,
                        hy_essential_options *out, hy_error *err)
{
    reader r = {.in = {.data = data, .size = size, .part = "a line", .arena = arena, .err = err},
                .atom_count = atom_count};
    hy_essential_options options = {0};

    *out = options;
    if (size == 0)
        return hy_fail(err, HY_INVALID, "the file is empty");
    do {
        const size_t count = (size_t)options.group_count;

        if ((count & (count - 1)) == 0) /* The room doubles. */
            options.groups =
                extend(&r, options.groups, count, HY_MAX(count, 1), sizeof *options.groups);
        if (!options.groups)
            break;

        const int interval = get_group(&r, &options.groups[options.group_count++]);

        if (count == 0) /* There is one table for all. */
            options.interval = interval;
    } while (!hy_at_end_of_text(&r.in));
    if (hy_decoding(&r.in))
        *out = options;
    return r.in.status;
}

static hy_status read_text(FILE *file, hy_bytes *bytes, hy_error *err)
{
    struct stat info;
    const bool is_large = fstat(fileno(file), &info) == 0 && info.st_size > HY_LARGEST_EDI;

    /* The decoder rejects a file at its first zero byte, so what follows is not needed. */
    for (size_t seen = 0; !is_large && !feof(file) && bytes->size <= HY_LARGEST_EDI;
         seen = bytes->size) {
        HY_TRY(hy_bytes_read_more(bytes, file, err));
        if (memchr(bytes->data + seen, 0, bytes->size - seen))
            break;
    }
    if (is_large || bytes->size > HY_LARGEST_EDI)
        return hy_fail(err, HY_UNSUPPORTED, "an .edi file may have at most %d MB",
                       HY_LARGEST_EDI >> 20);
    return HY_OK;
}

hy_status hy_edi_read(const char *path, int atom_count, hy_arena **arena, hy_essential_options *out,
                      hy_error *err)
{
    FILE *file = fopen(path, "rbe");
    hy_bytes bytes = {0};

    if (!file)
        return hy_fail(err, HY_IO, "%s: cannot open: %s", path, strerror(errno));

    hy_status status = read_text(file, &bytes, err);

    fclose(file);
    if (status == HY_OK)
        status = hy_edi_decode(bytes.data, bytes.size, atom_count, arena, out, err);
    if (status != HY_OK)
        hy_error_prefix(err, "%s", path);
    free(bytes.data);
    return status;
}
