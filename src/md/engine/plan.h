/* What a simulation works out from its whole system, before it makes any part. It has no pointers,
 * so that the leader of several domains can send it to the others. */
#ifndef HY_MD_PLAN_H
#define HY_MD_PLAN_H

#include "md/forces/dipole/dipole.h"
#include "md/forces/pairs/search_plan.h"
#include "md/motion/integrate/coupling_settings.h"
#include "system/perturbation.h"

typedef struct {
    int atoms;
    double total_mass; /* u */
    hy_prolate prolate;
    hy_search_plan search;
    float narrow_scale;
    double largest_charge; /* e, in either state of free energy. */
    hy_perturbations perturbed;
    hy_interaction_set listed; /* The kinds of terms within molecules that any domain may have. */
    uint32_t modules;          /* hy_used_modules */
    hy_coupling_settings coupling;
    hy_dipole_plan dipole;
    hy_pair_means means;

    /* These leave out perturbed atoms. */
    float largest_plain_charge;
    double net_charge;
} hy_plan;

/* Makes the system's pair model too, without its perturbed atoms. Release that after a failure too.
 */
hy_status hy_plan_simulation(const hy_device *dev, const hy_system *system, hy_plan *plan,
                             hy_pair_model *model, hy_error *err);
/* The same model, of a part of that system. */
hy_status hy_model_of_part(const hy_plan *plan, const hy_system *part, hy_pair_model *model,
                           hy_error *err);

/* [atoms] in 1/u; zero for an atom that the integrator does not move. Release with free(). */
hy_status hy_read_inv_masses(const hy_system *system, float **inv_mass, hy_error *err);

#endif
