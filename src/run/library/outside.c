/* The forces that a program adds through halyard/md.h, as host forces of the engine.
 *
 * The engine hands over atoms that lie in the box. The program gets them without jumps, in the
 * images of simulation->images. A force on the device keeps its own copy of those there.
 */
#include "base/alloc.h"
#include "run/library/follow.h"
#include "run/library/simulation.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

HY_SOURCE(follow);

enum { GROUP = 128, LONGEST_NAME = 63 };

struct hy_outside_force {
    hy_outside_force *next;
    hy_simulation *simulation;
    char name[LONGEST_NAME + 1];
    hy_force_function *function;
    void *context;
    bool uses_no_gpu;
    int count;
    int32_t *atoms;
    float (*x)[3]; /* As the function gets them. */

    /* For a force on the device; otherwise NULL. */
    hy_stream *stream;
    hy_event *done;
    hy_kernel *follow;
    hy_float_buffer followed;
    float (*f)[3]; /* For the virial. */
};

static hy_status request(void *context, int64_t step, hy_host_request *wanted, hy_error *err)
{
    const hy_outside_force *force = context;

    (void)step, (void)err;
    wanted->count = force->count;
    wanted->atoms = force->atoms;
    return HY_OK;
}

static hy_status fail_at(const hy_outside_force *force, const hy_force_call *call, hy_status status,
                         const char *what, hy_error *err)
{
    return hy_fail(err, status, "at step %lld, the force '%s' %s", (long long)call->step,
                   force->name, what);
}

static hy_status call_function(const hy_outside_force *force, hy_force_call *call, hy_error *err)
{
    bool finite;

    if (force->function(force->context, call) != 0)
        return fail_at(force, call, HY_INVALID, "failed", err);
    finite = isfinite(call->energy);
    for (int i = 0; i < 9; i++)
        finite &= isfinite(call->virial[i]);
    if (!finite)
        return fail_at(force, call, HY_INVALID, "gave an energy or a virial that is not finite",
                       err);
    return HY_OK;
}

static hy_status check_forces(const hy_outside_force *force, const hy_force_call *call,
                              const float *f, hy_error *err)
{
    int bad = 0;

    for (int i = 0; i < 3 * force->count; i++) /* Without a branch, this runs on vector units. */
        bad |= !(fabsf(f[i]) <= FLT_MAX);
    for (int i = 0; bad && i < 3 * force->count; i++)
        if (!isfinite(f[i]))
            return hy_fail(err, HY_INVALID,
                           "at step %lld, the force '%s' is not finite on the atom of index %d",
                           (long long)call->step, force->name, force->atoms[i / 3]);
    return HY_OK;
}

/* Whether the atoms push only on each other, and some are over half the box apart. The function
 * may then have taken nearer images than those it was given, and only it knows the virial. */
static bool may_use_other_images(const hy_outside_force *force, const float (*f)[3], hy_box box)
{
    const float half[3] = {box.ax / 2, box.by / 2, box.inv_cz == 0 ? INFINITY : box.cz / 2};
    double net = 0, all = 0;
    bool wide = false;

    for (int d = 0; d < 3; d++) {
        float low = INFINITY, high = -INFINITY;
        double sum = 0;

        for (int i = 0; i < force->count; i++) {
            if (f[i][0] == 0 && f[i][1] == 0 && f[i][2] == 0)
                continue;
            low = fminf(low, force->x[i][d]);
            high = fmaxf(high, force->x[i][d]);
            sum += f[i][d];
            all += fabsf(f[i][d]);
        }
        net += fabs(sum);
        wide |= high - low > half[d];
    }
    return wide && net < 1e-5 * all;
}

static hy_status derive_virial(const hy_outside_force *force, hy_force_call *call,
                               const float (*f)[3], hy_box box, hy_error *err)
{
    const bool coupled = force->simulation->system->protocol.barostat.type != HY_PCOUPL_NO;

    if (coupled && call->is_step && may_use_other_images(force, f, box))
        return fail_at(force, call, HY_INVALID,
                       "acts between atoms that are over half the box apart, so the barostat needs "
                       "its virial. Return that too",
                       err);
    memset(call->virial, 0, sizeof call->virial);
    for (int i = 0; i < force->count; i++)
        for (int k = 0; k < 9; k++)
            call->virial[k] -= 0.5 * force->x[i][k / 3] * f[i][k % 3];
    return HY_OK;
}

static hy_status compute_on_host(hy_outside_force *force, hy_host_frame *frame, hy_box box,
                                 hy_force_call *call, hy_error *err)
{
    float(*images)[3] = force->simulation->images;

    for (int i = 0; i < force->count; i++) {
        memcpy(force->x[i], frame->x[i], sizeof force->x[i]);
        hy_follow_atom(box, force->x[i], images[force->atoms[i]]);
    }
    call->positions = *force->x;
    call->forces = *frame->f;
    HY_TRY(call_function(force, call, err));
    if (call->forces != *frame->f)
        memcpy(frame->f, call->forces, force->count * sizeof *frame->f);
    HY_TRY(check_forces(force, call, *frame->f, err));
    if (call->wants_virial && !call->has_virial)
        return derive_virial(force, call, (const float(*)[3])frame->f, box, err);
    return HY_OK;
}

static hy_status copy_own_forces(hy_outside_force *force, void *own, hy_mem *to, hy_error *err)
{
    hy_mem *from;

    HY_TRY(hy_mem_adopt(force->simulation->dev, own, &from, err));
    hy_mem_copy_async(force->stream, to, 0, from, 0, force->count, sizeof(float[3]));
    hy_mem_free(from);
    return hy_stream_status(force->stream, err);
}

/* Forces that are not finite stop the run as any others do, in the step that they are added. */
static hy_status compute_on_device(hy_outside_force *force, hy_host_frame *frame, hy_box box,
                                   hy_force_call *call, hy_error *err)
{
    hy_stream *stream = force->stream;

    HY_LAUNCH(stream, force->follow, hy_grid_for(force->simulation->dev, force->count, GROUP),
              HY_INT(force->count), HY_VAL(box), HY_MEM(frame->device_x), HY_BUF(force->followed));
    HY_TRY(hy_stream_wait(stream, err));
    call->positions = hy_mem_native(frame->device_x);
    call->forces = hy_mem_native(frame->device_f);
    call->stream = hy_stream_native(stream);
    HY_TRY(call_function(force, call, err));
    if (call->forces != hy_mem_native(frame->device_f))
        HY_TRY(copy_own_forces(force, call->forces, frame->device_f, err));
    hy_event_record(force->done, stream);
    hy_stream_await(frame->stream, force->done);
    if (!call->wants_virial || call->has_virial)
        return HY_OK;
    HY_TRY(hy_stream_wait(stream, err));
    HY_TRY(HY_DOWNLOAD(&force->followed, *force->x, 3 * (size_t)force->count, err));
    HY_TRY(hy_mem_read(frame->device_f, 0, force->f, force->count, sizeof *force->f, err));
    HY_TRY(check_forces(force, call, *force->f, err));
    return derive_virial(force, call, (const float(*)[3])force->f, box, err);
}

static hy_status compute(void *context, hy_host_frame *frame, hy_error *err)
{
    hy_outside_force *force = context;
    const hy_simulation *simulation = force->simulation;
    hy_force_call call = {.step = frame->is_step ? frame->step : hy_simulation_step(simulation),
                          .time = frame->time,
                          .is_step = frame->is_step && !simulation->trying_step,
                          .wants_virial = frame->wants_virial,
                          .count = force->count};

    for (int i = 0; i < 9; i++)
        call.box[i] = (float)frame->box[i / 3][i % 3];

    const float *b = call.box;
    hy_box box = hy_make_box(b[0], b[3], b[4], b[6], b[7], b[8]);

    if (simulation->system->hamiltonian.pbc == HY_PBC_XY)
        box.inv_cz = 0;
    HY_TRY((force->stream ? compute_on_device : compute_on_host)(force, frame, box, &call, err));
    frame->energy = call.energy;
    memcpy(frame->virial, call.virial, sizeof frame->virial);
    return HY_OK;
}

static hy_status attach(hy_outside_force *force, hy_md *md, hy_error *err)
{
    return hy_md_add_host_force(md,
                                &(hy_host_force){.name = force->name,
                                                 .on_device = force->stream != NULL,
                                                 .is_detached = force->uses_no_gpu,
                                                 .context = force,
                                                 .request = request,
                                                 .compute = compute},
                                err);
}

hy_status hy_attach_outside_forces(hy_simulation *simulation, hy_md *md, hy_error *err)
{
    for (hy_outside_force *force = simulation->forces; force; force = force->next)
        HY_TRY(attach(force, md, err));
    return HY_OK;
}

/* Images */

static void gather_images(const hy_outside_force *force, float (*to)[3])
{
    for (int i = 0; i < force->count; i++)
        memcpy(to[i], force->simulation->images[force->atoms[i]], sizeof *to);
}

static void scatter_images(const hy_outside_force *force, float (*from)[3])
{
    for (int i = 0; i < force->count; i++)
        memcpy(force->simulation->images[force->atoms[i]], from[i], sizeof *from);
}

static hy_status send_images(hy_outside_force *force, hy_error *err)
{
    if (!force->stream)
        return HY_OK;
    gather_images(force, force->x);
    return HY_UPLOAD(&force->followed, *force->x, 3 * (size_t)force->count, err);
}

hy_status hy_send_images(hy_simulation *simulation, hy_error *err)
{
    for (hy_outside_force *force = simulation->forces; force; force = force->next)
        HY_TRY(send_images(force, err));
    return HY_OK;
}

hy_status hy_fetch_images(hy_simulation *simulation, hy_error *err)
{
    for (hy_outside_force *force = simulation->forces; force; force = force->next) {
        if (force->stream) {
            HY_TRY(HY_DOWNLOAD(&force->followed, *force->x, 3 * (size_t)force->count, err));
            scatter_images(force, force->x);
        }
    }
    return HY_OK;
}

/* Adding and releasing */

static void destroy(hy_outside_force *force)
{
    if (force->stream)
        (void)hy_stream_wait(force->stream, NULL);
    HY_FREE(&force->followed);
    hy_event_destroy(force->done);
    hy_stream_destroy(force->stream);
    free(force->atoms);
    free(force->x);
    free(force->f);
    free(force);
}

void hy_release_outside_forces(hy_simulation *simulation)
{
    while (simulation->forces) {
        hy_outside_force *force = simulation->forces;

        simulation->forces = force->next;
        destroy(force);
    }
}

static hy_status check_name(const hy_simulation *simulation, const char *name, hy_error *err)
{
    const char *term;
    bool printable = *name && strlen(name) <= LONGEST_NAME;

    for (const char *c = name; *c; c++)
        printable &= *c >= ' ' && *c <= '~';
    if (!printable)
        return hy_fail(err, HY_INVALID, "a force's name must be 1 to %d printable ASCII characters",
                       LONGEST_NAME);
    for (const hy_outside_force *force = simulation->forces; force; force = force->next)
        if (strcmp(force->name, name) == 0)
            return HY_OK;
    for (int i = 0; (term = hy_simulation_term(simulation, i)); i++)
        if (strcasecmp(term, name) == 0)
            return hy_fail(err, HY_INVALID, "there is a term '%s' already", term);
    if (hy_has_recorded_energies(simulation))
        return hy_fail(err, HY_INVALID,
                       "an .edr file that has begun cannot gain the term '%s'; close it first",
                       name);
    return HY_OK;
}

static hy_status take_atoms(hy_outside_force *force, const int32_t *atoms, hy_error *err)
{
    const int limit = hy_simulation_atoms(force->simulation);

    if (force->count < 1 || force->count > limit)
        return hy_fail(err, HY_INVALID, "a force cannot act on %d atoms of %d", force->count,
                       limit);
    HY_TRY(HY_NEW(&force->atoms, force->count, err));
    HY_TRY(HY_NEW(&force->x, force->count, err));
    for (int i = 0; i < force->count; i++) {
        force->atoms[i] = atoms ? atoms[i] : i;
        if (force->atoms[i] < 0 || force->atoms[i] >= limit)
            return hy_fail(err, HY_INVALID, "there is no atom %d among %d", force->atoms[i], limit);
    }
    return HY_OK;
}

static hy_status prepare_device(hy_outside_force *force, hy_error *err)
{
    hy_device *dev = force->simulation->dev;

    HY_TRY(HY_NEW(&force->f, force->count, err));
    HY_TRY(HY_ALLOC(dev, &force->followed, 3 * (size_t)force->count, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_follow, "hy_follow_atoms", NULL, &force->follow, err));
    HY_TRY(hy_event_create(dev, false, &force->done, err));
    return hy_stream_create(dev, true, &force->stream, err);
}

static hy_status set_up(hy_outside_force *force, const int32_t *atoms, unsigned flags,
                        hy_error *err)
{
    hy_simulation *simulation = force->simulation;

    HY_TRY(take_atoms(force, atoms, err));
    HY_TRY(hy_splitting_drop_engine(simulation, err));
    HY_TRY(hy_simulation_renew_images(simulation, err));
    if (flags & HY_FORCE_ON_DEVICE)
        HY_TRY(prepare_device(force, err));
    HY_TRY(send_images(force, err));
    return attach(force, simulation->reader, err);
}

hy_status hy_simulation_add_force(hy_simulation *simulation, const char *name, int count,
                                  const int32_t *atoms, unsigned flags, hy_force_function *function,
                                  void *context, hy_error *err)
{
    hy_outside_force **end = &simulation->forces;
    hy_outside_force *force;

    if (!function || flags > HY_FORCE_USES_NO_GPU)
        return hy_fail(err, HY_INVALID, "a force needs a function, and takes at most one flag");
    HY_TRY(check_name(simulation, name, err));
    HY_TRY(HY_NEW(&force, 1, err));
    *force = (hy_outside_force){.simulation = simulation,
                                .function = function,
                                .context = context,
                                .uses_no_gpu = flags == HY_FORCE_USES_NO_GPU,
                                .count = count};
    snprintf(force->name, sizeof force->name, "%s", name);

    const hy_status status = set_up(force, atoms, flags, err);

    if (status != HY_OK) {
        destroy(force);
        return status;
    }
    while (*end)
        end = &(*end)->next;
    *end = force;
    hy_simulation_choose_terms(simulation);
    return HY_OK;
}
