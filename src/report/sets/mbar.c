/* With N_k samples from state k, and u_k(x) the energy of sample x in state k, the free energies f
 * make each state's share of all samples what it gave:
 *
 *     sum_x p_k(x) = N_k,    p_k(x) = N_k exp(f_k - u_k(x)) / sum_j N_j exp(f_j - u_j(x))
 *
 * Newton's method solves this. The Boltzmann factors are worked out once, about a first guess of f,
 * and only for the band of states in which a block's samples matter. */
#include "report/sets/mbar.h"

#include "base/alloc.h"

#include <math.h>
#include <string.h>

enum { MOST_ITERATIONS = 200, GUESS_ROWS = 200 /* Of a block. */ };

static const double tolerance = 1e-3; /* kT, of the last step, which leaves a hundredth of that. */
static const double longest_step = 1; /* kT, in the difference of two neighbours. */
static const double negligible = 30;  /* kT above a sample's likeliest state. */
static const double weakest_link =
    1e-10; /* Keeps the Hessian regular where states do not overlap. */

typedef struct {
    int first, width;
    float *factors; /* [rows][width], with 1 for the likeliest state; all 0 for a row left out. */
    double samples;
} band;

typedef struct {
    const hy_mbar_problem *problem;
    int states;
    band *bands;
    double *guess, *shift; /* f is their sum. */
    double *counts, *scales, *shares, *row, *step;
    double *coupling; /* [states][states]: the mean of p_i p_j over the samples, for i <= j. */
    double *hessian;
    double *whole_shift,
        *whole_coupling; /* Those of all blocks, from which the other subsets start. */
} solver;

bool hy_subset_has(int subset, int block)
{
    if (subset >= HY_LAST_BLOCKS)
        return block >= HY_BLOCKS - 1 - (subset - HY_LAST_BLOCKS);
    if (subset >= HY_FIRST_BLOCKS)
        return block <= subset - HY_FIRST_BLOCKS;
    return block != subset - HY_WITHOUT_BLOCK;
}

double hy_jackknife_error(const hy_estimates *estimates)
{
    const double *without = estimates->of + HY_WITHOUT_BLOCK;
    double mean = 0, squares = 0;

    for (int b = 0; b < HY_BLOCKS; b++)
        mean += without[b] / HY_BLOCKS;
    for (int b = 0; b < HY_BLOCKS; b++)
        squares += (without[b] - mean) * (without[b] - mean);
    return sqrt(squares * (HY_BLOCKS - 1) / HY_BLOCKS);
}

static double weight_of(const hy_mbar_block *block, int row)
{
    return block->weights ? block->weights[row] : 1;
}

/* -ln <exp(-(u_to - u_from))> over some samples of state `from`; NaN without any. */
static double perturbation(const solver *s, int from, int to)
{
    const hy_mbar_problem *p = s->problem;
    double least = INFINITY, sum = 0, samples = 0;

    for (const hy_mbar_block *b = p->blocks; b < p->blocks + p->block_count; b++)
        for (int row = 0; b->state == from && row < b->rows; row += 1 + b->rows / GUESS_ROWS) {
            p->energies(p->context, b, row, s->row);
            const double work = s->row[to] - s->row[from];

            if (!isfinite(work))
                continue;
            sum *= exp(fmin(work - least, 0));
            least = fmin(least, work);
            sum += weight_of(b, row) * exp(least - work);
            samples += weight_of(b, row);
        }
    return least - log(sum / samples);
}

static void make_guess(solver *s)
{
    for (int k = 1; k < s->states; k++) {
        const double change = (perturbation(s, k - 1, k) - perturbation(s, k, k - 1)) / 2;

        s->guess[k] = s->guess[k - 1] + (isfinite(change) ? change : 0);
    }
}

/* Leaves ln of each state's factor in s->row. Returns false for a row that is left out. */
static bool exponents_of(const solver *s, const hy_mbar_block *block, int row)
{
    double highest = -INFINITY;
    bool sound = true;

    s->problem->energies(s->problem->context, block, row, s->row);
    for (int k = 0; k < s->states; k++) {
        s->row[k] = s->guess[k] - s->row[k];
        highest = HY_MAX(highest, s->row[k]);
        sound &= !isnan(s->row[k]);
    }
    for (int k = 0; k < s->states; k++)
        s->row[k] -= highest;
    return sound && isfinite(highest);
}

static bool make_band(const solver *s, hy_pool *pool, const hy_mbar_block *block, band *b)
{
    int first = block->state, last = block->state;

    for (int row = 0; row < block->rows && last - first + 1 < s->states; row++) {
        if (!exponents_of(s, block, row))
            continue;
        for (int k = 0; k < first; k++)
            first = s->row[k] > -negligible ? k : first;
        for (int k = s->states - 1; k > last; k--)
            last = s->row[k] > -negligible ? k : last;
    }
    *b = (band){.first = first, .width = last - first + 1};
    if (!HY_TAKE(pool, &b->factors, (size_t)block->rows * (size_t)b->width))
        return false;
    for (int row = 0; row < block->rows; row++) {
        float *factors = b->factors + (size_t)row * (size_t)b->width;

        if (!exponents_of(s, block, row))
            continue;
        b->samples += weight_of(block, row);
        for (int k = first; k <= last; k++)
            factors[k - first] = s->row[k] > -negligible ? expf((float)s->row[k]) : 0;
    }
    return true;
}

static void add_coupling(const solver *s, const band *b, const float *factors, double scale)
{
    double *p = s->row;

    for (int k = 0; k < b->width; k++)
        p[k] = s->scales[b->first + k] * factors[k];
    for (int i = 0; i < b->width; i++) {
        double *to = s->coupling + (size_t)(b->first + i) * (size_t)s->states + b->first;
        const double own = scale * p[i];

        for (int j = i; own != 0 && j < b->width; j++)
            to[j] += own * p[j];
    }
}

/* Sums each state's share of the subset's samples, less the factor `scales`. */
static void sum_shares(const solver *s, int subset, double total, bool with_coupling)
{
    memset(s->shares, 0, (size_t)s->states * sizeof *s->shares);
    if (with_coupling)
        memset(s->coupling, 0, (size_t)s->states * (size_t)s->states * sizeof *s->coupling);
    for (int i = 0; i < s->problem->block_count; i++) {
        const hy_mbar_block *block = &s->problem->blocks[i];
        const band *b = &s->bands[i];
        const double *scales = s->scales + b->first;
        double *shares = s->shares + b->first;
        const int rows = hy_subset_has(subset, block->block) ? block->rows : 0;

        for (int row = 0; row < rows; row++) {
            const float *factors = b->factors + (size_t)row * (size_t)b->width;
            double sum = 0;

#pragma omp simd reduction(+ : sum)
            for (int k = 0; k < b->width; k++)
                sum += scales[k] * factors[k];
            if (sum == 0)
                continue;
            const double share = weight_of(block, row) / sum;

#pragma omp simd
            for (int k = 0; k < b->width; k++)
                shares[k] += share * factors[k];
            if (with_coupling)
                add_coupling(s, b, factors, share / sum / total);
        }
    }
}

/* Solves hessian * step = step by Gauss's method, with state 0 held. The Hessian is banded. */
static void solve_for_step(const solver *s)
{
    const size_t n = (size_t)s->states;
    double *h = s->hessian;

    for (size_t i = 0; i < n; i++) {
        h[i * n + i] = weakest_link;
        for (size_t j = 0; j < n; j++)
            if (j != i) {
                h[i * n + j] = -s->coupling[HY_MIN(i, j) * n + HY_MAX(i, j)];
                h[i * n + i] -= h[i * n + j];
            }
    }
    for (size_t pivot = 1; pivot < n; pivot++)
        for (size_t i = pivot + 1; i < n; i++) {
            const double factor = h[i * n + pivot] / h[pivot * n + pivot];

            for (size_t j = pivot; factor != 0 && j < n; j++)
                h[i * n + j] -= factor * h[pivot * n + j];
            s->step[i] -= factor * s->step[pivot];
        }
    s->step[0] = 0;
    for (size_t i = n - 1; i > 0; i--) {
        for (size_t j = i + 1; j < n; j++)
            s->step[i] -= h[i * n + j] * s->step[j];
        s->step[i] /= h[i * n + i];
    }
}

/* Returns the size of the step: the most by which it changes the difference of two neighbours. */
static double take_step(const solver *s)
{
    double size = 0, moved = 0;

    for (int k = 1; k < s->states; k++) {
        const double change = s->step[k] - s->step[k - 1];

        size = isnan(change) ? INFINITY : fmax(size, fabs(change));
        moved += fmax(-longest_step, fmin(change, longest_step));
        s->shift[k] += moved;
    }
    return size;
}

/* From the `shift` at hand. The Hessian costs the most, so other subsets than the whole use the one
 * at hand for as long as their steps shrink fast. */
static bool converge(const solver *s, int subset)
{
    double total = 0, size = INFINITY;
    bool with_coupling = subset == HY_ALL_BLOCKS;

    memset(s->counts, 0, (size_t)s->states * sizeof *s->counts);
    for (int i = 0; i < s->problem->block_count; i++)
        if (hy_subset_has(subset, s->problem->blocks[i].block)) {
            s->counts[s->problem->blocks[i].state] += s->bands[i].samples;
            total += s->bands[i].samples;
        }
    for (int iteration = 0; iteration < MOST_ITERATIONS && size > tolerance; iteration++) {
        const double before = size;

        for (int k = 0; k < s->states; k++) {
            if (s->counts[k] == 0)
                return false;
            s->scales[k] = s->counts[k] * exp(s->shift[k]);
        }
        sum_shares(s, subset, total, with_coupling);
        for (int k = 0; k < s->states; k++)
            s->step[k] = (s->counts[k] - s->scales[k] * s->shares[k]) / total;
        solve_for_step(s);
        size = take_step(s);
        if (isinf(size))
            return false;
        with_coupling |= size > before / 4;
    }
    return size <= tolerance;
}

static void solve_subsets(solver *s, hy_mbar_result *result)
{
    const size_t n = (size_t)s->states;
    bool solved = true;

    for (int subset = 0; subset < HY_SUBSETS; subset++) {
        const bool converged = solved && converge(s, subset);
        double total = 0;

        for (size_t k = 0; k < n; k++) {
            result->free_energy[k].of[subset] = converged ? s->guess[k] + s->shift[k] : NAN;
            result->samples[k].of[subset] = s->counts[k];
            total += s->counts[k];
        }
        if (subset == HY_ALL_BLOCKS) {
            solved = converged;
            memcpy(s->whole_shift, s->shift, n * sizeof *s->shift);
            memcpy(s->whole_coupling, s->coupling, n * n * sizeof *s->coupling);
            for (size_t i = 0; i < n * n; i++)
                result->overlap[i] = s->coupling[HY_MIN(i / n, i % n) * n + HY_MAX(i / n, i % n)] *
                                     total / s->counts[i / n];
        }
        memcpy(s->shift, s->whole_shift, n * sizeof *s->shift);
        memcpy(s->coupling, s->whole_coupling, n * n * sizeof *s->coupling);
    }
}

bool hy_mbar_solve(hy_pool *pool, const hy_mbar_problem *problem, hy_mbar_result *result)
{
    const size_t n = (size_t)problem->state_count;
    solver s = {.problem = problem, .states = problem->state_count};
    hy_pool scratch = {0};
    double **const vectors[] = {&s.guess,  &s.shift, &s.counts, &s.scales,
                                &s.shares, &s.row,   &s.step,   &s.whole_shift};
    bool ready = HY_TAKE(pool, &result->free_energy, n) && HY_TAKE(pool, &result->samples, n) &&
                 HY_TAKE(pool, &result->overlap, n * n) &&
                 HY_TAKE(&scratch, &s.bands, problem->block_count) &&
                 HY_TAKE(&scratch, &s.coupling, n * n) && HY_TAKE(&scratch, &s.hessian, n * n) &&
                 HY_TAKE(&scratch, &s.whole_coupling, n * n);

    for (size_t i = 0; i < HY_COUNT(vectors); i++)
        ready = ready && HY_TAKE(&scratch, vectors[i], n);
    if (ready)
        make_guess(&s);
    for (int i = 0; i < problem->block_count; i++)
        ready = ready && make_band(&s, &scratch, &problem->blocks[i], &s.bands[i]);
    if (ready)
        solve_subsets(&s, result);
    hy_arena_free(scratch.arena);
    pool->failed |= !ready;
    return ready;
}
