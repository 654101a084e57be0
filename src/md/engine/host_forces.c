#include "base/alloc.h"
#include "md/engine/host_transfer.h"
#include "md/engine/simulation.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

HY_SOURCE(host_forces);

enum {
    GROUP = 128,
    MOST_KEPT_FORCES = 1 << 20 /* 16 MB; beyond them, a snapshot costs less than the crossing. */
};

/* An array that both sides use. Kernels reach pinned memory directly, which saves the latency of a
 * copy; under OpenCL `mem` is a copy on the device. */
typedef struct {
    void *host; /* NULL if the array stays on the device. */
    hy_mem *mem;
    bool is_copy;
} shared_array;

/* What a force asked for at one step, and what it answered. */
typedef struct {
    bool acts, needs_potential, answered;
    int count;
    int first; /* Of its forces, in the history. */
    double scale;
    hy_host_totals totals;
} exchange;

typedef struct hy_host_link {
    hy_host_force force;
    int term;
    hy_event *sent;
    shared_array header, x, f;

    int atom_count;     /* Of the latest request. */
    int32_t *atoms;     /* Their local indices; pinned. */
    bool atoms_changed; /* Since they were uploaded. */
    hy_int_buffer device_atoms;

    exchange exchanges[HY_MAX_RECORDS]; /* Since the snapshot. */
    hy_int4_buffer history;
    int kept, most_kept; /* Forces in the history, which has room for one step beyond most_kept. */
} host_link;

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
    const shared_array *arrays[] = {&link->header, &link->x, &link->f};

    for (size_t i = 0; i < HY_COUNT(arrays); i++) {
        hy_mem_free(arrays[i]->mem);
        hy_pinned_free(dev, arrays[i]->host);
    }
    hy_pinned_free(dev, link->atoms);
    HY_FREE(&link->device_atoms);
    HY_FREE(&link->history);
    hy_event_destroy(link->sent);
    free(link);
}

void hy_host_release(hy_host_forces *host, hy_device *dev)
{
    while (host->count > 0)
        destroy_link(host->link[--host->count], dev);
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

static hy_status set_up(hy_md *md, host_link *link, hy_error *err)
{
    hy_host_forces *host = &md->host;
    hy_device *dev = md->atoms.dev;
    const size_t atoms = md->atoms.layout.atoms;

    link->most_kept = (int)HY_MIN(atoms * md->info.search_interval, (size_t)MOST_KEPT_FORCES);
    HY_TRY(hy_kernel_get(dev, &hy_source_host_forces, "hy_send_positions", NULL, &host->send, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_host_forces, "hy_scale_forces", NULL, &host->scale, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_host_forces, "hy_add_host_forces", NULL, &host->add, err));
    HY_TRY(hy_event_create(dev, false, &link->sent, err));
    HY_TRY(share(dev, sizeof(hy_host_header), false, &link->header, err));
    HY_TRY(share(dev, atoms * sizeof(float[3]), link->force.on_device, &link->x, err));
    HY_TRY(share(dev, atoms * sizeof(float[3]), link->force.on_device, &link->f, err));
    HY_TRY(HY_NEW_PINNED(dev, &link->atoms, atoms, err));
    HY_TRY(HY_ALLOC(dev, &link->device_atoms, atoms, err));
    HY_TRY(HY_ALLOC(dev, &link->history, link->most_kept + atoms, err));
    /* Snapshots may now fall between searches, where nothing renews the sorted positions. */
    if (host->count == 0)
        hy_register_snapshot(&md->registry, md->atoms.sorted_x.mem);
    return register_energy(md, link, err);
}

hy_status hy_md_add_host_force(hy_md *md, const hy_host_force *force, hy_error *err)
{
    host_link *link = NULL;

    if (md->modules.relaxes)
        return hy_fail(err, HY_UNSUPPORTED,
                       "not implemented: shell particles with PLUMED or another outside force");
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
    hy_start_here(md);
    return HY_OK;
}

bool hy_md_host_stopped(const hy_md *md)
{
    return md->host.stops;
}

void hy_host_forget(hy_host_forces *host)
{
    host->requested = 0;
    for (int i = 0; i < host->count; i++)
        host->link[i]->kept = 0;
}

bool hy_host_is_full(const hy_host_forces *host)
{
    for (int i = 0; i < host->count; i++)
        if (host->link[i]->kept > host->link[i]->most_kept)
            return true;
    return false;
}

bool hy_host_interrupts(const hy_host_forces *host)
{
    const bool is_newest = host->age + 1 == host->requested;

    return host->device_failed || host->failure.status != HY_OK ||
           (is_newest && (host->stops || hy_host_is_full(host)));
}

hy_status hy_host_take_failure(hy_host_forces *host, hy_error *err)
{
    const hy_status status = host->failure.status;

    host->failure.status = HY_OK;
    return status == HY_OK ? HY_OK : hy_fail(err, status, "%s", host->failure.message);
}

/* An upload of the earlier atoms has ended, as the host has since waited for their positions. */
static hy_status take_atoms(host_link *link, const hy_host_request *request, const hy_md *md,
                            hy_error *err)
{
    const int limit = md->atoms.layout.atoms;

    if (request->count < 0 || request->count > limit)
        return hy_fail(err, HY_INVALID, "an outside force asks for %d atoms of %d", request->count,
                       limit);
    link->atoms_changed |= request->count != link->atom_count;
    link->atom_count = request->count;
    for (int i = 0; i < request->count; i++) {
        const int32_t atom = request->atoms ? request->atoms[i] : i;

        if (atom < 0 || atom >= limit)
            return hy_fail(err, HY_INVALID, "an outside force asks for atom %lld of %d", atom + 1LL,
                           limit);
        link->atoms_changed |= link->atoms[i] != hy_local_of(&md->order, atom);
        link->atoms[i] = hy_local_of(&md->order, atom);
    }
    return HY_OK;
}

static hy_status take_request(const hy_md *md, host_link *link, exchange *e, hy_error *err)
{
    hy_host_request request = {.acts = true, .count = md->atoms.layout.atoms};

    if (link->force.request)
        HY_TRY(link->force.request(link->force.context, md->step, &request, err));
    *e = (exchange){.acts = request.acts,
                    .needs_potential = request.acts && request.needs_potential,
                    .count = request.count};
    if (e->needs_potential && md->mts)
        return hy_fail(err, HY_UNSUPPORTED,
                       "a force that depends on the potential energy is not implemented with mts");
    return request.acts ? take_atoms(link, &request, md, err) : HY_OK;
}

bool hy_host_prepare(hy_md *md, int age, bool is_step)
{
    hy_host_forces *host = &md->host;
    bool needs_potential = false;

    host->age = age;
    host->is_step = is_step;
    host->device_failed = false;
    for (int i = 0; i < host->count && host->failure.status == HY_OK; i++) {
        exchange *e = &host->link[i]->exchanges[age];

        if (age == host->requested)
            host->failure.status = take_request(md, host->link[i], e, &host->failure);
        needs_potential |= e->needs_potential;
    }
    if (age == host->requested && host->failure.status == HY_OK)
        host->requested++;
    return needs_potential;
}

/* NULL unless the link takes part in this half of the step. */
static exchange *due_exchange(const hy_host_forces *host, host_link *link, bool with_potential)
{
    exchange *e = &link->exchanges[host->age];
    const bool is_void = host->is_rehearsal || host->device_failed || host->failure.status != HY_OK;

    return !is_void && e->acts && e->needs_potential == with_potential ? e : NULL;
}

static void send(hy_md *md, host_link *link, const exchange *e, hy_stream *stream)
{
    const hy_atoms *a = &md->atoms;

    if (link->atoms_changed && e->count > 0)
        HY_UPLOAD_ASYNC(stream, &link->device_atoms, 0, link->atoms, e->count);
    link->atoms_changed = false;
    HY_LAUNCH(stream, md->host.send, hy_grid_for(a->dev, 3 * e->count + 1, GROUP), HY_INT(e->count),
              HY_INT(e->needs_potential), HY_BUF(md->coupling.device_settings), HY_BUF(a->progress),
              HY_BUF(a->box), HY_BUF(a->sums), HY_BUF(link->device_atoms), HY_BUF(a->x),
              HY_MEM(link->x.mem), HY_MEM(link->header.mem));
    if (link->header.is_copy)
        hy_mem_read_async(stream, link->header.mem, 0, link->header.host, 1,
                          sizeof(hy_host_header));
    if (link->x.is_copy && e->count > 0)
        hy_mem_read_async(stream, link->x.mem, 0, link->x.host, e->count, sizeof(float[3]));
    if (link->force.on_device && e->count > 0)
        hy_mem_clear_async(stream, link->f.mem, 0, e->count, sizeof(float[3]));
    hy_event_record(link->sent, stream);
}

void hy_host_send(hy_md *md, const hy_step *step, bool with_potential)
{
    for (int i = 0; i < md->host.count; i++) {
        const exchange *e = due_exchange(&md->host, md->host.link[i], with_potential);

        if (e && !e->answered)
            send(md, md->host.link[i], e, step->stream);
    }
}

static hy_host_frame frame_of(const hy_md *md, const host_link *link, const hy_step *step,
                              int count)
{
    const hy_host_header *header = link->header.host;
    const hy_box b = header->box;

    return (hy_host_frame){.step = md->step,
                           .time = md->time_of_step_0 + (double)md->step * md->system->protocol.dt,
                           .is_step = md->host.is_step,
                           .wants_virial = step->yield >= HY_YIELD_VIRIAL,
                           .wants_energy = step->yield >= HY_YIELD_ENERGIES,
                           .box = {{b.ax, 0, 0}, {b.bx, b.by, 0}, {b.cx, b.cy, b.cz}},
                           .potential = header->potential,
                           .count = count,
                           .x = link->x.host,
                           .f = link->f.host,
                           .device_x = link->force.on_device ? link->x.mem : NULL,
                           .device_f = link->force.on_device ? link->f.mem : NULL,
                           .stream = step->stream,
                           .scale = 1};
}

/* Leaves the exchange unanswered if the device has failed. */
static hy_status ask(hy_md *md, host_link *link, exchange *e, const hy_step *step, hy_error *err)
{
    const hy_host_header *header = link->header.host;

    HY_TRY(hy_event_wait(link->sent, err));
    md->host.device_failed = header->failed_after < md->step - md->progress[0].first_step ||
                             !isfinite(header->potential);
    if (md->host.device_failed)
        return HY_OK;

    hy_host_frame frame = frame_of(md, link, step, e->count);

    if (frame.f)
        memset(frame.f, 0, e->count * sizeof *frame.f);
    HY_TRY(link->force.compute(link->force.context, &frame, err));
    if (link->f.is_copy && e->count > 0)
        hy_mem_write_async(step->stream, link->f.mem, 0, link->f.host, e->count, sizeof(float[3]));
    if (step->yield >= HY_YIELD_VIRIAL)
        memcpy(e->totals.virial, frame.virial, sizeof frame.virial);
    e->totals.energy = step->yield >= HY_YIELD_ENERGIES ? frame.energy : 0;
    e->scale = e->needs_potential ? frame.scale : 1;
    e->first = link->kept;
    e->answered = true;
    link->kept += e->count;
    md->host.stops |= frame.stop && md->host.is_step;
    return HY_OK;
}

static void add_answer(hy_md *md, const host_link *link, const exchange *e, const hy_step *step,
                       bool fresh)
{
    const hy_atoms *a = &md->atoms;

    if (e->scale != 1)
        HY_LAUNCH(step->stream, md->host.scale, hy_grid_for(a->dev, a->layout.atoms, GROUP),
                  HY_VAL(a->layout), HY_FLOAT((float)(e->scale - 1)),
                  HY_INT(step->yield >= HY_YIELD_VIRIAL), HY_BUF(md->coupling.device_settings),
                  HY_BUF(a->box), HY_BUF(a->slot_of), HY_BUF(a->narrow_force),
                  HY_BUF(a->wide_force), HY_BUF(a->sums));
    HY_LAUNCH(step->stream, md->host.add, hy_grid_for(a->dev, e->count + 1, GROUP),
              HY_VAL(a->layout), HY_VAL(e->totals), HY_INT(e->count), HY_INT(fresh),
              HY_INT(e->first), HY_INT(link->term), HY_BUF(link->device_atoms), HY_MEM(link->f.mem),
              HY_BUF(link->history), HY_BUF(a->wide_force), HY_BUF(a->sums));
}

void hy_host_answer(hy_md *md, const hy_step *step, bool with_potential)
{
    hy_host_forces *host = &md->host;

    for (int i = 0; i < host->count; i++) {
        exchange *e = due_exchange(host, host->link[i], with_potential);
        const bool fresh = e && !e->answered;

        if (fresh)
            host->failure.status = ask(md, host->link[i], e, step, &host->failure);
        if (e && e->answered)
            add_answer(md, host->link[i], e, step, fresh);
    }
}
