/* A builder's options: their names, their defaults, and what follows from them. */
#include "base/alloc.h"
#include "import/builder/builder.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const double default_spacing = 0.12; /* Of the mesh, nm. */

hy_built_options hy_default_options(void)
{
    return (hy_built_options){
        .hamiltonian = {.coulomb = {.type = HY_COULOMB_PME,
                                    .modifier = HY_MODIFIER_POTENTIAL_SHIFT,
                                    .cutoff = 1,
                                    .epsilon_r = 1},
                        .vdw = {.modifier = HY_MODIFIER_POTENTIAL_SHIFT, .cutoff = 1},
                        .ewald = {.order = 4, .tolerance = 1e-5, .lj_tolerance = 1e-3}},
        .protocol = {.dt = 0.001,
                     .steps = -1,
                     .part = 1,
                     .continuation = true,
                     .com_removal = {.interval = 100},
                     .output = {.sample_interval = 100, .xtc_precision = 1000},
                     .search = {.interval = 10,
                                .drift_tolerance = 0.005,
                                .pressure_tolerance = 0.5},
                     .thermostat = {.interval = 10},
                     .barostat = {.interval = 25, .tau = 2},
                     .constraints = {.lincs_order = 4,
                                     .lincs_iterations = 1,
                                     .warning_angle = 30,
                                     .shake_tolerance = 1e-4}},
        .bath = {.ref_t = -1, .tau_t = 1},
    };
}

#define AT(member) offsetof(hy_built_options, member)

/* Options that take numbers */

typedef enum { REAL, POSITIVE, WHOLE, LONG, FLAG, GRID, DIAGONAL } number_kind;

static const struct number_option {
    const char *name;
    number_kind kind;
    size_t offset;
} number_options[] = {
    {"dt", POSITIVE, AT(protocol.dt)},
    {"tinit", REAL, AT(protocol.start_time)},
    {"init-step", LONG, AT(protocol.first_step)},
    {"ld-seed", LONG, AT(protocol.seed)},
    {"nstcomm", WHOLE, AT(protocol.com_removal.interval)},
    {"nstcalcenergy", WHOLE, AT(protocol.output.sample_interval)},
    {"verlet-buffer-tolerance", POSITIVE, AT(protocol.search.drift_tolerance)},
    {"rcoulomb", POSITIVE, AT(hamiltonian.coulomb.cutoff)},
    {"epsilon-rf", REAL, AT(hamiltonian.coulomb.epsilon_rf)},
    {"rvdw", POSITIVE, AT(hamiltonian.vdw.cutoff)},
    {"rvdw-switch", REAL, AT(hamiltonian.vdw.switch_start)},
    {"cutoff-impulse", FLAG, AT(hamiltonian.vdw.cutoff_impulse)},
    {"ewald-rtol", POSITIVE, AT(hamiltonian.ewald.tolerance)},
    {"ewald-rtol-lj", POSITIVE, AT(hamiltonian.ewald.lj_tolerance)},
    {"pme-order", WHOLE, AT(hamiltonian.ewald.order)},
    {"fourier-n", GRID, AT(hamiltonian.ewald.grid)},
    {"ref-t", REAL, AT(bath.ref_t)},
    {"tau-t", POSITIVE, AT(bath.tau_t)},
    {"nsttcouple", WHOLE, AT(protocol.thermostat.interval)},
    {"ref-p", DIAGONAL, AT(protocol.barostat.pressure)},
    {"compressibility", DIAGONAL, AT(protocol.barostat.compressibility)},
    {"tau-p", POSITIVE, AT(protocol.barostat.tau)},
    {"nstpcouple", WHOLE, AT(protocol.barostat.interval)},
    {"lincs-order", WHOLE, AT(protocol.constraints.lincs_order)},
    {"lincs-iter", WHOLE, AT(protocol.constraints.lincs_iterations)},
    {"lincs-warnangle", POSITIVE, AT(protocol.constraints.warning_angle)},
    {"shake-tol", POSITIVE, AT(protocol.constraints.shake_tolerance)},
};

static bool suits(number_kind kind, double value)
{
    const bool whole = value == rint(value);

    switch (kind) {
    case POSITIVE:
        return value > 0 && isfinite(value);
    case WHOLE:
    case GRID:
        return whole && value >= 0 && value <= 1e9;
    case LONG:
        return whole && fabs(value) <= 0x1p53;
    case FLAG:
        return value == 0 || value == 1;
    default:
        return isfinite(value);
    }
}

static void store(void *member, number_kind kind, size_t index, double value)
{
    if (kind == WHOLE || kind == GRID)
        ((int *)member)[index] = (int)value;
    else if (kind == LONG)
        *(int64_t *)member = (int64_t)value;
    else if (kind == FLAG)
        *(bool *)member = value != 0;
    else
        ((double *)member)[4 * index] = value;
}

hy_status hy_builder_set(hy_builder *builder, const char *option, int count, const double *values,
                         hy_error *err)
{
    const struct number_option *o = number_options;

    while (strcasecmp(o->name, option) != 0)
        if (++o == number_options + HY_COUNT(number_options))
            return hy_fail(err, HY_UNSUPPORTED, "there is no option '%s' that takes numbers",
                           option);

    const int wanted = o->kind == GRID || o->kind == DIAGONAL ? 3 : 1;

    if (count != wanted)
        return hy_fail(err, HY_INVALID, "%s takes %s", o->name,
                       wanted == 1 ? "one number" : "three numbers");
    for (int i = 0; i < count; i++)
        if (!suits(o->kind, values[i]))
            return hy_fail(err, HY_INVALID, "%s is %g, which is not valid", o->name, values[i]);
    for (int i = 0; i < count; i++)
        store((char *)&builder->options + o->offset, o->kind, i, values[i]);
    return HY_OK;
}

/* Options that take a word */

#define BIT(value) (1U << (value))
#define PLAIN (BIT(HY_MODIFIER_NONE) | BIT(HY_MODIFIER_POTENTIAL_SHIFT))

static const struct word_option {
    const char *name;
    size_t offset; /* Of an enumeration. */
    const char *(*word)(int value);
    unsigned allowed; /* A bit for each value. */
} word_options[] = {
    {"integrator", AT(protocol.integrator), hy_integrator_name,
     BIT(HY_INTEGRATOR_MD) | BIT(HY_INTEGRATOR_SD)},
    {"comm-mode", AT(protocol.com_removal.mode), hy_comm_mode_name,
     BIT(HY_COMM_LINEAR) | BIT(HY_COMM_NONE)},
    {"coulombtype", AT(hamiltonian.coulomb.type), hy_coulomb_type_name,
     BIT(HY_COULOMB_PME) | BIT(HY_COULOMB_REACTION_FIELD) | BIT(HY_COULOMB_CUTOFF)},
    {"coulomb-modifier", AT(hamiltonian.coulomb.modifier), hy_modifier_name, PLAIN},
    {"vdwtype", AT(hamiltonian.vdw.type), hy_vdw_type_name, BIT(HY_VDW_CUTOFF) | BIT(HY_VDW_PME)},
    {"vdw-modifier", AT(hamiltonian.vdw.modifier), hy_modifier_name,
     PLAIN | BIT(HY_MODIFIER_POTENTIAL_SWITCH) | BIT(HY_MODIFIER_FORCE_SWITCH)},
    {"DispCorr", AT(hamiltonian.vdw.correction), hy_dispcorr_name,
     BIT(HY_DISPCORR_NO) | BIT(HY_DISPCORR_ENER_PRES) | BIT(HY_DISPCORR_ALL_ENER_PRES)},
    {"tcoupl", AT(protocol.thermostat.type), hy_tcoupl_name,
     BIT(HY_TCOUPL_NO) | BIT(HY_TCOUPL_V_RESCALE)},
    {"pcoupl", AT(protocol.barostat.type), hy_pcoupl_name,
     BIT(HY_PCOUPL_NO) | BIT(HY_PCOUPL_C_RESCALE) | BIT(HY_PCOUPL_PARRINELLO_RAHMAN)},
    {"pcoupltype", AT(protocol.barostat.geometry), hy_pcoupltype_name,
     BIT(HY_PCOUPLTYPE_ISOTROPIC) | BIT(HY_PCOUPLTYPE_SEMIISOTROPIC) |
         BIT(HY_PCOUPLTYPE_ANISOTROPIC) | BIT(HY_PCOUPLTYPE_SURFACE_TENSION)},
    {"constraint-algorithm", AT(protocol.constraints.algorithm), hy_constraint_algorithm_name,
     BIT(HY_CONSTRAINT_LINCS) | BIT(HY_CONSTRAINT_SHAKE)},
};

hy_status hy_builder_choose(hy_builder *builder, const char *option, const char *value,
                            hy_error *err)
{
    const struct word_option *o = word_options;
    char words[200] = "";

    while (strcasecmp(o->name, option) != 0)
        if (++o == word_options + HY_COUNT(word_options))
            return hy_fail(err, HY_UNSUPPORTED, "there is no option '%s' that takes a word",
                           option);
    for (int choice = 0; o->allowed >> choice; choice++) {
        const size_t used = strlen(words);

        if (!(o->allowed & BIT(choice)))
            continue;
        if (strcasecmp(o->word(choice), value) == 0) {
            memcpy((char *)&builder->options + o->offset, &choice, sizeof choice);
            return HY_OK;
        }
        snprintf(words + used, sizeof words - used, "%s%s", used ? ", " : "", o->word(choice));
    }
    return hy_fail(err, HY_UNSUPPORTED, "a built system cannot have %s = %s; it takes %s", o->name,
                   value, words);
}

/* What follows from them */

/* The next size that has no prime factor above 7. */
static int fast_size(int size)
{
    for (;; size++) {
        int rest = size;

        for (int factor = 2; factor <= 7; factor++)
            while (rest % factor == 0)
                rest /= factor;
        if (rest == 1)
            return size;
    }
}

static void choose_grid(hy_system *system)
{
    int *grid = system->hamiltonian.ewald.grid;

    for (int d = 0; d < 3; d++) {
        const double *edge = system->start.box[d];
        const double length = sqrt(edge[0] * edge[0] + edge[1] * edge[1] + edge[2] * edge[2]);
        const double points = grid[d] > 0 ? grid[d] : ceil(length / default_spacing);

        /* Validation reports a box or a grid that makes no sense. */
        grid[d] = fast_size((int)fmin(fmax(points, 1), 1 << 20));
    }
}

static double degrees_of_freedom(const hy_system *system)
{
    const hy_topology *top = &system->topology;
    const hy_com_removal_options *removal = &system->protocol.com_removal;
    double freedom = 3.0 * top->atom_count - (double)hy_topology_count(top, HY_F_CONSTRAINTS) -
                     3.0 * (double)hy_topology_count(top, HY_F_SETTLE);

    for (hy_interaction kind = HY_F_VSITE1; kind <= HY_F_VSITEN; kind++)
        freedom -= 3.0 * (double)hy_topology_count(top, kind);
    return fmax(freedom - (removal->mode == HY_COMM_LINEAR && removal->interval > 0 ? 3 : 0), 0);
}

static hy_status set_thermostat(hy_temperature_group bath, hy_system *system, hy_error *err)
{
    static const char *names[] = {"System"};
    hy_thermostat_options *t = &system->protocol.thermostat;
    const bool langevin = system->protocol.integrator == HY_INTEGRATOR_SD;
    const bool heated = langevin || t->type != HY_TCOUPL_NO;

    if (langevin && t->type != HY_TCOUPL_NO)
        return hy_fail(err, HY_INVALID, "integrator = sd is a thermostat itself; leave out tcoupl");
    if (heated != (bath.ref_t >= 0))
        return hy_fail(
            err, HY_INVALID,
            "a ref-t of 0 or more goes with tcoupl or integrator = sd, and only with those");
    if (!heated && system->protocol.barostat.type == HY_PCOUPL_C_RESCALE)
        return hy_fail(err, HY_INVALID, "pcoupl = c-rescale needs a thermostat");
    bath.ref_t = fmax(bath.ref_t, 0);
    bath.degrees_of_freedom = degrees_of_freedom(system);
    HY_TRY(HY_NEW_IN(system, &t->groups, 1, err));
    t->groups[0] = bath;
    t->group_count = 1;
    t->ensemble_mode =
        heated ? HY_ENSEMBLE_TEMPERATURE_CONSTANT : HY_ENSEMBLE_TEMPERATURE_NOT_AVAILABLE;
    t->ensemble_temperature = bath.ref_t;
    system->topology.groups[HY_GROUPS_TEMPERATURE] = (hy_groups){1, names, NULL};
    system->topology.groups[HY_GROUPS_ENERGY] = (hy_groups){1, names, NULL};
    system->topology.groups[HY_GROUPS_COM_REMOVAL] = (hy_groups){1, names, NULL};
    return HY_OK;
}

static hy_status set_barostat(hy_system *system, hy_error *err)
{
    const hy_barostat_options *b = &system->protocol.barostat;
    const int tied = b->geometry == HY_PCOUPLTYPE_ISOTROPIC     ? 3
                     : b->geometry == HY_PCOUPLTYPE_ANISOTROPIC ? 1
                                                                : 2;
    hy_start *start = &system->start;
    bool moves = false;

    if (b->type == HY_PCOUPL_NO)
        return HY_OK;
    for (int d = 0; d < 3; d++) {
        moves |= b->compressibility[d][d] > 0;
        if (b->compressibility[d][d] < 0)
            return hy_fail(err, HY_INVALID, "a compressibility is negative");
        if (d < tied && (b->compressibility[d][d] != b->compressibility[0][0] ||
                         b->pressure[d][d] != b->pressure[0][0]))
            return hy_fail(err, HY_INVALID,
                           "with pcoupltype = %s, the first %d values of ref-p and of "
                           "compressibility must be equal",
                           hy_pcoupltype_name(b->geometry), tied);
    }
    if (!moves)
        return hy_fail(err, HY_INVALID, "pcoupl needs a compressibility");
    for (int row = 1; row < 3; row++)
        for (int d = 0; d < (b->geometry == HY_PCOUPLTYPE_SEMIISOTROPIC ? 2 : 3); d++)
            start->box_relative[row][d] = start->box[row][d] / start->box[0][0];
    return HY_OK;
}

hy_status hy_apply_options(const hy_built_options *options, hy_system *system, hy_error *err)
{
    system->hamiltonian = options->hamiltonian;
    system->protocol = options->protocol;
    system->protocol.search.radius = hy_cutoff(system);
    if (system->hamiltonian.vdw.type == HY_VDW_PME && system->hamiltonian.vdw.cutoff_impulse)
        return hy_fail(err, HY_UNSUPPORTED, "not implemented: cutoff-impulse with vdwtype = pme");
    choose_grid(system);
    HY_TRY(set_thermostat(options->bath, system, err));
    return set_barostat(system, err);
}
