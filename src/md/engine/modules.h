/* The list of modules, and calls to each of those that a simulation uses. */
#ifndef HY_MD_MODULES_H
#define HY_MD_MODULES_H

#include "md/domain/module.h"

/* NULL past the last. A module may use what those before it have registered. */
const hy_module *hy_module_at(int index);

/* The series of all modules, in the same order; NULL past the last. */
enum { HY_MAX_SERIES = 16 };
const hy_series *hy_series_at(int index);

/* A bit for each module that a whole system uses. */
uint32_t hy_used_modules(const hy_system *system);
/* Whether any module that runs in that place has that kind among its interactions. */
bool hy_modules_compute(hy_interaction kind, hy_module_place place);

/* The modules in use. Starts from zeros. */
typedef struct {
    int count;
    struct hy_instance {
        const hy_module *module;
        void *self;
    } instance[HY_MAX_MODULES];
    struct hy_mts *mts;
    bool relaxes; /* Whether any has hy_module.relax. */
} hy_modules;

/* `setup` has the atoms of the fast forces. Release them after a failure too. */
hy_status hy_modules_init(hy_modules *modules, uint32_t used, hy_setup setup, hy_error *err);
void hy_modules_release(hy_modules *modules);

/* Whether all of them let like molecules trade places. */
bool hy_modules_follow_ids(const hy_modules *modules);

/* Each calls the function of that name in hy_module. */
int hy_modules_add_flags(const hy_modules *modules, int64_t step, int flags);
void hy_modules_queue(const hy_modules *modules, hy_phase phase, const hy_step *step);
bool hy_modules_relax(const hy_modules *modules, const hy_step *step, int trial);
void hy_modules_fetch(const hy_modules *modules, hy_stream *stream, int steps, int records);
hy_status hy_modules_make_room(const hy_modules *modules, bool *overflowed, hy_error *err);
int64_t hy_modules_next_pause(const hy_modules *modules, int64_t step);
hy_status hy_modules_share(const hy_modules *modules, const hy_commit *next, hy_error *err);
hy_status hy_modules_commit(const hy_modules *modules, const hy_commit *steps, hy_error *err);
void hy_modules_write_log(const hy_modules *modules, int64_t step, FILE *to);
void hy_modules_select(const hy_modules *modules, int record, const hy_md_energies *energies);
hy_status hy_modules_add_energy_blocks(const hy_modules *modules, hy_energy_blocks *frame,
                                       hy_error *err);
hy_status hy_modules_save(const hy_modules *modules, hy_error *err);
hy_status hy_modules_check(const hy_modules *modules, hy_box box, float (*x)[3], hy_error *err);
hy_status hy_modules_restore(const hy_modules *modules, const hy_restored *state, hy_error *err);
/* HY_OK unless a module has reported the batch's failure. */
hy_status hy_modules_explain_failure(const hy_modules *modules, const hy_progress *progress,
                                     hy_error *err);

/* The `self` of the module that has this series, or NULL if that is not in use. */
const void *hy_modules_find_series(const hy_modules *modules, const hy_series *series);

#endif
