/* What gives a system its energy, besides the topology. Units are nm, ps, K, e and kJ/mol. Messages
 * name each setting by GROMACS's .mdp option, which fields/hamiltonian.c lists beside it. */
#ifndef HY_SYSTEM_HAMILTONIAN_H
#define HY_SYSTEM_HAMILTONIAN_H

#include "system/choices.h"
#include "system/collective.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    hy_coulomb_type type;
    hy_modifier modifier;
    double cutoff;
    double epsilon_r, epsilon_rf; /* Relative permittivities; 0 stands for an infinite one. */
} hy_coulomb_options;

typedef struct {
    hy_vdw_type type;
    hy_modifier modifier;
    double switch_start, cutoff;
    hy_dispcorr correction; /* For the dispersion beyond the cut-off. */
    /* Without that: whether the pressure has the mean impulse of the potential's step at the
     * cut-off, which a Monte Carlo barostat feels. */
    bool cutoff_impulse;
} hy_vdw_options;

typedef enum { HY_UNTUNED, HY_TUNED_FOR_CPU, HY_TUNED_FOR_GPU } hy_tuning_target;

/* Lets the engine split Coulomb's sum in a faster way that is as accurate as the system's PME.
 * These members and the Hamiltonian decide the way, whatever device then runs it. */
typedef struct {
    hy_tuning_target target;
    /* The PME to match has this grid in this box. Replicas that exchange their states share them.
     */
    int grid[3];
    double box[3][3];
    double density;       /* Atoms in 1 nm^3 around the average atom. */
    double square_charge; /* The mean over the atoms, e^2. */
    int domains;          /* That will share the mesh; 0 means one. */
} hy_ewald_tuning;

/* For Ewald sums, of Coulomb's potential or of dispersion. */
typedef struct {
    int grid[3];
    int order;                      /* Of the splines. */
    double tolerance, lj_tolerance; /* The share of each potential that is left at the cut-off. */
    hy_lj_pme_rule lj_rule;
    hy_ewald_geometry geometry;
    double epsilon_surface;
    hy_ewald_tuning tuning;
} hy_ewald_options;

/* How the reference positions of position restraints follow the box. */
typedef struct {
    hy_refcoord_scaling scaling;
    /* With HY_REFCOORD_COM: the centres of the restrained atoms in states A and B, in fractions of
     * the box. There is one, or one for each group of HY_GROUPS_COM_REMOVAL. */
    int centre_count;
    double (*centres)[3], (*centres_b)[3];
} hy_reference_options;

/* Walls at the bottom and the top of the box. Each is one of the last energy groups. */
typedef struct {
    int count;
    hy_wall_type type;
    int atom_type[2];
    double linear_below; /* Nearer than this, a wall's force is constant. */
    double density[2];
    double ewald_stretch; /* The height of the box of an Ewald sum, over the real one. */
} hy_wall_options;

typedef struct {
    hy_disre_mode mode;
    hy_disre_weighting weighting;
    bool mixed;
    double force_constant;
    double tau; /* Of averages over time; 0 for none. */
    int output_interval;
    int other_simulations; /* That the restraints are averaged with. */
} hy_distance_options;

typedef struct {
    double force_constant;
    double tau; /* Of averages over time; 0 for none. */
    int output_interval;
    int other_simulations; /* That the restraints are averaged with. */
    float (*reference)[3]; /* [atoms] for the frame of the fit; NULL for the first positions. */
} hy_orientation_options;

typedef enum {
    HY_TABLE_OF_BONDS,
    HY_TABLE_OF_ANGLES,
    HY_TABLE_OF_DIHEDRALS,
    HY_TABLE_OF_WALL_DISPERSION, /* The factor of c6, */
    HY_TABLE_OF_WALL_REPULSION   /* and that of c12. */
} hy_table_use;

/* A potential at evenly spaced distances, or angles in degrees. */
typedef struct {
    hy_table_use use;
    int number; /* As interactions name it; for a wall, twice the energy group plus the wall. */
    int rows;
    double first, last;
    double (*values)[2]; /* The potential, and minus its derivative. */
} hy_table;

enum { HY_MAX_VOXELS = 1 << 30 };

/* Values on a rectangular grid. */
typedef struct {
    int size[3];
    double origin[3], spacing[3]; /* The origin is the place of the first value. */
    float *values;                /* [z][y][x] */
} hy_map;

static inline int64_t hy_map_voxels(const hy_map *map)
{
    return (int64_t)map->size[0] * map->size[1] * map->size[2];
}

/* A density-guided simulation. An atom at x counts at `matrix` x + `shift` in the map. */
typedef struct {
    bool active;
    int atom_count;
    int *atoms;
    hy_density_measure measure;
    hy_density_weight weight;
    double force_constant;
    double width, range; /* Of each atom's Gaussian; the range counts widths. */
    int interval;
    bool normalise, adaptive;
    double adaptation_time;
    double matrix[9], shift[3];
    const char *map_file; /* From which import/files.h reads the map; or NULL. */
    hy_map map;
} hy_density_options;

typedef struct hy_fep_options {
    int init_lambda_state; /* -1 if init_lambda is used. */
    double init_lambda;    /* Negative if init_lambda_state is used. */
    double delta_lambda;
    int lambda_count;
    double *lambdas[HY_LAMBDA_KINDS];    /* Each [lambda_count]. */
    bool separate_dvdl[HY_LAMBDA_KINDS]; /* Which derivatives are reported by themselves. */
    int calc_lambda_neighbors;
    hy_soft_core sc_function;
    double sc_alpha, sc_r_power, sc_sigma;
    int sc_power;
    bool sc_coul;
    double sc_gapsys_scale_linpoint_lj, sc_gapsys_scale_linpoint_q, sc_gapsys_sigma_lj;
    int nstdhdl;
    bool separate_dhdl_file, dhdl_derivatives;
    hy_dhdl_energy dhdl_print_energy;
    int dh_hist_size;
    double dh_hist_spacing;
} hy_fep_options;

typedef struct hy_pull_group {
    int atom_count;
    int *atoms;
    double *weights; /* NULL, or one for each atom. */
    int pbcatom;     /* From 0; -1 for none, or for cosine weighting. */
} hy_pull_group;

enum { HY_PULL_MAX_GROUPS = 6 };

typedef struct hy_pull_coord {
    hy_pull_type type;
    hy_pull_geometry geometry;
    const char *potential_provider, *expression; /* Empty if unused. */
    int group_count;
    int groups[HY_PULL_MAX_GROUPS];
    bool dim[3];
    double origin[3], vec[3];
    bool start;
    double init, rate, k, k_b;
} hy_pull_coord;

typedef struct hy_pull_options {
    int group_count, coord_count; /* Group 0 is the empty, absolute reference. */
    hy_pull_group *groups;
    hy_pull_coord *coords;
    double cylinder_r, constr_tol;
    bool print_com, print_ref_value, print_components;
    int nstxout, nstfout;
    bool pbc_ref_prev_step_com, xout_average, fout_average;
} hy_pull_options;

/* A dimension of an AWH bias: a pull coordinate, in nm or degrees, or the lambda state. */
typedef struct hy_awh_dimension {
    hy_awh_provider provider;
    int coordinate;        /* From 0. */
    double start, end;     /* Of the interval to sample. */
    double period;         /* 0 for none. */
    double force_constant; /* By nm^2 or rad^2, */
    double diffusion;      /* as is this. */
    double first_value, cover_diameter;
} hy_awh_dimension;

enum { HY_AWH_MAX_DIMENSIONS = 4 };

typedef struct hy_awh_bias {
    int dimension_count;
    hy_awh_dimension *dimensions;
    hy_awh_target target;
    double beta_scaling, cutoff;
    bool scale_by_metric;
    double metric_limit;
    hy_awh_growth growth;
    double growth_factor, first_error;
    bool equilibrate_histogram;
    double histogram_tolerance;
    int share_group;
    int other_walkers; /* Simulations that share it with this one. */
    bool has_user_data;
    int user_rows;
    double *user_data; /* Each row has the coordinates, the PMF in kT, and the target's weight. */
} hy_awh_bias;

/* The accelerated weight histogram method. */
typedef struct hy_awh_options {
    int bias_count;
    hy_awh_bias *biases;
    hy_awh_potential potential;
    int sample_interval, samples_per_update, output_interval;
    int64_t seed;
    bool share; /* Between simulations, by share_group. */
} hy_awh_options;

/* An expanded ensemble: Monte Carlo moves among the lambda states. Arrays have an element for each.
 */
typedef struct hy_expanded_options {
    bool active;
    int interval, seed;
    double temperature;   /* Of the moves, unless the states have their own: */
    double *temperatures; /* for simulated tempering; else NULL. */
    hy_lambda_move move;
    int repeats, gibbs_range, forced_samples;

    hy_weight_scheme scheme;
    double *weights, *counts, *histogram; /* At the start. Weights are in kT. */
    double wl_delta, wl_scale, wl_ratio;
    bool wl_one_over_t;
    int c_range, minvar_samples;

    hy_weights_end end; /* When the weights stop changing, and the limit for each choice. */
    int end_steps, end_samples, end_visits;
    double end_delta, end_ratio;

    int matrix_interval;
    bool symmetric_matrix;
} hy_expanded_options;

/* E(t) = e0 cos(omega (t - t0)) exp(-(t - t0)^2 / (2 sigma^2)), or e0 cos(omega t) if sigma is 0.
 */
typedef struct hy_electric_field {
    double e0, omega, t0, sigma;
} hy_electric_field;

typedef struct {
    hy_pbc pbc;
    bool periodic_molecules;
    hy_coulomb_options coulomb;
    hy_vdw_options vdw;
    hy_ewald_options ewald;
    hy_reference_options references;
    hy_wall_options walls;
    hy_distance_options distances;
    hy_orientation_options orientations;
    hy_density_options density;
    int table_count;
    hy_table *tables;
    hy_free_energy_mode free_energy;
    hy_fep_options fep;
    hy_pull_options pull;
    hy_awh_options awh;
    hy_expanded_options expanded;
    hy_electric_field field[3];
    hy_rotation_options rotation;
    hy_essential_options essential;
} hy_hamiltonian;

#endif
