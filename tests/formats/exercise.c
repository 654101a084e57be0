#include "exercise.h"

#include "base/alloc.h"
#include "formats/awh_table.h"
#include "formats/cpt.h"
#include "formats/edi.h"
#include "formats/frame_decoders.h"
#include "formats/mdrun_log.h"
#include "formats/mrc.h"
#include "formats/ndx.h"
#include "formats/table.h"
#include "formats/tpr_listing.h"
#include "formats/xvg.h"
#include "import/tpr.h"
#include "report/report.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void require(bool holds, const char *promise)
{
    if (holds)
        return;
    (void)fprintf(stderr, "broken promise: %s\n", promise);
    abort();
}

static bool passed(hy_status status, const hy_error *err)
{
    require(status == HY_OK || (err->status == status && err->message[0]), "a failure says why");
    return status == HY_OK;
}

static void use_lists(const hy_topology *top)
{
    for (int kind = 0; kind < HY_F_COUNT; kind++) {
        hy_interaction_list list;

        if (hy_topology_flatten(top, kind, &list, NULL) != HY_OK)
            continue;
        const int *entry = list.entries;

        for (int i = 0; i < list.count; i++) {
            require((int)top->force_field.parameters[*entry++].kind == kind, "parameters match");
            for (int a = 0; a < hy_interactions[kind].atoms; a++, entry++)
                require(*entry >= 0 && *entry < top->atom_count, "atoms exist");
        }
        free(list.entries);
    }
}

static void use_atom(const hy_tpr *tpr, int atom)
{
    const hy_topology *top = &tpr->topology;
    const hy_atom_info info = hy_topology_atom(top, atom);
    const hy_molecule_type *mol = info.molecule_type;
    const int within = atom - info.molecule_first_atom;
    double sum = hy_pair_parameters(&top->force_field, info.atom->type, info.atom->type_b)->p[0];

    for (int e = mol->exclusion_start[within]; e < mol->exclusion_start[within + 1]; e++)
        sum += mol->atoms[mol->exclusions[e]].charge;
    if (mol->lists[HY_F_POSITION_RESTRAINTS].count > 0)
        sum += info.block->restraint_x_b[atom - info.block->first_atom][2];
    sum += tpr->mdp.tc_groups[hy_atom_group(top, HY_GROUPS_TEMPERATURE, atom)].ref_t;
    sum += tpr->mdp.accelerate[hy_atom_group(top, HY_GROUPS_ACCELERATION, atom)][2];
    sum += tpr->mdp.freezedim[hy_atom_group(top, HY_GROUPS_FREEZE, atom)][2];
    require(isfinite(sum + tpr->x[atom][0] + tpr->v[atom][0]), "numbers are finite");
}

static void encode_and_decode(const hy_cpt *cpt)
{
    hy_bytes file = {0};
    hy_cpt *again = NULL;
    hy_error err;

    /* We read what we write. */
    if (hy_cpt_encode(cpt, &file, NULL) == HY_OK)
        require(hy_cpt_decode(file.data, file.size, &again, &err) == HY_OK, err.message);
    hy_cpt_free(again);
    free(file.data);
}

bool exercise_tpr(const unsigned char *data, size_t size)
{
    hy_error err = {0};
    hy_bytes text = {0};
    hy_tpr *tpr;
    hy_cpt *cpt = NULL;

    if (!passed(hy_tpr_decode(data, size, &tpr, &err), &err))
        return false;
    const hy_frame frame = {.atom_count = tpr->topology.atom_count, .x = tpr->x, .v = tpr->v};

    use_lists(&tpr->topology);
    for (int atom = 0; atom < frame.atom_count; atom++)
        use_atom(tpr, atom);
    if (tpr->mdp.pbc == HY_PBC_XYZ && tpr->box[0][0] * tpr->box[1][1] * tpr->box[2][2] > 0)
        passed(hy_make_molecules_whole(&tpr->topology, tpr->box, 3, tpr->x, &err), &err);
    passed(hy_structure_encode("a.gro", &frame, &tpr->topology, &text, &err), &err);
    passed(hy_structure_encode("a.g96", &frame, &tpr->topology, &text, &err), &err);
    passed(hy_structure_encode("a.pdb", &frame, &tpr->topology, &text, &err), &err);
    passed(hy_tpr_list_parameters(tpr, &text, &err), &err);

    const hy_system system = hy_system_of_tpr(tpr);

    if (passed(hy_system_validate(&system, &err), &err) &&
        passed(hy_cpt_create(&system, &cpt, &err), &err))
        encode_and_decode(cpt);
    hy_cpt_free(cpt);
    hy_tpr_free(tpr);
    free(text.data);
    return true;
}

bool exercise_cpt(const unsigned char *data, size_t size)
{
    hy_error err = {0};
    hy_cpt *cpt;

    if (!passed(hy_cpt_decode(data, size, &cpt, &err), &err))
        return false;
    const hy_system input = {.topology.atom_count = cpt->atom_count,
                             .protocol.thermostat.group_count = cpt->tc_group_count};

    passed(hy_cpt_check_match(cpt, &input, &err), &err);
    encode_and_decode(cpt);
    hy_cpt_free(cpt);
    return true;
}

/* Whatever positions a file held make a test of the .xtc encoder. */
static void compress_and_compare(const hy_frame *frame, hy_arena **arena)
{
    hy_bytes file = {0};

    if (hy_xtc_encode(frame, 1000, &file, NULL) == HY_OK) {
        hy_decoder in = {.data = file.data, .size = file.size, .part = "", .arena = arena};
        hy_frame again = {0};

        hy_xtc_decode(&in, &again);
        require(hy_decoding(&in) && in.at == in.size, "we read what we write");
        for (int i = 0; i < frame->atom_count; i++)
            for (int d = 0; d < 3; d++)
                require(fabsf(again.x[i][d] - frame->x[i][d]) <=
                            0.00051 + 4e-7 * fabsf(frame->x[i][d]),
                        "positions are only rounded");
    }
    free(file.data);
}

static bool exercise_frames(hy_frame_decoder *decode, const unsigned char *data, size_t size)
{
    hy_error err = {0};
    hy_arena *arena = NULL;
    hy_decoder in = {.data = data, .size = size, .part = "a frame", .arena = &arena, .err = &err};

    do {
        hy_frame frame = {0};

        decode(&in, &frame);
        in.double_precision = false;
        if (hy_decoding(&in) && frame.x)
            compress_and_compare(&frame, &arena);
    } while (hy_decoding(&in) && in.at < size);
    hy_arena_free(arena);
    return passed(in.status, &err);
}

bool exercise_xtc(const unsigned char *data, size_t size)
{
    return exercise_frames(hy_xtc_decode, data, size);
}

bool exercise_trr(const unsigned char *data, size_t size)
{
    return exercise_frames(hy_trr_decode, data, size);
}

bool exercise_gro(const unsigned char *data, size_t size)
{
    return exercise_frames(hy_gro_decode, data, size);
}

bool exercise_g96(const unsigned char *data, size_t size)
{
    return exercise_frames(hy_g96_decode, data, size);
}

bool exercise_pdb(const unsigned char *data, size_t size)
{
    return exercise_frames(hy_pdb_decode, data, size);
}

/* A file in memory, for the readers that take a path. Close its descriptor. */
typedef struct {
    int descriptor;
    char path[32];
} memory_file;

static memory_file as_file(const unsigned char *data, size_t size)
{
    memory_file file = {.descriptor = memfd_create("input", MFD_CLOEXEC)};

    require(file.descriptor >= 0 && write(file.descriptor, data, size) == (ssize_t)size,
            "a scratch file");
    (void)snprintf(file.path, sizeof file.path, "/dev/fd/%d", file.descriptor);
    return file;
}

/* For a system of four atoms. */
bool exercise_edi(const unsigned char *data, size_t size)
{
    hy_error err = {0};
    hy_arena *arena = NULL;
    hy_essential_options options;
    const hy_status status = hy_edi_decode(data, size, 4, &arena, &options, &err);

    for (int g = 0; g < options.group_count; g++) {
        const hy_essential_group *group = &options.groups[g];

        require(group->reference.count > 0 && group->average.count > 0, "structures with atoms");
        for (int i = 0; i < group->average.count; i++)
            require(group->average.atoms[i] >= 0 && group->average.atoms[i] < 4, "atoms in range");
        for (int i = 0; i < 3 * group->vector_count * group->average.count; i++)
            require(isfinite(group->components[i / 3][i % 3]), "finite eigenvectors");
    }
    hy_arena_free(arena);
    return passed(status, &err);
}

bool exercise_awh(const unsigned char *data, size_t size)
{
    hy_error err = {0};
    hy_arena *arena = NULL;
    hy_awh_bias bias = {.dimension_count = 1};
    const bool read = passed(hy_awh_table_decode(data, size, &arena, &bias, &err), &err);

    require(!read || bias.user_rows > 1, "a table has a range");
    for (int i = 0; read && i < 3 * bias.user_rows; i++)
        require(isfinite(bias.user_data[i]), "numbers are finite");
    hy_arena_free(arena);
    return read;
}

bool exercise_edr(const unsigned char *data, size_t size)
{
    const memory_file file = as_file(data, size);
    const hy_report_request request = {(const char *[]){file.path}, 1, -INFINITY, INFINITY};
    hy_error err = {0};
    hy_bytes page = {0};
    hy_report *report;
    hy_status status = hy_report_create(&request, &report, &err);

    if (status == HY_OK)
        status = hy_report_write(report, HY_REPORT_HTML, &page, &err);
    hy_report_free(report);
    free(page.data);
    close(file.descriptor);
    return passed(status, &err);
}

static void count_exchange(void *count, const hy_exchange_attempt *attempt)
{
    bool taken[HY_MOST_REPLICAS] = {false};

    for (int i = 0; i < attempt->count; i++) {
        const int source = attempt->source[i];

        require(source >= 0 && source < attempt->count && !taken[source],
                "an exchange is a permutation");
        taken[source] = true;
    }
    ++*(int *)count;
}

/* Any text can be read as a log, so it passes if it has two exchanges. */
bool exercise_log(const unsigned char *data, size_t size)
{
    const memory_file file = as_file(data, size);
    int exchanges = 0;
    hy_mdrun_log log = {.on_exchange = count_exchange, .context = &exchanges};

    require(hy_mdrun_log_read(file.path, false, &log, NULL) == HY_OK, "any log is read");
    free(log.command_line);
    close(file.descriptor);
    return exchanges == 2;
}

static hy_status add_row(void *sum, const double *row, hy_error *err)
{
    (void)err;
    *(double *)sum += row[0] + row[2];
    return HY_OK;
}

bool exercise_ndx(const unsigned char *data, size_t size)
{
    bool selected[9], found = false;
    hy_error err = {0};

    return passed(hy_ndx_select(data, size, "water", HY_COUNT(selected), selected, &found, &err),
                  &err) &&
           found;
}

bool exercise_xvg(const unsigned char *data, size_t size)
{
    const memory_file file = as_file(data, size);
    hy_error err = {0};
    double sum = 0;
    const hy_status status = hy_xvg_read(file.path, 3, 4, add_row, &sum, &err);

    close(file.descriptor);
    return passed(status, &err);
}

bool exercise_mrc(const unsigned char *data, size_t size)
{
    FILE *file = fmemopen((void *)data, size, "rb");
    hy_error err = {0};
    hy_arena *arena = NULL;
    hy_map map;

    if (!file)
        return false;
    const bool read = passed(hy_mrc_decode(file, &arena, &map, &err), &err);

    for (int d = 0; d < 3 && read; d++)
        require(map.spacing[d] > 0 && isfinite(map.origin[d]), "a map has a place");
    for (int64_t i = 0; read && i < hy_map_voxels(&map); i++)
        require(isfinite(map.values[i]), "numbers are finite");
    hy_arena_free(arena);
    (void)fclose(file);
    return read;
}

bool exercise_table(const unsigned char *data, size_t size)
{
    bool any = false;

    for (hy_table_use use = 0; use <= HY_TABLE_OF_WALL_REPULSION; use++) {
        hy_error err = {0};
        hy_arena *arena = NULL;
        hy_table table = {.use = use};
        const bool read = passed(hy_table_decode(data, size, &arena, &table, &err), &err);

        require(!read || (table.rows > 1 && table.last > table.first), "a table has a range");
        for (int i = 0; read && i < table.rows; i++)
            require(isfinite(table.values[i][0] + table.values[i][1]), "numbers are finite");
        hy_arena_free(arena);
        any |= read;
    }
    return any;
}
