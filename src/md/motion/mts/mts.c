#include "md/motion/mts/mts.h"

#include "base/alloc.h"
#include "md/forces/bonded/bonded.h"

HY_SOURCE(mts);

enum { GROUP = 256, MEASURES = HY_STEP_PRESSURE | HY_STEP_KEEP_FORCES, SLOW = 1 };

struct hy_mts {
    hy_atoms *atoms;
    hy_atoms slow_atoms; /* The same buffers, but for the force accumulators. */
    int slow_groups, factor;
    hy_bonded *bonded;
    hy_float4_buffer slow_forces;
    hy_kernel *add;
};

const char *hy_mts_unsupported(const hy_system *system)
{
    if (system->protocol.mts.level_count == 0 || hy_is_minimiser(system))
        return NULL;
    if (system->protocol.mts.level_count != 2 || system->protocol.mts.levels[SLOW].factor < 1)
        return "mts-levels other than 2, or mts-level2-factor below 1";
    if (system->protocol.integrator != HY_INTEGRATOR_MD)
        return "mts with an integrator other than md";
    if (system->hamiltonian.pull.coord_count > 0 &&
        (system->protocol.mts.levels[SLOW].forces & HY_MTS_PULL) &&
        (system->hamiltonian.pull.nstxout % system->protocol.mts.levels[SLOW].factor != 0 ||
         system->hamiltonian.pull.nstfout % system->protocol.mts.levels[SLOW].factor != 0))
        return "pull-nstxout or pull-nstfout between the slow steps of mts";
    return NULL;
}

/* Its bit of hy_mts_level.forces, or zero for a kind that is always fast. */
static int group_of(hy_interaction kind)
{
    if (kind == HY_F_LJ14 || kind == HY_F_LJC14_Q || kind == HY_F_LJC_PAIRS_NB)
        return HY_MTS_PAIR;
    if (kind >= HY_F_PROPER_DIHEDRALS && kind <= HY_F_CMAP)
        return HY_MTS_DIHEDRAL;
    if (kind == HY_F_CROSS_BOND_BOND || kind == HY_F_CROSS_BOND_ANGLE)
        return 0;
    return kind >= HY_F_ANGLES && kind <= HY_F_QUARTIC_ANGLES ? HY_MTS_ANGLE : 0;
}

hy_interaction_set hy_mts_kinds(const hy_mts *mts, bool slow)
{
    hy_interaction_set kinds;

    for (hy_interaction kind = 0; kind < HY_F_COUNT; kind++)
        kinds.has[kind] = (mts && (group_of(kind) & mts->slow_groups)) == slow;
    return kinds;
}

static hy_status set_up(hy_mts *mts, const hy_system *system, hy_registry *registry, hy_error *err)
{
    const hy_atoms *a = mts->atoms;
    hy_atoms *slow = &mts->slow_atoms;

    *slow = *a;
    slow->wide_force.mem = slow->narrow_force.mem = NULL;
    HY_TRY(HY_ALLOC(a->dev, &slow->wide_force, HY_LENGTH(&a->wide_force), err));
    HY_TRY(HY_ALLOC(a->dev, &slow->narrow_force, HY_LENGTH(&a->narrow_force), err));
    HY_TRY(HY_ALLOC(a->dev, &mts->slow_forces, a->layout.atoms, err));
    HY_TRY(hy_bonded_create(system, hy_mts_kinds(mts, true), slow, registry, &mts->bonded, err));
    return hy_kernel_get(a->dev, &hy_source_mts, "hy_add_slow_forces", NULL, &mts->add, err);
}

hy_status hy_mts_create(const hy_system *system, hy_atoms *atoms, hy_registry *registry,
                        hy_mts **out, hy_error *err)
{
    *out = NULL;
    if (system->protocol.mts.level_count == 0 || hy_is_minimiser(system))
        return HY_OK;
    HY_TRY(HY_NEW(out, 1, err));
    (*out)->atoms = atoms;
    (*out)->slow_groups = system->protocol.mts.levels[SLOW].forces;
    (*out)->factor = system->protocol.mts.levels[SLOW].factor;

    const hy_status status = set_up(*out, system, registry, err);

    if (status != HY_OK) {
        hy_mts_destroy(*out);
        *out = NULL;
    }
    return status;
}

void hy_mts_destroy(hy_mts *mts)
{
    if (!mts)
        return;
    hy_bonded_destroy(mts->bonded);
    HY_FREE(&mts->slow_atoms.wide_force);
    HY_FREE(&mts->slow_atoms.narrow_force);
    HY_FREE(&mts->slow_forces);
    free(mts);
}

hy_atoms *hy_mts_atoms(hy_mts *mts, int group, hy_atoms *atoms)
{
    return mts && (mts->slow_groups & group) ? &mts->slow_atoms : atoms;
}

int hy_mts_flags(const hy_mts *mts, int64_t step)
{
    return mts && step % mts->factor == 0 ? HY_STEP_SLOW : 0;
}

static bool computes_slow(const hy_mts *mts, int flags)
{
    return mts && (flags & (HY_STEP_SLOW | MEASURES));
}

bool hy_mts_needs(const hy_mts *mts, int group, int flags)
{
    return !mts || !(mts->slow_groups & group) || computes_slow(mts, flags);
}

void hy_mts_compute_bonded(hy_mts *mts, hy_stream *stream, int flags, hy_quantities quantities)
{
    if (computes_slow(mts, flags))
        hy_bonded_compute(mts->bonded, stream, quantities);
}

static void add_slow_forces(hy_mts *mts, hy_stream *stream, bool take, int weight)
{
    const hy_atoms *a = mts->atoms;

    HY_LAUNCH(stream, mts->add, hy_grid_for(a->dev, a->layout.atoms, GROUP), HY_VAL(a->layout),
              HY_INT(take), HY_FLOAT((float)weight), HY_BUF(a->slot_of),
              HY_BUF(mts->slow_atoms.narrow_force), HY_BUF(mts->slow_atoms.wide_force),
              HY_BUF(mts->slow_forces), HY_BUF(a->wide_force));
}

void hy_mts_join_forces(hy_mts *mts, hy_stream *stream, int flags)
{
    if (computes_slow(mts, flags))
        add_slow_forces(mts, stream, true, flags & MEASURES ? 1 : mts->factor);
}

int hy_mts_before_move(hy_mts *mts, hy_mover *mover, hy_vsites *vsites, hy_stream *stream,
                       int flags, int offset)
{
    if (!mts || !(flags & MEASURES))
        return flags;
    if (flags & HY_STEP_PRESSURE)
        hy_mover_add_constraint_virial(mover, stream, flags, offset);
    add_slow_forces(mts, stream, false, (flags & HY_STEP_SLOW ? mts->factor : 0) - 1);
    hy_vsites_spread(vsites, stream, HY_COMPUTE_FORCES);
    return flags & ~HY_STEP_PRESSURE;
}
