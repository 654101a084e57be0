#include "md/forces/prolate/fit.h"

#include "base/alloc.h"
#include "base/units.h"
#include "md/forces/prolate/errors.h"
#include "md/forces/prolate/least_squares.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 6, MOST_BOXES = 3, BIASES = 1 + HY_SHELLS };

typedef enum { FORCE, SELF_FORCE, ENERGY, VIRIAL, CRITERIA } criterion;

/* These fractions of the estimates for the input's PME are allowed. They leave room for the
 * estimates' own errors, as measured on water, brine, proteins and membranes: up to 40% for forces,
 * and a factor of three for the bias, in which terms cancel. The virial of one frame scatters. */
static const double force_margin = 0.7, bias_margin = 0.3, virial_margin = 0.4;
/* Single precision leaves errors of twice these or more with any splitting: in water, 1e-5 of the
 * Coulomb energy and 0.05 bar. */
static const double energy_floor = 4e-6, virial_floor = 6e-7;
/* The structure of a liquid near the cut-off biases the virial, by about as much as a frame of this
 * volume scatters; nm^3. */
static const double structured_volume = 500;
/* A box this small has so few waves that its virial has twice the estimated variance; nm^3. */
static const double few_waves_volume = 20;

/* The unit of force of errors.h in water: Coulomb's constant, times 0.35 e^2 for an atom and the
 * root of 100 atoms in 1 nm^3. */
static const double water_force_unit = HY_COULOMB_CONSTANT * 0.35 * 10;

/* One medium in a box of one size. */
typedef struct {
    hy_medium medium;
    double scale; /* Of the input's box. */
    double allowed[CRITERIA];
    double emphasis[CRITERIA]; /* Of the squared errors, in the sum that is minimised. */
    hy_wave_census census;
    hy_wave_weights weights;
} trial;

struct hy_prolate_fitter {
    hy_input_pme input;
    double input_force_error;
    int trial_count;
    trial trials[MOST_BOXES * HY_MEDIA];

    /* For the splitting at hand. The trials share their wave lengths. */
    hy_transform term[HY_WAVE_LENGTHS][HY_MOST_SPLITTING_TERMS];
    double kernel[HY_WAVE_LENGTHS][HY_MOST_SPLITTING_TERMS];
    double virial_along[HY_WAVE_LENGTHS][HY_MOST_SPLITTING_TERMS];
    double mean_virial[HY_WAVE_LENGTHS][HY_MOST_SPLITTING_TERMS];
    double shear[HY_WAVE_LENGTHS][HY_MOST_SPLITTING_TERMS]; /* Along the wave, less across it. */
    hy_transform sum[HY_WAVE_LENGTHS];

    /* The transforms of a window's terms; the wave itself comes before its aliases. */
    int tabulated_order;
    double window_term[HY_PHASES_A_BAND][1 + HY_ALIASES][HY_MOST_WINDOW_TERMS];
    double window_sum[HY_MOST_WINDOW_TERMS]; /* At phase 0. */
};

static double kernel_of(hy_transform t, double k)
{
    return 4 * HY_PI * t.value / (k * k);
}

/* As the kernel is to twice the energy, this is to twice the virial along the wave. Across the wave
 * that is minus half the kernel. */
static double virial_along(hy_transform t, double k)
{
    return 2 * HY_PI * (t.value - t.slope) / (k * k);
}

/* The bias of the smooth S(k), and then those of its ripples. They are alike in all media. */
static int biases_of(const trial *t)
{
    return t->medium == HY_IN_WATER ? BIASES : 1;
}

static const double *bias_weights(const trial *t, int bias)
{
    return bias == 0 ? t->weights.bias : t->census.ripple[bias - 1];
}

typedef struct {
    double force2, self_force2;
    double energy2, virial2; /* Squares of their biases: the virial's on its diagonal, */
    double shear2;           /* and in the rest of it. */
    double virial_variance;  /* Times the volume. */
} estimate;

static estimate estimate_errors(const trial *t, const hy_transform *transform)
{
    const hy_wave_weights *w = &t->weights;
    double self_force[3] = {0}, energy[BIASES] = {0}, virial[BIASES] = {0};
    double shear[BIASES][HY_SHEARS] = {{0}};
    estimate e = {0};

    for (int i = 0; i < HY_WAVE_LENGTHS; i++) {
        const double k = t->census.k[i];
        const double kernel = kernel_of(transform[i], k), along = virial_along(transform[i], k);

        e.force2 += w->force[i] * kernel * kernel;
        for (int b = 0; b < biases_of(t); b++) {
            energy[b] += bias_weights(t, b)[i] * kernel / 2;
            virial[b] += bias_weights(t, b)[i] * (along - kernel) / 3;
            for (int s = 0; s < HY_SHEARS; s++)
                shear[b][s] += t->census.shear[b][s][i] * (along + kernel / 2);
        }
        e.virial_variance += w->scatter[i] * (2 * along * along + kernel * kernel) / 3;
        for (int d = 0; d < 3; d++)
            self_force[d] += w->self_force[d][i] * kernel;
    }
    for (int d = 0; d < 3; d++)
        e.self_force2 += self_force[d] * self_force[d];
    for (int b = 0; b < BIASES; b++) {
        e.energy2 += energy[b] * energy[b];
        e.virial2 += virial[b] * virial[b];
        for (int s = 0; s < HY_SHEARS; s++)
            e.shear2 += shear[b][s] * shear[b][s];
    }
    return e;
}

/* Adds the errors of cutting off Ewald's sum over pairs (Kolafa and Perram, Mol. Sim. 9, 351). */
static void add_cutoff_errors(estimate *e, const hy_input_pme *input, hy_medium medium)
{
    const double r = input->cutoff, beta = input->beta;
    const double force =
        (erfc(beta * r) / r + 2 * beta / sqrt(HY_PI) * exp(-beta * beta * r * r)) / r;
    const double decay = 2 * beta * beta * r; /* Of that force, 1/nm. */
    const double structure = hy_structure_factor(medium, decay * decay);
    const double force2 = structure * 4 * HY_PI * r * r * force * force / (2 * decay);

    e->force2 += force2;
    e->virial_variance += structure * force2 * r * r / 6;
}

/* Four-site water has the dipole of three-site water, from larger charges. It is as strong at the
 * long waves where PME errs, but stronger at the short ones where a fit does: with TIP4P and OPC, a
 * fit's virial is twice as far off, of which the margin covers a part. Compression does the same.
 */
static double short_wave_excess(const hy_input_pme *pme, double scale)
{
    const double of_three_site_water = 36; /* e^2/nm^3 */
    const double most = 1.5;

    return fmax(fmin(pme->square_charge_density / of_three_site_water, most) / pow(scale, 3), 1);
}

/* Lowers a trial's allowed errors to those of a PME, and returns that PME's error of force. */
static double allow_errors_of(const hy_input_pme *pme, const hy_mesh_geometry *mesh,
                              const hy_window_response *splines, trial *t)
{
    const double negligible_k = 10 * pme->beta;
    hy_transform gaussian[HY_WAVE_LENGTHS];

    hy_take_wave_census(&t->census, mesh, t->scale, t->medium, negligible_k);
    hy_weigh_waves(&t->census, splines, &t->weights);
    for (int i = 0; i < HY_WAVE_LENGTHS; i++) {
        const double exponent = pow(t->census.k[i] / (2 * pme->beta), 2);

        gaussian[i] = (hy_transform){exp(-exponent), -2 * exponent * exp(-exponent)};
    }
    estimate e = estimate_errors(t, gaussian);

    add_cutoff_errors(&e, pme, t->medium);

    /* A lone charge has the self force for its only error. In a liquid, the other errors are those
     * of some 100 atoms in a cubic nanometre. */
    const double allowed[CRITERIA] = {
        [FORCE] = force_margin * sqrt(e.force2),
        [SELF_FORCE] =
            force_margin * sqrt(t->medium == HY_UNSCREENED ? e.self_force2 : 10 * e.force2),
        [ENERGY] = bias_margin * sqrt(e.energy2) + energy_floor,
        [VIRIAL] = virial_margin / short_wave_excess(pme, t->scale) *
                   (bias_margin * sqrt(e.virial2) + virial_floor +
                    sqrt(e.virial_variance / pme->filled_volume))};

    for (int c = 0; c < CRITERIA; c++)
        t->allowed[c] = t->allowed[c] > 0 ? fmin(t->allowed[c], allowed[c]) : allowed[c];
    return sqrt(e.force2);
}

/* The same for all trials. The error is that of the first, in kJ/mol/nm. */
static double match(hy_prolate_fitter *f, const hy_input_pme *pme)
{
    const hy_mesh_geometry mesh = hy_mesh_geometry_of(pme->box, pme->grid);
    const hy_window_response splines = hy_response_of(&(hy_window){.order = pme->order});

    for (int i = 1; i < f->trial_count; i++)
        allow_errors_of(pme, &mesh, &splines, &f->trials[i]);
    return water_force_unit * allow_errors_of(pme, &mesh, &splines, &f->trials[0]);
}

/* The loosest PME in common use. On coarser meshes the bias of the pressure depends too much on the
 * substance for the estimates to hold, so no fit is less accurate than this one either. */
static hy_input_pme loosest_pme(hy_input_pme pme)
{
    const double spacing = 0.125; /* nm */

    pme.cutoff = 0.9;
    pme.beta = 3.47;
    pme.order = 4;
    for (int d = 0; d < 3; d++)
        pme.grid[d] = (int)fmin(fmax(round(hy_edge_length(pme.box[d]) / spacing), 1), 1e6);
    return pme;
}

hy_status hy_prolate_fitter_create(const hy_input_pme *input, hy_prolate_fitter **out,
                                   hy_error *err)
{
    const double scales[MOST_BOXES] = {1, input->box_range, 1 / input->box_range};
    const hy_input_pme loosest = loosest_pme(*input);

    HY_TRY(HY_NEW(out, 1, err));
    hy_prolate_fitter *f = *out;

    f->input = *input;
    f->trial_count = (input->box_range > 1 ? MOST_BOXES : 1) * HY_MEDIA;
    for (int i = 0; i < f->trial_count; i++) {
        f->trials[i].medium = (hy_medium)(i % HY_MEDIA);
        f->trials[i].scale = scales[i / HY_MEDIA];
    }
    match(f, &loosest);
    f->input_force_error = match(f, input);
    return HY_OK;
}

/* Turns the virial_variance of a fit into a mean square error. */
static double per_volume(const hy_prolate_fitter *f)
{
    const double volume = f->input.filled_volume;

    return (1 + few_waves_volume / volume) / volume + 1 / structured_volume;
}

/* The sum over k of the weights times each term's row. */
static void add_square_of_sum(hy_least_squares *problem, double emphasis, const double *weights,
                              double rows[HY_WAVE_LENGTHS][HY_MOST_SPLITTING_TERMS])
{
    double sum[HY_MOST_UNKNOWNS] = {0};

    for (int i = 0; i < HY_WAVE_LENGTHS; i++)
        for (int j = 0; j < problem->unknowns; j++)
            sum[j] += weights[i] * rows[i][j];
    hy_add_square(problem, emphasis, 0, sum);
}

/* The best splitting for the window that the trials' weights are of. */
static bool fit_splitting(hy_prolate_fitter *f, hy_splitting *s)
{
    static const double first_term[HY_MOST_UNKNOWNS] = {1};
    const trial *end = f->trials + f->trial_count;
    hy_least_squares problem = {.unknowns = s->terms};

    for (int i = 0; i < HY_WAVE_LENGTHS; i++) {
        double force = 0, scatter = 0;

        for (const trial *t = f->trials; t < end; t++) {
            force += t->emphasis[FORCE] * t->weights.force[i];
            scatter += t->emphasis[VIRIAL] * t->weights.scatter[i] * per_volume(f) / 3;
        }
        hy_add_square(&problem, force + scatter, 0, f->kernel[i]);
        hy_add_square(&problem, 2 * scatter, 0, f->virial_along[i]);
    }
    for (const trial *t = f->trials; t < end; t++) {
        for (int b = 0; b < biases_of(t); b++) {
            add_square_of_sum(&problem, t->emphasis[ENERGY] / 4, bias_weights(t, b), f->kernel);
            add_square_of_sum(&problem, t->emphasis[VIRIAL], bias_weights(t, b), f->mean_virial);
            for (int c = 0; c < HY_SHEARS; c++)
                add_square_of_sum(&problem, t->emphasis[VIRIAL], t->census.shear[b][c], f->shear);
        }
        for (int d = 0; d < 3; d++)
            add_square_of_sum(&problem, t->emphasis[SELF_FORCE], t->weights.self_force[d],
                              f->kernel);
    }
    if (!hy_minimise_squares(&problem, first_term, s->weight))
        return false;
    for (int i = 0; i < HY_WAVE_LENGTHS; i++) {
        f->sum[i] = (hy_transform){0, 0};
        for (int j = 0; j < s->terms; j++) {
            f->sum[i].value += s->weight[j] * f->term[i][j].value;
            f->sum[i].slope += s->weight[j] * f->term[i][j].slope;
        }
    }
    return true;
}

static void tabulate_splitting_terms(hy_prolate_fitter *f, const hy_splitting *s)
{
    for (int i = 0; i < HY_WAVE_LENGTHS; i++) {
        const double k = f->trials->census.k[i];

        hy_splitting_term_transforms(k * s->cutoff, s->terms, f->term[i]);
        for (int j = 0; j < s->terms; j++) {
            f->kernel[i][j] = kernel_of(f->term[i][j], k);
            f->virial_along[i][j] = virial_along(f->term[i][j], k);
            f->mean_virial[i][j] = (f->virial_along[i][j] - f->kernel[i][j]) / 3;
            f->shear[i][j] = f->virial_along[i][j] + f->kernel[i][j] / 2;
        }
    }
}

static void tabulate_window_terms(hy_prolate_fitter *f, int order)
{
    const double nearly_zero = 1e-9;

    if (f->tabulated_order == order)
        return;
    f->tabulated_order = order;
    hy_window_term_transforms(order, nearly_zero, f->window_sum);
    for (int p = 0; p < HY_PHASES_A_BAND; p++)
        for (int a = -1; a < HY_ALIASES; a++)
            hy_window_term_transforms(order, fabs(hy_alias_phase(p, a)), f->window_term[p][1 + a]);
}

static double tabulated_transform(const hy_prolate_fitter *f, const hy_window *w, int p, int alias)
{
    double sum = 0;

    if (w->terms == 0)
        return hy_window_transform(w, hy_alias_phase(p, alias));
    for (int j = 0; j < w->terms; j++)
        sum += w->weight[j] * f->window_term[p][1 + alias][j];
    return sum;
}

static void weigh_window(hy_prolate_fitter *f, const hy_window *w)
{
    hy_window_response response = {0};

    for (int p = 0; p < HY_PHASES_A_BAND; p++) {
        const double own = tabulated_transform(f, w, p, -1);

        for (int a = 0; a < HY_ALIASES; a++)
            response.alias[p][a] = tabulated_transform(f, w, p, a) / own;
    }
    for (trial *t = f->trials; t < f->trials + f->trial_count; t++)
        hy_weigh_waves(&t->census, &response, &t->weights);
}

/* An alias's amplitude near the window `w` is the returned value plus `row` times the new weights.
 */
static double linearise(const hy_prolate_fitter *f, const hy_window *w, int p, int alias,
                        double *row)
{
    const double own = tabulated_transform(f, w, p, -1);
    const double amplitude = tabulated_transform(f, w, p, alias) / own;

    for (int j = 0; j < hy_window_term_count(w->order); j++)
        row[j] = (f->window_term[p][1 + alias][j] - amplitude * f->window_term[p][0][j]) / own;
    return amplitude;
}

/* A step of Gauss and Newton's method towards the best window for the splitting at hand. The mean
 * errors of energy and virial are left to the splitting. */
static bool improve_window(hy_prolate_fitter *f, hy_window *w)
{
    hy_least_squares problem = {.unknowns = hy_window_term_count(w->order)};
    hy_alias_weights weights[MOST_BOXES * HY_MEDIA];
    double self_force[MOST_BOXES * HY_MEDIA][3][1 + HY_MOST_UNKNOWNS] = {{{0}}};
    double kernel[HY_WAVE_LENGTHS];

    for (int i = 0; i < HY_WAVE_LENGTHS; i++)
        kernel[i] = kernel_of(f->sum[i], f->trials->census.k[i]);
    for (int t = 0; t < f->trial_count; t++)
        hy_weigh_aliases(&f->trials[t].census, kernel, &weights[t]);
    for (int p = 0; p < HY_PHASES_A_BAND; p++) {
        double aliased = 0;

        for (int a = 0; a < HY_ALIASES; a++) {
            double amplitude[1 + HY_MOST_UNKNOWNS]; /* A constant, and a row. */
            double weight = 0;

            amplitude[0] = linearise(f, w, p, a, amplitude + 1);
            for (int t = 0; t < f->trial_count; t++) {
                weight += f->trials[t].emphasis[FORCE] * weights[t].force[p][a];
                for (int d = 0; d < 3 && a < 2; d++)
                    for (int j = 0; j <= problem.unknowns; j++)
                        self_force[t][d][j] += weights[t].self_force[d][p][a] * amplitude[j];
            }
            hy_add_square(&problem, weight, amplitude[0], amplitude + 1);
            aliased += weight * amplitude[0] * amplitude[0];
        }
        /* The amplitudes are linear only while the wave's own transform changes little. */
        const double own = tabulated_transform(f, w, p, -1);

        hy_add_square(&problem, aliased / (own * own), -own, f->window_term[p][0]);
    }
    for (int t = 0; t < f->trial_count; t++)
        for (int d = 0; d < 3; d++)
            hy_add_square(&problem, f->trials[t].emphasis[SELF_FORCE], self_force[t][d][0],
                          self_force[t][d] + 1);
    w->terms = problem.unknowns;
    return hy_minimise_squares(&problem, f->window_sum, w->weight);
}

/* Sets the fit's errors, and shifts the emphasis towards the largest (Lawson's algorithm). */
static void judge(hy_prolate_fitter *f, hy_prolate *fit)
{
    const double least_kept = 0.3; /* Of an error's emphasis, from one round to the next. */
    double ratio[MOST_BOXES * HY_MEDIA][CRITERIA];

    fit->excess = 0;
    for (int t = 0; t < f->trial_count; t++) {
        const estimate e = estimate_errors(&f->trials[t], f->sum);
        const double bias2 = e.virial2 + e.shear2;
        const double errors[CRITERIA] = {sqrt(e.force2), sqrt(e.self_force2), sqrt(e.energy2),
                                         sqrt(bias2 + e.virial_variance * per_volume(f))};

        if (t == 0)
            fit->force_error = water_force_unit * errors[FORCE];
        for (int c = 0; c < CRITERIA; c++) {
            ratio[t][c] = errors[c] / f->trials[t].allowed[c];
            fit->excess = ratio[t][c] <= fit->excess ? fit->excess : ratio[t][c];
        }
    }
    for (int t = 0; t < f->trial_count; t++)
        for (int c = 0; c < CRITERIA; c++)
            f->trials[t].emphasis[c] *= fmax(pow(ratio[t][c] / fit->excess, 2), least_kept);
}

static void begin_trials(hy_prolate_fitter *f, const int grid[3])
{
    const double bands = 4.5; /* The sums over waves end so far out. */
    const hy_mesh_geometry mesh = hy_mesh_geometry_of(f->input.box, grid);

    for (trial *t = f->trials; t < f->trials + f->trial_count; t++) {
        hy_take_wave_census(&t->census, &mesh, t->scale, t->medium, bands * mesh.band_edge);
        for (int c = 0; c < CRITERIA; c++)
            t->emphasis[c] = pow(t->allowed[c], -2);
    }
}

/* Further terms shape only waves that a window of this order cannot handle. */
static int useful_terms(int order)
{
    return order <= 5 ? order + 2 : 2 * order - 3;
}

hy_prolate hy_fit_prolate(hy_prolate_fitter *f, double cutoff, int order, const int grid[3])
{
    hy_prolate fit = {.splitting = {.cutoff = cutoff, .terms = useful_terms(order)},
                      .window = {.order = order},
                      .grid = {grid[0], grid[1], grid[2]},
                      .excess = INFINITY,
                      .input_force_error = f->input_force_error};
    hy_prolate best = fit;

    begin_trials(f, grid);
    tabulate_window_terms(f, order);
    tabulate_splitting_terms(f, &fit.splitting);
    for (int round = 0; round <= ROUNDS; round++) {
        if (round > 0 && !improve_window(f, &fit.window))
            break;
        weigh_window(f, &fit.window);
        if (!fit_splitting(f, &fit.splitting))
            break;
        if (round > 1)
            judge(f, &fit);
        if (fit.excess < best.excess)
            best = fit;
    }
    return best;
}
