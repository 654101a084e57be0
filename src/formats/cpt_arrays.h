/* The state of methods in a checkpoint, by name (md/domain/registry.h). State under one of the
 * names here has a place in the format, where GROMACS reads it too. Any other name is kept for
 * Halyard alone. */
#ifndef HY_FORMATS_CPT_ARRAYS_H
#define HY_FORMATS_CPT_ARRAYS_H

#include "base/array.h"
#include "formats/cpt.h"

/* The weight of the time before the run, and then the averages. */
#define HY_STATE_DISTANCE_HISTORY "history of distance restraints"
#define HY_STATE_ORIENTATION_HISTORY "history of orientation restraints"

/* The factor of the force constant, then the weighted sum of the similarities and of their number.
 */
#define HY_STATE_DENSITY_SCALING "adaptive scaling of the density's forces"

#define HY_STATE_PULL_CENTRES "centres of pull groups" /* [groups][3] */
/* The members of hy_cpt_pull_sums. */
#define HY_STATE_PULL_X_SAMPLES "samples of pull coordinates"
#define HY_STATE_PULL_F_SAMPLES "samples of pull forces"
#define HY_STATE_PULL_SUMS "sums of pull coordinates and forces"

#define HY_STATE_ESSENTIAL_POSITIONS "positions of essential dynamics"
#define HY_STATE_ION_COUNTS "counts of swapped ions"
#define HY_STATE_ION_PATHS "paths of swapped ions"
#define HY_STATE_SPLIT_GROUPS "positions of split groups"

#define HY_STATE_LAMBDA "lambda state"
/* As system/sampling_state.h lays them out. */
#define HY_STATE_AWH "state of AWH"
#define HY_STATE_EXPANDED "state of the expanded ensemble"

/* Velocity Verlet; see md/motion/verlet/state.h. */
#define HY_STATE_VELOCITY_TIMING "timing of the velocities"        /* An hy_velocity_timing. */
#define HY_STATE_KINETIC_SCALES "scales of the kinetic energies"   /* [groups] */
#define HY_STATE_CHAIN_POSITIONS "positions of Nose-Hoover chains" /* [groups][chain length] */
#define HY_STATE_CHAIN_VELOCITIES "velocities of Nose-Hoover chains"
#define HY_STATE_CHAIN_TIME "time of Nose-Hoover chains"
#define HY_STATE_PISTON_POSITIONS "positions of the piston's chain" /* [chain length] */
#define HY_STATE_PISTON_VELOCITIES "velocities of the piston's chain"
#define HY_STATE_STRAIN_RATE "strain rate of the piston"
#define HY_STATE_FIRST_VOLUME "first volume of the piston"
#define HY_STATE_PISTON_INV_MASS "inverse mass of the piston"
#define HY_STATE_PISTON_ENERGY "energy of the piston"

enum { HY_CPT_MAX_ARRAYS = 64 + HY_CPT_MAX_OWN_ARRAYS };

/* Copies the arrays to their places, once the rest of the state is in the checkpoint. An array with
 * no place must outlive the checkpoint. It fails if a place has another size. */
hy_status hy_cpt_put_arrays(hy_cpt *cpt, const hy_array *arrays, int count, hy_error *err);

/* Lists the arrays that a checkpoint holds, and returns their count. They point into it. */
int hy_cpt_get_arrays(hy_cpt *cpt, hy_array arrays[HY_CPT_MAX_ARRAYS]);

#endif
