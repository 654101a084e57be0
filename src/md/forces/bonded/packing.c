#include "md/forces/bonded/packing.h"

#include "base/alloc.h"

#include <string.h>

/* Interactions share a batch if they are of the same class. */
enum { CLASSES = HY_POTENTIALS * HY_MAX_TERMS };

static int class_of(const hy_listed *entry)
{
    return entry->potential * HY_MAX_TERMS + entry->term;
}

static int lowest_atom(const hy_listed *entry)
{
    int lowest = entry->atom[0];

    for (int a = 1; a < hy_potential_shapes[entry->potential].atoms; a++)
        lowest = HY_MIN(lowest, entry->atom[a]);
    return lowest;
}

/* A stable counting sort of indices into `entries`; `start` has room for keys + 1. */
static void sort_by(int (*key)(const hy_listed *), int keys, const hy_listed *entries,
                    const int *from, int count, int *start, int *to)
{
    memset(start, 0, ((size_t)keys + 1) * sizeof *start);
    for (int i = 0; i < count; i++)
        start[key(&entries[from[i]]) + 1]++;
    for (int k = 0; k < keys; k++)
        start[k + 1] += start[k];
    for (int i = 0; i < count; i++)
        to[start[key(&entries[from[i]])]++] = from[i];
}

typedef struct {
    const hy_listing *listing;
    int block_size;
    int *order;       /* [interactions] By block, then by class. */
    size_t *place_of; /* [atoms] 1 + its latest place in block_atoms; NULL without blocks. */
    size_t places;
} packer;

static hy_status order_interactions(packer *p, int atom_count, hy_error *err)
{
    const hy_listing *listing = p->listing;
    int *by_atom = NULL;
    int *start = NULL;
    hy_status status = HY_NEW(&by_atom, listing->count, err);

    if (status == HY_OK)
        status = HY_NEW(&start, (size_t)HY_MAX(atom_count, CLASSES) + 1, err);
    if (status == HY_OK) {
        for (int i = 0; i < listing->count; i++)
            p->order[i] = i;
        sort_by(lowest_atom, atom_count, listing->entries, p->order, listing->count, start,
                by_atom);
        for (int i = 0; i < listing->count; i += p->block_size)
            sort_by(class_of, CLASSES, listing->entries, by_atom + i,
                    HY_MIN(p->block_size, listing->count - i), start, p->order + i);
    }
    free(by_atom);
    free(start);
    return status;
}

/* How many interactions from order[first] on make the next batch. */
static int batch_length(const packer *p, int first)
{
    const hy_listed *entries = p->listing->entries;
    int end = first + 1;

    while (end < p->listing->count && end - first < HY_BATCH && end % p->block_size != 0 &&
           class_of(&entries[p->order[end]]) == class_of(&entries[p->order[first]]))
        end++;
    return end - first;
}

/* The number by which the block being filled knows an atom. */
static int enrol(packer *p, hy_packing *packing, int atom)
{
    if (!p->place_of)
        return atom;

    const size_t first = packing->blocks[packing->block_count - 1].first_atom;
    if (p->place_of[atom] <= first) {
        packing->shared[atom] = p->place_of[atom] != 0;
        packing->block_atoms[p->places++] = atom;
        p->place_of[atom] = p->places;
    }
    return (int)(p->place_of[atom] - 1 - first);
}

static void append_batch(packer *p, hy_packing *packing, int first, int count)
{
    const hy_listed *head = &p->listing->entries[p->order[first]];
    const hy_potential_shape shape = hy_potential_shapes[head->potential];
    int32_t *chains = packing->chains + (size_t)packing->batch_count * 4 * HY_BATCH;
    float *rows = packing->parameters + (size_t)packing->row_count * HY_BATCH;

    for (int lane = 0; lane < HY_BATCH; lane++) {
        const hy_listed *entry = &p->listing->entries[p->order[first + HY_MIN(lane, count - 1)]];
        int atom[HY_MAX_CHAIN] = {0};

        for (int a = 0; a < shape.atoms; a++)
            atom[a] = enrol(p, packing, entry->atom[a]);
        for (int a = 0; a < 4; a++)
            chains[a * HY_BATCH + lane] = atom[a];
        for (int row = 0; row < shape.rows; row++)
            rows[row * HY_BATCH + lane] = entry->parameter[row];
        if (shape.atoms == HY_MAX_CHAIN)
            rows[lane] = hy_bits_float(atom[HY_MAX_CHAIN - 1]);
    }
    packing->batches[packing->batch_count++] =
        (hy_batch){head->potential, head->term, count, packing->row_count};
    packing->row_count += shape.rows;
    packing->potentials |= 1U << head->potential;
}

static hy_status fill(packer *p, int atom_count, bool in_blocks, int batch_multiple,
                      hy_packing *packing, hy_error *err)
{
    const int count = p->listing->count;
    size_t batches = 0;
    size_t rows = 0;
    size_t mentions = 0;

    HY_TRY(HY_NEW(&p->order, count, err));
    HY_TRY(order_interactions(p, atom_count, err));
    for (int i = 0, length = 0; i < count; i += length) {
        const hy_potential_shape shape =
            hy_potential_shapes[p->listing->entries[p->order[i]].potential];

        length = batch_length(p, i);
        batches++;
        rows += shape.rows;
        mentions += (size_t)length * shape.atoms;
    }
    batches = HY_ROUND_UP(batches, batch_multiple);
    HY_TRY(HY_NEW(&packing->batches, batches, err));
    HY_TRY(HY_NEW(&packing->chains, batches * 4 * HY_BATCH, err));
    HY_TRY(HY_NEW(&packing->parameters, rows * HY_BATCH, err));
    HY_TRY(HY_NEW(&packing->blocks, count / p->block_size + 2, err));
    if (in_blocks) {
        HY_TRY(HY_NEW(&packing->block_atoms, mentions, err));
        HY_TRY(HY_NEW(&packing->shared, atom_count, err));
        HY_TRY(HY_NEW(&p->place_of, atom_count, err));
    }
    for (int i = 0, length = 0; i < count; i += length) {
        if (i % p->block_size == 0)
            packing->blocks[packing->block_count++] = (hy_block){packing->batch_count, p->places};
        length = batch_length(p, i);
        append_batch(p, packing, i, length);
    }
    packing->blocks[packing->block_count] = (hy_block){packing->batch_count, p->places};
    packing->batch_count = (int)batches;
    return HY_OK;
}

hy_status hy_pack(const hy_listing *listing, int atom_count, bool in_blocks, int batch_multiple,
                  hy_packing *packing, hy_error *err)
{
    packer p = {.listing = listing,
                .block_size = in_blocks ? HY_BLOCK_INTERACTIONS : listing->count + 1};

    *packing = (hy_packing){0};
    const hy_status status = fill(&p, atom_count, in_blocks, batch_multiple, packing, err);
    free(p.order);
    free(p.place_of);
    return status;
}

void hy_packing_release(hy_packing *packing)
{
    free(packing->batches);
    free(packing->chains);
    free(packing->parameters);
    free(packing->blocks);
    free(packing->block_atoms);
    free(packing->shared);
    *packing = (hy_packing){0};
}
