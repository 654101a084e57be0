/* Collective variables: the pull coordinates, apart from whatever acts on them.
 *
 * A step measures them, which gives each a sample on the device. Methods then add to the samples'
 * forces with kernels of their own, and the last of them has those forces applied to the atoms.
 * All of that runs on a stream of its own. Pulling owns the variables, and registers them as a
 * part.
 */
#ifndef HY_MD_VARIABLES_H
#define HY_MD_VARIABLES_H

#include "md/bias/variables/plan.h"
#include "md/domain/branch.h"

#define HY_VARIABLES "collective variables"

typedef HY_BUFFER(hy_vec3) hy_centre_buffer;

/* Starts from zeros. */
typedef struct {
    const hy_system *system;
    hy_atoms *atoms;
    int module; /* That reports their failures. */
    int count;
    hy_pull_plan plan;
    hy_branch branch;
    struct hy_mts *mts;
    double time_of_step_0;         /* For which the references are set, ps. */
    const hy_state_info *followed; /* The centres, with pull-pbc-ref-prev-step-com. */
    hy_kernel *sum, *find_centres, *measure, *apply;
    hy_kernel *transform_values, *transform_forces; /* NULL without expressions. */

    /* The plan's tables. */
    HY_BUFFER(hy_coordinate) coordinates;
    HY_BUFFER(hy_group) groups;
    HY_BUFFER(hy_slice) slices;
    HY_BUFFER(hy_member_share) members;
    hy_int_buffer uses;
    HY_BUFFER(hy_operation) operations;

    hy_double_buffer partial;
    hy_centre_buffer centres, gradients;
    hy_centre_buffer remainders; /* What the centres lost in rounding. */
    HY_BUFFER(hy_cylinder) cylinders;
    hy_float2_buffer waves;
    HY_BUFFER(hy_result) results;
    HY_BUFFER(hy_pull_sample) samples; /* [steps of a batch][count] */
    hy_pull_sample *fetched;           /* The same on the host, pinned. */
} hy_variables;

/* These serve the functions of the same names in hy_module. */
const char *hy_variables_unsupported(const hy_system *system);
hy_status hy_variables_init(hy_variables *v, const hy_setup *setup, hy_error *err);
void hy_variables_release(hy_variables *v);
void hy_variables_fetch(hy_variables *v, hy_stream *stream, int steps);
hy_status hy_variables_explain_failure(const hy_variables *v, int coordinate, int age,
                                       hy_error *err);
hy_status hy_variables_restore(hy_variables *v, const hy_restored *state, hy_error *err);

/* In HY_PHASE_FORCES. Whatever acts on them in that phase is queued on v->branch.stream. */
void hy_variables_measure(hy_variables *v, const hy_step *step);
/* In HY_PHASE_JOIN. Whatever acts on them after that is queued on the step's stream. */
void hy_variables_join(hy_variables *v, const hy_step *step);
void hy_variables_apply(hy_variables *v, hy_stream *stream, const hy_step *step);

/* Finds where the centres of the input's groups would be after the time `ahead`, in ps. `found` may
 * be v->centres. */
void hy_variables_find_centres(hy_variables *v, hy_stream *stream, float ahead,
                               hy_centre_buffer found, hy_centre_buffer remainders);

/* A grid with one subgroup for each of that many slices or groups. */
static inline hy_grid hy_subgroup_each(int count)
{
    return (hy_grid){.groups = {count}, .group_size = {HY_GPU_LANES}};
}

#endif
