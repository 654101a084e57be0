/* Reads .edr files. */
#include "base/alloc.h"
#include "formats/edr.h"
#include "formats/edr_layout.h"
#include "formats/records.h"

#include <endian.h>
#include <limits.h>
#include <math.h>
#include <string.h>

enum { OLDEST_VERSION = 4, VERSION_WITH_DT = 5 };

/* The types of a data block's arrays. */
enum { INTS, FLOATS, DOUBLES, INT64S, CHARS, STRINGS, TYPES };

static const hy_signature signature = {"energy file (.edr)", 0, 4, "\xff\xff\x26\xfd"};

struct hy_edr {
    hy_records records;
    hy_arena *arena; /* Owns the terms and the frame's arrays. */
    int term_count;
    hy_edr_term *terms;
    hy_edr_frame frame;
    bool has_energies; /* Whether the latest frame does. */
};

static int get_version(hy_decoder *in)
{
    const int version = hy_get_int(in);

    if (version < OLDEST_VERSION || version > HY_EDR_VERSION)
        hy_refuse(in, HY_UNSUPPORTED, "it has format version %d, and Halyard reads %d and %d",
                  version, OLDEST_VERSION, HY_EDR_VERSION);
    return version;
}

static void read_header(hy_decoder *in, void *context)
{
    hy_edr *edr = context;

    in->part = "the list of terms";
    hy_skip(in, 1, signature.size);
    get_version(in);
    edr->term_count = hy_get_count(in, 8);
    const size_t count = (size_t)edr->term_count;

    if (!HY_MAKE(in, &edr->terms, count) || !HY_MAKE(in, &edr->frame.values, count) ||
        !HY_MAKE(in, &edr->frame.sum, count) || !HY_MAKE(in, &edr->frame.squared_deviation, count))
        return;
    for (size_t i = 0; i < count; i++) {
        edr->terms[i].name = hy_get_string(in);
        edr->terms[i].unit = hy_get_string(in);
    }
}

hy_status hy_edr_open(const char *path, hy_edr **out, hy_error *err)
{
    bool found = false;
    hy_edr *edr;

    *out = NULL;
    HY_TRY(HY_NEW(&edr, 1, err));
    hy_status status = hy_records_open(&edr->records, path, &signature, err);

    if (status == HY_OK)
        status = hy_records_next(&edr->records, read_header, edr, &found, err);
    if (status == HY_OK && !found)
        status = hy_fail(err, HY_INVALID, "%s: the file is cut off in the list of terms", path);
    if (status != HY_OK) {
        hy_edr_close(edr);
        return status;
    }
    edr->arena = edr->records.arena;
    edr->records.arena = NULL;
    *out = edr;
    return HY_OK;
}

const hy_edr_term *hy_edr_terms(const hy_edr *edr, int *count)
{
    *count = edr->term_count;
    return edr->terms;
}

/* A frame describes its data blocks before its energies, and has their data after them. Without
 * `data`, this only passes over the description. Returns the count of arrays. */
static int get_blocks(hy_decoder *description, hy_decoder *data, hy_edr_array *arrays)
{
    int count = 0;

    for (int blocks = hy_get_count(description, 8); blocks > 0; blocks--) {
        const int id = hy_get_int(description);
        const int places = hy_get_count(description, 8);

        for (int place = 0; place < places; place++, count++) {
            const int type = hy_get_index(description, TYPES, "the type of a data block");
            const int length = hy_get_index(description, INT_MAX, "the length of a data block");

            if (!data)
                continue;
            arrays[count] = (hy_edr_array){id, place, type, type <= DOUBLES ? length : 0, NULL};
            if (type != STRINGS)
                arrays[count].data =
                    hy_skip(data, (size_t)length, type == DOUBLES || type == INT64S ? 8 : 4);
            for (int i = 0; type == STRINGS && i < length && hy_decoding(data); i++)
                hy_get_long_string(data);
        }
    }
    return count;
}

/* The decoder's own functions check each number, which is too slow for a campaign's gigabytes. */
static inline double real_at(const unsigned char *reals, size_t index, bool double_precision)
{
    union {
        uint32_t bits;
        float value;
    } single;
    union {
        uint64_t bits;
        double value;
    } full;

    if (!double_precision) {
        memcpy(&single.bits, reals + 4 * index, 4);
        single.bits = be32toh(single.bits);
        return single.value;
    }
    memcpy(&full.bits, reals + 8 * index, 8);
    full.bits = be64toh(full.bits);
    return full.value;
}

double hy_edr_array_value(const hy_edr_array *array, int index)
{
    uint32_t bits;

    if (array->type != INTS)
        return real_at(array->data, (size_t)index, array->type == DOUBLES);
    memcpy(&bits, array->data + 4 * (size_t)index, 4);
    return (int32_t)be32toh(bits);
}

static void get_energies(hy_decoder *in, size_t count, bool summed, hy_edr_frame *frame)
{
    const size_t each = summed ? 3 : 1;
    const bool wide = in->double_precision;
    const unsigned char *reals = hy_skip(in, count, each * hy_real_size(in));

    for (size_t i = 0; reals && i < count; i++) {
        frame->values[i] = real_at(reals, each * i, wide);
        frame->squared_deviation[i] = summed ? real_at(reals, each * i + 1, wide) : 0;
        frame->sum[i] = summed ? real_at(reals, each * i + 2, wide) : frame->values[i];
    }
}

static void get_mark(hy_decoder *in)
{
    const size_t start = in->at;

    if (hy_get_float(in) != HY_EDR_FRAME_MARK) {
        in->at = start;
        in->double_precision = true;
        if (hy_get_double(in) != HY_EDR_FRAME_MARK)
            hy_damaged(in, "no frame starts here");
    }
    if (hy_get_int(in) != HY_EDR_FRAME_MAGIC)
        hy_damaged(in, "no frame starts here");
}

static void read_frame(hy_decoder *in, void *context)
{
    hy_edr *edr = context;
    hy_edr_frame *frame = &edr->frame;

    get_mark(in);
    const int version = get_version(in);

    frame->time = hy_get_double(in);
    frame->step = hy_get_int64(in);
    const int samples = hy_get_index(in, INT_MAX, "the count of samples");

    frame->samples = HY_MAX(samples, 1);
    frame->steps = hy_get_int64(in);
    hy_skip(in, version >= VERSION_WITH_DT, 8);
    const int count = hy_get_int(in);

    edr->has_energies = count != 0;
    if (edr->has_energies && count != edr->term_count)
        hy_damaged(in, "it has %d terms, and the file lists %d", count, edr->term_count);
    if (!(fabs(frame->time) < 1e30))
        hy_damaged(in, "its time is %g", frame->time);
    hy_skip(in, 1, 4);
    hy_decoder description = *in;

    frame->array_count = get_blocks(in, NULL, NULL);
    hy_skip(in, 3, 4);
    get_energies(in, (size_t)count, samples > 0, frame);
    if (frame->array_count > 0 && HY_MAKE(in, &frame->arrays, (size_t)frame->array_count))
        get_blocks(&description, in, frame->arrays);
}

hy_status hy_edr_next(hy_edr *edr, const hy_edr_frame **frame, hy_error *err)
{
    bool found = true;

    *frame = NULL;
    while (found && !*frame) {
        HY_TRY(hy_records_next(&edr->records, read_frame, edr, &found, err));
        if (found && edr->has_energies)
            *frame = &edr->frame;
    }
    return HY_OK;
}

bool hy_edr_is_cut_off(const hy_edr *edr)
{
    return edr->records.cut_off;
}

void hy_edr_close(hy_edr *edr)
{
    if (edr) {
        hy_records_close(&edr->records);
        hy_arena_free(edr->arena);
    }
    free(edr);
}
