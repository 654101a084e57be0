/* What the host and the kernels of enforced rotation share. Units are nm, ps, rad and kJ/mol.
 *
 * A flexible group is cut into overlapping slabs along its axis, each with a centre of its own.
 * Every group also has one entry among the slabs for the whole of it, in which all atoms count
 * fully. That entry carries the potential of a group that is not flexible. */
#ifndef HY_MD_ROTATION_TABLES_H
#define HY_MD_ROTATION_TABLES_H

#include "base/units.h"
#include "md/domain/vec3.h"

#define HY_SLAB_SIGMA 0.7f /* The width of a slab's Gaussian, in slab distances. */
/* Its height, with which those of all slabs add up to 1. */
#define HY_SLAB_PEAK 0.569917543430618f

/* How the energy of an atom depends on its place: rot-type, less what it says of the pivot. */
typedef enum {
    HY_ROTOR_ISOTROPIC,
    HY_ROTOR_PARALLEL,
    HY_ROTOR_RADIAL,
    HY_ROTOR_RADIAL_2
} hy_rotor_form;

/* A rotation group. */
typedef struct {
    double rate;
    hy_vec3 axis, pivot;
    float k, epsilon;
    float weight_per_share; /* An atom's weight is this times its share of the group's mass. */
    int32_t form;
    int32_t has_pivot;
    int32_t is_centred; /* flex-t and flex2-t: the slabs move with the centre of the group. */
    int32_t first, end; /* Its members. */
    int32_t whole;      /* Its entry among the slabs. The true slabs follow, in order. */
    int32_t slab_count, first_number;
    float slab_distance;
    float reach;            /* How far from a slab's plane atoms take part in it. */
    int32_t fits_unit;      /* rot-fit-method = norm */
    int32_t measures_total; /* The mean angle is from the reference at time zero. */
    int32_t scan_count;     /* Angles at which the energy is reported, around the reference's. */
    float scan_step;
} hy_rotor;

typedef struct {
    int32_t rotor;
    float share; /* Of the group's mass, or of its atoms. */
    hy_vec3 reference;
} hy_rotor_member;

typedef struct {
    int32_t rotor;
    int32_t is_whole;
    float plane; /* Its height along the axis. */
    hy_vec3 reference_centre;
    int32_t first_scan; /* Where its energies at those angles are among all. */
} hy_slab;

/* What a step finds of a slab. */
typedef struct {
    hy_vec3 origin; /* The group's centre if it is centred, else zero. The rest is from there. */
    hy_vec3 centre;
    hy_vec3 gradient; /* Of the slab's energy, as all its atoms move against its centre. */
    float share;      /* The sum of the atoms' shares times their Gaussians. */
} hy_slab_state;

/* And what a step with output adds. */
typedef struct {
    hy_vec3 centre;
    float energy, torque, angle;
    int32_t atoms; /* Within reach. If there are none, the rest means nothing. */
} hy_slab_sample;

typedef struct {
    double time_of_step_0, dt;
    int32_t offset;
    int32_t interval; /* Between steps with output, or 0. */
    int32_t slabs, scans;
    int32_t term; /* Of the energy; -1 if that is not wanted. */
    int32_t module;
} hy_rotation_job;

/* Steps with output fill the places of a batch's samples in turn. So does the batch's first step,
 * which may be the frame of a rerun. */
HY_INLINE int hy_rotation_sample_place(int interval, int age)
{
    return interval > 0 ? age / interval : 0;
}

typedef struct {
    float cosine, sine;
} hy_turn;

/* The angle is reduced in double precision, so that it holds for any length of run. */
HY_INLINE hy_turn hy_turn_by(double angle)
{
    const double turns = angle * (0.5 / HY_PI);
    const float reduced = (float)(2 * HY_PI * (turns - rint(turns)));
    const hy_turn turn = {hy_cos(reduced), hy_sin(reduced)};

    return turn;
}

HY_INLINE hy_vec3 hy_across_axis(hy_vec3 axis, hy_vec3 v)
{
    return hy_add_scaled(v, -hy_dot(axis, v), axis);
}

HY_INLINE hy_vec3 hy_turned(hy_vec3 axis, hy_turn turn, hy_vec3 v)
{
    return hy_add_scaled(hy_add_scaled(v, turn.cosine - 1, hy_across_axis(axis, v)), turn.sine,
                         hy_cross(axis, v));
}

#endif
