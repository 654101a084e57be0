#include "md/motion/integrate/spin.h"

#include "base/alloc.h"
#include "md/motion/integrate/spin_sums.h"

HY_SOURCE(spin);

enum { GROUP = 128, ATOMS_PER_ITEM = 8 };

hy_status hy_spin_init(hy_spin *spin, hy_atoms *atoms, int groups, hy_error *err)
{
    hy_device *dev = atoms->dev;

    *spin = (hy_spin){.atoms = atoms, .groups = groups};
    if (groups == 0)
        return HY_OK;
    HY_TRY(HY_ALLOC(dev, &spin->sums, (size_t)hy_first_spin_sum(groups) * HY_SUM_WORDS, err));
    HY_TRY(HY_ALLOC(dev, &spin->rotations, (size_t)2 * (groups + 1), err));
    HY_TRY(hy_sharing_init(&spin->of_domains, atoms, HY_ADD_UP,
                           (hy_span[HY_MAX_SPANS]){hy_span_of(spin->sums.mem)}, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_spin, "hy_measure_spin", NULL, &spin->measure, err));
    HY_TRY(hy_kernel_get(dev, &hy_source_spin, "hy_solve_spin", NULL, &spin->solve, err));
    return hy_kernel_get(dev, &hy_source_spin, "hy_stop_spin", NULL, &spin->stop, err);
}

void hy_spin_release(hy_spin *spin)
{
    HY_FREE(&spin->sums);
    HY_FREE(&spin->rotations);
}

void hy_spin_stop(hy_spin *spin, hy_stream *stream, hy_mem *groups)
{
    if (spin->groups == 0)
        return;

    const hy_atoms *a = spin->atoms;
    const int atoms = a->layout.atoms;

    for (int group = 0; group < spin->groups; group++)
        HY_LAUNCH(stream, spin->measure,
                  hy_grid_for(a->dev, HY_CEIL_DIV(atoms, ATOMS_PER_ITEM), GROUP), HY_INT(atoms),
                  HY_INT(group), HY_MEM(groups), HY_BUF(a->x), HY_BUF(a->v), HY_BUF(spin->sums));
    hy_share(&spin->of_domains, stream);
    HY_LAUNCH(stream, spin->solve, hy_grid_for(a->dev, spin->groups, GROUP), HY_INT(spin->groups),
              HY_BUF(spin->sums), HY_BUF(spin->rotations));
    HY_LAUNCH(stream, spin->stop, hy_grid_for(a->dev, atoms, GROUP), HY_INT(atoms), HY_MEM(groups),
              HY_BUF(spin->rotations), HY_BUF(a->x), HY_BUF(a->v));
}
