/* The outer layout of a .tpr: header, box, topology, coordinates and run parameters. */
#include "formats/tpr.h"

#include "base/alloc.h"
#include "formats/bytes.h"
#include "formats/tpr_parts.h"

#include <string.h>

static const hy_signature signature = {"run input (.tpr)", 8, 7, "VERSION"};

typedef struct header {
    int atom_count, tc_group_count;
    bool has_mdp, has_topology, has_x, has_f, has_box;
} header;

static void get_version(hy_decoder *in, hy_tpr *tpr)
{
    tpr->written_by = hy_get_long_string(in);
    const int precision = hy_get_int(in);

    tpr->version = hy_get_int(in);
    if (precision != 4 && precision != 8)
        hy_damaged(in, "a real number is said to take %d bytes", precision);
    in->double_precision = tpr->double_precision = precision == 8;
    if (tpr->version < HY_TPR_OLDEST)
        hy_refuse(in, HY_UNSUPPORTED,
                  "too old: it has format version %d (%.60s), from before the Verlet scheme, and "
                  "today's GROMACS does not run it either; make it again with gmx grompp",
                  tpr->version, tpr->written_by);
    if (tpr->version > HY_TPR_NEWEST)
        hy_refuse(in, HY_UNSUPPORTED,
                  "too new: it has format version %d (%.60s), and Halyard reads up to %d; "
                  "make it again with gmx grompp from GROMACS 2026 or earlier",
                  tpr->version, tpr->written_by, HY_TPR_NEWEST);
}

/* From GROMACS 2020 the body has a stated size and is no longer XDR. */
static void enter_packed_body(hy_decoder *in)
{
    const uint64_t size = (uint64_t)hy_get_int64(in);

    if (size > in->size - in->at) {
        hy_refuse(in, HY_INVALID, "the file is cut off: it has %zu of its %.0f bytes", in->size,
                  (double)size + (double)in->at);
        return;
    }
    in->size = in->at + size;
    in->packed = true;
}

static header get_header(hy_decoder *in, hy_tpr *tpr)
{
    enum { FIRST_PACKED_GENERATION = 27 };
    header head;

    get_version(in, tpr);
    const int generation = hy_get_int(in);
    const char *tag = hy_get_long_string(in);

    if (strcmp(tag, "release") != 0)
        hy_refuse(in, HY_UNSUPPORTED, "written by a modified GROMACS, with the format tag '%.60s'",
                  tag);
    head.atom_count = hy_get_count(in, 1);
    head.tc_group_count = hy_get_count(in, 1);
    hy_skip(in, 1, 4 + hy_real_size(in)); /* Lambda state and value; the run parameters rule. */
    head.has_mdp = hy_get_bool(in);
    head.has_topology = hy_get_bool(in);
    head.has_x = hy_get_bool(in);
    tpr->has_velocities = hy_get_bool(in);
    head.has_f = hy_get_bool(in);
    head.has_box = hy_get_bool(in);
    if (tpr->version >= HY_TPR_PACKED_BODY && generation >= FIRST_PACKED_GENERATION)
        enter_packed_body(in);
    if (!head.has_mdp || !head.has_topology || !head.has_x)
        hy_refuse(in, HY_INVALID, "it cannot be run, as it holds no %s",
                  !head.has_mdp ? "run parameters"
                  : !head.has_x ? "coordinates"
                                : "topology");
    return head;
}

static void get_vectors(hy_decoder *in, const header *head, hy_tpr *tpr)
{
    const size_t count = (size_t)head->atom_count;

    in->part = "the coordinates";
    hy_get_new_vectors(in, &tpr->x, count);
    in->part = "the velocities";
    if (tpr->has_velocities)
        hy_get_new_vectors(in, &tpr->v, count);
    else
        tpr->v = hy_decoder_allocate(in, count, sizeof *tpr->v);
    if (head->has_f)
        hy_skip(in, count, 3 * hy_real_size(in));
}

static void get_tpr(hy_decoder *in, hy_tpr *tpr)
{
    in->part = "the header";
    const header head = get_header(in, tpr);

    in->part = "the box";
    if (head.has_box) {
        hy_get_matrix(in, tpr->box);
        hy_get_matrix(in, tpr->box_rel);
        hy_get_matrix(in, tpr->box_v);
    }
    hy_skip(in, (size_t)head.tc_group_count, hy_real_size(in));
    hy_tpr_get_topology(in, tpr->version, &tpr->topology);
    if (tpr->topology.atom_count != head.atom_count)
        hy_damaged(in, "the topology has %d atoms and the header %d", tpr->topology.atom_count,
                   head.atom_count);
    get_vectors(in, &head, tpr);
    hy_tpr_get_mdp(in, tpr);
    if (in->at != in->size)
        hy_refuse(in, HY_UNSUPPORTED,
                  "%zu bytes follow the run parameters: it is damaged, or from a modified GROMACS",
                  in->size - in->at);
    if (hy_decoding(in))
        hy_tpr_check(in, tpr);
}

hy_status hy_tpr_decode(const void *data, size_t size, hy_tpr **out, hy_error *err)
{
    hy_tpr *tpr;

    *out = NULL;
    HY_TRY(hy_check_signature(&signature, data, size, err));
    HY_TRY(HY_NEW(&tpr, 1, err));
    hy_decoder in = {
        .data = data, .size = size, .finite_only = true, .arena = &tpr->arena, .err = err};

    get_tpr(&in, tpr);
    if (hy_decoding(&in))
        *out = tpr;
    else
        hy_tpr_free(tpr);
    return in.status;
}

hy_status hy_tpr_read(const char *path, hy_tpr **out, hy_error *err)
{
    hy_bytes file = {0};
    hy_status status = hy_read_file(path, &signature, &file, err);

    *out = NULL;
    if (status == HY_OK)
        status = hy_tpr_decode(file.data, file.size, out, err);
    if (status != HY_OK)
        hy_error_prefix(err, "%s", path);
    free(file.data);
    return status;
}

void hy_tpr_free(hy_tpr *tpr)
{
    if (tpr)
        hy_arena_free(tpr->arena);
    free(tpr);
}
