/* The tables of tables.h, made from a system. */
#ifndef HY_MD_ESSENTIAL_PLAN_H
#define HY_MD_ESSENTIAL_PLAN_H

#include "base/arena.h"
#include "md/bias/essential/tables.h"
#include "system/system.h"

typedef struct {
    hy_subspace *groups;
    int site_count, vector_count, memory_size, sample_size;
    size_t component_count;
    hy_site *sites;
    hy_vector_setting *settings;
    hy_vec3 *components;
    hy_arena *arena;
} hy_essential_plan;

/* Free the plan's arena after a failure too. */
hy_status hy_essential_plan_make(const hy_system *system, hy_essential_plan *plan, hy_error *err);

/* Sets a group's part of `memory` for a run that starts at `step`, given the sites' positions. */
void hy_essential_begin(const hy_system *system, const hy_essential_plan *plan, int group,
                        int64_t step, const hy_vec3 *x, double *memory);

/* How many of its vectors have a use from `first` to `last`. */
int hy_count_vectors(const hy_essential_group *group, hy_essential_use first,
                     hy_essential_use last);

#endif
