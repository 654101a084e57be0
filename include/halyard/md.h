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

/* As in "0.1.0". */
HY_API const char *hy_version(void);

/* Simulations */

/* Loads a GROMACS run input. `device` is "cpu", "cuda[:N]" or "opencl[:N]", or NULL for the best
 * there is. cpu_threads is for the CPU; 0 takes every core. On failure *out is NULL. */
HY_API hy_status hy_simulation_open(const char *tpr_path, const char *device, int cpu_threads,
                                    hy_simulation **out, hy_error *err);
/* The same, with the files that mdrun takes beside the input. `files` has pairs of an option ("ei",
 * "tableb", "table" or "awh") and a file's name, and ends with NULL. "tableb" may be repeated. A
 * file that the input has no use for is an error. */
HY_API hy_status hy_simulation_open_with(const char *tpr_path, const char *const *files,
                                         const char *device, int cpu_threads, hy_simulation **out,
                                         hy_error *err);
/* Accepts NULL. */
HY_API void hy_simulation_close(hy_simulation *simulation);

HY_API int hy_simulation_atoms(const hy_simulation *simulation);
/* The step that the positions belong to. */
HY_API int64_t hy_simulation_step(const hy_simulation *simulation);
HY_API double hy_simulation_time(const hy_simulation *simulation);
HY_API double hy_simulation_time_step(const hy_simulation *simulation);
/* As in "cuda:0". */
HY_API const char *hy_simulation_device(const hy_simulation *simulation);
/* One for each atom, in u. That of a virtual site is 0. */
HY_API void hy_simulation_masses(const hy_simulation *simulation, double *masses);

/* Takes that many steps of dynamics, whatever the input's nsteps, and writes only the files given
 * to hy_simulation_record. Ask for many at once. After HY_UNSTABLE the state is the last good one.
 */
HY_API hy_status hy_simulation_advance(hy_simulation *simulation, int64_t steps, hy_error *err);

/* From now on, steps take the faster splitting of PME that halyard mdrun takes by default. Forces
 * and energies that are asked for keep the input's own, as in a rerun. That doubles the memory in
 * use on the device. */
HY_API hy_status hy_simulation_tune(hy_simulation *simulation, hy_error *err);

/* Lowers the energy until no force is above `tolerance`, or until `steps` are used or single
 * precision allows no further descent. The step, the velocities and the box stay as they are, and
 * after a failure the positions too. *largest_force, which may be NULL, tells how far it came. */
HY_API hy_status hy_simulation_minimise(hy_simulation *simulation, double tolerance, int64_t steps,
                                        double *largest_force, hy_error *err);

typedef struct hy_news {
    const char *warning;  /* A line for the user, with no numbers below; or NULL. */
    int64_t steps;        /* Taken so far in this call. */
    double largest_force; /* In a minimisation. */
} hy_news;

/* Is told of warnings, and of progress about five times a second, on the thread that advances or
 * minimises. If it returns other than 0, that call soon returns HY_OK with the steps taken so far.
 * It must not use the simulation. */
typedef int hy_watcher(void *context, const hy_news *news);
/* A NULL watcher removes the one before. */
HY_API void hy_simulation_watch(hy_simulation *simulation, hy_watcher *watcher, void *context);

/* In these two, any of the arrays may be NULL. Velocities are half a step before the positions.
 * Atoms may come back as other periodic images. What is set is not constrained first. */
HY_API hy_status hy_simulation_get_state(hy_simulation *simulation, float *positions,
                                         float *velocities, float *box, hy_error *err);
HY_API hy_status hy_simulation_set_state(hy_simulation *simulation, const float *positions,
                                         const float *velocities, const float *box, hy_error *err);
/* With whole molecules, each in the periodic image nearest to where it was last set or returned by
 * this function. */
HY_API hy_status hy_simulation_whole_positions(hy_simulation *simulation, float *positions,
                                               hy_error *err);
/* Makes positions and velocities obey the constraints, and stops the centre of mass if the input
 * removes its motion. */
HY_API hy_status hy_simulation_constrain(hy_simulation *simulation, hy_error *err);

/* At the present step, without those of constraints. */
HY_API hy_status hy_simulation_forces(hy_simulation *simulation, float *forces, hy_error *err);
/* A term at the present step, by its name in an .edr file: "Potential", "LJ (SR)", "Pressure"...
 * For one that this input does not have, the message lists those that it has. */
HY_API hy_status hy_simulation_energy(hy_simulation *simulation, const char *term, double *value,
                                      hy_error *err);
/* The names of those terms; NULL past the last. */
HY_API const char *hy_simulation_term(const hy_simulation *simulation, int index);
/* Nine numbers: -1/2 of the sum of r f over the forces of hy_simulation_forces. */
HY_API hy_status hy_simulation_virial(hy_simulation *simulation, double *virial, hy_error *err);

/* As hy_simulation_get_state and hy_simulation_forces, into arrays on the simulation's device:
 * CUDA's addresses or cl_mem handles. Either may be NULL. The copies follow the work that is queued
 * on hy_simulation_stream, a CUstream or a cl_command_queue, and have ended on return. */
HY_API hy_status hy_simulation_copy_on_device(hy_simulation *simulation, void *positions,
                                              void *forces, hy_error *err);
HY_API void *hy_simulation_stream(const hy_simulation *simulation);

/* Checkpoints are GROMACS's .cpt files. Saving replaces the file whole, or not at all. */
HY_API hy_status hy_simulation_save(hy_simulation *simulation, const char *cpt_path, hy_error *err);
HY_API hy_status hy_simulation_restore(hy_simulation *simulation, const char *cpt_path,
                                       hy_error *err);

/* Writes the present positions as a .gro, .g96 or .pdb file. A file of that name is kept as
 * #name.1#, here and in the next function. */
HY_API hy_status hy_simulation_write(hy_simulation *simulation, const char *path, hy_error *err);
/* From now on, hy_simulation_advance writes at every multiple of `interval`, its first and last
 * steps included: positions to an .xtc file, those and velocities to a .trr file, energies to an
 * .edr file, or a checkpoint to a .cpt file. An interval of 0 closes the file. */
HY_API hy_status hy_simulation_record(hy_simulation *simulation, const char *path, int64_t interval,
                                      hy_error *err);

/* Outside forces */

/* What such a force is asked, and its answer. Later versions may add members at the end. */
typedef struct hy_force_call {
    int64_t step;
    double time;
    /* Each step of dynamics comes once and in order, with this set. Other calls are for a
     * minimiser, or for energies or forces that were asked for. */
    int is_step;
    int wants_virial;
    int count; /* Of its atoms. */
    float box[9];
    /* Molecules are whole, and atoms never jump by an edge of the box. */
    const float *positions;
    /* Zeros, to be filled. Or point it at an array that stays as it is until the next call. */
    float *forces;
    /* With HY_FORCE_ON_DEVICE, those two are on the device: CUDA's addresses or cl_mem handles. The
     * positions are ready. The forces must be too, or be queued on this CUstream or
     * cl_command_queue. */
    void *stream;

    double energy;
    /* -1/2 of the sum of r f. Without has_virial it is computed from the positions and the forces,
     * which is right unless the function takes other periodic images. */
    double virial[9];
    int has_virial;
} hy_force_call;

/* It runs on the thread that uses the simulation, and must not use that. If it returns other than
 * 0, the call that needed it fails, and the state is that before the step. */
typedef int hy_force_function(void *context, hy_force_call *call);

enum {
    HY_FORCE_ON_DEVICE = 1,
    /* A promise that the function makes no call to a GPU or its driver. The device can then run
     * ahead and wait for it, which is faster. A function that breaks the promise may hang. */
    HY_FORCE_USES_NO_GPU = 2
};

/* Adds a force on `count` atoms; NULL stands for the first so many. Its energy is the term `name`,
 * which several may share, and part of the potential. There may be 8 such forces. */
HY_API hy_status hy_simulation_add_force(hy_simulation *simulation, const char *name, int count,
                                         const int32_t *atoms, unsigned flags,
                                         hy_force_function *function, void *context, hy_error *err);

/* Building a system without a .tpr. Atoms count from 0, and every function copies its arguments. */

typedef struct hy_builder hy_builder;

/* Masses are in u, and charges in e. Virtual sites have a mass of 0. On failure *out is NULL. */
HY_API hy_status hy_builder_create(int atoms, const double *masses, const double *charges,
                                   hy_builder **out, hy_error *err);
/* Accepts NULL. */
HY_API void hy_builder_destroy(hy_builder *builder);

/* Pairs that are not excluded have the energy c12 / r^12 - c6 / r^6. Both are symmetric matrices of
 * types * types numbers. There may be 1,000 types. */
HY_API hy_status hy_builder_set_lennard_jones(hy_builder *builder, int types,
                                              const int32_t *type_of_atom, const double *c6,
                                              const double *c12, hy_error *err);

/* Beside each are its number of atoms, its parameters, and what it means. Angles are in radians.
 * A virtual site is the first of its atoms; i is the second, and j and k lead from i to the rest.
 */
typedef enum hy_listed_kind {
    HY_LISTED_BOND = 0,        /* 2; r0 k: k/2 (r - r0)^2 */
    HY_LISTED_ANGLE = 1,       /* 3; theta0 k: k/2 (theta - theta0)^2 */
    HY_LISTED_DIHEDRAL = 2,    /* 4; n phi0 k: k (1 + cos(n phi - phi0)) */
    HY_LISTED_RB_DIHEDRAL = 3, /* 4; c0 .. c5: the sum of cn cos^n(phi - pi) */
    HY_LISTED_IMPROPER = 4,    /* 4; phi0 k: k/2 (phi - phi0)^2, the short way round */
    HY_LISTED_CMAP = 5,        /* 5; the index of a map, for two dihedrals in a row */
    HY_LISTED_PAIR = 6,        /* 2; qq c6 c12: Coulomb and Lennard-Jones, without a cut-off */
    HY_LISTED_EXCLUSION = 7,   /* 2; no non-bonded interaction. No other kind excludes anything. */
    HY_LISTED_CONNECTION = 8,  /* 2; no energy, but the two are kept in one molecule */
    HY_LISTED_CONSTRAINT = 9,  /* 2; the length */
    HY_LISTED_RESTRAINT = 10,  /* 1; x0 y0 z0 kx ky kz: kx/2 (x - x0)^2 + ...; one for an atom */
    HY_LISTED_SITE_2 = 11,     /* 3; a: at i + a j */
    HY_LISTED_SITE_3 = 12,     /* 4; a b: at i + a j + b k */
    HY_LISTED_SITE_3OUT = 13,  /* 4; a b c: at i + a j + b k + c (j x k) */
    HY_LISTED_SITE_2FD = 14,   /* 3; d: at the distance d from i, along j */
    HY_LISTED_SITE_3FD = 15    /* 4; a d: at the distance d from i, along j + a (k - j) */
} hy_listed_kind;

/* Adds `count` interactions, or none. Each array has those of one after those of another. */
HY_API hy_status hy_builder_add(hy_builder *builder, hy_listed_kind kind, int count,
                                const int32_t *atoms, const double *parameters, hy_error *err);
/* Each map has size * size energies, as [phi][psi] from -pi. Periodic splines interpolate them. */
HY_API hy_status hy_builder_set_maps(hy_builder *builder, int maps, int size,
                                     const double *energies, hy_error *err);

/* Options have the names of GROMACS's .mdp file; docs/md-library.md lists them. The first function
 * is for those that take numbers, and the second for those that take a word. */
HY_API hy_status hy_builder_set(hy_builder *builder, const char *option, int count,
                                const double *values, hy_error *err);
HY_API hy_status hy_builder_choose(hy_builder *builder, const char *option, const char *value,
                                   hy_error *err);

/* For structure files. An atom that has the residue name and number of the one before is in the
 * same residue. An atomic number is 0 if it is unknown. */
HY_API hy_status hy_builder_name_atom(hy_builder *builder, int atom, const char *name,
                                      int atomic_number, const char *residue, int residue_number,
                                      hy_error *err);

/* As hy_simulation_open. Velocities may be NULL for zeros, and the state is not constrained first.
 * The builder is not needed afterwards. */
HY_API hy_status hy_simulation_create(const hy_builder *builder, const float *positions,
                                      const float *velocities, const float *box, const char *device,
                                      int cpu_threads, hy_simulation **out, hy_error *err);

#ifdef __cplusplus
}
#endif

#endif
