/* Thermostat, barostat, centre-of-mass removal and the records of energies: the host side of
 * coupling.cl. */
#ifndef HY_MD_COUPLING_H
#define HY_MD_COUPLING_H

#include "md/domain/atoms.h"
#include "md/domain/registry.h"
#include "md/domain/sharing.h"
#include "md/forces/pairs/model.h"
#include "md/motion/integrate/coupling_settings.h"
#include "md/motion/integrate/shared.h"
#include "md/motion/integrate/spin.h"

typedef struct hy_coupling {
    hy_atoms *atoms;
    hy_coupling_settings settings;
    float drift_time; /* ps; for HY_STEP_UNDO_DRIFT */
    hy_spin spin;
    hy_kernel *count_steps, *prepare, *finish, *unskew, *measure_motion, *apply;
    HY_BUFFER(hy_coupling_settings) device_settings;
    HY_BUFFER(hy_double2) annealing;
    HY_BUFFER(hy_atom_groups) groups;
    HY_BUFFER(hy_coupling_state) state;
    HY_BUFFER(hy_coupling_factors) factors;
    HY_BUFFER(char) records; /* See hy_record_at. */
    /* With domains: before the move, for a host force, and after the move. */
    hy_sharing old_kinetic, first_factors, sums_so_far, all_sums, last_factors;
} hy_coupling;

/* Of a whole system. */
hy_status hy_read_coupling_settings(const hy_system *system, const hy_pair_model *model,
                                    const float *inv_mass, double list_radius,
                                    hy_coupling_settings *settings, hy_error *err);

/* `atoms` must outlive it. With domains, each measures and scales its own atoms, and the leader
 * does the rest. */
hy_status hy_coupling_init(hy_coupling *coupling, const hy_system *system,
                           const hy_coupling_settings *settings, hy_atoms *atoms, hy_error *err);
/* Once all terms are registered. */
hy_status hy_coupling_set_terms(hy_coupling *coupling, const hy_registry *registry, hy_error *err);
void hy_coupling_release(hy_coupling *coupling);

/* Whether a step with these flags has anything for hy_coupling_before_move to do. */
bool hy_coupling_prepares(const hy_coupling *coupling, int flags);

/* It uses neither positions nor forces, so it may run beside the force kernels. */
void hy_coupling_before_move(hy_coupling *coupling, hy_stream *stream, int flags, int offset);

/* Adds to the sums the kinetic energies and the momenta, if the flags ask for them. */
void hy_coupling_measure(hy_coupling *coupling, hy_stream *stream, int flags);

/* Measures, records, and applies the barostat and centre-of-mass removal, as the flags ask. */
void hy_coupling_after_move(hy_coupling *coupling, hy_stream *stream, int flags, int offset);

/* Makes offsets count from that many steps later. */
void hy_coupling_count_steps(hy_coupling *coupling, hy_stream *stream, int steps);

#endif
