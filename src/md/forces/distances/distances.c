#include "md/forces/distances/distances.h"

#include "base/alloc.h"
#include "md/domain/ensemble_sums.h"
#include "md/domain/frame_values.h"
#include "md/domain/history.h"
#include "md/forces/distances/distance_restraint.h"

HY_SOURCE(distances);

enum { GROUP_SIZE = 64, NEVER_AVERAGED = 2 /* A restraint's type. */ };

typedef struct {
    hy_atoms *atoms;
    int count;
    HY_BUFFER(hy_distance_restraint) restraints;
    HY_BUFFER(hy_int2) pairs;
    hy_kernel *kernel, *sum;
    hy_ensemble_sums ensemble;

    hy_distance_averaging time;
    hy_history history;
    hy_frame_values output; /* Each pair's distance, and then its averaged r^-3. */
    int energy_term, violation_term;
} hy_distances;

/* Consecutive pairs of one molecule with the same label make one restraint. */
static int group_pairs(const hy_system *system, const hy_interaction_list *list, hy_int2 *pairs,
                       hy_distance_restraint *restraints)
{
    const hy_parameters *parameters = system->topology.force_field.parameters;
    const bool averaging = hy_averaged_values(system, HY_OF_DISTANCES) > 0;
    int count = 0;
    int last_molecule = -1;

    for (int n = 0; n < list->count; n++) {
        const int *entry = list->entries + (size_t)3 * n;
        const double *p = parameters[entry[0]].p;
        const int molecule = hy_topology_atom(&system->topology, entry[1]).molecule_first_atom;
        const bool is_first = molecule != last_molecule || p[0] != parameters[entry[-3]].p[0];

        if (is_first)
            restraints[count++] = (hy_distance_restraint){
                .first = n,
                .copies = 1,
                .low = (float)p[2],
                .up1 = (float)p[3],
                .up2 = (float)p[4],
                .k = (float)(p[5] * system->hamiltonian.distances.force_constant),
                .averaged = p[1] != NEVER_AVERAGED && averaging,
                .shared =
                    p[1] != NEVER_AVERAGED && system->hamiltonian.distances.other_simulations > 0};
        /* A single pair takes the whole force, unless its copies share in that. */
        if (!is_first || restraints[count - 1].shared)
            restraints[count - 1].conservative =
                p[1] == NEVER_AVERAGED ||
                system->hamiltonian.distances.weighting == HY_DISRE_CONSERVATIVE;
        restraints[count - 1].end = n + 1;
        pairs[n] = hy_make_int2(entry[1], entry[2]);
        last_molecule = molecule;
    }
    return count;
}

/* With disre = ensemble, each restraint of a block's first molecule takes the pairs of the others
 * too. Returns how many restraints are left. */
static int join_copies(const hy_system *system, hy_distance_restraint *restraints, int count)
{
    const hy_topology *top = &system->topology;
    const bool conservative = system->hamiltonian.distances.weighting == HY_DISRE_CONSERVATIVE;
    int kept = 0, n = 0, first_pair = 0;

    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++) {
        const int stride = top->molecule_types[b->type].lists[HY_F_DISTANCE_RESTRAINTS].count;

        for (; n < count && restraints[n].first < first_pair + b->molecule_count * stride; n++) {
            restraints[n].copies = b->molecule_count;
            restraints[n].stride = stride;
            restraints[n].conservative |= conservative && b->molecule_count > 1;
            if (restraints[n].first < first_pair + stride)
                restraints[kept++] = restraints[n];
        }
        first_pair += b->molecule_count * stride;
    }
    while (n < count) /* Those between molecules. */
        restraints[kept++] = restraints[n++];
    return kept;
}

static const char *unsupported_with_domains(const hy_system *system)
{
    return system->hamiltonian.distances.other_simulations > 0
               ? "distance restraints that are averaged over -multidir"
               : NULL;
}

static bool is_used(const hy_system *system)
{
    return hy_topology_count(&system->topology, HY_F_DISTANCE_RESTRAINTS) > 0;
}

static const char *unsupported(const hy_system *system)
{
    const hy_topology *top = &system->topology;

    if (system->hamiltonian.distances.mode != HY_DISRE_ENSEMBLE)
        return NULL;
    for (const hy_molecule_block *a = top->blocks; a < top->blocks + top->block_count; a++) {
        if (top->molecule_types[a->type].lists[HY_F_DISTANCE_RESTRAINTS].count == 0)
            continue;
        for (const hy_molecule_block *b = top->blocks; b < a; b++)
            if (b->type == a->type)
                return "disre = ensemble for a molecule on several lines of [ molecules ]";
    }
    return NULL;
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    const hy_system *system = setup->system;
    hy_device *dev = setup->atoms->dev;
    hy_distances *d = self;
    hy_interaction_list list;
    hy_int2 *pairs = NULL;
    hy_distance_restraint *restraints = NULL;

    d->atoms = setup->atoms;
    d->energy_term = hy_register_energy(setup->registry, HY_F_DISTANCE_RESTRAINTS);
    d->violation_term =
        hy_register_term(setup->registry, (hy_term){"D.R.Viol. (nm)", "nm", HY_BESIDE_POTENTIAL,
                                                    .order = HY_F_DISTANCE_VIOLATIONS});
    HY_TRY(hy_history_init(&d->history, setup, HY_OF_DISTANCES, err));
    HY_TRY(hy_frame_values_init(&d->output, setup, system->hamiltonian.distances.output_interval,
                                2 * hy_topology_count(&system->topology, HY_F_DISTANCE_RESTRAINTS),
                                err));
    d->time = (hy_distance_averaging){d->history.memory, d->history.averages > 0,
                                      system->hamiltonian.distances.mixed,
                                      1 + system->hamiltonian.distances.other_simulations};
    HY_TRY(hy_kernel_get(dev, &hy_source_distances, "hy_distance_sums", NULL, &d->sum, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_distances, "hy_distance_forces", NULL, &d->kernel, err));
    HY_TRY(hy_topology_flatten(&system->topology, HY_F_DISTANCE_RESTRAINTS, &list, err));
    hy_status status = HY_NEW(&pairs, list.count, err);

    if (status == HY_OK)
        status = HY_NEW(&restraints, list.count, err);
    if (status == HY_OK) {
        d->count = group_pairs(system, &list, pairs, restraints);
        if (system->hamiltonian.distances.mode == HY_DISRE_ENSEMBLE)
            d->count = join_copies(system, restraints, d->count);
        status = HY_ALLOC_FROM(dev, &d->pairs, pairs, list.count, err);
    }
    if (status == HY_OK)
        status = HY_ALLOC_FROM(dev, &d->restraints, restraints, d->count, err);
    if (status == HY_OK && d->time.simulations > 1)
        status = hy_ensemble_sums_init(&d->ensemble, dev, 2 * (size_t)d->count, err);
    free(list.entries);
    free(pairs);
    free(restraints);
    return status;
}

static void release(void *self)
{
    hy_distances *d = self;

    HY_FREE(&d->restraints);
    HY_FREE(&d->pairs);
    hy_ensemble_sums_release(&d->ensemble);
    hy_history_release(&d->history);
    hy_frame_values_release(&d->output);
}

static void add_forces(void *self, const hy_step *step)
{
    const hy_distances *d = self;
    const hy_atoms *a = d->atoms;

    HY_LAUNCH(step->stream, d->kernel, hy_grid_for(a->dev, d->count, GROUP_SIZE), HY_INT(d->count),
              HY_INT(step->quantities != HY_COMPUTE_FORCES), HY_INT(d->energy_term),
              HY_INT(d->violation_term), HY_VAL(a->layout), HY_VAL(d->time), HY_BUF(d->restraints),
              HY_BUF(d->pairs), HY_BUF(d->history.past), HY_BUF(d->history.next), HY_BUF(a->box),
              HY_BUF(a->x), HY_BUF(a->wide_force), HY_BUF(a->sums),
              HY_INT((int)HY_LENGTH(&d->pairs)), HY_BUF(d->output.values), HY_INT(step->offset),
              HY_BUF(a->progress), HY_BUF(d->ensemble.others));
}

static hy_status share(void *self, const hy_commit *next, hy_error *err)
{
    hy_distances *d = self;
    const hy_atoms *a = d->atoms;

    if (d->ensemble.count == 0)
        return HY_OK;
    HY_LAUNCH(next->stream, d->sum, hy_grid_for(a->dev, d->count, GROUP_SIZE), HY_INT(d->count),
              HY_VAL(d->time), HY_BUF(d->restraints), HY_BUF(d->pairs), HY_BUF(d->history.past),
              HY_BUF(d->history.next), HY_BUF(a->box), HY_BUF(a->x), HY_BUF(d->ensemble.own));
    return hy_ensemble_sums_share(&d->ensemble, next, err);
}

static void after_move(void *self, const hy_step *step)
{
    hy_distances *d = self;

    hy_history_advance(&d->history, step->stream);
}

static int64_t next_pause(const void *self, int64_t step)
{
    const hy_distances *d = self;

    return d->ensemble.count > 0 ? step : hy_frame_values_next_pause(&d->output, step);
}

static void fetch(void *self, hy_stream *stream, int steps, int records)
{
    hy_distances *d = self;

    (void)steps;
    hy_frame_values_fetch(&d->output, stream, records);
}

static hy_status add_energy_blocks(const void *self, hy_energy_blocks *frame, hy_error *err)
{
    const hy_distances *d = self;
    const float *values = hy_frame_values_at(&d->output, frame->step);
    const int pairs = (int)HY_LENGTH(&d->pairs);

    if (!values)
        return HY_OK;

    hy_edr_block *block = hy_more_energy_blocks(frame, 1, err);

    if (!block)
        return HY_NO_MEMORY;
    *block =
        (hy_edr_block){HY_EDR_DISTANCES,
                       2,
                       {{HY_EDR_FLOATS, pairs, values}, {HY_EDR_FLOATS, pairs, values + pairs}},
                       NULL};
    return HY_OK;
}

static hy_status restore(void *self, const hy_restored *state, hy_error *err)
{
    hy_distances *d = self;

    (void)state;
    return hy_history_restore(&d->history, err);
}

const hy_module hy_distances_module = {
    .name = "distance restraints",
    .size = sizeof(hy_distances),
    .interactions.has[HY_F_DISTANCE_RESTRAINTS] = true,
    .unsupported = unsupported,
    .with_domains = HY_ON_LEADER,
    .unsupported_with_domains = unsupported_with_domains,
    .is_used = is_used,
    .init = init,
    .release = release,
    .queue[HY_PHASE_FORCES] = add_forces,
    .queue[HY_PHASE_AFTER_MOVE] = after_move,
    .next_pause = next_pause,
    .share = share,
    .fetch = fetch,
    .add_energy_blocks = add_energy_blocks,
    .restore = restore,
};
