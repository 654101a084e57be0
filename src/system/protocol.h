/* How a system is moved, and what is written. Units are nm, ps, K, bar and kJ/mol. An interval
 * counts steps, and is 0 for never. */
#ifndef HY_SYSTEM_PROTOCOL_H
#define HY_SYSTEM_PROTOCOL_H

#include "system/choices.h"
#include "system/collective.h"

#include <stdbool.h>
#include <stdint.h>

/* Bits of hy_mts_level.forces. */
enum {
    HY_MTS_LONGRANGE_NONBONDED = 1,
    HY_MTS_NONBONDED = 2,
    HY_MTS_PAIR = 4,
    HY_MTS_DIHEDRAL = 8,
    HY_MTS_ANGLE = 16,
    HY_MTS_PULL = 32,
    HY_MTS_AWH = 64
};

typedef struct hy_mts_level {
    int forces;
    int factor;
} hy_mts_level;

/* Multiple time stepping. */
typedef struct {
    int level_count; /* 0 without it. */
    hy_mts_level *levels;
} hy_mts_options;

/* Stopping the centres of mass of the groups of HY_GROUPS_COM_REMOVAL. */
typedef struct {
    hy_comm_mode mode;
    int interval;
} hy_com_removal_options;

typedef struct {
    double tolerance;     /* Of the largest force, kJ/mol/nm. */
    double first_step;    /* nm */
    int restart_interval; /* Of conjugate gradients. */
    int corrections;      /* That L-BFGS keeps. */
    int shell_iterations; /* The most in a step. Shells use the tolerance too, for the RMS force. */
} hy_minimiser_options;

typedef struct {
    int x_interval, v_interval, f_interval; /* Of the .trr file. */
    int xtc_interval;
    double xtc_precision; /* 1/nm */
    int sample_interval;  /* Energies are computed, and count towards their averages. */
    int energy_interval, log_interval;
    bool chain_variables; /* Whether those of Nose-Hoover are among the energies. */
    bool field_table;     /* Of the electric field, at every step. */
} hy_output_options;

/* The pair list. Without a drift tolerance, the interval and the radius stand as they are. */
typedef struct {
    int interval;
    double radius;
    double drift_tolerance;    /* kJ/mol/ps for each atom; not positive for none. */
    double pressure_tolerance; /* Not positive for none. */
} hy_pair_list_options;

typedef struct hy_temperature_group {
    double degrees_of_freedom, ref_t, tau_t;
    hy_annealing_mode annealing;
    int annealing_npoints;
    double *annealing_time, *annealing_temp;
} hy_temperature_group;

enum { HY_MAX_NH_CHAIN_LENGTH = 1000 };

typedef struct {
    hy_tcoupl type;
    int interval;
    int chain_length;
    int group_count; /* As many as the topology has of HY_GROUPS_TEMPERATURE. */
    hy_temperature_group *groups;
    hy_ensemble_temperature_mode ensemble_mode;
    double ensemble_temperature; /* If that is constant. */
} hy_thermostat_options;

typedef struct {
    hy_pcoupl type;
    hy_pcoupltype geometry;
    int interval;
    double tau;
    double compressibility[3][3], pressure[3][3];
} hy_barostat_options;

typedef struct {
    hy_constraint_algorithm algorithm;
    int lincs_order, lincs_iterations;
    double warning_angle; /* Degrees in one step; 0 for no warnings. */
    double shake_tolerance;
} hy_constraint_options;

typedef struct {
    int group_count; /* As many as the topology has of HY_GROUPS_ACCELERATION. */
    double (*by)[3]; /* nm/ps^2 */
} hy_acceleration_options;

typedef struct {
    int group_count; /* As many as the topology has of HY_GROUPS_FREEZE. */
    bool (*axes)[3];
} hy_freeze_options;

/* Flows that are imposed on the system. */
typedef struct {
    double cosine_acceleration; /* nm/ps^2, along x; it varies as the cosine of z. */
    double box_rate[3][3];      /* nm/ps, of the rows of the box; the upper triangle is zero. */
    /* Whether velocities leave out the flow that goes with box_rate, as before GROMACS 2024. */
    bool peculiar_velocities;
} hy_flow_options;

typedef struct {
    hy_integrator integrator;
    double start_time; /* Of step 0. */
    double dt;
    int64_t first_step;
    int64_t steps;     /* -1 for no end. */
    int part;          /* Of a run in several parts, from 1. */
    bool continuation; /* Whether the first state is taken as it is, without constraining it. */
    bool keeps_input_order; /* Of the atoms on the device, where sorting them would be faster. */
    int64_t seed;
    double brownian_friction; /* u/ps; 0 takes it from each mass and its group's tau_t. */
    hy_mts_options mts;
    hy_com_removal_options com_removal;
    hy_minimiser_options minimiser;
    hy_output_options output;
    hy_pair_list_options search;
    hy_thermostat_options thermostat;
    hy_barostat_options barostat;
    hy_constraint_options constraints;
    hy_acceleration_options accelerated;
    hy_freeze_options frozen;
    hy_swap_options swap;
    hy_flow_options flow;
    double insertion_radius; /* Of the sphere in which test particles are placed. */
} hy_protocol;

#endif
