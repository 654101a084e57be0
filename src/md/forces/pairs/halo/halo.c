#include "md/forces/pairs/halo/halo.h"

#include "base/alloc.h"
#include "md/domain/sharing.h"
#include "md/forces/pairs/halo/host_step.h"
#include "system/perturbation.h"

#include <string.h>

HY_SOURCE(halo_search);
HY_SOURCE(halo_step);

_Static_assert((int)HY_HALO_RUN == (int)HY_GUEST_RUN, "kernels cannot include domain.h");
_Static_assert(HY_UNTETHERED == 2 * HY_CANDIDATE, "a byte of marks has both");

enum { GROUP = 128, SMALL_GROUP = 32, LEVELS = 2 };

/* The atoms that go out, or those that come in. */
typedef struct {
    int count;
    HY_BUFFER(hy_halo_peer) peers;
    HY_BUFFER(uint8_t) peer_of;
} side;

struct hy_halo {
    hy_atoms *atoms;
    hy_domain *domain;
    hy_guest_tables tables;
    hy_halo_shape shape;
    side out, in;
    hy_int_buffer owner, holds, perturbed, listed, starts;
    HY_BUFFER(uint64_t) needed;
    HY_BUFFER(hy_int2) counts, totals;
    HY_BUFFER(uint8_t) marks;
    hy_sharing held_columns;
    const hy_channel *guests, *positions, *forces[LEVELS];
    hy_kernel *wrap, *mark, *find_needs, *list, *scan, *post_atoms, *take_guests, *copy_trait;
    hy_kernel *post_positions, *take_positions, *post_forces, *take_forces;
};

static hy_status set_up_side(hy_halo *h, side *s, bool outgoing, hy_error *err)
{
    const hy_pair_model *model = h->tables.far->model;
    const int own = h->shape.rank;
    hy_halo_peer peers[HY_MAX_RANKS] = {{0}};
    int exclusions = model->first_excluded[model->atoms];
    uint8_t *peer_of;

    for (int other = 0; other < h->shape.ranks; other++) {
        const hy_guest_room room =
            h->domain->regions->room[outgoing ? own : other][outgoing ? other : own];

        peers[other] = (hy_halo_peer){s->count, room.atoms, exclusions, room.exclusions};
        s->count += room.atoms;
        exclusions += outgoing ? 0 : room.exclusions;
    }
    HY_TRY(HY_ALLOC_FROM(h->atoms->dev, &s->peers, peers, h->shape.ranks, err));
    HY_TRY(HY_NEW(&peer_of, s->count / HY_HALO_RUN, err));
    for (int other = 0; other < h->shape.ranks; other++)
        memset(peer_of + peers[other].first / HY_HALO_RUN, other, peers[other].room / HY_HALO_RUN);

    const hy_status status =
        HY_ALLOC_FROM(h->atoms->dev, &s->peer_of, peer_of, s->count / HY_HALO_RUN, err);

    free(peer_of);
    return status;
}

static hy_status upload_owners(hy_halo *h, int columns, hy_error *err)
{
    const hy_region *region = h->domain->regions->region;
    int32_t *owner;

    HY_TRY(HY_NEW(&owner, columns, err));
    for (int rank = 0; rank < h->shape.ranks; rank++)
        for (int column = region[rank].first_column; column < region[rank].end_column; column++)
            owner[column] = rank;

    const hy_status status = HY_ALLOC_FROM(h->atoms->dev, &h->owner, owner, columns, err);

    free(owner);
    return status;
}

static hy_status upload_perturbed(hy_halo *h, const hy_system *system, hy_error *err)
{
    const int count = hy_find_perturbations(system).atoms;
    int32_t *atoms;

    HY_TRY(HY_NEW(&atoms, count, err));
    for (int atom = 0, found = 0; found < count; atom++)
        if (hy_is_perturbed(system, hy_topology_atom(&system->topology, atom).atom))
            atoms[found++] = atom;

    const hy_status status = HY_ALLOC_FROM(h->atoms->dev, &h->perturbed, atoms, count, err);

    free(atoms);
    return status;
}

/* Marks the exclusion behind each of the home atoms' candidates for far pairs. */
static hy_status upload_marks(hy_halo *h, hy_error *err)
{
    const hy_far_pairs *far = h->tables.far;
    const hy_pair_model *model = far->model;
    hy_int2 *candidates = NULL;
    uint8_t *marks = NULL;
    hy_status status = HY_NO_MEMORY;

    if (!HY_NEW(&candidates, far->home_candidates, err) &&
        !HY_NEW(&marks, model->first_excluded[model->atoms], err))
        status = HY_DOWNLOAD(&far->candidates, candidates, far->home_candidates, err);
    for (int c = 0, e = 0; c < far->home_candidates && status == HY_OK; c++) {
        /* They are in the order of the exclusions. */
        e = HY_MAX(e, model->first_excluded[candidates[c].x & (HY_UNTETHERED - 1)]);
        while (model->excluded[e] != candidates[c].y)
            e++;
        marks[e] = (uint8_t)((HY_CANDIDATE | (candidates[c].x & HY_UNTETHERED)) / HY_CANDIDATE);
    }
    if (status == HY_OK)
        status = HY_ALLOC_FROM(h->atoms->dev, &h->marks, marks, model->first_excluded[model->atoms],
                               err);
    free(candidates);
    free(marks);
    return status;
}

/* A message has so many words for each atom and each exclusion. */
static hy_status add_channel(hy_halo *h, size_t atom_words, size_t exclusion_words, bool goes_home,
                             const hy_channel **channel, hy_error *err)
{
    const int ranks = h->shape.ranks;
    size_t bytes[HY_MAX_RANKS * HY_MAX_RANKS];

    for (int home = 0; home < ranks; home++) {
        for (int host = 0; host < ranks; host++) {
            const hy_guest_room room = h->domain->regions->room[home][host];

            bytes[goes_home ? host * ranks + home : home * ranks + host] =
                sizeof(int32_t) * (atom_words * room.atoms + exclusion_words * room.exclusions);
        }
    }
    return hy_link_add_channel(h->domain->link, bytes, channel, err);
}

static hy_status add_channels(hy_halo *h, const hy_system *system, hy_error *err)
{
    size_t words = 6;

    for (int t = 0; t < h->domain->trait_count; t++)
        words += h->domain->trait[t].words;
    HY_TRY(add_channel(h, words, 1, false, &h->guests, err));
    HY_TRY(add_channel(h, 4, 0, false, &h->positions, err));
    for (int level = 0; level <= (system->protocol.mts.level_count > 0); level++)
        HY_TRY(add_channel(h, 4, 0, true, &h->forces[level], err));
    if (!h->domain->has_perturbed_atoms)
        return HY_OK;
    return hy_sharing_init(&h->held_columns, h->atoms, HY_TAKE_MAX,
                           (hy_span[HY_MAX_SPANS]){hy_span_of(h->holds.mem)}, err);
}

static hy_status get_kernels(hy_halo *h, hy_error *err)
{
    const hy_source *search = &hy_source_halo_search, *step = &hy_source_halo_step;
    const struct {
        const hy_source *source;
        const char *name;
        hy_kernel **kernel;
    } all[] = {{search, "hy_wrap_home_atoms", &h->wrap},
               {search, "hy_mark_columns", &h->mark},
               {search, "hy_find_needs", &h->find_needs},
               {search, "hy_list_needed_atoms", &h->list},
               {search, "hy_scan_needed_atoms", &h->scan},
               {search, "hy_post_atoms", &h->post_atoms},
               {search, "hy_take_guests", &h->take_guests},
               {search, "hy_copy_trait", &h->copy_trait},
               {step, "hy_post_positions", &h->post_positions},
               {step, "hy_take_positions", &h->take_positions},
               {step, "hy_post_forces", &h->post_forces},
               {step, "hy_take_forces", &h->take_forces}};

    for (size_t i = 0; i < HY_COUNT(all); i++)
        if (all[i].source == search || !h->shape.rule.on_host)
            HY_TRY(
                hy_kernel_get(h->atoms->dev, all[i].source, all[i].name, NULL, all[i].kernel, err));
    return HY_OK;
}

hy_status hy_halo_create(const hy_system *system, hy_guest_tables tables, hy_halo **out,
                         hy_error *err)
{
    const hy_far_pairs *far = tables.far;
    hy_atoms *atoms = far->atoms;
    hy_device *dev = atoms->dev;
    const hy_comm *comm = atoms->domain->comm;
    const int columns = atoms->cells.columns_x * atoms->cells.columns_y;

    HY_TRY(HY_NEW(out, 1, err));

    hy_halo *h = *out;

    *h = (hy_halo){.atoms = atoms, .domain = atoms->domain, .tables = tables};
    h->shape = (hy_halo_shape){.rule = {atoms->cells, h->domain->regions->reach,
                                        hy_device_describe(dev)->backend == HY_BACKEND_HOST},
                               .rank = comm->rank,
                               .ranks = comm->count,
                               .atoms = atoms->layout.atoms,
                               .chunks = HY_CEIL_DIV(atoms->layout.atoms, HY_HALO_CHUNK),
                               .has_candidates = far->rule.candidates > far->home_candidates,
                               .to_candidate = far->home_candidates -
                                               far->model->first_excluded[far->model->atoms]};
    HY_TRY(set_up_side(h, &h->out, true, err));
    HY_TRY(set_up_side(h, &h->in, false, err));
    h->shape.listed = h->out.count;
    h->shape.guests = h->in.count;
    HY_TRY(upload_owners(h, columns, err));
    HY_TRY(upload_perturbed(h, system, err));
    HY_TRY(upload_marks(h, err));
    HY_TRY(HY_ALLOC(dev, &h->holds, columns, err));
    HY_TRY(HY_ALLOC(dev, &h->needed, (size_t)columns * HY_LAYERS, err));
    HY_TRY(HY_ALLOC(dev, &h->counts, (size_t)comm->count * h->shape.chunks, err));
    HY_TRY(HY_ALLOC(dev, &h->totals, comm->count, err));
    HY_TRY(HY_ALLOC(dev, &h->listed, h->out.count, err));
    HY_TRY(HY_ALLOC(dev, &h->starts, h->out.count, err));
    HY_TRY(add_channels(h, system, err));
    return get_kernels(h, err);
}

void hy_halo_destroy(hy_halo *h)
{
    if (!h)
        return;

    hy_mem *const buffers[] = {
        h->out.peers.mem, h->out.peer_of.mem, h->in.peers.mem, h->in.peer_of.mem, h->owner.mem,
        h->holds.mem,     h->perturbed.mem,   h->listed.mem,   h->starts.mem,     h->needed.mem,
        h->counts.mem,    h->totals.mem,      h->marks.mem};

    for (size_t i = 0; i < HY_COUNT(buffers); i++)
        hy_mem_free(buffers[i]);
    free(h);
}

static hy_grid grid_for(const hy_halo *h, size_t items)
{
    return hy_grid_for(h->atoms->dev, items, GROUP);
}

static void find_needs(hy_halo *h, hy_stream *stream)
{
    const hy_atoms *a = h->atoms;
    const int perturbed = (int)HY_LENGTH(&h->perturbed);

    if (h->domain->has_perturbed_atoms) {
        HY_CLEAR_ASYNC(stream, &h->holds, 0, HY_LENGTH(&h->holds));
        HY_LAUNCH(stream, h->mark, grid_for(h, perturbed), HY_VAL(a->cells), HY_INT(perturbed),
                  HY_BUF(h->perturbed), HY_BUF(a->box), HY_BUF(a->x), HY_BUF(h->holds));
        hy_share(&h->held_columns, stream);
    }
    HY_LAUNCH(stream, h->find_needs, hy_grid_for(a->dev, HY_LENGTH(&h->needed), SMALL_GROUP),
              HY_VAL(h->shape), HY_BUF(a->box), HY_BUF(h->owner),
              HY_MEM(h->domain->has_perturbed_atoms ? h->holds.mem : NULL), HY_BUF(h->needed));
}

static void list_atoms(hy_halo *h, hy_stream *stream, bool lists)
{
    const hy_atoms *a = h->atoms;

    HY_LAUNCH(stream, h->list, hy_grid_for(a->dev, h->shape.chunks, SMALL_GROUP), HY_VAL(h->shape),
              HY_INT(lists), HY_BUF(h->out.peers), HY_BUF(a->box), HY_BUF(a->x),
              HY_BUF(h->tables.exclusions->first_excluded), HY_BUF(h->needed), HY_BUF(h->totals),
              HY_BUF(h->counts), HY_BUF(h->listed), HY_BUF(h->starts));
}

static void copy_traits(hy_halo *h, hy_stream *stream, const side *s)
{
    for (int t = 0, before = 0; t < h->domain->trait_count; before += h->domain->trait[t++].words)
        HY_LAUNCH(stream, h->copy_trait, grid_for(h, s->count), HY_VAL(h->shape),
                  HY_INT(s == &h->in), HY_INT(before), HY_INT(h->domain->trait[t].words),
                  HY_BUF(s->peers), HY_BUF(s->peer_of), HY_BUF(h->guests->routes),
                  HY_BUF(h->listed), HY_MEM(h->domain->trait[t].table), HY_MEM(h->guests->mail));
}

void hy_halo_choose_guests(hy_halo *h, hy_stream *stream)
{
    const hy_atoms *a = h->atoms;
    const hy_exclusions *e = h->tables.exclusions;
    const hy_far_pairs *far = h->tables.far;
    hy_grid by_domain = hy_grid_for(a->dev, 1, HY_SCAN_GROUP);

    by_domain.groups[0] = h->shape.ranks;
    HY_LAUNCH(stream, h->wrap, grid_for(h, a->layout.atoms), HY_INT(a->layout.atoms),
              HY_BUF(a->box), HY_BUF(a->x));
    find_needs(h, stream);
    list_atoms(h, stream, false);
    HY_LAUNCH(stream, h->scan, by_domain, HY_VAL(h->shape), HY_INT(h->domain->offset),
              HY_BUF(h->out.peers), HY_BUF(h->counts), HY_BUF(h->totals), HY_BUF(a->progress));
    list_atoms(h, stream, true);
    HY_LAUNCH(stream, h->post_atoms, grid_for(h, h->out.count), HY_VAL(h->shape),
              HY_BUF(h->out.peers), HY_BUF(h->out.peer_of), HY_BUF(h->guests->routes),
              HY_BUF(h->totals), HY_BUF(h->listed), HY_BUF(h->starts), HY_BUF(a->x),
              HY_BUF(h->tables.type), HY_BUF(e->first_excluded), HY_BUF(e->excluded),
              HY_BUF(h->marks), HY_MEM(h->guests->mail));
    copy_traits(h, stream, &h->out);
    HY_CLEAR_ASYNC(stream, &far->candidates, far->home_candidates,
                   far->rule.candidates - far->home_candidates);
    hy_channel_pass(h->guests, stream);
    HY_LAUNCH(stream, h->take_guests, grid_for(h, h->in.count), HY_VAL(h->shape),
              HY_BUF(h->in.peers), HY_BUF(h->in.peer_of), HY_BUF(h->guests->routes),
              HY_MEM(h->guests->mail), HY_BUF(a->x), HY_BUF(a->slot_of), HY_BUF(h->tables.type),
              HY_BUF(e->first_excluded), HY_BUF(e->excluded), HY_BUF(far->candidates));
    copy_traits(h, stream, &h->in);
}

/* The grid, and the arguments that every kernel of halo_step.cl starts with. */
#define OVER(h, s, channel)                                                                        \
    grid_for(h, (h)->s.count), HY_INT((h)->s.count), HY_BUF((h)->s.peers), HY_BUF((h)->s.peer_of), \
        HY_BUF((channel)->routes), HY_MEM((channel)->mail)
#define LAUNCH(...) HY_LAUNCH(__VA_ARGS__)

static hy_host_side listed_on_host(const hy_halo *h, const hy_atoms *a, const hy_channel *channel)
{
    return (hy_host_side){a, channel, HY_HOST(&h->out.peers), HY_HOST(&h->listed)};
}

static hy_host_side guests_on_host(const hy_halo *h, const hy_atoms *a, const hy_channel *channel)
{
    return (hy_host_side){a, channel, HY_HOST(&h->in.peers),
                          HY_HOST(&a->slot_of) + a->layout.atoms};
}

void hy_halo_send_positions(hy_halo *h, hy_stream *stream)
{
    const hy_atoms *a = h->atoms;

    if (h->shape.rule.on_host)
        hy_host_post_positions(listed_on_host(h, a, h->positions));
    else
        LAUNCH(stream, h->post_positions, OVER(h, out, h->positions), HY_BUF(h->listed),
               HY_BUF(a->x));
    hy_channel_send(h->positions);
}

void hy_halo_receive_positions(hy_halo *h, hy_stream *stream)
{
    const hy_atoms *a = h->atoms;

    hy_channel_receive(h->positions, stream);
    if (h->shape.rule.on_host)
        hy_host_take_positions(guests_on_host(h, a, h->positions));
    else
        LAUNCH(stream, h->take_positions, OVER(h, in, h->positions), HY_INT(a->layout.atoms),
               HY_INT(h->domain->has_perturbed_atoms), HY_BUF(a->slot_of), HY_BUF(a->x),
               HY_BUF(a->sorted_x));
}

void hy_halo_send_forces(hy_halo *h, hy_stream *stream, const hy_atoms *a, int level)
{
    const hy_channel *channel = h->forces[level];

    if (h->shape.rule.on_host)
        hy_host_post_forces(guests_on_host(h, a, channel));
    else
        LAUNCH(stream, h->post_forces, OVER(h, in, channel), HY_VAL(a->layout), HY_BUF(a->slot_of),
               HY_BUF(a->narrow_force), HY_BUF(a->wide_force));
    hy_channel_send(channel);
}

void hy_halo_receive_forces(hy_halo *h, hy_stream *stream, const hy_atoms *a, int level)
{
    const hy_channel *channel = h->forces[level];

    hy_channel_receive(channel, stream);
    if (h->shape.rule.on_host)
        hy_host_take_forces(listed_on_host(h, a, channel));
    else
        LAUNCH(stream, h->take_forces, OVER(h, out, channel), HY_VAL(a->layout), HY_BUF(h->listed),
               HY_BUF(a->wide_force));
}
