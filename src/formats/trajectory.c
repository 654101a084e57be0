#include "formats/trajectory.h"

#include "base/alloc.h"
#include "formats/frame_decoders.h"
#include "formats/records.h"

#include <string.h>
#include <strings.h>

static const struct format {
    const char *extension;
    hy_signature signature;
    hy_frame_decoder *decode;
} formats[] = {
    {".xtc", {"compressed trajectory (.xtc)", 0, 3, "\0\0\x07"}, hy_xtc_decode},
    {".trr", {"trajectory (.trr)", 0, 4, "\0\0\x07\xc9"}, hy_trr_decode},
    {".gro", {"structure (.gro)", 0, 0, ""}, hy_gro_decode},
    {".g96", {"structure (.g96)", 0, 0, ""}, hy_g96_decode},
    {".pdb", {"structure (.pdb)", 0, 0, ""}, hy_pdb_decode},
};

struct hy_trajectory {
    hy_records records;
    const struct format *format;
    hy_frame frame;
    float cell[3][3]; /* The latest CRYST1 of a .pdb, which holds for the models after it. */
};

static const struct format *format_of(const char *path)
{
    const char *extension = strrchr(path, '.');

    for (size_t i = 0; extension && i < HY_COUNT(formats); i++)
        if (strcasecmp(extension, formats[i].extension) == 0)
            return &formats[i];
    return NULL;
}

hy_status hy_trajectory_open(const char *path, hy_trajectory **out, hy_error *err)
{
    const struct format *format = format_of(path);
    hy_trajectory *trajectory;

    *out = NULL;
    if (!format)
        return hy_fail(err, HY_UNSUPPORTED,
                       "%s: only .xtc, .trr, .gro, .g96 and .pdb trajectories are read; gmx "
                       "trjconv converts others",
                       path);
    HY_TRY(HY_NEW(&trajectory, 1, err));
    trajectory->format = format;
    const hy_status status = hy_records_open(&trajectory->records, path, &format->signature, err);

    if (status == HY_OK)
        *out = trajectory;
    else
        hy_trajectory_close(trajectory);
    return status;
}

static void read_frame(hy_decoder *in, void *context)
{
    hy_trajectory *trajectory = context;

    trajectory->frame = (hy_frame){0};
    memcpy(trajectory->frame.box, trajectory->cell, sizeof trajectory->cell);
    trajectory->format->decode(in, &trajectory->frame);
}

hy_status hy_trajectory_next(hy_trajectory *trajectory, const hy_frame **frame, hy_error *err)
{
    bool found = true;

    *frame = NULL;
    while (found && !*frame) {
        HY_TRY(hy_records_next(&trajectory->records, read_frame, trajectory, &found, err));
        if (found && (trajectory->frame.atom_count > 0 || trajectory->frame.x))
            *frame = &trajectory->frame;
    }
    if (trajectory->format->decode == hy_pdb_decode)
        memcpy(trajectory->cell, trajectory->frame.box, sizeof trajectory->cell);
    return HY_OK;
}

bool hy_trajectory_is_cut_off(const hy_trajectory *trajectory)
{
    return trajectory->records.cut_off;
}

void hy_trajectory_close(hy_trajectory *trajectory)
{
    if (trajectory)
        hy_records_close(&trajectory->records);
    free(trajectory);
}
