/* Writes checkpoints. */
#include "base/alloc.h"
#include "formats/cpt_layout.h"
#include "formats/encoder.h"

#include <math.h>
#include <string.h>

static void put_name(hy_encoder *out, const char *name)
{
    if (strlen(name) > HY_CPT_MAX_NAME && out->status == HY_OK)
        out->status = hy_fail(out->err, HY_UNSUPPORTED,
                              "a checkpoint holds names of at most %d bytes: %.200s...",
                              HY_CPT_MAX_NAME, name);
    hy_put_string(out, name);
}

static void put_array(hy_encoder *out, hy_cpt_type type, const void *values, size_t count)
{
    hy_put_int(out, (int64_t)count);
    hy_put_int(out, type);
    if (type == HY_CPT_FLOATS)
        hy_put_floats(out, values, count);
    for (size_t i = 0; type == HY_CPT_INTS && i < count; i++)
        hy_put_int(out, ((const int *)values)[i]);
    for (size_t i = 0; type == HY_CPT_DOUBLES && i < count; i++)
        hy_put_double(out, ((const double *)values)[i]);
}

static bool is_finite(const hy_cpt_item *item)
{
    bool finite = true;

    for (size_t i = 0; item->type == HY_CPT_FLOATS && i < item->count; i++)
        finite &= isfinite(((const float *)item->values)[i]) != 0;
    for (size_t i = 0; item->type == HY_CPT_DOUBLES && i < item->count; i++)
        finite &= isfinite((float)((const double *)item->values)[i]) != 0;
    return finite;
}

static void put_item(hy_encoder *out, const hy_cpt *cpt, hy_cpt_item item)
{
    if (!is_finite(&item) && out->status == HY_OK)
        out->status =
            hy_fail(out->err, HY_UNSTABLE,
                    "no checkpoint is made at step %lld: a number in the %s is not finite",
                    (long long)cpt->step, item.name);
    if (item.tensors)
        hy_put_int(out, cpt->tc_group_count);
    put_array(out, item.type, item.values, item.count);
}

static unsigned kinetic_flags(const hy_cpt *cpt)
{
    unsigned flags = 0;

    for (int item = 0; cpt->kinetic.present && item < HY_CPT_KINETIC_ITEMS; item++)
        if (hy_cpt_kinetic_item(cpt, item).values)
            flags |= 1U << item;
    return flags;
}

static unsigned energy_flags(const hy_energy_sums *sums)
{
    if (sums->total_samples == 0)
        return 0;
    return HY_CPT_ENERGY_COUNTS | HY_CPT_ENERGY_TOTALS |
           (sums->samples > 0 ? HY_CPT_ENERGY_SINCE_FRAME : 0) |
           (sums->waiting.lists > 0 ? HY_CPT_ENERGY_LAMBDA_DIFFERENCES : 0);
}

static bool has_pull_sums(const hy_cpt *cpt)
{
    return cpt->version >= HY_CPT_OF_2019 &&
           (cpt->pull_sums.x_samples > 0 || cpt->pull_sums.f_samples > 0);
}

static void put_header(hy_encoder *out, const hy_cpt *cpt)
{
    hy_put_int(out, HY_CPT_MAGIC);
    put_name(out, cpt->program_version);
    for (int i = 0; i < 3; i++)
        put_name(out, ""); /* When, by whom and where the program was built */
    put_name(out, cpt->program);
    put_name(out, cpt->date);
    hy_put_int(out, cpt->version);
    hy_put_int(out, false); /* Double precision */
    put_name(out, "");      /* Host */
    hy_put_int(out, cpt->atom_count);
    hy_put_int(out, cpt->tc_group_count);
    hy_put_int(out, cpt->nh_chain_length);
    hy_put_int(out, cpt->mttk_chain_count);
    hy_put_int(out, hy_cpt_expanded_flags(cpt) ? cpt->expanded_states : 0);
    hy_put_int(out, cpt->integrator);
    hy_put_int(out, cpt->simulation_part);
    hy_put_int64(out, cpt->step);
    hy_put_double(out, cpt->time);
    for (int i = 0; i < 4; i++)
        hy_put_int(out, 1); /* Ranks, and domains along each axis */
    hy_put_int(out, 0);     /* Ranks for PME alone */
    hy_put_int(out, cpt->entries);
    hy_put_int(out, kinetic_flags(cpt));
    hy_put_int(out, energy_flags(&cpt->energy));
    hy_put_int(out, hy_cpt_expanded_flags(cpt));
    hy_put_int(out, cpt->essential.group_count);
    hy_put_int(out, cpt->swap.axis);
    hy_put_int(out, hy_cpt_awh_flags(cpt));
    if (cpt->version >= HY_CPT_WITH_PULL_FLAGS)
        hy_put_int(out, has_pull_sums(cpt) ? HY_CPT_PULL_FLAGS : 0);
    if (cpt->version >= HY_CPT_WITH_SIMULATOR_TREE)
        hy_put_int(out, cpt->modular);
}

static void put_waiting_samples(hy_encoder *out, const hy_waiting_samples *waiting)
{
    hy_put_int(out, waiting->lists);
    for (size_t list = 0; list < (size_t)waiting->lists; list++)
        put_array(out, HY_CPT_FLOATS, waiting->values + list * waiting->room,
                  (size_t)waiting->count);
    put_array(out, HY_CPT_DOUBLES, &waiting->start_time, 1);
    put_array(out, HY_CPT_DOUBLES, &waiting->start_lambda, 1);
}

static void put_energy_sums(hy_encoder *out, const hy_energy_sums *sums, int64_t step)
{
    const size_t count = (size_t)sums->term_count;
    const int64_t uncounted = HY_MAX(step - sums->next_step, 0);

    put_array(out, HY_CPT_INTS, &sums->term_count, 1);
    if (sums->samples > 0) {
        put_array(out, HY_CPT_DOUBLES, sums->squared_deviation, count);
        put_array(out, HY_CPT_DOUBLES, sums->sum, count);
        hy_put_int64(out, sums->samples);
    }
    put_array(out, HY_CPT_DOUBLES, sums->total_sum, count);
    hy_put_int64(out, sums->total_samples);
    hy_put_int64(out, sums->steps + uncounted);
    hy_put_int64(out, sums->total_steps + uncounted);
    if (sums->waiting.lists > 0)
        put_waiting_samples(out, &sums->waiting);
}

static void put_pull_sums(hy_encoder *out, const hy_cpt *cpt)
{
    if (cpt->version < HY_CPT_WITH_SIMULATOR_TREE)
        put_array(out, HY_CPT_INTS, &cpt->pull_coord_count, 1);
    else
        hy_put_int(out, cpt->pull_coord_count);
    hy_put_int(out, cpt->pull_group_count);
    hy_put_int(out, cpt->pull_sums.x_samples);
    hy_put_int(out, cpt->pull_sums.f_samples);
    for (size_t i = 0; i < hy_cpt_pull_sum_count(cpt); i++)
        put_array(out, HY_CPT_DOUBLES, &cpt->pull_sums.values[i], 1);
}

static void put_files(hy_encoder *out, const hy_cpt *cpt)
{
    hy_put_int(out, cpt->file_count);
    for (int i = 0; i < cpt->file_count; i++) {
        const hy_cpt_file *file = &cpt->files[i];

        put_name(out, file->name);
        hy_put_int64(out, file->size);
        hy_put_int(out, file->checksum_size);
        for (size_t b = 0; b < sizeof file->checksum; b++)
            hy_put_int(out, file->checksum[b]);
    }
}

static void put_module_tree(hy_encoder *out, const hy_cpt *cpt)
{
    const bool density = cpt->density_interval > 0;

    hy_put_int(out, (cpt->own_count > 0) + density * HY_CPT_DENSITY_MEMBERS); /* Its members. */
    if (density)
        hy_cpt_put_density(out, cpt);
    if (cpt->own_count > 0)
        hy_cpt_put_own_arrays(out, cpt);
}

hy_status hy_cpt_encode(const hy_cpt *cpt, hy_bytes *out, hy_error *err)
{
    hy_encoder file = hy_encoder_begin(out, err);

    put_header(&file, cpt);
    for (int entry = 0; entry < HY_CPT_ENTRIES; entry++)
        if (hy_cpt_has(cpt, entry))
            put_item(&file, cpt, hy_cpt_state_item(cpt, entry));
    for (int item = 0; item < HY_CPT_KINETIC_ITEMS; item++)
        if (kinetic_flags(cpt) >> item & 1)
            put_item(&file, cpt, hy_cpt_kinetic_item(cpt, item));
    if (energy_flags(&cpt->energy))
        put_energy_sums(&file, &cpt->energy, cpt->step);
    if (has_pull_sums(cpt))
        put_pull_sums(&file, cpt);
    hy_cpt_put_expanded(&file, cpt);
    hy_cpt_put_essential(&file, &cpt->essential);
    hy_cpt_put_awh(&file, cpt);
    hy_cpt_put_swap(&file, &cpt->swap);
    put_files(&file, cpt);
    if (cpt->version >= HY_CPT_WITH_MODULE_TREE)
        put_module_tree(&file, cpt);
    if (cpt->modular)
        hy_cpt_put_modular(&file, cpt);
    else if (cpt->version >= HY_CPT_WITH_SIMULATOR_TREE)
        hy_put_int(&file, 0);
    hy_put_int(&file, HY_CPT_END_MAGIC);
    return hy_encoder_end(&file);
}
