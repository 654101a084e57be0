#include "md/bias/pull/averages.h"

#include "base/alloc.h"
#include "formats/cpt_arrays.h"

#include <string.h>

enum { OF_POSITIONS, OF_FORCES };

typedef struct {
    double reference, value, separation[HY_PULL_PAIRS][3], force, cylinder[3];
} coordinate_sums;

_Static_assert(sizeof(coordinate_sums) == HY_CPT_PULL_COORD_SUMS * sizeof(double),
               "the sums are those of a checkpoint");

hy_status hy_pull_averages_init(hy_pull_averages *a, const hy_setup *setup, hy_error *err)
{
    const hy_pull_options *options = &setup->system->hamiltonian.pull;
    const size_t count = HY_CPT_PULL_COORD_SUMS * (size_t)options->coord_count +
                         HY_CPT_PULL_GROUP_SUMS * (size_t)options->group_count;
    const hy_array state[] = {{HY_STATE_PULL_X_SAMPLES, HY_INTS, 1, &a->samples[OF_POSITIONS]},
                              {HY_STATE_PULL_F_SAMPLES, HY_INTS, 1, &a->samples[OF_FORCES]}};

    if (!options->xout_average && !options->fout_average)
        return HY_OK;
    HY_TRY(HY_NEW(&a->sums, count, err));
    HY_TRY(HY_NEW(&a->is_summed, options->group_count, err));
    for (size_t i = 0; i < HY_COUNT(state); i++)
        hy_register_state(setup->registry, state[i], NULL, HY_STATE_OF_ENSEMBLE);
    hy_register_state(setup->registry, (hy_array){HY_STATE_PULL_SUMS, HY_DOUBLES, count, a->sums},
                      NULL, HY_STATE_OF_ENSEMBLE);
    return HY_OK;
}

void hy_pull_averages_release(hy_pull_averages *a)
{
    free(a->sums);
    free(a->is_summed);
}

static void add_vector(double sum[3], hy_vec3 v)
{
    sum[0] += v.x;
    sum[1] += v.y;
    sum[2] += v.z;
}

static hy_vec3 mean_vector(const double sum[3], int samples)
{
    return hy_v3((float)(sum[0] / samples), (float)(sum[1] / samples), (float)(sum[2] / samples));
}

static bool is_cylinder(const hy_pull_coord *coord, int slot)
{
    return coord->geometry == HY_PULL_CYLINDER && slot == 0;
}

/* The sum of the centre of one of a coordinate's groups. */
static double *centre_sum(const hy_pull_averages *a, const hy_pull_options *options, int n,
                          int slot)
{
    coordinate_sums *sums = (coordinate_sums *)a->sums;
    double *of_groups = (double *)(sums + options->coord_count);

    return is_cylinder(&options->coords[n], slot)
               ? sums[n].cylinder
               : of_groups + 3 * (size_t)options->coords[n].groups[slot];
}

static void add_positions(hy_pull_averages *a, const hy_pull_options *options,
                          const hy_pull_sample *samples)
{
    coordinate_sums *sums = (coordinate_sums *)a->sums;

    memset(a->is_summed, 0, options->group_count * sizeof *a->is_summed);
    for (int n = 0; n < options->coord_count; n++) {
        const hy_pull_coord *coord = &options->coords[n];

        sums[n].reference += samples[n].reference;
        sums[n].value += samples[n].value;
        for (int pair = 0; pair < HY_PULL_PAIRS; pair++)
            add_vector(sums[n].separation[pair], samples[n].separation[pair]);
        for (int slot = 0; slot < coord->group_count; slot++) {
            if (is_cylinder(coord, slot) || !a->is_summed[coord->groups[slot]])
                add_vector(centre_sum(a, options, n, slot), samples[n].centre[slot]);
            a->is_summed[coord->groups[slot]] |= !is_cylinder(coord, slot);
        }
    }
    a->samples[OF_POSITIONS]++;
}

static void take_positions(hy_pull_averages *a, const hy_pull_options *options,
                           hy_pull_sample *samples)
{
    coordinate_sums *sums = (coordinate_sums *)a->sums;
    const int count = a->samples[OF_POSITIONS];

    for (int n = 0; n < options->coord_count; n++) {
        samples[n].reference = (float)(sums[n].reference / count);
        samples[n].value = (float)(sums[n].value / count);
        for (int pair = 0; pair < HY_PULL_PAIRS; pair++)
            samples[n].separation[pair] = mean_vector(sums[n].separation[pair], count);
        for (int slot = 0; slot < options->coords[n].group_count; slot++)
            samples[n].centre[slot] = mean_vector(centre_sum(a, options, n, slot), count);
        sums[n] = (coordinate_sums){.force = sums[n].force};
    }
    memset(sums + options->coord_count, 0, options->group_count * sizeof(double[3]));
    a->samples[OF_POSITIONS] = 0;
}

static void average_forces(hy_pull_averages *a, int coordinates, bool has_row,
                           hy_pull_sample *samples)
{
    coordinate_sums *sums = (coordinate_sums *)a->sums;
    const int count = a->samples[OF_FORCES] + 1;

    for (int n = 0; n < coordinates; n++) {
        const double sum = sums[n].force + samples[n].force;

        sums[n].force = has_row ? 0 : sum;
        samples[n].force = (float)(sum / count);
    }
    a->samples[OF_FORCES] = has_row ? 0 : count;
}

/* Steps from one measurement of the coordinates to the next. */
static int stride_of(const hy_system *system)
{
    const hy_mts_options *mts = &system->protocol.mts;

    return mts->level_count > 1 && (mts->levels[1].forces & HY_MTS_PULL) ? mts->levels[1].factor
                                                                         : 1;
}

void hy_pull_average(hy_pull_averages *a, hy_variables *v, const hy_commit *steps)
{
    const hy_pull_options *options = &v->system->hamiltonian.pull;
    const int stride = stride_of(v->system);

    for (int64_t step = hy_next_multiple(steps->first, stride); a->sums && step < steps->end;
         step += stride) {
        hy_pull_sample *samples = v->fetched + (steps->first_age + step - steps->first) * v->count;

        if (options->xout_average && options->nstxout > 0) {
            add_positions(a, options, samples);
            if (step % options->nstxout == 0)
                take_positions(a, options, samples);
        }
        if (options->fout_average && options->nstfout > 0)
            average_forces(a, v->count, step % options->nstfout == 0, samples);
    }
}
