#include "run/outputs/frames.h"

#include "base/alloc.h"
#include "md/motion/flow/deform.h"
#include "run/checkpoint/state.h"
#include "run/disk/disk.h"

#include <pthread.h>
#include <string.h>

/* Below this, starting a thread costs about as much as the frame. */
enum { FEWEST_ATOMS_FOR_A_THREAD = 2000 };

struct hy_frame_writer {
    hy_run *run;
    float (*selected)[3]; /* Room for compressed-x-grps; NULL if that is every atom. */
    hy_bytes bytes;

    /* The frame under way. */
    hy_frame frame;
    unsigned parts;
    pthread_t thread;
    bool has_thread;
    hy_status status;
    hy_error error;
};

unsigned hy_frames_due(const hy_system *system, int64_t step)
{
    return (hy_is_multiple(step, system->protocol.output.x_interval) ? HY_WRITE_X : 0) |
           (hy_is_multiple(step, system->protocol.output.v_interval) ? HY_WRITE_V : 0) |
           (hy_is_multiple(step, system->protocol.output.f_interval) ? HY_WRITE_F : 0) |
           (hy_is_multiple(step, system->protocol.output.xtc_interval) ? HY_WRITE_XTC : 0);
}

hy_status hy_frames_create(hy_run *run, hy_frame_writer **out, hy_error *err)
{
    const hy_topology *top = &run->system->topology;

    HY_TRY(HY_NEW(out, 1, err));
    (*out)->run = run;
    if (top->groups[HY_GROUPS_COMPRESSED].of_atom)
        HY_TRY(HY_NEW(&(*out)->selected, top->atom_count, err));
    return HY_OK;
}

void hy_frames_destroy(hy_frame_writer *writer)
{
    if (!writer)
        return;
    hy_frames_wait(writer, NULL);
    free(writer->selected);
    free(writer->bytes.data);
    free(writer);
}

static hy_frame frame_of_state(const hy_run *run, int64_t step, double time)
{
    hy_frame frame = {.atom_count = run->system->topology.atom_count,
                      .step = step,
                      .time = time,
                      .lambda = hy_md_state_lambda(&run->state, run->system, HY_LAMBDA_FEP),
                      .x = run->state.x,
                      .v = run->state.v,
                      .f = run->forces};

    memcpy(frame.box, run->state.box, sizeof frame.box);
    return frame;
}

static hy_status encode_trr(hy_frame_writer *writer, hy_error *err)
{
    hy_frame frame = writer->frame;

    frame.x = writer->parts & HY_WRITE_X ? frame.x : NULL;
    frame.v = writer->parts & HY_WRITE_V ? frame.v : NULL;
    frame.f = writer->parts & HY_WRITE_F ? frame.f : NULL;
    return hy_trr_encode(&frame, &writer->bytes, err);
}

static hy_status encode_xtc(hy_frame_writer *writer, hy_error *err)
{
    const hy_system *system = writer->run->system;
    hy_frame frame = writer->frame;

    if (writer->selected) {
        frame.x = writer->selected;
        frame.atom_count = 0;
        for (int atom = 0; atom < writer->frame.atom_count; atom++)
            if (hy_atom_group(&system->topology, HY_GROUPS_COMPRESSED, atom) == 0)
                memcpy(frame.x[frame.atom_count++], writer->frame.x[atom], sizeof *frame.x);
    }
    return hy_xtc_encode(&frame, system->protocol.output.xtc_precision, &writer->bytes, err);
}

static hy_status append_frame(hy_frame_writer *writer, hy_file_role role, hy_error *err)
{
    hy_output *output = &writer->run->output[role];

    writer->bytes.size = 0;
    const hy_status status =
        role == HY_FILE_XTC ? encode_xtc(writer, err) : encode_trr(writer, err);

    if (status != HY_OK) {
        hy_error_prefix(err, "%s", output->path);
        return status;
    }
    HY_TRY(hy_output_write(output, writer->frame.step, &writer->bytes, err));
    return hy_output_flush(output, err);
}

static void *append_frames(void *context)
{
    hy_frame_writer *writer = context;

    if (writer->parts & ~HY_WRITE_XTC)
        writer->status = append_frame(writer, HY_FILE_TRR, &writer->error);
    if (writer->parts & HY_WRITE_XTC && writer->status == HY_OK)
        writer->status = append_frame(writer, HY_FILE_XTC, &writer->error);
    return NULL;
}

hy_status hy_frames_write(hy_frame_writer *writer, unsigned parts, int64_t step, double time,
                          hy_error *err)
{
    const hy_run *run = writer->run;

    if (!parts)
        return HY_OK;
    HY_TRY(hy_frames_wait(writer, err));
    if (parts & HY_WRITE_F)
        HY_TRY(hy_md_forces(run->md, run->forces, err));
    writer->frame = frame_of_state(run, step, time);
    writer->parts = parts;
    writer->has_thread = hy_device_describe(run->dev)->is_gpu &&
                         writer->frame.atom_count >= FEWEST_ATOMS_FOR_A_THREAD &&
                         pthread_create(&writer->thread, NULL, append_frames, writer) == 0;
    if (writer->has_thread)
        return HY_OK;
    append_frames(writer);
    return hy_frames_wait(writer, err);
}

hy_status hy_frames_wait(hy_frame_writer *writer, hy_error *err)
{
    if (writer->has_thread)
        pthread_join(writer->thread, NULL);
    writer->has_thread = false;
    if (writer->status != HY_OK && err)
        *err = writer->error;
    return writer->status;
}

/* In a deformed box, an atom's images differ in velocity. */
static hy_status make_whole(const hy_system *system, hy_md_state *state, hy_error *err)
{
    const size_t atoms = hy_deforms(system) ? system->topology.atom_count : 0;
    float(*before)[3];

    HY_TRY(HY_NEW(&before, atoms, err));
    memcpy(before, state->x, atoms * sizeof *before);
    const hy_status status = hy_state_make_whole(system, state->box, state->x, err);

    if (atoms > 0)
        hy_deform_follow_images(system, state->step, state->box, before, state->x, state->v);
    free(before);
    return status;
}

hy_status hy_write_configuration(hy_run *run, const char *path, bool with_velocities, hy_error *err)
{
    const hy_topology *top = &run->system->topology;
    hy_frame frame = frame_of_state(run, run->state.step, 0);
    hy_bytes *bytes = &run->frames->bytes;
    hy_path backup;

    HY_TRY(hy_frames_wait(run->frames, err));
    HY_TRY(make_whole(run->system, &run->state, err));
    frame.v = with_velocities ? frame.v : NULL;
    bytes->size = 0;
    const hy_status status = hy_structure_encode(path, &frame, top, bytes, err);

    if (status != HY_OK) {
        hy_error_prefix(err, "%s", path);
        return status;
    }
    HY_TRY(hy_disk_backup_name(path, run->options->max_backups > 0 ? HY_ANY_NUMBER_OF_BACKUPS : 0,
                               &backup, err));
    HY_TRY(hy_disk_write_draft(path, bytes, err));
    HY_TRY(hy_disk_commit_draft(path, path, backup.text, err));
    if (*backup.text)
        hy_run_say(run, HY_SAY_NEWS, "Backed up %s to %s", path, backup.text);
    return HY_OK;
}
