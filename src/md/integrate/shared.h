/* What the host and the kernels of the integrator share. */
#ifndef HY_MD_INTEGRATE_SHARED_H
#define HY_MD_INTEGRATE_SHARED_H

#include "md/energies.h"
#include "md/state/vec3.h"

/* What happens in a step, beyond forces and the move. */
enum {
    HY_STEP_SEARCH = 1,
    HY_STEP_OLD_KINETIC = 2,  /* Measure the kinetic energy before the move. */
    HY_STEP_THERMOSTAT = 4,   /* Set its factors, and apply them in the move. */
    HY_STEP_BAROSTAT = 8,     /* Change the box, and scale the atoms after the move. */
    HY_STEP_KINETIC = 16,     /* Measure the kinetic energy after the move. */
    HY_STEP_PRESSURE = 32,    /* Compute the virial and the pressure. */
    HY_STEP_ENERGIES = 64,    /* Compute energies, and record them. */
    HY_STEP_STOP_DRIFT = 128, /* Remove centre-of-mass motion after the move. */
    HY_STEP_KEEP_FORCES = 256,
    HY_STEP_KEEP_PRESSURE = 512 /* For the next step of the barostat. */
};

typedef enum {
    HY_FAILED_MOVE,   /* An atom moved too far in one step. */
    HY_FAILED_ENERGY, /* An energy or the virial was not finite. */
    HY_FAILED_SCALING,
    HY_FAILED_SMALL_BOX,
    HY_FAILED_SKEWED_BOX,
    HY_FAILED_EXCLUSION, /* A perturbed, excluded pair lay beyond a reaction field's cut-off. */
    HY_FAILED_PULL
} hy_failure;

#define HY_NO_FAILURE 0x7fffffff

/* How far the device has come since the host last looked. Recorded launches cannot hold the step
 * number, so a kernel's step is first_step + elapsed + an offset that it is given. */
typedef struct {
    int64_t first_step;
    int32_t elapsed;
    int32_t records;      /* Of energies. */
    int32_t failed_after; /* Steps from first_step to the earliest failure, or HY_NO_FAILURE. */
    int32_t failed_atom;  /* The last of those that failed then; -1 if the cause is in `failure`. */
    int32_t failure;      /* An hy_failure. */
    float limiting_width; /* Of a box that is too small, nm. */
    int32_t largest_force; /* In a minimisation: the bits of its square, and its atom. */
    int32_t largest_force_atom;
} hy_progress;

/* The part of the coupling that a checkpoint holds, with the precision that it has there. */
typedef struct {
    double thermostat_integral[HY_MD_MAX_GROUPS];
    double nose_hoover_xi[HY_MD_MAX_GROUPS];
    double nose_hoover_velocity[HY_MD_MAX_GROUPS];
    double barostat_integral;
    float kinetic[HY_MD_MAX_GROUPS][3][3]; /* At the latest half step where it was measured. */
    float box_relative[3][3];
    float box_velocity[3][3];
    float previous_pressure[3][3];
} hy_coupling_state;

/* How coupling acts on the atoms in the present step. Vectors multiply element by element.
 *     kick      v' = keep v + gain (dt f / m - box_drag v)
 *     Langevin  v' = keep v + gain N(0, 1) / sqrt(m), after a plain kick
 *     then      v' = v - drift,  x' = x + x strain,  v' = v + v velocity_strain */
typedef struct {
    float keep[HY_MD_MAX_GROUPS], gain[HY_MD_MAX_GROUPS];
    float box_drag[3];
    float drift[HY_MD_MAX_GROUPS + 1][3]; /* Zero after the last group, for atoms in none. */
    float strain[3], velocity_strain[3];
} hy_coupling_factors;

HY_INLINE hy_vec3 hy_each_times(HY_GLOBAL const float *factors, hy_vec3 a)
{
    return hy_v3(factors[0] * a.x, factors[1] * a.y, factors[2] * a.z);
}

/* An atom's temperature group, and above it its centre-of-mass group. */
typedef uint16_t hy_atom_groups;
#define HY_TEMPERATURE_GROUP(groups) ((groups)&0xff)
#define HY_DRIFT_GROUP(groups) ((groups) >> 8)

/* A unit's work is one long chain, so small groups spread it over the whole device. */
#define HY_UNIT_GROUP 64

/* One work-item moves one unit: up to four atoms. They come in this order of kinds. */
typedef struct {
    int32_t clusters_end; /* constraints/cluster.h */
    int32_t waters_end;   /* constraints/settle.h */
    int32_t free_end;     /* Single atoms with no constraints. */
    int32_t end;          /* Single atoms in a network, for constraints/lincs.h. */
} hy_unit_ranges;

typedef struct {
    int64_t seed;
    hy_unit_ranges units;
    float dt;
    float longest_move; /* nm; a longer one is a blow-up. */
    int32_t lincs_order, lincs_iterations;
    int32_t langevin, parrinello_rahman;
} hy_update_settings;

#endif
