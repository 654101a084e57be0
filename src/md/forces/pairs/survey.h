/* Looks over freshly sorted atoms before each search: sets the radius of the pair lists from the
 * temperature and the density, and lists the far pairs.
 *
 * Both follow from the positions, the velocities and the box alone. A checkpoint holds those, so a
 * continued run makes the lists of an uninterrupted one.
 */
#ifndef HY_MD_PAIR_SURVEY_H
#define HY_MD_PAIR_SURVEY_H

#include "md/forces/pairs/far_pairs.h"
#include "md/forces/pairs/search_plan.h"

typedef struct hy_survey hy_survey;

/* What a survey reads beside the atoms. */
typedef struct {
    hy_mem *progress;          /* An hy_progress; gets HY_FAILED_LIST. */
    const hy_mem *barostat;    /* Floats that include the box's velocity, [3][3], */
    int32_t box_velocity_word; /* from this one on. */
} hy_survey_sources;

/* `far` and its atoms must outlive it. Destroy *out after a failure too. */
hy_status hy_survey_create(const hy_search_plan *plan, hy_survey_sources sources, hy_far_pairs *far,
                           hy_survey **out, hy_error *err);
void hy_survey_destroy(hy_survey *survey);

/* Sets the atoms' list_radii. */
void hy_survey_run(hy_survey *survey, hy_stream *stream);

#endif
