#include "md/forces/alchemy/alchemy.h"

#include "base/alloc.h"
#include "base/units.h"
#include "md/forces/alchemy/growth.h"
#include "md/forces/alchemy/listed.h"
#include "md/forces/alchemy/meshes.h"
#include "md/forces/alchemy/neighbours.h"
#include "md/forces/alchemy/partners.h"
#include "md/forces/lj_pme/lj_pme.h"
#include "md/forces/pairs/dispersion.h"

HY_SOURCE(alchemy);

enum { GROUP = 64, MESHES = 1 + HY_LJ_MESHES };

/* The interactions that the topology names, of one level of multiple time stepping. */
typedef struct {
    hy_partner_list partners;
    hy_blended blended;
} named_terms;

struct hy_alchemy {
    hy_alchemy_context context;
    hy_alchemy_context slow_context; /* A copy, but for the force accumulators. */
    hy_mts *mts;
    hy_coupling *coupling;
    hy_lambda_path path;
    hy_bulk_terms bulk[2];
    hy_neighbours neighbours;
    named_terms fast, slow;
    hy_meshes meshes[MESHES]; /* Coulomb's, then those of LJ-PME. */
    hy_growth growth;
    HY_BUFFER(hy_int2) mass_changes;
    double mass_change; /* Of all atoms, from A to B. */
    hy_kernel *blend_bulk, *tally_motion, *record_tallies;
    hy_stream *stream;
    hy_event *done;

    int width; /* Of a record. */
    hy_double_buffer records;
    double *fetched; /* Pinned. */
    hy_lambda_sample sample;
};

bool hy_alchemy_has_mesh(const hy_system *system)
{
    return hy_uses_ewald(system) && hy_find_perturbations(system).charged;
}

bool hy_alchemy_has_lj_mesh(const hy_system *system)
{
    return system->hamiltonian.vdw.type == HY_VDW_PME && hy_find_perturbations(system).atoms > 0;
}

static hy_status upload_lambdas(hy_alchemy_context *c, hy_error *err)
{
    const hy_fep_options *fep = &c->system->hamiltonian.fep;
    const size_t states = (size_t)fep->lambda_count;

    HY_TRY(HY_ALLOC(c->atoms->dev, &c->lambdas, HY_LAMBDA_KINDS * states + 1, err));
    for (size_t kind = 0; kind < HY_LAMBDA_KINDS && states > 0; kind++)
        HY_TRY(hy_mem_write(c->lambdas.mem, kind * states, fep->lambdas[kind], states,
                            sizeof(double), err));
    return HY_OK;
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
                hy_make_int2(i, hy_float_bits((float)(atom->mass_b - atom->mass)));
    }
    status = HY_ALLOC_FROM(c->atoms->dev, &c->ends, ends, top->atom_count, err);
    if (status == HY_OK)
        status = HY_ALLOC_FROM(c->atoms->dev, &a->mass_changes, changes, change_count, err);
done:
    free(ends);
    free(changes);
    return status;
}

static hy_status read_end_state(hy_alchemy *a, int state, hy_error *err)
{
    const hy_system *system = a->context.system;
    hy_pair_model *model = &a->context.model[state];
    hy_dispersion dispersion;
    double charge = 0;

    HY_TRY(state ? hy_pair_model_init_b(model, system, err)
                 : hy_pair_model_init(model, system, err));
    HY_TRY(hy_dispersion_correction(system, model, &dispersion, err));
    a->bulk[state] = (hy_bulk_terms){.self_energy = model->self_energy,
                                     .dispersion_energy = dispersion.energy,
                                     .dispersion_energy_volume = dispersion.energy_volume,
                                     .dispersion_virial_volume = dispersion.virial_volume};
    for (int i = 0; i < model->atoms; i++) {
        charge += model->charge[i];
        if (a->context.perturbed.atoms > 0)
            a->bulk[state].lj_self_energy += hy_lj_pme_self_energy(model, i);
    }
    if (hy_alchemy_has_mesh(system))
        a->bulk[state].background = -HY_PI * model->potential.coulomb_factor * charge * charge /
                                    (2 * model->ewald_beta * model->ewald_beta);
    return HY_OK;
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
        hy_listing_make_perturbed(c->system, hy_mts_kinds(a->mts, slow), listed, err);

    if (status == HY_OK)
        status = hy_partners_init(&terms->partners, c, listed, c == context_of(a, HY_MTS_NONBONDED),
                                  err);
    if (status == HY_OK)
        status = hy_blended_init(&terms->blended, c, listed, err);
    free(listed[0].entries);
    free(listed[1].entries);
    return status;
}

static hy_status set_up_forces(hy_alchemy *a, double list_radius, hy_error *err)
{
    const hy_system *system = a->context.system;
    const hy_alchemy_context *waves = context_of(a, HY_MTS_LONGRANGE_NONBONDED);

    a->slow_context = a->context;
    a->slow_context.atoms = hy_mts_atoms(a->mts, HY_MTS_ANY, a->context.atoms);
    HY_TRY(read_named(a, &a->fast, &a->context, false, err));
    if (a->mts)
        HY_TRY(read_named(a, &a->slow, &a->slow_context, true, err));
    if (hy_alchemy_has_mesh(system))
        HY_TRY(hy_meshes_init_coulomb(&a->meshes[0], waves, err));
    for (int mesh = 0; mesh < HY_LJ_MESHES && hy_alchemy_has_lj_mesh(system); mesh++)
        HY_TRY(hy_meshes_init_lj(&a->meshes[1 + mesh], waves, mesh, err));
    return hy_neighbours_init(&a->neighbours, context_of(a, HY_MTS_NONBONDED), list_radius, err);
}

static hy_status set_up(hy_alchemy *a, double list_radius, hy_mover *mover, hy_error *err)
{
    hy_alchemy_context *c = &a->context;
    hy_device *dev = c->atoms->dev;
    const hy_source *source = &hy_source_alchemy;

    a->path = hy_lambda_path_of(&c->system->hamiltonian.fep);
    a->width = HY_TALLY_ENERGY + 1 + a->path.states - HY_FIRST_TALLY;
    HY_TRY(HY_ALLOC(dev, &c->tallies, (size_t)(HY_FIRST_TALLY + a->width) * HY_SUM_WORDS, err));
    HY_TRY(HY_ALLOC(dev, &a->records, (size_t)HY_MAX_RECORDS * a->width, err));
    HY_TRY(HY_NEW_PINNED(dev, &a->fetched, (size_t)HY_MAX_RECORDS * a->width, err));
    HY_TRY(HY_NEW(&a->sample.difference, a->path.states, err));
    HY_TRY(upload_lambdas(c, err));
    HY_TRY(upload_atoms(a, err));
    HY_TRY(read_end_state(a, 0, err));
    HY_TRY(read_end_state(a, 1, err));
    HY_TRY(set_up_forces(a, list_radius, err));
    HY_TRY(hy_growth_init(&a->growth, c, a->coupling, mover, err));
    HY_TRY(hy_stream_create(dev, true, &a->stream, err));
    HY_TRY(hy_event_create(dev, false, &a->done, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_blend_bulk", NULL, &a->blend_bulk, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_tally_motion", NULL, &a->tally_motion, err));
    return hy_kernel_get(dev, source, "hy_record_tallies", NULL, &a->record_tallies, err);
}

hy_status hy_alchemy_create(const hy_system *system, hy_alchemy_sources from, hy_alchemy **out,
                            hy_error *err)
{
    *out = NULL;
    if (!hy_has_free_energy(system))
        return HY_OK;
    HY_TRY(HY_NEW(out, 1, err));
    (*out)->coupling = from.coupling;
    (*out)->mts = from.mts;
    (*out)->context = (hy_alchemy_context){.system = system,
                                           .perturbed = hy_find_perturbations(system),
                                           .atoms = from.coupling->atoms,
                                           .progress = from.coupling->progress.mem,
                                           .groups = from.groups};

    const hy_status status = set_up(*out, from.list_radius, from.mover, err);

    if (status != HY_OK) {
        hy_alchemy_destroy(*out);
        *out = NULL;
    }
    return status;
}

void hy_alchemy_destroy(hy_alchemy *a)
{
    if (!a)
        return;
    hy_event_destroy(a->done);
    hy_stream_destroy(a->stream);
    hy_growth_release(&a->growth);
    for (int mesh = 0; mesh < MESHES; mesh++)
        hy_meshes_release(&a->meshes[mesh]);
    hy_neighbours_release(&a->neighbours);
    hy_blended_release(&a->fast.blended);
    hy_blended_release(&a->slow.blended);
    hy_partners_release(&a->fast.partners);
    hy_partners_release(&a->slow.partners);
    hy_pair_model_release(&a->context.model[0]);
    hy_pair_model_release(&a->context.model[1]);
    HY_FREE(&a->context.lambdas);
    HY_FREE(&a->context.tallies);
    HY_FREE(&a->context.ends);
    HY_FREE(&a->mass_changes);
    HY_FREE(&a->records);
    hy_pinned_free(a->context.atoms->dev, a->fetched);
    free(a->sample.difference);
    free(a);
}

void hy_alchemy_grow(hy_alchemy *a, hy_stream *stream, int offset)
{
    if (a)
        hy_growth_apply(&a->growth, stream, (hy_alchemy_job){.path = a->path, .offset = offset});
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

void hy_alchemy_start(hy_alchemy *a, hy_event *fork, hy_yield yield, int flags, int offset)
{
    if (!a)
        return;

    const hy_atoms *atoms = a->context.atoms;
    const hy_alchemy_job job = {.path = a->path,
                                .offset = offset,
                                .virial = yield != HY_YIELD_FORCES,
                                .energies = yield == HY_YIELD_ENERGIES,
                                .shares = yield == HY_YIELD_ENERGIES && a->context.groups.shares};

    for (int mesh = 0; mesh < meshes_due(a, flags); mesh++)
        hy_meshes_start(&a->meshes[mesh], fork, yield, job);
    hy_stream_await(a->stream, fork);
    if (flags & HY_STEP_SEARCH)
        hy_neighbours_search(&a->neighbours, a->stream);
    if (hy_mts_needs(a->mts, HY_MTS_NONBONDED, flags))
        hy_neighbours_compute(&a->neighbours, a->stream, job);
    compute_named(&a->fast, a->stream, job);
    if (hy_mts_needs(a->mts, HY_MTS_ANY, flags))
        compute_named(&a->slow, a->stream, job);
    if (job.virial && a->context.perturbed.atoms > 0)
        HY_LAUNCH(a->stream, a->blend_bulk, hy_grid_for(atoms->dev, 1, GROUP),
                  HY_JOB_ARGS(&a->context, job), HY_VAL(a->bulk[0]), HY_VAL(a->bulk[1]),
                  HY_BUF(atoms->box), HY_BUF(a->coupling->device_settings), HY_BUF(atoms->sums));
    hy_event_record(a->done, a->stream);
}

void hy_alchemy_join(hy_alchemy *a, hy_stream *stream, hy_yield yield, int flags)
{
    if (!a)
        return;
    for (int mesh = 0; mesh < meshes_due(a, flags); mesh++)
        hy_meshes_join(&a->meshes[mesh], stream, yield);
    hy_stream_await(stream, a->done);
}

bool hy_alchemy_changes_masses(const hy_alchemy *a)
{
    return a && a->context.perturbed.masses;
}

void hy_alchemy_measure_motion(hy_alchemy *a, hy_stream *stream, hy_float4_buffer v, float weight)
{
    if (!hy_alchemy_changes_masses(a))
        return;

    const int count = (int)HY_LENGTH(&a->mass_changes);

    HY_LAUNCH(stream, a->tally_motion, hy_grid_for(a->context.atoms->dev, count, GROUP),
              HY_INT(count), HY_FLOAT(weight), HY_BUF(a->mass_changes), HY_BUF(v),
              HY_BUF(a->context.tallies));
}

void hy_alchemy_record(hy_alchemy *a, hy_stream *stream)
{
    if (a)
        HY_LAUNCH(stream, a->record_tallies, hy_grid_for(a->context.atoms->dev, a->width, GROUP),
                  HY_INT(a->width), HY_MEM(a->context.progress), HY_BUF(a->context.atoms->sums),
                  HY_BUF(a->context.tallies), HY_BUF(a->records));
}

void hy_alchemy_fetch(hy_alchemy *a, hy_stream *stream, int records)
{
    if (!a)
        return;
    hy_neighbours_fetch(&a->neighbours, stream);
    if (records > 0)
        HY_DOWNLOAD_ASYNC(stream, &a->records, 0, a->fetched, (size_t)records * a->width);
}

hy_status hy_alchemy_fit(hy_alchemy *a, bool *void_work, hy_error *err)
{
    return a ? hy_neighbours_fit(&a->neighbours, void_work, err) : HY_OK;
}

static double tally_of(const hy_alchemy *a, int record, int tally)
{
    return a->fetched[record * a->width + tally - HY_FIRST_TALLY];
}

/* From a mesh's energy here, and its energy `there`, in the further end state. */
static double mesh_slope(double lambda, double here, double there)
{
    return (there - here) / (hy_further_end(lambda) - lambda);
}

/* The slopes of the terms that are not evaluated in other states. All are linear in lambda but the
 * constraints, which are taken to be. */
static void linear_slopes(const hy_alchemy *a, int record, const hy_md_energies *e,
                          double slope[HY_LAMBDA_KINDS])
{
    const hy_system *system = a->context.system;
    const hy_bulk_terms *from = &a->bulk[0], *to = &a->bulk[1];
    const double volume = e->box[0][0] * e->box[1][1] * e->box[2][2];
    const double coulomb = hy_lambda_at(system, HY_LAMBDA_COULOMB, e->step);
    const double background = a->bulk[hy_further_end(coulomb)].background / volume;

    slope[HY_LAMBDA_MASS] = tally_of(a, record, HY_TALLY_SLOPE + HY_OF_MASSES);
    slope[HY_LAMBDA_BONDED] = tally_of(a, record, HY_TALLY_CONSTRAINTS);
    slope[HY_LAMBDA_RESTRAINT] = tally_of(a, record, HY_TALLY_PULL);
    slope[HY_LAMBDA_VDW] = to->lj_self_energy - from->lj_self_energy + to->dispersion_energy -
                           from->dispersion_energy +
                           (to->dispersion_energy_volume - from->dispersion_energy_volume) / volume;
    slope[HY_LAMBDA_COULOMB] = to->self_energy - from->self_energy;
    if (hy_uses_ewald(system) && a->context.perturbed.charges)
        slope[HY_LAMBDA_COULOMB] += mesh_slope(coulomb, e->term[HY_TERM_COULOMB_RECIPROCAL],
                                               tally_of(a, record, HY_TALLY_MESH) + background);
    if (system->hamiltonian.vdw.type == HY_VDW_PME && a->context.perturbed.types)
        slope[HY_LAMBDA_VDW] +=
            mesh_slope(hy_lambda_at(system, HY_LAMBDA_VDW, e->step), e->term[HY_TERM_LJ_RECIPROCAL],
                       tally_of(a, record, HY_TALLY_LJ_MESH));
}

void hy_alchemy_select(hy_alchemy *a, int record, const hy_md_energies *energies)
{
    if (!a)
        return;

    const hy_system *system = a->context.system;
    double linear[HY_LAMBDA_KINDS] = {0};

    linear_slopes(a, record, energies, linear);
    a->sample = (hy_lambda_sample){.difference = a->sample.difference};
    a->sample.added_mass =
        a->mass_change * (hy_lambda_at(system, HY_LAMBDA_MASS, energies->step) -
                          hy_lambda_at(system, HY_LAMBDA_MASS, system->protocol.first_step));
    for (int state = 0; state < a->path.states; state++)
        a->sample.difference[state] =
            tally_of(a, record, HY_TALLY_ENERGY + 1 + state) - tally_of(a, record, HY_TALLY_ENERGY);
    for (hy_lambda_kind kind = HY_LAMBDA_MASS; kind <= HY_LAMBDA_RESTRAINT; kind++) {
        const double lambda = hy_lambda_at(system, kind, energies->step);
        const double rest = kind == HY_LAMBDA_MASS ? 0 : tally_of(a, record, HY_TALLY_SLOPE + kind);

        a->sample.slope[system->hamiltonian.fep.separate_dvdl[kind] ? kind : HY_LAMBDA_FEP] +=
            linear[kind] + rest;
        for (int state = 0; state < a->path.states; state++)
            a->sample.difference[state] +=
                (system->hamiltonian.fep.lambdas[kind][state] - lambda) * linear[kind];
    }
}

const hy_lambda_sample *hy_alchemy_sample(const hy_alchemy *a)
{
    return a ? &a->sample : NULL;
}
