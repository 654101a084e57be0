/* Writes .xtc frames. The format leaves the grouping of atoms and the size of steps to the writer:
 * we make groups as long as they can be, and steer the size towards whatever would store a sample
 * of the coming atoms in the fewest bits. */
#include "base/alloc.h"
#include "formats/encoder.h"
#include "formats/frame.h"
#include "formats/xtc_packing.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum {
    MAX_ATOMS = INT_MAX / 13, /* An atom takes at most 96 bits, and the stream's size is an int. */
    MAX_FOLLOWERS = 8,
    SAMPLE_ATOMS = 48,
    SAMPLE_INTERVAL = 2048,
    LIMIT = 1 << 29 /* Of a rounded component: other readers overflow on a range of 2^30. */
};

typedef struct bit_writer {
    unsigned char *next;
    uint64_t pending; /* Its low `count` bits are not yet stored. */
    int count;
} bit_writer;

/* At most 32. */
static inline void put_bits(bit_writer *out, uint32_t value, int count)
{
    out->pending = out->pending << count | value;
    out->count += count;
    if (out->count >= 32) {
        out->count -= 32;
        hy_store_big_endian(out->next, (uint32_t)(out->pending >> out->count));
        out->next += 4;
    }
}

static inline void put_triple(bit_writer *out, const uint32_t value[3], const uint32_t size[3],
                              int bits)
{
    hy_xtc_triple triple =
        (hy_xtc_triple)((uint64_t)value[0] * size[1] + value[1]) * size[2] + value[2];

    for (; bits >= 32; bits -= 32, triple >>= 32)
        put_bits(out, __builtin_bswap32((uint32_t)triple), 32);
    const int whole = bits - bits % 8;
    const uint32_t rest = (uint32_t)triple;
    const uint32_t bytes = (uint32_t)((uint64_t)__builtin_bswap32(rest) >> (32 - whole));

    put_bits(out, bytes << bits % 8 | rest >> whole, bits);
}

static void put_anchor(bit_writer *out, const int32_t atom[3], const hy_xtc_bounds *bounds)
{
    uint32_t offset[3];

    for (int d = 0; d < 3; d++)
        offset[d] = (uint32_t)(atom[d] - bounds->low[d]);
    if (!bounds->apart)
        put_triple(out, offset, bounds->size, bounds->total_bits);
    for (int d = 0; bounds->apart && d < 3; d++)
        put_bits(out, offset[d], bounds->bits[d]);
}

/* Whether the step between two atoms can be stored, and if so as what. */
static inline bool find_step(const int32_t from[3], const int32_t to[3], uint32_t size,
                             uint32_t step[3])
{
    for (int d = 0; d < 3; d++)
        step[d] = (uint32_t)(to[d] - from[d]) + size / 2;
    return HY_MAX(HY_MAX(step[0], step[1]), step[2]) < size;
}

/* Finds the longest group that starts with atoms[0]. Returns its count of followers. */
static inline int find_group(int32_t (*atoms)[3], int available, uint32_t size,
                             uint32_t steps[MAX_FOLLOWERS][3])
{
    const int most = HY_MIN(available - 1, MAX_FOLLOWERS);
    int followers = 0;

    for (int from = 1, to = 0; followers < most; from = to, to = followers + 1) {
        if (!find_step(atoms[from], atoms[to], size, steps[followers]))
            break;
        followers++;
    }
    return followers;
}

static int best_step_bits(int32_t (*atoms)[3], int count, int anchor_bits)
{
    int best = HY_XTC_MIN_STEP_BITS;
    int least_cost = INT_MAX;

    count = HY_MIN(count, SAMPLE_ATOMS);
    /* Every atom costs at least a step, which ends the search early. */
    for (int bits = best; bits < HY_XTC_MAX_STEP_BITS && bits * count < least_cost; bits++) {
        uint32_t steps[MAX_FOLLOWERS][3];
        int previous = -1;
        int cost = 0;

        for (int i = 0; i < count; i += 1 + previous) {
            const int followers = find_group(atoms + i, count - i, hy_xtc_step_size(bits), steps);

            cost += anchor_bits + (followers == previous ? 1 : 6) + followers * bits;
            previous = followers;
        }
        if (cost < least_cost) {
            least_cost = cost;
            best = bits;
        }
    }
    return best;
}

/* Returns the size in bytes. `stream` has room for 12 for each atom, and 4 more. */
static size_t pack(int32_t (*atoms)[3], int count, const hy_xtc_bounds *bounds, int step_bits,
                   unsigned char *stream)
{
    bit_writer out = {.next = stream};
    int wanted_bits = step_bits;
    int next_sample = SAMPLE_INTERVAL;
    int previous = -1;

    for (int i = 0; i < count; i += 1 + previous) {
        if (i >= next_sample && count - i >= SAMPLE_ATOMS) {
            wanted_bits = best_step_bits(atoms + i, count - i, bounds->total_bits);
            next_sample += SAMPLE_INTERVAL;
        }
        const uint32_t size = hy_xtc_step_size(step_bits);
        const uint32_t sizes[3] = {size, size, size};
        const int change = (wanted_bits > step_bits) - (wanted_bits < step_bits);
        uint32_t steps[MAX_FOLLOWERS][3];
        const int followers = find_group(atoms + i, count - i, size, steps);

        put_anchor(&out, atoms[followers > 0 ? i + 1 : i], bounds);
        if (followers == previous && change == 0)
            put_bits(&out, 0, 1);
        else
            put_bits(&out, 1U << 5 | (uint32_t)(3 * followers + change + 1), 6);
        for (int k = 0; k < followers; k++)
            put_triple(&out, steps[k], sizes, step_bits);
        step_bits += change;
        previous = followers;
    }
    const size_t size = (size_t)(out.next - stream) + (size_t)HY_CEIL_DIV(out.count, 8);

    put_bits(&out, 0, 32 - out.count);
    return size;
}

static hy_status round_positions(const hy_frame *frame, float precision, int32_t (*atoms)[3],
                                 hy_xtc_bounds *bounds, hy_error *err)
{
    int32_t low[3] = {LIMIT, LIMIT, LIMIT};
    int32_t high[3] = {-LIMIT, -LIMIT, -LIMIT};

    for (int i = 0; i < frame->atom_count; i++) {
        for (int d = 0; d < 3; d++) {
            const float scaled = frame->x[i][d] * precision;

            if (!(fabsf(scaled) < LIMIT))
                return hy_fail(err, HY_INVALID,
                               "atom %d of the frame at step %lld is at %g nm, and an .xtc file "
                               "with compressed-x-precision %g holds only up to %g nm",
                               i + 1, (long long)frame->step, frame->x[i][d], precision,
                               LIMIT / precision);
            atoms[i][d] = (int32_t)(scaled + copysignf(0.5F, scaled));
            low[d] = HY_MIN(low[d], atoms[i][d]);
            high[d] = HY_MAX(high[d], atoms[i][d]);
        }
    }
    memcpy(bounds->low, low, sizeof low);
    memcpy(bounds->high, high, sizeof high);
    hy_xtc_measure(bounds);
    return HY_OK;
}

static void put_packed(hy_encoder *xtc, int32_t (*atoms)[3], int count, const hy_xtc_bounds *bounds)
{
    const int step_bits = best_step_bits(atoms, count, bounds->total_bits);
    const size_t room = 12 * (size_t)count + 4;

    for (int d = 0; d < 3; d++)
        hy_put_int(xtc, bounds->low[d]);
    for (int d = 0; d < 3; d++)
        hy_put_int(xtc, bounds->high[d]);
    hy_put_int(xtc, step_bits);
    unsigned char *space = hy_put_space(xtc, 4 + room);

    if (!space)
        return;
    const size_t size = pack(atoms, count, bounds, step_bits, space + 4);

    hy_store_big_endian(space, (uint32_t)size);
    xtc->bytes->size -= room - HY_ROUND_UP(size, 4);
}

hy_status hy_xtc_encode(const hy_frame *frame, double precision, hy_bytes *out, hy_error *err)
{
    const int count = frame->atom_count;
    hy_xtc_bounds bounds = {0};
    int32_t(*atoms)[3];

    if (count > MAX_ATOMS)
        return hy_fail(err, HY_UNSUPPORTED, "an .xtc frame holds at most %d atoms", MAX_ATOMS);
    if (!((float)precision > 0))
        return hy_fail(err, HY_INVALID, "compressed-x-precision is %g, not positive", precision);
    HY_TRY(HY_NEW(&atoms, (size_t)count, err));
    hy_encoder xtc = hy_encoder_begin(out, err);

    xtc.status = round_positions(frame, (float)precision, atoms, &bounds, err);
    hy_put_int(&xtc, HY_XTC_MAGIC);
    hy_put_int(&xtc, count);
    hy_put_int(&xtc, frame->step);
    hy_put_float(&xtc, frame->time);
    hy_put_floats(&xtc, frame->box, 9);
    hy_put_int(&xtc, count);
    if (count <= HY_XTC_MAX_UNPACKED) {
        hy_put_floats(&xtc, frame->x, 3 * (size_t)count);
    } else if (xtc.status == HY_OK) {
        hy_put_float(&xtc, precision);
        put_packed(&xtc, atoms, count, &bounds);
    }
    free(atoms);
    return hy_encoder_end(&xtc);
}
