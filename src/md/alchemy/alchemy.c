#include "md/alchemy/alchemy.h"

#include "base/alloc.h"
#include "base/units.h"
#include "md/alchemy/growth.h"
#include "md/alchemy/linear_slopes.h"
#include "md/alchemy/listed.h"
#include "md/alchemy/meshes.h"
#include "md/alchemy/neighbours.h"
#include "md/alchemy/partners.h"
#include "md/alchemy/unsupported.h"
#include "md/forces/energy_groups/energy_groups.h"
#include "md/forces/lj_pme/lj_pme.h"
#include "md/forces/pairs/dispersion.h"
#include "md/forces/pme/influence.h"
#include "md/motion/integrate/methods.h"
#include "md/motion/mts/mts.h"
#include "md/motion/verlet/verlet.h"

HY_SOURCE(alchemy);

enum { GROUP = 64, MESHES = 1 + HY_LJ_MESHES };

/* The interactions that the topology names, of one level of multiple time stepping. */
typedef struct {
    hy_partner_list partners;
    hy_blended blended;
} named_terms;

typedef struct {
    hy_alchemy_context context;
    hy_alchemy_context slow_context; /* A copy, but for the force accumulators. */
    const hy_prolate *prolate;
    hy_mts *mts;
    hy_coupling *coupling;
    hy_alchemy_job job;           /* What all steps have in common. */
    hy_float4_buffer full_step_v; /* With md-vv; otherwise absent. */
    hy_linear_terms linear;
    hy_perturbed_list neighbours;
    named_terms fast, slow;
    hy_meshes meshes[MESHES]; /* Coulomb's, then those of LJ-PME. */
    hy_growth growth;
    HY_BUFFER(hy_int2) mass_changes;
    double mass_change; /* Of all atoms, from A to B. */
    hy_kernel *blend_bulk, *sum_motion_terms, *record_lambda_sums, *compare_states;
    hy_sharing for_moves, for_record; /* The sums of other domains. */
    hy_stream *stream;
    hy_event *done;

    int width; /* Of a record. Only the leader has any. */
    hy_double_buffer records;
    double *fetched; /* Pinned. */
} hy_alchemy;

bool hy_alchemy_has_mesh(const hy_system *system, hy_perturbations perturbed)
{
    return hy_uses_ewald(system) && perturbed.charged;
}

/* From A to B, of the mass that the kinetic energy has. */
static float change_of_inertia(const hy_system *system, int i, const hy_atom *atom)
{
    if (system->protocol.integrator != HY_INTEGRATOR_BD)
        return (float)(atom->mass_b - atom->mass);
    return 1 / hy_inertial_inv_mass(system, i, atom->mass_b) -
           1 / hy_inertial_inv_mass(system, i, atom->mass);
}

static hy_status upload_atoms(hy_alchemy *a, hy_error *err)
{
    hy_alchemy_context *c = &a->context;
    const hy_topology *top = &c->system->topology;
    hy_atom_ends *ends = NULL;
    hy_int2 *changes = NULL;
    int change_count = 0;
    hy_status status = HY_NO_MEMORY;

    if (HY_NEW(&ends, top->atom_count, err) || HY_NEW(&changes, c->perturbed.atoms, err))
        goto done;
    for (int i = 0; i < top->atom_count; i++) {
        const hy_atom *atom = hy_topology_atom(top, i).atom;

        ends[i] = (hy_atom_ends){{(float)atom->charge, (float)atom->charge_b},
                                 {atom->type, atom->type_b}};
        a->mass_change += atom->mass_b - atom->mass;
        if (atom->mass != atom->mass_b)
            changes[change_count++] =
                hy_make_int2(i, hy_float_bits(change_of_inertia(c->system, i, atom)));
    }
    status = hy_atoms_add_trait(c->atoms, &c->ends.mem, ends, sizeof *ends, err);
    if (status == HY_OK)
        status = HY_ALLOC_FROM(c->atoms->dev, &a->mass_changes, changes, change_count, err);
done:
    free(ends);
    free(changes);
    return status;
}

static hy_status read_model(const hy_alchemy *a, const hy_system *system, int state,
                            hy_pair_model *model, hy_error *err)
{
    HY_TRY(state ? hy_pair_model_init_b(model, system, err)
                 : hy_pair_model_init(model, system, err));
    hy_pair_model_resplit(model, a->prolate);
    return HY_OK;
}

/* Of the whole system. */
static hy_status read_bulk(hy_alchemy *a, const hy_system *system, const hy_pair_model *model,
                           int state, hy_error *err)
{
    hy_dispersion dispersion;
    double charge = 0;

    HY_TRY(hy_dispersion_correction(system, model, &dispersion, err));
    a->linear.bulk[state] = (hy_bulk_terms){.self_energy = model->self_energy,
                                            .dispersion_energy = dispersion.energy,
                                            .dispersion_energy_volume = dispersion.energy_volume,
                                            .dispersion_virial_volume = dispersion.virial_volume,
                                            .background_virial = a->prolate->splitting.terms > 0
                                                                     ? HY_BACKGROUND_EXACT
                                                                     : HY_BACKGROUND_AS_PME};
    for (int i = 0; i < model->atoms; i++) {
        charge += model->charge[i];
        if (a->context.perturbed.atoms > 0)
            a->linear.bulk[state].lj_self_energy += hy_lj_pme_self_energy(model, i);
    }
    if (hy_alchemy_has_mesh(system, a->context.perturbed))
        a->linear.bulk[state].background = -HY_PI * model->potential.coulomb_factor * charge *
                                           charge / (2 * model->ewald_beta * model->ewald_beta);
    return HY_OK;
}

static hy_status read_end_state(hy_alchemy *a, const hy_system *whole, int state, hy_error *err)
{
    hy_alchemy_context *c = &a->context;
    hy_pair_model model = {0};

    HY_TRY(read_model(a, c->system, state, &c->model[state], err));
    if (!c->atoms->domain)
        return read_bulk(a, whole, &c->model[state], state, err);
    if (!whole)
        return HY_OK;

    hy_status status = read_model(a, whole, state, &model, err);

    if (status == HY_OK)
        status = read_bulk(a, whole, &model, state, err);
    hy_pair_model_release(&model);
    return status;
}

/* `group` is a bit of hy_mts_level.forces. */
static const hy_alchemy_context *context_of(const hy_alchemy *a, int group)
{
    return hy_mts_atoms(a->mts, group, NULL) ? &a->slow_context : &a->context;
}

/* Excluded pairs go with the pair loops. */
static hy_status read_named(hy_alchemy *a, named_terms *terms, const hy_alchemy_context *c,
                            bool slow, hy_error *err)
{
    hy_listing listed[2] = {{0}, {0}};
    hy_status status =
        hy_listing_make_perturbed(c->system, hy_mts_kinds(a->mts, slow), c->registry, listed, err);

    if (status == HY_OK)
        status = hy_partners_init(&terms->partners, c, listed, c == context_of(a, HY_MTS_NONBONDED),
                                  err);
    if (status == HY_OK)
        status = hy_blended_init(&terms->blended, c, listed, err);
    free(listed[0].entries);
    free(listed[1].entries);
    return status;
}

static hy_status set_up_forces(hy_alchemy *a, const hy_setup *setup, hy_error *err)
{
    const hy_system *system = a->context.system;
    const hy_alchemy_context *reciprocal = context_of(a, HY_MTS_LONGRANGE_NONBONDED);
    const bool has_lj_mesh =
        system->hamiltonian.vdw.type == HY_VDW_PME && setup->perturbed.atoms > 0;

    a->slow_context = a->context;
    a->slow_context.atoms = hy_mts_atoms(a->mts, HY_MTS_ANY, a->context.atoms);
    HY_TRY(read_named(a, &a->fast, &a->context, false, err));
    if (a->mts)
        HY_TRY(read_named(a, &a->slow, &a->slow_context, true, err));
    if (hy_alchemy_has_mesh(system, a->context.perturbed))
        HY_TRY(hy_meshes_init_coulomb(&a->meshes[0], reciprocal, err));
    for (int mesh = 0; mesh < HY_LJ_MESHES && has_lj_mesh; mesh++)
        HY_TRY(hy_meshes_init_lj(&a->meshes[1 + mesh], reciprocal, mesh,
                                 setup->model->whole.lj_length, err));
    return hy_perturbed_list_init(&a->neighbours, context_of(a, HY_MTS_NONBONDED),
                                  setup->list_radius, err);
}

static hy_status set_up(hy_alchemy *a, const hy_setup *setup, hy_error *err)
{
    hy_alchemy_context *c = &a->context;
    hy_device *dev = c->atoms->dev;
    const hy_source *source = &hy_source_alchemy;
    const int states = c->lambdas->path.states;

    a->linear.stretch = hy_box_stretch(c->system);
    a->linear.coulomb_mesh = hy_uses_ewald(c->system) && c->perturbed.charges;
    a->linear.lj_mesh = c->system->hamiltonian.vdw.type == HY_VDW_PME && c->perturbed.types;
    a->width = HY_LAMBDA_SUM_ENERGY + 1 + states - HY_FIRST_LAMBDA_SUM;
    HY_TRY(HY_ALLOC(dev, &c->lambda_sums,
                    (size_t)hy_slope_tally(states, 1 + states, 0) * HY_SUM_WORDS, err));
    if (hy_leads(c->atoms->domain)) {
        HY_TRY(HY_ALLOC(dev, &a->records, (size_t)HY_MAX_RECORDS * a->width, err));
        HY_TRY(HY_NEW_PINNED(dev, &a->fetched, (size_t)HY_MAX_RECORDS * a->width, err));
    }
    HY_TRY(upload_atoms(a, err));
    HY_TRY(read_end_state(a, setup->whole, 0, err));
    HY_TRY(read_end_state(a, setup->whole, 1, err));
    HY_TRY(set_up_forces(a, setup, err));

    const hy_span sums[HY_MAX_SPANS] = {hy_span_of(c->lambda_sums.mem),
                                        hy_span_of_sums(c->atoms->sums, 0, HY_SUM_KINETIC)};

    HY_TRY(hy_sharing_init(&a->for_moves, c->atoms, HY_COLLECT, sums, err));
    HY_TRY(hy_sharing_init(&a->for_record, c->atoms, HY_COLLECT, sums, err));
    HY_TRY(hy_growth_init(&a->growth, c, a->coupling, setup->mover, err));
    HY_TRY(hy_stream_create(dev, true, &a->stream, err));
    HY_TRY(hy_event_create(dev, false, &a->done, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_blend_bulk", NULL, &a->blend_bulk, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_sum_motion_terms", NULL, &a->sum_motion_terms, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_compare_states", NULL, &a->compare_states, err));
    return hy_kernel_get(dev, source, "hy_record_lambda_sums", NULL, &a->record_lambda_sums, err);
}

static void register_terms(hy_alchemy *a, hy_registry *registry)
{
    static const hy_interaction restraints[] = {HY_F_RESTRAINT_BONDS, HY_F_POSITION_RESTRAINTS,
                                                HY_F_ANGLE_RESTRAINTS, HY_F_ANGLE_RESTRAINTS_Z,
                                                HY_F_DIHEDRAL_RESTRAINTS};

    for (size_t i = 0; i < HY_COUNT(restraints); i++) {
        const int sum = hy_find_term(registry, hy_interactions[restraints[i]].energy_name);

        a->job.restraint_terms |= sum >= 0 ? (uint64_t)1 << sum : 0;
    }
    for (int kind = 0; kind <= HY_LAMBDA_RESTRAINT; kind++) {
        hy_term term = {.unit = "kJ/mol",
                        .place = HY_AFTER_PRESSURE,
                        .value = &a->context.lambdas->sample.slope[kind]};

        snprintf(term.name, sizeof term.name, "%s", hy_interactions[HY_F_DVDL + kind].energy_name);
        if (a->context.system->hamiltonian.fep.separate_dvdl[kind])
            hy_register_term(registry, term);
    }
    registry->lambda_energies = a->context.lambdas->sample.difference;
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    hy_registry *registry = setup->registry;
    hy_alchemy *a = self;

    a->coupling = setup->coupling;
    a->mts = setup->mts;
    a->prolate = &setup->model->prolate;
    a->context = (hy_alchemy_context){.system = setup->system,
                                      .perturbed = setup->perturbed,
                                      .largest_charge = setup->largest_charge,
                                      .atoms = setup->atoms,
                                      .progress = setup->atoms->progress.mem,
                                      .lambdas = hy_find_part(registry, HY_LAMBDAS),
                                      .groups = {hy_find_buffer(registry, HY_GROUP_OF_ATOM),
                                                 hy_find_buffer(registry, HY_GROUP_ENERGIES)},
                                      .registry = registry};
    a->context.perturbed.atoms = hy_find_perturbations(setup->system).atoms;
    if (setup->system->protocol.integrator == HY_INTEGRATOR_MD_VV)
        a->full_step_v.mem = hy_find_buffer(registry, HY_FULL_STEP_VELOCITIES);
    HY_TRY(set_up(a, setup, err));
    a->job = (hy_alchemy_job){.path = a->context.lambdas->path, .module = setup->index};
    register_terms(a, registry);
    return HY_OK;
}

static void release(void *self)
{
    hy_alchemy *a = self;

    hy_event_destroy(a->done);
    hy_stream_destroy(a->stream);
    hy_growth_release(&a->growth);
    for (int mesh = 0; mesh < MESHES; mesh++)
        hy_meshes_release(&a->meshes[mesh]);
    hy_perturbed_list_release(&a->neighbours);
    hy_blended_release(&a->fast.blended);
    hy_blended_release(&a->slow.blended);
    hy_partners_release(&a->fast.partners);
    hy_partners_release(&a->slow.partners);
    hy_pair_model_release(&a->context.model[0]);
    hy_pair_model_release(&a->context.model[1]);
    HY_FREE(&a->context.lambda_sums);
    HY_FREE(&a->context.ends);
    HY_FREE(&a->mass_changes);
    HY_FREE(&a->records);
    hy_pinned_free(a->context.atoms->dev, a->fetched);
}

static hy_alchemy_job job_of(const hy_alchemy *a, const hy_step *step)
{
    hy_alchemy_job job = a->job;

    job.offset = step->offset;
    job.virial = step->quantities != HY_COMPUTE_FORCES;
    job.energies = step->quantities == HY_COMPUTE_ENERGIES;
    job.group_energies = job.energies && a->context.groups.energies;
    job.all_slopes = (step->flags & HY_STEP_MOVE_LAMBDA) && (step->flags & HY_STEP_SAMPLE_BIAS);
    return job;
}

/* Sets the masses and constraint lengths, if lambda moves them. */
static void grow(void *self, const hy_step *step)
{
    hy_alchemy *a = self;

    hy_growth_apply(&a->growth, step->stream, job_of(a, step));
}

static int meshes_due(const hy_alchemy *a, int flags)
{
    return hy_mts_needs(a->mts, HY_MTS_LONGRANGE_NONBONDED, flags) ? MESHES : 0;
}

static void compute_named(named_terms *terms, hy_stream *stream, hy_alchemy_job job)
{
    hy_partners_compute(&terms->partners, stream, job);
    hy_blended_compute(&terms->blended, stream, job);
}

/* On streams of its own. */
static void add_forces(void *self, const hy_step *step)
{
    hy_alchemy *a = self;
    const hy_atoms *atoms = a->context.atoms;
    const hy_alchemy_job job = job_of(a, step);
    const int flags = step->flags;

    for (int mesh = 0; mesh < meshes_due(a, flags); mesh++)
        hy_meshes_start(&a->meshes[mesh], step->fork, step->quantities, job);
    hy_stream_fork(a->stream, step->fork);
    if (flags & HY_STEP_SEARCH)
        hy_perturbed_list_search(&a->neighbours, a->stream);
    if (hy_mts_needs(a->mts, HY_MTS_NONBONDED, flags))
        hy_perturbed_list_compute(&a->neighbours, a->stream, job);
    compute_named(&a->fast, a->stream, job);
    if (hy_mts_needs(a->mts, HY_MTS_ANY, flags))
        compute_named(&a->slow, a->stream, job);
    if (job.virial && a->context.perturbed.atoms > 0)
        HY_LAUNCH(a->stream, a->blend_bulk, hy_grid_for(atoms->dev, 1, GROUP),
                  HY_JOB_ARGS(&a->context, job), HY_VAL(a->linear.bulk[0]),
                  HY_VAL(a->linear.bulk[1]), HY_BUF(atoms->box),
                  HY_BUF(a->coupling->device_settings), HY_BUF(atoms->sums));
    hy_event_record(a->done, a->stream);
}

static void join(void *self, const hy_step *step)
{
    hy_alchemy *a = self;
    const hy_alchemy_context *c = &a->context;
    const hy_alchemy_job job = job_of(a, step);

    for (int mesh = 0; mesh < meshes_due(a, step->flags); mesh++)
        hy_meshes_join(&a->meshes[mesh], step->stream, step->quantities);
    hy_stream_await(step->stream, a->done);
    if (step->flags & HY_STEP_MOVE_LAMBDA)
        hy_share(&a->for_moves, step->stream);
    if ((step->flags & HY_STEP_MOVE_LAMBDA) && hy_leads(c->atoms->domain))
        HY_LAUNCH(step->stream, a->compare_states,
                  hy_grid_for(c->atoms->dev, job.path.states, GROUP), HY_JOB_ARGS(c, job),
                  HY_VAL(a->linear), HY_BUF(c->atoms->box), HY_BUF(c->atoms->sums),
                  HY_BUF(c->lambda_sums), HY_BUF(c->lambdas->comparison));
}

/* Whether a step measures how the kinetic energy changes with lambda. md-vv's kinetic energy is
 * that of the full step; any other is the mean of the half steps'. */
static bool weighs_motion(const hy_alchemy *a, int flags)
{
    return (flags & HY_STEP_ENERGIES) && a->context.perturbed.masses;
}

/* A step that keeps its forces keeps the velocities of the full step too. */
static int add_flags(const void *self, int64_t step, int flags)
{
    const hy_alchemy *a = self;

    (void)step;
    return flags | (weighs_motion(a, flags) && a->full_step_v.mem ? HY_STEP_KEEP_FORCES : 0);
}

static void measure_motion(hy_alchemy *a, hy_stream *stream, hy_float4_buffer v, float weight)
{
    const int count = (int)HY_LENGTH(&a->mass_changes);

    HY_LAUNCH(stream, a->sum_motion_terms, hy_grid_for(a->context.atoms->dev, count, GROUP),
              HY_INT(count), HY_FLOAT(weight), HY_BUF(a->mass_changes), HY_BUF(v),
              HY_BUF(a->context.lambda_sums));
}

static void before_move(void *self, const hy_step *step)
{
    hy_alchemy *a = self;

    if (weighs_motion(a, step->flags) && !a->full_step_v.mem)
        measure_motion(a, step->stream, a->context.atoms->v, 0.5F);
}

static void after_move(void *self, const hy_step *step)
{
    hy_alchemy *a = self;

    if (weighs_motion(a, step->flags) && a->full_step_v.mem)
        measure_motion(a, step->stream, a->full_step_v, 1);
    else
        before_move(self, step);
}

static void queue_record(void *self, const hy_step *step)
{
    const hy_alchemy *a = self;

    hy_share(&a->for_record, step->stream);
    if (hy_leads(a->context.atoms->domain))
        HY_LAUNCH(step->stream, a->record_lambda_sums,
                  hy_grid_for(a->context.atoms->dev, a->width, GROUP), HY_INT(a->width),
                  HY_MEM(a->context.progress), HY_BUF(a->context.atoms->sums),
                  HY_BUF(a->context.lambda_sums), HY_BUF(a->records));
}

static void fetch(void *self, hy_stream *stream, int steps, int records)
{
    hy_alchemy *a = self;

    (void)steps;
    hy_perturbed_list_fetch(&a->neighbours, stream);
    if (records > 0)
        HY_DOWNLOAD_ASYNC(stream, &a->records, 0, a->fetched, (size_t)records * a->width);
}

static hy_status make_room(void *self, bool *overflowed, hy_error *err)
{
    hy_alchemy *a = self;

    return hy_perturbed_list_fit(&a->neighbours, overflowed, err);
}

static hy_status explain_failure(const void *self, int item, int age, hy_error *err)
{
    (void)self, (void)item, (void)age;
    return hy_fail(err, HY_UNSTABLE,
                   "a perturbed atom was further than rcoulomb from one that it excludes. Use PME, "
                   "couple-intramol = yes, or a longer cut-off");
}

static double lambda_sum_of(const hy_alchemy *a, int record, int lambda_sum)
{
    return a->fetched[record * a->width + lambda_sum - HY_FIRST_LAMBDA_SUM];
}

/* The slopes of the terms that are not evaluated in other states. All are linear in lambda but the
 * constraints, which are taken to be. */
static void linear_slopes(const hy_alchemy *a, int record, const hy_md_energies *e,
                          const double lambda[HY_LAMBDA_KINDS], double slope[HY_LAMBDA_KINDS])
{
    const hy_mesh_energies coulomb = {lambda[HY_LAMBDA_COULOMB],
                                      e->term[HY_TERM_COULOMB_RECIPROCAL],
                                      lambda_sum_of(a, record, HY_LAMBDA_SUM_MESH)};
    const hy_mesh_energies lj = {lambda[HY_LAMBDA_VDW], e->term[HY_TERM_LJ_RECIPROCAL],
                                 lambda_sum_of(a, record, HY_LAMBDA_SUM_LJ_MESH)};

    slope[HY_LAMBDA_MASS] = lambda_sum_of(a, record, HY_LAMBDA_SUM_SLOPE + HY_OF_MASSES);
    slope[HY_LAMBDA_BONDED] = lambda_sum_of(a, record, HY_LAMBDA_SUM_CONSTRAINTS);
    slope[HY_LAMBDA_RESTRAINT] = lambda_sum_of(a, record, HY_LAMBDA_SUM_PULL);
    slope[HY_LAMBDA_VDW] = hy_vdw_slope(&a->linear, lj, hy_volume_of(e)) +
                           lambda_sum_of(a, record, HY_LAMBDA_SUM_WALLS);
    slope[HY_LAMBDA_COULOMB] = hy_coulomb_slope(&a->linear, coulomb, hy_volume_of(e)) +
                               lambda_sum_of(a, record, HY_LAMBDA_SUM_FIELD);
}

static void select_record(void *self, int record, const hy_md_energies *energies)
{
    hy_alchemy *a = self;
    const hy_system *system = a->context.system;
    const hy_fep_options *fep = &system->hamiltonian.fep;
    hy_lambda_sample *sample = &a->context.lambdas->sample;
    double lambda[HY_LAMBDA_KINDS];
    double linear[HY_LAMBDA_KINDS] = {0};

    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++) {
        lambda[kind] = hy_lambda_in(system, kind, energies->step, sample->state);
        sample->slope[kind] = 0;
    }
    linear_slopes(a, record, energies, lambda, linear);
    a->context.registry->added_mass =
        a->mass_change * (lambda[HY_LAMBDA_MASS] -
                          hy_lambda_at(system, HY_LAMBDA_MASS, system->protocol.first_step));
    for (int state = 0; state < fep->lambda_count; state++)
        sample->difference[state] = lambda_sum_of(a, record, HY_LAMBDA_SUM_ENERGY + 1 + state) -
                                    lambda_sum_of(a, record, HY_LAMBDA_SUM_ENERGY);
    for (hy_lambda_kind kind = HY_LAMBDA_MASS; kind <= HY_LAMBDA_RESTRAINT; kind++) {
        const double rest =
            kind == HY_LAMBDA_MASS ? 0 : lambda_sum_of(a, record, HY_LAMBDA_SUM_SLOPE + kind);

        sample->slope[fep->separate_dvdl[kind] ? kind : HY_LAMBDA_FEP] += linear[kind] + rest;
        for (int state = 0; state < fep->lambda_count; state++)
            sample->difference[state] += (fep->lambdas[kind][state] - lambda[kind]) * linear[kind];
    }
}

const hy_module hy_alchemy_module = {
    .name = "free energy",
    .size = sizeof(hy_alchemy),
    .follows_ids = true,
    .unsupported = hy_alchemy_unsupported,
    .with_domains = HY_ON_EACH_DOMAIN,
    .is_used = hy_has_free_energy,
    .init = init,
    .release = release,
    .add_flags = add_flags,
    .queue = {[HY_PHASE_BEGIN] = grow,
              [HY_PHASE_FORCES] = add_forces,
              [HY_PHASE_JOIN] = join,
              [HY_PHASE_BEFORE_MOVE] = before_move,
              [HY_PHASE_AFTER_MOVE] = after_move,
              [HY_PHASE_RECORD] = queue_record},
    .fetch = fetch,
    .make_room = make_room,
    .explain_failure = explain_failure,
    .select = select_record,
};
