#include "md/forces/bonded/bonded.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "md/domain/tables.h"
#include "md/forces/bonded/host_bonded.h"

#include <math.h>
#include <stdio.h>

HY_SOURCE(bonded);

enum { BATCHES_IN_GROUP = 4, ENTRIES_A_ROUND = 4500 };

struct hy_bonded {
    hy_atoms *atoms;
    hy_float4_buffer tables;
    hy_packing packing; /* Kept only for the host. */
    hy_host_bonded_fn *compute_block;

    int groups;
    int rounds; /* See hy_bonded_run_beside. */
    HY_BUFFER(hy_batch) batches;
    hy_int_buffer chains;
    hy_float_buffer parameters;
    hy_kernel *kernels[HY_QUANTITY_LEVELS];
};

bool hy_bonded_handles(int interaction_type)
{
    return interaction_type == HY_F_CONNECTIONS || hy_is_listed(interaction_type);
}

static void register_terms(const hy_topology *top, hy_registry *registry)
{
    for (hy_interaction type = 0; type < HY_F_COUNT; type++)
        if (hy_bonded_handles(type) && hy_topology_count(top, type) > 0)
            (void)hy_register_listed(registry, type);
}

hy_status hy_upload_bonded_tables(hy_device *dev, const hy_system *system, hy_float4_buffer *tables,
                                  hy_error *err)
{
    const hy_force_field *ff = &system->topology.force_field;
    const size_t count = hy_cmap_nodes(ff), total = count + hy_count_cubics(system);
    hy_float4 *nodes = NULL;

    HY_TRY(HY_NEW(&nodes, total, err));
    hy_fill_cubics(system, nodes + count);
    for (size_t i = 0; i < count; i++) {
        const double cell = 360.0 / ff->cmap_size;
        const double *node = ff->cmap + 4 * i;

        nodes[i] = hy_make_float4((float)node[0], (float)(node[1] * cell), (float)(node[2] * cell),
                                  (float)(node[3] * cell * cell));
    }
    const hy_status status = HY_ALLOC_FROM(dev, tables, nodes, total, err);
    free(nodes);
    return status;
}

static hy_status move_to_device(hy_bonded *bonded, hy_error *err)
{
    hy_device *dev = bonded->atoms->dev;
    const hy_packing *packing = &bonded->packing;
    const size_t batches = packing->batch_count;

    bonded->groups = packing->batch_count / BATCHES_IN_GROUP;
    HY_TRY(HY_ALLOC_FROM(dev, &bonded->batches, packing->batches, batches, err));
    HY_TRY(HY_ALLOC_FROM(dev, &bonded->chains, packing->chains, batches * 4 * HY_BATCH, err));
    HY_TRY(HY_ALLOC_FROM(dev, &bonded->parameters, packing->parameters,
                         (size_t)packing->row_count * HY_BATCH, err));
    /* Energies cost little beside the virial, so one kernel serves both. */
    for (hy_quantities quantities = 0; quantities < HY_QUANTITY_LEVELS; quantities++) {
        char defines[64];

        snprintf(defines, sizeof defines, "POTENTIALS=%u SUMS=%d", packing->potentials,
                 quantities != HY_COMPUTE_FORCES);
        HY_TRY(hy_kernel_get(dev, &hy_source_bonded, "hy_bonded_forces", defines,
                             &bonded->kernels[quantities], err));
    }
    hy_packing_release(&bonded->packing);
    return HY_OK;
}

static hy_status set_up(hy_bonded *bonded, const hy_system *system, hy_interaction_set kinds,
                        hy_registry *registry, hy_error *err)
{
    const bool on_host = hy_device_describe(bonded->atoms->dev)->backend == HY_BACKEND_HOST;
    hy_listing listing;
    hy_simd_level level;

    HY_TRY(hy_simd_select(&level, err));
    bonded->compute_block = HY_SIMD_PICK(level, hy_host_bonded);
    HY_TRY(hy_upload_bonded_tables(bonded->atoms->dev, system, &bonded->tables, err));
    HY_TRY(hy_listing_make(system, kinds, registry, &listing, err));
    const hy_status packed = hy_pack(&listing, system->topology.atom_count, on_host,
                                     BATCHES_IN_GROUP, &bonded->packing, err);
    free(listing.entries);
    HY_TRY(packed);
    return on_host || listing.count == 0 ? HY_OK : move_to_device(bonded, err);
}

hy_status hy_bonded_create(const hy_system *system, hy_interaction_set kinds, hy_atoms *atoms,
                           hy_registry *registry, hy_bonded **out, hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    (*out)->atoms = atoms;
    (*out)->rounds = 1;
    register_terms(&system->topology, registry);

    const hy_status status = set_up(*out, system, kinds, registry, err);
    if (status != HY_OK) {
        hy_bonded_destroy(*out);
        *out = NULL;
    }
    return status;
}

void hy_bonded_destroy(hy_bonded *bonded)
{
    if (!bonded)
        return;
    hy_packing_release(&bonded->packing);
    HY_FREE(&bonded->tables);
    HY_FREE(&bonded->batches);
    HY_FREE(&bonded->chains);
    HY_FREE(&bonded->parameters);
    free(bonded);
}

static void compute_on_host(hy_bonded *bonded, hy_quantities quantities)
{
    const int blocks = bonded->packing.block_count;
    const double start = hy_seconds();

#pragma omp parallel for schedule(static)                                                          \
    num_threads(hy_device_describe(bonded->atoms->dev)->compute_units) if (blocks > 1)
    for (int block = 0; block < blocks; block++)
        bonded->compute_block(&bonded->packing, block, HY_HOST(&bonded->tables), bonded->atoms,
                              quantities);
    hy_profile_add(bonded->atoms->dev, "hy_host_bonded", hy_seconds() - start);
}

/* The kernel mostly waits for its atomic additions, so a few groups that take many rounds cost the
 * pairs less than a grid that fills the device. A round lasts up to half as long as a compute unit
 * takes over ENTRIES_A_ROUND entries of the pair list. */
void hy_bonded_run_beside(hy_bonded *bonded, double pair_entries)
{
    const int units = hy_device_describe(bonded->atoms->dev)->compute_units;

    bonded->rounds = (int)fmax(fmin(pair_entries / units / ENTRIES_A_ROUND, bonded->groups), 1);
}

void hy_bonded_compute(hy_bonded *bonded, hy_stream *stream, hy_quantities quantities)
{
    hy_atoms *atoms = bonded->atoms;

    if (bonded->packing.block_count > 0)
        compute_on_host(bonded, quantities);
    if (bonded->groups > 0) {
        const int rounds = hy_device_interleaves(atoms->dev) ? bonded->rounds : 1;
        const hy_grid grid = {.groups = {HY_CEIL_DIV(bonded->groups, rounds)},
                              .group_size = {BATCHES_IN_GROUP * HY_BATCH},
                              .may_shrink = true};

        HY_LAUNCH(stream, bonded->kernels[quantities], grid, HY_VAL(atoms->layout),
                  HY_INT(bonded->groups * BATCHES_IN_GROUP), HY_BUF(bonded->batches),
                  HY_BUF(bonded->chains), HY_BUF(bonded->parameters), HY_BUF(bonded->tables),
                  HY_BUF(atoms->x), HY_BUF(atoms->box), HY_BUF(atoms->wide_force),
                  HY_BUF(atoms->sums));
    }
}
