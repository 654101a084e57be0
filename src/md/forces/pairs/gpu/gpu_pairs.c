#include "md/forces/pairs/gpu/gpu_pairs.h"

#include "base/alloc.h"
#include "md/domain/define_words.h"
#include "md/forces/pairs/gpu/list.h"

#include <stdio.h>

HY_SOURCE(pair_search);
HY_SOURCE(pair_forces);
HY_SOURCE(pair_group_energies);
HY_SOURCE(pair_skips);

enum {
    SMALL_GROUP = 64,
    READ_AHEAD = 2 * HY_GPU_LANES,
    BAND_GROUPS_A_UNIT = 10,
    FEW_LJ = 4,            /* Nearly every cluster of water has no more Lennard-Jones atoms. */
    MOST_LOCAL_TYPES = 40, /* 3 KB of local memory for each subgroup. */
    LONGEST_SIDE = 65535,  /* Of a CUDA grid, along y and z. */
};

struct hy_gpu_pairs {
    hy_atoms *atoms;
    hy_pair_potential potential;
    int32_t types;
    const hy_far_pairs *far;
    int subgroups; /* In a group. */
    int lanes;     /* In a subgroup. */
    hy_kernel *search, *forces[HY_QUANTITY_LEVELS], *group_energies, *skip;
    hy_float2_buffer lj_table;
    hy_float_buffer grid_table; /* Only with LJ-PME. */
    const hy_exclusions *exclusions;

    bool is_new; /* Whether no forces have been queued since the search. */
    hy_list_room room;
    HY_BUFFER(hy_list_room) needed;
    hy_list_room *needed_here; /* Pinned. */
    HY_BUFFER(hy_list_head) heads;
    hy_uint_buffer entries;
    HY_BUFFER(uint16_t) masks;
};

static size_t clusters(const hy_gpu_pairs *pairs)
{
    return (size_t)pairs->atoms->layout.slots / HY_CLUSTER;
}

/* Measured on an H200. */
static int subgroups_a_group(const hy_device_info *info, hy_layout layout)
{
    enum { USUAL = 2, WHEN_SMALL = 4, FEW_SLOTS_A_UNIT = 400 };
    const bool small = layout.slots < FEW_SLOTS_A_UNIT * info->compute_units;

    if (!info->native_subgroups)
        return 1;
    return small && info->max_group_size >= WHEN_SMALL * HY_GPU_LANES ? WHEN_SMALL : USUAL;
}

/* This limits the force kernel's registers. A small system's subgroups all run at once or nearly
 * so, and gain more from registers than from company; measured on an H100. */
static int subgroups_a_unit(const hy_gpu_pairs *pairs, bool sums)
{
    enum { WITH_SUMS = 16, WITH_LJ_PME = 20, WHEN_SMALL = 24, WHEN_LARGE = 28 };
    const size_t units = (size_t)hy_device_describe(pairs->atoms->dev)->compute_units;

    if (sums)
        return WITH_SUMS;
    if (pairs->potential.grid_force_terms > 0)
        return WITH_LJ_PME;
    return clusters(pairs) < units * 2 * WHEN_SMALL ? WHEN_SMALL : WHEN_LARGE;
}

/* A large system's list does not stay in the cache from one step to the next. */
static int rounds_to_prefetch(const hy_gpu_pairs *pairs)
{
    enum { ROUNDS = 4, MANY_CLUSTERS_A_UNIT = 300 };
    const size_t units = (size_t)hy_device_describe(pairs->atoms->dev)->compute_units;

    return clusters(pairs) > MANY_CLUSTERS_A_UNIT * units ? ROUNDS : 0;
}

static hy_status build_kernels(hy_gpu_pairs *pairs, const hy_pair_model *model, hy_error *err)
{
    const hy_pair_potential *p = &pairs->potential;
    hy_device *dev = pairs->atoms->dev;
    const bool is_gpu = hy_device_describe(dev)->is_gpu;
    const double lj_fraction = model->whole.lj_fraction;
    const bool mostly_water = is_gpu && lj_fraction < 0.8;
    char defines[2000];

    snprintf(defines, sizeof defines, "SUBGROUPS=%d ONE_LANE=%d ALL_LJ=%d DOMAINS=%d",
             pairs->subgroups, pairs->lanes == 1, lj_fraction > 0.9, pairs->atoms->domain != NULL);
    HY_TRY(
        hy_kernel_get(dev, &hy_source_pair_search, "hy_pair_search", defines, &pairs->search, err));
    for (hy_quantities quantities = HY_COMPUTE_FORCES; quantities < HY_QUANTITY_LEVELS;
         quantities++) {
        /* Steps that need only the virial are too few to be worth compiling a kernel for. */
        const bool sums = quantities != HY_COMPUTE_FORCES;

        snprintf(defines, sizeof defines,
                 "SUBGROUPS=%d MIN_GROUPS=%d SUMS=%d FORCE_TERMS=%d ENERGY_TERMS=%d LJ_MODIFIER=%d "
                 "GRID_FORCE_TERMS=%d GRID_ENERGY_TERMS=%d LONGER_CUTOFF=%d ONE_LANE=%d FEW_LJ=%d "
                 "LOCAL_TYPES=%d PREFETCH=%d",
                 pairs->subgroups, subgroups_a_unit(pairs, sums) / pairs->subgroups, sums,
                 p->force_terms, p->energy_terms, p->lj_modifier, p->grid_force_terms,
                 p->grid_energy_terms,
                 (p->lj_cutoff2 < p->coulomb_cutoff2) - (p->lj_cutoff2 > p->coulomb_cutoff2),
                 pairs->lanes == 1, mostly_water ? FEW_LJ : 0,
                 is_gpu && pairs->types <= MOST_LOCAL_TYPES ? pairs->types : 0,
                 rounds_to_prefetch(pairs));
        if (is_gpu)
            hy_define_words(defines, sizeof defines, "POTENTIAL_WORDS", p, sizeof *p);
        HY_TRY(hy_kernel_get(dev, &hy_source_pair_forces, "hy_pair_forces", defines,
                             &pairs->forces[quantities], err));
    }
    return HY_OK;
}

hy_status hy_gpu_pairs_prepare_skips(hy_gpu_pairs *pairs, hy_error *err)
{
    if (pairs->skip || pairs->far->rule.room == 0)
        return HY_OK;
    return hy_kernel_get(pairs->atoms->dev, &hy_source_pair_skips, "hy_skip_far_pairs", NULL,
                         &pairs->skip, err);
}

static hy_status set_up(hy_gpu_pairs *pairs, const hy_pair_model *model, hy_error *err)
{
    hy_device *dev = pairs->atoms->dev;

    if (pairs->atoms->layout.slots >= 1 << HY_SLOT_BITS)
        return hy_fail(err, HY_UNSUPPORTED, "too many atoms for a pair list");
    HY_TRY(
        HY_ALLOC_FROM(dev, &pairs->lj_table, model->lj, (size_t)model->types * model->types, err));
    if (model->lj_grid)
        HY_TRY(HY_ALLOC_FROM(dev, &pairs->grid_table, model->lj_grid,
                             (size_t)model->types * model->types, err));
    HY_TRY(HY_ALLOC(dev, &pairs->needed, 1, err));
    HY_TRY(HY_NEW_PINNED(dev, &pairs->needed_here, 1, err));
    HY_TRY(HY_ALLOC(dev, &pairs->heads, clusters(pairs), err));
    HY_TRY(HY_ALLOC(dev, &pairs->entries, READ_AHEAD, err));
    HY_TRY(HY_ALLOC(dev, &pairs->masks, 0, err));
    HY_TRY(hy_gpu_pairs_prepare_skips(pairs, err));
    return build_kernels(pairs, model, err);
}

hy_status hy_gpu_pairs_create(const hy_pair_model *model, hy_atoms *atoms,
                              const hy_exclusions *exclusions, const hy_far_pairs *far,
                              hy_gpu_pairs **out, hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    **out = (hy_gpu_pairs){
        .atoms = atoms,
        .potential = model->potential,
        .types = model->types,
        .far = far,
        .exclusions = exclusions,
        .lanes = hy_device_describe(atoms->dev)->is_gpu ? HY_GPU_LANES : 1,
        .subgroups = subgroups_a_group(hy_device_describe(atoms->dev), atoms->layout),
    };
    const hy_status status = set_up(*out, model, err);

    if (status != HY_OK) {
        hy_gpu_pairs_destroy(*out);
        *out = NULL;
    }
    return status;
}

void hy_gpu_pairs_destroy(hy_gpu_pairs *pairs)
{
    if (!pairs)
        return;
    HY_FREE(&pairs->lj_table);
    HY_FREE(&pairs->grid_table);
    HY_FREE(&pairs->needed);
    hy_pinned_free(pairs->atoms->dev, pairs->needed_here);
    HY_FREE(&pairs->heads);
    HY_FREE(&pairs->entries);
    HY_FREE(&pairs->masks);
    free(pairs);
}

/* For hy_own_cluster(). A row of columns shares atoms with the next few, and in a large system the
 * cache cannot hold those rows. So they are cut into bands, which are taken one after another. */
static hy_grid by_cluster(const hy_gpu_pairs *pairs)
{
    const size_t units = (size_t)hy_device_describe(pairs->atoms->dev)->compute_units;
    const size_t groups = HY_CEIL_DIV(clusters(pairs), pairs->subgroups);
    const size_t rows = (size_t)HY_MIN(pairs->atoms->cells.columns_x, LONGEST_SIDE);
    const size_t bands = HY_MIN(groups / rows / (BAND_GROUPS_A_UNIT * units), LONGEST_SIDE);
    const int size = pairs->subgroups * pairs->lanes;

    if (bands < 2)
        return (hy_grid){.groups = {groups}, .group_size = {size}};
    return (hy_grid){.groups = {HY_CEIL_DIV(groups, rows * bands), rows, bands},
                     .group_size = {size}};
}

void hy_gpu_pairs_search(hy_gpu_pairs *pairs, hy_stream *stream)
{
    const hy_atoms *a = pairs->atoms;

    pairs->is_new = true;
    HY_LAUNCH(stream, pairs->search, by_cluster(pairs), HY_VAL(a->layout), HY_VAL(a->cells),
              HY_VAL(pairs->room), HY_BUF(a->list_radii), HY_BUF(a->box), HY_BUF(a->images),
              HY_BUF(a->cell_start), HY_BUF(a->sorted_x), HY_BUF(a->sorted_type),
              HY_BUF(a->atom_of), HY_BUF(a->slot_of), HY_BUF(pairs->exclusions->first_excluded),
              HY_BUF(pairs->exclusions->excluded), HY_BUF(pairs->heads), HY_BUF(pairs->entries),
              HY_BUF(pairs->masks), HY_BUF(pairs->needed));
    if (pairs->far->rule.room > 0)
        HY_LAUNCH(stream, pairs->skip,
                  hy_grid_for(a->dev, (size_t)2 * pairs->far->rule.room, SMALL_GROUP),
                  HY_VAL(pairs->room), HY_BUF(pairs->far->count), HY_BUF(pairs->far->list),
                  HY_BUF(a->slot_of), HY_BUF(pairs->heads), HY_BUF(pairs->entries),
                  HY_BUF(pairs->masks));
}

void hy_gpu_pairs_compute(hy_gpu_pairs *pairs, hy_stream *stream, hy_quantities quantities)
{
    const hy_atoms *a = pairs->atoms;
    hy_grid grid = by_cluster(pairs);

    grid.starts_late = pairs->is_new;
    pairs->is_new = false;
    HY_LAUNCH(stream, pairs->forces[quantities], grid, HY_VAL(pairs->potential), HY_VAL(a->layout),
              HY_VAL(pairs->room), HY_VAL(pairs->types), HY_BUF(pairs->heads),
              HY_BUF(pairs->entries), HY_BUF(pairs->masks), HY_BUF(a->sorted_x),
              HY_BUF(a->sorted_type), HY_BUF(a->atom_of), HY_BUF(pairs->lj_table),
              HY_BUF(pairs->grid_table), HY_BUF(a->images), HY_BUF(a->narrow_force),
              HY_BUF(a->wide_force), HY_BUF(a->sums));
}

hy_status hy_gpu_pairs_prepare_group_energies(hy_gpu_pairs *pairs, hy_error *err)
{
    const hy_pair_potential *p = &pairs->potential;
    char defines[80];

    snprintf(defines, sizeof defines,
             "ENERGY_TERMS=%d LJ_MODIFIER=%d GRID_ENERGY_TERMS=%d LANES=%d", p->energy_terms,
             p->lj_modifier, p->grid_energy_terms, pairs->lanes);
    return hy_kernel_get(pairs->atoms->dev, &hy_source_pair_group_energies,
                         "hy_pair_group_energies", defines, &pairs->group_energies, err);
}

void hy_gpu_pairs_add_group_energies(hy_gpu_pairs *pairs, hy_stream *stream, const hy_mem *group_of,
                                     hy_mem *group_energies)
{
    const hy_atoms *a = pairs->atoms;

    HY_LAUNCH(stream, pairs->group_energies, hy_grid_for(a->dev, a->layout.slots, SMALL_GROUP),
              HY_VAL(pairs->potential), HY_INT(a->layout.slots), HY_VAL(pairs->room),
              HY_VAL(pairs->types), HY_BUF(pairs->heads), HY_BUF(pairs->entries),
              HY_BUF(pairs->masks), HY_BUF(a->sorted_x), HY_BUF(a->sorted_type), HY_BUF(a->atom_of),
              HY_BUF(pairs->lj_table), HY_BUF(pairs->grid_table), HY_BUF(a->images),
              HY_MEM(group_of), HY_MEM(group_energies));
}

/* Grows by one part in `parts`. */
static int with_slack(int room, int needed, int parts)
{
    return needed > room ? HY_ROUND_UP(needed + needed / parts + 16, HY_GPU_LANES) : room;
}

/* Every row has the room of the fullest. With its masks, that has come to 1.7 to 2.2 times the mean
 * row in liquids and membranes, and to more where rows are short. */
size_t hy_gpu_pairs_expected_bytes(int slots, double entries_an_atom)
{
    const double places = 2 * HY_CLUSTER * entries_an_atom + 6 * HY_GPU_LANES;

    return (size_t)(places * slots / HY_CLUSTER) * sizeof(uint32_t);
}

hy_status hy_gpu_pairs_count_work(const hy_gpu_pairs *pairs, float *of_cluster, hy_error *err)
{
    hy_list_head *heads;

    HY_TRY(HY_NEW(&heads, clusters(pairs), err));

    const hy_status status = HY_DOWNLOAD(&pairs->heads, heads, clusters(pairs), err);

    for (size_t c = 0; c < clusters(pairs); c++)
        of_cluster[c] = (float)((heads[c].masked + heads[c].inner) * HY_CLUSTER +
                                heads[c].outer * (1 + hy_lj_atoms(heads[c].ranks)));
    free(heads);
    return status;
}

void hy_gpu_pairs_fetch(hy_gpu_pairs *pairs, hy_stream *stream)
{
    HY_DOWNLOAD_ASYNC(stream, &pairs->needed, 0, pairs->needed_here, 1);
}

bool hy_gpu_pairs_overflowed(const hy_gpu_pairs *pairs)
{
    const hy_list_room *room = &pairs->room;
    const hy_list_room *needed = pairs->needed_here;

    return needed->masked_room > room->masked_room || needed->inner_room > room->inner_room ||
           needed->outer_room > room->outer_room;
}

hy_status hy_gpu_pairs_fit(hy_gpu_pairs *pairs, hy_stream *stream, bool *grew, hy_error *err)
{
    hy_device *dev = pairs->atoms->dev;
    hy_list_room *room = &pairs->room;
    const hy_list_room *needed = pairs->needed_here;

    hy_gpu_pairs_fetch(pairs, stream);
    HY_TRY(hy_stream_wait(stream, err));
    *grew = hy_gpu_pairs_overflowed(pairs);
    if (!*grew)
        return HY_OK;
    /* The longest masked run depends on chance, and varies by half from one search to another. */
    room->masked_room = with_slack(room->masked_room, needed->masked_room, 2);
    room->inner_room = with_slack(room->inner_room, needed->inner_room, 5);
    room->outer_room = with_slack(room->outer_room, needed->outer_room, 5);
    HY_TRY(HY_ALLOC(dev, &pairs->heads, clusters(pairs), err));
    HY_TRY(HY_ALLOC(dev, &pairs->masks, clusters(pairs) * room->masked_room, err));
    return HY_ALLOC(dev, &pairs->entries,
                    clusters(pairs) * (room->masked_room + room->inner_room + room->outer_room) +
                        READ_AHEAD,
                    err);
}
