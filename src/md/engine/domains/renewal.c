/* Carries a simulation from one division over to the next. */
#include "base/alloc.h"
#include "md/engine/domains/domains.h"
#include "md/engine/simulation.h"

#include <math.h>
#include <string.h>

/* Lists grow by a few percent with temperature, density and a barostat's speed. */
static const float reach_over_radius = 1.06F;
/* nm. Between two searches, an atom in a liquid moves by little more than the lists' buffer. */
static const float least_margin = 0.3F, margin_over_buffer = 2;
enum { MOST_TRIES_AT_A_STEP = 12 };

hy_wanted_division hy_first_wishes(const hy_md *md)
{
    const float radius = md->plan.search.radii.perturbed;
    const float buffer = radius - (float)hy_cutoff(md->whole);

    return (hy_wanted_division){.box = hy_first_box(md->whole),
                                .x = md->whole->start.x,
                                .reach = reach_over_radius * radius,
                                .margin = fmaxf(least_margin, margin_over_buffer * buffer)};
}

hy_status hy_adopt_division(hy_md *md, const hy_md_state *state, hy_error *err)
{
    const hy_domains *d = md->domains;
    const hy_array *given = hy_find_array(state->methods, state->method_count, HY_STATE_DIVISION);
    hy_array words = {HY_STATE_DIVISION, HY_INTS, hy_division_words(d->divider.molecule_count),
                      NULL};

    if (!given || given->values == d->saved || given->count != words.count || !state->x ||
        !state->v)
        return HY_OK;

    hy_division *division = words.values = hy_allocate(words.count, sizeof(int32_t), err);

    if (!division)
        return HY_NO_MEMORY;
    hy_copy_array(&words, given);
    if (!hy_division_suits(&d->divider, division) ||
        memcmp(division, d->division, hy_array_bytes(&words)) == 0) {
        free(division);
        return HY_OK;
    }
    /* The survey does not watch a radius that is fixed. */
    division->regions.reach = fmaxf(division->regions.reach, md->plan.search.radii.perturbed);
    return hy_reassemble(md, division, err);
}

bool hy_note_outgrown(hy_md *md)
{
    const hy_progress *progress = &md->progress[1];

    if (progress->outgrown_after == HY_NO_FAILURE ||
        progress->outgrown_after > progress->failed_after)
        return false;
    md->domains->outgrown.why = progress->outgrown;
    md->domains->outgrown.reach = hy_bits_float(progress->needed_reach);
    return true;
}

/* All that the parts hold, and that lasts. */
typedef struct {
    hy_md_state state;
    hy_array methods[HY_MAX_STATES];
    int kept_count;
    struct {
        float (*vectors)[3];
    } * kept;
    float (*accepted)[3]; /* In a minimisation, the state has a trial's positions. */
    hy_box box;
} luggage;

static hy_status pack_vectors(hy_md *md, luggage *l, hy_error *err)
{
    HY_TRY(HY_NEW(&l->kept, hy_kept_vector_count(md), err));
    l->kept_count = hy_kept_vector_count(md);
    for (int i = 0; i < l->kept_count; i++) {
        if (hy_kept_vectors(md, i).mem)
            HY_TRY(HY_NEW(&l->kept[i].vectors, md->plan.atoms, err));
        HY_TRY(hy_move_vectors(md, i, l->kept[i].vectors, false, err));
    }
    return HY_OK;
}

static hy_status pack(hy_md *md, luggage *l, hy_error *err)
{
    const int atoms = md->plan.atoms;

    HY_TRY(HY_NEW(&l->state.x, atoms, err));
    HY_TRY(HY_NEW(&l->state.v, atoms, err));
    HY_TRY(hy_md_save(md, &l->state, err));
    for (int i = 0; i < l->state.method_count; i++) {
        l->methods[i] = l->state.methods[i];
        l->methods[i].values = hy_allocate(hy_array_bytes(&l->methods[i]), 1, err);
        if (!l->methods[i].values)
            return HY_NO_MEMORY;
        hy_copy_array(&l->methods[i], &l->state.methods[i]);
    }
    l->state.methods = l->methods;
    HY_TRY(pack_vectors(md, l, err));
    HY_TRY(HY_DOWNLOAD(&md->atoms.box, &l->box, 1, err));
    if (md->minimiser.trials == 0)
        return HY_OK;
    HY_TRY(HY_NEW(&l->accepted, atoms, err));
    hy_snapshot_return(md);
    return hy_md_save(md, &(hy_md_state){.x = l->accepted}, err);
}

static hy_status unpack(hy_md *md, const luggage *l, hy_error *err)
{
    hy_md_state accepted = l->state;

    accepted.x = l->accepted;
    if (l->accepted) {
        HY_TRY(hy_set_state(md, &accepted, err));
        hy_snapshot_take(md);
    }
    HY_TRY(hy_set_state(md, &l->state, err));
    for (int i = 0; i < l->kept_count; i++)
        HY_TRY(hy_move_vectors(md, i, l->kept[i].vectors, true, err));
    return HY_OK;
}

/* What was too small is made larger, and more so if that has not helped at this step. */
static hy_status wish_for_more(hy_md *md, hy_wanted_division *wanted, hy_error *err)
{
    hy_domains *d = md->domains;
    const int why = d->outgrown.why;
    const bool searches = md->step == md->start_step || md->step % md->info.search_interval == 0;

    d->outgrown.times = why && d->outgrown.step == md->step ? d->outgrown.times + 1 : 0;
    d->outgrown.step = md->step;
    wanted->reach = fmaxf(d->regions.reach, reach_over_radius * d->outgrown.reach *
                                                (why & HY_OUTGREW_REACH ? 1.0F : 0.0F));
    if ((why & HY_OUTGREW_PLANES) && !searches)
        wanted->margin = 2 * d->division->margin;
    if ((why & HY_OUTGREW_ROOM) && d->outgrown.times > MOST_TRIES_AT_A_STEP / 2)
        wanted->reach *= 1.2F;
    if (d->outgrown.times > MOST_TRIES_AT_A_STEP)
        return hy_fail(err, HY_UNSTABLE,
                       "at step %lld no division into domains has room for the atoms",
                       (long long)md->step);
    if (hy_host_has_answered(&md->host, md->step) && !md->is_rerun && !hy_is_minimiser(md->whole))
        return hy_fail(err, HY_UNSTABLE,
                       "by step %lld an atom had moved more than %.2f nm since the "
                       "latest pair search, which domains cannot follow with PLUMED. Set nstlist = "
                       "1, or use one domain",
                       (long long)md->step, d->division->margin);
    return HY_OK;
}

static hy_status renew(hy_md *md, const int32_t *first_column, luggage *l, hy_error *err)
{
    const hy_domains *d = md->domains;
    const int64_t trials = md->minimiser.trials;
    const bool stops = md->host.stops;
    hy_wanted_division wanted = hy_first_wishes(md);
    int32_t present[HY_MAX_RANKS + 1];
    hy_division *division;

    hy_list_boundaries(d->division, present);
    HY_TRY(wish_for_more(md, &wanted, err));
    HY_TRY(pack(md, l, err));
    wanted.box = l->box;
    wanted.x = l->state.x;
    wanted.first_column = first_column ? first_column : present;
    wanted.named = d->named;
    wanted.before = d->division;
    HY_TRY(hy_divide(&d->divider, wanted, &division, err));
    division->moves = d->division->moves;
    division->calm_checks = d->division->calm_checks;
    HY_TRY(hy_reassemble(md, division, err));
    HY_TRY(unpack(md, l, err));
    md->minimiser.trials = trials;
    md->host.stops = stops;
    return HY_OK;
}

hy_status hy_divide_anew(hy_md *md, const int32_t *first_column, hy_error *err)
{
    luggage *l;

    HY_TRY(HY_NEW(&l, 1, err));

    const hy_status status = renew(md, first_column, l, err);

    for (int i = 0; i < HY_MAX_STATES; i++)
        free(l->methods[i].values);
    free(l->state.x);
    free(l->state.v);
    for (int i = 0; i < l->kept_count; i++)
        free(l->kept[i].vectors);
    free(l->kept);
    free(l->accepted);
    free(l);
    return status;
}
