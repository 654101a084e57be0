#include "base/alloc.h"
#include "md/bias/swap/swap.h"
#include "md/engine/domains/domains.h"
#include "md/engine/host_link.h"
#include "md/engine/simulation.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

HY_SOURCE(host_forces);

_Static_assert((int)HY_HOST_SLOTS > (int)HY_MAX_RECORDS, "no slot is used twice between snapshots");

enum {
    GROUP = 128,
    MOST_KEPT_FORCES = 1 << 20, /* 16 MB; beyond them, a snapshot costs less than the crossing. */
    PATIENCE = 100000           /* About 0.1 s, well within any driver's limit for a kernel. */
};

static hy_status share(hy_device *dev, size_t bytes, bool on_device, shared_array *array,
                       hy_error *err)
{
    if (on_device)
        return hy_mem_alloc(dev, &array->mem, bytes, 1, err);
    array->host = hy_pinned_alloc(dev, bytes, 1, err);
    array->is_copy = hy_device_describe(dev)->backend == HY_BACKEND_OPENCL;
    if (!array->host)
        return HY_NO_MEMORY;
    return array->is_copy ? hy_mem_alloc(dev, &array->mem, bytes, 1, err)
                          : hy_mem_adopt(dev, array->host, &array->mem, err);
}

static void destroy_link(host_link *link, hy_device *dev)
{
    const shared_array *arrays[] = {&link->header, &link->x,     &link->device_f,
                                    &link->ring,   &link->atoms, &link->forces};

    for (size_t i = 0; i < HY_COUNT(arrays); i++) {
        hy_mem_free(arrays[i]->mem);
        hy_pinned_free(dev, arrays[i]->host);
    }
    HY_FREE(&link->device_atoms);
    hy_event_destroy(link->sent);
    free(link);
}

void hy_host_release(hy_host_forces *host, hy_device *dev)
{
    while (host->count > 0)
        destroy_link(host->link[--host->count], dev);
    hy_branch_release(&host->branch);
    HY_FREE(&host->gave_up);
}

static hy_status register_energy(hy_md *md, host_link *link, hy_error *err)
{
    hy_term term = {.unit = "kJ/mol",
                    .place = link->force.beside_potential ? HY_BESIDE_POTENTIAL : HY_IN_POTENTIAL,
                    .order = HY_F_NEURAL_NETWORK};

    link->term = -1;
    if (link->force.name) {
        snprintf(term.name, sizeof term.name, "%s", link->force.name);
        link->term = hy_find_term(&md->registry, term.name);
        if (link->term < 0)
            link->term = hy_register_term(&md->registry, term);
    }
    if (md->registry.err.status != HY_OK)
        return hy_fail(err, md->registry.err.status, "%s", md->registry.err.message);
    return hy_coupling_set_terms(&md->coupling, &md->registry, err);
}

hy_status hy_task_expect_host_force(hy_md *md, const hy_task *task, hy_error *err)
{
    const hy_source *source = &hy_source_host_forces;
    hy_host_forces *host = &md->host;
    hy_device *dev = md->atoms.dev;

    (void)task;
    HY_TRY(hy_kernel_get(dev, source, "hy_send_positions", NULL, &host->send, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_scale_forces", NULL, &host->scale, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_add_host_forces", NULL, &host->add, err));
    HY_TRY(hy_kernel_get(dev, source, "hy_exchange_with_host", NULL, &host->exchange, err));
    HY_TRY(HY_ALLOC(dev, &host->gave_up, 1, err));
    /* A CPU has nothing to gain, and OpenCL shares no memory with a running kernel. */
    host->patience =
        hy_device_describe(dev)->backend == HY_BACKEND_CUDA && !md->domains ? PATIENCE : 0;
    /* Snapshots may now fall between searches, where nothing renews the sorted positions. */
    hy_register_snapshot(&md->registry, md->atoms.sorted_x.mem);
    return hy_branch_init(&host->branch, dev, err);
}

static hy_status set_up(hy_md *md, host_link *link, hy_error *err)
{
    hy_device *dev = md->atoms.dev;
    const size_t atoms = md->atoms.layout.atoms;
    const bool on_device = link->force.on_device;

    link->most_forces = (int)HY_MIN(atoms * HY_MAX_RECORDS, (size_t)MOST_KEPT_FORCES);
    const size_t room = link->most_forces + atoms;

    if (!md->host.branch.stream)
        HY_TRY(hy_do(md, (hy_task){.kind = HY_TASK_EXPECT_HOST_FORCE}, err));
    HY_TRY(hy_event_create(dev, false, &link->sent, err));
    HY_TRY(share(dev, sizeof(hy_host_header), false, &link->header, err));
    HY_TRY(share(dev, atoms * sizeof(float[3]), on_device, &link->x, err));
    HY_TRY(share(dev, on_device ? atoms * sizeof(float[3]) : 0, true, &link->device_f, err));
    HY_TRY(share(dev, HY_HOST_SLOTS * sizeof(hy_host_exchange), false, &link->ring, err));
    HY_TRY(share(dev, room * sizeof(int32_t), false, &link->atoms, err));
    HY_TRY(share(dev, room * sizeof(float[3]), on_device, &link->forces, err));
    HY_TRY(HY_ALLOC(dev, &link->device_atoms, room, err));
    return register_energy(md, link, err);
}

hy_status hy_md_add_host_force(hy_md *md, const hy_host_force *force, hy_error *err)
{
    host_link *link = NULL;

    if (md->modules.relaxes)
        return hy_fail(err, HY_UNSUPPORTED,
                       "not implemented: shell particles with PLUMED or another outside force");
    /* A swap takes steps again that a host force would have seen. */
    if (hy_swap_module.is_used(md->system))
        return hy_fail(err, HY_UNSUPPORTED,
                       "not implemented: ion swapping with PLUMED or another outside force");
    if (md->domains && (md->host.count > 0 || force->on_device))
        return hy_fail(
            err, HY_UNSUPPORTED,
            "not implemented: domains with several outside forces, or with one on the device");
    if (md->host.count == HY_MD_MAX_HOST_FORCES)
        return hy_fail(err, HY_UNSUPPORTED, "a simulation can have at most %d outside forces",
                       HY_MD_MAX_HOST_FORCES);
    HY_TRY(hy_stream_wait(md->streams.main, err));
    HY_TRY(HY_NEW(&link, 1, err));
    link->force = *force;

    const hy_status status = set_up(md, link, err);

    if (status != HY_OK) {
        destroy_link(link, md->atoms.dev);
        return status;
    }
    md->host.link[md->host.count++] = link;
    md->registry.has_host_forces = true;
    md->minimiser.trials = 0;
    hy_forget_recordings(md);
    hy_start_here(md);
    return HY_OK;
}

const hy_host_force *hy_host_force_at(const hy_host_forces *host, int index)
{
    return &host->link[index]->force;
}

bool hy_md_host_stopped(const hy_md *md)
{
    return md->host.stops;
}

bool hy_host_is_detached(const hy_host_forces *host)
{
    for (int i = 0; i < host->count; i++)
        if (!host->link[i]->force.is_detached)
            return false;
    return true;
}

bool hy_host_has_answered(const hy_host_forces *host, int64_t step)
{
    return host->count > 0 && host->is_step &&
           exchange_at(host->link[0], step)->stage == HY_HOST_ANSWERED;
}

void hy_host_forget(hy_host_forces *host)
{
    for (int i = 0; i < host->count; i++) {
        host_link *link = host->link[i];

        for (int slot = 0; slot < HY_HOST_SLOTS; slot++)
            exchange_at(link, slot)->stage = HY_HOST_UNKNOWN;
        link->atom_count = link->force_count = link->uploaded_atoms = 0;
    }
    host->requested = host->verified = 0;
    host->was_slow = false;
}

bool hy_host_is_full(const hy_host_forces *host)
{
    for (int i = 0; i < host->count; i++)
        if (host->link[i]->force_count > host->link[i]->most_forces)
            return true;
    return false;
}

bool hy_host_interrupts(const hy_host_forces *host, bool searched)
{
    const bool is_newest = host->age + 1 == host->requested;

    return host->device_failed || host->failure.status != HY_OK ||
           (searched && host->age >= host->verified) ||
           (is_newest && (host->stops || hy_host_is_full(host)));
}

hy_status hy_host_take_failure(hy_host_forces *host, hy_error *err)
{
    const hy_status status = host->failure.status;

    host->failure.status = HY_OK;
    return status == HY_OK ? HY_OK : hy_fail(err, status, "%s", host->failure.message);
}

/* Requests */

/* A waiting kernel then sees all that was written before. */
static void set_stage(hy_host_exchange *e, int stage)
{
    __atomic_store_n(&e->stage, stage, __ATOMIC_RELEASE);
}

/* With domains, it notes the molecules that must first come to the leader. */
static hy_status check_atoms(const hy_md *md, const hy_host_request *request, hy_error *err)
{
    const int limit = md->plan.atoms;
    hy_domains *d = md->domains;

    if (request->count < 0 || request->count > limit)
        return hy_fail(err, HY_INVALID, "an outside force asks for %d atoms of %d", request->count,
                       limit);
    for (int i = 0; i < request->count; i++) {
        const int32_t atom = request->atoms ? request->atoms[i] : i;

        if (atom < 0 || atom >= limit)
            return hy_fail(err, HY_INVALID, "an outside force asks for atom %lld of %d", atom + 1LL,
                           limit);
        if (d && d->local_of[atom] < 0)
            d->outgrown.why |= HY_OUTGREW_HOME;
    }
    for (int i = 0; i < request->count && d && d->outgrown.why; i++)
        d->named[hy_molecule_of(&d->divider, request->atoms ? request->atoms[i] : i)] = true;
    if (!hy_is_outgrown(d) && request->count > md->atoms.layout.atoms)
        return hy_fail(err, HY_INVALID, "an outside force asks for atoms more than once");
    return HY_OK;
}

static void take_atoms(const hy_md *md, host_link *link, const hy_host_request *request)
{
    int32_t *all = link->atoms.host, *list = all + link->atom_count;

    for (int i = 0; i < request->count; i++) {
        const int32_t atom = request->atoms ? request->atoms[i] : i;

        list[i] = md->domains ? md->domains->local_of[atom] : hy_local_of(&md->order, atom);
    }
    if (link->atom_count == 0 || request->count != link->latest_count ||
        memcmp(list, all + link->latest_first, request->count * sizeof *list) != 0) {
        link->latest_first = link->atom_count;
        link->latest_count = request->count;
        link->atom_count += request->count;
    }
}

/* A step at which the force does not act counts as answered. */
static hy_status take_request(const hy_md *md, host_link *link, hy_error *err)
{
    const int64_t step = md->host.step;
    hy_host_exchange *e = exchange_at(link, step);
    hy_host_request request = {.acts = true, .count = md->plan.atoms};

    if (link->force.request)
        HY_TRY(link->force.request(link->force.context, step, &request, err));
    if (request.acts && request.needs_potential && link->force.is_detached)
        return hy_fail(err, HY_INVALID, "a detached force asks for the potential energy");
    if (request.acts && request.needs_potential && md->mts)
        return hy_fail(err, HY_UNSUPPORTED,
                       "a force that depends on the potential energy is not implemented with mts");
    if (request.acts)
        HY_TRY(check_atoms(md, &request, err));
    if (hy_is_outgrown(md->domains))
        return HY_OK;
    if (request.acts)
        take_atoms(md, link, &request);
    link->also[hy_host_slot(step)].needs_potential = request.acts && request.needs_potential;
    link->also[hy_host_slot(step)].scale = 1;
    e->count = request.acts ? request.count : 0;
    e->first_atom = link->latest_first;
    e->first_force = link->force_count;
    link->force_count += e->count;
    memset(e->total, 0, sizeof e->total);
    set_stage(e, request.acts ? HY_HOST_REQUESTED : HY_HOST_ANSWERED);
    return HY_OK;
}

bool hy_host_prepare(hy_md *md, int64_t step, int age, bool is_step)
{
    hy_host_forces *host = &md->host;
    bool needs_potential = false;

    host->step = step;
    host->age = age;
    host->is_step = is_step;
    host->device_failed = false;
    for (int i = 0; i < host->count && host->failure.status == HY_OK; i++) {
        if (exchange_at(host->link[i], step)->stage == HY_HOST_UNKNOWN)
            host->failure.status = take_request(md, host->link[i], &host->failure);
        needs_potential |= host->link[i]->also[hy_host_slot(step)].needs_potential;
    }
    host->requested = HY_MAX(host->requested, age + 1);
    return needs_potential && host->failure.status == HY_OK;
}

/* Answers */

/* Once the positions have arrived. `stream` is NULL in a served batch. */
hy_status hy_host_call_force(hy_md *md, host_link *link, hy_stream *stream, hy_error *err)
{
    const hy_host_header *header = link->header.host;
    const hy_box b = header->box;
    const int64_t step = md->host.step;
    const bool on_device = link->force.on_device;
    hy_host_exchange *e = exchange_at(link, step);
    hy_host_frame frame = {.step = step,
                           .time = md->time_of_step_0 + (double)step * md->system->protocol.dt,
                           .is_step = md->host.is_step,
                           .wants_virial = header->quantities >= HY_COMPUTE_VIRIAL,
                           .wants_energy = header->quantities >= HY_COMPUTE_ENERGIES,
                           .box = {{b.ax, 0, 0}, {b.bx, b.by, 0}, {b.cx, b.cy, b.cz}},
                           .potential = header->potential,
                           .count = e->count,
                           .x = link->x.host,
                           .f = on_device ? NULL : (float(*)[3])link->forces.host + e->first_force,
                           .device_x = on_device ? link->x.mem : NULL,
                           .device_f = on_device ? link->device_f.mem : NULL,
                           .stream = stream,
                           .scale = 1};

    if (frame.f)
        memset(frame.f, 0, e->count * sizeof *frame.f);
    HY_TRY(link->force.compute(link->force.context, &frame, err));
    if (header->quantities >= HY_COMPUTE_VIRIAL)
        memcpy(e->total, frame.virial, sizeof frame.virial);
    if (header->quantities >= HY_COMPUTE_ENERGIES)
        e->total[HY_HOST_TOTALS - 1] = frame.energy;
    if (link->also[hy_host_slot(step)].needs_potential)
        link->also[hy_host_slot(step)].scale = frame.scale;
    md->host.verified = HY_MAX(md->host.verified, md->host.age);
    md->host.stops |= frame.stop && md->host.is_step;
    set_stage(e, HY_HOST_ANSWERED);
    return HY_OK;
}

/* Step by step */

/* Whether the link takes part in this half of the step. */
static bool is_due(const hy_host_forces *host, const host_link *link, bool with_potential)
{
    return !host->is_rehearsal && !host->device_failed && host->failure.status == HY_OK &&
           link->also[hy_host_slot(host->step)].needs_potential == with_potential;
}

static void upload_atoms(host_link *link, hy_stream *stream)
{
    const int first = link->uploaded_atoms;

    if (first < link->atom_count)
        HY_UPLOAD_ASYNC(stream, &link->device_atoms, first, (int32_t *)link->atoms.host + first,
                        link->atom_count - first);
    link->uploaded_atoms = link->atom_count;
}

static void send(hy_md *md, host_link *link, const hy_step *step, bool with_potential)
{
    const hy_atoms *a = &md->atoms;
    const hy_host_exchange *e = exchange_at(link, md->host.step);
    hy_stream *stream = step->stream;

    upload_atoms(link, stream);
    if (e->stage == HY_HOST_ANSWERED)
        return;
    HY_LAUNCH(stream, md->host.send, hy_grid_for(a->dev, 3 * e->count + 1, GROUP), HY_VAL(*e),
              HY_INT(step->quantities), HY_INT(with_potential),
              HY_BUF(md->coupling.device_settings), HY_BUF(a->progress), HY_BUF(a->box),
              HY_BUF(a->sums), HY_BUF(link->device_atoms), HY_BUF(a->x), HY_MEM(link->x.mem),
              HY_MEM(link->header.mem));
    if (link->header.is_copy)
        hy_mem_read_async(stream, link->header.mem, 0, link->header.host, 1,
                          sizeof(hy_host_header));
    if (link->x.is_copy && e->count > 0)
        hy_mem_read_async(stream, link->x.mem, 0, link->x.host, e->count, sizeof(float[3]));
    if (link->force.on_device && e->count > 0)
        hy_mem_clear_async(stream, link->device_f.mem, 0, e->count, sizeof(float[3]));
    hy_event_record(link->sent, stream);
}

/* Leaves the exchange unanswered if the device has failed. */
static hy_status ask(hy_md *md, host_link *link, hy_stream *stream, hy_error *err)
{
    const hy_host_header *header = link->header.host;
    const hy_host_exchange *e = exchange_at(link, md->host.step);
    const size_t size = sizeof(float[3]);

    HY_TRY(hy_event_wait(link->sent, err));
    md->host.device_failed = header->last_sound_step < md->host.step - md->progress[0].first_step ||
                             !isfinite(header->potential);
    if (md->host.device_failed)
        return HY_OK;
    HY_TRY(hy_host_call_force(md, link, stream, err));
    if (link->forces.is_copy && e->count > 0)
        hy_mem_write_async(stream, link->forces.mem, e->first_force,
                           (char *)link->forces.host + e->first_force * size, e->count, size);
    if (link->force.on_device && e->count > 0)
        hy_mem_copy_async(stream, link->forces.mem, e->first_force, link->device_f.mem, 0, e->count,
                          size);
    return HY_OK;
}

static void scale_forces(hy_md *md, const hy_step *step, double scale)
{
    const hy_atoms *a = &md->atoms;

    if (scale != 1)
        HY_LAUNCH(step->stream, md->host.scale, hy_grid_for(a->dev, a->layout.atoms + 1, GROUP),
                  HY_VAL(a->layout), HY_FLOAT((float)(scale - 1)),
                  HY_INT(step->quantities >= HY_COMPUTE_VIRIAL && hy_leads(a->domain)),
                  HY_BUF(md->coupling.device_settings), HY_BUF(a->box), HY_BUF(a->slot_of),
                  HY_BUF(a->narrow_force), HY_BUF(a->wide_force), HY_BUF(a->sums));
}

void hy_host_share_scale(hy_md *md, const hy_step *step)
{
    const hy_host_forces *host = &md->host;
    const bool scaled = host->count > 0 && is_due(host, host->link[0], true);
    double scale = scaled ? host->link[0]->also[hy_host_slot(host->step)].scale : 1;

    hy_comm_broadcast(md->domains->own.comm, &scale, sizeof scale);
    if (!hy_leads(md->atoms.domain))
        scale_forces(md, step, scale);
}

static void add_answer(hy_md *md, const host_link *link, const hy_step *step)
{
    const hy_atoms *a = &md->atoms;
    const hy_host_exchange *e = exchange_at(link, md->host.step);

    scale_forces(md, step, link->also[hy_host_slot(md->host.step)].scale);
    if (e->count > 0 || step->quantities >= HY_COMPUTE_VIRIAL)
        HY_LAUNCH(step->stream, md->host.add, hy_grid_for(a->dev, e->count + 1, GROUP),
                  HY_VAL(a->layout), HY_VAL(*e), HY_INT(link->term), HY_BUF(link->device_atoms),
                  HY_MEM(link->forces.mem), HY_BUF(a->wide_force), HY_BUF(a->sums));
}

static void queue_exchange(hy_md *md, const hy_step *step)
{
    const hy_host_forces *host = &md->host;
    const host_link *link = host->link[0];
    const hy_atoms *a = &md->atoms;

    HY_LAUNCH(hy_branch_fork(&host->branch, step), host->exchange, hy_grid_for(a->dev, 1, GROUP),
              HY_VAL(a->layout), HY_INT(step->offset), HY_INT(step->quantities), HY_INT(link->term),
              HY_INT(host->patience), HY_BUF(md->coupling.device_settings), HY_BUF(a->progress),
              HY_BUF(a->box), HY_BUF(a->x), HY_MEM(link->ring.mem), HY_MEM(link->atoms.mem),
              HY_MEM(link->forces.mem), HY_MEM(link->x.mem), HY_MEM(link->header.mem),
              HY_BUF(host->gave_up), HY_BUF(a->wide_force), HY_BUF(a->sums));
}

static void join_exchange(hy_md *md, const hy_step *step)
{
    hy_branch_join(&md->host.branch, step);
    if (step->flags & HY_STEP_SEARCH)
        hy_pairs_fetch(md->pairs, step->stream);
}

void hy_host_send(hy_md *md, const hy_step *step, bool with_potential)
{
    const hy_host_forces *host = &md->host;

    if (host->is_serving && !with_potential)
        queue_exchange(md, step);
    for (int i = 0; i < host->count && !host->is_serving; i++)
        if (is_due(host, host->link[i], with_potential))
            send(md, host->link[i], step, with_potential);
}

void hy_host_answer(hy_md *md, const hy_step *step, bool with_potential)
{
    hy_host_forces *host = &md->host;

    if (host->is_serving && with_potential)
        join_exchange(md, step);
    for (int i = 0; i < host->count && !host->is_serving; i++) {
        host_link *link = host->link[i];

        if (is_due(host, link, with_potential) &&
            exchange_at(link, host->step)->stage != HY_HOST_ANSWERED)
            host->failure.status = ask(md, link, step->stream, &host->failure);
        if (is_due(host, link, with_potential))
            add_answer(md, link, step);
    }
}
