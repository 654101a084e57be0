#include "md/alchemy/expanded/log.h"

#include "md/alchemy/expanded/ensemble.h"
#include "system/perturbation.h"

static void log_heading(const hy_system *system, FILE *to)
{
    static const char *const names[HY_LAMBDA_KINDS] = {"FEPL",  "MassL", "CoulL",   "VdwL",
                                                       "BondL", "RestL", "Temp.(K)"};

    fputs("  N", to);
    for (int kind = 0; kind < HY_LAMBDA_TEMPERATURE; kind++)
        if (system->hamiltonian.fep.separate_dvdl[kind])
            fprintf(to, "%7s", names[kind]);
    if (hy_is_tempered(system))
        fprintf(to, "%10s", names[HY_LAMBDA_TEMPERATURE]);
    fputs(system->hamiltonian.expanded.scheme == HY_WEIGHTS_MINVAR
              ? "    Count   W(in kT)   G(in kT)  dG(in kT)  dV(in kT)\n"
              : "    Count   G(in kT)  dG(in kT)\n",
          to);
}

static void log_estimates(const hy_system *system, const double *state, int i, FILE *to)
{
    const int states = system->hamiltonian.fep.lambda_count;
    const double *weight = state + hy_expanded_start(HY_WEIGHTS, states) + i;
    const double *free_energy = state + hy_expanded_start(HY_FREE_ENERGIES, states) + i;
    const double *error = state + hy_expanded_start(HY_FREE_ENERGY_ERRORS, states) + i;
    const int next = i + 1 < states; /* The last row has steps of zero. */

    if (system->hamiltonian.expanded.scheme == HY_WEIGHTS_MINVAR)
        fprintf(to, " %10.5f %10.5f %10.5f %10.5f", *weight, *free_energy,
                free_energy[next] - *free_energy,
                sqrt(fmax(error[next] * error[next] - *error * *error, 0)));
    else
        fprintf(to, " %10.5f %10.5f", *weight, weight[next] - *weight);
}

void hy_log_weights(const hy_system *system, const double *state, int here, FILE *to)
{
    const hy_fep_options *fep = &system->hamiltonian.fep;
    const hy_expanded_options *options = &system->hamiltonian.expanded;
    const int states = fep->lambda_count;
    const bool fills_histogram = hy_is_wang_landau(options->scheme) &&
                                 state[hy_expanded_start(HY_EQUILIBRATED, states)] == 0;
    const double *counts =
        state + hy_expanded_start(fills_histogram ? HY_WL_HISTOGRAM : HY_VISITS, states);
    const bool fractions = fills_histogram && options->scheme == HY_WEIGHTS_WEIGHTED_WANG_LANDAU;

    fputs("             MC-lambda information\n", to);
    if (fills_histogram)
        fprintf(to, "  Wang-Landau incrementor is: %11.5g\n",
                state[hy_expanded_start(HY_WL_DELTA, states)]);
    log_heading(system, to);
    for (int i = 0; i < states; i++) {
        fprintf(to, " %2d", i + 1);
        for (int kind = 0; kind < HY_LAMBDA_TEMPERATURE; kind++)
            if (fep->separate_dvdl[kind])
                fprintf(to, " %6.3f", fep->lambdas[kind][i]);
        if (hy_is_tempered(system))
            fprintf(to, " %8.3f", options->temperatures[i]);
        fprintf(to, " %8.*f", fractions ? 3 : 0, counts[i]);
        log_estimates(system, state, i, to);
        fputs(i == here ? " <<\n" : "   \n", to);
    }
    fputc('\n', to);
}

static void log_matrix(const double *matrix, int states, bool symmetric, FILE *to)
{
    double totals[HY_MOST_LAMBDA_STATES] = {0};

    for (int i = 0; i < states * states; i++)
        totals[i / states] += matrix[i];
    for (int i = 0; i < states; i++)
        fprintf(to, " %11d", i + 1);
    fputc('\n', to);
    for (int i = 0; i < states; i++) {
        for (int j = 0; j < states; j++) {
            const double moves = matrix[i * states + j] + (symmetric ? matrix[j * states + i] : 0);

            fprintf(to, " %11.8f",
                    totals[i] > 0 ? moves / (totals[i] + (symmetric ? totals[j] : 0)) : 0);
        }
        fprintf(to, " %2d\n", i + 1);
    }
}

void hy_log_transitions(const hy_system *system, const double *state, FILE *to)
{
    const int states = system->hamiltonian.fep.lambda_count;
    const bool symmetric = system->hamiltonian.expanded.symmetric_matrix;

    fputs("                     Transition Matrix\n", to);
    log_matrix(state + hy_expanded_start(HY_TRANSITION_CHANCES, states), states, symmetric, to);
    fputs("                  Empirical Transition Matrix\n", to);
    log_matrix(state + hy_expanded_start(HY_TRANSITION_COUNTS, states), states, symmetric, to);
}
