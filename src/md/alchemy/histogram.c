#include "md/alchemy/histogram.h"

#include "base/alloc.h"

#include <float.h>
#include <math.h>

/* A histogram starts at the bin of the lowest sample. Its last bin takes all beyond it. */
typedef struct {
    double doubles[2 + HY_LAMBDA_KINDS]; /* A lone lambda or -1, the spacing, any other lambdas. */
    int64_t numbers[5]; /* Histograms, their content, the first bin of each, the kind of slope. */
    hy_edr_values arrays[4];
} description;

bool hy_wants_histograms(const hy_fep_options *fep)
{
    return fep->dh_hist_size > 0 && fep->dh_hist_spacing >= 10 * FLT_EPSILON;
}

/* Counts the samples, divided by `spacing`. Returns the bins in use, with an empty one after them
 * if there is room: that shows that none overflowed. */
static int fill(const hy_edr_values *samples, double spacing, int bins, int *counts, int64_t *first)
{
    const float *values = samples->values;
    const double farthest = 1e18;
    double lowest = farthest;
    int highest = 0;

    for (int i = 0; i < samples->length; i++)
        lowest = fmin(lowest, floor(values[i] / spacing));
    *first = (int64_t)fmax(lowest, -farthest);
    for (int i = 0; i < samples->length; i++) {
        const int bin = (int)fmin(floor(values[i] / spacing) - lowest, bins - 1);

        counts[bin]++;
        highest = HY_MAX(highest, bin);
    }
    return HY_MIN(highest + 2, bins);
}

hy_status hy_make_histogram(const hy_fep_options *fep, hy_energy_blocks *frame, hy_edr_block *block,
                            hy_error *err)
{
    const int *labels = block->array[0].values;
    const double *lambdas = block->array[1].values;
    const int kinds = block->array[1].length, bins = fep->dh_hist_size;
    description *d = hy_arena_allocate(&frame->arena, 1, sizeof *d, err);
    int *counts = hy_arena_allocate(&frame->arena, (size_t)2 * bins, sizeof *counts, err);
    int made = 0;

    if (!d || !counts)
        return HY_NO_MEMORY;
    d->doubles[0] = kinds == 1 ? lambdas[0] : -1;
    d->doubles[1] = fep->dh_hist_spacing;
    for (int i = 0; i < kinds; i++)
        d->doubles[2 + i] = lambdas[i];
    /* As in GROMACS, a slope but the first that overflows is counted from its highest sample too.
     */
    for (bool more = block->array[2].length > 0; more; counts += bins) {
        const int used = fill(&block->array[2], (made ? -1 : 1) * fep->dh_hist_spacing, bins,
                              counts, &d->numbers[2 + made]);

        d->arrays[2 + made++] = (hy_edr_values){HY_EDR_INTS, used, counts};
        more = made == 1 && labels[1] > 0 && counts[bins - 1] > 0;
    }
    d->numbers[0] = made;
    d->numbers[1] = labels[0];
    d->numbers[2 + made] = labels[1];
    d->arrays[0] = (hy_edr_values){HY_EDR_DOUBLES, kinds > 1 ? 2 + kinds : 2, d->doubles};
    d->arrays[1] = (hy_edr_values){HY_EDR_INT64S, 3 + made, d->numbers};
    *block = (hy_edr_block){HY_EDR_LAMBDA_HISTOGRAM, 2 + made, .long_list = d->arrays};
    return HY_OK;
}
