/* A header of 256 words, an extended header, and the values, section by section and row by row.
 * See Cheng et al., J. Struct. Biol. 192, 146 (2015). */
#include "formats/mrc.h"

#include "base/alloc.h"

#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

/* The words of the header, from 0. Counts and starts are of columns, rows and sections; the other
 * triples are in x, y and z. Lengths are in angstroms. */
enum {
    COUNTS = 0,
    MODE = 3,
    STARTS = 4,
    CELL_INTERVALS = 7,
    CELL_LENGTHS = 10,
    CELL_ANGLES = 13,
    AXES = 16,
    EXTENDED_BYTES = 23,
    IMOD_STAMP = 38,
    IMOD_FLAGS = 39,
    ORIGIN = 49,
    LABELS = 56,
    HEADER_WORDS = 256
};

enum { BYTES = 0, SHORTS = 1, FLOATS = 2, UNSIGNED_SHORTS = 6, HALVES = 12 };
enum { MOST_ALONG_AN_AXIS = 65535, WRITTEN_BY_IMOD = 1146047817, LABEL_BYTES = 80 };

static const double nm_per_angstrom = 0.1;

typedef struct {
    unsigned char bytes[4 * HEADER_WORDS];
    bool big_endian;
    int mode, value_size;
    bool signed_bytes;
    int axis[3]; /* Along which the columns, rows and sections are counted. */
} header;

static uint32_t load(const header *h, const unsigned char *bytes, int size)
{
    uint32_t value = 0;

    for (int i = 0; i < size; i++)
        value = value << 8 | bytes[h->big_endian ? i : size - 1 - i];
    return value;
}

static float float_of_bits(uint32_t bits)
{
    float value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

static int32_t whole(const header *h, size_t word)
{
    return (int32_t)load(h, h->bytes + 4 * word, 4);
}

static double real(const header *h, size_t word)
{
    return float_of_bits(load(h, h->bytes + 4 * word, 4));
}

static float float_of_half(uint32_t bits)
{
    const int exponent = (int)(bits >> 10 & 31);
    const float fraction = (float)(bits & 1023);
    const float size = exponent == 31  ? INFINITY
                       : exponent == 0 ? ldexpf(fraction, -24)
                                       : ldexpf(1024 + fraction, exponent - 25);

    return bits >> 15 ? -size : size;
}

static float value_at(const header *h, const unsigned char *bytes)
{
    const uint32_t bits = load(h, bytes, h->value_size);

    switch (h->mode) {
    case FLOATS:
        return float_of_bits(bits);
    case HALVES:
        return float_of_half(bits);
    case SHORTS:
        return (int16_t)bits;
    default:
        return h->mode == BYTES && h->signed_bytes ? (float)(int8_t)bits : (float)bits;
    }
}

static bool has_counts(const header *h)
{
    for (int i = 0; i < 3; i++)
        if (whole(h, COUNTS + i) < 1 || whole(h, COUNTS + i) > MOST_ALONG_AN_AXIS)
            return false;
    return true;
}

/* Programs differ in the stamp that should tell the byte order, but the counts make sense in only
 * one. */
static hy_status read_header(FILE *file, header *h, hy_error *err)
{
    const size_t size = fread(h->bytes, 1, sizeof h->bytes, file);

    if (ferror(file))
        return hy_fail(err, HY_IO, "cannot read: %s", strerror(errno));
    h->big_endian = !has_counts(h);
    if (!has_counts(h) && memcmp(h->bytes, "\x1f\x8b", 2) == 0)
        return hy_fail(err, HY_INVALID, "the map is compressed; unpack it with gunzip");
    if (size < sizeof h->bytes || !has_counts(h))
        return hy_fail(err, HY_INVALID, "not an MRC or CCP4 map of 1 to %d voxels along each axis",
                       MOST_ALONG_AN_AXIS);
    h->mode = whole(h, MODE);
    if (h->mode != BYTES && h->mode != SHORTS && h->mode != FLOATS && h->mode != UNSIGNED_SHORTS &&
        h->mode != HALVES)
        return hy_fail(err, HY_UNSUPPORTED, "the map has mode %d; only 0, 1, 2, 6 and 12 are read",
                       h->mode);
    h->value_size = h->mode == BYTES ? 1 : h->mode == FLOATS ? 4 : 2;
    h->signed_bytes = whole(h, IMOD_STAMP) != WRITTEN_BY_IMOD || (whole(h, IMOD_FLAGS) & 1);
    return HY_OK;
}

static hy_status order_axes(header *h, hy_error *err)
{
    const bool unset = !whole(h, AXES) && !whole(h, AXES + 1) && !whole(h, AXES + 2);
    unsigned seen = 0;

    for (int i = 0; i < 3; i++) {
        const int axis = unset ? i + 1 : whole(h, AXES + i);

        h->axis[i] = axis >= 1 && axis <= 3 ? axis - 1 : 3;
        seen |= 1U << h->axis[i];
    }
    if (seen != 7)
        return hy_fail(err, HY_INVALID, "the map's axes are %d, %d and %d, not 1, 2 and 3",
                       whole(h, AXES), whole(h, AXES + 1), whole(h, AXES + 2));
    return HY_OK;
}

static hy_status check_upright(const header *h, hy_error *err)
{
    static const char turned[] = "Chimera rotation:";
    const char *advice = "resample it on a rectangular grid along x, y and z";

    for (int d = 0; d < 3; d++) {
        const double angle = real(h, CELL_ANGLES + d);

        if (angle != 0 && !(fabs(angle - 90) < 1e-3))
            return hy_fail(err, HY_UNSUPPORTED, "the map's cell has an angle of %g degrees; %s",
                           angle, advice);
    }
    for (size_t at = sizeof(int32_t) * LABELS; at < sizeof h->bytes; at += LABEL_BYTES)
        if (memcmp(h->bytes + at, turned, strlen(turned)) == 0)
            return hy_fail(err, HY_UNSUPPORTED, "a label says that the map is rotated; %s", advice);
    return HY_OK;
}

/* As in ChimeraX and GROMACS, an origin that is not zero takes the place of the starts. */
static hy_status place_grid(const header *h, hy_map *map, hy_error *err)
{
    const bool has_origin =
        real(h, ORIGIN) != 0 || real(h, ORIGIN + 1) != 0 || real(h, ORIGIN + 2) != 0;

    for (int i = 0; i < 3; i++) {
        const int d = h->axis[i];
        const int intervals = whole(h, CELL_INTERVALS + d);
        const double length = real(h, CELL_LENGTHS + d);

        if (intervals < 1 || !(length > 0) || !isfinite(length))
            return hy_fail(
                err, HY_INVALID,
                "the map has no voxel size: its cell is %g angstroms and %d voxels in %c", length,
                intervals, "xyz"[d]);
        map->size[d] = whole(h, COUNTS + i);
        map->spacing[d] = nm_per_angstrom * length / intervals;
        map->origin[d] = has_origin ? nm_per_angstrom * real(h, ORIGIN + d)
                                    : map->spacing[d] * whole(h, STARTS + i);
        if (!isfinite(map->origin[d]))
            return hy_fail(err, HY_INVALID, "the map's origin is not a number");
    }
    if (hy_map_voxels(map) > HY_MAX_VOXELS)
        return hy_fail(err, HY_UNSUPPORTED,
                       "the map has %d x %d x %d voxels, more than %d in all; crop it",
                       map->size[0], map->size[1], map->size[2], HY_MAX_VOXELS);
    return HY_OK;
}

static hy_status find_values(FILE *file, const header *h, const hy_map *map, hy_error *err)
{
    const int64_t first = (int64_t)sizeof h->bytes + whole(h, EXTENDED_BYTES);
    const int64_t end = first + hy_map_voxels(map) * h->value_size;

    if (whole(h, EXTENDED_BYTES) < 0)
        return hy_fail(err, HY_INVALID, "the map's extended header has a negative length");
    if (fseeko(file, 0, SEEK_END) == 0 && ftello(file) < end)
        return hy_fail(err, HY_INVALID, "the map is cut short: it has %lld of %lld bytes",
                       (long long)ftello(file), (long long)end);
    if (fseeko(file, first, SEEK_SET) != 0)
        return hy_fail(err, HY_IO, "cannot read: %s", strerror(errno));
    return HY_OK;
}

/* `row` is working memory. */
static hy_status read_values(FILE *file, const header *h, unsigned char *row, hy_map *map,
                             hy_error *err)
{
    const size_t stride[3] = {1, map->size[0], (size_t)map->size[0] * map->size[1]};
    const size_t columns = whole(h, COUNTS), rows = whole(h, COUNTS + 1);

    for (size_t r = 0; r < rows * whole(h, COUNTS + 2); r++) {
        float *to = map->values + r % rows * stride[h->axis[1]] + r / rows * stride[h->axis[2]];

        if (fread(row, h->value_size, columns, file) != columns)
            return hy_fail(err, HY_IO, "cannot read all of the map");
        for (size_t c = 0; c < columns; c++, to += stride[h->axis[0]]) {
            *to = value_at(h, row + c * h->value_size);
            if (!isfinite(*to))
                return hy_fail(err, HY_INVALID, "value %zu of the map is not a finite number",
                               r * columns + c + 1);
        }
    }
    return HY_OK;
}

hy_status hy_mrc_decode(FILE *file, hy_arena **arena, hy_map *map, hy_error *err)
{
    header h = {0};
    unsigned char *row;

    HY_TRY(read_header(file, &h, err));
    HY_TRY(order_axes(&h, err));
    HY_TRY(check_upright(&h, err));
    HY_TRY(place_grid(&h, map, err));
    HY_TRY(find_values(file, &h, map, err));
    map->values = hy_arena_allocate(arena, hy_map_voxels(map), sizeof *map->values, err);
    if (!map->values)
        return HY_NO_MEMORY;
    HY_TRY(HY_NEW(&row, (size_t)whole(&h, COUNTS) * h.value_size, err));
    const hy_status status = read_values(file, &h, row, map, err);

    free(row);
    return status;
}

hy_status hy_mrc_read(const char *path, hy_arena **arena, hy_map *map, hy_error *err)
{
    FILE *file = fopen(path, "rbe");

    if (!file)
        return hy_fail(err, HY_IO, "%s: cannot open: %s", path, strerror(errno));
    const hy_status status = hy_mrc_decode(file, arena, map, err);

    (void)fclose(file);
    if (status != HY_OK)
        hy_error_prefix(err, "%s", path);
    return status;
}
