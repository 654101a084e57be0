/* Each trial moves every shell by its force over its stiffness, times one factor. That factor is
 * Barzilai and Borwein's (IMA J. Numer. Anal. 8, 141): what the springs alone would have resisted
 * the move before with, over what did. */
#include "md/motion/shells/shells.h"

#include "base/alloc.h"
#include "md/forces/polarisation/polarisation.h"
#include "md/motion/integrate/mover.h"
#include "md/motion/shells/shell.h"

#include <inttypes.h>
#include <math.h>

HY_SOURCE(shells);

enum { GROUP_SIZE = 128, SUM_WORDS = HY_SHELL_SUMS * HY_SUM_WORDS };

static const double least_factor = 0.05, greatest_factor = 2;

typedef struct {
    const hy_system *system;
    hy_atoms *atoms;
    hy_mover *mover;
    int count;
    hy_kernel *measure, *move, *carry;
    HY_BUFFER(hy_shell) shells;
    HY_BUFFER(hy_shell_trial) trials;
    hy_float4_buffer forces;
    hy_long_buffer sums;
    int64_t *fetched; /* Pinned. */

    double least_force;              /* The smallest RMS force in this step's trials. */
    float remaining[HY_MAX_RECORDS]; /* And in each step of the batch. */
} hy_shells;

static int count_shells(const hy_topology *top, bool with_mass)
{
    int count = 0;

    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const hy_molecule_type *molecule = &top->molecule_types[b->type];

        for (const hy_atom *a = molecule->atoms; a < molecule->atoms + molecule->atom_count; a++)
            if (a->particle == HY_PARTICLE_SHELL && (!with_mass || a->mass != 0 || a->mass_b != 0))
                count += b->molecule_count;
    }
    return count;
}

/* A minimiser moves shells as it does atoms. */
static bool is_used(const hy_system *system)
{
    return !hy_is_minimiser(system) && count_shells(&system->topology, false) > 0;
}

static const char *unsupported(const hy_system *system)
{
    const hy_integrator integrator = system->protocol.integrator;

    if (!is_used(system))
        return NULL;
    if (count_shells(&system->topology, true) > 0)
        return "shell particles that have a mass";
    if (integrator == HY_INTEGRATOR_TPI || integrator == HY_INTEGRATOR_TPIC)
        return "shell particles with test-particle insertion";
    if (system->hamiltonian.awh.bias_count > 0)
        return "shell particles with awh";
    return system->protocol.mts.level_count > 0 ? "shell particles with mts" : NULL;
}

static double stiffness_of(const hy_parameters *spring, double charge)
{
    const double *p = spring->p;

    if (spring->kind == HY_F_WATER_POLARIZATION)
        return hy_shell_stiffness(charge, (p[0] + p[1] + p[2]) / 3);
    if (spring->kind == HY_F_POLARIZATION || spring->kind == HY_F_ANHARMONIC_POLARIZATION)
        return hy_shell_stiffness(charge, p[0]);
    return spring->kind == HY_F_CUBIC_BONDS ? 2 * p[1] : p[1];
}

/* `of_atom` has an element for each atom. */
static hy_status add_springs(const hy_topology *top, hy_interaction kind, hy_shell *of_atom,
                             hy_error *err)
{
    const int count = hy_interactions[kind].atoms;
    hy_interaction_list list;

    HY_TRY(hy_topology_flatten(top, kind, &list, err));
    for (int i = 0; i < list.count; i++) {
        const int *entry = list.entries + (size_t)i * (1 + count);
        const int ends[2] = {entry[1], entry[count]};
        const double charge = hy_topology_atom(top, ends[1]).atom->charge;

        for (int e = 0; e < 2; e++) {
            of_atom[ends[e]].carrier = ends[1 - e];
            of_atom[ends[e]].stiffness +=
                (float)stiffness_of(&top->force_field.parameters[entry[0]], charge);
        }
    }
    free(list.entries);
    return HY_OK;
}

/* Leaves the shells at the start of `list`, which has an element for each atom. */
static hy_status list_shells(const hy_setup *setup, hy_shell *list, int *count, hy_error *err)
{
    static const hy_interaction springs[] = {HY_F_BONDS,        HY_F_HARMONIC,
                                             HY_F_CUBIC_BONDS,  HY_F_WATER_POLARIZATION,
                                             HY_F_POLARIZATION, HY_F_ANHARMONIC_POLARIZATION};
    const hy_topology *top = &setup->system->topology;

    for (size_t i = 0; i < HY_COUNT(springs); i++)
        HY_TRY(add_springs(top, springs[i], list, err));
    for (int atom = 0; atom < top->atom_count; atom++) {
        if (hy_topology_atom(top, atom).atom->particle != HY_PARTICLE_SHELL)
            continue;
        if (!(list[atom].stiffness > 0))
            return hy_fail(err, HY_INVALID,
                           "atom %d is a shell particle, but no harmonic bond or polarisation "
                           "holds it",
                           hy_atom_number(setup->id_of, atom));
        list[atom].atom = atom;
        list[(*count)++] = list[atom];
    }
    return HY_OK;
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    const hy_topology *top = &setup->system->topology;
    hy_device *dev = setup->atoms->dev;
    hy_shells *shells = self;
    hy_shell *list;

    shells->system = setup->system;
    shells->atoms = setup->atoms;
    shells->mover = setup->mover;
    HY_TRY(HY_NEW(&list, top->atom_count, err));
    hy_status status = list_shells(setup, list, &shells->count, err);

    if (status == HY_OK)
        status = HY_ALLOC_FROM(dev, &shells->shells, list, shells->count, err);
    free(list);
    HY_TRY(status);
    HY_TRY(HY_ALLOC(dev, &shells->trials, shells->count, err));
    HY_TRY(HY_ALLOC(dev, &shells->forces, top->atom_count, err));
    HY_TRY(HY_ALLOC(dev, &shells->sums, SUM_WORDS, err));
    HY_TRY(HY_NEW_PINNED(dev, &shells->fetched, SUM_WORDS, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_shells, "hy_shells_measure", NULL, &shells->measure, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_shells, "hy_shells_move", NULL, &shells->move, err));
    return hy_kernel_get(dev, &hy_source_shells, "hy_shells_carry", NULL, &shells->carry, err);
}

static void release(void *self)
{
    hy_shells *shells = self;

    HY_FREE(&shells->shells);
    HY_FREE(&shells->trials);
    HY_FREE(&shells->forces);
    HY_FREE(&shells->sums);
    hy_pinned_free(shells->atoms->dev, shells->fetched);
}

static hy_grid grid_of(const hy_shells *shells)
{
    return hy_grid_for(shells->atoms->dev, HY_MAX(shells->count, 1), GROUP_SIZE);
}

typedef struct {
    double count, squares, strain, work; /* See shell.h. */
} shell_sums;

/* Over all domains, and the same in each. The squares are NaN if any device has failed; its stream
 * keeps the error. */
static shell_sums add_up(const hy_shells *s, hy_stream *stream)
{
    const hy_domain *domain = s->atoms->domain;
    const bool is_sound = hy_stream_wait(stream, NULL) == HY_OK;
    shell_sums all[HY_MAX_RANKS], total = {0};

    all[domain ? domain->comm->rank : 0] = (shell_sums){
        s->count, is_sound ? hy_sum_value(s->fetched, HY_SHELL_FORCES) : NAN,
        hy_sum_value(s->fetched, HY_SHELL_STRAIN), hy_sum_value(s->fetched, HY_SHELL_WORK)};
    if (domain)
        hy_comm_gather_everywhere(domain->comm, all, sizeof *all);
    for (const shell_sums *one = all; one < all + (domain ? domain->comm->count : 1); one++)
        total = (shell_sums){total.count + one->count, total.squares + one->squares,
                             total.strain + one->strain, total.work + one->work};
    return total;
}

static double factor_after(shell_sums sums, int trial)
{
    if (trial == 0 || !(sums.strain > 0 && sums.work > 0))
        return 1;
    return fmin(fmax(sums.strain / sums.work, least_factor), greatest_factor);
}

static bool relax(void *self, const hy_step *step, int trial)
{
    hy_shells *s = self;
    const hy_minimiser_options *options = &s->system->protocol.minimiser;
    const hy_atoms *a = s->atoms;

    hy_mover_copy_forces(s->mover, step->stream, s->forces, true);
    HY_CLEAR_ASYNC(step->stream, &s->sums, 0, SUM_WORDS);
    HY_LAUNCH(step->stream, s->measure, grid_of(s), HY_INT(s->count), HY_INT(step->offset),
              HY_BUF(s->shells), HY_BUF(s->trials), HY_BUF(s->forces), HY_BUF(a->progress),
              HY_BUF(s->sums));
    HY_DOWNLOAD_ASYNC(step->stream, &s->sums, 0, s->fetched, SUM_WORDS);

    const shell_sums sums = add_up(s, step->stream);
    const double force = sqrt(sums.squares / sums.count);

    if (isnan(force))
        return false;

    const bool is_best = trial == 0 || force < s->least_force;
    const bool goes_on =
        force >= options->tolerance && isfinite(force) && trial + 1 < options->shell_iterations;

    if (is_best)
        s->least_force = force;
    s->remaining[(int)hy_sum_value(s->fetched, HY_SHELL_AGE)] = (float)s->least_force;
    HY_LAUNCH(step->stream, s->move, grid_of(s), HY_INT(s->count),
              HY_FLOAT(goes_on ? (float)factor_after(sums, trial) : 0), HY_INT(is_best),
              HY_BUF(s->shells), HY_BUF(s->forces), HY_BUF(s->trials), HY_BUF(a->slot_of),
              HY_BUF(a->x), HY_BUF(a->sorted_x));
    return goes_on;
}

static void carry(void *self, const hy_step *step)
{
    const hy_shells *s = self;
    const hy_atoms *a = s->atoms;

    HY_LAUNCH(step->stream, s->carry, grid_of(s), HY_VAL(a->layout), HY_INT(s->count),
              HY_FLOAT((float)s->system->protocol.dt), HY_BUF(s->shells), HY_BUF(a->v),
              HY_BUF(a->slot_of), HY_BUF(a->x), HY_BUF(a->sorted_x), HY_BUF(a->narrow_force),
              HY_BUF(a->wide_force));
}

static hy_status commit(void *self, const hy_commit *steps, hy_error *err)
{
    const hy_shells *s = self;
    const hy_minimiser_options *options = &s->system->protocol.minimiser;

    (void)err;
    for (int64_t step = steps->first; step < steps->end && steps->log; step++) {
        const double force = s->remaining[steps->first_age + step - steps->first];

        if (!(force < options->tolerance))
            fprintf(steps->log,
                    "step %" PRId64 ": EM did not converge in %d iterations, RMS force %6.2e\n",
                    step, options->shell_iterations, force);
    }
    return HY_OK;
}

const hy_module hy_shells_module = {
    .name = "shell particles",
    .size = sizeof(hy_shells),
    .follows_ids = true,
    .unsupported = unsupported,
    .with_domains = HY_ON_EACH_DOMAIN,
    .is_used = is_used,
    .init = init,
    .release = release,
    .relax = relax,
    .queue[HY_PHASE_AFTER_MOVE] = carry,
    .commit = commit,
};
