/* The parts of a checkpoint for AWH, and for an expanded ensemble outside the modular simulator. */
#include "base/alloc.h"
#include "formats/cpt_arrays.h"
#include "formats/cpt_layout.h"
#include "formats/tpr_parts.h"
#include "system/perturbation.h"
#include "system/sampling_state.h"

#include <string.h>

/* AWH. One walk through its records serves for writing and for reading. */

enum { AWH_FLAGS = 0x3ff, MOST_TENSOR_ELEMENTS = 10, BYTES_OF_BLOCK = 84 };

/* One of the two is NULL. */
typedef struct {
    hy_encoder *out;
    hy_decoder *in;
} channel;

/* `types` has a letter for each number: d for a double, i for an int, and l for a 64-bit one. */
static void transfer(channel c, const char *types, double *values)
{
    for (size_t i = 0; types[i]; i++) {
        if (c.in)
            values[i] = types[i] == 'd'   ? hy_get_double(c.in)
                        : types[i] == 'i' ? hy_get_int(c.in)
                                          : (double)hy_get_int64(c.in);
        else if (types[i] == 'd')
            hy_put_double(c.out, values[i]);
        else if (types[i] == 'i')
            hy_put_int(c.out, (int64_t)fmin(values[i], INT32_MAX));
        else
            hy_put_int64(c.out, (int64_t)values[i]);
    }
}

static void transfer_stage(channel c, hy_awh_summary *s)
{
    transfer(c, "i", &s->in_initial_stage);
    transfer(c, "i", &s->awaits_flat_histogram);
    transfer(c, "d", &s->histogram_size);
    transfer(c, "i", &s->points);
}

static const char *point_types(int version)
{
    return version >= HY_CPT_WITH_AWH_OWN_WEIGHTS ? "dddddddldddd" : "dddddddlddd";
}

static void transfer_progress(channel c, hy_awh_summary *s)
{
    double changed[2] = {0, s->points - 1}; /* The corners of what the next update must cover. */
    double shape[3] = {s->points, s->tensor_elements, HY_AWH_BLOCK_LENGTHS};

    transfer(c, "i", &s->umbrella);
    transfer(c, "ii", changed);
    transfer(c, "d", &s->log_sample_weight);
    transfer(c, "d", &s->log_weight_at_covering);
    transfer(c, "l", &s->updates);
    transfer(c, "iii", shape);
    s->tensor_elements = shape[1];
    if (c.in && (shape[0] != s->points || shape[1] < 1 || shape[1] > MOST_TENSOR_ELEMENTS ||
                 shape[2] != HY_AWH_BLOCK_LENGTHS))
        hy_damaged(c.in, "the friction does not fit the grid");
}

/* Returns where the next bias starts. */
static double *transfer_bias(channel c, int version, double *bias)
{
    hy_awh_summary *s = (hy_awh_summary *)bias;

    transfer_stage(c, s);

    hy_awh_point *points = (hy_awh_point *)(s + 1);
    hy_awh_block *blocks = (hy_awh_block *)(points + (size_t)s->points);

    for (hy_awh_point *p = points; p < points + (size_t)s->points; p++) {
        transfer(c, point_types(version), (double *)p);
        if (c.in && version < HY_CPT_WITH_AWH_OWN_WEIGHTS)
            p->own_weight = p->total_weight;
    }
    transfer_progress(c, s);

    const size_t elements = (size_t)s->tensor_elements;
    const size_t count = (size_t)s->points * HY_AWH_BLOCK_LENGTHS * elements;

    for (size_t i = 0; i < count; i++)
        transfer(c, "dddddddddid", (double *)(blocks + i));
    /* GROMACS keeps what the elements of a tensor have in common only in the last. */
    for (size_t i = 0; c.in && i < count; i++) {
        const hy_awh_block own = blocks[i];

        blocks[i] = blocks[i - i % elements + elements - 1];
        blocks[i].x = own.x;
        blocks[i].y = own.y;
        blocks[i].weighted_x = own.weighted_x;
        blocks[i].weighted_y = own.weighted_y;
        blocks[i].covariance = own.covariance;
    }
    return (double *)(blocks + count);
}

static void transfer_awh(channel c, int version, double *state)
{
    double *bias = state + HY_AWH_FIRST_BIAS;

    transfer(c, "i", state + HY_AWH_BIAS_COUNT);
    for (int n = 0; n < (int)state[HY_AWH_BIAS_COUNT]; n++)
        bias = transfer_bias(c, version, bias);
    transfer(c, "d", state + HY_AWH_ENERGY_OFFSET);
}

unsigned hy_cpt_awh_flags(const hy_cpt *cpt)
{
    return cpt->awh.values ? AWH_FLAGS : 0;
}

void hy_cpt_put_awh(hy_encoder *out, const hy_cpt *cpt)
{
    if (cpt->awh.values)
        transfer_awh((channel){.out = out}, cpt->version, cpt->awh.values);
}

/* Passes over the state, and returns how many doubles it takes. */
static size_t measure_awh(hy_decoder *in, int version)
{
    const channel c = {.in = in};
    size_t length = HY_AWH_FIRST_BIAS;

    for (int n = hy_get_count(in, BYTES_OF_BLOCK); n > 0 && hy_decoding(in); n--) {
        hy_awh_summary s = {0};

        transfer_stage(c, &s);
        if (s.points < 1)
            hy_damaged(in, "a grid has %.0f points", s.points);
        hy_skip(in, (size_t)fmax(s.points, 0), 8 * strlen(point_types(version)));
        transfer_progress(c, &s);
        if (!hy_decoding(in))
            return 0;
        hy_skip(in, (size_t)(s.points * s.tensor_elements) * HY_AWH_BLOCK_LENGTHS, BYTES_OF_BLOCK);
        length += hy_awh_bias_length((size_t)s.points, (size_t)s.tensor_elements);
    }
    return length;
}

void hy_cpt_get_awh(hy_decoder *in, unsigned flags, hy_cpt *cpt)
{
    const size_t start = in->at;
    double *state;

    if (flags == 0)
        return;
    in->part = "the state of AWH";
    if (flags != AWH_FLAGS)
        hy_damaged(in, "its flags are 0x%x", flags);

    const size_t length = measure_awh(in, cpt->version);

    if (!hy_decoding(in) || !HY_MAKE(in, &state, length))
        return;
    in->at = start;
    transfer_awh((channel){.in = in}, cpt->version, state);
    cpt->awh = (hy_array){HY_STATE_AWH, HY_DOUBLES, length, state};
}

/* An expanded ensemble. There is a flag for each part. Before GROMACS 2025 there is no HY_VISITS,
 * and the later flags move down. Before 2026 each row of a matrix is an array. */

enum { ALL_PARTS = (1U << HY_EXPANDED_PARTS) - 1 };

static bool holds_integers(int part)
{
    return part <= HY_VISITS;
}

static size_t length_of(int part, int states)
{
    return (size_t)(hy_expanded_start(part + 1, states) - hy_expanded_start(part, states));
}

unsigned hy_cpt_expanded_flags(const hy_cpt *cpt)
{
    if (!cpt->expanded.values || cpt->modular)
        return 0;
    return cpt->tpr_version >= HY_TPR_LAMBDA_COUNTS ? ALL_PARTS : ALL_PARTS >> 1;
}

void hy_cpt_put_expanded(hy_encoder *out, const hy_cpt *cpt)
{
    const int states = cpt->expanded_states;

    for (int part = 0; part < HY_EXPANDED_PARTS && hy_cpt_expanded_flags(cpt); part++) {
        const double *values = (double *)cpt->expanded.values + hy_expanded_start(part, states);
        const size_t length = length_of(part, states);
        const size_t row = cpt->tpr_version < HY_TPR_AWH_HISTOGRAM_TOLERANCE
                               ? HY_MIN(length, (size_t)states)
                               : length;

        if (part == HY_VISITS && cpt->tpr_version < HY_TPR_LAMBDA_COUNTS)
            continue;
        for (size_t i = 0; i < length; i++) {
            if (i % row == 0) {
                hy_put_int(out, (int64_t)row);
                hy_put_int(out, holds_integers(part) ? HY_CPT_INTS : HY_CPT_FLOATS);
            }
            if (holds_integers(part))
                hy_put_int(out, (int64_t)fmin(values[i], INT32_MAX));
            else
                hy_put_float(out, values[i]);
        }
    }
}

bool hy_cpt_make_expanded(hy_decoder *in, double states, hy_cpt *cpt)
{
    double *values;

    if (!(states >= 1 && states <= HY_MOST_LAMBDA_STATES))
        hy_damaged(in, "an expanded ensemble has %g states", states);
    if (!hy_decoding(in))
        return false;
    cpt->expanded_states = (int)states;

    const size_t length = (size_t)hy_expanded_start(HY_EXPANDED_PARTS, cpt->expanded_states);

    if (HY_MAKE(in, &values, length))
        cpt->expanded = (hy_array){HY_STATE_EXPANDED, HY_DOUBLES, length, values};
    return hy_decoding(in);
}

void hy_cpt_copy_samples_to_visits(hy_cpt *cpt)
{
    const int states = cpt->expanded_states;
    double *state = cpt->expanded.values;

    memcpy(state + hy_expanded_start(HY_VISITS, states),
           state + hy_expanded_start(HY_SAMPLES, states), states * sizeof *state);
}

static void get_part(hy_decoder *in, int part, int states, double *values)
{
    const size_t length = length_of(part, states);

    for (size_t done = 0; done < length && hy_decoding(in);) {
        const size_t row = (size_t)hy_get_count(in, 4);
        const int type = hy_get_index(in, HY_CPT_DOUBLES + 1, "the type of an array");

        if (row == 0 || row > length - done || (type == HY_CPT_INTS) != holds_integers(part))
            hy_damaged(in, "an array has the wrong length or type");
        in->double_precision = type == HY_CPT_DOUBLES;
        for (size_t i = 0; i < row && hy_decoding(in); i++)
            values[done++] = type == HY_CPT_INTS ? hy_get_int(in) : hy_get_real(in);
    }
}

void hy_cpt_get_expanded(hy_decoder *in, unsigned flags, hy_cpt *cpt)
{
    const int states = cpt->expanded_states;
    const bool has_visits = flags >> HY_TRANSITION_COUNTS & 1;
    const unsigned before_visits = (1U << HY_VISITS) - 1;
    const unsigned parts =
        has_visits ? flags : (flags & before_visits) | (flags & ~before_visits) << 1;

    if (flags == 0)
        return;
    in->part = "the state of the expanded ensemble";
    if (parts >> HY_TRANSITION_COUNTS != 1)
        hy_damaged(in, "its flags are 0x%x", flags);
    if (!hy_cpt_make_expanded(in, states, cpt))
        return;

    double *state = cpt->expanded.values;

    for (int part = 0; part < HY_EXPANDED_PARTS; part++)
        if (parts >> part & 1)
            get_part(in, part, states, state + hy_expanded_start(part, states));
    if (!has_visits)
        hy_cpt_copy_samples_to_visits(cpt);
}
