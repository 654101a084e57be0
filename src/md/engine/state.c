/* Sets the state of a simulation, and copies it: to the host, or to a snapshot on the device. */
#include "base/alloc.h"
#include "formats/cpt_arrays.h"
#include "md/domain/stretch.h"
#include "md/engine/domains/domains.h"
#include "md/engine/simulation.h"
#include "system/perturbation.h"

#include <math.h>
#include <string.h>

HY_SOURCE(vectors);

/* Takes one; or with `choice`, returns to it. */
hy_status hy_task_snapshot(hy_md *md, const hy_task *task, hy_error *err)
{
    (void)err;
    hy_registry_snapshot(&md->registry, md->streams.main, task->choice);
    return HY_OK;
}

void hy_snapshot_take(hy_md *md)
{
    md->snapshot_step = md->step;
    hy_queue(md, (hy_task){.kind = HY_TASK_SNAPSHOT});
}

void hy_snapshot_return(hy_md *md)
{
    md->step = md->snapshot_step;
    hy_queue(md, (hy_task){.kind = HY_TASK_SNAPSHOT, .choice = true});
}

void hy_start_here(hy_md *md)
{
    md->start_kinetic = hy_step_measures_kinetic(md, md->step - 1);
    md->start_step = md->step;
}

/* Copies x, y and z between the host, by id, and the device, where w stays as it is. */
static hy_status transfer(hy_md *md, hy_float4_buffer buffer, float (*host)[3], bool to_device,
                          hy_error *err)
{
    const int atoms = md->atoms.layout.atoms;
    hy_float4 *all = md->atoms.staging;

    if (!host)
        return HY_OK;
    HY_TRY(HY_DOWNLOAD_ON(md->streams.main, &buffer, all, atoms, err));
    for (int i = 0; i < atoms; i++) {
        float *vector = host[hy_id_of(&md->order, i)];

        memcpy(to_device ? (void *)&all[i] : vector, to_device ? (void *)vector : &all[i],
               sizeof *host);
    }
    /* On the device, virtual sites have no velocities. */
    for (int i = 0; i < atoms && to_device && buffer.mem == md->atoms.v.mem; i++)
        if (all[i].w == 0)
            all[i] = (hy_float4){0};
    return to_device ? HY_UPLOAD_ON(md->streams.main, &buffer, all, atoms, err) : HY_OK;
}

/* Room for a domain's own vectors, which are by local index. */
static hy_status allocate_own(const hy_md *md, bool wanted, float (**own)[3], hy_error *err)
{
    *own = NULL;
    return hy_comm_agree(md->domains->own.comm,
                         wanted ? HY_NEW(own, md->atoms.layout.atoms, err) : HY_OK, err);
}

int hy_kept_vector_count(const hy_md *md)
{
    return HY_TRIAL_FORCES + md->minimiser_vectors.count;
}

hy_float4_buffer hy_kept_vectors(const hy_md *md, int which)
{
    if (which == HY_KEPT_FORCES)
        return md->kept_forces;
    if (which == HY_KEPT_VELOCITIES)
        return hy_verlet_kept_velocities(md->verlet);
    return which == HY_RELAXED_POSITIONS ? md->relaxed_x
                                         : md->minimiser_vectors.all[which - HY_TRIAL_FORCES];
}

/* Copies vectors[0] to `data`; or with `choice`, from there. */
hy_status hy_task_move_vectors(hy_md *md, const hy_task *task, hy_error *err)
{
    const hy_float4_buffer vectors = hy_kept_vectors(md, task->vectors[0]);
    float(*own)[3];

    if (!md->domains)
        return transfer(md, vectors, task->data, task->choice, err);

    hy_status status = allocate_own(md, true, &own, err);

    if (status == HY_OK && task->choice)
        status = hy_scatter_vectors(md, task->data, own, err);
    if (status == HY_OK)
        status = hy_comm_agree(md->domains->own.comm, transfer(md, vectors, own, task->choice, err),
                               err);
    if (status == HY_OK && !task->choice)
        status = hy_gather_vectors(md, own, task->data, err);
    free(own);
    return status;
}

hy_status hy_move_vectors(hy_md *md, int which, float (*host)[3], bool to_device, hy_error *err)
{
    if (!host)
        return HY_OK;
    return hy_do(
        md, (hy_task){HY_TASK_MOVE_VECTORS, .vectors = {which}, .choice = to_device, .data = host},
        err);
}

hy_status hy_md_forces(hy_md *md, float (*f)[3], hy_error *err)
{
    return hy_move_vectors(md, HY_KEPT_FORCES, f, false, err);
}

hy_stream *hy_md_stream(const hy_md *md)
{
    return md->streams.main;
}

hy_status hy_md_copy_on_device(hy_md *md, bool forces, hy_mem *to, hy_error *err)
{
    enum { GROUP = 256 };
    const hy_atoms *a = &md->atoms;
    hy_kernel *copy;

    if (!forces && md->system->hamiltonian.walls.count > 0)
        return hy_fail(err, HY_UNSUPPORTED, "not implemented: positions on the device, with walls");
    if (hy_mem_bytes(to) / sizeof(float[3]) < (size_t)a->layout.atoms)
        return hy_fail(err, HY_INVALID, "the array is too short for %d atoms", a->layout.atoms);
    HY_TRY(hy_kernel_get(a->dev, &hy_source_vectors, "hy_copy_vectors", NULL, &copy, err));
    HY_LAUNCH(md->streams.main, copy, hy_grid_for(a->dev, a->layout.atoms, GROUP),
              HY_INT(a->layout.atoms), HY_BUF(a->id_of),
              HY_MEM(forces ? md->kept_forces.mem : a->x.mem), HY_MEM(to));
    return hy_stream_wait(md->streams.main, err);
}

static hy_box stretched_box(const hy_md *md, const hy_md_state *state)
{
    const float(*b)[3] = state->box;

    return hy_stretched(hy_make_box(b[0][0], b[1][0], b[1][1], b[2][0], b[2][1], b[2][2]),
                        hy_box_stretch(md->system));
}

static hy_status save_velocities(hy_md *md, hy_float4_buffer v, hy_md_state *state, hy_error *err)
{
    HY_TRY(transfer(md, v, state->v, false, err));
    if (state->x && state->v)
        hy_vsites_fill_velocities(md->vsites, stretched_box(md, state), state->x, state->v);
    return HY_OK;
}

/* For a task that takes a state `with_x` and `with_v`, or not. Release them after a failure too. */
static hy_status allocate_own_state(const hy_md *md, const hy_task *task, hy_md_state *own,
                                    hy_error *err)
{
    own->v = NULL;
    HY_TRY(allocate_own(md, task->with_x, &own->x, err));
    return allocate_own(md, task->with_v, &own->v, err);
}

/* Gives the state in `data` the kept velocities. Those of virtual sites follow from its positions
 * and its box. */
hy_status hy_task_full_step(hy_md *md, const hy_task *task, hy_error *err)
{
    const hy_float4_buffer kept = hy_kept_vectors(md, HY_KEPT_VELOCITIES);
    hy_md_state *whole = task->data;

    if (!md->domains)
        return save_velocities(md, kept, whole, err);

    const hy_comm *comm = md->domains->own.comm;
    hy_md_state own = whole ? *whole : (hy_md_state){0};
    hy_status status = allocate_own_state(md, task, &own, err);

    hy_comm_broadcast(comm, own.box, sizeof own.box);
    if (status == HY_OK)
        status = hy_scatter_vectors(md, whole ? whole->x : NULL, own.x, err);
    if (status == HY_OK)
        status = hy_comm_agree(comm, save_velocities(md, kept, &own, err), err);
    if (status == HY_OK)
        status = hy_gather_vectors(md, own.v, whole ? whole->v : NULL, err);
    free(own.x);
    free(own.v);
    return status;
}

static hy_status do_with_state(hy_md *md, hy_task_kind kind, const hy_md_state *state,
                               hy_error *err)
{
    return hy_do(md, (hy_task){kind, .with_x = state->x, .with_v = state->v, .data = (void *)state},
                 err);
}

hy_status hy_md_full_step_velocities(hy_md *md, hy_md_state *state, hy_error *err)
{
    if (!md->verlet)
        return hy_fail(err, HY_INVALID, "only velocity Verlet has velocities at full steps");
    return do_with_state(md, HY_TASK_FULL_STEP, state, err);
}

#define COPY(to, from)                                                                             \
    ((void)sizeof(char[sizeof(to) == sizeof(from) ? 1 : -1]), memcpy(&(to), &(from), sizeof(to)))

static void undo_stretch(const hy_md *md, hy_box box, int atoms, hy_md_state *state)
{
    const float stretch = hy_box_stretch(md->system);

    state->box[2][2] = hy_unstretched(box, stretch).cz;
    for (int i = 0; state->x && i < atoms; i++)
        state->x[i][2] = hy_unstretched_z(state->x[i][2], box.cz, stretch);
}

bool hy_md_relaxes(const hy_md *md)
{
    return md->modules.relaxes;
}

hy_status hy_md_relaxed_positions(hy_md *md, hy_md_state *state, hy_error *err)
{
    HY_TRY(hy_move_vectors(md, HY_RELAXED_POSITIONS, state->x, false, err));
    if (md->system->hamiltonian.walls.count > 0)
        undo_stretch(md, stretched_box(md, state), md->plan.atoms, state);
    return HY_OK;
}

static hy_status save(hy_md *md, hy_md_state *state, hy_error *err)
{
    hy_coupling_state c;
    hy_box box;

    HY_TRY(HY_DOWNLOAD_ON(md->streams.main, &md->coupling.state, &c, 1, err));
    HY_TRY(HY_DOWNLOAD_ON(md->streams.main, &md->atoms.box, &box, 1, err));

    const float edges[3][3] = {{box.ax, 0, 0}, {box.bx, box.by, 0}, {box.cx, box.cy, box.cz}};

    state->step = md->step;
    state->has_kinetic = hy_step_measures_kinetic(md, md->step - 1);
    COPY(state->box, edges);
    COPY(state->box_relative, c.box_relative);
    COPY(state->box_velocity, c.box_velocity);
    COPY(state->previous_pressure, c.previous_pressure);
    COPY(state->barostat_integral, c.barostat_integral);
    COPY(state->thermostat_integral, c.thermostat_integral);
    COPY(state->nose_hoover_xi, c.nose_hoover_xi);
    COPY(state->nose_hoover_velocity, c.nose_hoover_velocity);
    COPY(state->half_step_kinetic, c.kinetic);
    HY_TRY(hy_verlet_save(md->verlet, md->step, box, err));
    hy_order_save(&md->order);
    HY_TRY(hy_modules_save(&md->modules, err));
    HY_TRY(hy_registry_download(&md->registry, md->streams.main, err));
    state->methods = md->registry.state;
    state->method_count = md->registry.state_count;
    state->new_positions = false;
    HY_TRY(transfer(md, md->atoms.x, state->x, false, err));
    if (md->system->hamiltonian.walls.count > 0)
        undo_stretch(md, box, md->atoms.layout.atoms, state);
    return save_velocities(md, md->atoms.v, state, err);
}

/* To `data`, with positions and velocities if it is `with_x` and `with_v`. */
hy_status hy_task_save(hy_md *md, const hy_task *task, hy_error *err)
{
    const hy_domains *d = md->domains;
    hy_md_state *whole = task->data;
    hy_md_state own = {0};

    if (!d)
        return save(md, whole, err);

    hy_status status = allocate_own_state(md, task, &own, err);

    if (status == HY_OK)
        status = hy_comm_agree(d->own.comm, save(md, &own, err), err);
    if (status == HY_OK)
        status = hy_gather_vectors(md, own.x, whole ? whole->x : NULL, err);
    if (status == HY_OK)
        status = hy_gather_vectors(md, own.v, whole ? whole->v : NULL, err);
    free(own.x);
    free(own.v);
    if (whole && status == HY_OK) {
        own.x = whole->x;
        own.v = whole->v;
        *whole = own;
        memcpy(d->saved, d->division,
               hy_division_words(d->divider.molecule_count) * sizeof *d->saved);
    }
    return status;
}

hy_status hy_md_save(hy_md *md, hy_md_state *state, hy_error *err)
{
    return do_with_state(md, HY_TASK_SAVE, state, err);
}

double hy_md_state_lambda(const hy_md_state *state, const hy_system *system, hy_lambda_kind kind)
{
    const hy_array *moved = hy_find_array(state->methods, state->method_count, HY_STATE_LAMBDA);

    return moved ? hy_lambda_in(system, kind, state->step, (int)*(const double *)moved->values)
                 : hy_lambda_at(system, kind, state->step);
}

static hy_status check_box(const hy_md *md, const float edges[3][3], hy_box box, hy_error *err)
{
    const double cutoff = md->coupling.settings.cutoff;

    if (edges[0][1] != 0 || edges[0][2] != 0 || edges[1][2] != 0 ||
        !(box.ax > 0 && box.by > 0 && box.cz > 0) || !isfinite(hy_box_volume(box)))
        return hy_fail(err, HY_INVALID,
                       "the box must be lower triangular, with a positive diagonal");
    if (!(hy_box_width(box) >= (float)(2 * cutoff)))
        return hy_fail(err, HY_INVALID,
                       "the box is %.4f nm wide, less than twice the cut-off of %.4g nm",
                       hy_box_width(box), cutoff);
    if (!hy_images_suffice(box, (float)md->info.list_radius))
        return hy_fail(err, HY_INVALID,
                       "the box is too thin or too skewed for a pair list of %.3f nm",
                       md->info.list_radius);
    return HY_OK;
}

static hy_status check_vectors(const hy_md *md, const char *what, float (*a)[3], hy_error *err)
{
    const float limit = 1e4F; /* Beyond it a float does not hold a position to 0.001 nm. */

    for (int i = 0; a && i < md->plan.atoms; i++)
        if (!(fabsf(a[i][0]) < limit && fabsf(a[i][1]) < limit && fabsf(a[i][2]) < limit))
            return hy_fail(err, HY_INVALID, "the %s of atom %d is not a number below %.0f", what,
                           i + 1, limit);
    return HY_OK;
}

/* `whole` is the state of all atoms in the leader of several domains, and otherwise NULL. */
static hy_status restore(hy_md *md, const hy_md_state *state, const hy_md_state *whole,
                         hy_error *err)
{
    const hy_box box = stretched_box(md, state);
    hy_coupling_state c = {0};

    HY_TRY(hy_modules_check(&md->modules, box, state->x, err));
    COPY(c.box_relative, state->box_relative);
    COPY(c.box_velocity, state->box_velocity);
    COPY(c.previous_pressure, state->previous_pressure);
    COPY(c.barostat_integral, state->barostat_integral);
    COPY(c.thermostat_integral, state->thermostat_integral);
    COPY(c.nose_hoover_xi, state->nose_hoover_xi);
    COPY(c.nose_hoover_velocity, state->nose_hoover_velocity);
    COPY(c.kinetic, state->half_step_kinetic);
    HY_TRY(HY_UPLOAD_ON(md->streams.main, &md->coupling.state, &c, 1, err));
    HY_TRY(hy_registry_restore(&md->registry, md->streams.main, state->methods, state->method_count,
                               state->new_positions ? HY_STATE_OF_POSITIONS : 0, err));
    HY_TRY(hy_order_restore(&md->order, err));
    HY_TRY(hy_verlet_restore(md->verlet, state->step, box, err));
    HY_TRY(hy_atoms_set_box(&md->atoms, box, err));
    HY_TRY(transfer(md, md->atoms.x, state->x, true, err));
    HY_TRY(transfer(md, md->atoms.v, state->v, true, err));
    hy_vsites_keep_positions(md->vsites, md->keeps_sites);
    hy_vsites_construct(md->vsites, md->streams.main);
    HY_TRY(hy_modules_restore(&md->modules,
                              &(hy_restored){md->streams.main, state->step, md->time_of_step_0, box,
                                             md->is_rerun, whole ? whole->x : NULL,
                                             whole ? whole->v : NULL},
                              err));
    md->step = md->start_step = state->step;
    md->start_kinetic = state->has_kinetic;
    md->box_has_strayed = !hy_range_holds(md->coupling.settings.box_range, box);
    md->minimiser.trials = 0;
    return HY_OK;
}

/* All that the other domains need of the leader's, but for the vectors. */
typedef struct {
    hy_md_state state;
    double time_of_step_0;
    bool is_rerun, keeps_sites;
} announcement;

/* From `data`, which is `with_x` and `with_v` or not. */
hy_status hy_task_restore(hy_md *md, const hy_task *task, hy_error *err)
{
    const hy_md_state *whole = task->data;
    announcement a = {.time_of_step_0 = md->time_of_step_0,
                      .is_rerun = md->is_rerun,
                      .keeps_sites = md->keeps_sites};
    hy_md_state *own = &a.state;

    if (!md->domains)
        return restore(md, whole, NULL, err);
    if (whole)
        *own = *whole;
    hy_comm_broadcast(md->domains->own.comm, &a, sizeof a);
    md->time_of_step_0 = a.time_of_step_0;
    md->is_rerun = a.is_rerun;
    md->keeps_sites = a.keeps_sites;
    md->list_has_room = false; /* A trial search tells whether the division suits. */
    own->method_count = whole ? own->method_count : 0;

    hy_status status = allocate_own_state(md, task, own, err);

    if (status == HY_OK)
        status = hy_scatter_vectors(md, whole ? whole->x : NULL, own->x, err);
    if (status == HY_OK)
        status = hy_scatter_vectors(md, whole ? whole->v : NULL, own->v, err);
    if (status == HY_OK)
        status = restore(md, own, whole, err);
    free(own->x);
    free(own->v);
    return status;
}

hy_status hy_set_state(hy_md *md, const hy_md_state *state, hy_error *err)
{
    return do_with_state(md, HY_TASK_RESTORE, state, err);
}

hy_status hy_md_restore(hy_md *md, const hy_md_state *state, hy_error *err)
{
    HY_TRY(check_box(md, state->box, stretched_box(md, state), err));
    HY_TRY(check_vectors(md, "position", state->x, err));
    HY_TRY(check_vectors(md, "velocity", state->v, err));
    if (md->domains) {
        md->domains->outgrown.times = 0;
        HY_TRY(hy_adopt_division(md, state, err));
    }
    return hy_set_state(md, state, err);
}

hy_status hy_md_load_frame(hy_md *md, const hy_md_state *frame, double time, bool place_sites,
                           hy_error *err)
{
    md->time_of_step_0 = time - (double)frame->step * md->system->protocol.dt;
    md->is_rerun = true;
    md->keeps_sites = !place_sites;
    return hy_md_restore(md, frame, err);
}
