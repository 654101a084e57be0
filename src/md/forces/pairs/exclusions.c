#include "md/forces/pairs/exclusions.h"

hy_status hy_exclusions_init(hy_exclusions *e, const hy_pair_model *model, const hy_atoms *atoms,
                             hy_error *err)
{
    const size_t count = model->first_excluded[model->atoms];

    HY_TRY(HY_ALLOC(atoms->dev, &e->first_excluded, hy_local_count(atoms->layout) + 1, err));
    HY_TRY(HY_ALLOC(atoms->dev, &e->excluded, count + hy_own_room(atoms->domain).exclusions, err));
    HY_TRY(HY_UPLOAD(&e->first_excluded, model->first_excluded, model->atoms + 1, err));
    return HY_UPLOAD(&e->excluded, model->excluded, count, err);
}

void hy_exclusions_release(hy_exclusions *e)
{
    HY_FREE(&e->first_excluded);
    HY_FREE(&e->excluded);
}
