#include "run/outputs/dhdl_blocks.h"

#include "md/forces/alchemy/input.h"
#include "run/outputs/dhdl_columns.h"

#include <limits.h>
#include <string.h>

/* What a list of samples holds, numbered as in the file. */
enum { DIFFERENCE, SLOPE, ENERGY, PV };
enum { MOST_LISTS = HY_MOST_LAMBDA_STATES + HY_LAMBDA_KINDS + 2 };

typedef struct {
    int content;
    int which; /* The state of a difference, or the kind of a slope. */
} list;

static bool is_wanted(const hy_system *system)
{
    return hy_has_free_energy(system) && !system->hamiltonian.fep.separate_dhdl_file &&
           !hy_is_minimiser(system);
}

/* In the order of dhdl.xvg's columns, which gmx energy -odh relies on. Returns their count. */
static int choose_lists(const hy_system *system, list lists[MOST_LISTS])
{
    const hy_fep_options *fep = &system->hamiltonian.fep;
    const hy_dhdl_columns c = hy_dhdl_columns_of(system);
    int count = 0;

    if (fep->init_lambda < 0 && fep->dhdl_print_energy != HY_DHDL_ENERGY_NO)
        lists[count++] = (list){ENERGY, 0};
    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++)
        if (fep->dhdl_derivatives && fep->separate_dvdl[kind])
            lists[count++] = (list){SLOPE, kind};
    for (int state = c.first_state; state < c.end_state; state++)
        lists[count++] = (list){DIFFERENCE, state};
    if (c.pv)
        lists[count++] = (list){PV, 0};
    return count;
}

static double value_of(const hy_run *run, list l)
{
    const hy_energy_terms *terms = &run->terms;
    const bool potential =
        run->system->hamiltonian.fep.dhdl_print_energy == HY_DHDL_ENERGY_POTENTIAL;

    switch (l.content) {
    case ENERGY:
        return potential ? terms->measured.potential : terms->total;
    case SLOPE:
        return terms->lambda_sample->slope[l.which];
    case DIFFERENCE:
        return terms->lambda_sample->difference[l.which];
    default:
        return terms->pv;
    }
}

/* Makes `to` the last `count` samples of `from`, with room for more. They may be the same. */
static hy_status copy_samples(hy_waiting_samples *to, hy_waiting_samples from, int count,
                              hy_error *err)
{
    if (count > INT_MAX / 4)
        return hy_fail(err, HY_UNSUPPORTED, "too many free-energy samples for one energy frame");

    const size_t room = 2 * (size_t)count + 16;
    float *values = NULL;

    HY_TRY(HY_NEW(&values, from.lists * room, err));
    for (size_t l = 0; l < (size_t)from.lists && count > 0; l++)
        memcpy(values + l * room, from.values + l * from.room + from.count - count,
               count * sizeof *values);
    free(to->values);
    *to = (hy_waiting_samples){from.lists,        count, (int)room, from.start_time,
                               from.start_lambda, values};
    return HY_OK;
}

/* How many the run took since the last frame before the checkpoint. */
static int64_t samples_due(const hy_run *run, const hy_energy_sums *saved)
{
    const hy_system *system = run->system;
    const int64_t last = run->first_step - 1;

    if (system->hamiltonian.fep.nstdhdl <= 0 || last < 0)
        return 0;

    const int64_t since_sample = last % system->hamiltonian.fep.nstdhdl;

    return since_sample < saved->steps
               ? (saved->steps - 1 - since_sample) / system->hamiltonian.fep.nstdhdl + 1
               : 0;
}

/* GROMACS's checkpoints repeat the samples of its earlier ones, so only the last are taken. */
hy_status hy_dhdl_blocks_restore(hy_run *run, const hy_energy_sums *saved, hy_error *err)
{
    const hy_system *system = run->system;
    const int64_t due = is_wanted(system) ? samples_due(run, saved) : 0;
    list lists[MOST_LISTS];

    if (due == 0)
        return HY_OK;
    if (saved->waiting.count < due || saved->waiting.lists != choose_lists(system, lists))
        return hy_fail(err, HY_INVALID,
                       "it lacks free-energy samples that the next energy frame needs with "
                       "separate-dhdl-file = no");
    return copy_samples(&run->sums.waiting, saved->waiting, (int)due, err);
}

hy_status hy_dhdl_blocks_add(hy_run *run, double time, hy_error *err)
{
    hy_waiting_samples *waiting = &run->sums.waiting;
    list lists[MOST_LISTS];

    if (!is_wanted(run->system))
        return HY_OK;
    waiting->lists = choose_lists(run->system, lists);
    waiting->start_lambda = run->system->hamiltonian.fep.init_lambda;
    if (waiting->count == 0)
        waiting->start_time = time;
    if (waiting->count == waiting->room)
        HY_TRY(copy_samples(waiting, *waiting, waiting->count, err));
    for (int l = 0; l < waiting->lists; l++)
        waiting->values[(size_t)l * waiting->room + waiting->count] =
            (float)value_of(run, lists[l]);
    waiting->count++;
    return HY_OK;
}

/* The arrays that a block points to, other than its samples. */
typedef struct {
    int ints[2 + HY_LAMBDA_KINDS];
    double doubles[5 + HY_LAMBDA_KINDS];
} labels;

/* Returns how many there are. */
static int put_lambdas(const hy_fep_options *fep, int state, double *to)
{
    int count = 0;

    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++)
        if (fep->separate_dvdl[kind])
            to[count++] = fep->lambdas[kind][state];
    return count;
}

static hy_edr_block header_block(const hy_system *system, double start_time, labels *own)
{
    const hy_fep_options *fep = &system->hamiltonian.fep;
    const bool constant =
        system->protocol.thermostat.ensemble_mode == HY_ENSEMBLE_TEMPERATURE_CONSTANT;
    int kinds = 0;

    *own = (labels){.ints = {fep->init_lambda_state},
                    .doubles = {constant ? system->protocol.thermostat.ensemble_temperature : 0,
                                start_time, system->protocol.dt * fep->nstdhdl, fep->init_lambda,
                                fep->delta_lambda * fep->nstdhdl}};
    if (fep->init_lambda < 0)
        kinds = put_lambdas(fep, fep->init_lambda_state, own->doubles + 5);
    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++)
        if (fep->separate_dvdl[kind])
            own->ints[2 + own->ints[1]++] = kind;
    return (hy_edr_block){
        HY_EDR_LAMBDA_HEADER,
        kinds > 0 ? 2 : 1,
        {{HY_EDR_DOUBLES, 5 + kinds, own->doubles}, {HY_EDR_INTS, 2 + kinds, own->ints}}};
}

static hy_edr_block list_block(const hy_fep_options *fep, list l, const float *values, int count,
                               labels *own)
{
    int lambdas = 0;

    *own = (labels){.ints = {l.content}, .doubles = {fep->init_lambda}};
    if (l.content == DIFFERENCE)
        lambdas = put_lambdas(fep, l.which, own->doubles);
    if (l.content == SLOPE) {
        lambdas = 1;
        for (int kind = 0; kind < l.which; kind++)
            own->ints[1] += fep->separate_dvdl[kind];
    }
    return (hy_edr_block){HY_EDR_LAMBDA_SAMPLES,
                          3,
                          {{HY_EDR_INTS, 2, own->ints},
                           {HY_EDR_DOUBLES, lambdas, own->doubles},
                           {HY_EDR_FLOATS, count, values}}};
}

hy_status hy_dhdl_blocks_encode_frame(hy_run *run, int64_t step, double time, double dt,
                                      hy_error *err)
{
    const hy_system *system = run->system;
    hy_waiting_samples *waiting = &run->sums.waiting;
    list lists[MOST_LISTS];
    hy_edr_block *blocks = NULL;
    labels *all = NULL;
    hy_status status = HY_NO_MEMORY;

    if (!is_wanted(system))
        return hy_edr_encode_frame(&run->sums, step, time, dt, run->terms.value, &run->energy_bytes,
                                   err);

    const int count = choose_lists(system, lists);

    if (HY_NEW(&blocks, 1 + count, err) || HY_NEW(&all, 1 + count, err))
        goto done;
    blocks[0] = header_block(system, waiting->start_time, &all[0]);
    for (int l = 0; l < count; l++)
        blocks[1 + l] =
            list_block(&system->hamiltonian.fep, lists[l],
                       waiting->count > 0 ? waiting->values + (size_t)l * waiting->room : NULL,
                       waiting->count, &all[1 + l]);
    status = hy_edr_encode_frame_and_blocks(&run->sums, step, time, dt, run->terms.value, blocks,
                                            1 + count, &run->energy_bytes, err);
    waiting->count = 0;
done:
    free(blocks);
    free(all);
    return status;
}
