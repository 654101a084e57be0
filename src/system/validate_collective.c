/* The part of hy_system_validate for the methods of collective.h. */
#include "system/verdict.h"

#include <math.h>

#define LONGEST 1e4 /* nm, as for any position. */

static void check_atoms(hy_verdict *v, const hy_system *system, const int *atoms, int count,
                        const char *what)
{
    for (int i = 0; i < count; i++)
        hy_require(v, atoms[i] >= 0 && atoms[i] < system->topology.atom_count, what,
                   atoms[i] + 1.0);
}

static void check_vectors(hy_verdict *v, float (*x)[3], size_t count, const char *what)
{
    for (size_t i = 0; i < 3 * count; i++)
        hy_require(v, fabsf(x[i / 3][i % 3]) < LONGEST, what, x[i / 3][i % 3]);
}

static void check_rotation_group(hy_verdict *v, const hy_system *system, const hy_rotation_group *g)
{
    const double length = hypot(g->axis[0], hypot(g->axis[1], g->axis[2]));

    hy_require(v, hy_rotation_type_name(g->type), "rot-type", g->type);
    hy_require(v, hy_rotation_fit_name(g->fit), "rot-fit-method", g->fit);
    hy_require(v, g->atom_count > 0, "the size of a rot-group", g->atom_count);
    check_atoms(v, system, g->atoms, g->atom_count, "an atom of a rot-group");
    check_vectors(v, g->reference, (size_t)(g->atom_count > 0 ? g->atom_count : 0),
                  "a reference position of a rot-group");
    hy_require(v, length > 1e-30 && length < 1e30, "the length of rot-vec", length);
    for (int d = 0; d < 3; d++)
        hy_require(v, fabs(g->pivot[d]) < LONGEST, "rot-pivot", g->pivot[d]);
    hy_require(v, isfinite(g->rate), "rot-rate", g->rate);
    hy_require(v, isfinite(g->k), "rot-k", g->k);
    hy_require(v, g->epsilon >= 0 && isfinite(g->epsilon), "rot-eps", g->epsilon);
    if (g->type >= HY_ROTATION_FLEX) {
        hy_require(v, g->slab_distance > 0 && g->slab_distance < LONGEST, "rot-slab-dist",
                   g->slab_distance);
        hy_require(v, g->least_gaussian > 0 && g->least_gaussian < 0.5699, "rot-min-gauss",
                   g->least_gaussian);
    }
    if (g->fit == HY_ROTATION_FIT_POTENTIAL) {
        hy_require(v, g->scan_count > 0, "rot-potfit-nsteps", g->scan_count);
        hy_require(v, isfinite(g->scan_step), "rot-potfit-step", g->scan_step);
    }
}

static void check_structure(hy_verdict *v, const hy_system *system, const hy_structure *s)
{
    if (!hy_require(v, s->count >= 0, "the size of a structure for essential dynamics", s->count))
        return;
    check_atoms(v, system, s->atoms, s->count, "an atom of essential dynamics");
    check_vectors(v, s->x, (size_t)s->count, "a position for essential dynamics");
}

static void check_essential_group(hy_verdict *v, const hy_system *system,
                                  const hy_essential_group *g)
{
    const hy_structure *const ends[] = {&g->target, &g->origin};
    const hy_flooding_options *flooding = &g->flooding;

    hy_require(v, g->reference.count > 0, "NREF", g->reference.count);
    hy_require(v, g->average.count > 0, "NAV", g->average.count);
    check_structure(v, system, &g->reference);
    check_structure(v, system, &g->average);
    for (int i = 0; i < 2; i++) {
        const int count = ends[i]->count;

        check_structure(v, system, ends[i]);
        hy_require(v, count == 0 || (count >= g->reference.count && count >= g->average.count),
                   i == 0 ? "NTARGET" : "NORIGIN", count);
    }
    if (!hy_require(v, g->vector_count >= 0, "the number of eigenvectors", g->vector_count))
        return;
    check_vectors(v, g->components, (size_t)g->vector_count * (size_t)g->average.count,
                  "a component of an eigenvector");
    for (const hy_eigenvector *e = g->vectors; e < g->vectors + g->vector_count; e++) {
        hy_require(v,
                   (unsigned)e->use < HY_ESSENTIAL_USES && (e == g->vectors || e->use >= e[-1].use),
                   "the use of an eigenvector", e->use);
        hy_require(v, isfinite(e->size + e->centre + e->centre_step), "a setting of an eigenvector",
                   e->size + e->centre + e->centre_step);
        if (e->use == HY_ESSENTIAL_FLOOD && !flooding->harmonic && !flooding->constant_force)
            hy_require(v, flooding->width_squared != 0, "ALPHA2", flooding->width_squared);
    }
    hy_require(v, g->cycle_steps >= 0, "MAXLEN", g->cycle_steps);
}

static void check_swap(hy_verdict *v, const hy_system *system)
{
    const hy_swap_options *swap = &system->protocol.swap;

    hy_require(v, hy_swapcoords_name(swap->axis), "swapcoords", swap->axis);
    hy_require(v, swap->interval > 0, "swap-frequency", swap->interval);
    hy_require(v, swap->averaged > 0, "coupl-steps", swap->averaged);
    hy_require(v, swap->threshold > 0, "threshold", swap->threshold);
    hy_require(v, swap->group_count > HY_SWAP_FIRST_ION, "iontypes",
               swap->group_count - HY_SWAP_FIRST_ION);
    for (int c = 0; c < 2; c++)
        hy_require(v, fabs(swap->bulk_offset[c]) <= 1, "bulk-offset", swap->bulk_offset[c]);
    for (const hy_swap_group *g = swap->groups; g < swap->groups + swap->group_count; g++) {
        hy_require(v, g->atom_count > 0, "the size of a group for swapcoords", g->atom_count);
        check_atoms(v, system, g->atoms, g->atom_count, "an atom of a group for swapcoords");
    }
}

void hy_validate_collective(hy_verdict *v, const hy_system *system)
{
    const hy_rotation_options *rotation = &system->hamiltonian.rotation;
    const hy_essential_options *essential = &system->hamiltonian.essential;

    hy_require(v, rotation->interval >= 0, "rot-nstrout", rotation->interval);
    hy_require(v, rotation->slab_interval >= 0, "rot-nstsout", rotation->slab_interval);
    for (int g = 0; g < rotation->group_count; g++)
        check_rotation_group(v, system, &rotation->groups[g]);
    hy_require(v, essential->interval >= 0, "OUTFRQ", essential->interval);
    for (int g = 0; g < essential->group_count; g++)
        check_essential_group(v, system, &essential->groups[g]);
    if (system->protocol.swap.axis != HY_SWAP_NO)
        check_swap(v, system);
}
