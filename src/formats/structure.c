#include "base/alloc.h"
#include "formats/frame.h"

#include <string.h>
#include <strings.h>

hy_status hy_structure_encode(const char *path, const hy_frame *frame, const hy_topology *top,
                              hy_bytes *out, hy_error *err)
{
    static const struct {
        const char *extension;
        hy_structure_encoder *encode;
    } formats[] = {{".gro", hy_gro_encode},
                   {".g96", hy_g96_encode},
                   {".pdb", hy_pdb_encode},
                   {".ent", hy_pdb_encode},
                   {".brk", hy_pdb_encode}};
    const char *extension = strrchr(path, '.');

    for (size_t i = 0; extension && i < HY_COUNT(formats); i++)
        if (strcasecmp(extension, formats[i].extension) == 0)
            return formats[i].encode(frame, top, top->name, out, err);
    return hy_fail(err, HY_UNSUPPORTED, "only .gro, .g96 and .pdb structures are written");
}
