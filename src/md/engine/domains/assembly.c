/* Gives each domain its part of the system, and has it make its parts of the engine. */
#include "base/alloc.h"
#include "base/simd_level.h"
#include "comm/trial.h"
#include "md/engine/domains/domains.h"
#include "md/engine/simulation.h"
#include "system/packed.h"
#include "system/part.h"

#include <string.h>

/* The mesh's messages have the layout of one kind of device. */
static hy_status check_alike(const hy_md *md, hy_error *err)
{
    const hy_comm *comm = md->domains->own.comm;
    struct {
        hy_backend backend;
        hy_simd_level level;
        size_t local_bytes;
    } kinds[HY_MAX_RANKS] = {{0}};
    const hy_device_info *info = hy_device_describe(md->dev);

    kinds[comm->rank].backend = info->backend;
    kinds[comm->rank].local_bytes = info->local_bytes;
    if (info->backend == HY_BACKEND_HOST)
        (void)hy_simd_select(&kinds[comm->rank].level, NULL);
    hy_comm_gather_everywhere(comm, kinds, sizeof *kinds);
    for (int rank = 1; rank < comm->count; rank++)
        if (kinds[rank].backend != kinds[0].backend || kinds[rank].level != kinds[0].level ||
            kinds[rank].local_bytes != kinds[0].local_bytes)
            return hy_fail(
                err, HY_UNSUPPORTED,
                "not implemented: domains on unlike devices, as 0 and %d "
                "are. They need the same back end and local memory, or CPUs with the same "
                "vector instructions",
                rank);
    return HY_OK;
}

hy_status hy_task_greet(hy_md *md, const hy_task *task, hy_error *err)
{
    const hy_domains *d = md->domains;
    const hy_comm *comm = d->own.comm;
    const hy_status status = md->dev
                                 ? hy_device_check_for_dynamics(hy_device_describe(md->dev), err)
                                 : hy_fail(err, d->no_device->status, "%s", d->no_device->message);

    (void)task;
    if (status != HY_OK)
        hy_error_prefix(err, "domain %d", comm->rank);
    HY_TRY(hy_comm_agree(comm, status, err));
    HY_TRY(check_alike(md, err));
    return hy_try_transport(comm, md->dev, err);
}

hy_status hy_task_dismantle(hy_md *md, const hy_task *task, hy_error *err)
{
    hy_domains *d = md->domains;

    (void)task;
    if (md->streams.main)
        (void)hy_stream_wait(md->streams.main, NULL);
    /* Others may read this domain's messages until they too are idle. */
    (void)hy_comm_agree(d->own.comm, HY_OK, err);
    hy_release_parts(md);
    if (d->own.link)
        d->waited += hy_link_take_waiting_time(d->own.link);
    hy_link_destroy(d->own.link);
    free(d->part);
    free(d->id_of);
    d->own = (hy_domain){.comm = d->own.comm};
    d->largest_force = (hy_sharing){0};
    d->part = NULL;
    d->id_of = NULL;
    d->is_assembled = false;
    return HY_OK;
}

/* One rank's system, and its atoms' numbers. The leader holds one such system at a time. */
static hy_status hand_out(hy_md *md, int rank, int first_id, hy_error *err)
{
    hy_domains *d = md->domains;
    const hy_comm *comm = d->own.comm;
    const int atoms = d->regions.region[rank].atoms;
    hy_status status = HY_OK;
    char *bytes = NULL;
    size_t size = 0;

    if (comm->rank == 0)
        status = hy_pack_part(md->whole, d->ids + first_id, atoms, rank == 0, &bytes, &size, err);
    hy_comm_send_to(comm, rank, &size, sizeof size);
    if (comm->rank == rank && rank > 0)
        status = HY_NEW(&bytes, size, err);
    if (comm->rank == rank && status == HY_OK)
        status = HY_NEW(&d->id_of, atoms, err);
    status = hy_comm_agree(comm, status, err);
    if (status == HY_OK) {
        hy_comm_send_to(comm, rank, bytes, size);
        hy_comm_send_to(comm, rank, comm->rank == 0 ? d->ids + first_id : d->id_of,
                        atoms * sizeof *d->ids);
    }
    if (comm->rank == rank)
        d->part = bytes;
    else
        free(bytes);
    return status;
}

static void renumber(void *local_of, int *atom)
{
    *atom = ((const int32_t *)local_of)[*atom];
}

/* The leader's methods name atoms by their numbers in its own system. */
static void number_leaders_atoms(hy_md *md)
{
    hy_domains *d = md->domains;
    const int atoms = d->regions.region[0].atoms;

    memcpy(d->id_of, d->ids, atoms * sizeof *d->ids);
    memset(d->local_of, -1, md->plan.atoms * sizeof *d->local_of);
    for (int atom = 0; atom < atoms; atom++)
        d->local_of[d->id_of[atom]] = atom;
    hy_visit_named_atoms(md->system, renumber, d->local_of);
}

static hy_status make_parts(hy_md *md, hy_error *err)
{
    hy_domains *d = md->domains;
    const hy_atoms *a = &md->atoms;

    if (d->regions.region[d->own.comm->rank].atoms + hy_own_room(&d->own).atoms >
        HY_MD_MAX_DOMAIN_ATOMS)
        return hy_fail(err, HY_UNSUPPORTED,
                       "domain %d would hold more than %d atoms, with its halo. Use "
                       "more domains",
                       d->own.comm->rank, HY_MD_MAX_DOMAIN_ATOMS);
    HY_TRY(hy_model_of_part(&md->plan, md->system, &md->model, err));
    HY_TRY(hy_create_parts(md, err));
    HY_TRY(HY_UPLOAD(&a->id_of, d->id_of, a->layout.atoms, err));
    HY_TRY(hy_pairs_add_halo(md->pairs, md->system, err));

    const hy_span largest[HY_MAX_SPANS] = {
        {a->progress.mem, offsetof(hy_progress, largest_force), sizeof(int32_t)}};

    /* A checkpoint of GROMACS 2019 or earlier has no room for it. */
    if (hy_leads(&d->own) && !md->system->protocol.keeps_input_order)
        hy_register_state(&md->registry,
                          (hy_array){HY_STATE_DIVISION, HY_INTS,
                                     hy_division_words(d->divider.molecule_count), d->saved},
                          NULL, HY_STATE_OF_ENSEMBLE | HY_STATE_DISPENSABLE);
    return hy_sharing_init(&d->largest_force, a, HY_TAKE_MAX, largest, err);
}

hy_status hy_task_assemble(hy_md *md, const hy_task *task, hy_error *err)
{
    hy_domains *d = md->domains;
    const hy_comm *comm = d->own.comm;

    (void)hy_task_dismantle(md, task, err);
    hy_comm_broadcast(comm, &md->plan, sizeof md->plan);
    hy_comm_broadcast(comm, &d->regions, sizeof d->regions);
    for (int rank = 0, first = 0; rank < comm->count; first += d->regions.region[rank++].atoms)
        HY_TRY(hand_out(md, rank, first, err));
    md->system = hy_system_unpack(d->part);
    if (comm->rank == 0)
        number_leaders_atoms(md);
    d->own = (hy_domain){.comm = comm,
                         .regions = &d->regions,
                         .total_atoms = md->plan.atoms,
                         .has_perturbed_atoms = md->plan.perturbed.atoms > 0};
    HY_TRY(hy_link_create(comm, md->dev, &d->own.link, err));
    HY_TRY(hy_comm_agree(comm, make_parts(md, err), err));
    HY_TRY(hy_link_connect(d->own.link, err));
    d->is_assembled = true;
    return HY_OK;
}

hy_status hy_reassemble(hy_md *md, hy_division *division, hy_error *err)
{
    hy_domains *d = md->domains;
    const bool has_host_force = md->host.count > 0;
    const hy_host_force force =
        has_host_force ? *hy_host_force_at(&md->host, 0) : (hy_host_force){0};

    free(d->division);
    d->division = division;
    d->regions = division->regions;
    d->outgrown.why = 0;
    d->divisions++;
    memset(d->named, false, d->divider.molecule_count * sizeof *d->named);
    for (int m = 0; m < division->first_molecule[1]; m++)
        d->named[division->molecules[m] & ~HY_NAMED] = division->molecules[m] & HY_NAMED;
    hy_list_atoms(&d->divider, division, d->ids);
    HY_TRY(hy_do(md, (hy_task){.kind = HY_TASK_ASSEMBLE}, err));
    HY_TRY(hy_md_set_warnings(md, md->warnings, err));
    return has_host_force ? hy_md_add_host_force(md, &force, err) : HY_OK;
}

static hy_status plan(hy_md *md, hy_error *err)
{
    hy_pair_model model = {0};
    const hy_status status = hy_plan_simulation(md->dev, md->whole, &md->plan, &model, err);

    hy_pair_model_release(&model);
    return status;
}

hy_status hy_domains_create(hy_md *md, hy_crew *crew, hy_error *err)
{
    const int atoms = md->whole->topology.atom_count;
    hy_division *division;
    int engine = 0;

    while (engine < HY_CREW_ENGINES && crew->is_busy[engine])
        engine++;
    if (engine == HY_CREW_ENGINES)
        return hy_fail(err, HY_INVALID, "these domains have %d simulations already", engine);
    HY_TRY(HY_NEW(&md->domains, 1, err));

    hy_domains *d = md->domains;

    *d = (hy_domains){.own.comm = &crew->comm, .crew = crew, .engine = engine};
    crew->is_busy[engine] = true;
    HY_TRY(hy_do(md, (hy_task){.kind = HY_TASK_GREET}, err));
    HY_TRY(plan(md, err));
    HY_TRY(hy_divider_init(&d->divider, md->whole, md->plan.search.cells, crew->comm.count,
                           hy_device_describe(md->dev)->backend == HY_BACKEND_HOST, err));
    HY_TRY(HY_NEW(&d->ids, atoms, err));
    HY_TRY(HY_NEW(&d->local_of, atoms, err));
    HY_TRY(HY_NEW(&d->named, d->divider.molecule_count, err));
    HY_TRY(HY_NEW(&d->saved, hy_division_words(d->divider.molecule_count), err));
    HY_TRY(hy_divide(&d->divider, hy_first_wishes(md), &division, err));
    return hy_reassemble(md, division, err);
}

void hy_domains_destroy(hy_md *md)
{
    hy_domains *d = md->domains;

    hy_queue(md, (hy_task){.kind = HY_TASK_DISMANTLE});
    d->crew->is_busy[d->engine] = false;
    hy_divider_release(&d->divider);
    free(d->division);
    free(d->saved);
    free(d->ids);
    free(d->local_of);
    free(d->named);
    free(d);
}
