#include "md/alchemy/series.h"

#include "base/alloc.h"
#include "md/alchemy/histogram.h"
#include "md/alchemy/lambdas.h"

/* Greek letters, for xmgrace. */
#define LAMBDA "\\xl\\f{}"
#define DELTA_H "\\xD\\f{}H"

static const char *const kind_names[HY_LAMBDA_KINDS] = {
    "fep-lambda",    "mass-lambda",      "coul-lambda",       "vdw-lambda",
    "bonded-lambda", "restraint-lambda", "temperature-lambda"};

/* What a column holds, numbered as in the energy file. */
enum { DIFFERENCE, SLOPE, ENERGY, PV, STATE };
enum { MOST_COLUMNS = HY_MOST_LAMBDA_STATES + HY_LAMBDA_KINDS + 3 };

typedef struct {
    const hy_lambdas *lambdas;
} dhdl_writer;

typedef struct {
    int content;
    int which; /* The state of a difference, or the kind of a slope. */
} column;

/* The kinds of lambda that are reported apart. */
static int count_kinds(const hy_fep_options *fep)
{
    int kinds = 0;

    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++)
        kinds += fep->separate_dvdl[kind];
    return kinds;
}

/* The older form, with one lambda and no numbered state. */
static bool has_lone_lambda(const hy_fep_options *fep)
{
    return fep->init_lambda >= 0 && count_kinds(fep) == 1;
}

/* Returns their count. Both files have one order, which gmx energy -odh relies on. */
static int choose_columns(const hy_system *system, column columns[MOST_COLUMNS])
{
    const hy_fep_options *fep = &system->hamiltonian.fep;
    const bool in_state = fep->init_lambda < 0;
    const bool all_states = fep->calc_lambda_neighbors < 0 || !in_state || hy_lambda_moves(system);
    const hy_expanded_options *expanded = &system->hamiltonian.expanded;
    int count = 0;

    if (hy_awh_moves_lambda(system) || (expanded->active && expanded->move != HY_MOVE_NO))
        columns[count++] = (column){STATE, 0};
    if (fep->dhdl_print_energy != HY_DHDL_ENERGY_NO && (in_state || fep->separate_dhdl_file))
        columns[count++] = (column){ENERGY, 0};
    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++)
        if (fep->dhdl_derivatives && fep->separate_dvdl[kind])
            columns[count++] = (column){SLOPE, kind};
    for (int state = 0; state < fep->lambda_count; state++)
        if (all_states || abs(state - fep->init_lambda_state) <= fep->calc_lambda_neighbors)
            columns[count++] = (column){DIFFERENCE, state};
    if (system->protocol.barostat.type != HY_PCOUPL_NO && fep->lambda_count > 0 && in_state)
        columns[count++] = (column){PV, 0};
    return count;
}

static double value_of(const hy_system *system, const hy_lambda_sample *sample,
                       const hy_md_energies *e, column c)
{
    const bool potential = system->hamiltonian.fep.dhdl_print_energy == HY_DHDL_ENERGY_POTENTIAL;
    const double *temperatures = system->hamiltonian.expanded.temperatures;

    switch (c.content) {
    case STATE:
        return sample->state;
    case ENERGY:
        return potential ? e->potential : e->potential + e->kinetic;
    case SLOPE:
        return sample->slope[c.which];
    case DIFFERENCE:
        /* A change of temperature scales the velocities. */
        return sample->difference[c.which] +
               (temperatures
                    ? (temperatures[c.which] / temperatures[sample->state] - 1) * e->kinetic
                    : 0);
    default:
        return hy_pv_of(e, system->protocol.barostat.pressure);
    }
}

/* A negative state stands for the one that the run starts in. */
static double lambda_of(const hy_fep_options *fep, int kind, int state)
{
    if (state < 0 && fep->init_lambda >= 0)
        return fep->init_lambda;
    return fep->lambdas[kind][state < 0 ? fep->init_lambda_state : state];
}

typedef struct {
    char text[256];
} label;

/* "(0.5000, 1.0000)", or the kinds' names in that form. */
static label vector_label(const hy_fep_options *fep, bool names, int state)
{
    const int kinds = count_kinds(fep);
    label l = {""};
    int used = 0;

    for (int kind = 0, listed = 0; kind < HY_LAMBDA_KINDS; kind++) {
        if (!fep->separate_dvdl[kind])
            continue;

        const char *before = kinds == 1 ? "" : listed == 0 ? "(" : ", ";
        const char *after = ++listed == kinds && kinds > 1 ? ")" : "";
        char *end = l.text + used;

        used += names
                    ? snprintf(end, sizeof l.text - used, "%s%s%s", before, kind_names[kind], after)
                    : snprintf(end, sizeof l.text - used, "%s%.4f%s", before,
                               lambda_of(fep, kind, state), after);
    }
    return l;
}

static void add_column(const hy_system *system, column c, double value, hy_columns *to)
{
    const hy_fep_options *fep = &system->hamiltonian.fep;
    const bool lone = has_lone_lambda(fep);

    if (!to->legends)
        hy_add_column(to, value, "%s", "");
    else if (c.content == STATE)
        hy_add_column(to, value, "Thermodynamic state");
    else if (c.content == ENERGY)
        hy_add_column(to, value, "%s Energy (kJ/mol)",
                      fep->dhdl_print_energy == HY_DHDL_ENERGY_POTENTIAL ? "Potential" : "Total");
    else if (c.content == SLOPE)
        hy_add_column(to, value, "dH/d" LAMBDA " %s%s %.4f", lone ? LAMBDA : kind_names[c.which],
                      lone ? "" : " =", lambda_of(fep, c.which, -1));
    else if (c.content == DIFFERENCE && hy_is_tempered(system))
        hy_add_column(to, value, DELTA_H " " LAMBDA " to %sT = %g (K)",
                      vector_label(fep, false, c.which).text,
                      system->hamiltonian.expanded.temperatures[c.which]);
    else if (c.content == DIFFERENCE)
        hy_add_column(to, value, DELTA_H " " LAMBDA " %s%s", lone ? "" : "to ",
                      vector_label(fep, false, c.which).text);
    else
        hy_add_column(to, value, "pV (kJ/mol)");
}

static void list_columns(const hy_system *system, const void *module, const hy_row *row,
                         hy_columns *to)
{
    const dhdl_writer *writer = module;
    column columns[MOST_COLUMNS];
    const int count = choose_columns(system, columns);

    for (int i = 0; i < count; i++)
        add_column(system, columns[i],
                   row ? value_of(system, &writer->lambdas->sample, row->energies, columns[i]) : 0,
                   to);
}

static void write_row(const hy_system *system, double time, const double *values, FILE *to)
{
    column columns[MOST_COLUMNS];
    const int count = choose_columns(system, columns);

    fprintf(to, "%.4f", time);
    for (int i = 0; i < count; i++)
        fprintf(to, columns[i].content == STATE ? " %4.0f" : " %#.8g", values[i]);
    fputc('\n', to);
}

static bool write_heading(const hy_system *system, FILE *to)
{
    const hy_fep_options *fep = &system->hamiltonian.fep;
    const hy_thermostat_options *thermostat = &system->protocol.thermostat;
    const char *title = fep->lambda_count > 0 ? "dH/d" LAMBDA " and " DELTA_H : "dH/d" LAMBDA;
    label axis;

    snprintf(axis.text, sizeof axis.text, "%s (kJ/mol [" LAMBDA "]\\S-1\\N)", title);
    hy_write_labels(to, title, axis.text);
    fputs("@ subtitle \"", to);
    if (thermostat->ensemble_mode == HY_ENSEMBLE_TEMPERATURE_CONSTANT && !hy_is_tempered(system))
        fprintf(to, "T = %g (K) ", thermostat->ensemble_temperature);
    if (fep->delta_lambda == 0 && has_lone_lambda(fep))
        fprintf(to, LAMBDA " = %.4f", fep->init_lambda);
    else if (fep->delta_lambda == 0 && !hy_lambda_moves(system))
        fprintf(to, LAMBDA " state %d: %s = %s", fep->init_lambda_state,
                vector_label(fep, true, -1).text, vector_label(fep, false, -1).text);
    fputs("\"\n", to);
    return fep->lambda_count > 0;
}

static int table_interval(const hy_system *system)
{
    const hy_fep_options *fep = &system->hamiltonian.fep;

    return hy_has_lambdas(system) && fep->separate_dhdl_file ? fep->nstdhdl : 0;
}

static bool goes_in_blocks(const hy_system *system)
{
    return hy_has_lambdas(system) && !system->hamiltonian.fep.separate_dhdl_file &&
           !hy_is_minimiser(system);
}

static int block_interval(const hy_system *system)
{
    return goes_in_blocks(system) ? system->hamiltonian.fep.nstdhdl : 0;
}

/* What the two series have in common. */
#define COMMON                                                                                     \
    .contents = "dH/dlambda and energies in other states", .in_every_frame = true,                 \
    .depends_on = "the free-energy options, the interactions, ref-t or ref-p",                     \
    .fields = {HY_TOPICS_HAMILTONIAN,                                                              \
               .with = {"ref-t", "ref-p", "calc-lambda-neighbors", "nstdhdl",                      \
                        "separate-dhdl-file", "dhdl-derivatives", "dhdl-print-energy"},            \
               .without = {HY_FIELD_GRID}},                                                        \
    .list_columns = list_columns

static const hy_series table_series = {
    .name = "dhdl",
    .flag = "dhdl",
    .write_row = write_row,
    .interval = table_interval,
    .write_heading = write_heading,
    COMMON,
};

static const hy_series block_series = {.name = "dhdl-blocks", .interval = block_interval, COMMON};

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
        {{HY_EDR_DOUBLES, 5 + kinds, own->doubles}, {HY_EDR_INTS, 2 + kinds, own->ints}},
        NULL};
}

static hy_edr_block column_block(const hy_fep_options *fep, column l, const float *values,
                                 int count, labels *own)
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
                           {HY_EDR_FLOATS, count, values}},
                          NULL};
}

static hy_status add_energy_blocks(const void *self, hy_energy_blocks *frame, hy_error *err)
{
    const dhdl_writer *writer = self;
    const hy_system *system = writer->lambdas->system;
    const hy_waiting_samples *rows = frame->rows;
    column columns[MOST_COLUMNS];

    if (!goes_in_blocks(system))
        return HY_OK;

    const int count = choose_columns(system, columns);
    hy_edr_block *blocks = hy_more_energy_blocks(frame, 1 + count, err);
    labels *all = hy_arena_allocate(&frame->arena, 1 + count, sizeof *all, err);

    if (!blocks || !all)
        return HY_NO_MEMORY;
    blocks[0] = header_block(system, rows->start_time, &all[0]);
    for (int c = 0; c < count; c++)
        blocks[1 + c] = column_block(&system->hamiltonian.fep, columns[c],
                                     rows->count > 0 ? rows->values + (size_t)c * rows->room : NULL,
                                     rows->count, &all[1 + c]);
    for (int c = 0; c < count && hy_wants_histograms(&system->hamiltonian.fep); c++)
        HY_TRY(hy_make_histogram(&system->hamiltonian.fep, frame, &blocks[1 + c], err));
    return HY_OK;
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    dhdl_writer *writer = self;

    (void)err;
    writer->lambdas = hy_find_part(setup->registry, HY_LAMBDAS);
    return HY_OK;
}

const hy_module hy_dhdl_module = {
    .name = "dH/dlambda",
    .size = sizeof(dhdl_writer),
    .follows_ids = true,
    .series = {&table_series, &block_series},
    .with_domains = HY_ON_LEADER,
    .is_used = hy_has_lambdas,
    .init = init,
    .add_energy_blocks = add_energy_blocks,
};
