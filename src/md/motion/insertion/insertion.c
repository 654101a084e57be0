#include "md/motion/insertion/insertion.h"

#include "base/alloc.h"
#include "md/forces/pairs/dispersion.h"
#include "md/motion/insertion/trials.h"

#include <math.h>

HY_SOURCE(insertion);

enum { GROUP_SIZE = 128, ENERGIES_A_LAUNCH = 1 << 19 };

typedef struct {
    const hy_system *system;
    const hy_pair_model *model;
    hy_atoms *atoms;
    hy_trials trials;
    int launch_size; /* In insertions. */
    hy_float4_buffer molecule;
    hy_float2_buffer lj, energies;
    hy_int_buffer group_of;
    hy_float_buffer mesh;
    hy_float2 *fetched; /* Pinned. */
    hy_kernel *kernel;

    /* The parts of the energy that are the same for each insertion. */
    hy_dispersion dispersion;
    double exclusions;
    hy_insertion_results results;

    /* For checkpoints. Loading a frame clears what is registered, so this is a copy. */
    hy_insertion_results saved;
    uint64_t input_hash, saved_input_hash;
} hy_insertion;

static int first_test_atom(const hy_system *system)
{
    return system->topology.atom_count - hy_test_molecule(system)->atom_count;
}

static double temperature_of(const hy_system *system)
{
    const hy_thermostat_options *t = &system->protocol.thermostat;

    if (t->ensemble_mode == HY_ENSEMBLE_TEMPERATURE_CONSTANT)
        return t->ensemble_temperature;
    for (int g = 1; g < t->group_count; g++)
        if (t->groups[g].ref_t != t->groups[0].ref_t)
            return 0;
    return t->group_count > 0 ? t->groups[0].ref_t : 0;
}

static const char *unsupported(const hy_system *system)
{
    if (!hy_inserts(system) || system->topology.atom_count < 1)
        return NULL;
    if (system->hamiltonian.vdw.type == HY_VDW_PME ||
        system->hamiltonian.coulomb.type == HY_COULOMB_EWALD)
        return "test-particle insertion with LJ-PME or coulombtype = Ewald";
    if (system->protocol.mts.level_count > 0)
        return "test-particle insertion with mts";
    if (!(temperature_of(system) > 0))
        return "test-particle insertion without one ref-t above 0";
    if (system->protocol.steps < 1 || first_test_atom(system) == 0)
        return "test-particle insertion with nsteps below 1, or with nothing to insert into";
    if (system->topology.groups[HY_GROUPS_ENERGY].count > HY_MOST_INSERTION_GROUPS)
        return "test-particle insertion with more than 64 energy groups";
    return NULL;
}

void hy_hide_test_molecule(hy_pair_model *model, const hy_system *system)
{
    for (int i = hy_inserts(system) ? first_test_atom(system) : model->atoms; i < model->atoms;
         i++) {
        model->charge[i] = 0;
        model->type[i] = 0;
    }
}

/* Makes it whole. tpi turns it about its centre, and tpic about the origin. */
static void shape_molecule(const hy_system *system, hy_float4 *atoms)
{
    const hy_molecule_type *molecule = hy_test_molecule(system);
    const bool centred = system->protocol.integrator == HY_INTEGRATOR_TPI;
    float(*x)[3] = system->start.x + first_test_atom(system);
    hy_vec3 at = hy_v3(x[0][0], x[0][1], x[0][2]), sum = hy_v3(0, 0, 0);

    for (int i = 0; i < molecule->atom_count; i++) {
        at = hy_add(at, hy_separation(hy_first_box(system), hy_v3(x[i][0], x[i][1], x[i][2]), at));
        atoms[i] = hy_with_w(at, (float)molecule->atoms[i].charge);
        sum = hy_add(sum, at);
    }
    for (int i = 0; i < molecule->atom_count && centred; i++)
        atoms[i] = hy_with_w(
            hy_add_scaled(hy_xyz(atoms[i]), -1.0f / (float)molecule->atom_count, sum), atoms[i].w);
}

/* The reaction field of the molecule on itself. With PME, its own images are left out. */
static double energy_in_own_field(const hy_insertion *in, const hy_float4 *atoms)
{
    const hy_pair_potential *p = &in->model->potential;
    double energy = 0;

    if (hy_uses_ewald(in->system) || in->system->hamiltonian.coulomb.type == HY_COULOMB_CUTOFF)
        return 0;
    for (const hy_float4 *a = atoms; a < atoms + in->trials.atoms; a++)
        for (const hy_float4 *b = atoms; b < atoms + in->trials.atoms; b++)
            energy += 0.5 * p->coulomb_factor * a->w * b->w *
                      hy_coulomb_energy(p, p->energy_terms,
                                        hy_norm2(hy_sub(hy_xyz(*a), hy_xyz(*b))), 0, 0);
    return energy;
}

/* Also finds the dispersion correction, from the sums of c6 and c12 over all pairs. */
static void list_parameters(hy_insertion *in, hy_float2 *lj, int *group_of)
{
    const hy_topology *top = &in->system->topology;
    const hy_molecule_type *molecule = hy_test_molecule(in->system);
    const int others = first_test_atom(in->system);
    double c6 = 0, c12 = 0;

    for (int other = 0; other < others; other++) {
        const int type = hy_topology_atom(top, other).atom->type;

        group_of[other] = hy_atom_group(top, HY_GROUPS_ENERGY, other);
        for (int i = 0; i < molecule->atom_count; i++) {
            const double *p =
                hy_pair_parameters(&top->force_field, molecule->atoms[i].type, type)->p;

            lj[i * in->model->types + in->model->type[other]] =
                hy_make_float2((float)(6 * p[0]), (float)(12 * p[1]));
            c6 += p[0] / others;
            c12 += p[1] / others;
        }
    }
    in->dispersion = hy_dispersion_of_pair(in->system, &in->model->potential, c6, c12);
    in->dispersion.energy_volume *= others;
}

/* The first three parameters are working memory. */
static hy_status upload(hy_float4 *atoms, hy_float2 *lj, int *group_of, hy_insertion *in,
                        hy_error *err)
{
    hy_device *dev = in->atoms->dev;

    shape_molecule(in->system, atoms);
    in->exclusions = energy_in_own_field(in, atoms);
    list_parameters(in, lj, group_of);
    HY_TRY(HY_ALLOC_FROM(dev, &in->molecule, atoms, in->trials.atoms, err));
    HY_TRY(HY_ALLOC_FROM(dev, &in->lj, lj, (size_t)in->trials.atoms * in->trials.types, err));
    return HY_ALLOC_FROM(dev, &in->group_of, group_of, in->model->atoms, err);
}

static hy_status describe_molecule(hy_insertion *in, hy_error *err)
{
    hy_float4 *atoms = hy_allocate(in->trials.atoms, sizeof *atoms, err);
    hy_float2 *lj = hy_allocate((size_t)in->trials.atoms * in->trials.types, sizeof *lj, err);
    int *group_of = hy_allocate(in->model->atoms, sizeof *group_of, err);
    const hy_status status =
        atoms && lj && group_of ? upload(atoms, lj, group_of, in, err) : HY_NO_MEMORY;

    free(atoms);
    free(lj);
    free(group_of);
    return status;
}

static hy_status prepare_mesh(hy_insertion *in, const hy_ewald_options *ewald, hy_error *err)
{
    const int *n = ewald->grid;

    in->trials.mesh = (hy_trial_mesh){ewald->order, n[0], n[1], n[2]};
    return HY_ALLOC(in->atoms->dev, &in->mesh, (size_t)n[0] * n[1] * n[2], err);
}

static void register_results(hy_insertion *in, hy_registry *registry)
{
    static const hy_selection deciding = {
        .topics = HY_TOPIC_ATOMS | HY_TOPICS_HAMILTONIAN,
        .with = {"nsteps", "ref-t", "ensemble-temperature", "rtpi", "energygrps"}};
    hy_insertion_results *r = &in->saved;
    const hy_array arrays[] = {
        {"hash of the insertions' input", HY_LONGS, 1, &in->saved_input_hash},
        {"frames of insertions", HY_LONGS, 1, &r->frames},
        {"first volume of insertions", HY_DOUBLES, 1, &r->first_volume},
        {"total volume of insertions", HY_DOUBLES, 1, &r->total_volume},
        {"weighted volume of insertions", HY_DOUBLES, 1, &r->weighted_volume},
        {"insertions above the ceiling", HY_LONGS, 1, &r->above_ceiling},
        {"histogram of insertions", HY_LONGS, HY_INSERTION_BINS, r->histogram},
    };
    hy_digest digest;

    hy_digest_input(in->system, &digest);
    in->input_hash = hy_digest_hash(&digest, &deciding);
    in->saved = in->results;
    for (size_t i = 0; i < HY_COUNT(arrays); i++)
        hy_register_state(registry, arrays[i], NULL, 0);
    hy_register_part(registry, HY_INSERTION_RESULTS, &in->results);
}

static hy_status save(void *self, hy_error *err)
{
    hy_insertion *in = self;

    (void)err;
    in->saved = in->results;
    in->saved_input_hash = in->input_hash;
    return HY_OK;
}

static hy_status restore(void *self, const hy_restored *state, hy_error *err)
{
    hy_insertion *in = self;

    (void)state;
    if (in->saved.frames == 0)
        return HY_OK;
    if (in->saved_input_hash != in->input_hash)
        return hy_fail(err, HY_INVALID,
                       "its insertions had other atoms, interactions, nsteps, ref-t or rtpi");
    in->results = in->saved;
    return HY_OK;
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    const hy_system *system = setup->system;
    hy_device *dev = setup->atoms->dev;
    hy_insertion *in = self;

    in->system = system;
    in->model = setup->model;
    in->atoms = setup->atoms;
    in->trials = (hy_trials){.seed = system->protocol.seed,
                             .atoms = hy_test_molecule(system)->atom_count,
                             .types = setup->model->types,
                             .groups = HY_MAX(system->topology.groups[HY_GROUPS_ENERGY].count, 1),
                             .in_cavity = system->protocol.integrator == HY_INTEGRATOR_TPIC,
                             .radius = (float)system->protocol.insertion_radius};
    in->launch_size = ENERGIES_A_LAUNCH / (in->trials.groups + 1);
    in->results.kt = HY_BOLTZMANN * temperature_of(system);
    register_results(in, setup->registry);
    HY_TRY(describe_molecule(in, err));
    if (hy_uses_pme(system) && hy_test_molecule_is_charged(system))
        HY_TRY(prepare_mesh(in, &system->hamiltonian.ewald, err));
    HY_TRY(HY_ALLOC(dev, &in->energies, ENERGIES_A_LAUNCH, err));
    HY_TRY(HY_NEW_PINNED(dev, &in->fetched, ENERGIES_A_LAUNCH, err));
    return hy_kernel_get(dev, &hy_source_insertion, "hy_insert_molecules", NULL, &in->kernel, err);
}

static void release(void *self)
{
    hy_insertion *in = self;

    HY_FREE(&in->molecule);
    HY_FREE(&in->lj);
    HY_FREE(&in->energies);
    HY_FREE(&in->group_of);
    HY_FREE(&in->mesh);
    if (in->fetched)
        hy_pinned_free(in->atoms->dev, in->fetched);
}

/* `share` is one over the number of insertions. */
static void add_insertion(hy_insertion_results *r, int groups, const hy_float2 *parts,
                          double constant, double share)
{
    const double vanishing = 750; /* From this U / kT on, a weight is zero as a double. */
    double energy = constant + parts[groups].x;

    for (int g = 0; g < groups; g++)
        energy += (double)parts[g].x + parts[g].y;
    if (energy <= HY_INSERTION_CEILING * r->kt) {
        const double below_top =
            HY_HISTOGRAM_TOP - energy / r->kt + log(r->volume / r->first_volume);

        r->histogram[(int)fmin(fmax(rint(HY_BINS_A_KT * below_top), 1), HY_INSERTION_BINS - 1)]++;
    } else {
        r->above_ceiling++;
    }
    if (!(energy < vanishing * r->kt))
        return;

    const double weight = share * exp(-energy / r->kt);

    r->means.weight += weight;
    r->means.energy += weight * energy;
    r->means.mesh += weight * parts[groups].x;
    for (int g = 0; g < groups; g++) {
        r->means.lj[g] += weight * parts[g].x;
        r->means.coulomb[g] += weight * parts[g].y;
    }
}

static hy_status launch(hy_insertion *in, hy_stream *stream, hy_error *err)
{
    const hy_atoms *a = in->atoms;

    HY_LAUNCH(stream, in->kernel, hy_grid_for(a->dev, in->trials.count, GROUP_SIZE),
              HY_VAL(in->trials), HY_VAL(in->model->potential), HY_VAL(a->cells), HY_BUF(a->box),
              HY_BUF(in->molecule), HY_BUF(in->lj), HY_BUF(a->sorted_x), HY_BUF(a->sorted_type),
              HY_BUF(a->cell_start), HY_BUF(a->atom_of), HY_BUF(in->group_of), HY_BUF(in->mesh),
              HY_BUF(in->energies));
    HY_DOWNLOAD_ASYNC(stream, &in->energies, 0, in->fetched,
                      (size_t)in->trials.count * (in->trials.groups + 1));
    return hy_stream_wait(stream, err);
}

hy_status hy_insert(void *self, hy_stream *stream, hy_insertion_frame frame, hy_error *err)
{
    hy_insertion *in = self;
    hy_insertion_results *r = &in->results;
    hy_trials *t = &in->trials;
    const int64_t insertions = in->system->protocol.steps;
    const double volume = hy_box_volume(frame.box);
    const double dispersion = in->dispersion.energy + in->dispersion.energy_volume / volume;

    r->volume = volume;
    r->first_volume = r->frames++ == 0 ? volume : r->first_volume;
    r->means = (hy_insertion_means){0};
    t->frame = frame.number;
    t->cavity = frame.cavity;
    if (t->mesh.order > 0) {
        hy_pme_compute(frame.pme, stream, HY_COMPUTE_FORCES);
        hy_pme_copy_potential(frame.pme, stream, &in->mesh);
    }
    for (t->first = 0; t->first < insertions; t->first += t->count) {
        t->count = (int)HY_MIN(insertions - t->first, in->launch_size);
        HY_TRY(launch(in, stream, err));
        for (size_t i = 0; i < (size_t)t->count; i++)
            add_insertion(r, t->groups, in->fetched + i * (t->groups + 1),
                          dispersion + in->exclusions, 1 / (double)insertions);
    }
    r->means.dispersion = r->means.weight * dispersion;
    r->means.exclusions = r->means.weight * in->exclusions;
    r->total_volume += volume;
    r->weighted_volume += volume * r->means.weight;
    return HY_OK;
}

const hy_module hy_insertion_module = {
    .name = "test-particle insertion",
    .suits_insertion = true,
    .size = sizeof(hy_insertion),
    .series = {&hy_insertion_series, &hy_insertion_histogram_series},
    .unsupported = unsupported,
    .is_used = hy_inserts,
    .init = init,
    .release = release,
    .save = save,
    .restore = restore,
};
