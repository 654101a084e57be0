/* Reads checkpoints. */
#include "base/alloc.h"
#include "formats/cpt_layout.h"
#include "formats/tree.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

enum { MAX_TC_GROUPS = 256 /* A run input numbers them in a byte. */ };

static const hy_signature signature = {"checkpoint (.cpt)", 0, 4, "\x00\x02\x9f\x29"};

typedef struct flags {
    unsigned kinetic, energy, pull, expanded, awh;
} flags;

static void refuse_if(hy_decoder *in, bool present, const char *method)
{
    if (present)
        hy_refuse(in, HY_UNSUPPORTED, "it holds the state of %s, which is not supported", method);
}

static void refuse_unknown(hy_decoder *in, const char *what, unsigned bits)
{
    hy_refuse(in, HY_UNSUPPORTED,
              "it has unknown %s flags (0x%x): it is damaged, or from a modified GROMACS", what,
              bits);
}

/* Small enough to add to another. */
static int64_t get_step(hy_decoder *in, bool may_be_negative)
{
    const int64_t step = hy_get_int64(in);

    if (step <= INT64_MAX / 2 && step >= (may_be_negative ? INT64_MIN / 2 : 0))
        return step;
    hy_damaged(in, "a count of steps is %lld", (long long)step);
    return 0;
}

static void get_origin(hy_decoder *in, hy_cpt *cpt)
{
    hy_skip(in, 1, signature.size);
    cpt->program_version = hy_get_string(in);
    for (int i = 0; i < 3; i++)
        hy_get_string(in); /* When, by whom and where the program was built */
    cpt->program = hy_get_string(in);
    cpt->date = hy_get_string(in);
    cpt->version = hy_get_int(in);
    if (cpt->version < HY_CPT_OLDEST || cpt->version > HY_CPT_NEWEST)
        hy_refuse(in, HY_UNSUPPORTED,
                  "too %s: it has format version %d (%.60s), and Halyard reads %d to %d, from "
                  "GROMACS 2018 to 2026",
                  cpt->version < HY_CPT_OLDEST ? "old" : "new", cpt->version, cpt->program_version,
                  HY_CPT_OLDEST, HY_CPT_NEWEST);
    cpt->double_precision = hy_get_bool(in);
    hy_get_string(in); /* Host */
}

static flags get_header(hy_decoder *in, hy_cpt *cpt)
{
    flags has = {0};

    get_origin(in, cpt);
    cpt->atom_count = hy_get_index(in, INT_MAX / 3, "the atom count");
    cpt->tc_group_count = hy_get_index(in, MAX_TC_GROUPS + 1, "the count of temperature groups");
    cpt->nh_chain_length = hy_get_index(in, HY_MAX_NH_CHAIN_LENGTH + 1, "nh-chain-length");
    cpt->mttk_chain_count = hy_get_index(in, 2, "the count of barostat chains");
    cpt->expanded_states = hy_get_int(in);
    cpt->integrator = hy_get_index(in, HY_INTEGRATOR_MIMIC + 1, "the integrator");
    cpt->simulation_part = hy_get_index(in, INT_MAX, "the simulation part");
    cpt->step = get_step(in, true);
    cpt->time = hy_get_double(in);
    hy_skip(in, 5, 4); /* Ranks and domains */
    cpt->entries = (unsigned)hy_get_int(in);
    has.kinetic = (unsigned)hy_get_int(in);
    has.energy = (unsigned)hy_get_int(in);
    has.expanded = (unsigned)hy_get_int(in);
    cpt->essential.group_count = hy_get_count(in, 8);
    cpt->swap.axis = hy_get_index(in, HY_SWAP_Z + 1, "swapcoords");
    has.awh = (unsigned)hy_get_int(in);
    if (cpt->version >= HY_CPT_WITH_PULL_FLAGS)
        has.pull = (unsigned)hy_get_int(in);
    if (cpt->version >= HY_CPT_WITH_SIMULATOR_TREE)
        cpt->modular = hy_get_bool(in);
    refuse_if(in,
              cpt->modular && cpt->integrator != HY_INTEGRATOR_MD_VV &&
                  cpt->integrator != HY_INTEGRATOR_MD_VV_AVEK,
              "GROMACS's modular simulator with an integrator other than md-vv");
    if (!hy_cpt_has(cpt, HY_CPT_X))
        hy_damaged(in, "it has no positions");
    return has;
}

/* Floats and doubles stand for each other, as the writer's precision decides between them. */
static void get_array(hy_decoder *in, hy_cpt_type type, void *values, size_t count)
{
    const size_t length = (size_t)hy_get_count(in, 4);
    const int stored = hy_get_index(in, HY_CPT_DOUBLES + 1, "the type of an array");

    if (length != count)
        hy_damaged(in, "an array has %zu values, not %zu", length, count);
    if ((stored == HY_CPT_INTS) != (type == HY_CPT_INTS))
        hy_damaged(in, "an array has the wrong type");
    in->double_precision = stored == HY_CPT_DOUBLES;
    if (!values) {
        hy_skip(in, count, hy_real_size(in));
        return;
    }
    for (size_t i = 0; i < count && hy_decoding(in); i++) {
        if (type == HY_CPT_INTS)
            ((int *)values)[i] = hy_get_int(in);
        else if (type == HY_CPT_FLOATS)
            ((float *)values)[i] = (float)hy_get_real(in);
        else
            ((double *)values)[i] = hy_get_real(in);
    }
}

static int peek_count(hy_decoder *in)
{
    const size_t at = in->at;
    const int count = hy_get_count(in, 4);

    in->at = at;
    return count;
}

/* Only the array's length tells the count of groups. GROMACS stores 0 / 0 for the empty group 0. */
static void get_pull_centres(hy_decoder *in, hy_cpt *cpt)
{
    cpt->pull_group_count = peek_count(in) / 3;
    const size_t count = 3 * (size_t)cpt->pull_group_count;

    if (!HY_MAKE(in, &cpt->pull_previous_com, count))
        return;
    in->finite_only = false;
    get_array(in, HY_CPT_DOUBLES, cpt->pull_previous_com, count);
    in->finite_only = true;
    for (size_t i = 0; i < count; i++) {
        if (i < 3)
            cpt->pull_previous_com[i] = 0;
        if (!(fabs(cpt->pull_previous_com[i]) <= FLT_MAX))
            hy_damaged(in, "the centre of a pull group is not finite");
    }
}

/* Only the array's length tells how many there are. */
static void get_averages(hy_decoder *in, hy_history_kind kind, hy_cpt *cpt)
{
    const float weight = cpt->history[kind][0];
    const int count = peek_count(in);
    float *history;

    if (!HY_MAKE(in, &history, 1 + (size_t)count))
        return;
    history[0] = weight;
    get_array(in, HY_CPT_FLOATS, history + 1, (size_t)count);
    cpt->history[kind] = history;
    cpt->averaged_values[kind] = count;
    if (weight < 0 || weight > 1)
        hy_damaged(in, "the weight of restraints' missing history is %g", weight);
}

static void get_state(hy_decoder *in, hy_cpt *cpt)
{
    in->part = "the state";
    for (int entry = 0; entry < 32; entry++) {
        if (!(cpt->entries >> entry & 1))
            continue;
        const hy_cpt_item item = hy_cpt_state_item(cpt, entry);

        if (!item.name)
            refuse_unknown(in, "state", cpt->entries);
        else if (entry == HY_CPT_PULL_PREVIOUS_COM)
            get_pull_centres(in, cpt);
        else if (entry == HY_CPT_DISTANCE_AVERAGES)
            get_averages(in, HY_OF_DISTANCES, cpt);
        else if (entry == HY_CPT_ORIENTATION_AVERAGES)
            get_averages(in, HY_OF_ORIENTATIONS, cpt);
        else
            get_array(in, item.type, item.values, item.count);
    }
}

static void get_kinetic(hy_decoder *in, unsigned has, hy_cpt *cpt)
{
    in->part = "the kinetic energy";
    if (has >> HY_CPT_KINETIC_ITEMS)
        refuse_unknown(in, "kinetic-energy", has);
    for (int i = 0; i < HY_CPT_KINETIC_ITEMS; i++) {
        const hy_cpt_item item = hy_cpt_kinetic_item(cpt, i);
        int groups = cpt->tc_group_count;

        if (!(has >> i & 1))
            continue;
        if (item.tensors)
            groups = hy_get_int(in);
        get_array(in, item.type, i == HY_CPT_KINETIC_COUNT ? &groups : item.values, item.count);
        if (groups != cpt->tc_group_count)
            hy_damaged(in, "there are %d temperature groups, not %d", groups, cpt->tc_group_count);
    }
    cpt->kinetic.present = has >> HY_CPT_KINETIC_HALF_STEP & 1;
}

static void get_waiting_samples(hy_decoder *in, hy_waiting_samples *waiting)
{
    waiting->lists = hy_get_count(in, 8);
    waiting->count = waiting->room = waiting->lists > 0 ? peek_count(in) : 0;
    const size_t count = (size_t)waiting->count;

    if (!hy_have(in, waiting->lists * count, 4) ||
        !HY_MAKE(in, &waiting->values, waiting->lists * count))
        return;
    for (size_t list = 0; list < (size_t)waiting->lists; list++)
        get_array(in, HY_CPT_FLOATS, count > 0 ? waiting->values + list * count : NULL, count);
    get_array(in, HY_CPT_DOUBLES, &waiting->start_time, 1);
    get_array(in, HY_CPT_DOUBLES, &waiting->start_lambda, 1);
}

static void get_energy_sums(hy_decoder *in, unsigned has, hy_energy_sums *sums)
{
    const unsigned since_frame = has & HY_CPT_ENERGY_SINCE_FRAME ? HY_CPT_ENERGY_SINCE_FRAME : 0;
    const unsigned differences =
        has & HY_CPT_ENERGY_LAMBDA_DIFFERENCES ? HY_CPT_ENERGY_LAMBDA_DIFFERENCES : 0;

    in->part = "the energy sums";
    if (has != (HY_CPT_ENERGY_COUNTS | HY_CPT_ENERGY_TOTALS | since_frame | differences))
        refuse_unknown(in, "energy", has);
    get_array(in, HY_CPT_INTS, &sums->term_count, 1);
    const size_t count = (size_t)sums->term_count;

    if (!hy_have(in, count, 4) || !HY_MAKE(in, &sums->sum, count) ||
        !HY_MAKE(in, &sums->squared_deviation, count) || !HY_MAKE(in, &sums->total_sum, count))
        return;
    if (since_frame) {
        get_array(in, HY_CPT_DOUBLES, sums->squared_deviation, count);
        get_array(in, HY_CPT_DOUBLES, sums->sum, count);
        sums->samples = get_step(in, false);
    }
    get_array(in, HY_CPT_DOUBLES, sums->total_sum, count);
    sums->total_samples = get_step(in, false);
    sums->steps = get_step(in, false);
    sums->total_steps = get_step(in, false);
    if (differences)
        get_waiting_samples(in, &sums->waiting);
}

static void get_pull_sums(hy_decoder *in, unsigned has, hy_cpt *cpt)
{
    in->part = "the pull sums";
    if (has != HY_CPT_PULL_FLAGS)
        refuse_unknown(in, "pull", has);
    /* Until early in the 2022 series this count was an array of one int, under the same version. */
    const size_t start = in->at;
    const int length = hy_get_int(in);
    const int type = hy_get_int(in);

    if (length != 1 || type != HY_CPT_INTS)
        in->at = start;
    cpt->pull_coord_count = hy_get_count(in, 16 * (size_t)HY_CPT_PULL_COORD_SUMS);
    const int groups = hy_get_count(in, 16 * (size_t)HY_CPT_PULL_GROUP_SUMS);

    if (hy_cpt_has(cpt, HY_CPT_PULL_PREVIOUS_COM) && groups != cpt->pull_group_count)
        hy_damaged(in, "there are %d pull groups, not %d", groups, cpt->pull_group_count);
    cpt->pull_group_count = groups;
    if (!hy_cpt_has(cpt, HY_CPT_PULL_PREVIOUS_COM))
        cpt->pull_previous_com = hy_decoder_allocate(in, 3 * (size_t)groups, sizeof(double));
    cpt->pull_sums.x_samples = hy_get_index(in, INT_MAX, "a count of samples");
    cpt->pull_sums.f_samples = hy_get_index(in, INT_MAX, "a count of samples");
    if (HY_MAKE(in, &cpt->pull_sums.values, hy_cpt_pull_sum_count(cpt)))
        for (size_t i = 0; i < hy_cpt_pull_sum_count(cpt); i++)
            get_array(in, HY_CPT_DOUBLES, &cpt->pull_sums.values[i], 1);
}

static void get_files(hy_decoder *in, hy_cpt *cpt)
{
    in->part = "the list of output files";
    cpt->file_count = hy_get_count(in, 80);
    if (!HY_MAKE(in, &cpt->files, (size_t)cpt->file_count))
        return;
    for (int i = 0; i < cpt->file_count; i++) {
        hy_cpt_file *file = &cpt->files[i];

        file->name = hy_get_string(in);
        file->size = hy_get_int64(in);
        file->checksum_size = hy_get_int(in);
        for (size_t b = 0; b < sizeof file->checksum; b++)
            file->checksum[b] = (unsigned char)hy_get_byte(in);
        if (strlen(file->name) > HY_CPT_MAX_NAME || file->size < 0 || file->checksum_size < -1)
            hy_damaged(in, "the entry for '%.200s' is impossible", file->name);
    }
}

static void get_module_number(hy_decoder *in, const hy_tree_leaf *leaf, void *cpt)
{
    hy_cpt_get_own_number(in, leaf, cpt);
    hy_cpt_get_density_number(in, leaf, cpt);
}

static void get_cpt(hy_decoder *in, hy_cpt *cpt)
{
    in->part = "the header";
    in->finite_only = true;
    const flags has = get_header(in, cpt);

    in->part = "the state";
    if (!hy_have(in, (size_t)cpt->atom_count, 12))
        return;
    in->status = hy_cpt_allocate(cpt, in->err);
    get_state(in, cpt);
    get_kinetic(in, has.kinetic, cpt);
    in->finite_only = false;
    cpt->energy.next_step = cpt->step;
    if (has.energy)
        get_energy_sums(in, has.energy, &cpt->energy);
    if (has.pull)
        get_pull_sums(in, has.pull, cpt);
    in->finite_only = true;
    hy_cpt_get_expanded(in, has.expanded, cpt);
    in->double_precision = cpt->double_precision;
    hy_cpt_get_essential(in, &cpt->essential);
    hy_cpt_get_awh(in, has.awh, cpt);
    hy_cpt_get_swap(in, cpt);
    in->finite_only = false;
    get_files(in, cpt);
    in->part = "the state of modules";
    if (cpt->version >= HY_CPT_WITH_MODULE_TREE)
        hy_walk_tree(in, get_module_number, cpt);
    /* In ours, the arrays of the state are current too, and have more digits. */
    if (cpt->modular && strncmp(cpt->program_version, "Halyard", strlen("Halyard")) != 0)
        hy_cpt_get_modular(in, cpt);
    else if (cpt->version >= HY_CPT_WITH_SIMULATOR_TREE)
        hy_walk_tree(in, NULL, NULL);
    in->part = "the footer";
    if (hy_get_int(in) != HY_CPT_END_MAGIC || in->at != in->size)
        hy_refuse(
            in, HY_INVALID,
            "it does not end as a checkpoint should: it is damaged, or from a modified GROMACS");
}

hy_status hy_cpt_decode(const void *data, size_t size, hy_cpt **out, hy_error *err)
{
    hy_cpt *cpt;

    *out = NULL;
    HY_TRY(hy_check_signature(&signature, data, size, err));
    HY_TRY(HY_NEW(&cpt, 1, err));
    hy_decoder in = {.data = data, .size = size, .arena = &cpt->arena, .err = err};

    get_cpt(&in, cpt);
    if (hy_decoding(&in))
        *out = cpt;
    else
        hy_cpt_free(cpt);
    return in.status;
}

hy_status hy_cpt_read(const char *path, hy_cpt **out, hy_error *err)
{
    hy_bytes file = {0};
    hy_status status = hy_read_file(path, &signature, &file, err);

    *out = NULL;
    if (status == HY_OK)
        status = hy_cpt_decode(file.data, file.size, out, err);
    if (status != HY_OK)
        hy_error_prefix(err, "%s", path);
    free(file.data);
    return status;
}
