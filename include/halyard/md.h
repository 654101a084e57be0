/* Halyard's molecular dynamics, as a library. See docs/md-library.md.
 *
 * Units are GROMACS's: nm, ps, kJ/mol, K and bar. Positions, velocities and forces are arrays of
 * 3 * atoms floats, as x, y, z for each atom in the input's order. A box is nine floats: three
 * vectors, of which the first lies along x and the second in the xy plane.
 *
 * Simulations share nothing. Each may be used by one thread at a time.
 */
#ifndef HALYARD_MD_H
#define HALYARD_MD_H

#include <halyard/error.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hy_simulation hy_simulation;

/* Loads a GROMACS run input. `device` is "cpu", "cuda[:N]" or "opencl[:N]", or NULL for the best
 * there is. cpu_threads is for the CPU; 0 takes every core. On failure *out is NULL. */
HY_API hy_status hy_simulation_open(const char *tpr_path, const char *device, int cpu_threads,
                                    hy_simulation **out, hy_error *err);
/* Accepts NULL. */
HY_API void hy_simulation_close(hy_simulation *simulation);

HY_API int hy_simulation_atoms(const hy_simulation *simulation);
/* The step that the positions belong to. */
HY_API int64_t hy_simulation_step(const hy_simulation *simulation);

/* Takes that many steps of dynamics, whatever the input's nsteps, and writes no files. Ask for many
 * at once. After HY_UNSTABLE the state is the last good one. */
HY_API hy_status hy_simulation_advance(hy_simulation *simulation, int64_t steps, hy_error *err);

/* In these two, any of the arrays may be NULL. Velocities are half a step before the positions.
 * Atoms may come back as other periodic images. What is set is not constrained first. */
HY_API hy_status hy_simulation_get_state(hy_simulation *simulation, float *positions,
                                         float *velocities, float *box, hy_error *err);
HY_API hy_status hy_simulation_set_state(hy_simulation *simulation, const float *positions,
                                         const float *velocities, const float *box, hy_error *err);

/* At the present step, without those of constraints. */
HY_API hy_status hy_simulation_forces(hy_simulation *simulation, float *forces, hy_error *err);
/* A term at the present step, by its name in an .edr file: "Potential", "LJ (SR)", "Pressure"...
 * For one that this input does not have, the message lists those that it has. */
HY_API hy_status hy_simulation_energy(hy_simulation *simulation, const char *term, double *value,
                                      hy_error *err);

/* Checkpoints are GROMACS's .cpt files. Saving replaces the file whole, or not at all. */
HY_API hy_status hy_simulation_save(hy_simulation *simulation, const char *cpt_path, hy_error *err);
HY_API hy_status hy_simulation_restore(hy_simulation *simulation, const char *cpt_path,
                                       hy_error *err);

#ifdef __cplusplus
}
#endif

#endif
