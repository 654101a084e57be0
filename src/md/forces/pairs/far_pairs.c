#include "md/forces/pairs/far_pairs.h"

#include "base/alloc.h"
#include "md/forces/pairs/exclusions.h"
#include "md/forces/pairs/tethers.h"

#include <math.h>
#include <stdio.h>

HY_SOURCE(far_pairs);

enum { GROUP = 64 };

/* Fractions of the cut-off. To reach the cut-off from the first, a straight chain of four of the
 * softest stiff bonds needs 75 kJ/mol at 0.6 nm, and real chains are bent. The second catches
 * positions that break the topology, as a minimisation or a rerun may be given. */
static const double longest_tether = 0.87, far_distance = 0.9;

static bool on_a_mesh(const hy_pair_model *model, int a, int b)
{
    return (model->ewald_beta > 0 && model->charge[a] != 0 && model->charge[b] != 0) ||
           (model->lj_grid && model->lj_grid[model->type[a] * model->types + model->type[b]] != 0);
}

/* Appends a block's candidates, and gives the list room for the untethered ones. */
static hy_status add_candidates(hy_far_pairs *far, const hy_topology *top,
                                const hy_molecule_block *block, double cutoff, hy_int2 *candidates,
                                hy_error *err)
{
    const hy_molecule_type *molecule = &top->molecule_types[block->type];
    const int *start = molecule->exclusion_start;
    bool *tethered = NULL;

    HY_TRY(HY_NEW(&tethered, start[molecule->atom_count], err));

    const hy_status status =
        hy_find_tethered(molecule, &top->force_field, longest_tether * cutoff, tethered, err);

    for (int m = 0; m < block->molecule_count; m++) {
        const int first = block->first_atom + m * molecule->atom_count;

        for (int a = 0; a < molecule->atom_count; a++) {
            for (int e = start[a]; e < start[a + 1]; e++) {
                const int b = molecule->exclusions[e];

                if (b <= a || !on_a_mesh(far->model, first + a, first + b))
                    continue;
                candidates[far->rule.candidates++] =
                    hy_make_int2((first + a) | (tethered[e] ? 0 : HY_UNTETHERED), first + b);
                far->rule.room += !tethered[e];
            }
        }
    }
    free(tethered);
    return status;
}

static hy_status make_room(hy_far_pairs *far, hy_error *err)
{
    const hy_pair_potential *p = &far->model->potential;
    char defines[128];

    HY_TRY(HY_ALLOC(far->atoms->dev, &far->list, far->rule.room, err));
    if (far->rule.room == 0)
        return HY_OK;
    snprintf(defines, sizeof defines,
             "FORCE_TERMS=%d ENERGY_TERMS=%d GRID_FORCE_TERMS=%d GRID_ENERGY_TERMS=%d",
             p->force_terms, p->energy_terms, p->grid_force_terms, p->grid_energy_terms);
    return hy_kernel_get(far->atoms->dev, &hy_source_far_pairs, "hy_far_pair_forces", defines,
                         &far->forces, err);
}

hy_status hy_far_pairs_init(hy_far_pairs *far, const hy_topology *top, const hy_pair_model *model,
                            hy_atoms *atoms, hy_error *err)
{
    const hy_pair_potential *p = &model->potential;
    const double cutoff = sqrt((double)fminf(model->ewald_beta > 0 ? p->coulomb_cutoff2 : INFINITY,
                                             model->lj_grid ? p->lj_cutoff2 : INFINITY));
    hy_int2 *candidates = NULL;
    hy_status status = HY_OK;

    *far = (hy_far_pairs){.atoms = atoms, .model = model};
    far->rule.distance2 = (float)pow(far_distance * cutoff, 2);
    HY_TRY(HY_ALLOC(atoms->dev, &far->count, 1, err));
    HY_TRY(HY_NEW_PINNED(atoms->dev, &far->fetched, 1, err));
    if (model->lj_grid)
        HY_TRY(HY_ALLOC_FROM(atoms->dev, &far->grid_table, model->lj_grid,
                             (size_t)model->types * model->types, err));
    HY_TRY(HY_NEW(&candidates, model->first_excluded[model->atoms], err));
    for (int b = 0; b < top->block_count && isfinite(cutoff) && status == HY_OK; b++)
        status = add_candidates(far, top, &top->blocks[b], cutoff, candidates, err);
    far->home_candidates = far->rule.candidates;
    far->rule.candidates += isfinite(cutoff) ? hy_own_room(atoms->domain).exclusions : 0;
    if (status == HY_OK)
        status = HY_ALLOC(atoms->dev, &far->candidates, far->rule.candidates, err);
    if (status == HY_OK)
        status = HY_UPLOAD(&far->candidates, candidates, far->home_candidates, err);
    free(candidates);
    return status == HY_OK ? make_room(far, err) : status;
}

void hy_far_pairs_release(hy_far_pairs *far)
{
    if (far->fetched)
        hy_pinned_free(far->atoms->dev, far->fetched);
    HY_FREE(&far->candidates);
    HY_FREE(&far->list);
    HY_FREE(&far->count);
    HY_FREE(&far->grid_table);
}

static void launch(hy_far_pairs *far, hy_stream *stream, bool summing, const hy_mem *group_of,
                   hy_mem *group_energies)
{
    const hy_atoms *a = far->atoms;

    if (far->rule.room > 0)
        HY_LAUNCH(stream, far->forces, hy_grid_for(a->dev, far->rule.room, GROUP),
                  HY_VAL(far->model->potential), HY_VAL(a->layout), HY_INT(far->model->types),
                  HY_INT(summing), HY_BUF(far->count), HY_BUF(far->list), HY_BUF(a->box),
                  HY_BUF(a->x), HY_BUF(a->slot_of), HY_BUF(a->sorted_type), HY_BUF(far->grid_table),
                  HY_BUF(a->wide_force), HY_BUF(a->sums), HY_MEM(group_of), HY_MEM(group_energies));
}

void hy_far_pairs_compute(hy_far_pairs *far, hy_stream *stream, hy_quantities quantities)
{
    launch(far, stream, quantities != HY_COMPUTE_FORCES, NULL, NULL);
}

void hy_far_pairs_add_group_energies(hy_far_pairs *far, hy_stream *stream, const hy_mem *group_of,
                                     hy_mem *group_energies)
{
    launch(far, stream, false, group_of, group_energies);
}

void hy_far_pairs_fetch(hy_far_pairs *far, hy_stream *stream)
{
    if (far->rule.candidates > 0)
        HY_DOWNLOAD_ASYNC(stream, &far->count, 0, far->fetched, 1);
}

hy_status hy_far_pairs_fit(hy_far_pairs *far, bool *overflowed, hy_error *err)
{
    const int needed = far->fetched->needed;

    if (needed <= far->rule.room)
        return HY_OK;
    *overflowed = true;
    far->rule.room = needed + HY_MIN(needed, far->rule.candidates - needed);
    return make_room(far, err);
}
