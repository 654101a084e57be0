#include "md/forces/pairs/survey.h"

#include "base/alloc.h"
#include "md/domain/sharing.h"
#include "md/forces/pairs/survey_sums.h"

#include <math.h>

HY_SOURCE(survey);

enum {
    GROUPS_A_UNIT = 4,      /* Each group ends with atomic additions to the same words. */
    DENSITY_SAMPLES = 2000, /* Atoms whose neighbours are counted, at least. */
    LONGEST_STRIDE = 16
};

struct hy_survey {
    hy_survey_settings settings;
    hy_survey_sources sources;
    hy_far_pairs *far;
    HY_BUFFER(hy_radius_table) table;
    hy_long_buffer sums;
    hy_kernel *kernel;
    hy_sharing of_domains;
    hy_kernel *choose_radii; /* For those, if the radius adapts. */
};

static hy_status join_domains(hy_survey *survey, const hy_atoms *atoms, hy_error *err)
{
    const hy_span sums[HY_MAX_SPANS] = {
        {survey->sums.mem, 0, HY_SURVEY_GROUPS_DONE * sizeof(int64_t)}};

    HY_TRY(hy_sharing_init(&survey->of_domains, atoms, HY_ADD_UP, sums, err));
    return hy_kernel_get(atoms->dev, &hy_source_survey, "hy_choose_radii", NULL,
                         &survey->choose_radii, err);
}

hy_status hy_survey_create(const hy_search_plan *plan, hy_survey_sources sources, hy_far_pairs *far,
                           hy_survey **out, hy_error *err)
{
    hy_atoms *atoms = far->atoms;

    HY_TRY(HY_NEW(out, 1, err));
    hy_survey *survey = *out;

    survey->sources = sources;
    survey->far = far;
    survey->settings = (hy_survey_settings){
        .adapts = plan->table.longest_radius > 0,
        .stride = HY_MIN(1 + hy_total_atoms(atoms) / (2 * DENSITY_SAMPLES), LONGEST_STRIDE),
        .reach = sqrtf(far->model->potential.lj_cutoff2),
        .box_velocity_word = sources.box_velocity_word,
        .atoms = hy_total_atoms(atoms),
        .halo_reach = atoms->domain ? atoms->domain->regions->reach : 0,
    };
    HY_TRY(HY_UPLOAD(&atoms->list_radii, &plan->radii, 1, err));
    if (!survey->settings.adapts && far->rule.candidates == 0)
        return HY_OK;
    HY_TRY(HY_ALLOC_FROM(atoms->dev, &survey->table, &plan->table, 1, err));
    HY_TRY(HY_ALLOC(atoms->dev, &survey->sums, HY_SURVEY_WORDS, err));
    if (atoms->domain && survey->settings.adapts)
        HY_TRY(join_domains(survey, atoms, err));
    return hy_kernel_get(atoms->dev, &hy_source_survey, "hy_survey_atoms", NULL, &survey->kernel,
                         err);
}

void hy_survey_destroy(hy_survey *survey)
{
    if (!survey)
        return;
    HY_FREE(&survey->table);
    HY_FREE(&survey->sums);
    free(survey);
}

void hy_survey_run(hy_survey *survey, hy_stream *stream)
{
    const hy_far_pairs *far = survey->far;
    const hy_atoms *a = far->atoms;
    const int most_items =
        GROUPS_A_UNIT * HY_SURVEY_GROUP * hy_device_describe(a->dev)->compute_units;
    const int shares = a->layout.slots / survey->settings.stride * HY_SURVEY_SHARES;
    const int items =
        HY_MIN(HY_MAX(HY_MAX(a->layout.slots, shares), far->rule.candidates), most_items);

    if (survey->kernel)
        HY_LAUNCH(stream, survey->kernel, hy_grid_for(a->dev, items, HY_SURVEY_GROUP),
                  HY_VAL(survey->settings), HY_VAL(far->rule), HY_VAL(a->layout), HY_VAL(a->cells),
                  HY_BUF(survey->table), HY_BUF(a->box), HY_MEM(survey->sources.barostat),
                  HY_BUF(a->x), HY_BUF(a->v), HY_BUF(a->sorted_x), HY_BUF(a->atom_of),
                  HY_BUF(a->cell_start), HY_BUF(far->candidates), HY_BUF(far->list),
                  HY_BUF(far->count), HY_BUF(survey->sums), HY_MEM(survey->sources.progress),
                  HY_BUF(a->list_radii));
    hy_share(&survey->of_domains, stream);
    if (survey->choose_radii)
        HY_LAUNCH(stream, survey->choose_radii, (hy_grid){.groups = {1}}, HY_VAL(survey->settings),
                  HY_VAL(a->cells), HY_BUF(survey->table), HY_BUF(a->box),
                  HY_MEM(survey->sources.barostat), HY_BUF(survey->sums),
                  HY_MEM(survey->sources.progress), HY_BUF(a->list_radii));
}
