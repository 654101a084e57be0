#include "md/motion/flow/deform.h"

#include "base/alloc.h"
#include "md/domain/sharing.h"
#include "md/motion/flow/deformation.h"
#include "md/motion/integrate/methods.h"
#include "system/perturbation.h"

#include <string.h>

HY_SOURCE(deform);

enum { GROUP_SIZE = 256, MEASURES = HY_STEP_KINETIC | HY_STEP_STOP_DRIFT };

typedef struct {
    hy_atoms *atoms;
    const hy_system *whole;
    hy_deformation settings;
    HY_BUFFER(hy_flow_step) plan;
    hy_double_buffer offset;
    const hy_state_info *offset_state;
    hy_sharing of_leader;
    hy_kernel *make_plan, *add_flow, *drag, *stream;
} hy_deform;

static bool is_used(const hy_system *system)
{
    return hy_deforms(system) && !hy_is_minimiser(system);
}

static const char *unsupported(const hy_system *system)
{
    const hy_protocol *p = &system->protocol;

    if (!is_used(system))
        return NULL;
    if (p->integrator != HY_INTEGRATOR_MD && p->integrator != HY_INTEGRATOR_SD)
        return "deform with an integrator other than md and sd";
    if (hy_freezes(system) || system->hamiltonian.walls.count > 0 ||
        p->flow.cosine_acceleration != 0)
        return "deform with freezegrps, walls or cos-acceleration";
    for (int d = 0; d < 3 && p->barostat.type != HY_PCOUPL_NO; d++)
        if (hy_box_shears(system) ||
            (hy_deforms_along(system, d) && p->barostat.compressibility[d][d] != 0))
            return "deform with a compressibility along an axis that it moves an edge along, or "
                   "off "
                   "the diagonal";
    if (hy_box_tilts(system) && hy_topology_restrains_positions(&system->topology) &&
        system->hamiltonian.references.scaling != HY_REFCOORD_NO)
        return "deform off the diagonal with position restraints and refcoord-scaling";
    return NULL;
}

static const char *unsupported_with(const hy_system *system, hy_special_use use)
{
    (void)system;
    return use == HY_WITH_EXCHANGE ? "deform" : NULL;
}

static hy_deformation deformation_of(const hy_system *system)
{
    hy_deformation d = {.first_step = system->protocol.first_step,
                        .dt = system->protocol.dt,
                        .with_flow = !system->protocol.flow.peculiar_velocities,
                        .cutoff = (float)hy_cutoff(system)};

    memcpy(d.start, system->start.box, sizeof d.start);
    memcpy(d.rate, system->protocol.flow.box_rate, sizeof d.rate);
    for (int column = 0; column < 3; column++)
        d.driven[column] = hy_deforms_along(system, column);
    return d;
}

static hy_flow flow_at_step(const hy_deformation *d, hy_box box, int64_t step)
{
    const hy_moving_box moving = hy_box_on_path(d, box, step);

    return hy_flow_of(&moving, box);
}

void hy_deform_follow_images(const hy_system *system, int64_t step, const float box[3][3],
                             float (*before)[3], float (*x)[3], float (*v)[3])
{
    const hy_deformation d = deformation_of(system);
    const hy_flow flow = flow_at_step(
        &d, hy_make_box(box[0][0], box[1][0], box[1][1], box[2][0], box[2][1], box[2][2]), step);

    for (int i = 0; i < system->topology.atom_count && d.with_flow; i++) {
        const hy_vec3 change = hy_flow_across(
            &flow, hy_v3(x[i][0] - before[i][0], x[i][1] - before[i][1], x[i][2] - before[i][2]));

        v[i][0] += change.x;
        v[i][1] += change.y;
        v[i][2] += change.z;
    }
}

static hy_status init(void *self, const hy_setup *setup, hy_error *err)
{
    const hy_array offset = {"offset of the flow", HY_DOUBLES, 3, NULL};
    const hy_source *source = &hy_source_deform;
    hy_device *dev = setup->atoms->dev;
    hy_deform *deform = self;

    deform->atoms = setup->atoms;
    deform->whole = setup->whole;
    deform->settings = deformation_of(setup->system);
    deform->settings.list_radius = (float)setup->list_radius;
    deform->settings.module = setup->index;
    HY_TRY(HY_ALLOC(dev, &deform->plan, 1, err));
    HY_TRY(HY_ALLOC(dev, &deform->offset, offset.count, err));
    deform->offset_state =
        hy_register_state(setup->registry, offset, deform->offset.mem, HY_STATE_OF_POSITIONS);
    HY_TRY(hy_sharing_init(&deform->of_leader, deform->atoms, HY_ANNOUNCE,
                           (hy_span[HY_MAX_SPANS]){hy_span_of(deform->offset.mem)}, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_deform_plan", NULL, &deform->make_plan, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_deform_add_flow", NULL, &deform->add_flow, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_deform_drag", NULL, &deform->drag, err));
    return hy_kernel_get(dev, source, "hy_deform_stream", NULL, &deform->stream, err);
}

static void release(void *self)
{
    hy_deform *deform = self;

    HY_FREE(&deform->plan);
    HY_FREE(&deform->offset);
}

/* Sets x, and v with the inverse masses, of all atoms. */
static hy_status read_atoms(const hy_deform *deform, const hy_restored *state, hy_float4 *x,
                            hy_float4 *v, hy_error *err)
{
    const hy_atoms *a = deform->atoms;
    const hy_topology *top = &deform->whole->topology;

    if (!a->domain) {
        HY_TRY(hy_stream_wait(state->stream, err));
        HY_TRY(HY_DOWNLOAD(&a->x, x, top->atom_count, err));
        return HY_DOWNLOAD(&a->v, v, top->atom_count, err);
    }
    for (int i = 0; state->x && i < top->atom_count; i++) {
        const double mass = hy_first_mass(deform->whole, hy_topology_atom(top, i).atom);

        memcpy(&x[i], state->x[i], sizeof *state->x);
        if (state->v)
            memcpy(&v[i], state->v[i], sizeof *state->v);
        v[i].w = mass > 0 ? (float)(1 / mass) : 0;
    }
    return HY_OK;
}

/* A new offset is the one that leaves no peculiar momentum. `x` and `v` are zeroed working memory.
 */
static hy_status find_offset(hy_deform *deform, const hy_restored *state, hy_float4 *x,
                             hy_float4 *v, hy_error *err)
{
    const hy_flow flow = flow_at_step(&deform->settings, state->box, state->step);
    double offset[3] = {0}, mass = 0;

    HY_TRY(read_atoms(deform, state, x, v, err));
    for (int i = 0; i < hy_total_atoms(deform->atoms); i++) {
        const double own = v[i].w > 0 ? 1.0 / v[i].w : 0;
        const hy_vec3 u = hy_sub(hy_xyz(v[i]), hy_flow_at(&flow, hy_xyz(x[i])));

        offset[0] += own * u.x;
        offset[1] += own * u.y;
        offset[2] += own * u.z;
        mass += own;
    }
    for (int d = 0; d < 3 && mass > 0; d++)
        offset[d] /= mass;
    return HY_UPLOAD(&deform->offset, offset, 3, err);
}

static hy_status restore(void *self, const hy_restored *state, hy_error *err)
{
    hy_deform *deform = self;
    const size_t atoms = hy_total_atoms(deform->atoms);
    hy_float4 *work;

    if (deform->offset_state->known || !deform->settings.with_flow || !deform->whole)
        return HY_OK;
    HY_TRY(HY_NEW(&work, 2 * atoms, err));
    const hy_status status = find_offset(deform, state, work, work + atoms, err);

    free(work);
    return status;
}

/* A domain without atoms has a box to move too. */
static hy_grid by_atom(const hy_atoms *a)
{
    return hy_grid_for(a->dev, HY_MAX(a->layout.atoms, 1), GROUP_SIZE);
}

static void make_plan(const hy_deform *d, const hy_step *step)
{
    const hy_atoms *a = d->atoms;

    HY_LAUNCH(step->stream, d->make_plan, hy_grid_for(a->dev, 1, HY_GPU_LANES), HY_VAL(d->settings),
              HY_INT(step->offset), HY_INT(!(step->flags & HY_STEP_EVALUATION)),
              HY_BUF(a->progress), HY_BUF(a->box), HY_BUF(d->offset), HY_BUF(d->plan));
}

static void add_flow(const hy_deform *d, const hy_step *step, float sign)
{
    const hy_atoms *a = d->atoms;

    if (d->settings.with_flow)
        HY_LAUNCH(step->stream, d->add_flow, by_atom(a), HY_INT(a->layout.atoms), HY_FLOAT(sign),
                  HY_BUF(d->plan), HY_BUF(a->x), HY_BUF(a->v));
}

static void make_peculiar(void *self, const hy_step *step)
{
    make_plan(self, step);
    add_flow(self, step, -1);
}

/* Each domain carries the offset on by itself. Only the leader's is restored, and a search follows
 * that. */
static void before_search(void *self, const hy_step *step)
{
    const hy_deform *d = self;

    hy_share(&d->of_leader, step->stream);
    make_peculiar(self, step);
}

/* No force depends on the velocities, so they can change meanwhile. */
static void beside_forces(void *self, const hy_step *step)
{
    if (!(step->flags & HY_STEP_SEARCH))
        make_peculiar(self, step);
    if (step->flags & HY_STEP_EVALUATION)
        add_flow(self, step, 1);
}

static void after_move(void *self, const hy_step *step)
{
    const hy_deform *d = self;
    const hy_atoms *a = d->atoms;

    if (step->flags & MEASURES)
        HY_LAUNCH(step->stream, d->drag, by_atom(a), HY_INT(a->layout.atoms),
                  HY_FLOAT((float)d->settings.dt), HY_BUF(d->plan), HY_BUF(a->v));
}

static void end_step(void *self, const hy_step *step)
{
    const hy_deform *d = self;
    const hy_atoms *a = d->atoms;

    if (step->flags & HY_STEP_EVALUATION) {
        add_flow(d, step, 1);
        return;
    }
    if (step->flags & (HY_STEP_BAROSTAT | HY_STEP_UNSKEW))
        make_plan(d, step);
    HY_LAUNCH(step->stream, d->stream, by_atom(a), HY_INT(a->layout.atoms),
              HY_FLOAT((float)d->settings.dt), HY_INT(!(step->flags & MEASURES)),
              HY_INT(d->settings.with_flow), HY_BUF(d->plan), HY_BUF(a->slot_of), HY_BUF(a->x),
              HY_BUF(a->sorted_x), HY_BUF(a->v), HY_BUF(a->box), HY_BUF(a->images),
              HY_BUF(d->offset));
}

static hy_status explain_failure(const void *self, int item, int age, hy_error *err)
{
    const hy_deformation *d = &((const hy_deform *)self)->settings;

    (void)age;
    if (item == HY_DEFORMED_TOO_SMALL)
        return hy_fail(err, HY_UNSTABLE,
                       "deform would make the box narrower than twice the cut-off of %.4g nm",
                       d->cutoff);
    if (item == HY_DEFORMED_TOO_THIN)
        return hy_fail(
            err, HY_UNSTABLE,
            "deform would make the box too thin or too skewed for a pair list of %.3f nm",
            d->list_radius);
    return hy_fail(err, HY_UNSTABLE,
                   "the box is not the one that deform makes of the input's by this step. To go on "
                   "with other rates or another box, start a new run with gmx grompp -t");
}

const hy_module hy_deform_module = {
    .name = "deform",
    .size = sizeof(hy_deform),
    .follows_ids = true,
    .unsupported = unsupported,
    .unsupported_with = unsupported_with,
    .with_domains = HY_ON_EACH_DOMAIN,
    .is_used = is_used,
    .init = init,
    .release = release,
    .queue = {[HY_PHASE_FIRST_POSITIONS] = before_search,
              [HY_PHASE_BEFORE_SEARCH] = before_search,
              [HY_PHASE_FORCES] = beside_forces,
              [HY_PHASE_AFTER_MOVE] = after_move,
              [HY_PHASE_END] = end_step},
    .explain_failure = explain_failure,
    .restore = restore,
};
