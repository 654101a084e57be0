/* Reads .xtc frames. */
#include "formats/frame_decoders.h"
#include "formats/xtc_packing.h"

#include <limits.h>

/* Past the end it gives zeros; `at` then shows that it went too far. */
typedef struct bit_reader {
    const unsigned char *stream;
    size_t size, at;
    uint64_t pending; /* Its low `count` bits are not yet used. */
    int count;
} bit_reader;

/* At most 32. */
static uint32_t get_bits(bit_reader *in, int count)
{
    for (; in->count < count; in->count += 8, in->at++)
        in->pending = in->pending << 8 | (in->at < in->size ? in->stream[in->at] : 0);
    in->count -= count;
    return (uint32_t)(in->pending >> in->count & ((UINT64_C(1) << count) - 1));
}

static void get_triple(bit_reader *in, const uint32_t size[3], int bits, uint32_t value[3])
{
    hy_xtc_triple triple = 0;

    for (int done = 0; done < bits; done += 8)
        triple |= (hy_xtc_triple)get_bits(in, bits - done < 8 ? bits - done : 8) << done;
    for (int d = 2; d > 0; d--) {
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): get_packed refuses empty bounds. */
        const hy_xtc_triple rest = triple >> 64 ? triple / size[d] : (uint64_t)triple / size[d];

        value[d] = (uint32_t)(triple - rest * size[d]);
        triple = rest;
    }
    value[0] = (uint32_t)triple;
}

/* Positions are unsigned here so that those of a damaged file wrap harmlessly. */
static void get_anchor(bit_reader *in, const hy_xtc_bounds *bounds, uint32_t atom[3])
{
    if (!bounds->apart)
        get_triple(in, bounds->size, bounds->total_bits, atom);
    for (int d = 0; d < 3; d++)
        atom[d] =
            (bounds->apart ? get_bits(in, bounds->bits[d]) : atom[d]) + (uint32_t)bounds->low[d];
}

static void take_step(bit_reader *in, int bits, uint32_t atom[3])
{
    const uint32_t size = hy_xtc_step_size(bits);
    uint32_t step[3];

    get_triple(in, (uint32_t[]){size, size, size}, bits, step);
    for (int d = 0; d < 3; d++)
        atom[d] += step[d] - size / 2;
}

/* Returns whether the atom lies within the bounds. */
static bool store(const uint32_t atom[3], const hy_xtc_bounds *bounds, float unit, float x[3])
{
    bool inside = true;

    for (int d = 0; d < 3; d++) {
        x[d] = (float)(int32_t)atom[d] * unit;
        inside = inside && atom[d] - (uint32_t)bounds->low[d] < bounds->size[d];
    }
    return inside;
}

/* Returns whether the stream held exactly those atoms. */
static bool unpack(bit_reader *in, const hy_xtc_bounds *bounds, int64_t step_bits, float unit,
                   hy_frame *frame)
{
    int followers = 0;

    for (int i = 0; i < frame->atom_count; i += 1 + followers) {
        uint32_t atom[3];
        int change = 0;

        get_anchor(in, bounds, atom);
        if (get_bits(in, 1)) {
            const int code = (int)get_bits(in, 5);

            followers = code / 3;
            change = code % 3 - 1;
        }
        if (followers >= frame->atom_count - i ||
            (followers > 0 &&
             (step_bits < HY_XTC_MIN_STEP_BITS || step_bits > HY_XTC_MAX_STEP_BITS)) ||
            !store(atom, bounds, unit, frame->x[followers > 0 ? i + 1 : i]))
            return false;
        for (int k = 0; k < followers; k++) {
            take_step(in, (int)step_bits, atom);
            if (!store(atom, bounds, unit, frame->x[k == 0 ? i : i + 1 + k]))
                return false;
        }
        step_bits += change;
    }
    return in->at == in->size;
}

static void get_packed(hy_decoder *in, int magic, hy_frame *frame)
{
    const double precision = hy_get_float(in);
    hy_xtc_bounds bounds;

    for (int d = 0; d < 3; d++)
        bounds.low[d] = hy_get_int(in);
    for (int d = 0; d < 3; d++) {
        bounds.high[d] = hy_get_int(in);
        if (bounds.high[d] < bounds.low[d] || (int64_t)bounds.high[d] - bounds.low[d] >= INT_MAX)
            hy_damaged(in, "the bounds of the positions are impossible");
    }
    const int step_bits = hy_get_int(in);
    const size_t size =
        magic == HY_XTC_MAGIC_LARGE ? (size_t)hy_get_int64(in) : (uint32_t)hy_get_int(in);
    const size_t count = (size_t)frame->atom_count;

    if (precision < 1e-20)
        hy_damaged(in, "the precision is %g", precision);
    if (size < count / 4 || size > 13 * count) /* An atom takes from 2 to 99 bits. */
        hy_damaged(in, "%zu bytes cannot be the positions of %zu atoms", size, count);
    bit_reader bits = {.stream = hy_skip(in, size, 1), .size = size};

    hy_skip(in, -size % 4, 1);
    if (!HY_MAKE(in, &frame->x, count))
        return;
    hy_xtc_measure(&bounds);
    if (!unpack(&bits, &bounds, step_bits, (float)(1 / precision), frame))
        hy_damaged(in, "the positions of step %lld do not unpack", (long long)frame->step);
}

void hy_xtc_decode(hy_decoder *in, hy_frame *frame)
{
    const int magic = hy_get_int(in);

    in->finite_only = true;
    if (magic != HY_XTC_MAGIC && magic != HY_XTC_MAGIC_LARGE)
        hy_damaged(in, "no .xtc frame starts here");
    frame->atom_count = hy_get_index(in, INT_MAX, "the atom count");
    frame->step = hy_get_int(in);
    frame->time = hy_get_float(in);
    frame->has_step = frame->has_time = true;
    hy_get_vectors(in, frame->box, 3);
    if (hy_get_int(in) != frame->atom_count)
        hy_damaged(in, "its two atom counts differ");
    if (frame->atom_count <= HY_XTC_MAX_UNPACKED)
        hy_get_new_vectors(in, &frame->x, (size_t)frame->atom_count);
    else
        get_packed(in, magic, frame);
}
