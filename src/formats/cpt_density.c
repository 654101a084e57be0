/* The state of a density-guided simulation, as GROMACS keeps it in the tree of its modules. */
#include "formats/cpt_layout.h"
#include "formats/tree.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const char phase_key[] = "density-guided-simulation-stepsSinceLastCalculation";
static const char average_key[] = "density-guided-simulation-exponentialMovingAverageState";
static const char *const scaling_keys[3] = {"density-guided-simulation-adaptiveForceConstantScale",
                                            "weighted-sum", "weighted-count"};

static void put_scaling(hy_encoder *out, const hy_cpt *cpt, int i)
{
    hy_put_tree_key(out, scaling_keys[i]);
    hy_put_int(out, 'f');
    hy_put_float(out, cpt->density_scaling[i]);
}

void hy_cpt_put_density(hy_encoder *out, const hy_cpt *cpt)
{
    const int interval = cpt->density_interval;

    hy_put_tree_key(out, phase_key);
    hy_put_int(out, 'l');
    hy_put_int64(out, (cpt->step % interval + interval) % interval);
    put_scaling(out, cpt, 0);
    hy_put_tree_key(out, average_key);
    hy_put_int(out, 'O');
    hy_put_int(out, 3);
    put_scaling(out, cpt, 1);
    put_scaling(out, cpt, 2);
    hy_put_tree_key(out, "increasing"); /* GROMACS sets it anew before it looks at it. */
    hy_put_int(out, 'b');
    hy_put_int(out, false);
}

void hy_cpt_get_density_number(hy_decoder *in, const hy_tree_leaf *leaf, hy_cpt *cpt)
{
    const bool of_average = leaf->depth == 2 && strcmp(leaf->path[0], average_key) == 0;

    for (int i = 0; i < 3; i++) {
        if (of_average != (i > 0) || strcmp(leaf->path[of_average], scaling_keys[i]) != 0)
            continue;
        if (fabs(leaf->number) <= FLT_MAX)
            cpt->density_scaling[i] = (float)leaf->number;
        else
            hy_damaged(in, "the scaling of the density's forces is not finite");
        cpt->density_interval = 1;
    }
}
