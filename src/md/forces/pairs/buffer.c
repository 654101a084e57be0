/* The estimate follows Pall and Hess, Comput. Phys. Commun. 184, 2641: atoms fly freely at thermal
 * speeds while a list lasts, which overstates their travel, and errors of opposite sign are not
 * allowed to cancel. */
#include "md/forces/pairs/buffer.h"

#include "base/alloc.h"
#include "base/units.h"
#include "md/domain/atoms.h"

#include <math.h>

/* Atoms are classed by the variance of their travel, rounded up by at most CLASS_RATIO. */
enum { CLASSES = 40, DEPTHS = 24, AGES = 4 };
#define CLASS_RATIO 1.15
#define RESOLUTION 0.001 /* nm */

typedef struct {
    const hy_pair_potential *potential;
    double atoms, density;
    double variance[CLASSES]; /* nm^2, along one axis; 0 for an empty class */
    double charge[CLASSES];   /* Sum of magnitudes. */
    double f6[CLASSES][CLASSES],
        f12[CLASSES][CLASSES];     /* Sums over pairs; f6 omits the mesh's part. */
    double grid[CLASSES][CLASSES]; /* Likewise, of LJ-PME's c6_grid. */
} census;

hy_status hy_local_density(const hy_tpr *tpr, double *density, hy_error *err)
{
    const int atoms = tpr->topology.atom_count;
    const double(*b)[3] = tpr->box;
    const hy_box box = hy_box_of(b);
    const double volume = hy_box_volume(box);
    const double width = fmax(tpr->mdp.rcoulomb, cbrt(volume / (8.0 * atoms + 1e6)));
    int cells[3];
    int *count = NULL;
    double neighbours = 0;

    for (int d = 0; d < 3; d++)
        cells[d] = (int)fmin(fmax(b[d][d] / width, 1), 1024);
    HY_TRY(HY_NEW(&count, (size_t)cells[0] * cells[1] * cells[2], err));
    for (int i = 0; i < atoms; i++) {
        const hy_vec3 x = hy_wrap(box, hy_v3(tpr->x[i][0], tpr->x[i][1], tpr->x[i][2]));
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

/* The highest that the input sets, or else that of its velocities. */
static double temperature(const hy_tpr *tpr)
{
    const hy_mdp *mdp = &tpr->mdp;
    double highest = 0;
    double twice_kinetic = 0;
    double freedom = 0;

    for (int g = 0; g < mdp->tc_group_count; g++) {
        const hy_temperature_group *group = &mdp->tc_groups[g];

        freedom += group->degrees_of_freedom;
        if (mdp->tcoupl == HY_TCOUPL_NO && mdp->integrator != HY_INTEGRATOR_SD &&
            mdp->integrator != HY_INTEGRATOR_BD)
            continue;
        highest = fmax(highest, group->ref_t);
        for (int i = 0; i < group->annealing_npoints; i++)
            highest = fmax(highest, group->annealing_temp[i]);
    }
    if (highest > 0 || freedom <= 0)
        return highest;
    for (int i = 0; i < tpr->topology.atom_count; i++) {
        const float *v = tpr->v[i];

        twice_kinetic += hy_topology_atom(&tpr->topology, i).atom->mass *
                         (v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    }
    return twice_kinetic / (freedom * HY_BOLTZMANN);
}

/* An atom held to a partner moves with their centre of mass, and turns about it. `heat` is
 * k T t^2. The mean of P1(cos angle) of a free rotor is at least 1 - a exp(-a / 3), while that
 * falls, where a is the variance of the angle about one axis. */
static void hold(double *variance, const hy_atom *atoms, int atom, int partner, double length,
                 double heat)
{
    const double mass = atoms[atom].mass;
    const double total = mass + atoms[partner].mass;

    if (mass <= 0 || total <= mass || length <= 0)
        return;
    const double arm = length * (total - mass) / total;
    const double angle2 = fmin(heat * (total - mass) / (mass * total * arm * arm), 3);
    const double turning = 2.0 / 3 * arm * arm * angle2 * exp(-angle2 / 3);

    variance[atom] = fmin(variance[atom], heat / total + turning);
}

/* A site on a line or in a plane travels no further than the weighted sum of its atoms' travels.
 * Any other is given twice the variance of its most mobile atom. */
static void place_site(double *variance, hy_interaction kind, const int *entry, const double *p)
{
    const int *from = entry + 2;
    double sigma = 0;

    if (kind == HY_F_VSITE2 || kind == HY_F_VSITE3) {
        sigma =
            fabs(1 - p[0] - p[1]) * sqrt(variance[from[0]]) + fabs(p[0]) * sqrt(variance[from[1]]);
        if (kind == HY_F_VSITE3)
            sigma += fabs(p[1]) * sqrt(variance[from[2]]);
    } else {
        const double lever = kind == HY_F_VSITE1 || kind == HY_F_VSITEN ? 1 : 2;

        for (int i = 0; i < hy_interactions[kind].atoms - 1; i++)
            sigma = fmax(sigma, sqrt(lever * variance[from[i]]));
    }
    variance[entry[1]] = fmax(variance[entry[1]], sigma * sigma);
}

static void molecule_variances(const hy_molecule_type *molecule, const hy_force_field *ff,
                               double heat, double *variance)
{
    const hy_atom *atoms = molecule->atoms;

    for (int a = 0; a < molecule->atom_count; a++)
        variance[a] = atoms[a].mass > 0 ? heat / atoms[a].mass : 0;
    for (hy_interaction kind = HY_F_CONSTRAINTS; kind <= HY_F_VSITEN; kind++) {
        const int width = 1 + hy_interactions[kind].atoms;

        for (int i = 0; i < molecule->lists[kind].count; i++) {
            const int *entry = molecule->lists[kind].entries + (size_t)i * width;
            const double *p = ff->parameters[entry[0]].p;

            if (hy_is_virtual_site(kind)) {
                place_site(variance, kind, entry, p);
                continue;
            }
            for (int end = 2; end < width; end++) {
                hold(variance, atoms, entry[1], entry[end], p[0], heat);
                hold(variance, atoms, entry[end], entry[1], p[0], heat);
            }
        }
    }
}

/* count is [CLASSES][types]. */
static void sum_pairs(census *c, const hy_pair_model *model, const double *count)
{
    const int types = model->types;

    for (int a = 0; a < CLASSES * types; a++) {
        for (int b = 0; b < CLASSES * types && count[a] > 0; b++) {
            const int pair = a % types * types + b % types;
            const hy_float2 lj = model->lj[pair];
            const float grid = model->lj_grid ? model->lj_grid[pair] : 0;

            c->grid[a / types][b / types] += count[a] * count[b] * grid;
            c->f6[a / types][b / types] += count[a] * count[b] * fabsf(lj.x - 6 * grid);
            c->f12[a / types][b / types] += count[a] * count[b] * fabsf(lj.y);
        }
    }
}

static bool has_uniform_friction(const hy_mdp *mdp)
{
    return mdp->integrator == HY_INTEGRATOR_BD && mdp->bd_fric > 0;
}

/* The variance of an atom's travel in that time, over k T / mass; with a uniform friction, over
 * k T. Brownian atoms diffuse, and others fly straight. */
static double travel(const hy_mdp *mdp, double time)
{
    double tau = 0;

    if (mdp->integrator != HY_INTEGRATOR_BD)
        return time * time;
    for (int g = 0; g < mdp->tc_group_count; g++)
        tau = fmax(tau, mdp->tc_groups[g].tau_t);
    return 2 * time * (has_uniform_friction(mdp) ? 1 / mdp->bd_fric : tau);
}

static hy_status take_census(census *c, const hy_tpr *tpr, const hy_pair_model *model, double heat,
                             hy_error *err)
{
    const hy_topology *top = &tpr->topology;
    double *variance = NULL; /* Filled in for the first molecule of each block. */
    double *count = NULL;
    double largest = 0;

    if (HY_NEW(&variance, top->atom_count, err) ||
        HY_NEW(&count, (size_t)CLASSES * model->types, err)) {
        free(variance);
        return HY_NO_MEMORY;
    }
    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++)
        if (b->molecule_count > 0)
            molecule_variances(&top->molecule_types[b->type], &top->force_field, heat,
                               variance + b->first_atom);
    for (int i = 0; i < top->atom_count && has_uniform_friction(&tpr->mdp); i++)
        variance[i] = heat;
    for (int i = 0; i < top->atom_count; i++)
        largest = fmax(largest, variance[i]);
    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const int size = b->molecule_count > 0 ? top->molecule_types[b->type].atom_count : 0;

        for (int i = b->first_atom; i < b->first_atom + size; i++) {
            const int k = (int)fmin(log(largest / variance[i]) / log(CLASS_RATIO), CLASSES - 1);

            c->variance[k] = fmax(c->variance[k], fmax(variance[i], 1e-12));
            c->charge[k] += b->molecule_count * fabs((double)model->charge[i]);
            count[k * model->types + model->type[i]] += b->molecule_count;
        }
    }
    sum_pairs(c, model, count);
    free(variance);
    free(count);
    return HY_OK;
}

typedef struct {
    double energy;  /* kJ/mol */
    double r_force; /* Sum of r F, of Lennard-Jones only; charges cancel in the pressure. */
} missed;

/* For one pair in each nm of distance beyond the radius: integrals over the depth inside the
 * cut-offs that it reaches, when its distance has changed by a normal deviate of width sigma. */
static missed miss_classes(const census *c, int a, int b, double sigma, double radius)
{
    const hy_pair_potential *p = c->potential;
    const double cutoffs[2] = {sqrtf(p->lj_cutoff2), sqrtf(p->coulomb_cutoff2)};
    missed sum = {0, 0};

    for (int coulomb = 0; coulomb < 2; coulomb++) {
        const double step = fmin(4 * sigma, 0.5 * cutoffs[coulomb]) / DEPTHS;

        for (int i = 0; i < DEPTHS; i++) {
            const float r = (float)(cutoffs[coulomb] - (i + 0.5) * step);
            const double z = (radius - r) / sigma;
            const double here = 0.5 * erfc(z / sqrt(2));
            const double deeper = sigma * (exp(-z * z / 2) / sqrt(2 * HY_PI) - z * here);
            double force = 0;

            if (coulomb) {
                force = c->charge[a] * c->charge[b] * p->coulomb_factor * r *
                        fabsf(hy_coulomb_force(p, p->force_terms, r * r, 1 / r));
            } else {
                force = r * fabsf(hy_lennard_jones(p, p->lj_modifier, (float)c->f6[a][b],
                                                   (float)c->f12[a][b], r * r, 1 / r)
                                      .force);
                if (p->grid_force_terms > 0)
                    force += c->grid[a][b] * r *
                             fabs(6 * pow(r, -8) - hy_grid_force(p, p->grid_force_terms, r * r));
                sum.r_force += r * force * here * step;
            }
            sum.energy += force * deeper * step;
        }
    }
    return sum;
}

/* What a list misses, for each atom, at a fraction of its life. */
static missed miss(const census *c, double age, double radius)
{
    /* A pair just outside the radius is listed all the same, unless its atom is the nearest of its
     * cluster: one time in four, over a surface that the cluster's size enlarges. */
    const double cluster_reach = 0.6 / cbrt(c->density);
    const double unlisted = fmin(1, pow(1 + cluster_reach / radius, 2) / 4);
    missed sum = {0, 0};

    for (int a = 0; a < CLASSES; a++) {
        for (int b = a; b < CLASSES && c->variance[a] > 0; b++) {
            if (c->variance[b] == 0)
                continue;
            const double sigma = age * sqrt(c->variance[a] + c->variance[b]);
            const double weight = (a == b ? 0.5 : 1) * unlisted * 4 * HY_PI *
                                  pow(radius + sigma, 2) * c->density / (c->atoms * c->atoms);
            const missed pair = miss_classes(c, a, b, sigma, radius);

            sum.energy += weight * pair.energy;
            sum.r_force += weight * pair.r_force;
        }
    }
    return sum;
}

static bool tolerable(const census *c, const hy_mdp *mdp, int steps, double radius)
{
    double pressure = 0;

    if (miss(c, 1, radius).energy > mdp->verlet_buffer_tolerance * steps * mdp->dt)
        return false;
    for (int age = 0; age < AGES; age++)
        pressure += miss(c, (age + 0.5) / AGES, radius).r_force * c->density / 3 * HY_BAR / AGES;
    /* Inputs from before GROMACS 2024 have no such tolerance; they get its default. */
    return pressure <= (mdp->verlet_buffer_pressure_tolerance > 0
                            ? mdp->verlet_buffer_pressure_tolerance
                            : 0.5);
}

hy_status hy_pair_list_radius(const hy_tpr *tpr, const hy_pair_model *model, int steps,
                              double *radius, hy_error *err)
{
    const hy_mdp *mdp = &tpr->mdp;
    const double life = (steps - 1) * mdp->dt;
    double low = fmax(mdp->rcoulomb, mdp->rvdw);
    census *c = NULL;

    *radius = low + RESOLUTION;
    if (steps <= 1)
        return HY_OK;

    const double heat = HY_BOLTZMANN * temperature(tpr) * travel(mdp, life);

    if (mdp->verlet_buffer_tolerance <= 0 || !(heat > 0)) {
        /* No estimate is wanted, or possible: the input's own buffer, for its own interval. */
        *radius = fmax(*radius, low + (mdp->rlist - low) * fmax(1, (double)steps / mdp->nstlist));
        return HY_OK;
    }
    HY_TRY(HY_NEW(&c, 1, err));
    c->potential = &model->potential;
    c->atoms = model->atoms;
    hy_status status = hy_local_density(tpr, &c->density, err);

    if (status == HY_OK)
        status = take_census(c, tpr, model, heat, err);
    *radius += 8 * sqrt(2 * c->variance[0]);
    while (status == HY_OK && *radius - low > RESOLUTION && isfinite(*radius)) {
        const double middle = 0.5 * (low + *radius);

        *(tolerable(c, mdp, steps, middle) ? radius : &low) = middle;
    }
    free(c);
    return status;
}
