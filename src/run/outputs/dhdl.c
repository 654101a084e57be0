#include "run/outputs/dhdl.h"

#include "md/forces/alchemy/input.h"
#include "run/outputs/dhdl_blocks.h"
#include "run/outputs/dhdl_columns.h"

/* Greek letters, for xmgrace. */
#define LAMBDA "\\xl\\f{}"
#define DELTA_H "\\xD\\f{}H"

static const char *const kind_names[HY_LAMBDA_KINDS] = {
    "fep-lambda",    "mass-lambda",      "coul-lambda",       "vdw-lambda",
    "bonded-lambda", "restraint-lambda", "temperature-lambda"};

bool hy_dhdl_is_wanted(const hy_system *system)
{
    const hy_fep_options *fep = &system->hamiltonian.fep;

    return hy_has_free_energy(system) && fep->nstdhdl > 0 && fep->separate_dhdl_file;
}

/* A negative state stands for the one that the run starts in. */
static double lambda_of(const hy_fep_options *fep, int kind, int state)
{
    if (state < 0 && fep->init_lambda >= 0)
        return fep->init_lambda;
    return fep->lambdas[kind][state < 0 ? fep->init_lambda_state : state];
}

/* "(0.5000, 1.0000)", or the kinds' names in that form. */
static void put_vector(FILE *to, const hy_fep_options *fep, hy_dhdl_columns c, bool names,
                       int state)
{
    const char *separator = c.kinds > 1 ? "(" : "";

    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++) {
        if (!fep->separate_dvdl[kind])
            continue;
        if (names)
            fprintf(to, "%s%s", separator, kind_names[kind]);
        else
            fprintf(to, "%s%.4f", separator, lambda_of(fep, kind, state));
        separator = ", ";
    }
    fputs(c.kinds > 1 ? ")" : "", to);
}

static void put_subtitle(FILE *to, const hy_system *system, hy_dhdl_columns c)
{
    const hy_fep_options *fep = &system->hamiltonian.fep;

    fputs("@ subtitle \"", to);
    if (system->protocol.thermostat.ensemble_mode == HY_ENSEMBLE_TEMPERATURE_CONSTANT)
        fprintf(to, "T = %g (K) ", system->protocol.thermostat.ensemble_temperature);
    if (fep->delta_lambda == 0 && c.lone_lambda) {
        fprintf(to, LAMBDA " = %.4f", fep->init_lambda);
    } else if (fep->delta_lambda == 0) {
        fprintf(to, LAMBDA " state %d: ", fep->init_lambda_state);
        put_vector(to, fep, c, true, -1);
        fputs(" = ", to);
        put_vector(to, fep, c, false, -1);
    }
    fputs("\"\n", to);
}

int hy_dhdl_width(const hy_system *system)
{
    const hy_dhdl_columns c = hy_dhdl_columns_of(system);

    return (system->hamiltonian.fep.dhdl_print_energy != HY_DHDL_ENERGY_NO) +
           (system->hamiltonian.fep.dhdl_derivatives ? c.kinds : 0) + c.end_state - c.first_state +
           c.pv;
}

void hy_dhdl_put_legends(FILE *to, const hy_system *system)
{
    const hy_fep_options *fep = &system->hamiltonian.fep;
    const hy_dhdl_columns c = hy_dhdl_columns_of(system);
    int set = 0;

    if (fep->dhdl_print_energy != HY_DHDL_ENERGY_NO)
        fprintf(to, "@ s%d legend \"%s Energy (kJ/mol)\"\n", set++,
                fep->dhdl_print_energy == HY_DHDL_ENERGY_POTENTIAL ? "Potential" : "Total");
    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++)
        if (fep->dhdl_derivatives && fep->separate_dvdl[kind])
            fprintf(to, "@ s%d legend \"dH/d" LAMBDA " %s%s %.4f\"\n", set++,
                    c.lone_lambda ? LAMBDA : kind_names[kind], c.lone_lambda ? "" : " =",
                    lambda_of(fep, kind, -1));
    for (int state = c.first_state; state < c.end_state; state++) {
        fprintf(to, "@ s%d legend \"" DELTA_H " " LAMBDA " %s", set++, c.lone_lambda ? "" : "to ");
        put_vector(to, fep, c, false, state);
        fputs("\"\n", to);
    }
    if (c.pv)
        fprintf(to, "@ s%d legend \"pV (kJ/mol)\"\n", set);
}

void hy_dhdl_begin(hy_run *run)
{
    const hy_system *system = run->system;
    const hy_dhdl_columns c = hy_dhdl_columns_of(system);
    const char *title =
        system->hamiltonian.fep.lambda_count > 0 ? "dH/d" LAMBDA " and " DELTA_H : "dH/d" LAMBDA;
    FILE *to = run->output[HY_FILE_DHDL].stream;

    if (run->options->bare_tables)
        return;
    fprintf(to,
            "# Written by Halyard " HY_VERSION "\n@    title \"%s\"\n"
            "@    xaxis  label \"Time (ps)\"\n"
            "@    yaxis  label \"%s (kJ/mol [" LAMBDA "]\\S-1\\N)\"\n@TYPE xy\n",
            title, title);
    put_subtitle(to, system, c);
    if (system->hamiltonian.fep.lambda_count > 0) {
        fputs("@ legend on\n", to);
        hy_dhdl_put_legends(to, system);
    }
}

hy_status hy_dhdl_add(hy_run *run, double time, hy_error *err)
{
    const hy_fep_options *fep = &run->system->hamiltonian.fep;
    const hy_lambda_sample *sample = hy_md_describe(run->md)->lambda_sample;
    const hy_energy_terms *terms = &run->terms;
    FILE *to = run->output[HY_FILE_DHDL].stream;

    if (!to)
        return hy_dhdl_blocks_add(run, time, err);

    const hy_dhdl_columns c = hy_dhdl_columns_of(run->system);

    fprintf(to, "%.4f", time);
    if (fep->dhdl_print_energy != HY_DHDL_ENERGY_NO)
        fprintf(to, " %#.8g",
                fep->dhdl_print_energy == HY_DHDL_ENERGY_POTENTIAL ? terms->measured.potential
                                                                   : terms->total);
    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++)
        if (fep->dhdl_derivatives && fep->separate_dvdl[kind])
            fprintf(to, " %#.8g", sample->slope[kind]);
    for (int state = c.first_state; state < c.end_state; state++)
        fprintf(to, " %#.8g", sample->difference[state]);
    if (c.pv)
        fprintf(to, " %#.8g", terms->pv);
    fputc('\n', to);
    return HY_OK;
}
