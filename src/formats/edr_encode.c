/* Keeps a run's energy sums, and writes .edr files in single precision. */
#include "base/alloc.h"
#include "formats/edr.h"
#include "formats/edr_layout.h"
#include "formats/encoder.h"

#include <limits.h>
#include <string.h>

hy_status hy_energy_sums_init(hy_energy_sums *sums, int term_count, int64_t first_step,
                              hy_error *err)
{
    *sums = (hy_energy_sums){.term_count = term_count, .next_step = first_step};
    HY_TRY(HY_NEW(&sums->sum, 3 * (size_t)term_count, err));
    sums->squared_deviation = sums->sum + term_count;
    sums->total_sum = sums->squared_deviation + term_count;
    return HY_OK;
}

void hy_energy_sums_release(hy_energy_sums *sums)
{
    free(sums->sum);
    free(sums->waiting.values);
    *sums = (hy_energy_sums){0};
}

bool hy_energy_sums_restore(hy_energy_sums *sums, const hy_energy_sums *saved)
{
    const bool same = saved->term_count == sums->term_count;

    sums->next_step = saved->next_step;
    sums->steps = same ? saved->steps : 0;
    sums->samples = same ? saved->samples : 0;
    sums->total_steps = same ? saved->total_steps : 0;
    sums->total_samples = same ? saved->total_samples : 0;
    for (int i = 0; i < sums->term_count; i++) {
        sums->sum[i] = same ? saved->sum[i] : 0;
        sums->squared_deviation[i] = same ? saved->squared_deviation[i] : 0;
        sums->total_sum[i] = same ? saved->total_sum[i] : 0;
    }
    return same || saved->term_count == 0;
}

static void count_steps_through(hy_energy_sums *sums, int64_t step)
{
    const int64_t steps = HY_MAX(step + 1 - sums->next_step, 0);

    sums->steps += steps;
    sums->total_steps += steps;
    sums->next_step = step + 1;
}

void hy_energy_sums_add(hy_energy_sums *sums, int64_t step, const double *values)
{
    const double before = (double)sums->samples;

    for (int i = 0; i < sums->term_count; i++) {
        /* Welford's update, which does not cancel as a sum of squares would. */
        const double deviation = sums->samples > 0 ? values[i] - sums->sum[i] / before : 0;

        sums->squared_deviation[i] += deviation * deviation * before / (before + 1);
        sums->sum[i] += values[i];
        sums->total_sum[i] += values[i];
    }
    sums->samples++;
    sums->total_samples++;
    count_steps_through(sums, step);
}

hy_status hy_edr_encode_header(const hy_edr_term *terms, int term_count, hy_bytes *out,
                               hy_error *err)
{
    hy_encoder edr = hy_encoder_begin(out, err);

    hy_put_int(&edr, HY_EDR_FILE_MAGIC);
    hy_put_int(&edr, HY_EDR_VERSION);
    hy_put_int(&edr, term_count);
    for (int i = 0; i < term_count; i++) {
        hy_put_string(&edr, terms[i].name);
        hy_put_string(&edr, terms[i].unit);
    }
    return hy_encoder_end(&edr);
}

static const hy_edr_values *arrays_of(const hy_edr_block *block)
{
    return block->long_list ? block->long_list : block->array;
}

static void describe_block(hy_encoder *edr, const hy_edr_block *block)
{
    hy_put_int(edr, block->id);
    hy_put_int(edr, block->array_count);
    for (int a = 0; a < block->array_count; a++) {
        hy_put_int(edr, arrays_of(block)[a].type);
        hy_put_int(edr, arrays_of(block)[a].length);
    }
}

static void put_block(hy_encoder *edr, const hy_edr_block *block)
{
    for (int a = 0; a < block->array_count; a++) {
        const void *values = arrays_of(block)[a].values;

        for (int i = 0; i < arrays_of(block)[a].length; i++) {
            if (arrays_of(block)[a].type == HY_EDR_INTS)
                hy_put_int(edr, ((const int *)values)[i]);
            else if (arrays_of(block)[a].type == HY_EDR_FLOATS)
                hy_put_float(edr, ((const float *)values)[i]);
            else if (arrays_of(block)[a].type == HY_EDR_DOUBLES)
                hy_put_double(edr, ((const double *)values)[i]);
            else
                hy_put_int64(edr, ((const int64_t *)values)[i]);
        }
    }
}

hy_status hy_edr_encode_frame(hy_energy_sums *sums, int64_t step, double time, double dt,
                              const double *values, hy_bytes *out, hy_error *err)
{
    return hy_edr_encode_frame_and_blocks(sums, step, time, dt, values, NULL, 0, out, err);
}

hy_status hy_edr_encode_frame_and_blocks(hy_energy_sums *sums, int64_t step, double time, double dt,
                                         const double *values, const hy_edr_block *blocks,
                                         int block_count, hy_bytes *out, hy_error *err)
{
    /* A single sample is not stored as a sum. */
    const bool with_sums = sums->samples > 1 && sums->samples <= INT_MAX;
    const size_t count = (size_t)sums->term_count;
    hy_encoder edr = hy_encoder_begin(out, err);

    count_steps_through(sums, step);
    hy_put_float(&edr, HY_EDR_FRAME_MARK);
    hy_put_int(&edr, HY_EDR_FRAME_MAGIC);
    hy_put_int(&edr, HY_EDR_VERSION);
    hy_put_double(&edr, time);
    hy_put_int64(&edr, step);
    hy_put_int(&edr, with_sums ? sums->samples : 0);
    hy_put_int64(&edr, sums->steps);
    hy_put_double(&edr, dt);
    hy_put_int(&edr, sums->term_count);
    hy_put_int(&edr, 0); /* Reserved */
    hy_put_int(&edr, block_count);
    for (int b = 0; b < block_count; b++)
        describe_block(&edr, &blocks[b]);
    hy_put_int(&edr, (int64_t)(count * 4 * sizeof(float))); /* GROMACS tells the precision by it. */
    hy_put_int64(&edr, 0);                                  /* Reserved */
    for (size_t i = 0; i < count; i++) {
        hy_put_float(&edr, values[i]);
        if (with_sums) {
            hy_put_float(&edr, sums->squared_deviation[i]);
            hy_put_float(&edr, sums->sum[i]);
        }
    }
    for (int b = 0; b < block_count; b++)
        put_block(&edr, &blocks[b]);
    HY_TRY(hy_encoder_end(&edr));
    sums->steps = sums->samples = 0;
    memset(sums->sum, 0, count * sizeof *sums->sum);
    memset(sums->squared_deviation, 0, count * sizeof *sums->squared_deviation);
    return HY_OK;
}
