/* Runs the dynamics in batches of many steps, with one round trip to the device for each.
 *
 * The host learns only at the end of a batch that a pair list overflowed or that the run blew up.
 * Runs repeat exactly, so it then returns to a snapshot and takes the same steps again: all of them
 * with more room, or those before the failure. A step for which domains need a new division counts
 * as such a failure, after which the run goes on, and so does one whose box the splitting of the
 * electrostatics does not serve. Host forces see none of that; host_forces.h says how.
 */
#include "base/alloc.h"
#include "md/engine/domains/domains.h"
#include "md/engine/simulation.h"

#include <string.h>

void hy_forget_recordings(hy_md *md)
{
    for (int i = 0; i < HY_RECORDED_BLOCKS; i++) {
        hy_sequence_destroy(md->recorded[i].sequence);
        md->recorded[i] = (hy_step_block){0};
    }
}

/* At `step`. */
hy_status hy_task_begin_batch(hy_md *md, const hy_task *task, hy_error *err)
{
    (void)err;
    md->progress[0] = (hy_progress){.first_step = task->step,
                                    .failed_after = HY_NO_FAILURE,
                                    .failed_atom = -1,
                                    .largest_force_atom = -1,
                                    .outgrown_after = HY_NO_FAILURE,
                                    .strayed_after = HY_NO_FAILURE};
    HY_UPLOAD_ASYNC(md->streams.main, &md->atoms.progress, 0, &md->progress[0], 1);
    return HY_OK;
}

void hy_begin_batch(hy_md *md)
{
    hy_queue(md, (hy_task){.kind = HY_TASK_BEGIN_BATCH, .step = md->step});
}

/* Of so many `steps` and `records`. `data` is a bool, for whether a list overflowed. The atoms in
 * the progress become ids. */
hy_status hy_task_end_batch(hy_md *md, const hy_task *task, hy_error *err)
{
    const int records = hy_leads(md->atoms.domain) ? task->records : 0;
    const size_t record_bytes = hy_record_bytes(md->coupling.settings.recorded_groups);
    hy_stream *stream = md->streams.main;
    hy_progress *progress = &md->progress[1];
    bool overflowed = false;

    HY_DOWNLOAD_ASYNC(stream, &md->atoms.progress, 0, progress, 1);
    if (records > 0)
        HY_DOWNLOAD_ASYNC(stream, &md->coupling.records, 0, md->fetched_records,
                          records * record_bytes);
    hy_modules_fetch(&md->modules, stream, task->steps, records);

    hy_status status = hy_pairs_verify(md->pairs, stream, &overflowed, err);

    if (status == HY_OK)
        status = hy_modules_make_room(&md->modules, &overflowed, err);
    if (status == HY_OK && progress->failed_atom >= 0)
        progress->failed_atom = hy_md_id_of(md, progress->failed_atom);
    if (status == HY_OK && progress->largest_force_atom >= 0)
        progress->largest_force_atom = hy_md_id_of(md, progress->largest_force_atom);
    for (int r = 0; r < records; r++)
        memcpy(&md->records[r], md->fetched_records + r * record_bytes, record_bytes);
    md->own_notices = progress->notices;
    if (md->domains)
        hy_gather_progress(md, &overflowed);
    if (task->data)
        *(bool *)task->data = overflowed;
    return status;
}

hy_status hy_end_batch(hy_md *md, int records, bool *overflowed, hy_error *err)
{
    const int steps = HY_MAX((int)(md->step - md->progress[0].first_step), records);

    HY_TRY(hy_do(
        md,
        (hy_task){
            .kind = HY_TASK_END_BATCH, .steps = steps, .records = records, .data = overflowed},
        err));
    if (*overflowed)
        hy_forget_recordings(md);
    return HY_OK;
}

/* A recording has the work of all domains, so they must be on one device. */
static bool can_record(const hy_md *md)
{
    return !md->modules.relaxes &&
           (!md->domains || hy_link_transport(md->domains->own.link) == HY_SHARED_MEMORY);
}

/* Recording takes some 0.1 ms for each launch of several domains, so their blocks are short. */
static int steps_in_block(const hy_md *md)
{
    enum { STEPS_OF_ALL_DOMAINS = 32 };
    const int interval = md->info.search_interval;
    int steps = md->domains ? HY_MAX(STEPS_OF_ALL_DOMAINS / md->domains->divider.domains, 1)
                            : HY_MIN(interval, HY_LONGEST_BLOCK);

    while (md->domains && interval % steps != 0)
        steps--;
    return steps;
}

/* A block of steps that comes up a second time is recorded, while there is room to keep it. */
static hy_status run_block(hy_md *md, hy_step_block *block, hy_error *err)
{
    const bool whole = can_record(md) && block->steps == steps_in_block(md);

    for (hy_step_block *kept = md->recorded; whole && kept < md->recorded + HY_RECORDED_BLOCKS;
         kept++) {
        if (kept->steps == 0) {
            *kept = *block;
            break;
        }
        if (memcmp(kept->flags, block->flags, sizeof block->flags) != 0)
            continue;
        if (!kept->sequence)
            HY_TRY(
                hy_sequence_create(md->streams.main, hy_queue_block, kept, &kept->sequence, err));
        hy_sequence_replay(kept->sequence, md->streams.main);
        return HY_OK;
    }
    hy_queue_block(block);
    return HY_OK;
}

/* Nothing is recorded, and the batch may end early. */
static void queue_step_by_step(hy_md *md, int64_t end, int *records)
{
    int offset = 0;

    for (bool interrupted = false; md->step < end && !interrupted; md->step++) {
        const int age = (int)(md->step - md->snapshot_step);
        const bool tells = hy_host_prepare(md, md->step, age, true);
        const int flags =
            hy_step_flags(md, md->step, md->wants[age] | (tells ? HY_MD_WANT_ENERGIES : 0));

        hy_queue(md, (hy_task){.kind = HY_TASK_STEPS,
                               .offset = offset++,
                               .steps = 1,
                               .flags = {flags | (tells ? HY_STEP_TELL_POTENTIAL : 0)}});
        *records += (flags & HY_STEP_ENERGIES) != 0;
        interrupted = hy_host_interrupts(&md->host, flags & HY_STEP_SEARCH);
    }
    hy_queue(md, (hy_task){.kind = HY_TASK_STEPS, .offset = offset, .choice = true});
}

static hy_status queue_blocks(hy_md *md, int64_t end, int *records, hy_error *err)
{
    const int period = md->domains ? steps_in_block(md) : md->info.search_interval;

    while (md->step < end) {
        hy_step_block block = {.md = md};

        do {
            const int64_t age = md->step - md->snapshot_step;
            const int flags = hy_step_flags(md, md->step++, md->wants[age]);

            block.flags[block.steps++] = flags;
            *records += (flags & HY_STEP_ENERGIES) != 0;
        } while (md->step < end && md->step % period != 0 && block.steps < HY_LONGEST_BLOCK);
        HY_TRY(run_block(md, &block, err));
    }
    return HY_OK;
}

/* Takes the steps up to `end`, and sets md->step, even if their work turns out void. */
static hy_status run_batch(hy_md *md, int64_t end, bool *overflowed, hy_error *err)
{
    int records = 0;
    bool is_void = false;

    hy_begin_batch(md);
    if (md->host.count == 0)
        HY_TRY(queue_blocks(md, end, &records, err));
    else if (hy_host_can_serve(md))
        HY_TRY(hy_host_serve(md, queue_blocks, end, &records, &is_void, err));
    else
        queue_step_by_step(md, end, &records);
    HY_TRY(hy_end_batch(md, records, overflowed, err));
    *overflowed |= is_void;
    if (!*overflowed)
        md->host.verified = HY_MAX(md->host.verified, (int)(md->step - md->snapshot_step));
    return HY_OK;
}

/* Whether the batch has gone on with a box out of range, before any other trouble. */
static bool went_astray(const hy_progress *progress, int64_t end)
{
    return progress->strayed_after < end - progress->first_step &&
           progress->strayed_after <= HY_MIN(progress->failed_after, progress->outgrown_after);
}

/* Reaches `end`, or before it the step of a box out of range, or that of a failure, which it
 * explains in `failure`. */
static hy_status run_to(hy_md *md, int64_t end, hy_error *failure, hy_error *err)
{
    const int64_t first = md->step;

    for (;;) {
        const hy_progress *progress = &md->progress[1];
        bool overflowed = false;

        HY_TRY(run_batch(md, end, &overflowed, err));
        end = md->step;
        if (hy_host_take_failure(&md->host, failure) != HY_OK) {
            end--;
        } else if (!overflowed && went_astray(progress, end)) {
            end = progress->first_step + progress->strayed_after;
        } else if (!overflowed && hy_note_outgrown(md)) {
            end = progress->first_step + progress->outgrown_after;
        } else if (!overflowed && progress->failed_after == HY_NO_FAILURE) {
            md->box_has_strayed = progress->strayed_after != HY_NO_FAILURE;
            return failure->status == HY_OK ? hy_deliver_notices(md, first, end, true, err) : HY_OK;
        } else if (!overflowed) {
            end = progress->first_step + progress->failed_after;
            /* Those of the failing step say most, and the replay will not reach it. */
            HY_TRY(hy_deliver_notices(md, first, end + 1, true, err));
            (void)hy_explain_failure(md, progress, end, failure);
        }
        hy_snapshot_return(md);
    }
}

/* Saves running a whole batch on an empty list. */
static hy_status make_room(hy_md *md, hy_error *err)
{
    bool overflowed = false;

    hy_begin_batch(md);
    hy_queue(md, (hy_task){.kind = HY_TASK_SEARCH});
    HY_TRY(hy_end_batch(md, 0, &overflowed, err));
    (void)hy_note_outgrown(md);
    hy_snapshot_return(md);
    md->list_has_room = true;
    return HY_OK;
}

/* The potential of a step that searches is right only if the lists have room. So before a host
 * force is told it, the step is tried without host forces. So it is with domains, whose new
 * division would forget the answer. */
static hy_status rehearse(hy_md *md, hy_error *err)
{
    hy_status status = HY_OK;

    md->host.is_rehearsal = true;
    for (bool overflowed = true; overflowed && status == HY_OK;) {
        status = run_batch(md, md->step + 1, &overflowed, err);
        hy_snapshot_return(md);
    }
    md->host.is_rehearsal = false;
    (void)hy_note_outgrown(md);
    return status;
}

/* Passes on the rows and the energies of the latest batch, from step `first` on. */
static hy_status report_batch(hy_md *md, int64_t first, hy_md_observer *observer, void *context,
                              hy_error *err)
{
    const int records = md->progress[1].records;
    const hy_commit steps = {
        first,   md->step,   (int)(first - md->progress[1].first_step), md->streams.main,
        md->log, md->walkers};
    int record = 0;

    if (first >= md->step)
        return HY_OK;
    HY_TRY(hy_modules_commit(&md->modules, &steps, err));
    while (record < records && md->records[record].step < first)
        record++;
    for (int64_t step = first; step < md->step; step++) {
        const hy_md_energies *energies = NULL;

        if (record < records && md->records[record].step == step) {
            energies = &md->records[record];
            hy_modules_select(&md->modules, record++, energies);
        }
        HY_TRY(hy_deliver_rows(md, step, energies, err));
        if (energies && observer)
            HY_TRY(observer(context, energies, err));
    }
    return HY_OK;
}

/* Snapshots are taken at multiples of this, which are search steps. */
static int snapshot_interval(const hy_md *md)
{
    return HY_MAX_RECORDS - HY_MAX_RECORDS % md->info.search_interval;
}

/* In this many intervals between snapshots, some 10,000 steps, water diffuses by under a nanometre.
 */
enum { SNAPSHOTS_BETWEEN_SORTS = 20 };

static hy_status sort_if_due(hy_md *md, hy_error *err)
{
    const int interval = SNAPSHOTS_BETWEEN_SORTS * snapshot_interval(md);

    if (md->step % interval != 0 && !hy_order_is_pending(&md->order))
        return HY_OK;
    return hy_order_sort(&md->order, err);
}

static bool searches(const hy_md *md, int64_t step)
{
    return hy_step_flags(md, step, 0) & HY_STEP_SEARCH;
}

/* With host forces, a step that searches begins a batch and has a snapshot, if it may need a
 * rehearsal, or if steps from the latest snapshot could not be taken again with the new lists. */
static bool isolates_searches(const hy_md *md)
{
    return md->host.count > 0 &&
           (md->domains || !hy_host_is_detached(&md->host) || !searches(md, md->snapshot_step));
}

static int64_t end_before_search(const hy_md *md, int64_t end)
{
    int64_t step = md->step + 1;

    while (step < end && !searches(md, step))
        step++;
    return step;
}

/* Takes one batch of the steps up to `end`. */
static hy_status take_batch(hy_md *md, int64_t end, unsigned wants, hy_error *failure,
                            hy_error *err)
{
    const int interval = snapshot_interval(md);
    const int64_t first = md->step;
    const int64_t phase = (first % interval + interval) % interval;
    const bool host_awaits_search = isolates_searches(md) && searches(md, first);
    /* Only the end of a batch tells the leader of a failure in another domain. */
    const bool host_sees_each_step = md->domains && md->host.count > 0;
    /* What a module changed in a pause cannot be replayed. */
    const bool resumes =
        hy_modules_next_pause(&md->modules, first - 1) == first - 1 && searches(md, first);

    if (phase == 0 || first == md->start_step)
        HY_TRY(sort_if_due(md, err));
    if (phase == 0 || first == md->start_step || resumes || host_awaits_search ||
        hy_host_is_full(&md->host)) {
        hy_snapshot_take(md);
        hy_host_forget(&md->host);
        memset(md->wants, 0, sizeof md->wants);
    }
    md->wants[first - md->snapshot_step] = (uint8_t)wants;
    if (!md->list_has_room)
        HY_TRY(make_room(md, err));
    HY_TRY(hy_modules_share(
        &md->modules,
        &(hy_commit){.first = first, .stream = md->streams.main, .walkers = md->walkers}, err));

    const bool tells_potential = (host_awaits_search || host_sees_each_step) &&
                                 hy_host_prepare(md, first, (int)(first - md->snapshot_step), true);

    if (host_awaits_search && (tells_potential || md->domains) && !hy_is_outgrown(md->domains))
        HY_TRY(rehearse(md, err));
    if (hy_is_outgrown(md->domains))
        return HY_OK;
    end = host_sees_each_step ? first + 1 : end;
    end = first + HY_MIN(end - first, interval - phase);
    end = HY_MIN(end - 1, hy_modules_next_pause(&md->modules, first)) + 1;
    return run_to(md, isolates_searches(md) ? end_before_search(md, end) : end, failure, err);
}

hy_status hy_md_advance(hy_md *md, int64_t steps, unsigned wants, hy_md_observer *observer,
                        void *context, hy_error *err)
{
    hy_error failure = {HY_OK, ""};

    if (hy_is_minimiser(md->system))
        return hy_fail(err, HY_INVALID, "the input is for a minimisation, not for dynamics");
    if (hy_inserts(md->system))
        return hy_fail(err, HY_INVALID, "the input is for test-particle insertion, not dynamics");
    if (steps < 0 || md->step > INT64_MAX - steps)
        return hy_fail(err, HY_INVALID, "cannot take %lld steps", (long long)steps);
    if (md->box_has_strayed && steps > 0)
        return hy_fail(err, HY_INVALID, "the electrostatics are tuned for another box");
    md->host.stops = false;
    for (const int64_t end = md->step + steps;
         md->step < end && failure.status == HY_OK && !md->host.stops && !md->box_has_strayed;) {
        const int64_t first = md->step;

        HY_TRY(take_batch(md, end, wants, &failure, err));
        HY_TRY(report_batch(md, first, observer, context, err));
        wants = md->step > first ? 0 : wants;
        if (failure.status == HY_OK && hy_is_outgrown(md->domains))
            HY_TRY(hy_divide_anew(md, NULL, err));
        else if (failure.status == HY_OK && md->domains && md->step % snapshot_interval(md) == 0)
            HY_TRY(hy_balance(md, err));
        if (failure.status == HY_OK && md->warnings.most_warned_steps >= 0 &&
            md->warned_steps > md->warnings.most_warned_steps)
            return hy_fail(err, HY_UNSTABLE,
                           "by step %lld, constraints had turned past lincs-warnangle or were not "
                           "met in %lld steps, so the results cannot be trusted. Shorten the time "
                           "step, or raise lincs-order, lincs-iter or lincs-warnangle",
                           (long long)md->step, (long long)md->warned_steps);
    }
    if (failure.status != HY_OK)
        return hy_fail(err, failure.status, "%s", failure.message);
    return HY_OK;
}

int64_t hy_md_step(const hy_md *md)
{
    return md->step;
}

bool hy_md_box_has_strayed(const hy_md *md)
{
    return md->box_has_strayed;
}
