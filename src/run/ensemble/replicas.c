#include "run/ensemble/replicas.h"

#include "base/alloc.h"
#include "base/hash.h"
#include "md/motion/integrate/methods.h"
#include "system/perturbation.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const hy_selection must_agree = {
    .topics = HY_TOPIC_MOTION,
    .with = {"pbc", "nwall"},
    .without = {"ref-t", "ensemble-temperature", "ref-p", "ld-seed",
                /* grompp derives these from the temperature and the box. */
                "rlist", "nstlist"}};

/* Each replica can compute its own configuration's energy in another lambda state. */
static const hy_selection hamiltonian = {.topics = HY_TOPIC_ATOMS | HY_TOPICS_HAMILTONIAN,
                                         .without = {"init-lambda-state", HY_FIELD_GRID}};

static hy_status check_input(const hy_system *system, hy_error *err)
{
    if (hy_has_free_energy(system) && system->hamiltonian.fep.delta_lambda != 0)
        return hy_fail(err, HY_INVALID, "replica exchange needs delta-lambda = 0");
    if (hy_is_minimiser(system) || system->protocol.thermostat.group_count == 0 ||
        (system->protocol.thermostat.type == HY_TCOUPL_NO &&
         system->protocol.integrator != HY_INTEGRATOR_SD))
        return hy_fail(err, HY_INVALID, "replica exchange needs dynamics with a thermostat");
    if (system->protocol.thermostat.type == HY_TCOUPL_BERENDSEN ||
        system->protocol.thermostat.type == HY_TCOUPL_YES)
        return hy_fail(err, HY_INVALID,
                       "replica exchange needs the right distribution of energies, which tcoupl = "
                       "berendsen does not give; use v-rescale");
    for (int g = 0; g < system->protocol.thermostat.group_count; g++) {
        const hy_temperature_group *group = &system->protocol.thermostat.groups[g];

        if (group->annealing != HY_ANNEALING_NO ||
            group->ref_t != system->protocol.thermostat.groups[0].ref_t || group->ref_t <= 0)
            return hy_fail(err, HY_INVALID,
                           "replica exchange needs one constant, positive ref-t for all groups");
    }
    return HY_OK;
}

/* The mean over the axes that can move. */
static double reference_pressure(const hy_system *system)
{
    double sum = 0;
    int axes = 0;

    if (system->protocol.barostat.geometry == HY_PCOUPLTYPE_SURFACE_TENSION)
        return system->protocol.barostat.pressure[2][2];
    for (int i = 0; i < 3; i++)
        if (system->protocol.barostat.compressibility[i][i] != 0) {
            sum += system->protocol.barostat.pressure[i][i];
            axes++;
        }
    return sum / HY_MAX(axes, 1);
}

/* -1 if the input names none. */
static int lambda_state_of(const hy_system *system)
{
    return hy_has_free_energy(system) ? hy_lambda_path_of(system).state : -1;
}

/* To the precision of a .gro file. */
static uint64_t hash_frozen_coordinates(const hy_run *run)
{
    float(*x)[3] = run->system->start.x;
    uint64_t hash = 0;

    for (int atom = 0; atom < run->system->topology.atom_count; atom++)
        for (int d = 0; d < 3; d++)
            if (hy_frozen_axes(run->system, atom) >> d & 1)
                hash = hy_hash_word(hash, (uint64_t)llrintf(1000 * x[atom][d]));
    return hash;
}

static uint64_t hash_number(uint64_t hash, double number)
{
    return hy_hash_bytes(hash, &(float){(float)number}, sizeof(float));
}

static void hash_atoms(const hy_system *system, hy_introduction *mine)
{
    for (int i = 0; i < system->topology.atom_count; i++) {
        const hy_atom *atom = hy_topology_atom(&system->topology, i).atom;

        mine->atoms = hy_hash_bytes(mine->atoms + atom->particle, atom->name, strlen(atom->name));
        mine->masses = hash_number(mine->masses, hy_first_mass(system, atom));
    }
}

/* A sum over the constraints, so that their order does not matter. */
static hy_status hash_constraints(const hy_system *system, uint64_t *sum, hy_error *err)
{
    for (hy_interaction kind = HY_F_CONSTRAINTS; kind <= HY_F_SETTLE; kind++) {
        const size_t size = 1 + hy_interactions[kind].atoms;
        hy_interaction_list list;

        HY_TRY(hy_topology_flatten(&system->topology, kind, &list, err));
        for (size_t i = 0; i < (size_t)list.count; i++) {
            const int *entry = list.entries + i * size;
            const hy_parameters *p = &system->topology.force_field.parameters[entry[0]];
            const uint64_t atoms = hy_hash_bytes(0, entry + 1, (size - 1) * sizeof *entry);

            *sum += kind == HY_F_SETTLE ? hash_number(hash_number(atoms, p->p[0]), p->p[1])
                                        : hash_number(atoms, hy_first_length(system, p));
        }
        free(list.entries);
    }
    return HY_OK;
}

static void describe_pulling(const hy_pull_options *pull, hy_introduction *mine)
{
    mine->pulls_from_previous_centres = pull->coord_count > 0 && pull->pbc_ref_prev_step_com;
    for (int i = 0; i < pull->coord_count; i++)
        mine->pulls_by_constraint |= pull->coords[i].type == HY_PULL_CONSTRAINT;
}

hy_status hy_replica_describe(const hy_run *run, hy_introduction *mine, hy_error *err)
{
    const hy_system *system = run->system;
    const bool coupled = system->protocol.barostat.type != HY_PCOUPL_NO;

    HY_TRY(check_input(system, err));
    mine->digest = run->digest;
    mine->seed = system->protocol.seed;
    mine->temperature = system->protocol.thermostat.groups[0].ref_t;
    mine->pressure = reference_pressure(system);
    if (coupled && system->protocol.barostat.geometry == HY_PCOUPLTYPE_SURFACE_TENSION)
        mine->tension = system->protocol.barostat.pressure[0][0];
    mine->lambda_state = lambda_state_of(system);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            mine->box[i][j] =
                run->restart ? run->restart->box[i][j] : (float)run->system->start.box[i][j];
    mine->frozen = coupled ? 0 : hash_frozen_coordinates(run);
    hash_atoms(system, mine);
    describe_pulling(&system->hamiltonian.pull, mine);
    return hash_constraints(system, &mine->constraints, err);
}

bool hy_replicas_differ_in_lambda(const hy_team_report *all, int count)
{
    for (int i = 1; i < count; i++)
        if (all[i].introduction.lambda_state != all[0].introduction.lambda_state)
            return true;
    return false;
}

/* Whether the barostat can bring the boxes to agree. What it cannot change moves from replica to
 * replica with the configuration, so each would sample a mixture of systems. */
static bool boxes_can_agree(const hy_system *system, const float a[3][3], const float b[3][3])
{
    const double edge_tolerance = 1e-4; /* nm; ten times the precision of a .gro file. */
    const double shape_tolerance = 1e-3;
    const bool coupled = system->protocol.barostat.type != HY_PCOUPL_NO;
    /* These first axes are scaled together. */
    const int tied = system->protocol.barostat.geometry == HY_PCOUPLTYPE_ISOTROPIC     ? 3
                     : system->protocol.barostat.geometry == HY_PCOUPLTYPE_ANISOTROPIC ? 0
                                                                                       : 2;

    for (int d = 0; d < 3; d++) {
        const bool moves = coupled && system->protocol.barostat.compressibility[d][d] != 0;
        const double scale = moves ? (d < tied ? a[0][0] / b[0][0] : a[d][d] / b[d][d]) : 1;
        /* With leaning edges, only a box that keeps its whole shape is compared in those. */
        const int last_edge = coupled && tied < 3 ? d : 2;

        for (int edge = d; edge <= last_edge; edge++)
            if (fabs(a[edge][d] - scale * b[edge][d]) >
                (moves ? shape_tolerance * a[d][d] : edge_tolerance))
                return false;
    }
    return true;
}

/* Whether one pressure acts along every axis that can move, so that its work depends on the volume
 * alone. */
static bool is_hydrostatic(const hy_system *system)
{
    const double pressure = reference_pressure(system);

    if (system->protocol.barostat.type == HY_PCOUPL_NO ||
        system->protocol.barostat.geometry == HY_PCOUPLTYPE_SURFACE_TENSION)
        return true;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            if (system->protocol.barostat.compressibility[i][j] != 0 &&
                fabs(system->protocol.barostat.pressure[i][j] - (i == j ? pressure : 0)) >
                    1e-9 * fabs(pressure))
                return false;
    return true;
}

static bool differ_in(const hy_introduction *a, const hy_introduction *b, const char *field)
{
    const hy_selection selection = {.with = {field}};

    return hy_digest_hash(&a->digest, &selection) != hy_digest_hash(&b->digest, &selection);
}

/* Under pressure coupling, grids that follow from different boxes stand for the same sum. */
static bool differ_in_hamiltonian(const hy_system *system, const hy_introduction *a,
                                  const hy_introduction *b)
{
    const bool grids_follow_boxes =
        system->protocol.barostat.type != HY_PCOUPL_NO && differ_in(a, b, "box");

    return hy_digest_hash(&a->digest, &hamiltonian) != hy_digest_hash(&b->digest, &hamiltonian) ||
           (differ_in(a, b, HY_FIELD_GRID) && !grids_follow_boxes);
}

bool hy_replicas_differ_in_hamiltonian(const hy_run *run, const hy_team_report *all)
{
    for (int i = 1; i < run->options->directory_count; i++)
        if (differ_in_hamiltonian(run->system, &all[i - 1].introduction, &all[i].introduction))
            return true;
    return run->options->hamiltonian_exchange || run->plumed;
}

/* Each reason below continues a sentence that begins with the two directories. */

static hy_status check_pulling(const hy_introduction *a, const hy_introduction *b, hy_error *err)
{
    static const hy_selection all = {.topics = HY_TOPIC_PULL};
    static const hy_selection groups = {.with = {"pull-ngroups", "pull groups",
                                                 "pull-group-weights", "pull-group-pbcatom",
                                                 "pull-pbc-ref-prev-step-com"}};
    char names[400];

    if ((a->pulls_by_constraint || b->pulls_by_constraint) &&
        hy_digests_differ(&a->digest, &b->digest, &all, names, sizeof names))
        return hy_fail(err, HY_UNSUPPORTED,
                       "differ in their %s, and pull with a constraint: no configuration fits both",
                       names);
    if ((a->pulls_from_previous_centres || b->pulls_from_previous_centres) &&
        hy_digests_differ(&a->digest, &b->digest, &groups, names, sizeof names))
        return hy_fail(err, HY_UNSUPPORTED,
                       "differ in their %s, which is not implemented with "
                       "pull-pbc-ref-prev-step-com",
                       names);
    return HY_OK;
}

static hy_status check_pair(const hy_system *system, const hy_introduction *a,
                            const hy_introduction *b, bool in_hamiltonian, hy_error *err)
{
    char names[400];

    if (a->atoms != b->atoms)
        return hy_fail(err, HY_INVALID, "differ in their atoms: in their number, names or order");
    if (a->constraints != b->constraints)
        return hy_fail(err, HY_UNSUPPORTED,
                       "have constraints that differ in length or in their atoms: no configuration "
                       "fits both");
    if (in_hamiltonian && a->masses != b->masses)
        return hy_fail(err, HY_UNSUPPORTED,
                       "differ in their masses, which only an exchange in lambda alone allows");
    if (hy_digests_differ(&a->digest, &b->digest, &must_agree, names, sizeof names))
        return hy_fail(err, HY_UNSUPPORTED,
                       "differ in their %s. Replicas must move in the same way, but for ref-t, "
                       "ref-p and ld-seed",
                       names);
    HY_TRY(check_pulling(a, b, err));
    if (!boxes_can_agree(system, a->box, b->box))
        return hy_fail(err, HY_INVALID,
                       "differ in their box, in a way that pcoupl does not change; start all "
                       "replicas in one box");
    if (a->frozen != b->frozen)
        return hy_fail(err, HY_INVALID, "differ in the positions of their freezegrps");
    if (!is_hydrostatic(system) && (differ_in(a, b, "ref-p") || a->temperature != b->temperature))
        return hy_fail(err, HY_UNSUPPORTED,
                       "differ in ref-t or ref-p, which needs the same ref-p along every axis that "
                       "can move");
    return HY_OK;
}

hy_status hy_replicas_check(const hy_run *run, const hy_team_report *all, hy_error *err)
{
    const hy_run_options *options = run->options;
    const bool in_lambda = hy_replicas_differ_in_lambda(all, options->directory_count);
    const bool in_hamiltonian = hy_replicas_differ_in_hamiltonian(run, all);

    if ((in_lambda || in_hamiltonian) && options->directory_count > HY_MAX_UNLIKE_REPLICAS)
        return hy_fail(err, HY_UNSUPPORTED,
                       "at most %d replicas can exchange lambda states or Hamiltonians",
                       HY_MAX_UNLIKE_REPLICAS);
    for (int i = 1; i < options->directory_count; i++) {
        const char *first = options->directories[i - 1], *second = options->directories[i];
        const hy_introduction *a = &all[i - 1].introduction, *b = &all[i].introduction;
        hy_error reason;

        if (check_pair(run->system, a, b, in_hamiltonian, &reason) != HY_OK)
            return hy_fail(err, reason.status, "%s and %s %s", first, second, reason.message);
        if (a->first_step != b->first_step || a->last_step != b->last_step)
            return hy_fail(err, HY_INVALID,
                           "%s runs from step %" PRId64 " to %" PRId64 ", but %s from %" PRId64
                           " to %" PRId64,
                           first, a->first_step, a->last_step, second, b->first_step, b->last_step);
        if (!in_lambda && !in_hamiltonian && b->temperature <= a->temperature)
            return hy_fail(err, HY_INVALID,
                           "list the replicas by rising temperature: %s is at %g K, and %s at %g K",
                           first, a->temperature, second, b->temperature);
    }
    return HY_OK;
}
