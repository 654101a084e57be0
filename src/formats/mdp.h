/* The run parameters of a .tpr, named after the .mdp options and in their units. */
#ifndef HY_FORMATS_MDP_H
#define HY_FORMATS_MDP_H

#include "formats/mdp_choices.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct hy_temperature_group {
    double degrees_of_freedom, ref_t, tau_t;
    hy_annealing_mode annealing;
    int annealing_npoints;
    double *annealing_time, *annealing_temp;
} hy_temperature_group;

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

/* E(t) = e0 cos(omega (t - t0)) exp(-(t - t0)^2 / (2 sigma^2)), or e0 cos(omega t) if sigma is 0.
 */
typedef struct hy_electric_field {
    double e0, omega, t0, sigma;
} hy_electric_field;

/* Bits of hy_mdp.energy_group_flags. */
enum { HY_ENERGYGRP_EXCLUDED = 1, HY_ENERGYGRP_TABLE = 2 };

enum { HY_MAX_OTHER_METHODS = 16, HY_MAX_NH_CHAIN_LENGTH = 1000 };

typedef struct hy_mdp {
    /* Run control */
    hy_integrator integrator;
    double tinit, dt;
    int64_t nsteps; /* -1 for no end. */
    int64_t init_step;
    int simulation_part;
    int mts_level_count; /* 0 without multiple time stepping. */
    hy_mts_level *mts_levels;
    double mass_repartition_factor; /* grompp has already applied it. */
    hy_comm_mode comm_mode;
    int nstcomm;
    double bd_fric;
    int64_t ld_seed;

    /* Minimisation, shells and test particles */
    double emtol, emstep, fcstep, rtpi;
    int niter, nstcgsteep, nbfgscorr;

    /* Output */
    int nstxout, nstvout, nstfout, nstlog, nstcalcenergy, nstenergy, nstxout_compressed;
    double compressed_x_precision;

    /* Pair search */
    hy_cutoff_scheme cutoff_scheme;
    int nstlist;
    hy_pbc pbc;
    bool periodic_molecules;
    double verlet_buffer_tolerance, verlet_buffer_pressure_tolerance; /* Not positive if unset. */
    double rlist;

    /* Non-bonded interactions */
    hy_coulomb_type coulombtype;
    hy_modifier coulomb_modifier;
    double rcoulomb_switch, rcoulomb, epsilon_r, epsilon_rf; /* An epsilon of 0 is infinite. */
    hy_vdw_type vdwtype;
    hy_modifier vdw_modifier;
    double rvdw_switch, rvdw;
    hy_dispcorr dispcorr;
    double table_extension, fourierspacing;
    int fourier_n[3];
    int pme_order;
    double ewald_rtol, ewald_rtol_lj;
    hy_lj_pme_rule lj_pme_comb_rule;
    hy_ewald_geometry ewald_geometry;
    double epsilon_surface;

    /* Temperature coupling */
    hy_ensemble_temperature_mode ensemble_temperature_setting;
    double ensemble_temperature;
    hy_tcoupl tcoupl;
    int nsttcouple, nh_chain_length;
    bool print_nose_hoover_chain_variables;
    int tc_group_count;
    hy_temperature_group *tc_groups;

    /* Pressure coupling */
    hy_pcoupl pcoupl;
    hy_pcoupltype pcoupltype;
    int nstpcouple;
    double tau_p, compressibility[3][3], ref_p[3][3];
    hy_refcoord_scaling refcoord_scaling;
    /* Centres of the restrained atoms, in box fractions. Before GROMACS 2025 there is one; since
     * then, one for each centre-of-mass removal group. None without refcoord-scaling = com. */
    int posres_com_count;
    double (*posres_com)[3], (*posres_com_b)[3];

    /* Constraints */
    hy_constraint_algorithm constraint_algorithm;
    bool continuation, shake_sor;
    double shake_tol, lincs_warnangle;
    int lincs_order, lincs_iter;

    /* Groups. The counts match the topology's. Each wall is one of the last energy groups. */
    int energy_group_count, acceleration_group_count, freeze_group_count;
    int *energy_group_flags; /* [energy_group_count][energy_group_count] */
    double (*accelerate)[3]; /* Zero for a group that is not accelerated. */
    bool (*freezedim)[3];    /* All false for a group that is not frozen. */
    double cos_acceleration, deform[3][3];

    /* Walls */
    int nwall;
    hy_wall_type wall_type;
    int wall_atomtype[2];
    double wall_r_linpot, wall_density[2], wall_ewald_zfac;

    /* NMR restraints */
    hy_disre_mode disre;
    hy_disre_weighting disre_weighting;
    bool disre_mixed;
    double disre_fc, disre_tau, orire_fc, orire_tau;
    int nstdisreout, nstorireout;

    hy_free_energy_mode free_energy;
    hy_fep_options fep;
    bool pull;
    hy_pull_options pulling;
    hy_electric_field electric_field[3];
    int userint[4];
    double userreal[4];

    /* The methods in use whose settings are not kept here, by the name of the .mdp option that
     * turns them on: "awh", "rotation", "colvars-active"... Whoever runs the input must refuse
     * these. */
    int other_method_count;
    const char *other_methods[HY_MAX_OTHER_METHODS];
} hy_mdp;

/* Whether Coulomb forces are split into a short-ranged part and a sum over waves. */
static inline bool hy_uses_ewald(const hy_mdp *mdp)
{
    return mdp->coulombtype == HY_COULOMB_PME || mdp->coulombtype == HY_COULOMB_EWALD;
}

static inline bool hy_is_minimiser(const hy_mdp *mdp)
{
    return mdp->integrator == HY_INTEGRATOR_STEEP || mdp->integrator == HY_INTEGRATOR_CG ||
           mdp->integrator == HY_INTEGRATOR_LBFGS;
}

static inline bool hy_is_verlet(const hy_mdp *mdp)
{
    return mdp->integrator == HY_INTEGRATOR_MD_VV || mdp->integrator == HY_INTEGRATOR_MD_VV_AVEK;
}

#endif
