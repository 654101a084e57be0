#include "md/bias/density/density.h"

#include "base/alloc.h"
#include "base/units.h"
#include "formats/cpt_arrays.h"
#include "md/bias/density/fit.h"
#include "system/perturbation.h"

#include <math.h>

HY_SOURCE(density);

enum { GROUP_SIZE = 128, VOXELS_A_PART = 256 };

_Static_assert((int)HY_FIT_RELATIVE_ENTROPY == HY_DENSITY_RELATIVE_ENTROPY &&
                   (int)HY_FIT_CROSS_CORRELATION == HY_DENSITY_CROSS_CORRELATION,
               "kernels number the measures as systems do");

typedef struct {
    hy_atoms *atoms;
    hy_fit fit;
    int atom_count, part_count, term;
    HY_BUFFER(hy_fitted_atom) fitted;
    hy_float_buffer map, model;
    hy_long_buffer fixed;
    hy_double_buffer parts;
    HY_BUFFER(hy_fit_slope) slope;
    HY_BUFFER(hy_fit_scaling) scaling;
    const hy_state_info *scaling_state;
    hy_kernel *spread, *compare, *add_up, *gather;
} hy_density;

static bool is_used(const hy_system *system)
{
    return system->hamiltonian.density.active;
}

static const char *unsupported(const hy_system *system)
{
    const hy_density_options *in = &system->hamiltonian.density;

    for (int i = 0; i < in->atom_count && hy_has_free_energy(system); i++) {
        const hy_atom *atom = hy_topology_atom(&system->topology, in->atoms[i]).atom;

        if ((in->weight == HY_DENSITY_MASS && atom->mass != atom->mass_b) ||
            (in->weight == HY_DENSITY_CHARGE && atom->charge != atom->charge_b))
            return "density-guided-simulation-atom-spreading-weight that free energy perturbs";
    }
    return NULL;
}

/* Swaps would be judged by an energy that the forces do not follow. */
static const char *unsupported_with(const hy_system *system, hy_special_use use)
{
    (void)system;
    return use == HY_WITH_EXCHANGE ? "density-guided-simulation-active" : NULL;
}

static double weight_of(const hy_system *system, int atom)
{
    const hy_density_weight kind = system->hamiltonian.density.weight;
    const hy_atom *own = hy_topology_atom(&system->topology, atom).atom;

    return kind == HY_DENSITY_MASS ? own->mass : kind == HY_DENSITY_CHARGE ? own->charge : 1;
}

/* The point that the matrix and the shift take to the middle of the map, by alternating
 * projections (Kaczmarz). If the matrix flattens space, it is the one nearest to the middle of the
 * box. */
static void find_centre(const hy_system *system, double centre[3])
{
    enum { ROUNDS = 1000 };
    const hy_density_options *in = &system->hamiltonian.density;
    const double(*box)[3] = system->start.box;

    for (int d = 0; d < 3; d++)
        centre[d] = 0.5 * (box[0][d] + box[1][d] + box[2][d]);
    for (size_t i = 0; i < (size_t)3 * ROUNDS; i++) {
        const size_t axis = i % 3;
        const double *row = in->matrix + 3 * axis;
        double miss = in->map.origin[axis] + 0.5 * in->map.size[axis] * in->map.spacing[axis] -
                      in->shift[axis];
        double square = 0;

        for (int d = 0; d < 3; d++) {
            miss -= row[d] * centre[d];
            square += row[d] * row[d];
        }
        for (int d = 0; d < 3 && square > 0; d++)
            centre[d] += miss * row[d] / square;
    }
}

static hy_status place_map(hy_fit *fit, const hy_system *system, hy_error *err)
{
    const hy_density_options *in = &system->hamiltonian.density;
    double centre[3];

    find_centre(system, centre);
    fit->centre = hy_v3((float)centre[0], (float)centre[1], (float)centre[2]);
    for (size_t d = 0; d < 3; d++) {
        const double *row = in->matrix + 3 * d;
        const double per_nm = 1 / in->map.spacing[d];
        const double width = in->width * per_nm;
        /* A whole number of voxels, but for rounding, counts as that. */
        const double reach = ceil(width * in->range * (1 - 1e-6));
        const double place = row[0] * fit->centre.x + row[1] * fit->centre.y +
                             row[2] * fit->centre.z + in->shift[d] - in->map.origin[d];

        if (!(reach <= HY_FIT_REACH && width > 1e-3))
            return hy_fail(err, HY_UNSUPPORTED,
                           "the Gaussians reach %g of the map's voxels of %g nm; that must be from "
                           "0.001 of their range to %d",
                           width * in->range, in->map.spacing[d], HY_FIT_REACH);
        fit->axis[d] = (hy_fit_axis){
            .size = in->map.size[d],
            .reach = (int)reach,
            .width = (float)width,
            .per_nm = hy_scale((float)per_nm, hy_v3((float)row[0], (float)row[1], (float)row[2])),
            .centre_place = (float)(place * per_nm)};
    }
    return HY_OK;
}

/* Also chooses the scale of the model, such that all atoms could lie in one voxel. */
static hy_status upload_atoms(hy_density *density, const hy_system *system, hy_error *err)
{
    const hy_density_options *in = &system->hamiltonian.density;
    double total = 0, highest = 0;
    hy_fitted_atom *fitted;

    for (int i = 0; i < in->atom_count; i++) {
        total += weight_of(system, in->atoms[i]);
        highest += fabs(weight_of(system, in->atoms[i]));
    }
    if (highest == 0 || (in->normalise && fabs(total) < 1e-6 * highest))
        return hy_fail(err, HY_INVALID,
                       "the weights of density-guided-simulation-group add up to zero%s",
                       highest == 0 ? "" : ", so they cannot be normalised");
    const double factor = in->normalise ? 1 / total : 1;

    for (int d = 0; d < 3; d++)
        highest /= sqrt(2 * HY_PI) * density->fit.axis[d].width;
    density->fit.fixed_scale = ldexpf(1, 61 - ilogb(highest * fabs(factor)));
    HY_TRY(HY_NEW(&fitted, in->atom_count, err));
    for (int i = 0; i < in->atom_count; i++)
        fitted[i] =
            (hy_fitted_atom){in->atoms[i], (float)(factor * weight_of(system, in->atoms[i]))};
    const hy_status status =
        HY_ALLOC_FROM(density->atoms->dev, &density->fitted, fitted, in->atom_count, err);

    free(fitted);
    return status;
}

/* Normalising makes the positive values add up to 1. */
static hy_status upload_map(hy_density *density, const hy_density_options *in, hy_error *err)
{
    const size_t voxels = hy_map_voxels(&in->map);
    double positive = 0, total = 0, squares = 0;
    float *values;

    for (size_t i = 0; i < voxels; i++)
        positive += fmaxf(in->map.values[i], 0);
    HY_TRY(HY_NEW(&values, voxels, err));
    for (size_t i = 0; i < voxels; i++) {
        values[i] = (float)(in->map.values[i] / (in->normalise && positive > 0 ? positive : 1));
        total += values[i];
    }
    density->fit.mean = total / (double)voxels;
    for (size_t i = 0; i < voxels; i++)
        squares += (values[i] - density->fit.mean) * (values[i] - density->fit.mean);
    density->fit.spread = sqrt(squares);
    const hy_status status = HY_ALLOC_FROM(density->atoms->dev, &density->map, values, voxels, err);

    free(values);
    if (status == HY_OK && squares == 0 && in->measure == HY_DENSITY_CROSS_CORRELATION)
        return hy_fail(err, HY_INVALID, "the map is the same everywhere, so it has no correlation");
    return status;
}

static hy_status set_up_scaling(hy_density *density, const hy_setup *setup, hy_error *err)
{
    const hy_system *system = setup->system;
    const hy_density_options *in = &system->hamiltonian.density;
    const hy_array state = {HY_STATE_DENSITY_SCALING, HY_FLOATS,
                            sizeof(hy_fit_scaling) / sizeof(float), NULL};

    if (in->adaptive && !hy_is_minimiser(system))
        density->fit.adaptation = (float)(system->protocol.dt * in->interval / in->adaptation_time);
    if (!(density->fit.adaptation >= 0 && density->fit.adaptation <= 1))
        return hy_fail(err, HY_INVALID,
                       "density-guided-simulation-adaptive-force-scaling-time-constant is shorter "
                       "than the time between the forces");
    HY_TRY(HY_ALLOC(setup->atoms->dev, &density->scaling, 1, err));
    density->scaling_state =
        hy_register_state(setup->registry, state, density->scaling.mem, HY_STATE_OF_ENSEMBLE);
    return HY_OK;
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    const hy_density_options *in = &setup->system->hamiltonian.density;
    const size_t voxels = hy_map_voxels(&in->map);
    const hy_source *source = &hy_source_density;
    hy_device *dev = setup->atoms->dev;
    hy_density *density = self;

    if (!in->map.values)
        return hy_fail(err, HY_INVALID, "the density-guided simulation has no map");
    density->atoms = setup->atoms;
    density->atom_count = in->atom_count;
    density->part_count = (int)HY_MIN(HY_CEIL_DIV(voxels, VOXELS_A_PART), HY_FIT_PARTS);
    density->term = hy_register_energy(setup->registry, HY_F_DENSITY_FITTING);
    density->fit = (hy_fit){
        .measure = in->measure, .interval = in->interval, .force_constant = in->force_constant};
    hy_register_atoms(setup->registry, in->atoms, in->atom_count);
    HY_TRY(place_map(&density->fit, setup->system, err));
    HY_TRY(upload_atoms(density, setup->system, err));
    HY_TRY(upload_map(density, in, err));
    HY_TRY(set_up_scaling(density, setup, err));
    HY_TRY(HY_ALLOC(dev, &density->fixed, voxels, err));
    HY_TRY(HY_ALLOC(dev, &density->model, voxels, err));
    HY_TRY(HY_ALLOC(dev, &density->parts, (size_t)HY_FIT_SUMS * density->part_count, err));
    HY_TRY(HY_ALLOC(dev, &density->slope, 1, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_density_spread", NULL, &density->spread, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_density_compare", NULL, &density->compare, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_density_add_up", NULL, &density->add_up, err));
    return hy_kernel_get(dev, source, "hy_density_gather", NULL, &density->gather, err);
}

static void release(void *self)
{
    hy_density *density = self;

    HY_FREE(&density->fitted);
    HY_FREE(&density->map);
    HY_FREE(&density->model);
    HY_FREE(&density->fixed);
    HY_FREE(&density->parts);
    HY_FREE(&density->slope);
    HY_FREE(&density->scaling);
}

static hy_status restore(void *self, const hy_restored *state, hy_error *err)
{
    hy_density *density = self;
    const hy_fit_scaling at_first = {.scale = 1};

    (void)state;
    return density->scaling_state->known ? HY_OK : HY_UPLOAD(&density->scaling, &at_first, 1, err);
}

static void add_forces(void *self, const hy_step *step)
{
    const hy_density *d = self;
    const hy_atoms *a = d->atoms;
    const bool energies = step->quantities == HY_COMPUTE_ENERGIES;
    const bool dynamics = !(step->flags & HY_STEP_EVALUATION);
    const hy_grid atoms = {
        .groups = {d->atom_count}, .group_size = {GROUP_SIZE}, .may_shrink = true};
    const hy_grid parts = {.groups = {d->part_count}, .group_size = {HY_GPU_LANES}};
    const hy_grid one = {.groups = {1}, .group_size = {HY_GPU_LANES}};
    /* The forces of the inner product do not depend on the model. */
    const bool models = d->fit.measure != HY_FIT_INNER_PRODUCT || energies || d->fit.adaptation > 0;

    if (models) {
        HY_LAUNCH(step->stream, d->spread, atoms, HY_VAL(d->fit), HY_INT(step->offset),
                  HY_INT(dynamics), HY_INT(energies), HY_BUF(a->progress), HY_BUF(d->fitted),
                  HY_BUF(a->box), HY_BUF(a->x), HY_BUF(d->fixed));
        HY_LAUNCH(step->stream, d->compare, parts, HY_VAL(d->fit), HY_INT(step->offset),
                  HY_INT(dynamics), HY_INT(energies), HY_BUF(a->progress), HY_BUF(d->map),
                  HY_BUF(d->fixed), HY_BUF(d->model), HY_BUF(d->parts));
    }
    HY_LAUNCH(step->stream, d->add_up, one, HY_VAL(d->fit), HY_INT(step->offset), HY_INT(dynamics),
              HY_INT(energies), HY_BUF(a->progress), HY_INT(models ? d->part_count : 0),
              HY_INT(d->term), HY_BUF(d->parts), HY_BUF(d->scaling), HY_BUF(d->slope),
              HY_BUF(a->sums));
    HY_LAUNCH(step->stream, d->gather, atoms, HY_VAL(d->fit), HY_INT(step->offset),
              HY_INT(dynamics), HY_VAL(a->layout), HY_BUF(a->progress), HY_BUF(d->fitted),
              HY_BUF(a->box), HY_BUF(a->x), HY_BUF(d->slope), HY_BUF(d->map), HY_BUF(d->model),
              HY_BUF(a->wide_force));
}

const hy_module hy_density_module = {
    .name = "density-guided simulation",
    .size = sizeof(hy_density),
    .follows_ids = true,
    .unsupported = unsupported,
    .unsupported_with = unsupported_with,
    .with_domains = HY_ON_LEADER,
    .is_used = is_used,
    .init = init,
    .release = release,
    .queue[HY_PHASE_FORCES] = add_forces,
    .restore = restore,
};
