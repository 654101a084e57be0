/* How often a run searches for pairs, and how far. The plan follows from the input and the kind of
 * device alone, so a continued run makes the same one. */
#ifndef HY_MD_PAIR_SEARCH_PLAN_H
#define HY_MD_PAIR_SEARCH_PLAN_H

#include "md/domain/atoms.h"
#include "md/forces/pairs/model.h"
#include "md/forces/pairs/radius_table.h"

typedef struct {
    hy_cells cells;
    int interval;        /* Steps between searches. */
    hy_list_radii radii; /* They are longer while the system is warmer or denser than planned. */
    hy_radius_table table;
    double gpu_entries; /* Roughly how long a GPU's list is. */
} hy_search_plan;

/* `model` is state A's, with its perturbed atoms. */
hy_status hy_plan_search(const hy_device *dev, const hy_system *system, const hy_pair_model *model,
                         hy_search_plan *plan, hy_error *err);

#endif
