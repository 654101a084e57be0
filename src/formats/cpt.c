/* What a checkpoint holds for a given run input. */
#include "base/alloc.h"
#include "base/arena.h"
#include "formats/cpt_arrays.h"
#include "formats/cpt_layout.h"
#include "formats/tpr_parts.h"
#include "system/perturbation.h"

#include <errno.h>
#include <md5.h>
#include <string.h>
#include <unistd.h>

static hy_cpt_item averages(const hy_cpt *cpt, hy_history_kind kind, const char *name)
{
    return (hy_cpt_item){name, HY_CPT_FLOATS, cpt->history[kind] ? cpt->history[kind] + 1 : NULL,
                         (size_t)cpt->averaged_values[kind], false};
}

hy_cpt_item hy_cpt_state_item(const hy_cpt *cpt, int entry)
{
    hy_cpt *c = (hy_cpt *)cpt; /* The encoder only reads through the result. */
    const size_t vectors = 3 * (size_t)c->atom_count;
    const size_t groups = (size_t)c->tc_group_count;
    const size_t chains = groups * (size_t)c->nh_chain_length;
    const size_t mttk = (size_t)c->mttk_chain_count * (size_t)c->nh_chain_length;
    const hy_cpt_item items[HY_CPT_ENTRIES] = {
        [HY_CPT_LAMBDA] = {"lambdas", HY_CPT_FLOATS, c->lambda, HY_LAMBDA_KINDS, false},
        [HY_CPT_BOX] = {"box", HY_CPT_FLOATS, c->box, 9, false},
        [HY_CPT_BOX_REL] = {"box shape for pressure coupling", HY_CPT_FLOATS, c->box_rel, 9, false},
        [HY_CPT_BOX_V] = {"box velocity (Parrinello-Rahman)", HY_CPT_FLOATS, c->box_v, 9, false},
        [HY_CPT_PREVIOUS_PRESSURE] = {"previous pressure", HY_CPT_FLOATS, c->previous_pressure, 9,
                                      false},
        [HY_CPT_NOSE_HOOVER_XI] = {"Nose-Hoover variables", HY_CPT_DOUBLES, c->nose_hoover_xi,
                                   chains, false},
        [HY_CPT_THERMOSTAT_INTEGRAL] = {"thermostat integral (v-rescale, Berendsen)",
                                        HY_CPT_DOUBLES, c->thermostat_integral, groups, false},
        [HY_CPT_X] = {"positions", HY_CPT_FLOATS, c->x, vectors, false},
        [HY_CPT_V] = {"velocities", HY_CPT_FLOATS, c->v, vectors, false},
        [HY_CPT_DISTANCE_WEIGHT] = {"history of distance restraints (disre-tau)", HY_CPT_FLOATS,
                                    c->history[HY_OF_DISTANCES], 1, false},
        [HY_CPT_DISTANCE_AVERAGES] =
            averages(c, HY_OF_DISTANCES, "averages of distance restraints (disre-tau)"),
        [HY_CPT_ORIENTATION_WEIGHT] = {"history of orientation restraints (orire-tau)",
                                       HY_CPT_FLOATS, c->history[HY_OF_ORIENTATIONS], 1, false},
        [HY_CPT_ORIENTATION_AVERAGES] =
            averages(c, HY_OF_ORIENTATIONS, "averages of orientation restraints (orire-tau)"),
        [HY_CPT_CONSTRAINT_VIRIAL] = {"constraint virial (MTTK)", HY_CPT_FLOATS,
                                      c->constraint_virial, 9, false},
        [HY_CPT_NOSE_HOOVER_V] = {"Nose-Hoover velocities", HY_CPT_DOUBLES, c->nose_hoover_v,
                                  chains, false},
        [HY_CPT_MTTK_VETA] = {"barostat velocity (MTTK)", HY_CPT_FLOATS, &c->mttk_veta, 1, false},
        [HY_CPT_MTTK_VOLUME] = {"first volume (MTTK)", HY_CPT_FLOATS, &c->mttk_volume, 1, false},
        [HY_CPT_MTTK_XI] = {"chain variables (MTTK)", HY_CPT_DOUBLES, c->mttk_xi, mttk, false},
        [HY_CPT_MTTK_V] = {"chain velocities (MTTK)", HY_CPT_DOUBLES, c->mttk_v, mttk, false},
        [HY_CPT_FORCE_VIRIAL] = {"force virial (MTTK)", HY_CPT_FLOATS, c->force_virial, 9, false},
        [HY_CPT_LAMBDA_STATE] = {"lambda state", HY_CPT_INTS, &c->lambda_state, 1, false},
        [HY_CPT_BAROSTAT_INTEGRAL] = {"barostat integral (c-rescale, Berendsen)", HY_CPT_DOUBLES,
                                      &c->barostat_integral, 1, false},
        [HY_CPT_PULL_PREVIOUS_COM] = {"previous centres of pull groups", HY_CPT_DOUBLES,
                                      c->pull_previous_com, 3 * (size_t)c->pull_group_count, false},
    };

    return entry < HY_CPT_ENTRIES ? items[entry] : (hy_cpt_item){0};
}

hy_cpt_item hy_cpt_kinetic_item(const hy_cpt *cpt, int item)
{
    hy_cpt *c = (hy_cpt *)cpt;
    hy_cpt_kinetic *k = &c->kinetic;
    const size_t groups = (size_t)c->tc_group_count;
    const char *name = "kinetic energy";
    const hy_cpt_item items[HY_CPT_KINETIC_ITEMS] = {
        [HY_CPT_KINETIC_COUNT] = {name, HY_CPT_INTS, &c->tc_group_count, 1, false},
        [HY_CPT_KINETIC_HALF_STEP] = {name, HY_CPT_FLOATS, k->half_step, 9 * groups, true},
        [HY_CPT_KINETIC_DLAMBDA] = {name, HY_CPT_FLOATS, &k->dekin_dlambda, 1, false},
        [HY_CPT_KINETIC_COSINE] = {name, HY_CPT_FLOATS, &k->cosine_momentum, 1, false},
        [HY_CPT_KINETIC_FULL_STEP] = {name, HY_CPT_FLOATS, k->full_step, 9 * groups, true},
        [HY_CPT_KINETIC_OLD_HALF_STEP] = {name, HY_CPT_FLOATS, NULL, 9 * groups, true},
        [HY_CPT_KINETIC_FULL_STEP_SCALE] = {name, HY_CPT_DOUBLES, k->full_step_scale, groups,
                                            false},
        [HY_CPT_KINETIC_HALF_STEP_SCALE] = {name, HY_CPT_DOUBLES, k->half_step_scale, groups,
                                            false},
        [HY_CPT_KINETIC_VELOCITY_SCALE] = {name, HY_CPT_DOUBLES, k->velocity_scale, groups, false},
        [HY_CPT_KINETIC_TOTAL] = {name, HY_CPT_FLOATS, NULL, 9, false},
    };

    return item < HY_CPT_KINETIC_ITEMS ? items[item] : (hy_cpt_item){0};
}

#define NEW(cpt, pointer, count, err)                                                              \
    (*(pointer) = hy_arena_allocate(&(cpt)->arena, count, sizeof **(pointer), err))

hy_status hy_cpt_allocate(hy_cpt *cpt, hy_error *err)
{
    const size_t atoms = (size_t)cpt->atom_count;
    const size_t groups = (size_t)cpt->tc_group_count;
    const size_t chains = groups * (size_t)cpt->nh_chain_length;
    const size_t mttk = (size_t)cpt->mttk_chain_count * (size_t)cpt->nh_chain_length;
    hy_cpt_kinetic *kinetic = &cpt->kinetic;

    if (!NEW(cpt, &cpt->x, atoms, err) || !NEW(cpt, &cpt->v, atoms, err) ||
        !NEW(cpt, &cpt->thermostat_integral, groups, err) ||
        !NEW(cpt, &cpt->nose_hoover_xi, chains, err) ||
        !NEW(cpt, &cpt->nose_hoover_v, chains, err) || !NEW(cpt, &cpt->mttk_xi, mttk, err) ||
        !NEW(cpt, &cpt->mttk_v, mttk, err) ||
        !NEW(cpt, &cpt->pull_previous_com, 3 * (size_t)cpt->pull_group_count, err) ||
        !NEW(cpt, &cpt->history[0], 1 + (size_t)cpt->averaged_values[0], err) ||
        !NEW(cpt, &cpt->history[1], 1 + (size_t)cpt->averaged_values[1], err) ||
        !NEW(cpt, &cpt->pull_sums.values, hy_cpt_pull_sum_count(cpt), err) ||
        !NEW(cpt, &kinetic->half_step, groups, err) ||
        !NEW(cpt, &kinetic->full_step, groups, err) ||
        !NEW(cpt, &kinetic->full_step_scale, groups, err) ||
        !NEW(cpt, &kinetic->half_step_scale, groups, err) ||
        !NEW(cpt, &kinetic->velocity_scale, groups, err))
        return HY_NO_MEMORY;
    for (size_t g = 0; g < groups; g++)
        kinetic->full_step_scale[g] = kinetic->half_step_scale[g] = kinetic->velocity_scale[g] = 1;
    return HY_OK;
}

static bool is_dynamics(hy_integrator integrator)
{
    return integrator == HY_INTEGRATOR_MD || integrator == HY_INTEGRATOR_SD ||
           integrator == HY_INTEGRATOR_BD || integrator == HY_INTEGRATOR_MD_VV ||
           integrator == HY_INTEGRATOR_MD_VV_AVEK || integrator == HY_INTEGRATOR_MIMIC;
}

static unsigned barostat_entries(const hy_system *system)
{
    const bool keeps_shape = system->protocol.barostat.type != HY_PCOUPL_NO &&
                             system->protocol.flow.box_rate[0][0] == 0 &&
                             (system->protocol.barostat.geometry == HY_PCOUPLTYPE_ISOTROPIC ||
                              system->protocol.barostat.geometry == HY_PCOUPLTYPE_SEMIISOTROPIC);
    unsigned entries = keeps_shape ? 1U << HY_CPT_BOX_REL : 0;

    if (system->protocol.barostat.type == HY_PCOUPL_BERENDSEN ||
        system->protocol.barostat.type == HY_PCOUPL_C_RESCALE)
        entries |= 1U << HY_CPT_BAROSTAT_INTEGRAL;
    if (system->protocol.barostat.type == HY_PCOUPL_PARRINELLO_RAHMAN ||
        system->protocol.barostat.type == HY_PCOUPL_MTTK)
        entries |= 1U << HY_CPT_BOX_V | 1U << HY_CPT_PREVIOUS_PRESSURE;
    if (system->protocol.barostat.type == HY_PCOUPL_MTTK)
        entries |= 1U << HY_CPT_MTTK_XI | 1U << HY_CPT_MTTK_V | 1U << HY_CPT_MTTK_VETA |
                   1U << HY_CPT_MTTK_VOLUME | 1U << HY_CPT_CONSTRAINT_VIRIAL |
                   1U << HY_CPT_FORCE_VIRIAL;
    return entries;
}

static unsigned entries_for(const hy_system *system, bool modular)
{
    unsigned entries = 1U << HY_CPT_X;

    if (is_dynamics(system->protocol.integrator))
        entries |= 1U << HY_CPT_V;
    if (system->hamiltonian.pbc != HY_PBC_NO)
        entries |= 1U << HY_CPT_BOX | barostat_entries(system);
    if (system->protocol.thermostat.type == HY_TCOUPL_NOSE_HOOVER)
        entries |= 1U << HY_CPT_NOSE_HOOVER_XI | 1U << HY_CPT_NOSE_HOOVER_V;
    if (system->protocol.thermostat.type == HY_TCOUPL_V_RESCALE ||
        system->protocol.thermostat.type == HY_TCOUPL_BERENDSEN)
        entries |= 1U << HY_CPT_THERMOSTAT_INTEGRAL;
    if (hy_has_lambdas(system))
        entries |= 1U << HY_CPT_LAMBDA | 1U << HY_CPT_LAMBDA_STATE;
    if (hy_averaged_values(system, HY_OF_DISTANCES) > 0)
        entries |= 1U << HY_CPT_DISTANCE_WEIGHT | 1U << HY_CPT_DISTANCE_AVERAGES;
    if (hy_averaged_values(system, HY_OF_ORIENTATIONS) > 0)
        entries |= 1U << HY_CPT_ORIENTATION_WEIGHT | 1U << HY_CPT_ORIENTATION_AVERAGES;
    if (system->hamiltonian.pull.pbc_ref_prev_step_com)
        entries |= 1U << HY_CPT_PULL_PREVIOUS_COM;
    return modular ? entries & ~(1U << HY_CPT_PREVIOUS_PRESSURE) : entries;
}

/* GROMACS reads checkpoints older than its own, but no newer. Velocity Verlet needs the tree. */
static int version_for(const hy_system *system)
{
    const int version = system->origin.tpr_version;

    for (int b = 0; b < system->hamiltonian.awh.bias_count; b++)
        if (version == 0 || version >= HY_TPR_AWH_METRIC_SCALING ||
            system->hamiltonian.awh.biases[b].other_walkers > 0)
            return HY_CPT_WITH_AWH_OWN_WEIGHTS;
    if (version == 0 || version >= HY_TPR_MTS || hy_is_verlet(system))
        return HY_CPT_WITH_SIMULATOR_TREE;
    if (version >= HY_TPR_PACKED_BODY)
        return HY_CPT_WITH_MODULE_TREE;
    return version >= HY_TPR_PULL_PREVIOUS_COM ? HY_CPT_OF_2019 : HY_CPT_OLDEST;
}

/* GROMACS runs AWH and simulated tempering without its modular simulator. */
static bool is_modular(const hy_system *system)
{
    return hy_is_verlet(system) && system->hamiltonian.awh.bias_count == 0 &&
           !hy_is_tempered(system);
}

static void set_first_state(hy_cpt *cpt, const hy_system *system)
{
    const hy_fep_options *fep = &system->hamiltonian.fep;

    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            cpt->box[i][j] = (float)system->start.box[i][j];
            cpt->box_rel[i][j] = (float)system->start.box_relative[i][j];
            cpt->box_v[i][j] = (float)system->start.box_velocity[i][j];
        }
    }
    if (!hy_has_lambdas(system))
        return;
    cpt->lambda_state = fep->init_lambda_state;
    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++)
        cpt->lambda[kind] =
            (float)(fep->init_lambda >= 0 ? fep->init_lambda
                                          : fep->lambdas[kind][fep->init_lambda_state]);
}

hy_status hy_cpt_create(const hy_system *system, hy_cpt **out, hy_error *err)
{
    hy_cpt *cpt;

    *out = NULL;
    HY_TRY(HY_NEW(&cpt, 1, err));
    *cpt = (hy_cpt){.version = version_for(system),
                    .program_version = "Halyard " HY_VERSION,
                    .program = "halyard mdrun",
                    .date = "",
                    .integrator = system->protocol.integrator,
                    .simulation_part = system->protocol.part,
                    .atom_count = system->topology.atom_count,
                    .tc_group_count = system->protocol.thermostat.group_count,
                    .nh_chain_length = system->protocol.thermostat.chain_length,
                    .pull_group_count = system->hamiltonian.pull.group_count,
                    .pull_coord_count = system->hamiltonian.pull.coord_count,
                    .averaged_values = {hy_averaged_values(system, HY_OF_DISTANCES),
                                        hy_averaged_values(system, HY_OF_ORIENTATIONS)},
                    .entries = entries_for(system, is_modular(system)),
                    .density_interval = system->hamiltonian.density.interval,
                    .c_rescale = system->protocol.barostat.type == HY_PCOUPL_C_RESCALE,
                    .modular = is_modular(system),
                    .expanded_states = system->hamiltonian.fep.lambda_count,
                    .tpr_version = system->origin.tpr_version > 0 ? system->origin.tpr_version
                                                                  : HY_TPR_NEWEST};
    cpt->mttk_chain_count = hy_cpt_has(cpt, HY_CPT_MTTK_XI);
    set_first_state(cpt, system);
    hy_status status = hy_cpt_allocate(cpt, err);

    if (status == HY_OK)
        status = hy_cpt_plan_collective(cpt, system, err);
    if (status == HY_OK)
        *out = cpt;
    else
        hy_cpt_free(cpt);
    return status;
}

static hy_status check_count(const char *what, int in_checkpoint, int in_input, hy_error *err)
{
    if (in_checkpoint == in_input)
        return HY_OK;
    return hy_fail(err, HY_INVALID, "the checkpoint has %d %s, and the run input %d", in_checkpoint,
                   what, in_input);
}

static hy_status check_method(const char *state, bool in_checkpoint, bool in_input,
                              const char *advice, hy_error *err)
{
    if (in_checkpoint == in_input)
        return HY_OK;
    return hy_fail(err, HY_INVALID, "the checkpoint %s the %s, which the run input %s; %s",
                   in_checkpoint ? "has" : "lacks", state,
                   in_checkpoint ? "has no use for" : "needs", advice);
}

hy_status hy_cpt_check_match(const hy_cpt *cpt, const hy_system *system, hy_error *err)
{
    const unsigned differences = cpt->entries ^ entries_for(system, cpt->modular);
    const char *advice = "to change the method, start a new run from it with gmx grompp -t";

    HY_TRY(check_count("atoms", cpt->atom_count, system->topology.atom_count, err));
    HY_TRY(check_count("temperature groups", cpt->tc_group_count,
                       system->protocol.thermostat.group_count, err));
    if (cpt->integrator != system->protocol.integrator)
        return hy_fail(err, HY_INVALID,
                       "the checkpoint has integrator %s, and the run input %s; %s",
                       hy_integrator_name(cpt->integrator),
                       hy_integrator_name(system->protocol.integrator), advice);
    if (hy_lambda_moves(system) &&
        (cpt->lambda_state < 0 || cpt->lambda_state >= system->hamiltonian.fep.lambda_count))
        return hy_fail(err, HY_INVALID, "the checkpoint's lambda state, %d, is not the run input's",
                       cpt->lambda_state);
    if (differences == 0 && hy_cpt_has(cpt, HY_CPT_LAMBDA_STATE) &&
        system->hamiltonian.fep.init_lambda < 0 && !hy_lambda_moves(system) &&
        cpt->lambda_state != system->hamiltonian.fep.init_lambda_state)
        return hy_fail(err, HY_INVALID,
                       "the checkpoint is of lambda state %d, and the run input of %d; %s",
                       cpt->lambda_state, system->hamiltonian.fep.init_lambda_state, advice);
    if (differences != 0) {
        const int entry = __builtin_ctz(differences);

        return check_method(hy_cpt_state_item(cpt, entry).name, hy_cpt_has(cpt, entry),
                            !hy_cpt_has(cpt, entry), advice, err);
    }
    HY_TRY(check_method(HY_STATE_AWH, cpt->awh.values, system->hamiltonian.awh.bias_count > 0,
                        advice, err));
    HY_TRY(check_method(HY_STATE_EXPANDED,
                        cpt->expanded.values ||
                            hy_find_array(cpt->own, cpt->own_count, HY_STATE_EXPANDED),
                        system->hamiltonian.expanded.active, advice, err));
    if (hy_cpt_has(cpt, HY_CPT_NOSE_HOOVER_XI) || hy_cpt_has(cpt, HY_CPT_MTTK_XI))
        HY_TRY(check_count("thermostats in a chain", cpt->nh_chain_length,
                           system->protocol.thermostat.chain_length, err));
    HY_TRY(hy_cpt_check_collective(cpt, system, err));
    HY_TRY(check_count("barostat chains", cpt->mttk_chain_count, hy_cpt_has(cpt, HY_CPT_MTTK_XI),
                       err));
    for (hy_history_kind kind = 0; kind < HY_HISTORIES; kind++)
        HY_TRY(check_count("averages of restraints", cpt->averaged_values[kind],
                           hy_averaged_values(system, kind), err));
    const bool has_pull_sums = cpt->pull_sums.x_samples > 0 || cpt->pull_sums.f_samples > 0;

    if (has_pull_sums || hy_cpt_has(cpt, HY_CPT_PULL_PREVIOUS_COM))
        HY_TRY(check_count("pull groups", cpt->pull_group_count,
                           system->hamiltonian.pull.group_count, err));
    if (has_pull_sums)
        HY_TRY(check_count("pull coordinates", cpt->pull_coord_count,
                           system->hamiltonian.pull.coord_count, err));
    return HY_OK;
}

hy_status hy_cpt_checksum_file(int descriptor, hy_cpt_file *file, hy_error *err)
{
    enum { COVERED = 1 << 20 };
    unsigned char piece[1 << 14];
    MD5_CTX md5;

    file->checksum_size = (int)HY_MIN(file->size, COVERED);
    MD5Init(&md5);
    for (int64_t at = file->size - file->checksum_size; at < file->size;) {
        const ssize_t got =
            pread(descriptor, piece, HY_MIN(sizeof piece, (size_t)(file->size - at)), at);

        if (got < 0)
            return hy_fail(err, HY_IO, "%s: cannot read: %s", file->name, strerror(errno));
        if (got == 0)
            return hy_fail(err, HY_INVALID, "%s is shorter than %lld bytes", file->name,
                           (long long)file->size);
        MD5Update(&md5, piece, (size_t)got);
        at += got;
    }
    MD5Final(file->checksum, &md5);
    return HY_OK;
}

void hy_cpt_free(hy_cpt *cpt)
{
    if (cpt)
        hy_arena_free(cpt->arena);
    free(cpt);
}
