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
};

struct hy_trajectory {
    hy_records records;
    const struct format *format;
    hy_frame frame;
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
                       "%s: only .xtc, .trr and .gro trajectories are read; gmx trjconv converts "
                       "others",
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
    trajectory->format->decode(in, &trajectory->frame);
}

hy_status hy_trajectory_next(hy_trajectory *trajectory, const hy_frame **frame, hy_error *err)
{
    bool found = false;
    const hy_status status =
        hy_records_next(&trajectory->records, read_frame, trajectory, &found, err);

    *frame = found ? &trajectory->frame : NULL;
    return status;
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
