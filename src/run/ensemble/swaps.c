#include "run/ensemble/swaps.h"

#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* SplitMix64 (Steele, Lea and Flood, 2014). */
static uint64_t next_random(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15;

    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static double next_uniform(uint64_t *state)
{
    return (double)(next_random(state) >> 11) * 0x1p-53;
}

/* What swapping the configurations at replicas a and b adds to the sum of (U + pV - gamma A) / kT.
 */
typedef struct {
    double energy, volume;
} swap_cost;

static swap_cost cost_of_swap(const hy_swaps *swaps, int a, int b)
{
    const double beta_a = 1 / (HY_BOLTZMANN * swaps->temperature[a]);
    const double beta_b = 1 / (HY_BOLTZMANN * swaps->temperature[b]);
    const int at_a = swaps->source[a], at_b = swaps->source[b];
    swap_cost cost = {.energy =
                          (beta_a - beta_b) * (swaps->potential[at_b] - swaps->potential[at_a])};

    if (swaps->in_lambda || swaps->in_hamiltonian)
        cost.energy += beta_a * (swaps->foreign[at_b][a] - swaps->foreign[at_a][a]) +
                       beta_b * (swaps->foreign[at_a][b] - swaps->foreign[at_b][b]);
    if (swaps->constant_pressure)
        cost.volume = ((beta_a * swaps->pressure[a] - beta_b * swaps->pressure[b]) *
                           (swaps->volume[at_b] - swaps->volume[at_a]) -
                       (beta_a * swaps->tension[a] - beta_b * swaps->tension[b]) *
                           (swaps->area[at_b] - swaps->area[at_a])) /
                      HY_BAR;
    return cost;
}

/* Returns the probability that it had. */
static double try_swap(hy_swaps *swaps, int a, int b, uint64_t *random)
{
    const swap_cost cost = cost_of_swap(swaps, a, b);
    const double total = cost.energy + cost.volume;
    const double probability = isnan(total) ? 0 : exp(-fmax(total, 0));

    if (next_uniform(random) < probability) {
        const int at_a = swaps->source[a];

        swaps->source[a] = swaps->source[b];
        swaps->source[b] = at_a;
    }
    return probability;
}

/* "Repl ex  0 x  1    2", with a cross between neighbours that swapped if `source` is given. */
static void print_indices(FILE *log, const char *label, int count, const int *source)
{
    fprintf(log, "Repl %2s  0", label);
    for (int i = 1; i < count; i++)
        fprintf(log, " %c %2d", source && source[i] == i - 1 ? 'x' : ' ', i);
    fputc('\n', log);
}

/* One for each pair i - 1, i; a blank for one that is negative. */
static void print_fractions(FILE *log, const char *label, int count, const double *fraction)
{
    fprintf(log, "Repl %2s ", label);
    for (int i = 1; i < count; i++) {
        const long percent = lround(100 * fraction[i]);

        if (fraction[i] < 0)
            fputs("     ", log);
        else if (percent == 100)
            fputs("  1.0", log);
        else
            fprintf(log, "  .%02ld", percent);
    }
    fputc('\n', log);
}

static void print_order(FILE *log, const char *label, int count, const int *order)
{
    fputs(label, log);
    for (int i = 0; i < count; i++)
        fprintf(log, "%d ", order[i]);
    fputc('\n', log);
}

static void try_neighbours(hy_swaps *swaps, int turn, uint64_t *random, FILE *log)
{
    double probability[HY_MAX_SIMULATIONS];

    for (int b = 1; b < swaps->count; b++) {
        const int a = b - 1;

        probability[b] = -1;
        if (b % 2 != turn)
            continue;
        if (swaps->own == a || swaps->own == b) {
            const swap_cost cost = cost_of_swap(swaps, a, b);

            fprintf(log, "Repl %d <-> %d  dE_term = %10.3e (kT)\n", a, b, cost.energy);
            if (swaps->constant_pressure)
                fprintf(log, "  dpV = %10.3e  d = %10.3e\n", cost.volume,
                        cost.energy + cost.volume);
        }
        probability[b] = try_swap(swaps, a, b, random);
        swaps->probability_sum[b] += probability[b];
        swaps->accepted[b] += swaps->source[b] != b;
    }
    print_indices(log, "ex", swaps->count, swaps->source);
    print_fractions(log, "pr", swaps->count, probability);
}

static void try_random_pairs(hy_swaps *swaps, uint64_t *random, FILE *log)
{
    const int count = swaps->count;
    int origin[HY_MAX_SIMULATIONS];

    for (int trial = 0; trial < swaps->random_trials; trial++) {
        const int a = (int)(next_uniform(random) * count);
        const int b = (a + 1 + (int)(next_uniform(random) * (count - 1))) % count;

        try_swap(swaps, a, b, random);
    }
    memcpy(origin, swaps->origin, (size_t)count * sizeof *origin);
    for (int i = 0; i < count; i++)
        swaps->origin[i] = origin[swaps->source[i]];
    print_order(log, "\nAccepted Exchanges:   ", count, swaps->source);
    print_order(log, "Order After Exchange: ", count, swaps->origin);
}

static int turn_at(const hy_swaps *swaps, int64_t step)
{
    return (int)(step / swaps->interval % 2);
}

int hy_swaps_neighbour(const hy_swaps *swaps, int64_t step, int replica)
{
    const int other = replica % 2 == turn_at(swaps, step) ? replica - 1 : replica + 1;

    return other >= 0 && other < swaps->count ? other : replica;
}

void hy_swaps_attempt(hy_swaps *swaps, int64_t step, double time, FILE *log)
{
    const int turn = turn_at(swaps, step);
    uint64_t random = (uint64_t)swaps->seed;

    random = next_random(&random) ^ (uint64_t)step;
    random = next_random(&random);
    for (int i = 0; i < swaps->count; i++)
        swaps->source[i] = i;
    fprintf(log, "Replica exchange at step %" PRId64 " time %.5f\n", step, time);
    if (swaps->random_trials > 1)
        try_random_pairs(swaps, &random, log);
    else
        try_neighbours(swaps, turn, &random, log);
    fputc('\n', log);
    swaps->attempts[turn]++;
    if (swaps->count <= HY_MAX_TABULATED_REPLICAS)
        for (int i = 0; i < swaps->count; i++)
            swaps->moves[i][swaps->source[i]]++;
}

void hy_swaps_begin(hy_swaps *swaps, FILE *log)
{
    bool in_temperature = !swaps->in_lambda && !swaps->in_hamiltonian;

    for (int i = 0; i < swaps->count; i++) {
        swaps->origin[i] = i;
        in_temperature |= swaps->temperature[i] != swaps->temperature[0];
    }
    fprintf(log, "\nRepl  There are %d replicas:\n\nReplica exchange in %s\n", swaps->count,
            swaps->in_hamiltonian ? (in_temperature ? "temperature and Hamiltonian" : "Hamiltonian")
            : !swaps->in_lambda   ? "temperature"
            : in_temperature      ? "temperature and lambda state"
                                  : "lambda");
    for (int i = 0; i < swaps->count && in_temperature; i++)
        fprintf(log, " %5.1f", swaps->temperature[i]);
    fputs(in_temperature && swaps->in_lambda ? "\n" : "", log);
    for (int i = 0; i < swaps->count && swaps->in_lambda; i++)
        fprintf(log, " %*d", in_temperature ? 5 : 3, swaps->lambda_state[i]);
    if (swaps->constant_pressure) {
        fputs("\n\nRepl  p", log);
        for (int i = 0; i < swaps->count; i++)
            fprintf(log, " %5.2f", swaps->pressure[i]);
    }
    fprintf(log, "\n\nReplica exchange interval: %" PRId64 "\n\nReplica random seed: %" PRId64 "\n",
            swaps->interval, swaps->seed);
}

static void print_neighbour_statistics(const hy_swaps *swaps, FILE *log)
{
    double probability[HY_MAX_SIMULATIONS], acceptance[HY_MAX_SIMULATIONS];

    for (int i = 1; i < swaps->count; i++) {
        const double attempts = fmax((double)swaps->attempts[i % 2], 1);

        probability[i] = swaps->probability_sum[i] / attempts;
        acceptance[i] = (double)swaps->accepted[i] / attempts;
    }
    fputs("Repl  average probabilities:\n", log);
    print_indices(log, "", swaps->count, NULL);
    print_fractions(log, "", swaps->count, probability);
    fputs("Repl  number of exchanges:\n", log);
    print_indices(log, "", swaps->count, NULL);
    fputs("Repl    ", log);
    for (int i = 1; i < swaps->count; i++)
        fprintf(log, " %4" PRId64, swaps->accepted[i]);
    fputs("\nRepl  average number of exchanges:\n", log);
    print_indices(log, "", swaps->count, NULL);
    print_fractions(log, "", swaps->count, acceptance);
}

/* Made symmetric, as it is in equilibrium. */
static void print_transitions(const hy_swaps *swaps, int64_t attempts, FILE *log)
{
    fprintf(log, "\nRepl%*sEmpirical Transition Matrix\nRepl", 4 * swaps->count, "");
    for (int i = 0; i < swaps->count; i++)
        fprintf(log, "%8d", i + 1);
    for (int i = 0; i < swaps->count; i++) {
        fputs("\nRepl", log);
        for (int j = 0; j < swaps->count; j++)
            fprintf(log, "%8.4f",
                    (double)(swaps->moves[i][j] + swaps->moves[j][i]) / 2 / (double)attempts);
        fprintf(log, "%3d", i);
    }
    fputc('\n', log);
}

void hy_swaps_log_statistics(const hy_swaps *swaps, FILE *log)
{
    const int64_t attempts = swaps->attempts[0] + swaps->attempts[1];

    fprintf(log,
            "Replica exchange statistics\n"
            "Repl  %" PRId64 " attempts, %" PRId64 " odd, %" PRId64 " even\n",
            attempts, swaps->attempts[1], swaps->attempts[0]);
    if (swaps->random_trials <= 1)
        print_neighbour_statistics(swaps, log);
    if (attempts > 0 && swaps->count <= HY_MAX_TABULATED_REPLICAS)
        print_transitions(swaps, attempts, log);
}
