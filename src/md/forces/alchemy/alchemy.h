/* Free energy: the forces that depend on lambda, dH/dlambda, and the energy in other states.
 *
 * The rest of the engine leaves out what is perturbed: the pair loops see such atoms as inert
 * (hy_pair_model_hide_perturbed), and bonded/ skips such interactions. The integrator takes the
 * masses and constraint lengths of hy_first_mass and hy_first_length.
 *
 * Every function accepts NULL, which is what an input without free energy gives.
 */
#ifndef HY_MD_ALCHEMY_H
#define HY_MD_ALCHEMY_H

#include "md/forces/alchemy/input.h"
#include "md/forces/alchemy/sample.h"
#include "md/forces/energy_groups/energy_groups.h"
#include "md/motion/mts/mts.h"

typedef struct hy_alchemy hy_alchemy;

/* Whether it computes all of the mesh's forces, so that the simulation needs no PME of its own; and
 * the same for LJ-PME. */
bool hy_alchemy_has_mesh(const hy_system *system);
bool hy_alchemy_has_lj_mesh(const hy_system *system);

/* The parts of the simulation that it adds to or changes. They and `system` must outlive it. */
typedef struct {
    double list_radius; /* nm */
    hy_coupling *coupling;
    hy_mover *mover;
    hy_mts *mts;
    hy_group_shares groups;
} hy_alchemy_sources;

hy_status hy_alchemy_create(const hy_system *system, hy_alchemy_sources from, hy_alchemy **out,
                            hy_error *err);
void hy_alchemy_destroy(hy_alchemy *alchemy);

/* Before anything else in a step: sets the masses and constraint lengths, if lambda moves them. */
void hy_alchemy_grow(hy_alchemy *alchemy, hy_stream *stream, int offset);

/* Adds its forces on streams of its own, from `fork` until `stream` joins them. `flags` are the
 * step's; with HY_STEP_SEARCH the atoms must be freshly sorted. */
void hy_alchemy_start(hy_alchemy *alchemy, hy_event *fork, hy_yield yield, int flags, int offset);
void hy_alchemy_join(hy_alchemy *alchemy, hy_stream *stream, hy_yield yield, int flags);

bool hy_alchemy_changes_masses(const hy_alchemy *alchemy);
/* In a step of dynamics with energies: for each set of velocities that its kinetic energy is the
 * mean of. The weights add up to 1. */
void hy_alchemy_measure_motion(hy_alchemy *alchemy, hy_stream *stream, hy_float4_buffer v,
                               float weight);
/* Whenever there are energies, just before hy_coupling_after_move. */
void hy_alchemy_record(hy_alchemy *alchemy, hy_stream *stream);

/* At the end of a batch: fetch, wait for the stream, and fit. That sets *void_work, as
 * hy_pairs_verify does, if a list overflowed. */
void hy_alchemy_fetch(hy_alchemy *alchemy, hy_stream *stream, int records);
hy_status hy_alchemy_fit(hy_alchemy *alchemy, bool *void_work, hy_error *err);

/* Makes the sample that of a fetched record, given the energies of the same index. */
void hy_alchemy_select(hy_alchemy *alchemy, int record, const hy_md_energies *energies);
/* It stays at this address. */
const hy_lambda_sample *hy_alchemy_sample(const hy_alchemy *alchemy);

#endif
