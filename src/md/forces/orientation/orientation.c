#include "md/forces/orientation/orientation.h"

#include "base/alloc.h"
#include "md/domain/ensemble_sums.h"
#include "md/domain/frame_values.h"
#include "md/domain/history.h"
#include "md/forces/orientation/frame.h"
#include "md/forces/orientation/principal_axes.h"

HY_SOURCE(orientation);

enum { GROUP_SIZE = 64, MOST_RESTRAINTS = 1 << 24 };

typedef struct {
    hy_atoms *atoms;
    hy_orientation_settings settings;
    HY_BUFFER(hy_orientation_restraint) restraints;
    hy_int_buffer start;
    hy_float_buffer rows;
    hy_double_buffer moments;
    hy_history history;
    hy_frame_values output;
    HY_BUFFER(hy_frame_link) links;
    hy_float4_buffer rotation;
    hy_ensemble_sums ensemble;
    hy_kernel *find_frame, *fill_own_rows, *fill_rows, *sum_moments, *forces;
} hy_orientation;

static const char *unsupported(const hy_system *system)
{
    const hy_topology *top = &system->topology;
    const size_t count = hy_topology_count(top, HY_F_ORIENTATION_RESTRAINTS);

    if (count == 0)
        return NULL;
    if (count > MOST_RESTRAINTS)
        return "more than 2^24 orientation restraints";
    /* They would share one order tensor, though each turns by itself. */
    for (const hy_molecule_block *b = top->blocks; b < top->blocks + top->block_count; b++)
        if (b->molecule_count > 1 &&
            top->molecule_types[b->type].lists[HY_F_ORIENTATION_RESTRAINTS].count > 0)
            return "several copies of a molecule with orientation restraints";
    return NULL;
}

/* Any total order within an experiment will do, so that sums repeat on every platform. */
static int by_experiment(const void *left, const void *right)
{
    const hy_int2 *a = left;
    const hy_int2 *b = right;

    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

/* `order` is working memory: each restraint's experiment, and its place in the list. */
static void fill_tables(hy_orientation_settings *s, const hy_parameters *parameters,
                        const hy_interaction_list *list, hy_int2 *order,
                        hy_orientation_restraint *restraints, int32_t *start)
{
    for (int n = 0; n < list->count; n++)
        order[n] = hy_make_int2((int)parameters[list->entries[3 * n]].p[0], n);
    qsort(order, list->count, sizeof *order, by_experiment);
    for (int n = 0; n < list->count; n++) {
        const int *entry = list->entries + (size_t)3 * order[n].y;
        const double *p = parameters[entry[0]].p;

        s->experiments += n == 0 || order[n].x != order[n - 1].x;
        start[s->experiments] = n + 1;
        restraints[n] = (hy_orientation_restraint){.first = entry[1],
                                                   .second = entry[2],
                                                   .experiment = s->experiments - 1,
                                                   .place = order[n].y,
                                                   .power = (float)p[2],
                                                   .factor = (float)p[3],
                                                   .observed = (float)p[4],
                                                   .weight = (float)p[5]};
        s->total_weight += p[5];
    }
    s->restraints = list->count;
}

static hy_status upload_tables(hy_orientation *o, const hy_topology *top, hy_error *err)
{
    hy_device *dev = o->atoms->dev;
    hy_interaction_list list;
    hy_int2 *order = NULL;
    hy_orientation_restraint *restraints = NULL;
    int32_t *start = NULL;
    hy_status status = HY_NO_MEMORY;

    HY_TRY(hy_topology_flatten(top, HY_F_ORIENTATION_RESTRAINTS, &list, err));
    if (HY_NEW(&order, list.count, err) == HY_OK && HY_NEW(&restraints, list.count, err) == HY_OK &&
        HY_NEW(&start, list.count + 1, err) == HY_OK) {
        fill_tables(&o->settings, top->force_field.parameters, &list, order, restraints, start);
        status = HY_ALLOC_FROM(dev, &o->restraints, restraints, list.count, err);
    }
    if (status == HY_OK)
        status = HY_ALLOC_FROM(dev, &o->start, start, o->settings.experiments + 1, err);
    free(list.entries);
    free(order);
    free(restraints);
    free(start);
    return status;
}

static hy_status set_up_frame(hy_orientation *o, const hy_system *system, hy_error *err)
{
    hy_device *dev = o->atoms->dev;
    const hy_float4 no_rotation = {0, 0, 0, 1};
    hy_frame_link *links = NULL;

    HY_TRY(HY_ALLOC_FROM(dev, &o->rotation, &no_rotation, 1, err));
    o->settings.memory = o->history.memory;
    o->settings.averaging = o->history.averages > 0;

    const bool needed = o->settings.averaging || o->settings.simulations > 1;

    if (!needed && system->hamiltonian.orientations.output_interval <= 0)
        return HY_OK;

    hy_error cause;
    hy_status status = hy_frame_links(system, &links, &o->settings.links, needed ? err : &cause);

    /* The axes of order tensors can do without a frame. */
    if (status != HY_OK && !needed) {
        free(links);
        return HY_OK;
    }
    if (status == HY_OK)
        status = hy_kernel_get(dev, &hy_source_orientation, "hy_orientation_frame", NULL,
                               &o->find_frame, err);
    if (status == HY_OK)
        status = HY_ALLOC_FROM(dev, &o->links, links, o->settings.links, err);
    free(links);
    return status;
}

static const char *unsupported_with_domains(const hy_system *system)
{
    return system->hamiltonian.orientations.other_simulations > 0
               ? "orientation restraints that are averaged over -multidir"
               : NULL;
}

static bool is_used(const hy_system *system)
{
    return hy_topology_count(&system->topology, HY_F_ORIENTATION_RESTRAINTS) > 0;
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    const hy_system *system = setup->system;
    hy_device *dev = setup->atoms->dev;
    hy_orientation *o = self;
    const hy_orientation_settings *s = &o->settings;
    const hy_source *source = &hy_source_orientation;

    o->settings.force_constant = (float)system->hamiltonian.orientations.force_constant;
    o->settings.simulations = 1 + system->hamiltonian.orientations.other_simulations;
    o->atoms = setup->atoms;
    o->settings.energy_term = hy_register_energy(setup->registry, HY_F_ORIENTATION_RESTRAINTS);
    o->settings.deviation_term =
        hy_register_term(setup->registry, (hy_term){"Ori. R. RMSD", "obs", HY_BESIDE_POTENTIAL,
                                                    .order = HY_F_ORIENTATION_DEVIATION});
    HY_TRY(hy_history_init(&o->history, setup, HY_OF_ORIENTATIONS, err));
    HY_TRY(set_up_frame(o, system, err));
    HY_TRY(upload_tables(o, &system->topology, err));
    HY_TRY(hy_frame_values_init(&o->output, setup, system->hamiltonian.orientations.output_interval,
                                2 * (size_t)s->restraints + 9 * (size_t)s->experiments, err));
    HY_TRY(HY_ALLOC(dev, &o->rows, (size_t)s->restraints * HY_ORIENTATION_ROW, err));
    HY_TRY(HY_ALLOC(dev, &o->moments, (size_t)s->experiments * HY_ORIENTATION_MOMENTS, err));
    if (s->simulations > 1)
        HY_TRY(hy_ensemble_sums_init(&o->ensemble, dev, (size_t)s->restraints * HY_ORDER_COMPONENTS,
                                     err));
    HY_TRY(hy_kernel_get(dev, source, "hy_orientation_own_rows", NULL, &o->fill_own_rows, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_orientation_rows", NULL, &o->fill_rows, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_orientation_moments", NULL, &o->sum_moments, err));
    return hy_kernel_get(dev, source, "hy_orientation_forces", NULL, &o->forces, err);
}

static void release(void *self)
{
    hy_orientation *o = self;

    HY_FREE(&o->restraints);
    HY_FREE(&o->start);
    HY_FREE(&o->rows);
    HY_FREE(&o->moments);
    HY_FREE(&o->links);
    HY_FREE(&o->rotation);
    hy_ensemble_sums_release(&o->ensemble);
    hy_history_release(&o->history);
    hy_frame_values_release(&o->output);
}

static void find_frame(const hy_orientation *o, hy_stream *stream)
{
    const hy_grid one_subgroup = {.groups = {1}, .group_size = {HY_GPU_LANES}};

    if (o->find_frame)
        HY_LAUNCH(stream, o->find_frame, one_subgroup, HY_VAL(o->settings), HY_BUF(o->links),
                  HY_BUF(o->atoms->box), HY_BUF(o->atoms->x), HY_BUF(o->rotation));
}

static hy_status share(void *self, const hy_commit *next, hy_error *err)
{
    hy_orientation *o = self;
    const hy_atoms *a = o->atoms;

    if (o->ensemble.count == 0)
        return HY_OK;
    find_frame(o, next->stream);
    HY_LAUNCH(next->stream, o->fill_own_rows,
              hy_grid_for(a->dev, o->settings.restraints, GROUP_SIZE), HY_VAL(o->settings),
              HY_BUF(o->restraints), HY_BUF(a->box), HY_BUF(a->x), HY_BUF(o->rotation),
              HY_BUF(o->ensemble.own));
    return hy_ensemble_sums_share(&o->ensemble, next, err);
}

static void add_forces(void *self, const hy_step *step)
{
    const hy_orientation *o = self;
    hy_stream *stream = step->stream;
    const hy_atoms *a = o->atoms;
    const size_t moments = (size_t)o->settings.experiments * HY_ORIENTATION_MOMENTS;
    const hy_grid by_restraint = hy_grid_for(a->dev, o->settings.restraints, GROUP_SIZE);

    find_frame(o, stream);
    HY_LAUNCH(stream, o->fill_rows, by_restraint, HY_VAL(o->settings), HY_BUF(o->restraints),
              HY_BUF(a->box), HY_BUF(a->x), HY_BUF(o->rotation), HY_BUF(o->history.past),
              HY_BUF(o->history.next), HY_BUF(o->rows), HY_INT(step->offset), HY_BUF(a->progress),
              HY_BUF(o->ensemble.others));
    HY_LAUNCH(stream, o->sum_moments, hy_grid_for(a->dev, moments, GROUP_SIZE), HY_VAL(o->settings),
              HY_BUF(o->start), HY_BUF(o->restraints), HY_BUF(o->rows), HY_BUF(o->moments));
    HY_LAUNCH(stream, o->forces, by_restraint, HY_VAL(o->settings),
              HY_INT(step->quantities != HY_COMPUTE_FORCES), HY_VAL(a->layout),
              HY_BUF(o->restraints), HY_BUF(o->rows), HY_BUF(o->moments), HY_BUF(o->rotation),
              HY_BUF(o->history.next), HY_BUF(a->box), HY_BUF(a->x), HY_BUF(a->wide_force),
              HY_BUF(a->sums), HY_BUF(o->output.values), HY_INT(step->offset), HY_BUF(a->progress),
              HY_BUF(o->ensemble.others));
}

static void after_move(void *self, const hy_step *step)
{
    hy_orientation *o = self;

    hy_history_advance(&o->history, step->stream);
}

static int64_t next_pause(const void *self, int64_t step)
{
    const hy_orientation *o = self;

    return o->ensemble.count > 0 ? step : hy_frame_values_next_pause(&o->output, step);
}

static void fetch(void *self, hy_stream *stream, int steps, int records)
{
    hy_orientation *o = self;

    (void)steps;
    hy_frame_values_fetch(&o->output, stream, records);
}

static hy_status add_energy_blocks(const void *self, hy_energy_blocks *frame, hy_error *err)
{
    const hy_orientation *o = self;
    const float *values = hy_frame_values_at(&o->output, frame->step);
    const int count = o->settings.restraints, experiments = o->settings.experiments;

    if (!values)
        return HY_OK;

    hy_edr_block *blocks = hy_more_energy_blocks(frame, 3, err);
    hy_principal_axes *axes = hy_arena_allocate(&frame->arena, experiments, sizeof *axes, err);
    const hy_edr_values arrays[] = {
        [HY_EDR_ORIENTATIONS] = {HY_EDR_FLOATS, count, values},
        [HY_EDR_PRESENT_ORIENTATIONS] = {HY_EDR_FLOATS, o->settings.averaging ? count : 0,
                                         values + count},
        [HY_EDR_ORDER_TENSORS] = {HY_EDR_FLOATS, (int)(experiments * sizeof *axes / sizeof(float)),
                                  axes}};

    if (!blocks || !axes)
        return HY_NO_MEMORY;
    for (size_t e = 0; e < (size_t)experiments; e++)
        axes[e] = hy_principal_axes_of(values + 2 * (size_t)count + 9 * e);
    for (int id = 0; id < 3; id++)
        blocks[id] = (hy_edr_block){id, 1, {arrays[id]}, NULL};
    return HY_OK;
}

static hy_status restore(void *self, const hy_restored *state, hy_error *err)
{
    hy_orientation *o = self;

    (void)state;
    return hy_history_restore(&o->history, err);
}

const hy_module hy_orientation_module = {
    .name = "orientation restraints",
    .size = sizeof(hy_orientation),
    .interactions.has[HY_F_ORIENTATION_RESTRAINTS] = true,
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
