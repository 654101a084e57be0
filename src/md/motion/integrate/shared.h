/* What the host and the kernels of the integrator share. */
#ifndef HY_MD_INTEGRATE_SHARED_H
#define HY_MD_INTEGRATE_SHARED_H

#include "md/domain/energies.h"
#include "md/domain/forces.h"
#include "md/domain/progress.h"
#include "md/domain/step_flags.h"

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

/* How coupling acts on the atoms in the present step. The matrices are lower triangular.
 *     kick      v' = keep v + gain (dt f / m - box_drag v)
 *     Langevin  v' = keep v + gain N(0, 1) / sqrt(m), after a plain kick
 *     then      v' = v - drift,  x' = x + x strain,  v' = v + v velocity_strain */
typedef struct {
    float keep[HY_MD_MAX_GROUPS], gain[HY_MD_MAX_GROUPS];
    float box_drag[3][3];
    float drift[HY_MD_MAX_GROUPS + 1][3]; /* Zero after the last group, for atoms in none. */
    float strain[3][3], velocity_strain[3];

    /* Velocity Verlet sets these in the middle of the step. */
    float stride;                    /* Times dt v, the move. */
    float closing[HY_MD_MAX_GROUPS]; /* Scales the velocities before they are recorded. */
    float kinetic[HY_MD_MAX_GROUPS][3][3];
    double stored_energy; /* In thermostats and barostat. */
} hy_coupling_factors;

HY_INLINE hy_vec3 hy_each_times(HY_GLOBAL const float *factors, hy_vec3 a)
{
    return hy_v3(factors[0] * a.x, factors[1] * a.y, factors[2] * a.z);
}

/* An atom's temperature group, a bit for each axis along which it is frozen, and its centre-of-mass
 * group. */
typedef uint32_t hy_atom_groups;
#define HY_PACK_GROUPS(temperature, frozen, drift) ((temperature) | (frozen) << 8 | (drift) << 11)
#define HY_TEMPERATURE_GROUP(groups) ((int)((groups)&0xff))
#define HY_FROZEN_AXES(groups) ((int)((groups) >> 8 & 7))
#define HY_DRIFT_GROUP(groups) ((int)((groups) >> 11))

/* A change to an atom, without its parts along frozen axes. */
HY_INLINE hy_vec3 hy_unfrozen(hy_atom_groups groups, hy_vec3 a)
{
    const int frozen = HY_FROZEN_AXES(groups);

    return hy_v3(frozen & 1 ? 0.0f : a.x, frozen & 2 ? 0.0f : a.y, frozen & 4 ? 0.0f : a.z);
}

/* A unit's work is one long chain, so small groups spread it over the whole device. */
#define HY_UNIT_GROUP 64

/* One work-item constrains one unit: up to four atoms. They come in this order of kinds. */
typedef struct {
    int32_t clusters_end; /* constraints/cluster.h */
    int32_t waters_end;   /* constraints/settle.h */
    int32_t free_end;     /* Single atoms with no constraints. */
    int32_t end;          /* Single atoms in a network, for constraints/lincs.h. */
} hy_unit_ranges;

/* A tile of update.cl has so many clusters or waters, or so many single atoms. */
enum { HY_TILE_UNITS = 32, HY_TILE_PLACES = 4 * HY_TILE_UNITS };

HY_INLINE int hy_tiles_for(int units, int units_a_tile)
{
    return (units + units_a_tile - 1) / units_a_tile;
}

HY_INLINE int hy_tile_count(hy_unit_ranges units)
{
    return hy_tiles_for(units.clusters_end, HY_TILE_UNITS) +
           hy_tiles_for(units.waters_end - units.clusters_end, HY_TILE_UNITS) +
           hy_tiles_for(units.end - units.waters_end, HY_TILE_PLACES);
}

typedef struct {
    int64_t seed;
    hy_unit_ranges units;
    float dt;
    float longest_move;   /* nm; a longer one is a blow-up. */
    float warning_cosine; /* Of lincs-warnangle. */
    int32_t lincs_order, lincs_iterations;
    int32_t langevin, parrinello_rahman;
    /* The narrow forces are left for one sweep to clear: with many atoms, that is faster. Not a
     * define, because another compilation would round differently. */
    int32_t clears_apart;
} hy_update_settings;

/* What the kernels of update.cl take by value. */
typedef struct {
    hy_update_settings settings;
    hy_layout layout;
    int32_t flags, offset;
} hy_update_step;

#endif
