/* The estimate follows Pall and Hess, Comput. Phys. Commun. 184, 2641: the distance of a pair
 * changes by a normal deviate (travel.h), and errors of opposite sign are not allowed to cancel. */
#include "md/forces/pairs/buffer.h"

#include "base/alloc.h"
#include "base/units.h"
#include "md/domain/atoms.h"
#include "md/forces/pairs/travel.h"
#include "system/perturbation.h"

#include <math.h>
#include <string.h>

enum {
    CLASSES = 40, /* Of atoms, by the variance of their travel. */
    DEPTHS = 16,  /* Points of the integral over the depth inside a cut-off. */
    AGES = 4,     /* Points of the mean over a list's life. */
    WIDTHS = 32,  /* Buffers at which errors are computed; others are interpolated. */
    STATES = 2    /* A and B. */
};

static const double class_ratio = 1.15;   /* A class rounds a variance up by at most this. */
static const double widest_buffer = 8;    /* In deviations of the most mobile pair. */
static const double least_buffer = 0.001; /* nm; covers the rounding of distances. */
/* Of the drift's tolerance, beside Coulomb forces. Their errors mostly cancel; these do not. */
static const double lj_share = 0.05;
/* GROMACS's default, in bar, for inputs from before its release 2024. */
static const double default_pressure_tolerance = 0.5;

/* Sums of parameters over the pairs between two classes. */
typedef struct {
    double qq;      /* Of magnitudes. */
    double f6, f12; /* f6 omits the part of LJ-PME's mesh. */
    double grid;    /* That mesh's c6. */
} pair_sums;

/* What a list misses, for each atom and at unit density. */
typedef struct {
    double coulomb, lj; /* Energies at the end of the list's life, kJ/mol. */
    double r_force;     /* The mean sum of r F, of Lennard-Jones only: charges cancel in it. */
} missed;

/* Clusters list some of the pairs beyond their radius; the lists of perturbed atoms list none. */
typedef enum { ALL_PAIRS, UNPERTURBED_PAIRS, SETS } pair_set;

struct hy_buffer {
    const hy_system *system;
    const hy_pair_model *model[STATES];
    hy_pair_model model_b;
    double lj_cluster; /* Lennard-Jones atoms in the cluster of one. */
    int states;        /* 1 without perturbed atoms. */
    double *variance;  /* [atoms] Filled in for the first molecule of each block. */
    double *count;     /* [CLASSES][types] */

    /* The rest is for one life and temperature. */
    int steps;
    double temperature;
    double class_variance[CLASSES]; /* nm^2, along one axis; 0 for an empty class */
    pair_sums sums[STATES][SETS][CLASSES][CLASSES];
    missed at_width[WIDTHS][STATES][SETS];
    int known_widths;
};

hy_status hy_local_density(const hy_system *system, double *density, hy_error *err)
{
    const int atoms = system->topology.atom_count;
    const hy_edges first = hy_first_edges(system);
    const double(*b)[3] = first.edge;
    const hy_box box = hy_first_box(system);
    const double volume = hy_box_volume(box);
    const double width =
        fmax(system->hamiltonian.coulomb.cutoff, cbrt(volume / (8.0 * atoms + 1e6)));
    int cells[3];
    int *count = NULL;
    double neighbours = 0;

    for (int d = 0; d < 3; d++)
        cells[d] = (int)fmin(fmax(b[d][d] / width, 1), 1024);
    HY_TRY(HY_NEW(&count, (size_t)cells[0] * cells[1] * cells[2], err));
    for (int i = 0; i < atoms; i++) {
        const hy_vec3 x = hy_wrap(
            box, hy_v3(system->start.x[i][0], system->start.x[i][1], system->start.x[i][2]));
        const float at[3] = {x.x * box.inv_ax, x.y * box.inv_by, x.z * box.inv_cz};
        int cell = 0;

        for (int d = 0; d < 3; d++)
            cell = cell * cells[d] + hy_cell_of(at[d], cells[d]);
        neighbours += 2 * count[cell]++;
    }
    free(count);
    *density = fmax(neighbours / atoms * cells[0] * cells[1] * cells[2], atoms) / volume;
    return HY_OK;
}

hy_status hy_buffer_create(const hy_system *system, const hy_pair_model *model, int cluster,
                           hy_buffer **out, hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    hy_buffer *b = *out;

    b->system = system;
    b->model[0] = model;
    b->lj_cluster = 1 + (cluster - 1) * hy_lj_fraction(model);
    b->model[1] = &b->model_b;
    b->states = hy_find_perturbations(system).atoms > 0 ? STATES : 1;
    if (b->states == STATES)
        HY_TRY(hy_pair_model_init_b(&b->model_b, system, err));
    HY_TRY(HY_NEW(&b->variance, model->atoms, err));
    return HY_NEW(&b->count, (size_t)CLASSES * HY_MAX(model->types, b->model_b.types), err);
}

void hy_buffer_destroy(hy_buffer *buffer)
{
    if (!buffer)
        return;
    hy_pair_model_release(&buffer->model_b);
    free(buffer->variance);
    free(buffer->count);
    free(buffer);
}

static void sum_pairs(const hy_pair_model *model, const double *count, const double *charge,
                      pair_sums sums[CLASSES][CLASSES])
{
    const int types = model->types;

    for (int a = 0; a < CLASSES; a++)
        for (int b = 0; b < CLASSES; b++)
            sums[a][b] = (pair_sums){.qq = charge[a] * charge[b]};
    for (int a = 0; a < CLASSES * types; a++) {
        for (int b = 0; b < CLASSES * types && count[a] > 0; b++) {
            if (count[b] == 0)
                continue;
            const int pair = a % types * types + b % types;
            const hy_float2 lj = model->lj[pair];
            const float grid = model->lj_grid ? model->lj_grid[pair] : 0;
            pair_sums *to = &sums[a / types][b / types];

            to->grid += count[a] * count[b] * grid;
            to->f6 += count[a] * count[b] * fabsf(lj.x - 6 * grid);
            to->f12 += count[a] * count[b] * fabsf(lj.y);
        }
    }
}

static void count_classes(hy_buffer *b, double largest_variance, int state, pair_set set)
{
    const hy_topology *top = &b->system->topology;
    const hy_pair_model *model = b->model[state];
    double charge[CLASSES] = {0};

    memset(b->count, 0, sizeof *b->count * CLASSES * model->types);
    for (const hy_molecule_block *m = top->blocks; m < top->blocks + top->block_count; m++) {
        const hy_molecule_type *molecule = &top->molecule_types[m->type];

        for (int a = 0; a < molecule->atom_count && m->molecule_count > 0; a++) {
            const int i = m->first_atom + a;
            const int k =
                (int)fmin(log(largest_variance / b->variance[i]) / log(class_ratio), CLASSES - 1);

            b->class_variance[k] = fmax(b->class_variance[k], fmax(b->variance[i], 1e-12));
            if (set == UNPERTURBED_PAIRS && hy_is_perturbed(b->system, &molecule->atoms[a]))
                continue;
            charge[k] += m->molecule_count * fabs((double)model->charge[i]);
            b->count[k * model->types + model->type[i]] += m->molecule_count;
        }
    }
    sum_pairs(model, b->count, charge, b->sums[state][set]);
}

static int sets_of(const hy_buffer *b)
{
    return b->states == STATES ? SETS : 1;
}

static void take_census(hy_buffer *b, int steps, double temperature)
{
    const hy_topology *top = &b->system->topology;
    double largest = 1e-12;

    if (b->steps == steps && b->temperature == temperature)
        return;
    b->steps = steps;
    b->temperature = temperature;
    b->known_widths = 0;
    memset(b->class_variance, 0, sizeof b->class_variance);
    for (const hy_molecule_block *m = top->blocks; m < top->blocks + top->block_count; m++) {
        const hy_molecule_type *molecule = &top->molecule_types[m->type];

        if (m->molecule_count == 0)
            continue;
        hy_travel_variances(b->system, molecule, temperature, (steps - 1) * b->system->protocol.dt,
                            b->variance + m->first_atom);
        for (int a = 0; a < molecule->atom_count; a++)
            largest = fmax(largest, b->variance[m->first_atom + a]);
    }
    for (int state = 0; state < b->states; state++)
        for (int set = 0; set < sets_of(b); set++)
            count_classes(b, largest, state, (pair_set)set);
}

static double coulomb_force(const hy_pair_potential *p, const pair_sums *s, float r)
{
    return s->qq * p->coulomb_factor * r * fabsf(hy_coulomb_force(p, p->force_terms, r * r, 1 / r));
}

static double lj_force(const hy_pair_potential *p, const pair_sums *s, float r)
{
    const hy_pair_result lj =
        hy_lennard_jones(p, p->lj_modifier, (float)s->f6, (float)s->f12, r * r, 1 / r);

    if (p->grid_force_terms == 0)
        return r * fabsf(lj.force);
    return r * (fabsf(lj.force) +
                s->grid * fabs(6 * pow(r, -8) - hy_grid_force(p, p->grid_force_terms, r * r)));
}

typedef struct {
    double energy, r_force;
} shell_sums;

/* Sums over the pairs beyond `width` from the cut-off, at unit density, whose distances change by a
 * normal deviate of width sigma: integrals over the depth inside the cut-off that they reach. */
static shell_sums reach_inside(double (*force)(const hy_pair_potential *, const pair_sums *, float),
                               const hy_pair_potential *p, const pair_sums *s, double cutoff,
                               double width, double sigma)
{
    const double step = fmin(4 * sigma, 0.5 * cutoff) / DEPTHS;
    const double area = 4 * HY_PI * pow(cutoff + width + sigma, 2);
    shell_sums sum = {0, 0};

    for (int i = 0; i < DEPTHS && width < widest_buffer * sigma; i++) {
        const float r = (float)(cutoff - (i + 0.5) * step);
        const double z = (cutoff + width - r) / sigma;
        const double here = 0.5 * erfc(z / sqrt(2));
        const double deeper = sigma * (exp(-z * z / 2) / sqrt(2 * HY_PI) - z * here);
        const double work = force(p, s, r) * area * step;

        sum.energy += work * deeper;
        sum.r_force += work * r * here;
    }
    return sum;
}

static missed miss(const hy_buffer *b, int state, int set, double width)
{
    const hy_pair_potential *p = &b->model[0]->potential;
    const double coulomb_cutoff = sqrt((double)p->coulomb_cutoff2);
    const double lj_cutoff = sqrt((double)p->lj_cutoff2);
    const double atoms = b->model[0]->atoms;
    missed sum = {0, 0, 0};

    for (int i = 0; i < CLASSES; i++) {
        for (int j = i; j < CLASSES && b->class_variance[i] > 0; j++) {
            const pair_sums *s = &b->sums[state][set][i][j];
            const double sigma = sqrt(b->class_variance[i] + b->class_variance[j]);
            const double weight = (i == j ? 0.5 : 1) / (atoms * atoms);

            if (s->qq > 0)
                sum.coulomb +=
                    weight * reach_inside(coulomb_force, p, s, coulomb_cutoff, width, sigma).energy;
            if (s->f6 + s->f12 + s->grid == 0)
                continue;
            sum.lj += weight * reach_inside(lj_force, p, s, lj_cutoff, width, sigma).energy;
            for (int age = 0; age < AGES; age++) {
                const double fraction = (age + 0.5) / AGES;
                const bool diffuses = b->system->protocol.integrator == HY_INTEGRATOR_BD;
                const double so_far = sigma * (diffuses ? sqrt(fraction) : fraction);

                sum.r_force +=
                    weight / AGES * reach_inside(lj_force, p, s, lj_cutoff, width, so_far).r_force;
            }
        }
    }
    return sum;
}

/* The widths lie closest near zero, where the slow atoms count. `index` may be fractional. */
static double width_at(const hy_buffer *b, double index)
{
    return widest_buffer * sqrt(2 * b->class_variance[0]) * pow(index / (WIDTHS - 1), 1.5);
}

/* A pair just outside the radius is listed all the same, unless its atom is the nearest of its
 * cluster: at most one time in four, over a surface that the cluster's size enlarges. */
static double listed_fraction(double cluster, double density, double radius)
{
    return 1 - fmin(1, pow(1 + 0.6 / cbrt(density) / radius, 2) / fmin(cluster, 4));
}

/* The errors of the worse end state, each over its tolerance. Those of any lambda lie between the
 * end states', and those of a lambda above 1 are at most 2 lambda - 1 times as large. */
static missed relative_errors(hy_buffer *b, int index, double density)
{
    const hy_system *system = b->system;
    const hy_pair_potential *p = &b->model[0]->potential;
    const double energy_tolerance =
        system->protocol.search.drift_tolerance * b->steps * system->protocol.dt;
    const double pressure_tolerance = system->protocol.search.pressure_tolerance > 0
                                          ? system->protocol.search.pressure_tolerance
                                          : default_pressure_tolerance;
    const double width = width_at(b, index);
    const double listed = listed_fraction(4, density, sqrtf(p->coulomb_cutoff2) + width);
    const double lj_listed = listed_fraction(b->lj_cluster, density, sqrtf(p->lj_cutoff2) + width);
    missed worst = {0, 0, 0};

    for (; b->known_widths <= index; b->known_widths++)
        for (int state = 0; state < b->states; state++)
            for (int set = 0; set < sets_of(b); set++)
                b->at_width[b->known_widths][state][set] =
                    miss(b, state, set, width_at(b, b->known_widths));
    for (int state = 0; state < b->states; state++) {
        const missed all = b->at_width[index][state][ALL_PAIRS];
        const missed clustered = b->at_width[index][state][sets_of(b) - 1];

        worst.coulomb = fmax(worst.coulomb, all.coulomb - listed * clustered.coulomb);
        worst.lj = fmax(worst.lj, all.lj - lj_listed * clustered.lj);
        worst.r_force = fmax(worst.r_force, all.r_force - lj_listed * clustered.r_force);
    }
    if (b->states == STATES) {
        const double of_vdw = 2 * hy_lambda_bound(system, HY_LAMBDA_VDW) - 1;

        worst = (missed){worst.coulomb * (2 * hy_lambda_bound(system, HY_LAMBDA_COULOMB) - 1),
                         worst.lj * of_vdw, worst.r_force * of_vdw};
    }
    return (missed){worst.coulomb * density / energy_tolerance,
                    worst.lj * density / energy_tolerance,
                    worst.r_force * density * density / 3 * HY_BAR / pressure_tolerance};
}

/* Where errors fall to 1 between two widths, as a fraction of the way. */
static double crossing(double before, double after)
{
    return after > 0 && after < 1 ? log(before) / log(before / after) : 1;
}

/* The least width that holds the tolerances, with these weights on the drift from each kind of
 * force. Only Lennard-Jones forces shift the pressure. */
static double least_width(hy_buffer *b, double density, double coulomb_weight, double lj_weight)
{
    double before = 0;

    for (int index = 0; index < WIDTHS; index++) {
        const missed m = relative_errors(b, index, density);
        const double error =
            fmax(coulomb_weight * m.coulomb + lj_weight * m.lj, lj_weight > 0 ? m.r_force : 0);

        if (error <= 1)
            return index == 0 ? 0 : width_at(b, index - 1 + crossing(before, error));
        before = error;
    }
    return width_at(b, WIDTHS - 1);
}

/* With the input's own cut-offs, both kinds of force have one buffer, as in GROMACS. */
hy_list_radii hy_buffer_radii(hy_buffer *buffer, int steps, double temperature, double density)
{
    const hy_pair_potential *p = &buffer->model[0]->potential;
    double coulomb = 0, lj = 0;

    if (steps > 1)
        take_census(buffer, steps, temperature);
    if (steps > 1 && buffer->model[0]->prolate.splitting.terms > 0) {
        coulomb = least_width(buffer, density, 1 / (1 - lj_share), 0);
        lj = least_width(buffer, density, 0, 1 / lj_share);
    } else if (steps > 1) {
        coulomb = lj = least_width(buffer, density, 1, 1);
    }
    lj = fmax(lj, least_buffer);

    const float coulomb_radius = sqrtf(p->coulomb_cutoff2) + (float)fmax(coulomb, least_buffer);

    /* Soft cores act as far as the input's Coulomb cut-off, however the sum is split. */
    return (hy_list_radii){coulomb_radius, sqrtf(p->lj_cutoff2) + (float)lj,
                           fmaxf(coulomb_radius, (float)(hy_cutoff(buffer->system) + lj))};
}
