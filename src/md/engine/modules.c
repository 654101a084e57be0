#include "md/engine/modules.h"

#include "base/alloc.h"
#include "md/alchemy/alchemy.h"
#include "md/alchemy/expanded/expanded.h"
#include "md/alchemy/lambdas.h"
#include "md/alchemy/series.h"
#include "md/bias/awh/awh.h"
#include "md/bias/density/density.h"
#include "md/bias/essential/essential.h"
#include "md/bias/pull/pull.h"
#include "md/bias/rotation/rotation.h"
#include "md/bias/swap/swap.h"
#include "md/forces/dipole/dipole.h"
#include "md/forces/distances/distances.h"
#include "md/forces/energy_groups/energy_groups.h"
#include "md/forces/field/energy.h"
#include "md/forces/field/field.h"
#include "md/forces/images/image_watch.h"
#include "md/forces/lj_pme/lj_pme.h"
#include "md/forces/orientation/orientation.h"
#include "md/forces/polarisation/polarisation.h"
#include "md/forces/walls/walls.h"
#include "md/motion/flow/cosine.h"
#include "md/motion/flow/deform.h"
#include "md/motion/insertion/insertion.h"
#include "md/motion/mts/mts.h"
#include "md/motion/shells/shells.h"

/* Checkpoints list the tables of series in this order, so a module with one goes after those here.
 */
static const hy_module *const all_modules[] = {
    &hy_image_watch_module,   &hy_lambdas_module,      &hy_field_energy_module,
    &hy_walls_module,         &hy_dipole_module,       &hy_cosine_module,
    &hy_distances_module,     &hy_orientation_module,  &hy_lj_pme_module,
    &hy_energy_groups_module, &hy_pull_module,         &hy_alchemy_module,
    &hy_dhdl_module,          &hy_expanded_module,     &hy_awh_module,
    &hy_rotation_module,      &hy_density_module,      &hy_deform_module,
    &hy_essential_module,     &hy_polarisation_module, &hy_shells_module,
    &hy_swap_module,          &hy_insertion_module,    &hy_field_module,
};

_Static_assert(HY_COUNT(all_modules) <= HY_MAX_MODULES, "hy_progress has a place for each");

const hy_module *hy_module_at(int index)
{
    return index < (int)HY_COUNT(all_modules) ? all_modules[index] : NULL;
}

const hy_series *hy_series_at(int index)
{
    for (size_t m = 0; m < HY_COUNT(all_modules); m++)
        for (int s = 0; s < HY_MODULE_SERIES && all_modules[m]->series[s]; s++)
            if (index-- == 0)
                return all_modules[m]->series[s];
    return NULL;
}

uint32_t hy_used_modules(const hy_system *system)
{
    uint32_t used = 0;

    for (size_t m = 0; m < HY_COUNT(all_modules); m++)
        used |= (uint32_t)all_modules[m]->is_used(system) << m;
    return used;
}

bool hy_modules_compute(hy_interaction kind, hy_module_place place)
{
    for (size_t m = 0; m < HY_COUNT(all_modules); m++)
        if (all_modules[m]->with_domains == place && all_modules[m]->interactions.has[kind])
            return true;
    return false;
}

hy_status hy_modules_init(hy_modules *modules, uint32_t used, hy_setup setup, hy_error *err)
{
    hy_atoms *fast_atoms = setup.atoms;

    modules->mts = setup.mts;
    for (size_t m = 0; m < HY_COUNT(all_modules); m++) {
        const hy_module *module = all_modules[m];

        if (!(used >> m & 1) ||
            (module->with_domains == HY_ON_LEADER && !hy_leads(fast_atoms->domain)))
            continue;

        void *self = hy_allocate(1, module->size, err);

        if (!self)
            return HY_NO_MEMORY;
        setup.index = modules->count;
        setup.atoms = hy_mts_atoms(setup.mts, module->mts_group, fast_atoms);
        modules->instance[modules->count++] = (struct hy_instance){module, self};
        modules->relaxes |= module->relax != NULL;
        HY_TRY(module->init(self, &setup, err));
    }
    return HY_OK;
}

void hy_modules_release(hy_modules *modules)
{
    while (modules->count > 0) {
        const struct hy_instance *m = &modules->instance[--modules->count];

        if (m->module->release)
            m->module->release(m->self);
        free(m->self);
    }
}

bool hy_modules_follow_ids(const hy_modules *modules)
{
    for (int m = 0; m < modules->count; m++)
        if (!modules->instance[m].module->follows_ids)
            return false;
    return true;
}

/* Visits the instances whose module has that function. */
#define FOR_EACH_WITH(m, function)                                                                 \
    for (const struct hy_instance *m = modules->instance; m < modules->instance + modules->count;  \
         m++)                                                                                      \
        if (m->module->function)

int hy_modules_add_flags(const hy_modules *modules, int64_t step, int flags)
{
    FOR_EACH_WITH(m, add_flags)
        flags = m->module->add_flags(m->self, step, flags);
    return flags;
}

void hy_modules_queue(const hy_modules *modules, hy_phase phase, const hy_step *step)
{
    FOR_EACH_WITH(m, queue[phase]) {
        if (phase != HY_PHASE_FORCES ||
            hy_mts_needs(modules->mts, m->module->mts_group, step->flags))
            m->module->queue[phase](m->self, step);
    }
}

bool hy_modules_relax(const hy_modules *modules, const hy_step *step, int trial)
{
    bool again = false;

    FOR_EACH_WITH(m, relax)
        again |= m->module->relax(m->self, step, trial);
    return again;
}

void hy_modules_fetch(const hy_modules *modules, hy_stream *stream, int steps, int records)
{
    FOR_EACH_WITH(m, fetch)
        m->module->fetch(m->self, stream, steps, records);
}

hy_status hy_modules_make_room(const hy_modules *modules, bool *overflowed, hy_error *err)
{
    FOR_EACH_WITH(m, make_room)
        HY_TRY(m->module->make_room(m->self, overflowed, err));
    return HY_OK;
}

int64_t hy_modules_next_pause(const hy_modules *modules, int64_t step)
{
    int64_t next = INT64_MAX;

    FOR_EACH_WITH(m, next_pause)
        next = HY_MIN(next, m->module->next_pause(m->self, step));
    return next;
}

hy_status hy_modules_share(const hy_modules *modules, const hy_commit *next, hy_error *err)
{
    FOR_EACH_WITH(m, share)
        HY_TRY(m->module->share(m->self, next, err));
    return HY_OK;
}

hy_status hy_modules_commit(const hy_modules *modules, const hy_commit *steps, hy_error *err)
{
    FOR_EACH_WITH(m, commit)
        HY_TRY(m->module->commit(m->self, steps, err));
    return HY_OK;
}

void hy_modules_write_log(const hy_modules *modules, int64_t step, FILE *to)
{
    FOR_EACH_WITH(m, write_log)
        m->module->write_log(m->self, step, to);
}

void hy_modules_select(const hy_modules *modules, int record, const hy_md_energies *energies)
{
    FOR_EACH_WITH(m, select)
        m->module->select(m->self, record, energies);
}

hy_status hy_modules_add_energy_blocks(const hy_modules *modules, hy_energy_blocks *frame,
                                       hy_error *err)
{
    FOR_EACH_WITH(m, add_energy_blocks)
        HY_TRY(m->module->add_energy_blocks(m->self, frame, err));
    return HY_OK;
}

hy_status hy_modules_save(const hy_modules *modules, hy_error *err)
{
    FOR_EACH_WITH(m, save)
        HY_TRY(m->module->save(m->self, err));
    return HY_OK;
}

hy_status hy_modules_check(const hy_modules *modules, hy_box box, float (*x)[3], hy_error *err)
{
    FOR_EACH_WITH(m, check)
        HY_TRY(x ? m->module->check(m->self, box, x, err) : HY_OK);
    return HY_OK;
}

hy_status hy_modules_restore(const hy_modules *modules, const hy_restored *state, hy_error *err)
{
    FOR_EACH_WITH(m, restore)
        HY_TRY(m->module->restore(m->self, state, err));
    return HY_OK;
}

hy_status hy_modules_explain_failure(const hy_modules *modules, const hy_progress *progress,
                                     hy_error *err)
{
    FOR_EACH_WITH(m, explain_failure) {
        const int item = progress->failed_item[m - modules->instance] - 1;

        if (item >= 0)
            return m->module->explain_failure(m->self, item, progress->failed_after, err);
    }
    return HY_OK;
}

const void *hy_modules_find_series(const hy_modules *modules, const hy_series *series)
{
    FOR_EACH_WITH(m, series[0]) {
        for (int s = 0; s < HY_MODULE_SERIES; s++)
            if (m->module->series[s] == series)
                return m->self;
    }
    return NULL;
}
